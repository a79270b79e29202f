"""Rows with their residuals from a mean, and a summary that stands in for very many."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nwplot.arrays import Floats, Indices, Mask
from nwplot.stats.adaptive.stretch import LeftOut
from nwplot.stats.bounds import Bounds
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.pooling import pooled
from nwplot.stats.sums.cloud import Cloud, Columns, differ

_MOST_ROWS = 30_000
_CELLS = (256, 4096)
_CELLS_PER_FREEDOM = 8
_BINS_PER_E = 16  # for each factor of e in a residual, or in the distance to a bound
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class ResidualRows:
    cloud: Cloud
    residuals: Floats  # t less the mean fitted without that row
    freedom: float  # the mean's degrees of freedom
    rounding: float  # the step to which t is rounded, or 0
    # In a summary, the cloud's x is that of a whole cell and this is the mean x of a point's rows.
    own_x: Columns | None = None

    @classmethod
    def of(cls, left_out: LeftOut, bounds: Bounds) -> "ResidualRows":
        cloud, residuals, leverage, _ = left_out
        # Exact data at a few values of x have ties too, but no scatter that rounding could hide.
        scatter = math.sqrt(np.average(residuals**2, weights=cloud.weights))
        freedom = float(np.average(leverage, weights=cloud.counts) * cloud.size)
        rows = cls(cloud, residuals, freedom, min(_rounding(cloud), 4 * scatter))
        if cloud.size > _MOST_ROWS:
            rows = rows._summary(_cells(cloud, freedom), bounds)
        if cloud.domain.breaks:
            # That is the order in which a curve through these rows gives them back.
            rows = rows.only(np.argsort(cloud.side(rows.cloud.x[0]), kind="stable"))
        return rows

    def only(self, rows: Mask | Indices) -> "ResidualRows":
        own_x = self.own_x and tuple(x[rows] for x in self.own_x)
        cloud, residuals = self.cloud.renumbered(rows), self.residuals[rows]
        return replace(self, cloud=cloud, residuals=residuals, own_x=own_x)

    def _summary(self, cells: Merged, bounds: Bounds) -> "ResidualRows":
        """One point for the rows of a cell that have nearly the same t."""
        bins = self._bins(cells.label, bounds)
        key = cells.label * (bins.max() + 1) + bins
        if key.max() > 4 * len(key):
            key = np.unique(key, return_inverse=True)[1]
        points = Merged.of_labels(self.cloud, key)
        cell = np.empty(len(points), dtype=np.intp)
        cell[points.label] = cells.label
        x = tuple(column[cell] for column in cells.cloud.x)
        cloud = Cloud(x, points.cloud.t, points.weight, points.count, self.cloud.domain)
        residuals = np.bincount(points.label, self.residuals * self.cloud.point_weights)
        return replace(self, cloud=cloud, residuals=residuals / points.weight, own_x=points.cloud.x)

    def _bins(self, cells: Indices, bounds: Bounds) -> Indices:
        """Narrow near the mean and near a bound. Rows on a bound have a bin to themselves."""
        t, unit = self.cloud.t, typical_size(self.residuals, self.cloud.counts) / 8
        place = np.arcsinh(self.residuals / unit)
        for bound, sign in zip(bounds, (1, -1), strict=True):
            if math.isfinite(bound):
                place += sign * np.log(np.abs(t - bound) / unit + 1e-3) / 2
        # Each cell's bins are staggered, or together they would make a comb.
        stagger = np.arange(cells.max() + 1) * _GOLDEN % 1
        bins = np.rint(place * _BINS_PER_E + stagger[cells]).astype(np.intp)
        bins -= bins.min() - 2
        bins[t == bounds.low], bins[t == bounds.high] = 0, 1
        return bins


def typical_size(values: Floats, weights: Floats | None) -> float:
    """The geometric mean of |values|, which a few wild ones or zeros hardly move."""
    sizes = np.abs(values)
    floor = 1e-12 * sizes.max() or 1e-100
    return float(np.exp(np.average(np.log(sizes + floor), weights=weights)))


def _cells(cloud: Cloud, freedom: float) -> Merged:
    """Fine enough to trace a curve with so many degrees of freedom."""
    per_axis = np.clip(_CELLS_PER_FREEDOM * freedom, *_CELLS) ** (1 / len(cloud.x))
    cells = pooled(cloud, 2 ** math.ceil(math.log2(max(per_axis, 16))))
    if not cloud.domain.breaks:
        return cells
    return Merged.of_labels(cloud, cells.label * len(cloud.sides) + cloud.side(cloud.x[0]))


def _rounding(cloud: Cloud) -> float:
    """The usual gap between neighbouring values of t, if many rows are tied."""
    t = np.sort(cloud.t)
    gaps = np.diff(t)[differ(t[1:], t[:-1])]
    return float(np.quantile(gaps, 0.25)) if 0 < len(gaps) < 0.8 * cloud.size else 0.0
