"""The bandwidth under serially correlated noise, which cross-validation mistakes for signal."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.select.criteria import SEARCH_TOLERANCE
from nwplot.stats.select.minimise import global_minimum
from nwplot.stats.select.noise_checks import looks_like
from nwplot.stats.serial import FEWEST_POINTS, Serial, serial_noise


class Corrected(NamedTuple):
    sigma: float
    noise: Serial


def corrected_sigma(series: Merged, sigma_cv: float, grid: Floats, degree: int) -> Corrected | None:
    """Mallows' Cp with AR(1) noise, or None where independent noise explains `series` as well.

    `series` has one point per distinct x, in order.
    """
    if len(series) < FEWEST_POINTS:
        return None
    smoothing = _Smoothing(series, degree)
    # The noise is read from a pilot fit: a smooth one, or failing that one that follows fast waves.
    for points in dict.fromkeys(int(np.clip(len(series) / 25, 3, most)) for most in (80, 3)):
        found = smoothing.from_pilot(points, grid)
        if found is not None and found.sigma < smoothing.width(points) / 1.5:
            # That pilot was too smooth, and left signal in its residuals.
            narrower = points * found.sigma / smoothing.width(points)
            found = smoothing.from_pilot(max(3, round(narrower)), grid)
        if found is not None and found.sigma > sigma_cv and smoothing.is_plausible(found, sigma_cv):
            return found
    return None


@dataclass(frozen=True, eq=False)
class _Smoothing:
    series: Merged
    degree: int

    def width(self, points: int) -> float:
        x = self.series.cloud.x[0]
        return float(np.median(x[points:] - x[:-points]))

    def from_pilot(self, points: int, grid: Floats) -> Corrected | None:
        noise = serial_noise(self.fitted(self.width(points))[0], points)
        if noise is None:
            return None
        return Corrected(global_minimum(partial(self.risk, noise), grid), noise)

    def is_plausible(self, found: Corrected, sigma_cv: float) -> bool:
        """Fast or sharp signals leave correlated residuals too, but of kinds that show."""
        residual = self.fitted(found.sigma)[0]
        return looks_like(found.noise, self.series.cloud.t, residual) and self._predicts_as_well(
            residual, found, sigma_cv
        )

    def fitted(self, sigma: float) -> tuple[Floats, Floats]:
        residual, leverage = self.series.fitted(np.array([sigma]), self.degree, SEARCH_TOLERANCE)
        return residual * np.sqrt(self.series.weight), leverage

    def risk(self, noise: Serial, sigma: float) -> float:
        residual, leverage = self.fitted(sigma)
        shared = noise.overlap(1 / (math.sqrt(2 * math.pi) * leverage))
        freedom = np.minimum(leverage * shared, 1).sum()
        return float(residual @ residual / noise.variance + 2 * freedom)

    def _predicts_as_well(self, residual: Floats, found: Corrected, sigma_cv: float) -> bool:
        """Whether the smooth curve plus its neighbours' noise predicts as well as `cv` does.

        It must do so overall, and against a `cv` that may choose its σ afresh in each stretch of x:
        between the sharp features of a signal, independent noise shows through.
        """
        rho, series = found.noise.rho, self.series
        errors = [(residual[1:-1] - rho / (1 + rho**2) * (residual[2:] + residual[:-2])) ** 2]
        for sigma in (sigma_cv, *map(self.width, (1, 2, 4, 8))):
            left_out = series.left_out(np.array([sigma]), self.degree, SEARCH_TOLERANCE)[0]
            errors.append((series.weight * left_out**2)[1:-1])
        stretches = np.array_split(np.array(errors), int(np.clip(len(series) / 30, 1, 16)), axis=1)
        ours, *theirs = np.array([stretch.sum(axis=1) for stretch in stretches]).T + 1e-300
        by_stretch = np.mean(np.log(ours) - np.log(np.min(theirs, axis=0)))
        return bool(ours.sum() <= 1.04 * theirs[0].sum() and by_stretch < 0.1)
