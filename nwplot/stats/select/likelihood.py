"""Bandwidths by the leave-one-out likelihood of p(t|x): σₜ alone, or σ and σₜ together."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.distribution.mixture import gaussian
from nwplot.stats.local import Smoother
from nwplot.stats.select.criteria import SEARCH_TOLERANCE
from nwplot.stats.select.minimise import global_minimum, log_grid
from nwplot.stats.select.search import Extent, Space
from nwplot.stats.sums.cloud import Cloud, differ
from nwplot.stats.sums.neighbours import shared_neighbours
from nwplot.stats.sums.region import Omission, regions
from nwplot.stats.thinning import narrowing, some_of, thinned

_SCORED_ROWS = 2000
_ENOUGH_SUPPORT = 100.0  # a subsample needs about this many rows near each x


def _sigma_t_bounds(t: Extent) -> tuple[float, float]:
    """Gaussians half a gap wide are the narrowest that blend rounded values together."""
    tied = t.distinct < t.size
    low, high = t.inner(0.25)
    return max(t.gap / 2 if tied else 0, (high - low) * 1e-7, t.span * 1e-10), 2 * t.span


class Likelihood:
    """Each row's neighbours, kept as a histogram of their distance in t on a log scale.

    After that one pass over the pairs, any σₜ costs a matrix-vector product.
    """

    def __init__(self, smoother: Smoother, bounds: tuple[float, float], step: float) -> None:
        cloud, self.bounds = smoother.cloud, bounds
        scored = some_of(len(cloud), _SCORED_ROWS)
        at, left_out = cloud.renumbered(scored).x, Omission(scored, np.zeros(len(scored)))
        polynomial = None
        if smoother.degree:
            fit = smoother.local_fit(at, left_out=left_out, tolerance=SEARCH_TOLERANCE)
            polynomial = fit.polynomial
        shortest = bounds[0] / 16
        count = int(np.log(16 * bounds[1] / shortest) / step) + 2
        self._distances = np.r_[0, shortest * np.exp(step * np.arange(1, count))]
        self._weights = cloud.point_weights[scored] / cloud.point_weights[scored].mean()
        # Neighbours with another t, and then those with the same, which only a polynomial moves.
        self._histograms = np.zeros((2, len(scored), count))
        self._tied_bins = count if smoother.degree else 1
        parts = regions(cloud, smoother.sigma, at, left_out, share=1e-3)
        for near in chain.from_iterable(map(shared_neighbours, parts)):
            rows = near.region.targets
            theirs, own = near.region.cloud.t[near.index], cloud.t[scored[rows], None]
            distance = theirs - own
            if polynomial is not None:
                distance -= near.rise(polynomial[rows])
            place = np.log(np.clip(np.abs(distance), shortest, 16 * bounds[1]) / shortest) / step
            below = place.astype(np.intp)
            upper = near.k * (place - below)
            below += (rows[:, None] + len(scored) * ~differ(theirs, own)) * count
            np.add.at(self._histograms.reshape(-1), below.ravel(), (near.k - upper).ravel())
            np.add.at(self._histograms.reshape(-1)[1:], below.ravel(), upper.ravel())

    def _parts(self, sigma_t: float) -> tuple[Floats, Floats]:
        """Each row's density from neighbours with another t, and from those with the same."""
        bells = gaussian(self._distances[self._distances < 35 * sigma_t] / sigma_t) / sigma_t
        others, tied = self._histograms[..., : len(bells)]
        return others @ bells, tied[:, : self._tied_bins] @ bells[: self._tied_bins]

    def deviance(self, sigma_t: float, *, ties: bool = True, floor: float = 1e-300) -> float:
        """−2 Σ log p(tₙ|xₙ). No row's density counts as less than about `floor`."""
        others, tied = self._parts(sigma_t)
        return float(-2 * self._weights @ np.log(others + ties * tied + floor))

    def best(self, *, ties: bool = True, floor: float = 1e-300) -> float:
        grid = log_grid(*self.bounds, 1)
        return global_minimum(lambda s: self.deviance(s, ties=ties, floor=floor), grid)

    def tied_share(self, sigma_t: float) -> float:
        """How much of the rows' density comes from neighbours with exactly the same t."""
        others, tied = self._parts(sigma_t)
        return float(np.average(tied / (others + tied + 1e-300), weights=self._weights))


def likeliest_sigma_t(smoother: Smoother) -> float:
    cloud = smoother.cloud
    t, some = Extent.of(cloud.t, cloud.counts), thinned(cloud, _SCORED_ROWS)
    if len(some) < cloud.size:
        sparse = Smoother(replace(some, weights=None), smoother.sigma, 0).log_support(some.x)
        others = max(np.exp(np.median(sparse)) - 1, 0.1)
        most = 200_000 if len(cloud.x) == 1 else 6000
        some = thinned(cloud, int(np.clip(len(some) * _ENOUGH_SUPPORT / others, len(some), most)))
    low, high = _sigma_t_bounds(t)
    likelihood = Likelihood(Smoother(some, smoother.sigma, smoother.degree), (low, high), 0.04)
    # Without a floor under the density, one wild t would set σₜ for all the others.
    floor = 1e-3 / (min(len(some), _SCORED_ROWS) * t.bulk)
    sigma_t = likelihood.best(floor=floor)
    if likelihood.tied_share(sigma_t) > 0.25:
        # Ties have pulled it down. If t is merely rounded, the lower bound has dealt with that.
        untied = likelihood.best(ties=False, floor=floor)
        sigma_t = untied if untied > 2.5 * t.gap else sigma_t
    return float(max(sigma_t * narrowing(len(some) / cloud.size, 1), low))


@dataclass(frozen=True, eq=False)
class DensitySearch:
    cloud: Cloud
    degree: int
    fixed_sigma_t: float | None

    @cached_property
    def _some(self) -> Cloud:
        return thinned(self.cloud, _SCORED_ROWS if len(self.cloud.x) == 1 else 600)

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        if self.fixed_sigma_t is None:
            return _sigma_t_bounds(Extent.of(self.cloud.t, self.cloud.counts))
        return self.fixed_sigma_t, 4 * self.fixed_sigma_t

    @property
    def _shrink(self) -> float:
        return narrowing(len(self._some) / self.cloud.size, len(self.cloud.x) + 1)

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
