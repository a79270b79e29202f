"""A subsample that depends on neither the order of the rows nor the units of the columns."""

import math
from dataclasses import replace

import numpy as np

from nwplot.arrays import Indices
from nwplot.stats.sums.cloud import Cloud, differ


def some_of(total: int, count: int) -> Indices:
    """At most `count` of range(total), at random but always the same, in rising order."""
    if total <= count:
        return np.arange(total)
    # Evenly spaced picks would be smoother than real data, and favour wider bandwidths.
    # numpy keeps a bit generator's raw stream the same in every release, unlike a Generator's.
    draws = np.random.PCG64(0).random_raw(count) % (total - count + 1)
    return np.sort(draws).astype(np.intp) + np.arange(count)


def narrowing(share: float, axes: int, degree: int = 0) -> float:
    """The best bandwidth for all rows over that for a `share` of them, at the asymptotic rate.

    The variance falls as 1 / (N σ^axes); the squared bias grows as σ⁴, or σ⁸ at degree 2.
    """
    return float(share ** (1 / (axes + (8 if degree == 2 else 4))))


def thinned(cloud: Cloud, count: int) -> Cloud:
    """At most `count` single rows."""
    return single_rows(cloud, chosen_rows(cloud, count))


def single_rows(cloud: Cloud, points: Indices) -> Cloud:
    return replace(cloud, weights=cloud.row_weights, counts=None).renumbered(points)


def chosen_rows(cloud: Cloud, count: int) -> Indices:
    """The points that hold at most `count` of the rows, in order of the first predictor."""
    cloud = cloud.sorted()
    order = np.arange(len(cloud))
    steps = differ(cloud.x[0][1:], cloud.x[0][:-1])
    if not steps.all():
        weights = cloud.row_weights
        key = np.r_[0.0, steps].cumsum()
        for number, column in enumerate([*cloud.x[1:], cloud.t, weights], 1):
            if column is not None:
                key += (column - column.min()) / ((np.ptp(column) or 1) * math.e**number)
        order = np.argsort(key)
    rows = some_of(cloud.size, count)
    if cloud.counts is not None:
        rows = np.searchsorted(cloud.counts[order].cumsum(), rows, "right")
    return cloud.rows(order[rows])
