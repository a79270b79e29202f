"""The scales in one column of data, which set where a search looks."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.select.minimise import log_grid


@dataclass(frozen=True, eq=False)
class Extent:
    ordered: Floats
    distinct: int
    gap: float  # the usual distance between distinct values

    @classmethod
    def of(cls, values: Floats) -> "Extent":
        ordered = np.sort(values)
        gaps = np.diff(ordered)
        gaps = gaps[gaps > 0]
        usual = np.median(gaps[:: len(gaps) // 4096 + 1]) if len(gaps) else 0
        return cls(ordered, len(gaps) + 1, float(usual))

    @property
    def span(self) -> float:
        return float(self.ordered[-1] - self.ordered[0])

    def inner(self, share: float) -> tuple[float, float]:
        """The limits once `share` of the values, or at least one, is cut from each end."""
        cut = max(1, int(share * len(self.ordered))) if len(self.ordered) >= 8 else 0
        low, high = self.ordered[[cut, -1 - cut]]
        return (low, high) if high > low else (self.ordered[0], self.ordered[-1])

    @property
    def bulk(self) -> float:
        """The span without a few far-away values."""
        low, high = self.inner(0.01)
        return float(high - low)

    @property
    def bounds(self) -> tuple[float, float]:
        """Below these a fit interpolates, and above them it is flat."""
        return max(self.gap / 5, self.span * 1e-15), 10 * self.span

    def grid(self, low: float, per_octave: float) -> Floats:
        """Values of σ from `low` up; a criterion changes slowly once σ passes the bulk."""
        knee = max(self.bulk / 2, 4 * low)
        high = max(self.bounds[1], 4 * knee)
        return np.append(
            log_grid(low, knee, per_octave), log_grid(knee, high, per_octave / 2.5)[1:]
        )
