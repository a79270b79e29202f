"""Coordinates in which a skewed predictor's long tail is drawn in."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import Cloud, Columns, differ

_LONG_TAIL = 6.0  # in scales


@dataclass(frozen=True, eq=False)
class Warp:
    """u = scale · asinh((x − centre) / scale): x itself near the centre, its logarithm far off."""

    centres: Floats
    scales: Floats  # infinite for a predictor that is left alone

    @classmethod
    def choices(cls, cloud: Cloud) -> list["Warp"]:
        """No warp, and if some predictor has a long tail, one about its densest quarter."""
        centres, scales = np.zeros(len(cloud.x)), np.full(len(cloud.x), np.inf)
        plain = cls(centres.copy(), scales.copy())
        for axis, x in enumerate(map(np.unique, cloud.x)):
            quarter = max(len(x) // 4, 2)
            if len(x) <= 2 * quarter or (axis == 0 and cloud.domain.wraps):
                continue
            lengths = x[quarter:] - x[:-quarter]
            # Among equally dense stretches, rounding must not choose.
            start = int(np.argmax(lengths <= lengths.min() * (1 + 1e-6)))
            centre, scale = x[start] + lengths[start] / 2, 2 * lengths[start]
            u = np.arcsinh((x - centre) / scale)
            if scale * _LONG_TAIL < x[-1] - x[0] and differ(u[1:], u[:-1]).all():
                centres[axis], scales[axis] = centre, scale
        return [plain] if np.isinf(scales).all() else [plain, cls(centres, scales)]

    def __call__(self, at: Columns) -> Columns:
        return tuple(
            x if np.isinf(scale) else scale * np.arcsinh((x - centre) / scale)
            for x, centre, scale in zip(at, self.centres, self.scales, strict=True)
        )

    def stretch(self, at: Columns) -> Floats:
        """(M, p): dx / du."""
        return np.hypot(1, (np.column_stack(at) - self.centres) / self.scales)
