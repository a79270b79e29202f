"""Where a new observation falls about the textbook model's mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.progress import log
from nwplot.stats.adaptive.stretch import LeftOut
from nwplot.stats.bands.confidence import out_of_reach
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.adaptive import AdaptiveDistribution
from nwplot.stats.leave_one_out import Residuals
from nwplot.stats.sums.cloud import Columns

_MADE_UP = 2.7  # one bandwidth can follow the noise less than the adaptive mean can


@dataclass(frozen=True, eq=False)
class PredictionBand:
    """The adaptive model's scale and shape, fitted to the residuals of one bandwidth."""

    residuals: Residuals
    dependence: float  # how many times serial noise raises the mean's variance
    bounds: Bounds

    def limits(self, at: Columns, level: float) -> tuple[Floats, Floats]:
        limits = np.array(self._distribution.prediction(at, level))
        limits[:, out_of_reach(self.residuals.smoother, at)] = np.nan
        if np.isnan(limits).any():
            log.warning("the prediction band is left empty where too few observations are in reach")
        return limits[0], limits[1]

    def mean(self, at: Columns) -> Floats:
        return self.residuals.smoother.local_fit(at).mean

    @cached_property
    def left_out(self) -> LeftOut:
        smoother, groups = self.residuals.smoother, self.residuals.groups
        rows = groups.cloud if self.residuals.is_sampled else smoother.cloud
        means, scatter = self.residuals.values
        # Leaving a row out of its group stretches its distance from the others.
        stretch = np.sqrt(scatter / np.where(groups.scatter > 0, groups.scatter, np.inf))
        leverage = groups.fitted(smoother.sigma, smoother.degree, 1e-6)[1] / groups.count
        group = groups.label
        residuals = means[group] + stretch[group] * (rows.t - groups.cloud.t[group])
        return LeftOut(rows, residuals, leverage[group])

    @cached_property
    def _distribution(self) -> AdaptiveDistribution:
        return AdaptiveDistribution(self, self.bounds, made_up=_MADE_UP)
