"""Evaluation points together with the observations that can matter to them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices, Mask, limits_of
from nwplot.stats.sums.cloud import Cloud, Columns

# An omitted share s of the weight moves a standard deviation by √s of t's range.
EXACT_SHARE = 1e-16


@dataclass(frozen=True, eq=False)
class Omission:
    """For leave-one-out: each target is one of the cloud's points, and loses some of its weight."""

    points: Indices
    kept: Floats  # the share of the weight that stays in

    @cached_property
    def log_kept(self) -> Floats:
        return np.log(self.kept, out=np.full(len(self.kept), -np.inf), where=self.kept > 0)

    def only(self, chosen: Mask | Indices | slice) -> "Omission":
        return Omission(self.points[chosen], self.kept[chosen])


@dataclass(frozen=True, eq=False)
class Region:
    cloud: Cloud
    sigma: Floats
    at: Columns
    targets: Indices  # each point's place in the caller's `at`
    reach: float  # in σ: points farther than hypot(nearest, reach) carry a negligible share
    left_out: Omission | None = None

    @classmethod
    def whole(
        cls,
        cloud: Cloud,
        sigma: Floats,
        at: Columns,
        left_out: Omission | None = None,
        share: float = EXACT_SHARE,
    ) -> "Region":
        """All of the cloud as it stands, whatever its domain."""
        reach = np.sqrt(2 * (np.log(cloud.total_weight / share) - np.log(cloud.lightest)))
        return cls(cloud, sigma, at, np.arange(len(at[0])), float(reach), left_out)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def pairs(self) -> int:
        return len(self) * len(self.cloud)

    @cached_property
    def box(self) -> Floats:
        return limits_of(self.at)

    @cached_property
    def width(self) -> Floats:
        """The extent of the targets along each axis, in σ."""
        width: Floats = (self.box[1] - self.box[0]) / self.sigma
        return width

    @property
    def image_shifts(self) -> Floats:
        """Along the first axis, from a point to everywhere in the cloud that it may recur."""
        domain = self.cloud.domain
        return domain.shifts((domain.period or 0) + domain.image_reach(self.sigma[0]))

    def only(self, chosen: Mask | Indices | slice) -> "Region":
        return replace(
            self,
            at=tuple(column[chosen] for column in self.at),
            targets=self.targets[chosen],
            left_out=self.left_out and self.left_out.only(chosen),
        )

    def halves(self) -> Iterator["Region"]:
        """Split the targets, which must not all coincide, across their widest axis."""
        axis = int(self.width.argmax())
        low, high = self.box[:, axis]
        left = self.at[axis] <= min(low + (high - low) / 2, np.nextafter(high, low))
        return (self.only(side).trimmed() for side in (left, ~left))

    def core_and_tail(self) -> list["Region"]:
        """If the targets crowd into a small part of their box: its longest tail, and the rest."""
        some = np.sort([column[:: len(self) // 256 + 1] for column in self.at])
        first, third = some[:, [some.shape[1] // 4, some.shape[1] * 3 // 4]].T
        margin = 2 * np.maximum(third - first, self.sigma)
        fences = np.array([first - margin, third + margin])
        beyond = (self.box - fences) * [[-1], [1]] / np.maximum(margin, self.reach * self.sigma)
        end, axis = np.unravel_index(beyond.argmax(), beyond.shape)
        if beyond[end, axis] < 0.5:
            return []
        left = self.at[axis] < fences[end, axis] if not end else self.at[axis] <= fences[end, axis]
        return [self.only(side).trimmed() for side in (left, ~left)]

    def trimmed(self) -> "Region":
        """The same region without the observations that are out of every target's reach."""
        if len(self.at) == 1:
            start, stop = self.windows
            span = slice(start.min(), stop.max())
            return replace(self, cloud=self.cloud.sorted().take(span, is_sorted=True))
        nearest, farthest = np.zeros((2, len(self.cloud)))
        for column, low, high, sigma in zip(self.cloud.x, *self.box, self.sigma, strict=True):
            outside = np.maximum(low - column, column - high) / sigma
            nearest += np.maximum(outside, 0) ** 2
            farthest += (outside + (high - low) / sigma) ** 2
        # The nearest points may all be the one that is left out, or its images.
        rank = 0 if self.left_out is None else min(len(self.image_shifts), len(farthest) - 1)
        bound = np.partition(farthest, rank)[rank] * (1 + 1e-9) + self.reach**2
        return replace(self, cloud=self.cloud.take(np.flatnonzero(nearest <= bound)))

    @cached_property
    def nearest(self) -> Floats:
        """One predictor: each target's distance to its nearest usable observation, in σ."""
        x, at = self.cloud.sorted().x[0], self.at[0]
        after = np.searchsorted(x, at)
        before = after - 1
        if self.left_out is not None:
            after += 1
        right = np.where(after < len(x), x.take(after, mode="clip") - at, np.inf)
        left = np.where(before >= 0, at - x.take(before, mode="clip"), np.inf)
        distance: Floats = np.minimum(left, right) / self.sigma[0]
        return distance

    @cached_property
    def radius(self) -> Floats:
        """One predictor: how far each target's neighbours extend, in σ."""
        return np.hypot(self.nearest, self.reach)

    def largest_rise(self, polynomial: Floats) -> float:
        """One predictor: the most that a target's polynomial in z climbs among its neighbours."""
        farthest = np.abs(self.cloud.limits - self.at[0]).max(axis=0) / self.sigma[0]
        powers = np.minimum(self.radius, farthest)[:, None] ** np.arange(1, polynomial.shape[1] + 1)
        return float(np.vecdot(np.abs(polynomial), powers).max())

    @cached_property
    def windows(self) -> tuple[Indices, Indices]:
        """One predictor: the start and stop of each target's neighbours in the sorted cloud."""
        x, at = self.cloud.sorted().x[0], self.at[0]
        radius = self.radius * self.sigma[0] * (1 + 1e-14)
        return np.searchsorted(x, at - radius), np.searchsorted(x, at + radius, side="right")

    def within_windows(self) -> "Region":
        """One predictor: like `trimmed`, but it also drops what lies between the windows."""
        start, stop = self.windows
        order = np.argsort(start)
        start, stop = start[order], np.maximum.accumulate(stop[order])
        start[1:] = np.maximum(start[1:], stop[:-1])
        sizes = stop - start
        rows = np.arange(sizes.sum()) + np.repeat(stop - sizes.cumsum(), sizes)
        return replace(self, cloud=self.cloud.sorted().take(rows, is_sorted=True))


def regions(
    cloud: Cloud,
    sigma: Floats,
    at: Columns,
    left_out: Omission | None = None,
    share: float = EXACT_SHARE,
) -> Iterator[Region]:
    """The targets with the points that the cloud's domain lets them see, a region per side."""
    domain, at = cloud.domain, cloud.folded(at)
    if not domain.breaks:
        if domain.period is not None:
            cloud = cloud.with_images(domain.period, domain.image_reach(sigma[0]))
        if len(at[0]):
            yield Region.whole(cloud, sigma, at, left_out, share)
        return
    side = cloud.side(at[0])
    for place in np.unique(side):
        points = cloud.sides[place]
        region = Region.whole(points, sigma, at, left_out, share).only(side == place)
        if region.left_out and len(points) == 1:
            # A row that is alone on its side has only itself to be predicted by.
            kept = region.left_out.kept
            region = replace(region, left_out=replace(region.left_out, kept=kept + (kept == 0)))
        yield region
