"""Where a search for σ looks, and how it goes for one predictor, several or a full matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.bandwidth import Bandwidth
from nwplot.stats.leave_one_out import EXACT_ROWS, Merged
from nwplot.stats.select.criteria import MeanCriterion, cross_validation
from nwplot.stats.select.minimise import best_descent, global_minimum, log_grid
from nwplot.stats.sums.cloud import Cloud, differ
from nwplot.stats.thinning import narrowing, thinned

_FIRST_CELLS = 4096
_CELLS_PER_SIGMA = 4
# A search over one σ scores about this many stretches of neighbouring groups, by degree: a
# polynomial's worst errors are rare, so it takes more stretches to meet them.
_STRETCHES = (32, 128, 128)
_STRETCH = 192
_MARGIN = 4.0  # in σ: the rows this near a stretch are kept to predict it
# With two predictors, a σ is refined on all rows if they merge into so many cells, else on some.
_MOST_CELLS, _REFINING_ROWS = 50_000, 8000


@dataclass(frozen=True, eq=False)
class Extent:
    """The scales in one column of data."""

    ordered: Floats
    distinct: int
    gap: float  # the usual distance between distinct values
    ranks: Floats | None = None  # with counts: the rows up to and including each value

    @classmethod
    def of(cls, values: Floats, counts: Floats | None = None) -> "Extent":
        ordered = np.sort(values)
        gaps = np.diff(ordered)[differ(ordered[1:], ordered[:-1])]
        usual = np.median(gaps[:: len(gaps) // 4096 + 1]) if len(gaps) else 0
        ranks = None if counts is None else counts[np.argsort(values)].cumsum()
        return cls(ordered, len(gaps) + 1, float(usual), ranks)

    @property
    def size(self) -> int:
        return len(self.ordered) if self.ranks is None else int(self.ranks[-1])

    @property
    def span(self) -> float:
        return float(self.ordered[-1] - self.ordered[0])

    def inner(self, share: float) -> tuple[float, float]:
        """The limits once `share` of the values, or at least one, is cut from each end."""
        cut = max(1, int(share * self.size)) if self.size >= 8 else 0
        ends = np.array([cut, self.size - 1 - cut])
        low, high = self.ordered[ends if self.ranks is None else self.ranks.searchsorted(ends + 1)]
        return (low, high) if high > low else (self.ordered[0], self.ordered[-1])

    @property
    def bulk(self) -> float:
        """The span without a few far-away values."""
        low, high = self.inner(0.01)
        return float(high - low)

    @property
    def bounds(self) -> tuple[float, float]:
        """Below these a fit interpolates, and above them it is flat."""
        return max(self.gap / 5, self.span * 1e-15), 10 * self.span

    def grid(self, low: float, per_octave: float) -> Floats:
        """Values of σ from `low` up; a criterion changes slowly once σ passes the bulk."""
        knee = max(self.bulk / 2, 4 * low)
        high = max(self.bounds[1], 4 * knee)
        return np.append(
            log_grid(low, knee, per_octave), log_grid(knee, high, per_octave / 2.5)[1:]
        )


def stretches(
    groups: Merged, degree: int, times: Floats | None = None, sizes: Floats | float = 1.0
) -> Floats:
    """Thin out the `times` that groups count, if scoring `sizes` points for each is too much.

    Half of a stretch's chance of being taken goes by its weight, as the errors do, and half by its
    points, since sparse rows hold most of the leverage. It then counts 1 / chance times.
    """
    times = np.ones(len(groups)) if times is None else times
    points = sizes * (times > 0).astype(float)
    if points.sum() <= 2 * _STRETCHES[degree] * _STRETCH or len(groups.cloud.x) > 1:
        return times
    stretch = (points.cumsum() // _STRETCH).astype(np.intp)
    shares = sum(values / (values @ times) for values in (groups.weight, points))
    expected = np.bincount(stretch, shares * times) * _STRETCHES[degree] / 2
    ends = [stretch[0], -2, -1]  # their bias is like no other stretch's, so they are always taken
    expected[ends] = np.maximum(expected[ends], 1)
    taken = np.diff(np.round(expected.cumsum()), prepend=0) > 0
    return np.asarray(times * (taken / np.clip(expected, 1e-300, 1))[stretch])


@dataclass(frozen=True, eq=False)
class Resolution:
    """Rows in cells of one width, the times that each cell counts, and the values of σ to try."""

    cloud: Cloud
    extent: Extent
    groups: Merged
    width: float  # of a cell; 0 where the groups are exact
    times: Floats
    grid: Floats

    @classmethod
    def first(cls, cloud: Cloud, extent: Extent, degree: int) -> "Resolution":
        cloud = replace(cloud, x=cloud.folded(cloud.x))
        if cloud.size > EXACT_ROWS:
            width = extent.bulk / _FIRST_CELLS
            if extent.span / width > len(cloud):  # rows in order find their sparse cells faster
                cloud = cloud.sorted()
            groups, width = _cells(cloud, extent.distinct, width)
        else:
            groups, width = Merged.exact(cloud), 0.0
        # Few points make a ragged criterion, and a cheap one.
        grid = extent.grid(max(width, extent.bounds[0]), 4 if len(groups) < 400 else 1.5)
        return cls(cloud, extent, groups, width, stretches(groups, degree), grid)

    def finer(self, sigma: float, degree: int) -> "Resolution":
        """Narrower cells, for the values of σ that these cannot judge; `sigma` was their best."""
        settled = 1.5 * self.width < sigma < _CELLS_PER_SIGMA * self.width
        factor, high = 4 if settled else 16, 1.5 * _CELLS_PER_SIGMA * self.width
        points = np.bincount(self.groups.label).astype(float)
        is_last = np.minimum(self.groups.count, factor).sum() > self.cloud.size / 3
        sizes = points if is_last else np.minimum(points, factor)
        times = stretches(self.groups, degree, self.times, sizes)
        kept = np.flatnonzero(self._near(times > 0, _MARGIN * high)[self.groups.label])
        cloud = self.cloud.renumbered(kept)
        if is_last:
            groups, width = Merged.exact(cloud), 0.0
        else:
            groups, width = _cells(cloud, self.extent.distinct, self.width / factor)
        parent = np.empty(len(groups), dtype=np.intp)
        parent[groups.label] = self.groups.label[kept]
        low = min(sigma / 2 if settled else max(width, self.extent.bounds[0]), high / 4)
        return Resolution(cloud, self.extent, groups, width, times[parent], log_grid(low, high, 1))

    def _near(self, chosen: Mask, margin: float) -> Mask:
        """The groups within `margin`, or else within two places, of the chosen ones."""
        x, domain = self.groups.cloud.x[0], self.cloud.domain
        centres = np.sort(np.add.outer(domain.shifts(domain.period or 0), x[chosen]), axis=None)
        near = centres.searchsorted(x + margin, "right") > centres.searchsorted(x - margin)
        return np.asarray(np.any([np.roll(near, places) for places in range(-2, 3)], axis=0))

    def resolves(self, sigma: float) -> bool:
        return sigma >= _CELLS_PER_SIGMA * self.width

    def hides_detail(self) -> bool:
        """Whether t follows x even inside the cells, so that a far smaller σ might do better."""
        if not self.width:
            return False
        plain, coarse = self.cloud, self.groups
        if plain.row_weights is not None:
            plain = replace(plain, weights=plain.counts)
            coarse = Merged.of_cells(plain, np.array([self.width]))
        fine = Merged.of_cells(plain, np.array([self.width / 16]))
        between, within = len(fine) - len(coarse), plain.size - len(fine)
        if not between or not within:
            return bool(between)
        noise = fine.scatter.sum() / within
        threshold = 1.5 + 5 * np.sqrt(2 / between + 2 / within)
        return bool((coarse.scatter.sum() - fine.scatter.sum()) / between > threshold * noise)


def _cells(cloud: Cloud, distinct: int, width: float) -> tuple[Merged, float]:
    groups = Merged.of_cells(cloud, np.array([width]))
    return groups, 0.0 if Extent.of(groups.cloud.x[0]).distinct == distinct else width


def _global_sigma(criterion: MeanCriterion, cloud: Cloud, extent: Extent, degree: int) -> float:
    """One predictor: the global minimum, on cells refined until they cannot affect it."""

    def scorer(resolution: Resolution) -> Callable[[float], float]:
        scored = resolution.groups.scored(resolution.times)
        return cache(lambda sigma: criterion(scored, np.array([sigma]), degree))

    resolution, offset, found = Resolution.first(cloud, extent, degree), 0.0, []
    score = scorer(resolution)
    while True:
        sigma = global_minimum(score, resolution.grid)
        if resolution.resolves(sigma):
            found.append((score(sigma) + offset, sigma))
            if not resolution.hides_detail():
                return min(found)[1]
        # Each resolution scores other rows, so their criteria are joined at a σ that both judge.
        joint, coarse = _CELLS_PER_SIGMA * resolution.width, score
        resolution = resolution.finer(sigma, degree)
        score = scorer(resolution)
        offset += coarse(joint) - score(joint)


@dataclass(frozen=True, eq=False)
class Space:
    """Bandwidths as logarithms of multiples of each predictor's bulk, so units do not matter."""

    extents: Sequence[Extent]

    @cached_property
    def unit(self) -> Floats:
        return np.array([extent.bulk for extent in self.extents])

    @cached_property
    def bounds(self) -> Floats:
        return np.array([extent.bounds for extent in self.extents]).T

    def descend(
        self, criterion: Callable[[Floats], float], starts: Sequence[Floats], steps: int = 40
    ) -> Floats:
        logs = [np.log(start / self.unit) for start in starts]
        found = best_descent(
            lambda log: criterion(self.unit * np.exp(log)),
            logs,
            *np.log(self.bounds / self.unit),
            steps=steps,
        )
        return self.unit * np.exp(found)

    def search(self, criterion: Callable[[Floats], float], rows: int) -> Floats:
        """The best of several starts."""
        p = len(self.unit)
        usual = 0.3 * self.unit * rows ** (-1 / (p + 4))

        def scan(sigma: Floats) -> Floats:
            """Trying each σ far up and down crosses plateaus on which a descent would stall."""
            for axis in np.tile(np.eye(p, dtype=bool), (2, 1)):
                trials = [
                    np.where(axis, usual * factor, sigma) for factor in (0.15, 0.4, 1, 2.5, 20)
                ]
                sigma = min([sigma, *np.clip(trials, *self.bounds)], key=criterion)
            return sigma

        starts = [scan(self.bounds[1]), scan(usual)]
        if p == 2:
            starts += [usual / 3, usual * 3]
        elif p > 8:
            starts = [min(starts, key=criterion)]
        return self.descend(criterion, starts)

    def rescaled(self, sigma: Floats, share: float, degree: int = 0) -> Floats:
        """From the σ for a share of the rows, the σ for all. A smoothed-away axis stays so."""
        active = sigma < self.unit
        return np.where(active, sigma * narrowing(share, active.sum(), degree), sigma)


