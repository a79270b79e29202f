"""A subsample that depends on neither the order of the rows nor the units of the columns."""

import numpy as np

from nwplot.arrays import Indices
from nwplot.stats.sums.cloud import Cloud


def some_of(total: int, count: int) -> Indices:
    """At most `count` of range(total), at random but always the same, in rising order."""
    if total <= count:
        return np.arange(total)
    # Evenly spaced picks would be smoother than real data, and favour wider bandwidths.
    return np.sort(np.random.default_rng(0).choice(total, count, replace=False))


def thinned(cloud: Cloud, count: int) -> Cloud:
    return cloud.renumbered(chosen_rows(cloud, count))


def chosen_rows(cloud: Cloud, count: int) -> Indices:
    """At most `count` of the rows, in order of the first predictor."""
    cloud = cloud.sorted()
    rows = some_of(len(cloud), count)
    steps = cloud.x[0][1:] > cloud.x[0][:-1]
    if not steps.all():
        others = [*cloud.x[1:], cloud.t, *([] if cloud.weights is None else [cloud.weights])]
        key = np.r_[0.0, steps].cumsum()
        for number, column in enumerate(others, 1):
            key += (column - column.min()) / ((np.ptp(column) or 1) * np.e**number)
        rows = np.argsort(key)[rows]
    return cloud.rows(rows)
