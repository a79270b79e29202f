"""Points in equal cells, and polynomial interpolation within each cell.

Within a cell, a smooth function is nearly a Chebyshev series. A sum of such a function over the
cell's points then needs only the cell's moments Σ charge · Tⱼ(offset), however many points it has.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from nwplot.arrays import Floats, Indices
from nwplot.stats.kernel.cloud import Columns, Rows, blocks

Charges = Callable[[Rows], Floats]  # some rows → (kinds of charge, rows)

_BLOCK_POINTS = 1 << 12


@cache
def nodes(order: int) -> Floats:
    return chebyshev.chebpts1(order).astype(np.float64)


@cache
def to_series(order: int) -> Floats:
    """The matrix from a function's values at the nodes to its Chebyshev coefficients."""
    return np.linalg.inv(chebyshev.chebvander(nodes(order), order - 1)).astype(np.float64)


def _basis(offsets: Floats, order: int) -> Floats:
    # numpy's chebvander makes two temporaries a term, which doubles the cost of the hottest loop.
    basis = np.empty((order, *offsets.shape))
    basis[0], basis[1] = 1, offsets
    twice = 2 * offsets
    for j in range(2, order):
        np.multiply(twice, basis[j - 1], out=basis[j])
        basis[j] -= basis[j - 2]
    return basis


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
        return cls(low, width, int((high - low) / width) + 1, order)

    @classmethod
    def covering(cls, values: Floats, width: float, order: int) -> "Axis":
        """Only the cells that hold values, so gaps and far-away points cost nothing."""
        start = float(values.min())
        cells = [np.floor((values[rows] - start) / width) for rows in blocks(len(values), 1 << 20)]
        if (values.max() - start) / width < len(values):
            cells = [np.flatnonzero(np.bincount(c.astype(np.intp))).astype(float) for c in cells]
        occupied = np.unique(np.concatenate(cells))
        dense = occupied[-1] < len(occupied)
        return cls(start, width, len(occupied), order, None if dense else occupied)

    def cell(self, values: Floats) -> Indices:
        position = (values - self.start) / self.width
        if self.occupied is None:
            return position.astype(np.intp)
        return np.searchsorted(self.occupied, position, side="right") - 1

    def offset(self, values: Floats) -> Floats:
        """Where each value lies in its cell, from −1 to 1."""
        position = (values - self.start) / self.width
        offset: Floats = 2 * (position - np.floor(position)) - 1
        return offset

    def node_positions(self) -> Floats:
        """Every cell's nodes, measured from `start`."""
        cells = np.arange(self.count) if self.occupied is None else self.occupied
        positions: Floats = (cells[:, None] + (nodes(self.order) + 1) / 2).ravel() * self.width
        return positions


class Placement:
    """Points on one or two axes, cut into equal chunks that each lie in one cell.

    Chunks turn the work for all cells into one batched matrix product.
    """

    def __init__(self, axes: tuple[Axis, ...], x: Columns) -> None:
        self._axes, self._x = axes, x
        self.shape = tuple(axis.count for axis in axes)
        count = len(x[0])
        self.cell = np.zeros(count, dtype=np.intp)
        for rows in blocks(count):
            for axis, column in zip(axes, x, strict=True):
                self.cell[rows] = self.cell[rows] * axis.count + axis.cell(column[rows])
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
        """Per block: each chunk's cell, its rows, which of them are real, and each axis's basis."""
        steps = np.arange(self._length)
        for part in blocks(len(self._chunk_cell), _BLOCK_POINTS // self._length):
            slots, last = self._chunk_start[part, None] + steps, self._chunk_stop[part, None] - 1
            rows = self._order[np.minimum(slots, last)]
            bases = [
                _basis(axis.offset(column[rows]), axis.order)
                for axis, column in zip(self._axes, self._x, strict=True)
            ]
            yield self._chunk_cell[part], rows, slots <= last, bases

    def spread(self, charges: Charges, kinds: int) -> Floats:
        """The moments, as (cells, order of axis 0, kinds × order of axis 1 if there is one)."""
        inner = kinds * (self._axes[1].order if len(self._axes) == 2 else 1)
        moments = np.zeros((int(np.prod(self.shape)), self._axes[0].order, inner))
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


def node_charges(axis: Axis, x: Floats, charges: Charges, kinds: int) -> Floats:
    """Charges at the axis's nodes that stand in for those at `x`, as (kinds, nodes).

    Unlike `Placement` this needs no sort, which makes it the faster at low orders.
    """
    powers = np.zeros((kinds, axis.order, axis.count))
    for rows in blocks(len(x)):
        cells, offsets = axis.cell(x[rows]), axis.offset(x[rows])
        for sums, term in zip(powers, charges(rows), strict=True):
            np.add.at(sums[0], cells, term)
            for higher in sums[1:]:
                term *= offsets
                np.add.at(higher, cells, term)
    to_nodes = np.linalg.inv(np.vander(nodes(axis.order), increasing=True))
    return (powers.transpose(0, 2, 1) @ to_nodes).reshape(kinds, -1)
