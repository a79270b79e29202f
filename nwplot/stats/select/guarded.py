"""Cross-validation for one predictor that does not interpolate noise shared between rows."""

from typing import NamedTuple

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.select.correlated import corrected_sigma
from nwplot.stats.select.criteria import cross_validation, generalised_cv
from nwplot.stats.select.minimise import log_grid
from nwplot.stats.select.search import Level, best_on
from nwplot.stats.serial import FEWEST_POINTS


class Guarded(NamedTuple):
    sigma: float
    dependence: float = 1.0  # how many points it takes to make one independent observation


def cells_as_rows(level: Level, groups: Merged) -> Merged:
    """Leaving out whole narrow cells makes any correlation within them harmless."""
    return Merged.of_rows(groups.cloud) if level.width and len(groups) > 500 else groups


def guarded_sigma(level: Level, groups: Merged, grid: Floats, degree: int) -> Guarded:
    gap = level.extent.gap
    sigma = best_on(grid, cross_validation, cells_as_rows(level, groups), degree)
    series = Merged.of_rows(Merged.of_ties(groups.cloud).cloud)
    is_even = level.extent.bulk < 1.2 * gap * level.extent.distinct
    if sigma < (2 if is_even else 1) * gap and level.extent.distinct > groups.rows / 2:
        # Near the spacing of single rows, leave-one-out hardly sees σ; GCV still does.
        # A short series keeps half a gap, or its curve would be a visible staircase.
        steps = log_grid(gap / (2 if len(series) < FEWEST_POINTS else 4), 2 * gap, 2)
        by_gcv = best_on(steps, generalised_cv, groups, degree)
        sigma = by_gcv if is_even else max(sigma, by_gcv)
    elif sigma < gap and len(series) >= FEWEST_POINTS:
        # Replicates that share an error predict each other. Their means do not.
        by_means = best_on(grid, cross_validation, series, degree)
        sigma = by_means if by_means > 1.5 * gap else sigma
    corrected = corrected_sigma(series, sigma, level.extent.grid(grid[0], 1), degree)
    if corrected is None:
        return Guarded(sigma)
    return Guarded(corrected.sigma, float(corrected.noise.overlap(len(series))))
