"""Leave-one-out residuals, made cheap by merging the rows that share an x, or nearly so."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.local import Smoother
from nwplot.stats.sums.cloud import Cloud, blocks, differ
from nwplot.stats.sums.moments import EXACT
from nwplot.stats.sums.placement import Axis, locate
from nwplot.stats.sums.region import Omission
from nwplot.stats.thinning import chosen_rows, single_rows

EXACT_ROWS = 5000  # up to this many, rows merge only where they are tied
# Three or more predictors have no binned sums, so leaving out every row would cost N².
_ALL_ROWS = 12_000
_HELD_OUT_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Merged:
    """Each group is one point of `cloud`: its mean x and t, with its total weight.

    Treating a group as ties is exact for tied rows of equal weight.
    """

    cloud: Cloud
    count: Floats  # rows in the group
    row_weight: Floats  # the weight of one of them: Σw² / Σw
    scatter: Floats  # Σ w (t − group mean)²
    label: Indices  # the group of each of the original rows
    # Where these groups are a sample: the cloud that predicts them, and their places in it.
    among: tuple[Cloud, Indices] | None = None

    @classmethod
    def of_rows(cls, cloud: Cloud) -> "Merged":
        count = np.ones(len(cloud)) if cloud.counts is None else cloud.counts
        weights = np.ones(len(cloud)) if cloud.row_weights is None else cloud.row_weights
        return cls(cloud, count, weights, 0 * count, np.arange(len(cloud)))

    @classmethod
    def of_ties(cls, cloud: Cloud) -> "Merged":
        """One group for each distinct x, in order of x."""
        label, *others = map(_ranks, cloud.x)
        for rank in others:
            label = np.unique(label * len(cloud) + rank, return_inverse=True)[1]
        return cls.of_labels(cloud, label)

    @classmethod
    def exact(cls, cloud: Cloud) -> "Merged":
        """The fewest groups that change no result."""
        return cls.of_ties(cloud) if cloud.row_weights is None else cls.of_rows(cloud)

    @classmethod
    def at_scale(cls, cloud: Cloud, sigma: Floats) -> "Merged":
        """Exact for small data; otherwise cells too narrow for a kernel of width σ to notice."""
        if cloud.size <= EXACT_ROWS or len(sigma) > 2:
            return cls.exact(cloud)
        span = np.diff(cloud.limits, axis=0)[0]
        per_sigma, at_least = (16, 1024) if len(sigma) == 1 else (3, 32)
        widths = np.minimum(sigma / per_sigma, np.where(span > 0, span / at_least, np.inf))
        return cls.of_cells(cloud, widths)

    @classmethod
    def of_cells(cls, cloud: Cloud, widths: Floats) -> "Merged":
        """A group for each occupied cell, in order of x; a break or a heavy row splits its cell."""
        if cloud.domain.period and cloud.domain.breaks:
            cloud = replace(cloud, x=cloud.folded(cloud.x))
        axes = [
            # The edges miss round values, where a last bit would decide a row's cell.
            Axis.spanning(low - 1e-6 * width, high, width, 1)
            if (high - low) / width < len(cloud)
            else Axis.covering(column, width, 1)
            for column, width, (low, high) in zip(cloud.x, widths, cloud.limits.T, strict=True)
        ]
        label = np.empty(len(cloud), dtype=np.intp)
        for rows in blocks(len(cloud)):
            label[rows] = locate(axes, cloud.x, rows)[0]
        if cloud.domain.breaks:
            label = label * len(cloud.sides) + cloud.side(cloud.x[0])
        label = compacted(label)
        if cloud.row_weights is not None:
            # Leaving out a row that dominates its cell is nothing like leaving out a usual one.
            total = np.bincount(label, cloud.weights)
            heavy = np.flatnonzero(cloud.row_weights > total[label] / 4)
            label *= 4  # a cell has room for the usual rows and the three heavy ones it can hold
            label[heavy[np.argsort(label[heavy])]] += 1 + np.arange(len(heavy)) % 3
        return cls.of_labels(cloud, label)

    @classmethod
    def of_labels(cls, cloud: Cloud, label: Indices) -> "Merged":
        # Sums run from one member of each group, so ties stay tied and offsets cost no digits.
        member = np.full(label.max() + 1, -1)
        member[label] = np.arange(len(label))
        origins = np.array([column[member] for column in (cloud.t, *cloud.x)])
        sums = np.zeros((4 + len(origins), len(member)))
        count, weight, squared_weight, squares, *offsets = sums
        for rows in blocks(len(cloud)):
            group = label[rows]
            w = None if cloud.weights is None else cloud.weights[rows]
            repeats = 1.0 if cloud.counts is None else cloud.counts[rows]
            np.add.at(count, group, repeats)
            if w is not None:
                np.add.at(weight, group, w)
                np.add.at(squared_weight, group, w * w / repeats)
            for total, origin, column in zip(offsets, origins, (cloud.t, *cloud.x), strict=True):
                offset = column[rows] - origin[group]
                weighted = offset if w is None else w * offset
                np.add.at(total, group, weighted)
                if total is offsets[0]:
                    np.add.at(squares, group, weighted * offset)
        if cloud.weights is None:
            weight[:] = squared_weight[:] = count
        used = member >= 0
        count, weight, squared_weight, squares = sums[:4, used]
        shifts = sums[4:, used] / weight
        t, *x = origins[:, used] + shifts
        scatter = np.maximum(squares - weight * shifts[0] ** 2, 0)
        plain = cloud.row_weights is None and len(t) == cloud.size
        merged = Cloud(tuple(x), t, None if plain else weight, domain=cloud.domain)
        row_weight = np.where(count > 1, squared_weight / weight, weight)
        return cls(
            merged, count, row_weight, scatter, label if used.all() else (used.cumsum() - 1)[label]
        )

    def moved_to(self, cloud: Cloud) -> "Merged":
        """The same groups in other coordinates."""
        return self if cloud is self.cloud else replace(self, cloud=cloud)

    def scored(self, times: Floats) -> "Merged":
        """A sample in which each group counts so many `times`. All of them still predict."""
        if (times == 1).all():
            return self
        points, times = np.flatnonzero(times), times[times > 0]
        some = replace(self.cloud.renumbered(points), weights=self.weight[points] * times)
        count, scatter = self.count[points] * times, self.scatter[points] * times
        among = self.cloud, points
        return Merged(some, count, self.row_weight[points], scatter, self.label, among)

    def __len__(self) -> int:
        return len(self.count)

    @cached_property
    def rows(self) -> float:
        return float(self.count.sum())

    @property
    def weight(self) -> Floats:
        return self.cloud.point_weights

    @cached_property
    def independent(self) -> Floats:
        """Σw² / (Σw)²: the variance of a group's mean, if its rows are independent and of sd 1."""
        return self.row_weight / self.weight

    @cached_property
    def within(self) -> Floats:
        """The variance of the rows in each group."""
        return self.scatter / self.row_weight / np.maximum(self.count - 1, 1)

    @cached_property
    def total_squares(self) -> float:
        """Σ w (t − the mean of t)²."""
        t = self.cloud.t - self.cloud.t_centre
        return self.squares(t - np.average(t, weights=self.weight), self.scatter)

    def squares(self, residual: Floats, scatter: Floats) -> float:
        """Σ w e² over the rows, from each group's mean residual and the scatter about it."""
        return float(self.weight @ residual**2 + scatter.sum())

    def left_out(
        self, sigma: Floats, degree: int, tolerance: float = EXACT
    ) -> tuple[Floats, Floats]:
        """The rows' leave-one-out residuals: per group, their mean and their scatter about it."""
        cloud, points = self.among or (self.cloud, np.arange(len(self)))
        kept = np.maximum(1 - self.row_weight / cloud.point_weights[points], 0)
        fit = Smoother(cloud, sigma, degree).local_fit(
            self.cloud.x, left_out=Omission(points, kept), tolerance=tolerance
        )
        if not kept.any():
            return self.cloud.t - fit.mean, self.scatter
        # Leaving out a high row lowers its group's mean, which stretches its residual.
        stretch = 1 + self.row_weight * np.where(kept > 0, fit.influence, 0)
        return self.cloud.t - fit.mean, self.scatter * stretch**2

    def fitted(self, sigma: Floats, degree: int, tolerance: float = EXACT) -> tuple[Floats, Floats]:
        """Per group, the mean residual and the leverage, summed over its rows."""
        cloud = self.among[0] if self.among else self.cloud
        fit = Smoother(cloud, sigma, degree).local_fit(self.cloud.x, tolerance=tolerance)
        return self.cloud.t - fit.mean, self.weight * fit.influence


