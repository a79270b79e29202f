"""Kernel-weighted means and covariances, by whichever method is cheapest for each region."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.progress import Advance, progress
from nwplot.stats.sums import lattice, products
from nwplot.stats.sums.cloud import Cloud, Columns, typical
from nwplot.stats.sums.neighbours import own_neighbours
from nwplot.stats.sums.region import EXACT_SHARE, Omission, Region, regions
from nwplot.stats.sums.terms import Basis, T, Term, centre

EXACT = 3e-8  # the largest relative error of the weights in results that users see

_SMALL_PAIRS = 1 << 13
_LARGEST_LATTICE = 1 << 22  # numbers held at once
_MOST_TARGETS = 1 << 20
# By degree. A polynomial magnifies the weights' errors wherever it extrapolates, and moments
# about one origin lose digits as a power of the region's width, in σ.
_MAGNIFICATION = (1, 30, 150)
_WIDEST_LATTICE = (2000, 2000, 80)


@dataclass(frozen=True, eq=False)
class Moments:
    """Per target. A predictor's mean is its distance from the target, in σ."""

    log_support: Floats
    of: dict[Term, Floats]


def kernel_moments(
    cloud: Cloud,
    sigma: Floats,
    at: Columns,
    terms: Sequence[Term],
    *,
    left_out: Omission | None = None,
    tolerance: float = EXACT,
) -> Moments:
    """The terms under k(at, ·)."""
    share = EXACT_SHARE if tolerance <= EXACT else tolerance / 10
    with progress("summing", len(at[0])) as advance:
        solver = _Solver(cloud, len(at[0]), terms, tolerance, advance)
        for region in regions(cloud, sigma, at, left_out, share):
            solver.solve(region)
    return Moments(solver.result[0], dict(zip(terms, solver.result[1:], strict=True)))


