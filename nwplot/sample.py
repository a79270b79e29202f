"""The observations, as every layer passes them on."""

from dataclasses import dataclass
from functools import cached_property

from nwplot.arrays import Floats, limits_of


@dataclass(frozen=True, eq=False)
class Sample:
    """At least one row, all finite, weights positive. Nobody writes to the arrays."""

    x: Floats  # (N, p); fastest with contiguous columns; dates as in `nwplot.times`
    t: Floats  # (N,)
    weights: Floats | None = None
    x_names: tuple[str, ...] = ("x",)
    t_name: str = "t"
    x_is_time: tuple[bool, ...] = (False,)
    group: str | None = None  # this sample's value in the grouping column
    group_name: str | None = None  # that column's name

    def __len__(self) -> int:
        return len(self.t)

    @property
    def predictors(self) -> int:
        return len(self.x_names)

    @cached_property
    def x_limits(self) -> Floats:
        """The smallest and largest value of each predictor, as (p, 2)."""
        return limits_of(self.x.T).T

    @cached_property
    def t_limits(self) -> tuple[float, float]:
        return float(self.t.min()), float(self.t.max())
