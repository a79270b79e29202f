"""The bandwidth under serially correlated noise, which cross-validation mistakes for signal."""

import math
from dataclasses import dataclass
from functools import partial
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
    smoothing, x = _Smoothing(series, degree), series.cloud.x[0]
    # The noise is read from a pilot fit: a smooth one, or failing that one that follows fast waves.
    for points in dict.fromkeys([int(np.clip(len(series) / 25, 3, 20)), 3]):
        pilot = float(np.median(x[points:] - x[:-points]))
        noise = serial_noise(smoothing.fitted(pilot)[0], points)
        if noise is not None:
            sigma = global_minimum(partial(smoothing.risk, noise), grid)
            if sigma > sigma_cv and smoothing.predicts_as_well(noise, sigma, sigma_cv):
                return Corrected(sigma, noise)
    return None


@dataclass(frozen=True, eq=False)
class _Smoothing:
    series: Groups
    degree: int

    def fitted(self, sigma: float) -> tuple[Floats, Floats]:
        residual, leverage = self.series.fitted(np.array([sigma]), self.degree, SEARCH_TOLERANCE)
        return residual * np.sqrt(self.series.weight), leverage

    def risk(self, noise: Serial, sigma: float) -> float:
        residual, leverage = self.fitted(sigma)
        shared = noise.overlap(1 / (math.sqrt(2 * math.pi) * leverage))
        freedom = np.minimum(leverage * shared, 1).sum()
        return float(residual @ residual / noise.variance + 2 * freedom)

    def predicts_as_well(self, noise: Serial, sigma: float, sigma_cv: float) -> bool:
        """Whether a smooth curve plus its neighbours' noise predicts a point as well as `cv` does.

        A fast wave also leaves correlated residuals, but following it predicts better.
        """
        residual = self.fitted(sigma)[0]
        neighbours = noise.rho / (1 + noise.rho**2) * (residual[2:] + residual[:-2])
        following = self.series.left_out(np.array([sigma_cv]), self.degree, SEARCH_TOLERANCE)[0]
        following_error = self.series.weight[1:-1] @ following[1:-1] ** 2
        return bool(np.sum((residual[1:-1] - neighbours) ** 2) <= 1.04 * following_error)