class _Solver:
    """Fast methods report which targets they got right; the rest are split up and tried again.

    Costs are rough nanoseconds. A poor estimate costs time, never accuracy.
    """

    def __init__(
        self, cloud: Cloud, targets: int, terms: Sequence[Term], tolerance: float, advance: Advance
    ) -> None:
        self.everything = cloud
        self.terms = terms
        self.kinds = 1 + len(terms)
        self.degree = max((len(term) - term.count(T) for term in terms), default=0) // 2
        self.tolerance = tolerance
        self.advance = advance
        self.result = np.empty((self.kinds, targets))

    def solve(self, whole: Region) -> None:
        pending = [(whole, len(whole.at) <= 2)]
        while pending:
            region, try_lattice = pending.pop()
            if region.pairs <= _SMALL_PAIRS:
                self._by_pairs(region)
            elif self._is_costly(region) and (parts := region.core_and_tail()):
                # The estimates below take the targets to be evenly spread.
                pending += [(part, try_lattice) for part in parts]
            elif try_lattice and self._lattice_pays(region):
                if self._lattice_fits(region):
                    self._by_lattice(region, pending)
                else:
                    pending += [(half, True) for half in region.halves()]
            else:
                pending += [(part, False) for part in self._without_lattice(region)]

    def _lattice_cells(self, region: Region) -> float:
        low, high = lattice.bounds(region)
        return float(np.prod((high - low) / (lattice.CELL * region.sigma) + 1))

    def _cell_cost(self, region: Region) -> float:
        return float(self.kinds * lattice.order_for(self.tolerance) ** len(region.at) * 25)

    def _is_costly(self, region: Region) -> bool:
        """Whether neither every pair nor a lattice over the whole region would be cheap."""
        if len(region) < 32 or region.pairs < 1 << 18 or len(region.at) > 2:
            return False
        by_cells = self._lattice_cells(region) * self._cell_cost(region)
        return by_cells > 5e5 + 5 * len(region.cloud) or not self._lattice_fits(region)

    def _lattice_fits(self, region: Region) -> bool:
        size = self._lattice_cells(region) * self.kinds * 16 ** len(region.at)
        precise = self.kinds <= 2 or region.width.max() < _WIDEST_LATTICE[self.degree]
        roomy = size <= _LARGEST_LATTICE and len(region) <= _MOST_TARGETS
        return bool(precise and roomy) or not region.width.any()

    def _lattice_pays(self, region: Region) -> bool:
        points, cells = len(region.cloud), self._lattice_cells(region)
        per_cell = self._cell_cost(region)
        if not self._lattice_fits(region):
            # The points may crowd into a part of it, which only splitting can tell.
            return min(points, len(region)) > 1000 or points > 20_000
        in_reach = float(np.prod(np.minimum(1, 2 * region.reach / (region.width + 1))))
        direct = region.pairs * min(4, in_reach * 8 * (2 + self.kinds))
        return bool(2e5 + cells * per_cell + (points + len(region)) * 8 * self.kinds < direct) or (
            points > 20_000 and len(region) > 4 and cells * per_cell < points * 30
        )

    def _by_lattice(self, region: Region, pending: list[tuple[Region, bool]]) -> None:
        cloud = lattice.covered(region)
        if not len(cloud):
            pending.append((region, False))
            return
        basis = self._basis(region, cloud)
        tolerance = self.tolerance / _MAGNIFICATION[self.degree]
        sums, error = lattice.lattice_sums(
            region, cloud, lambda rows: basis.charges(cloud, rows), self.kinds, tolerance
        )
        if region.left_out:
            sums -= self._own_sums(region, basis, region.left_out) * (1 - region.left_out.kept)
        supported = error < tolerance * sums[0]
        support = np.where(supported, sums[0], 1)
        sums[0], sums[1:] = np.log(support), sums[1:] / support
        imprecise = ~self._store(region, basis, sums) & supported
        self.advance(int(supported.sum() - imprecise.sum()))
        if not supported.all():
            pending.append((region.only(~supported), False))
        pending += [(part, True) for part in self._retry(region, imprecise)]

    def _own_sums(self, region: Region, basis: Basis, left_out: Omission) -> Floats:
        """What each target's own point adds to its sums, with that point's images on a cycle."""
        own, sums = self.everything.renumbered(left_out.points), np.zeros((self.kinds, len(region)))
        for shift in region.image_shifts:
            image = replace(own, x=(region.at[0] + shift, *region.at[1:]))
            closeness = math.exp(-0.5 * min((shift / region.sigma[0]) ** 2, 500))
            sums += basis.charges(image, slice(None)) * closeness
        return sums

    def _without_lattice(self, region: Region) -> list[Region]:
        """Solve the region, or return the parts of it that are left."""
        axis = None
        if len(region.at) == 1:
            start, stop = region.windows
            by_pairs = (stop - start).sum() * 5 * (2 + self.kinds)
            region = region.within_windows() if by_pairs > 1e6 else region
            cost = region.pairs * 4.0
            if region.left_out is None and min(cost, by_pairs) > 1e6:
                cells = products.narrow_cells(region)
                by_nodes = cells.order * (cells.count * len(region) * 4 + len(region.cloud) * 4)
                axis, cost = (cells, by_nodes) if by_nodes < cost else (None, cost)
            if by_pairs <= max(min(cost, 1e6), 300 * len(region)):
                self._by_pairs(region)
                return []
            wasteful = by_pairs < cost
        else:
            # In a plane, what the lattice leaves over is far from most rows, so trimming pays more.
            is_leftover = len(region.at) == 2 and region.pairs > 1 << 24
            is_wide = region.width.max() > region.reach * (0.3 if is_leftover else 4)
            wasteful = len(region) > 8 and region.pairs > 1 << 17 and is_wide
        origin = region.box.mean(axis=0)
        extent = np.abs(np.r_[region.cloud.limits, region.box] - origin) / region.sigma
        if wasteful or extent.max() > products.LARGEST_EXTENT:
            return self._retry(region, np.ones(len(region), dtype=bool))
        basis = self._basis(region, region.cloud)
        if axis is None:
            means = products.product_means(region, basis)
        else:
            means = products.node_means(region, basis, axis)
        precise = self._store(region, basis, means)
        self.advance(int(precise.sum()))
        return self._retry(region, ~precise)

    def _retry(self, region: Region, failed: Mask) -> list[Region]:
        """Smaller regions put the shared origin nearer; the smallest go pair by pair."""
        if not failed.any():
            return []
        region = region.only(failed)
        if len(region) > 8 and region.pairs > 8 * _SMALL_PAIRS and region.width.any():
            return list(region.halves())
        self._by_pairs(region)
        return []

    def _basis(self, region: Region, cloud: Cloud) -> Basis:
        origin = np.array([typical(column) for column in region.at])
        return Basis(self.terms, region.sigma, origin, cloud.t_centre)

    def _store(self, region: Region, basis: Basis, means: Floats) -> Mask:
        axes = zip(basis.x_origin, region.at, region.sigma, strict=True)
        origins = [*((origin - at) / sigma for origin, at, sigma in axes), basis.t_origin]
        precise = centre(means[1:], self.terms, origins)
        self.result[:, region.targets] = means
        return precise

    def _by_pairs(self, region: Region) -> None:
        stems = {term[:-1] for term in self.terms}
        for near in own_neighbours(region):
            t = near.region.cloud.t
            values = [*near.from_anchor, t[near.index] - t[near.anchor, None]]
            weighted: dict[Term, Floats] = {(): near.k}
            means = np.empty((self.kinds, len(near.region)))
            means[0] = near.log_support
            for row, term in zip(means[1:], self.terms, strict=True):
                row[:] = np.vecdot(weighted[term[:-1]], values[term[-1]])
                if term in stems:
                    weighted[term] = weighted[term[:-1]] * values[term[-1]]
            centre(means[1:], self.terms, [*near.anchor_offset, t[near.anchor]])
            self.result[:, near.region.targets] = means
            self.advance(len(near.region))
