"""The residuals that both kinds of band are built on, and the step from variance to width."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.report import log
from nwplot.stats.groups import Groups
from nwplot.stats.local import Smoother
from nwplot.stats.serial import FEWEST_POINTS, serial_noise

# With less support or fewer degrees of freedom than these, a band is left empty.
LEAST_SUPPORT = 0.25
LEAST_FREEDOM = 2.0


@dataclass(frozen=True, eq=False)
class Noise:
    smoother: Smoother

    @cached_property
    def groups(self) -> Groups:
        return Groups.at_scale(self.smoother.cloud, self.smoother.sigma)

    @cached_property
    def _residuals(self) -> tuple[Floats, Floats]:
        if self.groups.rows < 2:
            return np.zeros(1), np.zeros(1)
        return self.groups.left_out(self.smoother.sigma, self.smoother.degree)

    @cached_property
    def variance(self) -> Floats:
        """Per group, the mean square of its rows' residuals."""
        residual, scatter = self._residuals
        return residual**2 + scatter / self.groups.weight

    @cached_property
    def dependence(self) -> float:
        """The factor by which correlated noise raises the variance of a local mean."""
        groups, sigma = self.groups, self.smoother.sigma
        if len(sigma) > 1:
            return 1.0
        x, place = np.unique(groups.cloud.x[0], return_inverse=True)
        totals = np.bincount(place, groups.weight * self._residuals[0]).astype(float)
        if_independent = groups.weight * groups.row_weight @ self.variance / len(x)
        if len(x) < FEWEST_POINTS or not if_independent:
            return 1.0
        width = np.median(np.searchsorted(x, x + sigma / 2) - np.searchsorted(x, x - sigma / 2))
        serial = serial_noise(totals, float(width))
        if serial is not None:
            return max(1.0, float(serial.variance * serial.overlap(width) / if_independent))
        # Correlation that is over within one group shows as groups that stray too far.
        excess = float(np.mean(totals**2) / if_independent)
        return excess if excess > 1 + 4 * np.sqrt(2 / len(x)) else 1.0


def half_width(
    variance: Floats, freedom: Floats, support: Floats, tail: float, band: str
) -> Floats:
    """Student's quantile for the upper `tail` times the deviation; NaN where data are too few."""
    from scipy.special import stdtrit

    enough = (support >= LEAST_SUPPORT) & (freedom >= LEAST_FREEDOM)
    if not enough.all():
        log.warning(
            "the %s band is left empty where too few observations are in reach to estimate it", band
        )
    width = -stdtrit(np.maximum(freedom, LEAST_FREEDOM), tail) * np.sqrt(np.maximum(variance, 0))
    return np.where(enough, width, np.nan)
