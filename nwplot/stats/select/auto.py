"""The default rule: cross-validation, guarded against what is known to break it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.leave_one_out import EXACT_ROWS, Merged
from nwplot.stats.local import Smoother
from nwplot.stats.select.cleaning import far_away, wild, without_copies
from nwplot.stats.select.criteria import SEARCH_TOLERANCE, cross_validation
from nwplot.stats.select.guarded import cells_as_rows, guarded_sigma
from nwplot.stats.select.minimise import log_grid
from nwplot.stats.select.search import Extent, Level, Space, diagonal_sigma, subsample
from nwplot.stats.sums.cloud import Cloud
from nwplot.stats.sums.region import LeftOut

_CLEAR_GAIN = 10.0  # in −2 log-likelihood
_FORGONE_SHARE = 0.01

_FINEST_LEVEL = 20_000  # groups; finer detail than this is lost on any figure
_ROWS_PER_CELL = 6  # with fewer, the cells' unequal counts would mask correlated noise


def auto_sigma(cloud: Cloud, extents: list[Extent], degree: int) -> tuple[Floats, list[str]]:
    """σ per predictor, and what was done beyond plain cross-validation."""
    search = _Search(cloud, extents, degree)
    t = Extent.of(cloud.t)
    merged = without_copies(cloud, [*extents, t])
    if len(merged) < len(cloud) and search.use(merged, "duplicated rows counted once"):
        t = Extent.of(merged.t)
    search.set_aside(wild(search.cloud.t, t) | far_away(search.cloud, search.extents))
    sigma = search.for_mean()
    if search.set_aside(search.surprising(sigma)):
        sigma = search.for_mean()
    sigma = search.for_shape(sigma)
    return sigma, search.remarks


class _Search:
    def __init__(self, cloud: Cloud, extents: list[Extent], degree: int) -> None:
        self.cloud, self.extents, self.degree = cloud, extents, degree
        self._remarks: list[str] = []
        self.level: Level | None = None  # with one predictor
        self.dependence = 1.0  # how many rows it takes to make one independent observation

    @property
    def remarks(self) -> list[str]:
        serial = ["corrected for serially correlated noise"] * (self.dependence > 1)
        return [*dict.fromkeys(self._remarks), *serial]

    def use(self, cloud: Cloud, remark: str) -> bool:
        """Search on other rows from now on, if they leave anything to search."""
        extents = [Extent.of(column) for column in cloud.x]
        if len(cloud) < 5 or not np.ptp(cloud.t) or any(e.distinct < 2 for e in extents):
            return False
        self.cloud, self.extents = cloud, extents
        self._remarks.append(remark)
        return True

    def set_aside(self, rows: Mask) -> bool:
        return bool(rows.any()) and self.use(self.cloud.renumbered(~rows), "outliers set aside")

    def for_mean(self) -> Floats:
        if len(self.extents) > 1:
            return self._several(self.cloud, self.degree)
        level = Level.first(self.cloud, self.extents[0], _ROWS_PER_CELL)
        found = guarded_sigma(level, level.groups, level.grid, self.degree)
        while not level.resolves(found.sigma) and len(level.groups) < _FINEST_LEVEL:
            level = level.finer(found.sigma)
            found = guarded_sigma(level, level.groups, level.grid, self.degree)
        self.level, self.dependence = level, found.dependence
        return np.array([found.sigma])

    def surprising(self, sigma: Floats) -> Mask:
        """Rows that are wild beside their neighbours, though perhaps not beside all of t."""
        none = np.zeros(len(self.cloud), dtype=bool)
        if len(self.cloud) <= EXACT_ROWS:
            groups = Merged.of_rows(self.cloud)
        elif self.level is not None:
            groups = self.level.groups
        else:
            return none
        fit = Smoother(groups.cloud, sigma, self.degree).local_fit(
            groups.cloud.x,
            left_out=LeftOut(np.arange(len(groups)), np.zeros(len(groups))),
            tolerance=SEARCH_TOLERANCE,
        )
        # A row with few neighbours is expected to differ from them.
        residual = self.cloud.t - fit.mean[groups.label]
        residual /= np.sqrt(1 + fit.influence)[groups.label]
        if len(residual) > EXACT_ROWS and np.ptp(residual) < 20 * residual.std():
            return none
        return wild(residual, Extent.of(residual))

    def for_shape(self, sigma: Floats) -> Floats:
        """Narrow σ where the residuals' distribution changes much faster than the mean does."""
        is_flat = bool((sigma > Space(self.extents).unit / 8).any())
        if self.level is not None:
            cloud, groups = self.cloud, self.level.groups
        elif is_flat:
            cloud = subsample(self.cloud)
            groups = Merged.exact(cloud)
        else:
            return sigma
        fitted = groups.cloud.t - groups.left_out(sigma, self.degree, SEARCH_TOLERANCE)[0]
        for name, values in _features(
            cloud.t - fitted[groups.label], is_flat and self.level is not None
        ):
            narrower = self._for_feature(sigma, replace(cloud, t=values), groups)
            if narrower is not None:
                self._remarks.append(f"narrowed to follow the changing {name}")
                return narrower
        return sigma

    def _for_feature(self, sigma: Floats, feature: Cloud, like: Merged) -> Floats | None:
        groups = Merged.of_labels(feature, like.label)
        if self.level is None:
            # A second search doubles the time, so it runs only if some one axis shows promise.
            unit, now = Space(self.extents).unit, cross_validation(groups, sigma, 0)
            trials = np.where(np.eye(len(sigma)), unit / 8, sigma)[sigma > unit / 8]
            if all(cross_validation(groups, trial, 0) > now for trial in trials):
                return None
            wanted, dependence = self._several(feature, 0), 1.0
        else:
            grid = log_grid(min(self.level.grid[0], sigma[0] / 4), sigma[0], 1)
            one, dependence = guarded_sigma(self.level, groups, grid, 0)
            wanted, groups = np.array([one]), cells_as_rows(self.level, groups)
        narrower = np.where(wanted < sigma / 2, wanted, sigma)
        dependence = max(dependence, self.dependence)

        def score(sigma: Floats) -> float:
            """Cross-validation, charged for what correlated noise lets a fit take for signal."""
            freedom = groups.fitted(sigma, 0, SEARCH_TOLERANCE)[1].sum() if dependence > 1 else 0
            return (
                cross_validation(groups, sigma, 0) + 2 * (dependence - 1) * freedom
            ) / dependence

        best = score(narrower)
        gain = score(sigma) - best
        if gain < _CLEAR_GAIN:
            return None
        # The mean pays for every bit of narrowing, so it goes only as far as most of the gain.
        while True:
            wider = np.minimum(narrower * 1.2, sigma)
            if score(wider) > best + 1 + _FORGONE_SHARE * gain:
                return narrower
            narrower = wider

    def _several(self, cloud: Cloud, degree: int) -> Floats:
        """Cross-validation, then smoothing away each predictor whose gain fails Schwarz's test."""
        space = Space(self.extents)
        sigma = diagonal_sigma(cross_validation, cloud, space, degree)
        some = cloud if len(sigma) == 2 else subsample(cloud)
        share = len(cloud) / len(some)
        groups = Merged.at_scale(some, sigma)

        def criterion(sigma: Floats) -> float:
            return cross_validation(groups, space.rescaled(sigma, share), degree)

        best = criterion(sigma)
        for axis in np.argsort(-sigma / space.unit):
            without = np.where(np.arange(len(sigma)) == axis, space.bounds[1], sigma)
            if criterion(without) < best + np.log(groups.rows):
                sigma = without
        return sigma


def _features(residual: Floats, thorough: bool) -> Iterator[tuple[str, Floats]]:
    """Functions of the residuals whose mean changes along x if their distribution does."""
    size = np.abs(residual)
    yield "spread", size
    if thorough:
        yield "shape", np.sign(residual)
        yield "shape", np.abs(size - size.mean())