def subsample(cloud: Cloud) -> Cloud:
    p = len(cloud.x)
    return thinned(cloud, 2000 if p == 2 else 1000 if p <= 10 else 600)


def affordable(cloud: Cloud, sigma: Floats) -> Merged:
    """All the rows, merged as far as σ allows; a subsample where a criterion would be too slow."""
    if len(sigma) > 2:
        return Merged.exact(subsample(cloud))
    groups = Merged.at_scale(cloud, sigma)
    is_sparse = len(groups) > _MOST_CELLS or np.sum(groups.count == 1) > _REFINING_ROWS / 2
    if len(sigma) == 2 and is_sparse:
        return Merged.at_scale(thinned(cloud, _REFINING_ROWS), sigma)
    return groups


def diagonal_sigma(criterion: MeanCriterion, cloud: Cloud, space: Space, degree: int) -> Floats:
    if len(cloud.x) == 1:
        return np.array([_global_sigma(criterion, cloud, space.extents[0], degree)])
    some = Merged.exact(subsample(cloud))
    sigma = space.search(lambda sigma: criterion(some, sigma, degree), int(some.rows))
    if len(cloud.x) == 2 and some.rows < cloud.size:
        more = affordable(cloud, space.rescaled(sigma, some.rows / cloud.size, degree))
        start = space.rescaled(sigma, some.rows / more.rows, degree)
        sigma, some = space.descend(lambda sigma: criterion(more, sigma, degree), [start], 4), more
    return space.rescaled(sigma, some.rows / cloud.size, degree)


