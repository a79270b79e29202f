"""What a surface figure shows, as arrays: the estimate on a grid, and the data."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.draw.binning import cell_numbers
from nwplot.draw.layers import LEAST_SUPPORT
from nwplot.draw.look import as_number, no_effect
from nwplot.draw.observations import MOST_ON_AN_EDGE
from nwplot.draw.windows import Window
from nwplot.errors import NwplotError
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

_LEAST_GRID_SIDE = 5
_BINS = (50, 50)


@dataclass(frozen=True, eq=False)
class Grid:
    x: Floats
    y: Floats
    heights: Floats  # [x, y]; NaN is blank


@dataclass(frozen=True)
class Box:
    """The windows of the two predictors and of t."""

    x: Window
    y: Window
    t: Window

    def covers(self, sample: Sample) -> Mask:
        return self.x.holds(sample.x[:, 0]) & self.y.holds(sample.x[:, 1])


def held_values(sample: Sample, hold: Mapping[str, Any] | None) -> dict[int, float]:
    """The value of each predictor past the second: the user's, or else its median."""
    further = {name.strip().casefold(): i for i, name in enumerate(sample.x_names) if i >= 2}
    if hold and not further:
        raise no_effect("hold", "with two predictors, which are the axes")
    held = {i: float(np.median(sample.x[:, i])) for i in range(2, sample.predictors)}
    for name, value in (hold or {}).items():
        if name in sample.x_names[2:]:
            index = sample.x_names.index(name, 2)
        elif (index := further.get(str(name).strip().casefold(), 0)) == 0:
            raise NwplotError(f"cannot hold {name!r}; choose from {', '.join(sample.x_names[2:])}")
        held[index] = _held_number(name, value, sample.x_is_time[index])
    return held


def _held_number(name: str, value: Any, is_time: bool) -> float:
    with suppress(TypeError, ValueError):
        if (is_time or isinstance(value, Real)) and math.isfinite(number := as_number(value)):
            return number
    wanted = "a date" if is_time else "a finite number"
    raise NwplotError(f"{name} must be held at {wanted}, not {value!r}")


def estimate(fit: Fit, x: Window, y: Window, held: dict[int, float], side: int) -> Grid:
    across, along = x.grid(side), y.grid(side)
    at = np.empty((side * side, fit.sample.predictors))
    at[:, 0], at[:, 1] = np.repeat(across, side), np.tile(along, side)
    at[:, 2:] = list(held.values())
    heights = np.where(fit.support(at) >= LEAST_SUPPORT, fit.mean(at), np.nan)
    return Grid(across, along, heights.reshape(side, side))


def gridded(sample: Sample, box: Box) -> Grid | None:
    """The data as a grid, if they are one."""
    inside = box.covers(sample)
    x, i = np.unique(sample.x[inside, 0], return_inverse=True)
    y, j = np.unique(sample.x[inside, 1], return_inverse=True)
    complete = len(x) * len(y) == len(i) == len(np.unique(i * len(y) + j))
    if not complete or min(len(x), len(y)) < _LEAST_GRID_SIDE:
        return None
    heights = np.empty((len(x), len(y)))
    heights[i, j] = sample.t[inside]
    return Grid(x, y, heights)


def edge_spots(sample: Sample, outside: Mask, box: Box) -> Floats:
    """(x, y, t) of the rows `outside`: one for each patch of the ground, so that few touch."""
    x, y = sample.x[outside, 0].clip(*box.x), sample.x[outside, 1].clip(*box.y)
    spots = np.unique(np.column_stack([x, y, sample.t[outside]]), axis=0)
    patches = cell_numbers(spots[:, 0], spots[:, 1], (box.x, box.y), (MOST_ON_AN_EDGE,) * 2)
    return spots[np.unique(patches, return_index=True)[1]]


def binned(sample: Sample, box: Box) -> Grid:
    """The average t in each cell, for data too many to mark one by one."""
    cells = cell_numbers(sample.x[:, 0], sample.x[:, 1], (box.x, box.y), _BINS)
    weights, size = sample.weights, _BINS[0] * _BINS[1]
    totals = np.bincount(cells, sample.t if weights is None else sample.t * weights, size)[:size]
    counts = np.bincount(cells, weights, size)[:size]
    means = np.divide(totals, counts, out=np.full(size, np.nan), where=counts > 0)
    return Grid(box.x.centres(_BINS[0]), box.y.centres(_BINS[1]), means.reshape(_BINS))
