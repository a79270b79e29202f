"""What a surface figure shows, as arrays: the estimate on a grid, and the data."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Indices, Mask
from nwplot.draw.curves import LEAST_SUPPORT, row_counter
from nwplot.draw.marks.points import MOST_ON_AN_EDGE, cell_numbers, masses_of
from nwplot.draw.windows import Window
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

_LEAST_GRID_SIDE = 5
_BINS = (50, 50)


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


@dataclass(frozen=True)
class Box:
    """The windows of the two predictors and of t."""

    x: Window
    y: Window
    t: Window
    scales: tuple[Scale, ...]

    def covers(self, sample: Sample) -> Mask:
        return self.x.holds(sample.x[:, 0]) & self.y.holds(sample.x[:, 1])


def estimate(fit: Fit, x: Window, y: Window, held: dict[int, float], side: int) -> Grid:
    across, along = x.grid(side), y.grid(side)
    at = np.empty((side * side, fit.sample.predictors))
    at[:, 0], at[:, 1] = np.repeat(across, side), np.tile(along, side)
    at[:, 2:] = list(held.values())
    footing = np.log(np.maximum(row_counter(fit).support(at), 1e-300) / LEAST_SUPPORT)
    return Grid(across, along, fit.mean(at).reshape(side, side), footing.reshape(side, side))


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
    steps = np.rint((values - window.low) * (2**33 / window.span))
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