def full_matrix(cloud: Cloud, space: Space, degree: int) -> Floats:
    """The symmetric H with the least leave-one-out error, starting from the best diagonal one."""
    p, some = len(cloud.x), subsample(cloud)
    upper = np.triu_indices(p)
    low, high = np.log(space.bounds / space.unit)

    def matrix(entries: Floats, share: float = 1.0) -> Floats:
        # The exponential of a symmetric matrix is never singular.
        logarithm = np.zeros((p, p))
        logarithm[upper] = entries
        logs, axes = np.linalg.eigh(logarithm, UPLO="U")
        lengths = np.exp(np.clip(logs, low.min(), high.max()))
        lengths *= np.where(lengths < 1, narrowing(share, np.sum(lengths < 1), degree), 1)
        return np.asarray(space.unit[:, None] * (axes * lengths) @ axes.T)

    def criterion(entries: Floats) -> float:
        bandwidth = Bandwidth(matrix(entries))
        aligned = rows.moved_to(bandwidth.aligned(some))
        return cross_validation(aligned, bandwidth.aligned_sigma, degree)

    rows = Merged.of_rows(some)
    diagonal = np.log(diagonal_sigma(cross_validation, some, space, degree) / space.unit)
    tilts = (0, 0.7, -0.7) if p == 2 else (0,)
    starts = [(np.diag(diagonal - tilt) + tilt)[upper] for tilt in tilts]
    limit = np.full(len(upper[0]), max(-low.min(), high.max()))
    found = matrix(best_descent(criterion, starts, -limit, limit), len(some) / cloud.size)
    return _symmetric(found)


def _symmetric(matrix: Floats) -> Floats:
    """The symmetric H with the same H Hᵀ, which is all that matters to the kernel.

    The rows may differ in size by any factor, and each must keep its own digits. Jacobi's SVD
    sees to that, and each pair of entries is taken from the smaller of its two rows.
    """
    from scipy.linalg.lapack import dgejsv

    _, left, right, *_ = dgejsv(matrix.T, joba=0, jobp=0)
    turned, lengths = matrix @ left @ right.T, np.linalg.norm(matrix, axis=1)
    rank = np.argsort(np.argsort(lengths))
    return np.asarray(np.where(rank[:, None] <= rank, turned, turned.T))
