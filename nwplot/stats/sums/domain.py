"""The shape of the first predictor's axis: a line or a cycle, perhaps cut at some breaks."""

import math
from dataclasses import dataclass, field

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.grading import Gradings

# In periods. A wider Gaussian, wrapped round the cycle, is flat to within 1e-10.
_WIDEST_SIGMA = 1.1
# In σ. An image this much farther away than a row's nearest adds nothing to its weight.
_IMAGE_REACH = 8.0


@dataclass(frozen=True)
class Domain:
    """On a cycle, a row has an image every period. No kernel reaches across a break."""

    period: float | None = None
    breaks: tuple[float, ...] = ()  # each belongs to the side on its right
    gradings: Gradings = field(default_factory=Gradings, compare=False)

    @property
    def wraps(self) -> bool:
        """A break cuts a cycle open, into a line that starts there."""
        return self.period is not None and not self.breaks

    def fold(self, x: Floats) -> Floats:
        """`x` in the one turn of the cycle that starts at the first break, or else at 0."""
        if self.period is None:
            return x
        start = min(self.breaks, default=0.0)
        if not len(x) or (start <= x.min() and x.max() < start + self.period):
            return x
        return np.asarray(x - self.period * np.floor((x - start) / self.period))

    def side(self, x: Floats) -> Indices:
        """Which of the stretches between the breaks holds each x, counted from the left."""
        return np.searchsorted(np.sort(self.fold(np.array(self.breaks))), self.fold(x), "right")

    def capped(self, sigma: Floats) -> Floats:
        """The same kernel with a bounded number of images."""
        if self.period is None or self.breaks:
            return sigma
        return np.array([min(sigma[0], _WIDEST_SIGMA * self.period), *sigma[1:]])

    def image_reach(self, sigma: float) -> float:
        """How far from a point the images that count can lie."""
        return math.hypot((self.period or 0) / 2, _IMAGE_REACH * sigma)

    def shifts(self, distance: float) -> Floats:
        """From a row to itself and to its images within this distance."""
        if self.period is None or self.breaks:
            return np.zeros(1)
        turns = int(distance / self.period)
        return self.period * np.arange(-turns, turns + 1.0)
