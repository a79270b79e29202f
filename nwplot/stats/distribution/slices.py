"""The adaptive p(t|x) at some points, and what is read from it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.body import Body
from nwplot.stats.distribution.shape import squeezed, stretch, stretched
from nwplot.stats.distribution.table import LOWEST_MODE, NO_HEIGHT, Table, height_holding


@dataclass(frozen=True, eq=False)
class Slices:
    """Results have a row for each of the M points."""

    body: Body
    shape: Table  # of y = squeezed(z), before the body is cut off at its limits
    centre: Floats  # (M, 1)
    scale: Floats  # (M, 1)
    bounds: Bounds
    on_bounds: Floats  # (M, 2): the mass on each

    def cdf(self, t: Floats) -> Floats:
        low, high = self.on_bounds.T[:, :, None]
        below = low * (t >= self.bounds.low) + high * (t >= self.bounds.high)
        return np.minimum(below + self._body_below(self.shape.cdf(self._to_y(t))), 1)

    def density(self, t: Floats) -> Floats:
        y, inside = self._to_y(t), self.body.limits.clip(t) == t
        return self.shape.density(y) * self._rate(t, y) * inside * self._gain

    def quantile(self, q: Floats) -> Floats:
        (low, high), (under, inside) = self.on_bounds.T[:, :, None], self._cut
        level = np.clip(q - low, 0, self._share) / np.maximum(self._share, NO_HEIGHT)
        t = self._to_t(self.shape.quantile(under + level * inside))
        return np.where(q <= low, self.bounds.low, np.where(q > 1 - high, self.bounds.high, t))

    def sd(self) -> Floats:
        nodes = self.shape.nodes
        t = np.hstack([self._to_t((nodes[1:] + nodes[:-1]) / 2), self._bound_places])
        masses = np.hstack([np.diff(self._table.below), self.on_bounds])
        t -= (masses * t).sum(axis=1, keepdims=True)
        return np.asarray(np.sqrt((masses * t**2).sum(axis=1, keepdims=True)))

    def integral(self) -> Floats:
        """Exact, by the midpoint rule: in y, the density is linear between nodes."""
        edges = np.clip(self.shape.nodes, *self._ends.T[:, :, None])
        masses = self.shape.density((edges[:, 1:] + edges[:, :-1]) / 2) * np.diff(edges)
        return np.hstack([masses * self._gain, self.on_bounds]).sum(axis=1, keepdims=True)

    def hdr(self, level: float) -> list[Floats]:
        def bounds_above(log_height: Floats) -> Floats:
            return self.on_bounds * (self._bound_heights > np.exp(log_height)[:, None])

        log_height = height_holding(
            level,
            np.maximum(self._table.heights.max(axis=1), self._bound_heights.max(axis=1)),
            lambda height: self._table.mass_above(height) + bounds_above(height).sum(axis=1),
        )
        regions = zip(self._table.region_above(log_height), bounds_above(log_height), strict=True)
        return [
            self._with_bounds(self._to_t(y, row), *masses)
            for row, (y, masses) in enumerate(regions)
        ]

    def modes(self) -> list[Floats]:
        """A bound is a mode if it is higher than the body beside it, where it hides any peak."""
        heights, places = self._bound_heights, np.array(self.bounds)
        top = np.maximum(self._table.heights.max(axis=1), heights.max(axis=1))
        beside = self.density(self._bound_places[0] + np.array([1, -1]) * self._bound_width)
        are_modes = (heights >= LOWEST_MODE * top[:, None]) & (heights > beside)
        found = []
        for row, y in enumerate(self._table.modes(top)):
            peaks, ends = self._to_t(y, row), places[are_modes[row]]
            clear = (np.abs(peaks[:, None] - ends) > 1.5 * self._bound_width).all(axis=1)
            found.append(np.sort(np.r_[peaks[clear], ends]))
        return found

    def _with_bounds(self, region: Floats, on_low: float, on_high: float) -> Floats:
        """Add bounds that hold mass to a region, joining them to an interval right beside them."""
        low, high = self.bounds
        if on_low and len(region) and region[0, 0] < low + self._bound_width:
            region[0, 0] = low
        elif on_low:
            region = np.vstack([[low, low], region])
        if on_high and len(region) and region[-1, 1] > max(high - self._bound_width, low):
            region[-1, 1] = high
        elif on_high:
            region = np.vstack([region, [high, high]])
        return region

    @property
    def _bound_width(self) -> float:
        """For regions and modes, a mass on a bound counts as a peak this wide."""
        width = self.body.rounding or math.sqrt(2 * math.pi) * self.body.sigma_t
        return min(width, (self.bounds.high - self.bounds.low) / 2)

    @property
    def _bound_heights(self) -> Floats:
        return self.on_bounds / self._bound_width

    @property
    def _bound_places(self) -> Floats:
        """(M, 2), with a finite stand-in for a missing bound."""
        places = np.where(np.isfinite(self.bounds), self.bounds, self.body.limits)
        return np.broadcast_to(places, self.on_bounds.shape)

    def _to_y(self, t: Floats) -> Floats:
        g = self.body.link.forward(self.body.limits.clip(t))
        return squeezed((g - self.centre) / self.scale)

    def _to_t(self, y: Floats, row: int | slice = slice(None)) -> Floats:
        g = self.centre[row] + self.scale[row] * stretched(y)
        return self.body.limits.clip(self.body.link.inverse(g))

    def _rate(self, t: Floats, y: Floats) -> Floats:
        """dy/dt."""
        return self.body.link.slope(self.body.limits.clip(t)) / (self.scale * stretch(y))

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
        return np.maximum(1 - self.on_bounds.sum(axis=1, keepdims=True), 0)

    @property
    def _gain(self) -> Floats:
        return self._share / self._cut[1]

    def _body_below(self, shape_below: Floats) -> Floats:
        return np.clip((shape_below - self._cut[0]) * self._gain, 0, self._share)

    @cached_property
    def _table(self) -> Table:
        """The body on the shape's nodes."""
        y, step = self.shape.nodes, self.shape.step
        masses = self.shape.masses * ((self._ends[:, :1] <= y) & (y <= self._ends[:, 1:]))
        masses *= self._gain
        heights = np.maximum(masses * self._rate(self._to_t(y), y) / step, NO_HEIGHT)
        return Table(y, step, masses, self._body_below(self.shape.below), heights)
