"""The local size of the noise."""

import math
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.progress import log
from nwplot.stats.leave_one_out import Residuals
from nwplot.stats.local import Smoother
from nwplot.stats.serial import FEWEST_POINTS, serial_noise
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.thinning import thinned

# With less support or fewer rows in reach than these, a band is left empty.
_LEAST_SUPPORT = 0.25
_FEWEST_ROWS = 3.0
# A variance takes more rows to estimate than a mean does, so its window is wider:
# by the first of these factors that usually holds enough rows.
_WIDENINGS = (1.5, 2.0, 3.0, 4.0)
_USUAL_ROWS = 10.0


class LocalNoise(NamedTuple):
    sd: Floats  # the local root mean square of the residuals
    freedom: Floats  # its degrees of freedom; NaN where too few rows are in reach

    def half_width(self, tail: float, band: str) -> Floats:
        """The sd times Student's quantile for the upper `tail`."""
        if np.isnan(self.freedom).any():
            log.warning("the %s band is left empty where too few observations are in reach", band)
        if not (self.freedom < 1000).any():
            # Right to 1e-4 here, and it spares large figures a tenth of a second of imports.
            z = -NormalDist().inv_cdf(tail)
            return (z + (z**3 + z) / (4 * self.freedom)) * self.sd
        from scipy.special import stdtrit

        return np.asarray(-stdtrit(self.freedom, tail) * self.sd, dtype=float)


class Noise:
    def __init__(self, residuals: Residuals) -> None:
        self.residuals = residuals
        residual, scatter = residuals.values
        self._squares = residual**2 + scatter / residuals.groups.weight

    def near(self, at: Columns) -> LocalNoise:
        """Like `pooled`, but with no degrees of freedom where too little data is in reach."""
        residuals, (sd, rows) = self.residuals, self.pooled(at)
        cloud = residuals.smoother.cloud if residuals.is_sampled else residuals.groups.cloud
        log_support = Smoother(cloud, residuals.smoother.sigma * _WIDENINGS[0], 0).log_support(at)
        enough = (log_support >= math.log(_LEAST_SUPPORT)) & (rows >= _FEWEST_ROWS)
        return LocalNoise(sd, np.where(enough, rows, np.nan))

    def pooled(self, at: Columns) -> LocalNoise:
        return self._pooled(at, self._window)

    def _pooled(self, at: Columns, window: Floats) -> LocalNoise:
        groups = self.residuals.groups
        x, weight = groups.cloud.x, groups.weight
        local = Smoother(Cloud(x, self._squares, weight), window, 0).local_fit(at)
        squared = Smoother(Cloud(x, weight, weight * groups.row_weight), window / math.sqrt(2), 0)
        # (Σg)² / Σg² is the number of rows that the local variance rests on.
        rows = np.exp(np.minimum(2 * local.moments.log_support - squared.log_support(at), 50))
        return LocalNoise(np.sqrt(np.maximum(local.mean, 0)), rows)

    @cached_property
    def _window(self) -> Floats:
        groups, smoother = self.residuals.groups, self.residuals.smoother
        # Where only a sample has residuals, the window grows to hold as many as all rows would.
        sigma = smoother.sigma * (len(smoother.cloud) / groups.rows) ** (1 / len(smoother.sigma))
        probes = thinned(groups.cloud, 200).x
        for widening in _WIDENINGS:
            rows = self._pooled(probes, sigma * widening).freedom
            if np.median(rows) >= min(_USUAL_ROWS, groups.rows / 2):
                break
        return np.asarray(sigma * widening)

    @cached_property
    def dependence(self) -> float:
        """The factor by which correlated noise raises the variance of a local mean."""
        groups, sigma = self.residuals.groups, self.residuals.smoother.sigma
        if len(sigma) > 1:
            return 1.0
        x, place = np.unique(groups.cloud.x[0], return_inverse=True)
        totals = np.bincount(place, groups.weight * self.residuals.values[0]).astype(float)
        if_independent = groups.weight * groups.row_weight @ self._squares / len(x)
        if len(x) < FEWEST_POINTS or not if_independent:
            return 1.0
        width = np.median(np.searchsorted(x, x + sigma / 2) - np.searchsorted(x, x - sigma / 2))
        serial = serial_noise(totals, float(width))
        if serial is not None:
            return max(1.0, float(serial.variance * serial.overlap(width) / if_independent))
        # Correlation that is over within one group shows as groups that stray too far.
        excess = float(np.mean(totals**2) / if_independent)
        return excess if excess > 1 + 4 * np.sqrt(2 / len(x)) else 1.0