def compacted(label: Indices) -> Indices:
    """Renumbered in order, if a table with an entry for each label would be mostly empty."""
    return np.unique(label, return_inverse=True)[1] if label.max() > 4 * len(label) else label


def _ranks(values: Floats) -> Indices:
    order, ranks = np.argsort(values), np.empty(len(values), dtype=np.intp)
    ordered = values[order]
    ranks[order] = np.r_[0, differ(ordered[1:], ordered[:-1]).cumsum()]
    return ranks


class Diagnostics(NamedTuple):
    loo_mse: float
    loo_r2: float
    degrees_of_freedom: float


@dataclass(frozen=True, eq=False)
class Residuals:
    smoother: Smoother

    @property
    def is_sampled(self) -> bool:
        return len(self.smoother.sigma) > 2 and self.smoother.cloud.size > _ALL_ROWS

    @cached_property
    def groups(self) -> Merged:
        """The rows that have residuals."""
        cloud = self.smoother.cloud
        if self.is_sampled:
            points = chosen_rows(cloud, _HELD_OUT_ROWS)
            return replace(Merged.of_rows(single_rows(cloud, points)), among=(cloud, points))
        return Merged.at_scale(cloud, self.smoother.sigma)

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        """Per group, the mean residual and the scatter about it."""
        smoother, groups = self.smoother, self.groups
        if groups.rows < 2:
            return np.zeros(1), np.zeros(1)
        return groups.left_out(smoother.sigma, smoother.degree)

    def diagnostics(self) -> Diagnostics:
        smoother, groups = self.smoother, self.groups
        # The trace of the matrix that turns t into fitted values.
        leverage = groups.fitted(smoother.sigma, smoother.degree)[1]
        freedom = float(leverage.sum() * smoother.cloud.size / groups.rows)
        if groups.rows < 2:
            return Diagnostics(math.nan, math.nan, freedom)
        if self.is_sampled or smoother.cloud.size <= EXACT_ROWS:
            squares = groups.squares(*self.values)
        else:
            # Cells would blur unequal weights, and add their own width to quiet data's errors.
            # Rows in order are several times faster to find and to fetch.
            rows = Merged.of_rows(replace(smoother.cloud.sorted(), origin_rows=None))
            squares = rows.squares(*rows.left_out(smoother.sigma, smoother.degree))
        r2 = 1 - squares / groups.total_squares if groups.total_squares else math.nan
        return Diagnostics(squares / groups.cloud.total_weight, r2, freedom)
