"""Where a new observation falls."""

import math
from statistics import NormalDist

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.bands.noise import Noise
from nwplot.stats.sums.cloud import Columns


def prediction_band(noise: Noise, at: Columns, mean: Floats, level: float) -> tuple[Floats, Floats]:
    tail = (1 - level) / 2
    half_width = noise.near(at).half_width(tail, "prediction")
    below, above = _shape(noise, tail)
    floor, ceiling = _hard_limits(noise.residuals.smoother.cloud.t)
    lower, upper = np.clip([mean + below * half_width, mean + above * half_width], floor, ceiling)
    return lower, upper


def _shape(noise: Noise, tail: float) -> tuple[float, float]:
    """The residuals' tail quantiles over a normal's: (−1, 1) unless they clearly differ."""
    residuals = noise.residuals
    groups, normal = residuals.groups, -NormalDist().inv_cdf(tail)
    expected = tail * groups.rows
    if expected < 2.5:
        return -1, 1
    sd = noise.pooled(groups.cloud.x).sd
    z = residuals.by_row() / np.where(sd > 0, sd, np.inf)[groups.label]
    beyond = np.array([np.count_nonzero(z < -normal), np.count_nonzero(z > normal)])
    lopsided = abs(beyond[1] - beyond[0]) > 2.5 * math.sqrt(beyond.sum())
    if not lopsided and np.abs(beyond - expected).max() < 3 * math.sqrt(expected):
        return -1, 1
    below, above = np.quantile(z, [tail, 1 - tail], method="weibull") / normal
    return below, above


def _hard_limits(t: Floats) -> tuple[float, float]:
    """Many rows on the very smallest or largest value, such as a count's 0, mark a limit."""
    many, low, high = max(10, 0.02 * len(t)), t.min(), t.max()
    return (
        low if np.count_nonzero(t == low) >= many else -math.inf,
        high if np.count_nonzero(t == high) >= many else math.inf,
    )
