"""Gaussian sums as one matrix product: for any number of predictors, and for far-away targets."""

from collections.abc import Iterator

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.sums.cloud import blocks
from nwplot.stats.sums.neighbours import BLOCK_PAIRS
from nwplot.stats.sums.placement import Axis, node_charges
from nwplot.stats.sums.region import Region
from nwplot.stats.sums.terms import Basis

# Squared distances from inner products lose digits as the square of the extent, in σ.
LARGEST_EXTENT = 3000.0


def _kernels(
    region: Region, basis: Basis, z: Floats, points: Indices | None = None
) -> Iterator[tuple[slice, Floats, Floats]]:
    """Per block of targets: the Gaussians at `z` over their largest, and the logarithm of that.

    If `z` stands for some `points` of the cloud, their weights are included.
    """
    cloud, left_out = region.cloud, region.left_out
    at = (np.array(region.at).T - basis.x_origin) / region.sigma
    constant, at = -0.5 * (at**2).sum(axis=1), np.c_[at, np.ones(len(at))]
    augmented = np.vstack([z, -0.5 * (z**2).sum(axis=0)])
    if points is not None and cloud.weights is not None:
        augmented[-1] += np.log(cloud.weights[points])
    origins = None if points is None else cloud.rows(points)
    for rows in blocks(len(region), max(4, BLOCK_PAIRS // z.shape[1])):
        k = at[rows] @ augmented
        if left_out:
            own = np.flatnonzero(origins == left_out.points[rows, None])
            k.reshape(-1)[own] += left_out.log_kept[rows][own // k.shape[1]]
        top = np.maximum(k.max(axis=1), -1e300)
        k -= top[:, None]
        # Subnormal results are many times slower to compute and to multiply.
        yield rows, np.exp(np.maximum(k, -500, out=k), out=k), top + constant[rows]


def product_means(region: Region, basis: Basis) -> Floats:
    """The log of the support and then the terms' means about the basis's origin, as (kinds, M)."""
    cloud = region.cloud
    total = np.zeros((basis.kinds, len(region)))
    total[0] = -np.inf
    parts = len(cloud) * max(8, basis.kinds // 64) // BLOCK_PAIRS + 1
    for part in np.array_split(np.arange(len(cloud)), parts):
        z = (np.array([x[part] for x in cloud.x]) - basis.x_origin[:, None]) / region.sigma[:, None]
        charges = basis.charges(cloud, part)
        values = (charges / charges[0]).T
        for rows, k, log_scale in _kernels(region, basis, z, part):
            sums = (k @ values).T
            log_part = log_scale + np.log(sums[0])
            log_both = np.logaddexp(total[0, rows], log_part)
            total[1:, rows] += np.exp(log_part - log_both) * (sums[1:] / sums[0] - total[1:, rows])
            total[0, rows] = log_both
    return total


def narrow_cells(region: Region) -> Axis:
    """One predictor: cells so narrow that even the farthest target's kernel is smooth in each."""
    width = region.sigma[0] / (region.nearest.max() + 6)
    return Axis.covering(region.cloud.x[0], width, 8)


def node_means(region: Region, basis: Basis, axis: Axis) -> Floats:
    """`product_means`, with the nodes of `narrow_cells` standing in for the observations."""
    cloud = region.cloud
    table = node_charges((axis,), cloud.x, lambda rows: basis.charges(cloud, rows), basis.kinds)
    z = (axis.node_positions() + (axis.start - basis.x_origin[0])) / region.sigma[0]
    means = np.empty((basis.kinds, len(region)))
    for rows, k, log_scale in _kernels(region, basis, z[None]):
        sums = table @ k.T
        means[0, rows], means[1:, rows] = log_scale + np.log(sums[0]), sums[1:] / sums[0]
    return means
