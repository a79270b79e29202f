"""Where the true mean lies.

The band is centred on a local quadratic fit at the same σ, which removes the smoothing bias.
That fit is linear in t, so its variance follows from its weights and the residuals.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations_with_replacement
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.report import progress
from nwplot.stats.bands.noise import LEAST_SUPPORT, Noise, half_width
from nwplot.stats.kernel.cloud import Columns
from nwplot.stats.kernel.neighbours import BLOCK_PAIRS, Neighbours, shared_neighbours
from nwplot.stats.kernel.region import Region
from nwplot.stats.local import damped_inverse
from nwplot.stats.search.thinning import some_of, thinned


class _Block(NamedTuple):
    targets: Indices
    centre: Floats
    support: Floats
    loading: Floats  # (M, K): each group's contribution to the centre's standard error
    freedom: Floats


def _quadratic_weights(near: Neighbours, scale: Floats) -> Floats:
    """The weights of the neighbours' t in the local quadratic's value at each target."""
    z = [offset / unit for offset, unit in zip(near.offsets(), scale, strict=True)]
    # Cross terms cause no bias away from the edges, and there are too many of them past p = 4.
    pairs = combinations_with_replacement(z, 2) if len(z) <= 4 else zip(z, z, strict=True)
    design = np.stack([*z, *(a * b for a, b in pairs)], axis=1)
    means = design @ near.k[:, :, None]
    design -= means
    weighted = design * near.k[:, None]
    inverse = damped_inverse(weighted @ design.swapaxes(1, 2), np.ones(design.shape[1]))
    return np.asarray(near.k - ((inverse @ means).swapaxes(1, 2) @ weighted)[:, 0])


def _blocks(noise: Noise, at: Columns, pairs: int) -> Iterator[_Block]:
    groups, smoother = noise.groups, noise.smoother
    region = Region.whole(groups.cloud, smoother.sigma, at, share=1e-5)
    rows_in_group = groups.weight / groups.row_weight
    error = np.sqrt(noise.variance / rows_in_group * noise.dependence)
    with progress("confidence band", len(region)) as advance:
        for near in shared_neighbours(region, pairs):
            rows = near.region.cloud.rows(near.index[0])
            weights = _quadratic_weights(near, smoother.scale)
            # Satterthwaite's degrees of freedom for a weighted sum of squared residuals.
            shares = weights**2 / rows_in_group[rows]
            freedom = shares.sum(axis=1) ** 2 / (shares**2 @ (1 / rows_in_group[rows]))
            centre = (
                weights @ (groups.cloud.t[rows] - groups.cloud.t_centre) + groups.cloud.t_centre
            )
            support = np.exp(np.maximum(near.log_support, -100))
            yield _Block(near.region.targets, centre, support, weights * error[rows], freedom)
            advance(len(centre))


def _whole_range(noise: Noise) -> tuple[Columns, float]:
    """Points that stand for everywhere the data are, and how many times as many that takes."""
    cloud, sigma = noise.groups.cloud, noise.smoother.sigma
    if len(sigma) > 1:
        return thinned(cloud, 1000).x, 1.0
    low, step = cloud.limits[0], sigma * noise.smoother.scale / 3
    cells = np.unique(np.round((cloud.x[0] - low) / step))
    between = np.unique(cells[:, None] + np.arange(-2, 3)) * step + low
    points = np.unique(np.clip(between, *cloud.limits))
    stretch = np.arange(len(points)) // 64
    some = points[np.isin(stretch, some_of(stretch[-1] + 1, 32))]
    return (some,), len(points) / len(some)


def _simultaneous_tail(noise: Noise, level: float) -> float:
    """The pointwise tail at which the whole curve is covered.

    Hunter's inequality: each point adds the chance that it leaves the band while the earlier point
    most like it stays in. With one predictor this is Hotelling's tube formula.
    """
    points, multiple = _whole_range(noise)
    angles = [np.empty(0)]
    for block in _blocks(noise, points, BLOCK_PAIRS * len(points) ** 2):
        error = np.linalg.norm(block.loading, axis=1)
        used = (block.support >= LEAST_SUPPORT) & (error > 0)
        unit = block.loading[used] / error[used, None]
        likeness = np.abs(np.tril(unit @ unit.T, -1)).max(axis=1, initial=0)
        angles.append(np.where(likeness > 0, np.arccos(likeness.clip(0, 1)), np.inf))
    angle = np.concatenate(angles)

    def chance_of_a_miss(z: float) -> float:
        alone = 2 * NormalDist().cdf(-z)
        return multiple * float(np.minimum(alone, angle / np.pi * np.exp(-(z**2) / 2)).sum())

    critical = np.linspace(0, 9, 9001)
    enough = bisect_left(critical, True, key=lambda z: chance_of_a_miss(z) <= 1 - level)
    return min((1 - level) / 2, NormalDist().cdf(-critical[min(enough, 9000)]))


def confidence_band(
    noise: Noise, at: Columns, level: float, simultaneous: bool
) -> tuple[Floats, Floats]:
    """The band's centre and half-width."""
    centre, variance, freedom, support = np.empty((4, len(at[0])))
    for block in _blocks(noise, at, BLOCK_PAIRS) if len(centre) else ():
        centre[block.targets], support[block.targets] = block.centre, block.support
        variance[block.targets] = np.vecdot(block.loading, block.loading)
        freedom[block.targets] = block.freedom
    tail = _simultaneous_tail(noise, level) if simultaneous else (1 - level) / 2
    return centre, half_width(variance, freedom, support, tail, "confidence")
