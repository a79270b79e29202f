"""Points in equal cells, and polynomial interpolation within each cell.

Within a cell, a smooth function is nearly a polynomial. A sum of such a function over the
cell's points then needs only the cell's moments Σ charge · offsetʲ, however many points it has.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.polynomial import chebyshev

from nwplot.arrays import Floats, Indices
from nwplot.stats.sums.cloud import Columns, Rows, blocks

Charges = Callable[[Rows], Floats]  # some rows → (kinds of charge, rows)

_BLOCK_POINTS = 1 << 12
_FEW_TO_SEARCH = 2000


@cache
def nodes(order: int) -> Floats:
    return chebyshev.chebpts1(order).astype(np.float64)


@cache
def to_nodes(order: int) -> Floats:
    """Moments times this matrix are the charges at the nodes that have the same moments."""
    return np.linalg.inv(np.vander(nodes(order), increasing=True)).astype(np.float64)


def powers_of(offsets: Floats, order: int) -> Floats:
    powers = np.empty((order, *offsets.shape))
    powers[0] = 1
    for j in range(1, order):
        np.multiply(offsets, powers[j - 1], out=powers[j])
    return powers


@dataclass(frozen=True, eq=False)
class Axis:
    """Cells of one width from `start` on: the first `count`, or only those listed in `occupied`."""

    start: float
    width: float
    count: int
    order: int
    occupied: Floats | None = None

    @classmethod
    def spanning(cls, low: float, high: float, width: float, order: int) -> "Axis":
        # The slack leaves room for `high` however the cells are subdivided and rounded.
        return cls(low, width, int((high - low) / width + 1e-6) + 1, order)

    @classmethod
    def covering(cls, values: Floats, width: float, order: int) -> "Axis":
        """Only the cells that hold values, so gaps and far-away points cost nothing."""
        start, stop = float(values.min()), float(values.max())
        cells = [np.floor((values[rows] - start) / width) for rows in blocks(len(values), 1 << 20)]
        if (stop - start) / width < len(values):
            cells = [np.flatnonzero(np.bincount(c.astype(np.intp))).astype(float) for c in cells]
        occupied = np.unique(np.concatenate(cells))
        if occupied[-1] < 1.15 * len(occupied):  # a few empty cells cost less than a search
            return cls.spanning(start, stop, width, order)
        return cls(start, width, len(occupied), order, occupied)

    def locate(self, values: Floats) -> tuple[Indices, Floats]:
        """Each value's cell, and where it lies in that cell, from −1 to 1."""
        offset = values - self.start
        offset /= self.width
        cell = np.floor(offset)
        offset -= cell
        offset *= 2
        offset -= 1
        if self.occupied is None:
            return cell.astype(np.intp), offset
        if len(values) < _FEW_TO_SEARCH:
            return np.searchsorted(self.occupied, cell), offset
        first, table = self._middle_places
        places = table[(cell - first).clip(0, len(table) - 1).astype(np.intp)]
        is_far = places < 0
        places[is_far] = np.searchsorted(self.occupied, cell[is_far])
        return places, offset

    @cached_property
    def _middle_places(self) -> tuple[float, Indices]:
        """A table is many times faster than a search. It starts at some cell, and ends in −1s."""
        assert self.occupied is not None
        first = self.occupied[self.count // 2] - 2 * self.count
        inside = np.flatnonzero(np.abs(self.occupied - first - 2 * self.count) < 2 * self.count)
        table = np.full(4 * self.count + 1, -1)
        table[(self.occupied[inside] - first).astype(np.intp)] = inside
        return first, table

    def offset(self, values: Floats) -> Floats:
        return replace(self, occupied=None).locate(values)[1]

    def node_positions(self) -> Floats:
        """Every cell's nodes, measured from `start`."""
        cells = np.arange(self.count) if self.occupied is None else self.occupied
        positions: Floats = (cells[:, None] + (nodes(self.order) + 1) / 2).ravel() * self.width
        return positions


def locate(axes: Sequence[Axis], x: Columns, rows: slice) -> tuple[Indices, list[Floats]]:
    """Some points' cells, numbered across all the axes, and their offsets along each."""
    cells, first = axes[0].locate(x[0][rows])
    offsets = [first]
    for axis, column in zip(axes[1:], x[1:], strict=True):
        cell, offset = axis.locate(column[rows])
        cells = cells * axis.count + cell
        offsets.append(offset)
    return cells, offsets


class Placement:
    """Points on one or two axes, cut into equal chunks that each lie in one cell.

    Chunks turn the work for all cells into one batched matrix product.
    """

    def __init__(self, axes: tuple[Axis, ...], x: Columns) -> None:
        self._axes, self._x = axes, x
        count = len(x[0])
        self.cell = np.empty(count, dtype=np.intp)
        for rows in blocks(count):
            self.cell[rows] = locate(axes, x, rows)[0]
        # Sorting packed keys is three times as fast as an argsort.
        self._order = (self.cell << 32) | np.arange(count)
        self._order.sort()
        self._order &= (1 << 32) - 1
        sizes = np.bincount(self.cell)
        used = np.flatnonzero(sizes)
        sizes = sizes[used]
        self._length = int(min(np.ceil(np.sqrt(8 * count / len(used))), 256, sizes.max()))
        chunks = -(-sizes // self._length)
        stops = sizes.cumsum()
        self._chunk_cell = np.repeat(used, chunks)
        self._chunk_stop = np.repeat(stops, chunks)
        shift = stops - sizes - (chunks.cumsum() - chunks) * self._length
        self._chunk_start = np.repeat(shift, chunks) + np.arange(chunks.sum()) * self._length

    def _chunks(self) -> Iterator[tuple[Indices, Indices, Floats, list[Floats]]]:
        """Per block: each chunk's cell, its rows, which of them are real, and their powers."""
        steps = np.arange(self._length)
        for part in blocks(len(self._chunk_cell), _BLOCK_POINTS // self._length):
            slots, last = self._chunk_start[part, None] + steps, self._chunk_stop[part, None] - 1
            rows = self._order[np.minimum(slots, last)]
            bases = [
                powers_of(axis.offset(column[rows]), axis.order)
                for axis, column in zip(self._axes, self._x, strict=True)
            ]
            yield self._chunk_cell[part], rows, slots <= last, bases

    def spread(self, charges: Charges, kinds: int) -> Floats:
        """The moments, as (cells, order of axis 0, kinds × order of axis 1 if there is one)."""
        inner = kinds * (self._axes[1].order if len(self._axes) == 2 else 1)
        count = math.prod(axis.count for axis in self._axes)
        moments = np.zeros((count, self._axes[0].order, inner))
        for cells, rows, real, bases in self._chunks():
            right = charges(rows.ravel()).reshape(kinds, *rows.shape) * real
            if len(bases) == 2:
                right = (right[:, None] * bases[1]).reshape(inner, *rows.shape)
            products = bases[0].transpose(1, 0, 2) @ right.transpose(1, 2, 0)
            firsts = np.flatnonzero(np.diff(cells, prepend=-1))
            moments[cells[firsts]] += np.add.reduceat(products, firsts)
        return moments

    def gather(self, series: Floats, kinds: int) -> Floats:
        """Evaluate series laid out like `spread`'s moments at the points, as (kinds, points)."""
        values = np.empty((kinds, len(self.cell)))
        for cells, rows, _, bases in self._chunks():
            part = series[cells].transpose(0, 2, 1) @ bases[0].transpose(1, 0, 2)
            if len(bases) == 2:
                part = part.reshape(len(cells), kinds, -1, self._length)
                part = np.einsum("ckjl,jcl->ckl", part, bases[1])
            values[:, rows] = part.transpose(1, 0, 2)
        return values


def node_charges(axes: tuple[Axis, ...], x: Columns, charges: Charges, kinds: int) -> Floats:
    """Charges at the nodes that stand in for those at `x`, as (kinds, nodes[, nodes of axis 1]).

    Unlike `Placement` this needs no sort, which makes it the faster at low orders.
    """
    moments = np.zeros((kinds, *(axis.order for axis in axes), math.prod(a.count for a in axes)))

    def add(sums: Floats, cells: Indices, term: Floats, offsets: list[Floats]) -> None:
        if not offsets:
            np.add.at(sums, cells, term)
            return
        for power, inner in enumerate(sums):
            term = term * offsets[0] if power else term
            add(inner, cells, term, offsets[1:])

    for rows in blocks(len(x[0])):
        cells, offsets = locate(axes, x, rows)
        for sums, term in zip(moments, charges(rows), strict=True):
            add(sums, cells, term, offsets)
    table = moments.reshape(*moments.shape[:-1], *(axis.count for axis in axes))
    for axis in axes:
        # Each pass turns one axis's moments and cells into its nodes, and moves them to the end.
        table = np.moveaxis(table, (-len(axes), 1), (-2, -1)) @ to_nodes(axis.order)
        table = table.reshape(*table.shape[:-2], -1)
    return table
