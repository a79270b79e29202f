"""A fit's out-of-sample residuals, at a cost that grows no faster than the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.local import Smoother
from nwplot.stats.merged import Merged
from nwplot.stats.thinning import chosen_rows

# Three or more predictors have no binned sums, so leaving out every row would cost N².
_ALL_ROWS = 12_000
_HELD_OUT_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Residuals:
    smoother: Smoother

    @property
    def is_sampled(self) -> bool:
        return len(self.smoother.sigma) > 2 and len(self.smoother.cloud) > _ALL_ROWS

    @cached_property
    def _held_out(self) -> Indices:
        return chosen_rows(self.smoother.cloud, _HELD_OUT_ROWS)

    @cached_property
    def groups(self) -> Merged:
        """The rows that have residuals."""
        cloud = self.smoother.cloud
        if self.is_sampled:
            return Merged.of_rows(cloud.renumbered(self._held_out))
        return Merged.at_scale(cloud, self.smoother.sigma)

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        """Per group, the mean residual and the scatter about it."""
        smoother, groups = self.smoother, self.groups
        if groups.rows < 2:
            return np.zeros(1), np.zeros(1)
        if not self.is_sampled:
            return groups.left_out(smoother.sigma, smoother.degree)
        others = np.ones(len(smoother.cloud), dtype=bool)
        others[self._held_out] = False
        without = Smoother(smoother.cloud.renumbered(others), smoother.sigma, smoother.degree)
        return groups.cloud.t - without.local_fit(groups.cloud.x).mean, groups.scatter

    def by_row(self) -> Floats:
        """The residual of each row in `groups`."""
        groups = self.groups
        t = groups.cloud.t if self.is_sampled else self.smoother.cloud.t
        return t - (groups.cloud.t - self.values[0])[groups.label]

    def degrees_of_freedom(self) -> float:
        """The trace of the matrix that turns t into fitted values."""
        smoother, groups = self.smoother, self.groups
        if not self.is_sampled:
            return float(groups.fitted(smoother.sigma, smoother.degree)[1].sum())
        leverage = groups.weight * smoother.local_fit(groups.cloud.x).influence
        return float(leverage.mean() * len(smoother.cloud))
