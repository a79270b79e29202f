"""Columns as a file, a frame or arrays give them, before any row is dropped."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from nwplot.arrays import Floats
from nwplot.scales import Scale


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Floats  # NaN where missing; days for dates; positions in `labels` for text
    scale: Scale = field(default_factory=Scale)
    labels: tuple[Hashable, ...] | None = None
    is_ordered: bool = False  # the labels are in the user's own order


@dataclass(frozen=True, eq=False)
class Observations:
    x: tuple[Column, ...]
    t: Column
    weights: Column | None = None
    counts: Column | None = None
    group: Column | None = None
    source: str = "the data"
    place: Callable[[int], str] = "position {}".format  # where a row is, for messages
