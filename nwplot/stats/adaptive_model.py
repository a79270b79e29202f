"""The adaptive model: its mean and its distribution, joined."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.errors import NwplotError
from nwplot.stats.adaptive.mean import AdaptiveMean
from nwplot.stats.bands.estimate import Estimate
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.adaptive import AdaptiveDistribution
from nwplot.stats.leave_one_out import Diagnostics
from nwplot.stats.sums.cloud import Cloud, Columns


class Adaptive:
    """A `Model`. `bounds` is called only when they are needed."""

    def __init__(
        self,
        curve: AdaptiveMean,
        fit_curve: Callable[[Cloud], AdaptiveMean],
        bounds: Callable[[], Bounds],
        sigma_t: float | str,
        obstacle: str | None,
    ) -> None:
        self._unchecked_curve = curve
        self._obstacle = obstacle
        self._fit_curve = fit_curve
        self._bounds = bounds
        self._sigma_t = sigma_t

    @property
    def _curve(self) -> AdaptiveMean:
        """Refused only on use, so that the fit can still be given another bandwidth."""
        if self._obstacle:
            raise NwplotError(f"{self._obstacle}, so no sigma can be chosen; give it as a number")
        return self._unchecked_curve

    @property
    def sigma(self) -> Floats:
        return self._curve.sigma

    @property
    def sigma_t(self) -> float:
        return self.distribution.sigma_t

    @cached_property
    def distribution(self) -> AdaptiveDistribution:
        # A kernel of changing width cannot be round on the page, so "page" is "auto" here.
        sigma_t = float(self.sigma[0]) if self._sigma_t == "same" else self._sigma_t
        given = None if isinstance(sigma_t, str) else sigma_t
        return AdaptiveDistribution(self._curve, self._bounds(), self._fit_curve, given)

    def sd(self, at: Columns) -> Floats:
        return self.distribution.sd(at)

    def prediction(self, at: Columns, level: float) -> tuple[Floats, Floats]:
        return self.distribution.prediction(at, level)

    @property
    def diagnostics(self) -> Diagnostics:
        return self._curve.diagnostics

    def mean(self, at: Columns) -> Floats:
        return self._bounds().clip(self._curve.mean(at))

    def slope(self, at: Columns) -> Floats:
        """Where a bound holds the mean, it is level."""
        unbounded = self._curve.mean(at)
        is_free = unbounded == self._bounds().clip(unbounded)
        return np.where(is_free[:, None], self._curve.slope(at), 0)

    def sigma_at(self, at: Columns) -> Floats:
        return self._curve.sigma_at(at)

    def support(self, at: Columns) -> Floats:
        return self._curve.support(at)

    def kernel(self, at: Columns, rows: Indices | None) -> Floats:
        return self._curve.kernel(at, rows)

    def estimate(self, at: Columns) -> Estimate:
        return self._curve.estimate(at)

    def confidence(self, at: Columns, tail: float) -> tuple[Floats, Floats]:
        return self._curve.confidence(at, tail)

    def simultaneous_tail(self, level: float) -> float:
        return self._curve.simultaneous_tail(level)
