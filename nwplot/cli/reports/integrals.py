"""The proof that `fig` prints: p(t|x) integrates to 1."""

from collections.abc import Sequence

import numpy as np

from nwplot.arrays import Floats
from nwplot.cli.console import CheckFailed
from nwplot.stats.fit import Fit

_PLACES = 11
_TOLERANCE = 1e-6


class Integrals:
    def __init__(self, fits: Sequence[Fit]) -> None:
        [scale], [at] = fits[0].sample.x_scales, fits[0].grid(_PLACES)
        cells = scale.printer(at)(at)
        self._places = _spell(at) if cells.dtype.kind == "f" else cells.tolist()
        self._rows = [(_header(fit), fit.integral(at)) for fit in fits]

    def lines(self) -> list[str]:
        lines = []
        for header, masses in self._rows:
            pairs = zip(self._places, masses, strict=True)
            lines += [header, *(f"integral(p(t|x={x})dt)={mass:.12f}" for x, mass in pairs)]
        return lines

    def verify(self) -> None:
        for header, masses in self._rows:
            for x, mass in zip(self._places, masses, strict=True):
                if not abs(mass - 1) <= _TOLERANCE:
                    raise CheckFailed(
                        f"p(t|x={x}) integrates to {mass:.9g}, not 1, with {header}; "
                        "try a larger --sigma-t"
                    )


def _header(fit: Fit) -> str:
    sigma = float(fit.sigmas[0])
    header = f"sigma={fit.sample.x_scales[0].format_width(sigma, 6)}"
    return header if fit.sigma_t == sigma else f"{header} sigma_t={fit.sigma_t:g}"


def _spell(at: Floats) -> list[str]:
    """Six digits, or as many more as it takes to tell places apart at a large offset."""
    span = at[-1] - at[0]
    if at[0] < 0:
        at = np.where(abs(at) < 1e-12 * span, 0, at)
    for digits in range(6, 18):
        texts = [f"{x:.{digits}g}" for x in at]
        if abs(np.array(texts, float) - at).max() <= 1e-4 * span:
            break
    return texts
