"""Rows that would mislead a bandwidth search. They are set aside for the search alone."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats, Indices, Mask
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.select.search import Extent
from nwplot.stats.sums.cloud import Cloud, Columns

_CHANCE = 0.05


def far_away(cloud: Cloud, extents: Sequence[Extent]) -> Mask:
    """Rows that lie farther from the middle 90% of a predictor than that is wide."""
    far = np.zeros(len(cloud), dtype=bool)
    for column, extent in zip(cloud.x, extents, strict=True):
        low, high = extent.inner(0.05)
        low, high = 2 * low - high, 2 * high - low
        if extent.ordered[0] < low or extent.ordered[-1] > high:
            far |= (column < low) | (column > high)
    return far


def wild(values: Floats, extent: Extent) -> Mask:
    """The few values, if any, that lie farther from all the others than those are spread.

    Only a few, so that narrow peaks and long tails stay in the search.
    """
    few = max(1, int(len(values) ** (1 / 3) / 2))
    low, high = extent.ordered[[few, -1 - few]]
    reach = (high - low) * (1 + 20 / len(values)) or np.inf
    return np.asarray((values < low - reach) | (values > high + reach))


def without_copies(cloud: Cloud, extents: Sequence[Extent]) -> Cloud:
    """Merge identical rows, except those whose x and t are so common that they meet by chance.

    `extents` are those of the predictors and of t.
    """
    if max(extent.distinct for extent in extents) == len(cloud):
        return cloud
    key = _hashed((*cloud.x, cloud.t))
    firsts = np.flatnonzero(np.diff(np.sort(key))) + 1
    distinct, copies = len(firsts) + 1, np.gcd.reduce(firsts[:1000], initial=len(key))
    if copies > 1 and distinct > 10 and cloud.weights is None and not (firsts % copies).any():
        # Every row comes in the same multiple, which no chance explains.
        return cloud.renumbered(np.argsort(key)[::copies])
    # A few repeats change nothing, and are worth neither the work nor a remark.
    enough = max(1, 0.02 * distinct)
    if len(cloud) - distinct < enough or math.prod(e.distinct for e in extents) < 4 * distinct:
        return cloud
    label = np.unique(key, return_inverse=True)[1]
    merged = Merged.of_labels(cloud, label)
    partners = _sharing(merged.cloud.x) * _sharing((merged.cloud.t,))
    by_chance = partners / distinct > _CHANCE
    if np.count_nonzero(merged.count[~by_chance] > 1) < enough:
        return cloud
    own_label = np.where(by_chance[label], distinct + np.arange(len(cloud)), label)
    kept = Merged.of_labels(cloud, own_label).cloud
    return kept if kept.weights is None or np.ptp(kept.weights) else Cloud(kept.x, kept.t)


def _hashed(columns: Columns) -> NDArray[np.uint64]:
    """One integer per row, which sorts many times faster than the rows themselves."""
    key = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        key ^= (column + 0.0).view(np.uint64)
        for _ in range(2):
            key ^= key >> np.uint64(32)
            key *= np.uint64(0x9E3779B97F4A7C15)
    return key


def _sharing(columns: Columns) -> Indices:
    """For each row, how many others have the same values in these columns."""
    _, label, counts = np.unique(_hashed(columns), return_inverse=True, return_counts=True)
    return counts[label] - 1
