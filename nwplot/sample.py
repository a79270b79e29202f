"""The observations, as every layer passes them on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, limits_of
from nwplot.scales import Scale


@dataclass(frozen=True, eq=False)
class Sample:
    """At least one row, all finite, in the model's coordinates. Nobody writes to the arrays."""

    x: Floats  # (N, p); fastest with contiguous columns
    t: Floats  # (N,)
    weights: Floats | None = None  # positive and relative
    counts: Floats | None = None  # the whole number of observations that each row stands for
    x_names: tuple[str, ...] = ("x",)
    t_name: str = "t"
    x_scales: tuple[Scale, ...] = ()  # plain unless given
    t_scale: Scale = field(default_factory=Scale)
    outcomes: tuple[str, str] | None = None  # a two-valued t's labels for 0 and for 1, the event
    group: str | None = None  # this sample's value in the grouping column
    group_name: str | None = None  # that column's name
    x_as_given: Floats | None = None  # in the data's own units, if a scale has changed x

    def __post_init__(self) -> None:
        if not self.x_scales:
            object.__setattr__(self, "x_scales", (Scale(),) * self.predictors)

    def __len__(self) -> int:
        return len(self.t)

    @property
    def predictors(self) -> int:
        return len(self.x_names)

    @cached_property
    def size(self) -> int:
        """The number of observations, which `counts` can make more than the rows."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @cached_property
    def x_limits(self) -> Floats:
        """The smallest and largest value of each predictor, as (p, 2)."""
        return limits_of(self.x.T).T

    @property
    def x_extent(self) -> Floats:
        """As `x_limits`, but the whole cycle of a cyclic predictor."""
        pairs = zip(self.x_scales, self.x_limits, strict=True)
        return np.array([scale.cycle or limits for scale, limits in pairs])

    @cached_property
    def t_limits(self) -> tuple[float, float]:
        return float(self.t.min()), float(self.t.max())


def end_to_end(samples: Sequence[Sample], name: str) -> Floats:
    """The arrays of that name."""
    parts: list[Floats] = [getattr(sample, name) for sample in samples]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
