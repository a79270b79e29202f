"""The normalised kernel k(x, xₙ) pair by pair: exact anywhere, in blocks of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.sums.cloud import blocks
from nwplot.stats.sums.region import Region
from nwplot.stats.sums.terms import evaluate, monomials

BLOCK_PAIRS = 1 << 16


@dataclass(frozen=True, eq=False)
class Neighbours:
    """M targets with K neighbours each. An anchor is a target's heaviest neighbour."""

    region: Region
    index: Indices  # into the region's cloud: (M, K), or (1, K) when the targets share them
    k: Floats  # (M, K); each row sums to 1
    log_support: Floats
    anchor: Indices
    from_anchor: list[Floats]  # per axis, (neighbour − anchor) / σ
    anchor_offset: list[Floats]  # per axis, (anchor − target) / σ

    def offsets(self) -> list[Floats]:
        """Per axis, (neighbour − target) / σ."""
        return [z + to[:, None] for z, to in zip(self.from_anchor, self.anchor_offset, strict=True)]

    def rise(self, polynomial: Floats) -> Floats:
        """How far each target's polynomial, with (M, q) coefficients, climbs to each neighbour."""
        z = self.offsets()
        terms = zip(polynomial.T, monomials(len(z), 2), strict=False)
        return np.asarray(sum(b[:, None] * evaluate([term], z)[0] for b, term in terms))


def normalise(log_weights: Floats) -> Floats:
    """In place, turn each row of logarithms into weights that sum to 1; return the log sums."""
    top = log_weights.max(axis=1, keepdims=True)
    log_weights -= top
    # Subnormal results are many times slower to compute and to multiply.
    negligible = log_weights < -700
    np.exp(np.maximum(log_weights, -700, out=log_weights), out=log_weights)
    log_weights[negligible] = 0
    total = log_weights.sum(axis=1, keepdims=True)
    log_weights /= total
    log_total: Floats = (top + np.log(total))[:, 0]
    return log_total


def log_prior(region: Region, index: Indices) -> Floats | float:
    """The log of the neighbours' own weights, less what leave-one-out takes away."""
    cloud = region.cloud
    prior = 0.0 if cloud.weights is None else np.log(cloud.weights[index])
    if region.left_out is None:
        return prior
    is_own = cloud.rows(index) == region.left_out.points[:, None]
    return np.where(is_own, prior + region.left_out.log_kept[:, None], prior)


def weigh(region: Region, index: Indices, padding: Floats | float = 0.0) -> Neighbours:
    """The kernel between the region's targets and the given neighbours; `padding` is 0 or −∞."""
    axes = list(zip(region.cloud.x, region.at, region.sigma, strict=True))
    near = [column[index] for column, _, _ in axes]
    prior = log_prior(region, index) + padding
    rough = prior - 0.5 * sum(
        ((x - at[:, None]) / sigma) ** 2 for x, (_, at, sigma) in zip(near, axes, strict=True)
    )
    heaviest = np.argmax(rough, axis=1)
    anchor = index[np.arange(len(region)) % len(index), heaviest]
    # Far from the data, squared distances round away their differences; these products do not.
    anchor_offset = [(column[anchor] - at) / sigma for column, at, sigma in axes]
    from_anchor = [
        (x - column[anchor, None]) / sigma for x, (column, _, sigma) in zip(near, axes, strict=True)
    ]
    k = np.asarray(
        prior
        - sum(z * (z / 2 + to[:, None]) for z, to in zip(from_anchor, anchor_offset, strict=True))
    )
    log_support = normalise(k) - 0.5 * sum(to**2 for to in anchor_offset)
    return Neighbours(region, index, k, log_support, anchor, from_anchor, anchor_offset)


def shared_neighbours(region: Region, pairs: int = BLOCK_PAIRS) -> Iterator[Neighbours]:
    """Cover the targets with blocks of nearby ones that share one list of neighbours."""
    worth_splitting = len(region) > 8 or len(region.cloud) > 4 * pairs
    if region.pairs > pairs and worth_splitting and region.width.max() > region.reach / 2:
        for half in region.halves():
            yield from shared_neighbours(half, pairs)
        return
    if region.pairs > pairs:
        region = region.trimmed()
    everyone = np.arange(len(region.cloud))[None]
    for rows in blocks(len(region), pairs // len(region.cloud)):
        yield weigh(region.only(rows), everyone)


def own_neighbours(region: Region) -> Iterator[Neighbours]:
    """Cover the targets with blocks that waste few pairs, for when sharing has no use."""
    if len(region.at) > 1 or region.pairs <= BLOCK_PAIRS // 8:
        yield from shared_neighbours(region)
        return
    start, stop = region.windows
    sizes = stop - start
    region = replace(region, cloud=region.cloud.sorted())
    # A block is as wide as its widest window, so windows of like size go together.
    size_class = np.log2(np.maximum(sizes, 16)).astype(int)
    for value in np.flatnonzero(np.bincount(size_class)):
        members = np.flatnonzero(size_class == value)
        steps = np.arange(sizes[members].max())
        for rows in blocks(len(members), BLOCK_PAIRS // len(steps)):
            chosen = members[rows]
            index, last = start[chosen, None] + steps, stop[chosen, None] - 1
            padding = np.where(index > last, -np.inf, 0.0)
            yield weigh(region.only(chosen), np.minimum(index, last), padding)
