"""The adaptive p(t|x): a mass on each bound, and a body with a local centre, scale and shape."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.progress import progress
from nwplot.stats.adaptive.mean import AdaptiveMean
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.body import Body
from nwplot.stats.distribution.location_scale import Curve, FitCurve, Function
from nwplot.stats.distribution.residual_rows import ResidualRows
from nwplot.stats.distribution.slices import Slices
from nwplot.stats.sums.cloud import Columns, blocks

_FEWEST_ON_A_BOUND = 3  # for it to have a mass of its own
_BLOCK = 512
_DOUBT = 0.8


@dataclass(frozen=True, eq=False)
class AdaptiveDistribution:
    curve: Curve  # the model's mean
    bounds: Bounds
    fit_curve: FitCurve = (
        AdaptiveMean  # for the scale and the masses on the bounds
    )
    given_sigma_t: float | None = None
    may_move: bool = True  # whether the centre may leave the mean, where another is steadier

    @property
    def sigma_t(self) -> float:
        return self.given_sigma_t or self._body.sigma_t

    def density(self, at: Columns, t: Floats) -> Floats:
        """Of the body alone: a mass on a bound has none."""
        return self._each(at, len(t), lambda slices: slices.density(t))

    def cdf(self, at: Columns, t: Floats) -> Floats:
        return self._each(at, len(t), lambda slices: slices.cdf(t))

    def quantile(self, at: Columns, q: Floats) -> Floats:
        return self._each(at, len(q), lambda slices: slices.quantile(q))

    def sd(self, at: Columns) -> Floats:
        return self._each(at, 1, Slices.sd)[:, 0]

    def integral(self, at: Columns) -> Floats:
        return self._each(at, 1, Slices.integral)[:, 0]

    def hdr(self, at: Columns, level: float) -> list[Floats]:
        return [region for slices in self._blocks(at) for region in slices.hdr(level)]

    def modes(self, at: Columns) -> list[Floats]:
        return [peaks for slices in self._blocks(at) for peaks in slices.modes()]

    def prediction(self, at: Columns, level: float) -> tuple[Floats, Floats]:
        if self._rows.cloud.size < 3:
            return np.full(len(at[0]), np.nan), np.full(len(at[0]), np.nan)
        lower, upper = self.quantile(at, np.array([1 - level, 1 + level]) / 2).T
        return lower, upper

    @cached_property
    def _rows(self) -> ResidualRows:
        return ResidualRows.of(self.curve.left_out, self.bounds)

    @property
    def _widening(self) -> float:
        """Residuals understate new errors, since the curve was chosen to fit them.

        The shortfall grows with the curve's variance, which correlated noise raises too.
        """
        leverage = self._rows.freedom / self._rows.cloud.size
        return math.sqrt(1 + min(_DOUBT * leverage * (1 + self.curve.dependence), 1))

    @cached_property
    def _on_bounds(self) -> list[Mask]:
        """The rows that make up the mass on each bound."""
        cloud = self._rows.cloud
        masks = [cloud.t == bound for bound in self.bounds]
        if (masks[0] | masks[1]).all():
            return masks
        return [on & (cloud.renumbered(on).size >= _FEWEST_ON_A_BOUND) for on in masks]

    @cached_property
    def _mass_curves(self) -> list[Function | None]:
        cloud = self._rows.cloud
        return [
            self.fit_curve(replace(cloud, t=on.astype(float))).mean if on.any() else None
            for on in self._on_bounds
        ]

    def _masses(self, at: Columns) -> Floats:
        """(M, 2): the probability that t is on the lower bound, and on the upper."""
        (on_low, on_high), (low, high) = self._on_bounds, self.bounds
        if on_low.any() and on_high.any() and (on_low | on_high).all():
            event = np.clip((self.curve.mean(at) - low) / (high - low), 0, 1)
            return np.column_stack([1 - event, event])
        curves = [curve(at) if curve else np.zeros(len(at[0])) for curve in self._mass_curves]
        masses = np.clip(np.column_stack(curves), 0, 1)
        return np.asarray(masses / np.maximum(masses.sum(axis=1, keepdims=True), 1))

    @cached_property
    def _body(self) -> Body:
        rows, step, (low, high) = self._rows, self._rows.rounding, self.bounds
        on_low, on_high = self._on_bounds
        between = ~(on_low | on_high)
        # With no row between the bounds, the body has no mass and any will do.
        is_partial = between.any() and not between.all()
        if is_partial:
            rows = rows.only(between)
            # What rounds to a bound is part of the mass there.
            low = min(low + step / 2 * on_low.any(), rows.cloud.t.min())
            high = max(high - step / 2 * on_high.any(), rows.cloud.t.max())
        return Body.fit(
            rows,
            None if is_partial else self.curve.mean,
            Bounds(low, high),
            self.fit_curve,
            self.given_sigma_t,
            self.may_move,
            self._widening,
        )

    def _blocks(self, at: Columns) -> Iterator[Slices]:
        count = len(at[0])
        with progress("p(t|x)", count) as advance:
            for many in blocks(count, 64 * _BLOCK):
                points = tuple(x[many] for x in at)
                masses, frames = self._masses(points), self._body.frames(points)
                for few in blocks(len(masses), _BLOCK):
                    table = self._body.shape.table(tuple(x[few] for x in points))
                    centre, scale = frames[few].T[:, :, None]
                    yield Slices(self._body, table, centre, scale, self.bounds, masses[few])
                advance(len(masses))

    def _each(self, at: Columns, width: int, read: Callable[[Slices], Floats]) -> Floats:
        if not len(at[0]) or not width:
            return np.empty((len(at[0]), width))
        return np.vstack([read(slices) for slices in self._blocks(at)])
