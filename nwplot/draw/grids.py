"""What a surface figure shows, as arrays: the estimate on a grid, and the data."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Indices, Mask, shares_of_span
from nwplot.draw.curves import LEAST_SUPPORT, row_counter
from nwplot.draw.marks.points import MOST_ON_AN_EDGE, cell_numbers, masses_of
from nwplot.draw.windows import Window, predictor_window
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

_LEAST_GRID_SIDE = 5
_BINS = (50, 50)
_FINE_CELLS = 200
_LEAST_HOLE = 0.08  # of the ground's side


@dataclass(frozen=True, eq=False)
class Grid:
    x: Floats
    y: Floats
    heights: Floats  # [x, y]; NaN where there are none
    footing: Floats | None = None  # below 0 where an estimate has too little data to be shown

    @property
    def shown(self) -> Floats:
        return (
            self.heights
            if self.footing is None
            else np.where(self.footing < 0, np.nan, self.heights)
        )

    @property
    def nodes(self) -> Floats:
        """[x, y, 3]. Blank nodes next to the shown part move onto its edge, which has no steps."""
        from scipy import ndimage

        ground = np.meshgrid(self.x, self.y, indexing="ij")
        nodes = np.dstack([*ground, self.shown])
        if self.footing is None:
            return nodes
        rim = ndimage.binary_dilation(self.footing >= 0, np.ones((3, 3), bool)) & (self.footing < 0)
        # One step of Newton's method towards footing = 0, in cells.
        slope = np.array(np.gradient(self.footing))[:, rim]
        step = -self.footing[rim] * slope / np.maximum((slope**2).sum(axis=0), 1e-300)
        places = np.array(np.nonzero(rim)) + step.clip(-1.5, 1.5)
        for k, values in enumerate((*ground, self.heights)):
            nodes[rim, k] = ndimage.map_coordinates(values, places, order=1, mode="nearest")
        return nodes


@dataclass(frozen=True)
class Box:
    """The windows of the two predictors and of t."""

    x: Window
    y: Window
    t: Window
    scales: tuple[Scale, ...]

    def covers(self, sample: Sample) -> Mask:
        return self.x.holds(sample.x[:, 0]) & self.y.holds(sample.x[:, 1])


def estimate_grid(fit: Fit, x: Window, y: Window, held: dict[int, float], side: int) -> Grid:
    across, along = x.grid(side), y.grid(side)
    at = np.empty((side * side, fit.sample.predictors))
    at[:, 0], at[:, 1] = np.repeat(across, side), np.tile(along, side)
    at[:, 2:] = list(held.values())
    footing = np.log(np.maximum(row_counter(fit).support(at), 1e-300) / LEAST_SUPPORT)
    if fit.is_adaptive:  # its kernel widens until it finds rows, so it has support anywhere
        footing = np.minimum(footing, 1 - _remoteness(fit, at[:, :2]))
    return Grid(across, along, fit.mean(at).reshape(side, side), footing.reshape(side, side))


def _remoteness(fit: Fit, ground: Floats) -> Floats:
    """The distance to the nearest row, in units of the widest hole that even scatter leaves."""
    from scipy.spatial import KDTree

    cell = np.array([predictor_window([fit], k, None, 0).span for k in (0, 1)]) / _FINE_CELLS
    places = np.unique(np.rint(fit.sample.x[:, :2] / cell) @ [1, 1j])
    rows = np.column_stack([places.real, places.imag])
    # Of n random places in a unit square, the nearest to a corner is within 2 √(ln n / πn).
    hole = max(2 * np.sqrt(np.log(len(rows)) / (np.pi * len(rows))), _LEAST_HOLE) * _FINE_CELLS
    # The lanes between a predictor's few levels are no holes.
    lanes = [np.diff(np.unique(column)) for column in rows.T]
    unit = np.maximum(hole, [np.median(gaps) if gaps.size else 0 for gaps in lanes])
    return np.asarray(KDTree(rows / unit).query(ground / cell / unit)[0])


def gridded(sample: Sample, box: Box) -> Grid | None:
    """The data as a grid, if they are one."""
    inside = box.covers(sample)
    (x, i), (y, j) = (_levels(sample.x[inside, k], w) for k, w in enumerate((box.x, box.y)))
    complete = len(x) * len(y) == len(i) == len(np.unique(i * len(y) + j))
    if not complete or min(len(x), len(y)) < _LEAST_GRID_SIDE:
        return None
    heights = np.empty((len(x), len(y)))
    heights[i, j] = sample.t[inside]
    return Grid(x, y, heights)


def _levels(values: Floats, window: Window) -> tuple[Floats, Indices]:
    """The distinct values, whatever their last bits, and which of them each one is."""
    steps = shares_of_span(values, window.low, window.span)
    _, first, which = np.unique(steps, return_index=True, return_inverse=True)
    return values[first], which


def edge_spots(sample: Sample, outside: Mask, box: Box) -> Floats:
    """(x, y, t) of the rows `outside`: one for each patch of the ground, so that few touch."""
    x, y = sample.x[outside, 0].clip(*box.x), sample.x[outside, 1].clip(*box.y)
    spots = np.unique(np.column_stack([x, y, sample.t[outside]]), axis=0)
    patches = cell_numbers(spots[:, 0], spots[:, 1], (box.x, box.y), (MOST_ON_AN_EDGE,) * 2)
    return spots[np.unique(patches, return_index=True)[1]]


def binned(sample: Sample, box: Box) -> Grid:
    """The average t in each cell, for data too many to mark one by one."""
    cells = cell_numbers(sample.x[:, 0], sample.x[:, 1], (box.x, box.y), _BINS)
    weights, size = masses_of(sample), _BINS[0] * _BINS[1]
    totals = np.bincount(cells, sample.t if weights is None else sample.t * weights, size)[:size]
    counts = np.bincount(cells, weights, size)[:size]
    means = np.divide(totals, counts, out=np.full(size, np.nan), where=counts > 0)
    return Grid(box.x.centres(_BINS[0]), box.y.centres(_BINS[1]), means.reshape(_BINS))
