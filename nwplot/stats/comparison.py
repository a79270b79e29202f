"""The difference between the means of two fits."""

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.stats.bands.estimate import Estimate
from nwplot.stats.fit import Fit, grid_between
from nwplot.stats.validate import level_from, points_from


class Difference:
    """One mean less another, in t's own units. It is NaN outside the range that both cover."""

    def __init__(self, a: Fit, b: Fit) -> None:
        if not (isinstance(a, Fit) and isinstance(b, Fit) and a.is_fitted and b.is_fitted):
            raise NwplotError("difference takes two fits, such as fits['A'] and fits['B']")
        if a.sample.x_scales != b.sample.x_scales or a.sample.t_scale != b.sample.t_scale:
            raise NwplotError("the two fits differ in their predictors' number, kind or scales")
        self._a, self._b = a, b
        ends = np.array([fit.sample.x_extent for fit in (a, b)])
        self._ends = np.c_[ends[..., 0].max(axis=0), ends[..., 1].min(axis=0)]
        for name, (low, high) in zip(a.sample.x_names, self._ends, strict=True):
            if low > high:
                raise NwplotError(f"the two groups share no range of {name}, so have no difference")

    @property
    def x_limits(self) -> Floats:
        """The range that both fits cover, as (p, 2)."""
        return np.array([np.resize(axis, 2) for axis in self.grid(2)])

    def grid(self, steps: int = 200) -> list[Floats]:
        return grid_between(self._a.x_scales, self._ends, steps)

    def mean(self, at: ArrayLike) -> Floats:
        points = self._shared(at)
        return self._a.mean(points) - self._b.mean(points)

    def se(self, at: ArrayLike) -> Floats:
        return self._estimate(at).se

    def confidence(
        self, at: ArrayLike, level: float = 0.95, simultaneous: bool = False
    ) -> tuple[Floats, Floats]:
        """Where the true difference lies, as (lower, upper)."""
        level = level_from(level)
        tail = (1 - level) / 2
        if simultaneous:  # the difference wiggles about as much as the rougher of the two
            tail = min(fit.simultaneous_tail(level) for fit in (self._a, self._b))
        return self._estimate(at).limits(tail)

    def _estimate(self, at: ArrayLike) -> Estimate:
        points = self._shared(at)
        return self._a.estimate(points) - self._b.estimate(points)

    def _shared(self, at: ArrayLike) -> Floats:
        """The points as (M, p), with NaN for those outside the shared range."""
        sample, scales = self._a.sample, self._a.x_scales
        points = points_from(at, sample.x_names, scales)
        for axis, (low, high) in enumerate(self._ends):
            if not sample.x_scales[axis].cycle:
                x, slack = scales[axis].forward(points[axis]), 1e-9 * (high - low)
                points[axis, (x < low - slack) | (x > high + slack)] = np.nan
        return points.T


def difference(a: Fit, b: Fit) -> Difference:
    """The mean of `a` less that of `b`, which must be fitted to separate rows.

    >>> import nwplot
    >>> fits = nwplot.fit([1, 2, 3] * 2, [4, 4, 4, 7, 7, 7], sigma=1, group=[*"aaabbb"])
    >>> nwplot.difference(fits["b"], fits["a"]).mean([2, 9])
    array([ 3., nan])
    """
    return Difference(a, b)
