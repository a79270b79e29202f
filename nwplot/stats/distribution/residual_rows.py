"""Rows with their residuals from a mean, and a summary that stands in for very many."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nwplot.arrays import Floats, Indices, Mask
from nwplot.stats.adaptive.stretch import SURFACE_CELLS, LeftOut, is_sampled
from nwplot.stats.bounds import Bounds
from nwplot.stats.leave_one_out import Merged, compacted
from nwplot.stats.pooling import cells_along
from nwplot.stats.sums.cloud import Cloud, Columns, blocks, differ
from nwplot.stats.thinning import chosen_rows, single_rows

_FEWEST_ON_A_BOUND = 3
_MOST_ROWS = 30_000
_CELLS = (256, 2048)
_CELLS_PER_FREEDOM = 8
_BINS_PER_E = 16  # for each factor of e in a residual, or in the distance to a bound


@dataclass(frozen=True, eq=False)
class ResidualRows:
    cloud: Cloud
    residuals: Floats  # t less the mean fitted without that row
    leverage: float  # a row's usual share in the mean at its own x
    rounding: float  # the step to which t is rounded, or 0
    heaps: Floats  # the values of t that have a mass of their own, in rising order
    spans: Floats  # how wide an interval of t each point stands for, rounding aside
    # In a summary, the cloud's x is that of a whole cell and this is the mean x of a point's rows.
    own_x: Columns | None = None

    @classmethod
    def of(cls, left_out: LeftOut, bounds: Bounds) -> "ResidualRows":
        cloud, residuals = left_out.rows, left_out.residuals
        leverage = float(np.average(left_out.leverage, weights=cloud.weights))
        if is_sampled(cloud):
            some = chosen_rows(cloud, SURFACE_CELLS)
            cloud, residuals = single_rows(cloud, some), residuals[some]
        values, repeats = _distinct(cloud)
        # Exact data at a few values of x have ties too, but no scatter that rounding could hide.
        scatter = math.sqrt(np.average(residuals**2, weights=cloud.weights))
        heaps = _heaps(values, repeats, bounds)
        rounding = min(_rounding(values, repeats[~np.isin(values, heaps)]), 4 * scatter)
        rows = cls(cloud, residuals, leverage, rounding, heaps, np.zeros(len(cloud)))
        if cloud.size > _MOST_ROWS:
            count = np.clip(_CELLS_PER_FREEDOM * leverage * cloud.size, *_CELLS)
            rows = rows._summary(cells_of(cloud, float(count)), bounds)
        if cloud.domain.breaks:
            # That is the order in which a curve through these rows gives them back.
            rows = rows.only(np.argsort(cloud.side(rows.cloud.x[0]), kind="stable"))
        return rows

    def only(self, rows: Mask | Indices) -> "ResidualRows":
        own_x = self.own_x and tuple(x[rows] for x in self.own_x)
        cloud, residuals = self.cloud.renumbered(rows), self.residuals[rows]
        return replace(self, cloud=cloud, residuals=residuals, spans=self.spans[rows], own_x=own_x)

    def _summary(self, cells: Indices, bounds: Bounds) -> "ResidualRows":
        """One point for the rows of a cell that have nearly the same t."""
        cloud, bins = self.cloud, self._bins(cells, bounds)
        key = compacted(cells * (bins.max() + 1) + bins)
        points = Merged.of_labels(replace(cloud, x=cloud.folded(cloud.x)), key)
        cell = np.empty(len(points), dtype=np.intp)
        cell[points.label] = cells
        weighted = self.residuals if cloud.weights is None else self.residuals * cloud.weights
        residuals = np.bincount(points.label, weighted) / points.weight
        scatter = (
            np.bincount(points.label, weighted * self.residuals) - points.weight * residuals**2
        )
        # Beside a bound, t itself scatters less than the residuals do.
        variance = scatter.clip(0, points.scatter) / points.weight
        merged = replace(points.cloud, weights=points.weight, counts=points.count)
        return replace(
            self,
            cloud=at_cell_centres(merged, cell),
            residuals=residuals,
            spans=np.sqrt(12 * variance),
            own_x=merged.x,
        )

    def _bins(self, cells: Indices, bounds: Bounds) -> Indices:
        """Narrow near the mean and near a bound. Each heap has a bin to itself."""
        t, unit = self.cloud.t, typical_size(self.residuals, self.cloud.counts) / 8
        # A crowded cell needs finer bins; many small ones make up for coarser bins.
        crowding = np.bincount(cells, self.cloud.counts) * (_CELLS[0] / self.cloud.size)
        per_e = _BINS_PER_E * np.maximum(crowding, np.sqrt(crowding)).clip(1 / 3, 16)
        bins = np.empty(len(t), dtype=np.intp)
        for rows in blocks(len(t)):
            place = np.arcsinh(self.residuals[rows] / unit)
            for bound, sign in zip(bounds, (1, -1), strict=True):
                if math.isfinite(bound):
                    place += sign * np.log(np.abs(t[rows] - bound) / unit + 1e-3) / 2
            bins[rows] = np.rint(place * per_e[cells[rows]])
        bins -= bins.min() - len(self.heaps)
        for number, heap in enumerate(self.heaps):
            bins[t == heap] = number
        return bins


def typical_size(values: Floats, weights: Floats | None) -> float:
    """The geometric mean of |values| other than 0, which a few wild ones hardly move."""
    if not values.any():
        return 1e-100
    if not values.all():
        values, weights = values[values != 0], None if weights is None else weights[values != 0]
    return float(np.exp(np.average(np.log(np.abs(values)), weights=weights)))


def cells_of(cloud: Cloud, count: float) -> Indices:
    """Labels of about `count` cells of x, none of which spans a break."""
    per_axis = 2 ** math.ceil(math.log2(max(count ** (1 / len(cloud.x)), 16)) - 1e-9)
    label = cloud.side(cloud.x[0]) if cloud.domain.breaks else np.zeros(1, dtype=np.intp)
    for axis in range(len(cloud.x)):
        cells = cells_along(cloud, axis, per_axis)
        label = label * (cells.max() + 1) + cells
    return label if label.max() < len(label) else np.unique(label, return_inverse=True)[1]


def at_cell_centres(cloud: Cloud, cells: Indices) -> Cloud:
    merged = Merged.of_labels(replace(cloud, x=cloud.folded(cloud.x)), cells)
    return replace(cloud, x=tuple(x[merged.label] for x in merged.cloud.x))


def _distinct(cloud: Cloud) -> tuple[Floats, Floats]:
    """The values of t, and the rows at each."""
    if cloud.counts is None:
        values, repeats = np.unique(cloud.t, return_counts=True)
        return values, repeats.astype(float)
    values, place = np.unique(cloud.t, return_inverse=True)
    return values, np.bincount(place, cloud.counts).astype(float)


def _rounding(values: Floats, repeats: Floats) -> float:
    """The usual gap between neighbouring values of t, if many rows off the heaps are tied."""
    if len(repeats) > 0.8 * repeats.sum():
        return 0.0
    gaps = np.diff(values)[differ(values[1:], values[:-1])]
    return float(np.quantile(gaps, 0.25)) if len(gaps) else 0.0


def _heaps(values: Floats, repeats: Floats, bounds: Bounds) -> Floats:
    """Bounds that hold several rows, an inner value far commoner than any, and a last one left."""
    is_heap = np.isin(values, bounds) & (repeats >= _FEWEST_ON_A_BOUND)
    is_common = repeats > repeats.max() / 5
    if is_common.sum() == 1 and repeats.max() >= max(repeats.sum() / 4, 10):
        is_heap[1:-1] |= is_common[1:-1]
    return values if (~is_heap).sum() < 2 or np.isin(values, bounds).all() else values[is_heap]
