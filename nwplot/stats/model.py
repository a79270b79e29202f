"""What `Fit` asks of a model."""

from typing import Protocol

from nwplot.arrays import Floats, Indices
from nwplot.stats.bands.estimate import Estimate
from nwplot.stats.distribution.adaptive import AdaptiveDistribution
from nwplot.stats.distribution.readings import Distribution
from nwplot.stats.leave_one_out import Diagnostics
from nwplot.stats.sums.cloud import Columns


class Model(Protocol):
    """Everything is in the model's coordinates, and `at` is p columns of M finite values."""

    @property
    def sigma(self) -> Floats:
        """One width per predictor, or the matrix H."""

    @property
    def sigma_t(self) -> float: ...

    @property
    def distribution(self) -> Distribution | AdaptiveDistribution: ...

    @property
    def diagnostics(self) -> Diagnostics: ...

    def mean(self, at: Columns) -> Floats: ...

    def sd(self, at: Columns) -> Floats: ...

    def slope(self, at: Columns) -> Floats:
        """(M, p)."""

    def sigma_at(self, at: Columns) -> Floats:
        """(M, p)."""

    def support(self, at: Columns) -> Floats: ...

    def kernel(self, at: Columns, rows: Indices | None) -> Floats:
        """(M, N), or a column for each of `rows`."""

    def prediction(self, at: Columns, level: float) -> tuple[Floats, Floats]: ...

    def estimate(self, at: Columns) -> Estimate: ...

    def confidence(self, at: Columns, tail: float) -> tuple[Floats, Floats]:
        """Limits that the true mean passes with the chance `tail` each."""

    def simultaneous_tail(self, level: float) -> float: ...
