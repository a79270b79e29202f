"""The search over one σ per predictor, or over a full matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.bandwidth import Bandwidth
from nwplot.stats.merged import Merged
from nwplot.stats.select.criteria import MeanCriterion, cross_validation
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.minimise import best_descent
from nwplot.stats.sums.cloud import Cloud
from nwplot.stats.thinning import thinned


@dataclass(frozen=True, eq=False)
class Space:
    """Bandwidths as logarithms of multiples of each predictor's bulk, so units do not matter."""

    extents: Sequence[Extent]

    @cached_property
    def unit(self) -> Floats:
        return np.array([extent.bulk for extent in self.extents])

    @cached_property
    def bounds(self) -> Floats:
        return np.array([extent.bounds for extent in self.extents]).T

    def descend(self, criterion: Callable[[Floats], float], starts: Sequence[Floats]) -> Floats:
        logs = [np.log(start / self.unit) for start in starts]
        found = best_descent(
            lambda log: criterion(self.unit * np.exp(log)), logs, *np.log(self.bounds / self.unit)
        )
        return self.unit * np.exp(found)

    def search(self, criterion: Callable[[Floats], float], rows: int) -> Floats:
        """The best of several starts."""
        p = len(self.unit)
        usual = 0.3 * self.unit * rows ** (-1 / (p + 4))

        def scan(sigma: Floats) -> Floats:
            """Trying each σ far up and down crosses plateaus on which a descent would stall."""
            for axis in np.tile(np.eye(p, dtype=bool), (2, 1)):
                trials = [
                    np.where(axis, usual * factor, sigma) for factor in (0.15, 0.4, 1, 2.5, 20)
                ]
                sigma = min([sigma, *np.clip(trials, *self.bounds)], key=criterion)
            return sigma

        starts = [scan(self.bounds[1]), scan(usual)]
        if p == 2:
            starts += [usual / 3, usual * 3]
        elif p > 8:
            starts = [min(starts, key=criterion)]
        return self.descend(criterion, starts)

    def rescaled(self, sigma: Floats, share: float) -> Floats:
        """From the σ for a share of the rows, the σ for all, at the asymptotic rate."""
        active = sigma < self.unit
        return np.where(active, sigma * sigma_ratio(share, active), sigma)


def sigma_ratio(share: float, active: Mask) -> float:
    """The best σ for all rows over that for a `share` of them, with `active` axes that matter."""
    return float(share ** (1 / (active.sum() + 4)))


def subsample(cloud: Cloud) -> Cloud:
    p = len(cloud.x)
    return thinned(cloud, 2000 if p == 2 else 1000 if p <= 10 else 600)


def diagonal_sigma(criterion: MeanCriterion, cloud: Cloud, space: Space, degree: int) -> Floats:
    some = Merged.exact(subsample(cloud))
    sigma = space.search(lambda sigma: criterion(some, sigma, degree), int(some.rows))
    if some.rows == len(cloud):
        return sigma
    sigma = space.rescaled(sigma, some.rows / len(cloud))
    if len(cloud.x) > 2:
        return sigma
    groups = Merged.at_scale(cloud, sigma)
    return space.descend(lambda sigma: criterion(groups, sigma, degree), [sigma])


def full_matrix(cloud: Cloud, space: Space, degree: int) -> Floats:
    """The symmetric H with the least leave-one-out error, starting from the best diagonal one."""
    p, some = len(cloud.x), subsample(cloud)
    upper = np.triu_indices(p)
    low, high = np.log(space.bounds / space.unit)

    def matrix(entries: Floats, shrink: float = 1.0) -> Floats:
        # The exponential of a symmetric matrix is never singular.
        logarithm = np.zeros((p, p))
        logarithm[upper] = entries
        logs, axes = np.linalg.eigh(logarithm, UPLO="U")
        lengths = np.exp(np.clip(logs, low.min(), high.max()))
        lengths *= np.where(lengths < 1, sigma_ratio(shrink, lengths < 1), 1)
        return np.asarray(space.unit[:, None] * (axes * lengths) @ axes.T)

    def criterion(entries: Floats) -> float:
        aligned = Bandwidth(matrix(entries)).aligned(some)
        return cross_validation(rows.moved_to(aligned), np.ones(p), degree)

    rows = Merged.of_rows(some)
    diagonal = np.log(diagonal_sigma(cross_validation, some, space, degree) / space.unit)
    tilts = (0, 0.7, -0.7) if p == 2 else (0,)
    starts = [(np.diag(diagonal - tilt) + tilt)[upper] for tilt in tilts]
    limit = np.full(len(upper[0]), max(-low.min(), high.max()))
    found = matrix(best_descent(criterion, starts, -limit, limit), len(some) / len(cloud))
    # Only H Hᵀ matters to the kernel, so the symmetric H with the same product serves.
    axes, lengths, _ = np.linalg.svd(found)
    symmetric = (axes * lengths) @ axes.T
    return np.asarray((symmetric + symmetric.T) / 2)
