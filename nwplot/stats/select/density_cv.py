"""σ and σₜ together, by the leave-one-out likelihood of p(t|x)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.local import Smoother
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.likelihood import SCORED_ROWS, Likelihood, sigma_t_bounds
from nwplot.stats.select.minimise import global_minimum
from nwplot.stats.select.several_predictors import Space
from nwplot.stats.sums.cloud import Cloud
from nwplot.stats.thinning import thinned


@dataclass(frozen=True, eq=False)
class DensitySearch:
    cloud: Cloud
    degree: int
    fixed_sigma_t: float | None

    @cached_property
    def _some(self) -> Cloud:
        return thinned(self.cloud, SCORED_ROWS if len(self.cloud.x) == 1 else 600)

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        if self.fixed_sigma_t is None:
            return sigma_t_bounds(Extent.of(self.cloud.t))
        return self.fixed_sigma_t, 4 * self.fixed_sigma_t

    @property
    def _shrink(self) -> float:
        """From the subsample's bandwidths to those of all rows, at the asymptotic rate."""
        return float((len(self._some) / len(self.cloud)) ** (1 / (len(self.cloud.x) + 5)))

    def _profile(self, sigma: Floats) -> tuple[float, float]:
        """The least deviance at this σ, and the σₜ that gives it."""
        likelihood = Likelihood(Smoother(self._some, sigma, self.degree), self._bounds, 0.02)
        sigma_t = self.fixed_sigma_t or likelihood.best()
        return likelihood.deviance(sigma_t), sigma_t

    def criterion(self, sigma: Floats) -> float:
        """The mean of −log p(tₙ|xₙ), at the best σₜ."""
        return self._profile(sigma / self._shrink)[0] / (2 * len(self._some))

    def best(self, space: Space) -> tuple[Floats, float]:
        extent, *others = space.extents
        if others:
            sigma = space.search(lambda sigma: self._profile(sigma)[0], len(self._some))
        else:
            grid = extent.grid(Extent.of(self._some.x[0]).bounds[0] or extent.bounds[0], 1.5)
            sigma = np.array([global_minimum(lambda s: self._profile(np.array([s]))[0], grid)])
        sigma_t = max(self._profile(sigma)[1] * self._shrink, self._bounds[0])
        return np.where(sigma < space.unit, sigma * self._shrink, sigma), sigma_t
