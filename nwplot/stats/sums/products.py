"""Gaussian sums as one matrix product: for any number of predictors, and for far-away targets."""

from collections.abc import Iterator

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.sums.cells import Axis, node_charges
from nwplot.stats.sums.cloud import blocks
from nwplot.stats.sums.neighbours import BLOCK_PAIRS, log_prior, normalise
from nwplot.stats.sums.region import Region
from nwplot.stats.sums.terms import Frame

# Squared distances from inner products lose digits as the square of the extent, in σ.
LARGEST_EXTENT = 3000.0


def _kernels(region: Region, frame: Frame, z: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
    """Per block of targets: −½ distance² to the points `z`, up to a constant, and that constant."""
    at = (np.array(region.at).T - frame.x_origin) / region.sigma
    augmented = np.vstack([z, -0.5 * (z**2).sum(axis=0)])
    for rows in blocks(len(region), max(4, BLOCK_PAIRS // z.shape[1])):
        part = at[rows]
        yield rows, np.c_[part, np.ones(len(part))] @ augmented, -0.5 * (part**2).sum(axis=1)


def product_means(region: Region, frame: Frame) -> Floats:
    """The log of the support and then the terms' means about the frame's origin, as (kinds, M)."""
    cloud = region.cloud
    total = np.zeros((frame.kinds, len(region)))
    total[0] = -np.inf
    parts = len(cloud) * max(8, frame.kinds // 64) // BLOCK_PAIRS + 1
    for part in np.array_split(np.arange(len(cloud)), parts):
        z = (np.array([x[part] for x in cloud.x]) - frame.x_origin[:, None]) / region.sigma[:, None]
        charges = frame.charges(cloud, part)
        values = (charges[1:] / charges[0]).T
        for rows, k, constant in _kernels(region, frame, z):
            if cloud.weights is not None or region.left_out is not None:
                k += log_prior(region.only(rows), part[None])
            log_part = normalise(k) + constant
            log_both = np.logaddexp(total[0, rows], log_part)
            share = np.exp(log_part - log_both)
            total[1:, rows] += share * ((k @ values).T - total[1:, rows])
            total[0, rows] = log_both
    return total


def narrow_cells(region: Region) -> Axis:
    """One predictor: cells so narrow that even the farthest target's kernel is smooth in each."""
    width = region.sigma[0] / (region.nearest.max() + 6)
    return Axis.covering(region.cloud.x[0], width, 8)


def node_means(region: Region, frame: Frame, axis: Axis) -> Floats:
    """`product_means`, with the nodes of `narrow_cells` standing in for the observations."""
    cloud = region.cloud
    table = node_charges((axis,), cloud.x, lambda rows: frame.charges(cloud, rows), frame.kinds)
    z = (axis.node_positions() + (axis.start - frame.x_origin[0])) / region.sigma[0]
    means = np.empty((frame.kinds, len(region)))
    for rows, k, constant in _kernels(region, frame, z[None]):
        log_scale = normalise(k) + constant
        sums = table @ k.T
        means[0, rows], means[1:, rows] = log_scale + np.log(sums[0]), sums[1:] / sums[0]
    return means
