"""Rows that would mislead a bandwidth search. They are set aside for the search alone."""

from collections.abc import Sequence

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.groups import Groups
from nwplot.stats.kernel.cloud import Cloud
from nwplot.stats.local import Smoother
from nwplot.stats.search.criteria import SEARCH_TOLERANCE
from nwplot.stats.search.extent import Extent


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
    """The few values, if any, that are many times farther out than the rest.

    Only a few, so that a narrow peak or a long tail stays in the search.
    """
    low, high = extent.inner(0.05)
    low, high = low - 1.5 * (high - low), high + 1.5 * (high - low)
    few = int(len(values) ** (1 / 3) / 2)
    return (values < min(low, extent.ordered[few])) | (values > max(high, extent.ordered[-1 - few]))


def surprise(smoother: Smoother) -> Floats:
    """Leave-one-out residuals, discounted where a row has few neighbours to be judged by."""
    cloud = smoother.cloud
    fit = smoother.local_fit(cloud.x, kept=np.zeros(len(cloud)), tolerance=SEARCH_TOLERANCE)
    return (cloud.t - fit.mean) / np.sqrt(1 + fit.influence)


def without_copies(cloud: Cloud, extents: Sequence[Extent]) -> Cloud:
    """Merge identical rows, unless the columns are so coarse that rows coincide by chance.

    `extents` are those of the predictors and of t.
    """
    finest = max(extent.distinct for extent in extents)
    if finest == len(cloud):
        return cloud
    key = np.zeros(len(cloud), dtype=np.uint64)
    for column in (*cloud.x, cloud.t):
        key ^= (column + 0.0).view(np.uint64)
        for _ in range(2):
            key ^= key >> np.uint64(32)
            key *= np.uint64(0x9E3779B97F4A7C15)
    distinct = np.count_nonzero(np.diff(np.sort(key))) + 1
    if distinct == len(cloud) or finest < 2 / 3 * distinct:
        return cloud
    merged = Groups.of_labels(cloud, np.unique(key, return_inverse=True)[1]).cloud
    if merged.weights is not None and not np.ptp(merged.weights):
        return Cloud(merged.x, merged.t)
    return merged
