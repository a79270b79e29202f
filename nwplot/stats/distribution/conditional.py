"""Building the mixtures of p(t|x), pair by pair or binned, whichever is cheaper."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.binned import Binned
from nwplot.stats.distribution.mixture import Mixture
from nwplot.stats.local import Smoother
from nwplot.stats.sums.cloud import Columns
from nwplot.stats.sums.domain import Domain
from nwplot.stats.sums.neighbours import shared_neighbours
from nwplot.stats.sums.region import Region, regions

Part = tuple[Indices, Mixture]  # some targets and their mixtures

_NEAR = 5.3  # in σ
_WIDE = 100  # in σ: past this, a sparse tail of targets would fill a lattice with idle cells
_FEW_PAIRS = 1 << 19
_LARGEST_LATTICE = 1 << 22


@dataclass(frozen=True, eq=False)
class Conditional:
    """p(t|x) at some points. The mixtures measure t from the cloud's `t_centre`."""

    smoother: Smoother
    sigma_t: float
    at: Columns
    polynomial: Floats | None  # (M, q), in z; None for degree 0
    # Given for densities: outside these values of t, only the mass on either side has to be right.
    window: tuple[float, float] = (-math.inf, math.inf)

    def mixtures(self) -> Iterator[Part]:
        for region in regions(self.smoother.cloud, self.smoother.sigma, self.at, share=1e-9):
            yield from self._of_region(region)

    def _of_region(self, region: Region) -> Iterator[Part]:
        if len(self.at) > 1 or region.pairs < _FEW_PAIRS:
            yield from self._by_pairs(region)
            return
        distance = self._distance(region)
        # By how much cells must be narrower, since the kernel grows steeper away from the rows.
        steepness = np.where(distance < _NEAR, 1, 4 ** np.ceil(np.log2(distance / 2.5 + 1) / 2))
        for targets in self._stretches(region, steepness):
            stretch, steep = region.only(targets), float(steepness[targets[0]])
            everywhere = steep == 1 and len(stretch) > len(region) / 2
            stretch = stretch if everywhere else stretch.within_windows()
            if self.polynomial is None and steep == 1 and math.isfinite(self.window[0]):
                windowed, origin = self._windowed(stretch, None), self.smoother.cloud.t_centre
                if rough := Binned.rough(windowed, distance[targets].max(), self.sigma_t, origin):
                    yield from rough.mixtures()
                    continue
            yield from self._cheapest(stretch, steep)

    def _distance(self, region: Region) -> Floats:
        """Beyond this many σ, observations hold little of a target's weight."""
        log_total = math.log(region.cloud.total_weight)
        # Some of the rows are enough to show that most targets are near.
        some = region.cloud.renumbered(slice(0, None, len(region.cloud) // 20_000 + 1))
        some = replace(some, domain=Domain())  # a region already holds its images
        log_share = Smoother(some, region.sigma, 0).log_support(region.at) - log_total
        far = log_share < -(_NEAR**2) / 2
        log_share[far] = self.smoother.log_support(tuple(x[far] for x in region.at)) - log_total
        return np.asarray(np.sqrt(2 * np.maximum(-log_share, 0)))

    def _stretches(self, region: Region, steepness: Floats) -> list[Indices]:
        """Sets of targets that can share a lattice: of like steepness, and of like slope."""
        if self.polynomial is None:
            return [np.flatnonzero(steepness == value) for value in np.unique(steepness)]
        order = np.argsort(region.at[0])
        # Each stretch reads its rows anew; a wider range of slopes takes narrower cells.
        spread = 4 * self.sigma_t * np.clip(math.sqrt(len(region.cloud) / len(region) / 100), 1, 6)
        slope_class = np.round(self.polynomial[region.targets[order], 0] / spread)
        changes = (np.diff(steepness[order]) != 0) | (np.diff(slope_class) != 0)
        return np.split(order, np.flatnonzero(changes) + 1)

    def _cheapest(self, region: Region, steepness: float) -> Iterator[Part]:
        is_lone = self.polynomial is not None and len(region) <= 2  # not worth a lattice
        if region.pairs < _FEW_PAIRS // 8 or steepness > 1e9 or is_lone:
            yield from self._by_pairs(region)
            return
        if region.width.max() > _WIDE and (parts := region.core_and_tail()):
            for part in parts:
                yield from self._cheapest(part.within_windows(), steepness)
            return
        polynomial = None if self.polynomial is None else self.polynomial[region.targets]
        origin = self.smoother.cloud.t_centre
        windowed = self._windowed(region, polynomial)
        binned = Binned.plan(windowed, steepness, self.sigma_t, origin, polynomial)
        fits = binned.size <= _LARGEST_LATTICE
        if not fits and region.width.max() > region.reach:
            for half in region.halves():
                yield from self._cheapest(half, steepness)
        # Counting the pairs takes a sort, so it is skipped where binning is cheap anyway.
        elif fits and (
            binned.cost < 100 * len(region.cloud)
            or binned.cost < 50 * np.diff(region.windows, axis=0).sum()
        ):
            yield from binned.mixtures()
        else:
            yield from self._by_pairs(region)

    def _windowed(self, region: Region, polynomial: Floats | None) -> Region:
        """Pile a long tail of t up just outside the window, where it needs few nodes."""
        margin = 9 * self.sigma_t
        if polynomial is not None:
            margin += region.largest_rise(polynomial)
        low, high, t = self.window[0] - margin, self.window[1] + margin, region.cloud.t
        if low <= t.min() and t.max() <= high:
            return region
        return replace(region, cloud=replace(region.cloud, t=np.clip(t, low, high)))

    def _by_pairs(self, region: Region) -> Iterator[Part]:
        origin = self.smoother.cloud.t_centre
        low, high = np.subtract(self.window, origin) + self.sigma_t * np.array([-9, 9])
        for near in shared_neighbours(region, 1 << 17):
            centres = near.region.cloud.t[near.index] - origin
            if self.polynomial is not None:
                centres = centres - near.rise(self.polynomial[near.region.targets])
            yield near.region.targets, Mixture(near.k, centres.clip(low, high), self.sigma_t)
