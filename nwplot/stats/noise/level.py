"""A variance that changes along x, from noisy local estimates of it."""

from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.walk import in_steps, step_centres, walk

_MOST_STEPS = 40
_FREEDOM_A_STEP = 3
_FEW = 10.0
QUIETEST = 1e-3  # of the average variance: a stretch of equal values is not known to be exact
_WIDTHS = 2.0 ** np.arange(7, -1, -1) / 1.5  # in steps


class Level(NamedTuple):
    variance: Floats
    freedom: float  # the degrees of freedom that it usually rests on; NaN if there are none
    risk: float  # −log likelihood, up to a constant


def local_level(x: Floats, squares: Floats, freedom: Floats) -> Level:
    """`squares` are sums with `freedom` degrees of freedom each, in order of `x`.

    The variance is their local average, about a constant or a trend, at the widths that best
    predict each stretch when it is left out.
    """
    total = freedom.sum()
    average = squares.sum() / total if total else 0.0
    steps = int(min(total / _FREEDOM_A_STEP, np.count_nonzero(freedom), _MOST_STEPS))
    if steps < 3 or not average:
        return Level(np.full(len(squares), average), total or np.nan, 0.0)
    sums, counts = in_steps(np.c_[squares / average + QUIETEST * freedom, freedom], steps).T + 1e-9
    apart = np.subtract.outer(range(steps), range(steps))
    kernels = np.exp(-0.5 * np.minimum(apart / _WIDTHS[:, None, None], 30) ** 2)
    others = kernels * (apart != 0)
    position = step_centres(x, steps)
    position = (position - position[0]) / (np.ptp(position) or 1) + np.linspace(0, 1, steps)
    shapes = np.array([np.ones(steps), _trend(position, sums, counts)])[:, None]
    flattened = sums / shapes
    ratio = flattened / counts * (others @ counts) / np.vecdot(others, flattened[:, :, None])
    deviance = counts * (ratio - 1 - np.log(ratio))
    # Long tails scatter the squares more widely than a χ² does.
    dispersion = max(1.0, deviance.mean(axis=2).min())
    deviance[1] += 2 / steps * dispersion  # the trend's degree of freedom
    found = walk(deviance.transpose(2, 0, 1) / (2 * dispersion))
    weights = found.weights.transpose(1, 2, 0)
    averages = shapes * np.vecdot(kernels, flattened[:, :, None]) / (kernels @ counts)
    variance = np.exp((weights * np.log(averages)).sum(axis=(0, 1)))
    variance *= (sums / variance).sum() / total
    blend = np.einsum("kws,wsn->sn", weights / (kernels @ counts), kernels)
    rests_on = float(np.median(1 / (blend**2 @ counts)))
    # From a few rows the dispersion is too uncertain to count against them.
    rests_on = max(rests_on / dispersion, min(rests_on, _FEW))
    place = (np.arange(len(squares)) + 0.5) * steps / len(squares) - 0.5
    each = np.exp(np.interp(place, range(steps), np.log(variance * average)))
    saturated = counts @ np.log(sums / counts) / (2 * dispersion)
    return Level(each, rests_on, found.risk + saturated)


def _trend(position: Floats, sums: Floats, counts: Floats) -> Floats:
    """The exponential trend of highest likelihood."""
    slopes = np.linspace(-4, 4, 161)[:, None]
    trends = np.exp(slopes * (position - np.average(position, weights=counts)))
    return np.asarray(trends[(sums / trends).sum(axis=1).argmin()])
