"""The bandwidth under serially correlated noise, which cross-validation mistakes for signal."""

import math
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.groups import Groups
from nwplot.stats.search.criteria import SEARCH_TOLERANCE
from nwplot.stats.search.minimise import global_minimum
from nwplot.stats.serial import FEWEST_POINTS, Serial, serial_noise


class Corrected(NamedTuple):
    sigma: float
    noise: Serial


def corrected_sigma(series: Groups, sigma_cv: float, grid: Floats, degree: int) -> Corrected | None:
    """Mallows' Cp with AR(1) noise, or None where independent noise explains `series` as well.

    `series` has one point per distinct x, in order.
    """
    if len(series) < FEWEST_POINTS:
        return None
    x, root_weight = series.cloud.x[0], np.sqrt(series.weight)

    def fitted(sigma: float) -> tuple[Floats, Floats]:
        residual, leverage = series.fitted(np.array([sigma]), degree, SEARCH_TOLERANCE)
        return residual * root_weight, leverage

    def risk(sigma: float, noise: Serial) -> float:
        residual, leverage = fitted(sigma)
        shared = noise.overlap(1 / (math.sqrt(2 * math.pi) * leverage))
        return float(
            residual @ residual / noise.variance + 2 * np.minimum(leverage * shared, 1).sum()
        )

    points = int(np.clip(len(series) / 25, 3, 20))
    noise = serial_noise(fitted(float(np.median(x[points:] - x[:-points])))[0], points)
    if noise is None:
        return None
    sigma = global_minimum(lambda sigma: risk(sigma, noise), grid)
    if sigma <= sigma_cv:
        return None
    # A fast wave also leaves correlated residuals. But then following it predicts a left-out point
    # better than a smooth curve plus the neighbours' noise does.
    residual = fitted(sigma)[0]
    with_noise = residual[1:-1] - noise.rho / (1 + noise.rho**2) * (residual[2:] + residual[:-2])
    following = (series.left_out(np.array([sigma_cv]), degree, SEARCH_TOLERANCE)[0] * root_weight)[
        1:-1
    ]
    if with_noise @ with_noise > 1.04 * (following @ following):
        return None
    return Corrected(sigma, noise)
