"""The default rule: cross-validation, guarded against what is known to break it."""

from dataclasses import replace

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.groups import EXACT_ROWS, Groups
from nwplot.stats.kernel.cloud import Cloud
from nwplot.stats.local import Smoother
from nwplot.stats.search.cleaning import far_away, surprise, wild, without_copies
from nwplot.stats.search.correlated import corrected_sigma
from nwplot.stats.search.criteria import SEARCH_TOLERANCE, cross_validation
from nwplot.stats.search.extent import Extent
from nwplot.stats.search.minimise import log_grid
from nwplot.stats.search.one_predictor import Level, best_on
from nwplot.stats.search.several_predictors import Space, diagonal_sigma, subsample

_CLEAR_GAIN = 10.0  # in −2 log-likelihood
_FORGONE_SHARE = 0.01
_FINEST_LEVEL = 20_000  # groups; finer detail than this is lost on any figure


def auto_sigma(cloud: Cloud, extents: list[Extent], degree: int) -> tuple[Floats, list[str]]:
    """σ per predictor, and what was done beyond plain cross-validation."""
    search = _Search(cloud, extents, degree)
    t = Extent.of(cloud.t)
    merged = without_copies(cloud, [*extents, t])
    if len(merged) < len(cloud) and search.use(merged, "duplicated rows counted once"):
        t = Extent.of(merged.t)
    search.set_aside(wild(search.cloud.t, t) | far_away(search.cloud, search.extents))
    sigma = search.for_mean()
    if len(search.cloud) <= EXACT_ROWS:
        residual = surprise(Smoother(search.cloud, sigma, degree))
        if search.set_aside(wild(residual, Extent.of(residual))):
            sigma = search.for_mean()
    sigma = search.for_spread(sigma)
    return sigma, list(dict.fromkeys(search.remarks))


class _Search:
    def __init__(self, cloud: Cloud, extents: list[Extent], degree: int) -> None:
        self.cloud, self.extents, self.degree = cloud, extents, degree
        self.remarks: list[str] = []
        self.level: Level | None = None
        self.dependence = 1.0  # how many rows it takes to make one independent observation

    def use(self, cloud: Cloud, remark: str) -> bool:
        """Search on other rows from now on, if they leave anything to search."""
        extents = [Extent.of(column) for column in cloud.x]
        if len(cloud) < 5 or not np.ptp(cloud.t) or any(e.distinct < 2 for e in extents):
            return False
        self.cloud, self.extents = cloud, extents
        self.remarks.append(remark)
        return True

    def set_aside(self, rows: Mask) -> bool:
        return bool(rows.any()) and self.use(self.cloud.renumbered(~rows), "outliers set aside")

    def for_mean(self) -> Floats:
        if len(self.extents) > 1:
            return self._several(self.cloud, self.degree)
        level = Level.first(self.cloud, self.extents[0])
        sigma, dependence = self._one(level, level.groups, level.grid, self.degree)
        while not level.resolves(sigma) and len(level.groups) < _FINEST_LEVEL:
            level = level.finer(sigma)
            sigma, dependence = self._one(level, level.groups, level.grid, self.degree)
        self.level, self.dependence = level, dependence
        if dependence > 1:
            self.remarks.append("corrected for serially correlated noise")
        return np.array([sigma])

    def for_spread(self, sigma: Floats) -> Floats:
        """Narrow σ where the size of the residuals changes much faster than the mean does."""
        if self.level is not None:
            cloud, groups = self.cloud, self.level.groups
        elif (sigma > Space(self.extents).unit / 4).any():
            cloud = subsample(self.cloud)
            groups = Groups.exact(cloud)
        else:
            return sigma
        fitted = groups.cloud.t - groups.left_out(sigma, self.degree, SEARCH_TOLERANCE)[0]
        sizes = replace(cloud, t=np.abs(cloud.t - fitted[groups.label]))
        groups = Groups.of_labels(sizes, groups.label)
        if self.level is None:
            wanted, dependence = self._several(sizes, 0), 1.0
        else:
            grid = log_grid(min(self.level.grid[0], sigma[0] / 4), sigma[0], 1)
            one, dependence = self._one(self.level, groups, grid, 0)
            wanted, groups = np.array([one]), _predicted(self.level, groups)
        narrower = np.where(wanted < sigma / 2, wanted, sigma)
        best = cross_validation(groups, narrower, 0)
        gain = cross_validation(groups, sigma, 0) - best
        if gain < _CLEAR_GAIN * max(dependence, self.dependence):
            return sigma
        self.remarks.append("narrowed to follow the changing spread")
        # The mean pays for every bit of narrowing, so it goes only as far as most of the gain.
        while True:
            wider = np.minimum(narrower * 1.2, sigma)
            if cross_validation(groups, wider, 0) > best + 1 + _FORGONE_SHARE * gain:
                return narrower
            narrower = wider

    def _one(self, level: Level, groups: Groups, grid: Floats, degree: int) -> tuple[float, float]:
        sigma = best_on(grid, cross_validation, _predicted(level, groups), degree)
        series = Groups.of_rows(Groups.of_ties(groups.cloud).cloud)
        corrected = corrected_sigma(series, sigma, grid, degree)
        if corrected is None:
            return sigma, 1.0
        return corrected.sigma, (1 + corrected.noise.rho) / (1 - corrected.noise.rho)

    def _several(self, cloud: Cloud, degree: int) -> Floats:
        """Cross-validation, then smoothing away each predictor whose gain fails Schwarz's test."""
        space = Space(self.extents)
        sigma = diagonal_sigma(cross_validation, cloud, space, degree)
        some = cloud if len(sigma) == 2 else subsample(cloud)
        share = len(cloud) / len(some)
        groups = Groups.at_scale(some, sigma)

        def criterion(sigma: Floats) -> float:
            return cross_validation(groups, space.rescaled(sigma, share), degree)

        best = criterion(sigma)
        for axis in np.argsort(-sigma / space.unit):
            without = np.where(np.arange(len(sigma)) == axis, space.bounds[1], sigma)
            if criterion(without) < best + np.log(groups.rows):
                sigma = without
        return sigma


def _predicted(level: Level, groups: Groups) -> Groups:
    """Leaving out whole narrow cells makes any correlation within them harmless."""
    return Groups.of_rows(groups.cloud) if level.width and len(groups) > 1000 else groups
