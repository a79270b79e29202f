"""The leave-one-out likelihood of p(t|x) at one σ, as a function of σₜ."""

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.distribution.mixture import gaussian
from nwplot.stats.local import Smoother
from nwplot.stats.select.criteria import SEARCH_TOLERANCE
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.minimise import global_minimum, log_grid
from nwplot.stats.sums.neighbours import shared_neighbours
from nwplot.stats.sums.region import Region
from nwplot.stats.thinning import some_of

SCORED_ROWS = 2000


def sigma_t_bounds(t: Extent) -> tuple[float, float]:
    """Gaussians half a gap wide are the narrowest that blend rounded values together."""
    tied = t.distinct < len(t.ordered)
    low, high = t.inner(0.25)
    return max(t.gap / 2 if tied else 0, (high - low) * 1e-7, t.span * 1e-10), 2 * t.span


class Likelihood:
    """Each row's neighbours, kept as a histogram of their distance in t on a log scale.

    After that one pass over the pairs, any σₜ costs a matrix-vector product.
    """

    def __init__(self, smoother: Smoother, bounds: tuple[float, float], step: float) -> None:
        cloud, self.bounds = smoother.cloud, bounds
        kept, scored = np.zeros(len(cloud)), some_of(len(cloud), SCORED_ROWS)
        region = Region.whole(cloud, smoother.sigma, cloud.x, kept, share=1e-3).only(scored)
        slope = None
        if smoother.degree:
            slope = smoother.local_fit(cloud.x, kept=kept, tolerance=SEARCH_TOLERANCE).slope
        shortest = bounds[0] / 16
        count = int(np.log(16 * bounds[1] / shortest) / step) + 2
        self._distances = shortest * np.exp(step * np.arange(count))
        self._weights = np.ones(len(scored)) if cloud.weights is None else cloud.weights[scored]
        self._weights = self._weights / self._weights.mean()
        self._tied = np.zeros(len(scored))
        self._histogram = np.zeros((len(scored), count))
        for near in shared_neighbours(region):
            targets, k = near.region.targets, near.k
            rows = np.searchsorted(scored, targets)
            distance = near.region.cloud.t[near.index] - cloud.t[targets, None]
            tied = distance == 0
            self._tied[rows] = np.vecdot(k, tied)
            k[tied] = 0
            if slope is not None:
                distance -= near.rise(slope[targets])
            place = (
                np.log(np.clip(np.abs(distance) / shortest, 1, 16 * bounds[1] / shortest)) / step
            )
            below = place.astype(np.intp)
            upper = k * (place - below)
            below += rows[:, None] * count
            np.add.at(self._histogram.reshape(-1), below.ravel(), (k - upper).ravel())
            np.add.at(self._histogram.reshape(-1)[1:], below.ravel(), upper.ravel())

    def _parts(self, sigma_t: float) -> tuple[Floats, Floats]:
        """Each row's density from neighbours with another t, and from those with the same."""
        bells = gaussian(np.r_[0, self._distances] / sigma_t) / sigma_t
        return self._histogram @ bells[1:], self._tied * bells[0]

    def deviance(self, sigma_t: float, *, ties: bool = True, floor: float = 1e-300) -> float:
        """−2 Σ log p(tₙ|xₙ). No row's density counts as less than about `floor`."""
        others, tied = self._parts(sigma_t)
        return float(-2 * self._weights @ np.log(others + ties * tied + floor))

    def best(self, *, ties: bool = True, floor: float = 1e-300) -> float:
        grid = log_grid(*self.bounds, 1.5)
        return global_minimum(lambda s: self.deviance(s, ties=ties, floor=floor), grid)

    def tied_share(self, sigma_t: float) -> float:
        """How much of the rows' density comes from neighbours with exactly the same t."""
        others, tied = self._parts(sigma_t)
        return float(np.average(tied / (others + tied + 1e-300), weights=self._weights))
