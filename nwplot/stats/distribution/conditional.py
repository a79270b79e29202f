"""Building the mixtures of p(t|x), pair by pair or binned, whichever is cheaper."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.binned import Binned
from nwplot.stats.distribution.mixture import Mixture
from nwplot.stats.kernel.cloud import Columns
from nwplot.stats.kernel.neighbours import shared_neighbours
from nwplot.stats.kernel.region import Region
from nwplot.stats.local import Smoother

Part = tuple[Indices, Mixture]  # some targets and their mixtures

_LARGEST_LATTICE = 1 << 22


@dataclass(frozen=True, eq=False)
class Conditional:
    """p(t|x). The mixtures measure t from `origin`, so that a large offset costs no digits."""

    smoother: Smoother
    sigma_t: float

    @property
    def origin(self) -> float:
        return self.smoother.cloud.t_centre

    def mixtures(self, at: Columns) -> Iterator[Part]:
        smoother = self.smoother
        region = Region.whole(smoother.cloud, smoother.sigma, at, share=1e-9)
        slope = smoother.local_fit(at).slope if smoother.degree else None
        if len(at) > 1 or region.pairs < 1 << 19:
            yield from self._by_pairs(region, slope)
            return
        # The kernel grows steeper with distance, and a slope makes t's Gaussian vary along x too.
        distance = self._distance(region)
        steepness = np.where(distance < 5.3, 1, distance / 2.5)
        if slope is not None:
            steepness *= np.hypot(1, slope[:, 0] / self.sigma_t) / 1.2
        halvings = np.ceil(np.log2(steepness)).clip(0)
        for level in np.unique(halvings):
            tier = region.only(halvings == level)
            everywhere = level == 0 and len(tier) > len(region) / 2
            yield from self._cheapest(tier if everywhere else tier.within_windows(), level, slope)

    def _distance(self, region: Region) -> Floats:
        """In σ: beyond this, observations hold little of a target's weight."""
        cloud = region.cloud
        log_support = self.smoother.log_support(region.at)
        return np.sqrt(2 * np.maximum(math.log(cloud.total_weight) - log_support, 0))

    def _cheapest(self, region: Region, halvings: float, slope: Floats | None) -> Iterator[Part]:
        own_slope = None if slope is None else slope[region.targets, 0]
        binned = Binned.plan(region, 2 / 2**halvings, self.sigma_t, self.origin)
        cost = binned.cost(own_slope)
        fits = binned.size <= _LARGEST_LATTICE and halvings < 30
        if not fits and len(region) > 8 and region.width.max() > region.reach:
            for half in region.halves():
                yield from self._cheapest(half, halvings, slope)
            return
        # Counting the pairs takes a sort, so it is skipped where binning is cheap anyway.
        if fits and (
            cost < 100 * len(region.cloud) or cost < 50 * np.diff(region.windows, axis=0).sum()
        ):
            yield from binned.mixtures(own_slope)
        else:
            yield from self._by_pairs(region, slope)

    def _by_pairs(self, region: Region, slope: Floats | None) -> Iterator[Part]:
        for near in shared_neighbours(region, 1 << 17):
            centres = near.region.cloud.t[near.index] - self.origin
            if slope is not None:
                for b, z in zip(slope[near.region.targets].T, near.offsets(), strict=True):
                    centres = centres - b[:, None] * z
            yield near.region.targets, Mixture(near.k, centres, self.sigma_t)
