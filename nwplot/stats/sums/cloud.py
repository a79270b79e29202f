"""Weighted points, the input of every kernel sum."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices, Mask, limits_of

Columns = tuple[Floats, ...]
Rows = Indices | slice

CACHE_ROWS = 1 << 15  # a few arrays of this length stay in the processor's cache


def blocks(count: int, size: int = CACHE_ROWS) -> Iterator[slice]:
    size = max(1, size)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def typical(values: Floats) -> float:
    """One of the values near their median, found without reading them all."""
    some = np.sort(values[:: max(1, len(values) // 255) | 1])
    return float(some[len(some) // 2])


@dataclass(frozen=True, eq=False)
class Cloud:
    x: Columns
    t: Floats
    weights: Floats | None = None
    origin_rows: Indices | None = None  # where each point was in the cloud that it came from
    is_sorted: bool = False  # by the first coordinate

    def __len__(self) -> int:
        return len(self.t)

    def take(self, rows: Rows, *, is_sorted: bool = False) -> "Cloud":
        some = self.renumbered(rows)
        return Cloud(some.x, some.t, some.weights, self.rows(rows), is_sorted)

    def rows(self, rows: Rows) -> Indices:
        """The original row numbers of some of these points."""
        if self.origin_rows is not None:
            return self.origin_rows[rows]
        return np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows

    def sorted(self) -> "Cloud":
        return self if self.is_sorted else self._sorted

    @cached_property
    def _sorted(self) -> "Cloud":
        x = self.x[0]
        return self.take(slice(None) if (x[1:] >= x[:-1]).all() else np.argsort(x), is_sorted=True)

    def renumbered(self, rows: Rows | Mask) -> "Cloud":
        """Some of the points as a cloud in its own right."""
        weights = None if self.weights is None else self.weights[rows]
        return Cloud(tuple(column[rows] for column in self.x), self.t[rows], weights)

    @cached_property
    def limits(self) -> Floats:
        return limits_of(self.x)

    @cached_property
    def t_centre(self) -> float:
        return typical(self.t)

    @cached_property
    def total_weight(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    @cached_property
    def lightest(self) -> float:
        return 1.0 if self.weights is None else float(self.weights.min())
