"""The adaptive p(t|x) at some points, and what is read from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.distribution.body import Body
from nwplot.stats.distribution.reflection import reflected
from nwplot.stats.distribution.shape import dz_dy, squeezed, unsqueezed
from nwplot.stats.distribution.tabulated import (
    LOWEST_MODE,
    NO_HEIGHT,
    DensityTable,
    Tabulated,
    height_holding,
)

_SD_STRIDE = 10  # nodes to a class; grouping adds under 0.1% to the sd
_SHALLOWEST_DIP = 0.9  # between two modes, as a share of the lower


@dataclass(frozen=True, eq=False)
class Slices:
    """Results have a row for each of the M points."""

    body: Body
    unbounded: Tabulated  # of y = squeezed(z)
    centre: Floats  # (M, 1)
    scale: Floats  # (M, 1)
    heaps: Floats  # the values of t that have a mass of their own, in rising order
    on_heaps: Floats  # (M, heaps): those masses

    @cached_property
    def shape(self) -> Tabulated:
        """It holds only between the body's limits."""
        return reflected(self.unbounded, self._ends)

    def cdf(self, t: Floats) -> Floats:
        below = self.on_heaps @ (self.heaps[:, None] <= t)
        return np.minimum(below + self._body_cdf(t), 1)

    def density(self, t: Floats) -> Floats:
        y, inside = self._to_y(t), self.body.limits.clip(t) == t
        return np.where(inside, self.shape.density(y) * self._rate(t, y) * self._gain, 0)

    def quantile(self, q: Floats) -> Floats:
        # Each heap takes a stretch of the levels, and moves the body's levels above it along.
        masses, (under, inside) = self.on_heaps, self._cut
        starts = self._body_cdf(self.heaps)
        starts += masses.cumsum(axis=1) - masses
        into = q - starts[:, :, None]
        level = (q - into.clip(0, masses[:, :, None]).sum(axis=1)).clip(0, self._share)
        t = self._to_t(self.shape.quantile(under + level / (self._share + NO_HEIGHT) * inside))
        for number, heap in enumerate(self.heaps):
            t[(into[:, number] > 0) & (into[:, number] <= masses[:, number, None] + 1e-12)] = heap
        return t

    def sd(self) -> Floats:
        nodes = np.arange(0, len(self.shape.nodes), _SD_STRIDE)
        y, below = self.shape.nodes[nodes], self.shape.below[self.shape.each_row, nodes]
        middles = self._to_t((y[1:] + y[:-1]) / 2)
        t = np.hstack([middles, np.broadcast_to(self.heaps, self.on_heaps.shape)])
        masses = np.hstack([np.diff(self._body_below(below)), self.on_heaps])
        t -= np.vecdot(masses, t)[:, None]
        return np.asarray(np.sqrt(np.vecdot(masses, t**2))[:, None])

    def integral(self) -> Floats:
        """Exact, by the midpoint rule: in y, the density is linear between nodes."""
        edges = np.clip(self.shape.nodes, *self._ends.T[:, :, None])
        masses = self.shape.density((edges[:, 1:] + edges[:, :-1]) / 2) * np.diff(edges)
        return np.asarray(masses.sum(axis=1, keepdims=True) * self._gain + 1 - self._share)

    def hdr(self, level: float) -> list[Floats]:
        def are_above(log_height: Floats) -> Mask:
            return np.asarray(self._heap_heights > np.exp(log_height)[:, None])

        def mass_above(log_height: Floats) -> Floats:
            on_heaps = (self.on_heaps * are_above(log_height)).sum(axis=1)
            return np.asarray(self._table.mass_above(log_height) + on_heaps)

        log_height = height_holding(level, self._top, mass_above)
        regions = zip(self._table.region_above(log_height), are_above(log_height), strict=True)
        return [
            self._joined(self._to_t(y, row), self.heaps[inside])
            for row, (y, inside) in enumerate(regions)
        ]

    def modes(self) -> list[Floats]:
        """A heap is a mode if it is higher than the body beside it, where it hides any peak."""
        width, heights = self._heap_width, self._heap_heights
        beside = np.maximum(self.density(self.heaps - width), self.density(self.heaps + width))
        are_modes = (heights >= LOWEST_MODE * self._top[:, None]) & (heights > beside)
        found = []
        for row, y in enumerate(self._table.modes(self._top)):
            peaks, heaps = self._to_t(self._distinct(y, row), row), self.heaps[are_modes[row]]
            clear = (np.abs(peaks[:, None] - heaps) > 1.5 * width).all(axis=1)
            found.append(np.sort(np.r_[peaks[clear], heaps]))
        return found

    def _distinct(self, peaks: Floats, row: int) -> Floats:
        """Those that a clear dip parts from every higher one."""
        if len(peaks) < 2:
            return peaks
        heights = self._table.heights[row]
        nodes = np.rint((peaks - self.shape.nodes[0]) / self.shape.step).astype(int)

        def is_distinct(node: int) -> bool:
            higher = nodes[heights[nodes] > heights[node]]
            dips = (heights[min(node, other) : max(node, other) + 1].min() for other in higher)
            return all(dip < _SHALLOWEST_DIP * heights[node] for dip in dips)

        return peaks[[is_distinct(node) for node in nodes]]

    def _joined(self, region: Floats, heaps: Floats) -> Floats:
        """A region with some heaps, each joined to any interval less than a rounding step away."""
        beside = 0.99 * min(self.body.rounding, self._heap_width)
        for heap in heaps:
            before = region[:, 1] < heap - beside
            after = region[:, 0] > heap + beside
            ends = np.append(region[~before & ~after], heap)
            region = np.vstack([region[before], [ends.min(), ends.max()], region[after]])
        return region

    @property
    def _heap_width(self) -> float:
        """For regions and modes, a heap counts as a peak this wide."""
        width = max(self.body.rounding, self.body.sigma_t / 2)
        return float(np.diff(self.heaps).min(initial=width))

    @cached_property
    def _heap_heights(self) -> Floats:
        return self.on_heaps / self._heap_width

    @cached_property
    def _top(self) -> Floats:
        return np.asarray(np.hstack([self._table.heights, self._heap_heights]).max(axis=1))

    def _to_y(self, t: Floats) -> Floats:
        g = self.body.link.forward(self.body.limits.clip(t))
        return squeezed((g - self.centre) / self.scale)

    def _to_t(self, y: Floats, row: int | slice = slice(None)) -> Floats:
        g = self.centre[row] + self.scale[row] * unsqueezed(y)
        return self.body.limits.clip(self.body.link.inverse(g))

    def _rate(self, t: Floats, y: Floats) -> Floats:
        """dy/dt."""
        return self.body.link.slope(self.body.limits.clip(t)) / (self.scale * dz_dy(y))

    @cached_property
    def _ends(self) -> Floats:
        return self._to_y(np.array(self.body.limits))

    @cached_property
    def _cut(self) -> tuple[Floats, Floats]:
        """The shape's mass below the body's limits, and that between them."""
        below = self.shape.cdf(self._ends)
        return below[:, :1], np.maximum(np.diff(below), 1e-15)

    @cached_property
    def _share(self) -> Floats:
        """The body's mass."""
        return np.asarray(1 - self.on_heaps.sum(axis=1, keepdims=True)).clip(0)

    @property
    def _gain(self) -> Floats:
        return self._share / self._cut[1]

    def _body_cdf(self, t: Floats) -> Floats:
        """It is complete at the upper limit, even if the cut has left next to nothing."""
        below = self._body_below(self.shape.cdf(self._to_y(t)))
        return np.where(t >= self.body.limits.high, self._share, below)

    def _body_below(self, shape_below: Floats) -> Floats:
        return np.clip((shape_below - self._cut[0]) * self._gain, 0, self._share)

    @cached_property
    def _table(self) -> DensityTable:
        """The body on the shape's nodes."""
        y, step, (low, high) = self.shape.nodes, self.shape.step, self._ends.T[:, :, None]
        every = self.shape.each_row, np.arange(len(y))
        masses = self.shape.masses[every] * ((low <= y) & (y <= high)) * self._gain
        heights = np.maximum(masses * self._rate(self._to_t(y), y) / step, NO_HEIGHT)
        return DensityTable(y, step, masses, self._body_below(self.shape.below[every]), heights)
