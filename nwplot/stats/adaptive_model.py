"""The adaptive model: its mean and its distribution, joined."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.adaptive.mean import AdaptiveMean
from nwplot.stats.bands.estimate import Estimate
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.readings import Distribution
from nwplot.stats.leave_one_out import Diagnostics
from nwplot.stats.sums.cloud import Columns
from nwplot.stats.textbook import Textbook


class Adaptive:
    """A `Model`. `bounds` is called only when they are needed."""

    def __init__(
        self,
        curve: AdaptiveMean,
        bounds: Callable[[], Bounds],
        sigma_t: float | str,
        at_one_width: Callable[[Floats], Textbook],
    ) -> None:
        self._curve = curve
        self._bounds = bounds
        self._sigma_t = sigma_t
        self._at_one_width = at_one_width

    @property
    def sigma(self) -> Floats:
        return self._curve.sigma

    @property
    def sigma_t(self) -> float:
        return self._textbook.sigma_t

    @cached_property
    def _textbook(self) -> Textbook:
        return self._at_one_width(self.sigma)

    @property
    def distribution(self) -> Distribution:
        return self._textbook.distribution

    def sd(self, at: Columns) -> Floats:
        return self._textbook.sd(at)

    def prediction(self, at: Columns, level: float) -> tuple[Floats, Floats]:
        return self._textbook.prediction(at, level)

    @property
    def diagnostics(self) -> Diagnostics:
        return self._curve.diagnostics

    def mean(self, at: Columns) -> Floats:
        return self._bounds().clip(self._curve.mean(at))

    def slope(self, at: Columns) -> Floats:
        """Where a bound holds the mean, it is level."""
        is_free = self._curve.mean(at) == self.mean(at)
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
