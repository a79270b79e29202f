"""p(t|x) at some targets, as mixtures of Gaussians of one width."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import blocks
from nwplot.stats.sums.placement import Axis

STEPS_PER_SD = 6
TAIL_STEPS = 8 * STEPS_PER_SD
_MANY_NODES = 4096
_STENCIL = np.arange(-2, 4)
_TO_STENCIL = np.linalg.inv(np.vander(_STENCIL, increasing=True))


def gaussian(z: Floats) -> Floats:
    """The standard normal density, exactly 0 where it would be a slow subnormal number."""
    square = z**2
    return np.exp(-0.5 * np.minimum(square, 1200)) * ((square < 1200) / math.sqrt(2 * math.pi))


@cache
def _normal_cdf() -> tuple[Floats, Floats]:
    """Φ at points close enough to interpolate it to 1e-7, which spares importing scipy."""
    z = np.linspace(-7, 7, 8001)
    return z, np.array([math.erfc(-value / math.sqrt(2)) / 2 for value in z])


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats  # (M, K); rows sum to 1, and interpolation nodes may have negative ones
    centres: Floats  # (M, K), or (1, K) when all targets share them
    sd: float

    def rows(self, rows: slice) -> "Mixture":
        centres = self.centres if len(self.centres) == 1 else self.centres[rows]
        return replace(self, weights=self.weights[rows], centres=centres)

    def density(self, t: Floats) -> Floats:
        """(M, len(t))."""
        if len(self.centres) > 1:
            if (
                self.weights.size * len(t) > 1 << 20
                and len(t) > 8
                and self.lattice_size() < 1 << 22
            ):
                return self.on_lattice().density(t)
            return np.vstack([self.rows(row).density(t) for row in blocks(len(self.weights), 1)])
        centres, order = self.centres[0], np.argsort(t)
        if len(t) and np.ptp(t) > 70 * self.sd * len(t):  # most centres are near no t
            ends = np.r_[t[order], np.inf] + 35 * self.sd
            near = np.flatnonzero(ends[ends.searchsorted(centres)] - centres <= 70 * self.sd)
            if 0 < len(near) < len(centres):
                return Mixture(self.weights[:, near], centres[None, near], self.sd).density(t)
        # Per centre, binning costs about as much as 5 Gaussians for each target.
        crowded = len(centres) * len(t) > 1 << 22 and len(t) > 5 * len(self.weights)
        if crowded and self._nodes_per_target < len(centres) / 4:
            return self.on_lattice().density(t)
        density = np.empty((len(self.weights), len(t)))
        for part in blocks(len(t), max(8, (1 << 16) // len(centres))):
            some = t[order[part]]
            near = np.flatnonzero(
                (centres >= some[0] - 35 * self.sd) & (centres <= some[-1] + 35 * self.sd)
            )
            distance = np.clip(centres[near, None] - some, -40 * self.sd, 40 * self.sd)
            bells = gaussian(distance / self.sd)
            density[:, order[part]] = self.weights[:, near] @ bells
        return np.maximum(density, 0) / self.sd

    def sharp_cdf(self, t: Floats) -> Floats | None:
        """(M, len(t)), if t rises in steps so long that no Gaussian spans two. Else None."""
        if len(t) < 2 or np.diff(t).min() < 14 * self.sd:
            return None
        # A centre adds Φ of its weight at the first t that it reaches, and the rest at the next.
        first = np.searchsorted(t + 7 * self.sd, self.centres)
        z = (np.r_[t, np.inf][first] - self.centres) / self.sd
        share, near = np.ones(z.shape), z < 7
        share[near] = np.interp(z[near], *_normal_cdf())
        steps = np.zeros((len(self.weights), len(t) + 2))
        places = (first + steps.shape[1] * np.arange(len(steps))[:, None]).ravel()
        np.add.at(steps.reshape(-1), places, (self.weights * share).ravel())
        np.add.at(steps.reshape(-1)[1:], places, (self.weights * (1 - share)).ravel())
        return np.asarray(steps.cumsum(axis=1)[:, :-2].clip(0, 1))

    def for_cdf_at(self, t: Floats, zone: float = 0.0) -> "Mixture":
        """A mixture with the same cdf within `zone` of these t, but on a small lattice.

        Centres far from all of them pile up just short of the next one.
        """
        if self._nodes_per_target <= _MANY_NODES or not len(t):
            return self
        edges, margin = np.r_[-np.inf, np.sort(t), np.inf], zone + 9 * self.sd
        after = np.searchsorted(edges, self.centres)
        low, high = np.r_[0, edges[:-1] + margin], edges - margin
        between = (low[after] < self.centres) & (self.centres < high[after])
        piles = np.where(np.isfinite(high), high, low)
        if len(self.weights) > 1:
            return replace(self, centres=np.where(between, piles[after], self.centres))
        piled = np.bincount(after.ravel(), (self.weights * between).ravel(), len(piles))
        weights = np.r_[self.weights[~between], piled[piled != 0]]
        return Mixture(
            weights[None], np.r_[self.centres[~between], piles[piled != 0]][None], self.sd
        )

    def for_quantiles(self, q: Floats) -> "Mixture":
        """Likewise for quantiles, which lie within a few sd of those of the centres alone."""
        if self._nodes_per_target <= _MANY_NODES:
            return self
        order = np.argsort(self.centres, axis=1)
        mass = np.take_along_axis(self.weights, order, axis=1).cumsum(axis=1)
        places = np.array([(mass[:, :-1] < level).sum(axis=1) for level in q], dtype=np.intp).T
        rough = np.take_along_axis(np.take_along_axis(self.centres, order, axis=1), places, axis=1)
        return self.for_cdf_at(rough.ravel(), 12 * self.sd)

    def without_gaps(self) -> "Mixture":
        """Far-apart centres drawn close, which keeps the integral and spares their digits."""
        order = np.argsort(self.centres, axis=1)
        ordered = np.take_along_axis(self.centres, order, axis=1)
        gaps = np.minimum(np.diff(ordered, prepend=ordered[:, :1]), 20 * self.sd)
        return Mixture(
            np.take_along_axis(self.weights, order, axis=1), gaps.cumsum(axis=1), self.sd
        )

    def lattice_size(self) -> float:
        """About how many weights `on_lattice` returns."""
        return len(self.weights) * self._nodes_per_target

    @cached_property
    def _nodes_per_target(self) -> float:
        span = float(np.ptp(self.centres)) / self.sd * STEPS_PER_SD
        if span > _MANY_NODES:
            stretches = np.unique(np.floor(self._live_centres / (16 * self.sd)))
            span = min(span, len(stretches) * 3 * TAIL_STEPS)
        return span + 2 * TAIL_STEPS

    @cached_property
    def _live_centres(self) -> Floats:
        """Weightless components move onto a real one, so that they need no nodes of their own."""
        size = np.abs(self.weights)
        if len(self.centres) == 1:
            size = size.max(axis=0, keepdims=True)
        return np.where(size > 1e-15, self.centres, self.centres.flat[size.argmax()])

    def on_lattice(self) -> "Mixture":
        """The same density, to 1e-6 of its peak, from evenly spaced centres that cover its tails.

        The lattice skips long empty stretches of t.
        """
        centres = self._live_centres
        sd = max(self.sd, float(np.abs(centres).max()) * 1e-13)
        axis = Axis.covering(centres.ravel(), sd / STEPS_PER_SD, 1)
        cells = np.arange(axis.count) if axis.occupied is None else axis.occupied
        margin = TAIL_STEPS + len(_STENCIL)
        gaps = np.minimum(np.diff(cells), 2 * margin + 1).astype(np.intp)
        slots = margin + np.r_[0, gaps.cumsum()]
        steps = np.arange(slots[-1] + margin + 1)
        owner = np.searchsorted(slots + margin, steps)
        nodes = axis.start + (cells[owner] + (steps - slots[owner])) * axis.width

        cell, offset = axis.locate(centres)
        fraction = (offset + 1) / 2
        place = slots[cell] + len(steps) * np.arange(len(self.weights))[:, None]
        powers = np.zeros((len(_STENCIL), len(self.weights) * len(steps)))
        term = self.weights.copy()
        for sums in powers:
            np.add.at(sums, place.ravel(), term.ravel())
            term *= fraction
        shares = zip(_TO_STENCIL.T @ powers, _STENCIL, strict=True)
        weights = np.add.reduce([np.roll(share, shift) for share, shift in shares])
        return Mixture(weights.reshape(len(self.weights), -1), nodes[None], sd)
