"""Weighted points, the input of every kernel sum."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices, Mask, limits_of
from nwplot.stats.sums.domain import Domain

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


def differ(a: Floats, b: Floats) -> Mask:
    """Values that are apart by only their last bits, as 0.1 × 3 and 0.3 are, count as tied."""
    return np.asarray(np.abs(a - b) > 1e-15 * np.abs(b) + 1e-300)


@dataclass(frozen=True, eq=False)
class Cloud:
    x: Columns
    t: Floats
    weights: Floats | None = None  # of each point in all: a row's weight times the count
    counts: Floats | None = None  # the whole number of identical rows at each point
    domain: Domain = field(default_factory=Domain)
    origin_rows: Indices | None = None  # where each point was in the cloud that it came from
    is_sorted: bool = False  # by the first coordinate

    @classmethod
    def of_rows(
        cls, x: Columns, t: Floats, weights: Floats | None, counts: Floats | None, domain: Domain
    ) -> "Cloud":
        """From relative `weights` of single rows, which are scaled to average 1."""
        if weights is not None:
            # Dividing by the largest first keeps the sum finite; the floor keeps squares positive.
            weights = np.maximum(weights / weights.max(), 1e-150)
            weights = None if weights.min() == 1 else weights / np.average(weights, weights=counts)
        if counts is not None:
            weights = counts if weights is None else weights * counts
        return cls(x, t, weights, counts, domain)

    def __len__(self) -> int:
        return len(self.t)

    @cached_property
    def size(self) -> int:
        """The number of rows that the points stand for."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @cached_property
    def point_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def row_weights(self) -> Floats | None:
        """The weight of one of each point's rows; None if that is 1 throughout."""
        if self.weights is None or self.counts is None:
            return self.weights
        return None if np.array_equal(self.weights, self.counts) else self.weights / self.counts

    def take(self, rows: Rows, *, is_sorted: bool = False) -> "Cloud":
        return replace(self.renumbered(rows), origin_rows=self.rows(rows), is_sorted=is_sorted)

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
        weights, counts = (None if v is None else v[rows] for v in (self.weights, self.counts))
        return Cloud(tuple(x[rows] for x in self.x), self.t[rows], weights, counts, self.domain)

    def folded(self, x: Columns) -> Columns:
        return x if self.domain.period is None else (self.domain.fold(x[0]), *x[1:])

    def side(self, x: Floats) -> Indices:
        """The place in `sides` of each x. A stretch with no points joins its neighbour."""
        place = np.searchsorted(self._occupied_sides, self.domain.side(x))
        return np.minimum(place, len(self._occupied_sides) - 1)

    @cached_property
    def _occupied_sides(self) -> Indices:
        return np.flatnonzero(np.bincount(self.domain.side(self.x[0])))

    @cached_property
    def sides(self) -> list["Cloud"]:
        """The points between one break and the next."""
        side, folded = self.side(self.x[0]), replace(self, x=self.folded(self.x), is_sorted=False)
        return [folded.take(np.flatnonzero(side == place)) for place in range(side.max() + 1)]

    def with_images(self, period: float, margin: float) -> "Cloud":
        """One turn of a cycle, and the points' images up to `margin` beyond it."""
        x, shifts = self.domain.fold(self.x[0]), self.domain.shifts(period + margin)
        inside = np.array([(x >= -margin - s) & (x <= period + margin - s) for s in shifts])
        rows = np.broadcast_to(np.arange(len(x)), inside.shape)[inside]
        copies = replace(self, x=(x, *self.x[1:])).take(rows)
        for turn, shift in zip(np.split(copies.x[0], inside.sum(1).cumsum()), shifts, strict=False):
            turn += shift
        return copies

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
