"""The search over one σ, on cells that are refined until they cannot affect the answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.groups import EXACT_ROWS, Groups
from nwplot.stats.kernel.cloud import Cloud
from nwplot.stats.search.criteria import MeanCriterion
from nwplot.stats.search.extent import Extent
from nwplot.stats.search.minimise import global_minimum

_FIRST_CELLS = 4096
_REFINEMENT = 16


@dataclass(frozen=True, eq=False)
class Level:
    groups: Groups
    width: float  # of a cell; 0 where the groups are exact
    grid: Floats

    def resolves(self, sigma: float) -> bool:
        return sigma >= 6 * self.width

    def best(self, criterion: MeanCriterion, groups: Groups, degree: int) -> float:
        return global_minimum(lambda sigma: criterion(groups, np.array([sigma]), degree), self.grid)


def levels(cloud: Cloud, extent: Extent) -> Iterator[Level]:
    """Ever finer groupings, of which the last is exact."""
    width = extent.bulk / _FIRST_CELLS
    while len(cloud) > EXACT_ROWS:
        groups = Groups.of_cells(cloud, np.array([width]))
        if len(groups) == extent.distinct:
            break
        yield Level(groups, width, extent.grid(max(width / 2, extent.bounds[0]), 1.5))
        width /= _REFINEMENT
        if len(groups) * _REFINEMENT > 2 * len(cloud):
            groups = Groups.of_ties(cloud)
            break
    else:
        groups = Groups.exact(cloud)
    # Few points make a ragged criterion, and a cheap one.
    yield Level(groups, 0.0, extent.grid(extent.bounds[0], 4 if len(groups) < 400 else 1.5))


def _varies_within(cloud: Cloud, level: Level) -> bool:
    """Whether t follows x even inside the cells, so that a far smaller σ might do better."""
    coarse, fine = level.groups, Groups.of_cells(cloud, np.array([level.width / 32]))
    between, within = len(fine) - len(coarse), len(cloud) - len(fine)
    if not between or not within:
        return bool(between)
    noise = fine.scatter.sum() / within
    threshold = 1.2 + 5 * np.sqrt(2 / between + 2 / within)
    return bool((coarse.scatter.sum() - fine.scatter.sum()) / between > threshold * noise)


def global_sigma(criterion: MeanCriterion, cloud: Cloud, extent: Extent, degree: int) -> float:
    """The criterion's global minimum."""
    for level in levels(cloud, extent):
        if level.width and _varies_within(cloud, level):
            continue
        sigma = level.best(criterion, level.groups, degree)
        if level.resolves(sigma):
            break
    return sigma
