"""Where the true mean lies.

The band is centred on a local quadratic fit at the same σ, which removes the smoothing bias.
That fit is linear in t, so its variance follows from its weights and the local noise.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.progress import progress
from nwplot.stats.bands.noise import LocalNoise, Noise
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.local import equivalent_kernel
from nwplot.stats.sums.cloud import Columns
from nwplot.stats.sums.neighbours import BLOCK_PAIRS, Neighbours, shared_neighbours
from nwplot.stats.sums.region import regions
from nwplot.stats.sums.terms import monomials
from nwplot.stats.thinning import some_of, thinned

# In noise sds. A curve that is less certain than this is extrapolating from stray points.
_LARGEST_ERROR = 2.0


class _Block(NamedTuple):
    targets: Indices
    centre: Floats
    loading: Floats  # (M, K): each group's part in the centre's error, for noise of sd 1


class Confidence:
    def __init__(self, noise: Noise) -> None:
        residuals = noise.residuals
        self._noise, self._smoother = noise, residuals.smoother
        sampled = residuals.is_sampled
        self._groups = Merged.of_rows(self._smoother.cloud) if sampled else residuals.groups

    def band(self, at: Columns, level: float, simultaneous: bool) -> tuple[Floats, Floats]:
        """The band's centre and half-width."""
        centre, error = np.empty((2, len(at[0])))
        for block in self._blocks(at, BLOCK_PAIRS) if len(centre) else ():
            centre[block.targets] = block.centre
            error[block.targets] = np.linalg.norm(block.loading, axis=1)
        tail = self._simultaneous_tail(level) if simultaneous else (1 - level) / 2
        sd, freedom = self._noise.near(at)
        freedom[error > _LARGEST_ERROR] = np.nan
        local = LocalNoise(sd * error * math.sqrt(self._noise.dependence), freedom)
        return centre, local.half_width(tail, "confidence")

    def _blocks(self, at: Columns, pairs: int) -> Iterator[_Block]:
        groups, cloud = self._groups, self._groups.cloud
        parts = regions(cloud, self._smoother.sigma, at, share=1e-5)
        error, t = np.sqrt(groups.row_weight / groups.weight), cloud.t - cloud.t_centre
        with progress("confidence band", len(at[0])) as advance:
            for near in (near for part in parts for near in shared_neighbours(part, pairs)):
                rows = near.region.cloud.rows(near.index[0])
                weights = _quadratic_weights(near, self._smoother.scale(near.region.at))
                centre = weights @ t[rows] + cloud.t_centre
                yield _Block(near.region.targets, centre, weights * error[rows])
                advance(len(centre))

    def _whole_range(self) -> tuple[Columns, float]:
        """Points that stand for everywhere the data are, and how many times as many that takes."""
        cloud, sigma = self._groups.cloud, self._smoother.sigma
        if len(sigma) > 1:
            return thinned(cloud, 1000).x, 1.0
        low, step = cloud.limits[0], sigma * self._smoother.scale(cloud.x).min() / 3
        cells = np.unique(np.round((cloud.x[0] - low) / step))
        between = np.unique(cells[:, None] + np.arange(-2, 3)) * step + low
        points = np.unique(np.clip(between, *cloud.limits))
        stretch = np.arange(len(points)) // 64
        some = points[np.isin(stretch, some_of(stretch[-1] + 1, 32))]
        return (some,), len(points) / len(some)

    def _simultaneous_tail(self, level: float) -> float:
        """The pointwise tail at which the whole curve is covered.

        Hunter's inequality: each point adds the chance that it leaves the band while the earlier
        point most like it stays in. With one predictor this is Hotelling's tube formula.
        """
        points, multiple = self._whole_range()
        angles, shown = [np.empty(0)], ~np.isnan(self._noise.near(points).freedom)
        for block in self._blocks(points, BLOCK_PAIRS * min(len(points), 2) ** 2):
            unit = block.loading[shown[block.targets]]
            unit /= np.linalg.norm(unit, axis=1, keepdims=True)
            likeness = np.abs(np.tril(unit @ unit.T, -1)).max(axis=1, initial=0)
            angles.append(np.where(likeness > 0, np.arccos(likeness.clip(0, 1)), np.inf))
        angle = np.concatenate(angles)

        def is_enough(z: float) -> bool:
            misses = np.minimum(2 * NormalDist().cdf(-z), angle / np.pi * math.exp(-(z**2) / 2))
            return bool(multiple * misses.sum() <= 1 - level)

        thousandths = bisect_left(range(8000), True, key=lambda z: is_enough(z / 1000))
        return min((1 - level) / 2, NormalDist().cdf(-thousandths / 1000))


def _quadratic_weights(near: Neighbours, scale: Floats) -> Floats:
    """The weights of the neighbours' t in the local quadratic's value at each target."""
    z = [offset / unit[..., None] for offset, unit in zip(near.offsets(), scale.T, strict=True)]
    # Cross terms cause no bias away from the edges, and there are too many of them past p = 4.
    terms = [term for term in monomials(len(z), 2) if len(z) <= 4 or len(set(term)) == 1]
    return equivalent_kernel(near.k, z, terms)
