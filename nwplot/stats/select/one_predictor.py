"""The search over one σ, on cells that are refined until they cannot affect the answer."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.merged import EXACT_ROWS, Merged
from nwplot.stats.select.criteria import MeanCriterion
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.minimise import global_minimum, log_grid
from nwplot.stats.sums.cloud import Cloud

_FIRST_CELLS = 4096
_CELLS_PER_SIGMA = 4


@dataclass(frozen=True, eq=False)
class Level:
    """The rows in cells of one width, and the values of σ to try on them."""

    cloud: Cloud
    extent: Extent
    groups: Merged
    width: float  # of a cell; 0 where the groups are exact
    grid: Floats

    @classmethod
    def first(cls, cloud: Cloud, extent: Extent, rows_per_cell: int = 1) -> "Level":
        if len(cloud) > EXACT_ROWS:
            count = min(_FIRST_CELLS, len(cloud) // rows_per_cell)
            groups, width = _cells(cloud, extent, extent.bulk / count)
        else:
            groups, width = Merged.exact(cloud), 0.0
        # Few points make a ragged criterion, and a cheap one.
        grid = extent.grid(max(width, extent.bounds[0]), 4 if len(groups) < 400 else 1.5)
        return cls(cloud, extent, groups, width, grid)

    def finer(self, sigma: float) -> "Level":
        """The next level, for the values of σ that this one cannot judge; `sigma` was its best."""
        settled = 1.5 * self.width < sigma < _CELLS_PER_SIGMA * self.width
        factor = 4 if settled else 16
        if len(self.groups) * factor > len(self.cloud) / 3:
            groups, width = Merged.of_ties(self.cloud), 0.0
        else:
            groups, width = _cells(self.cloud, self.extent, self.width / factor)
        high = 2 * _CELLS_PER_SIGMA * self.width
        low = min(sigma / 2 if settled else max(width, self.extent.bounds[0]), high / 4)
        return Level(self.cloud, self.extent, groups, width, log_grid(low, high, 1))

    def resolves(self, sigma: float) -> bool:
        return sigma >= _CELLS_PER_SIGMA * self.width

    def hides_detail(self) -> bool:
        """Whether t follows x even inside the cells, so that a far smaller σ might do better."""
        if not self.width:
            return False
        plain, coarse = self.cloud, self.groups
        if plain.weights is not None:
            plain = Cloud(plain.x, plain.t)
            coarse = Merged.of_labels(plain, coarse.label)
        fine = Merged.of_cells(plain, np.array([self.width / 16]))
        between, within = len(fine) - len(coarse), len(plain) - len(fine)
        if not between or not within:
            return bool(between)
        noise = fine.scatter.sum() / within
        threshold = 1.5 + 5 * np.sqrt(2 / between + 2 / within)
        return bool((coarse.scatter.sum() - fine.scatter.sum()) / between > threshold * noise)


def _cells(cloud: Cloud, extent: Extent, width: float) -> tuple[Merged, float]:
    groups = Merged.of_cells(cloud, np.array([width]))
    return groups, 0.0 if len(groups) == extent.distinct else width


def best_on(grid: Floats, criterion: MeanCriterion, groups: Merged, degree: int) -> float:
    return global_minimum(lambda sigma: criterion(groups, np.array([sigma]), degree), grid)


def global_sigma(criterion: MeanCriterion, cloud: Cloud, extent: Extent, degree: int) -> float:
    """The criterion's global minimum."""
    level = Level.first(cloud, extent)
    sigma = best_on(level.grid, criterion, level.groups, degree)
    while not level.resolves(sigma) or level.hides_detail():
        level = level.finer(sigma)
        rivals = [best_on(level.grid, criterion, level.groups, degree), sigma]
        sigma = min(rivals, key=lambda rival: criterion(level.groups, np.array([rival]), degree))
    return sigma
