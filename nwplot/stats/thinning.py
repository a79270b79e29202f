"""A subsample that depends on neither the order of the rows nor the units of the columns."""

import numpy as np

from nwplot.arrays import Indices
from nwplot.stats.sums.cloud import Cloud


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
