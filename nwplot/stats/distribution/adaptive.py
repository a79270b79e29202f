"""The adaptive p(t|x): heaps on single values, and a body with a local centre, scale and shape."""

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
from nwplot.stats.distribution.centre_and_scale import FitMean, FittedMean
from nwplot.stats.distribution.residual_rows import ResidualRows
from nwplot.stats.distribution.slices import Slices
from nwplot.stats.sums.cloud import Columns, blocks

_BLOCK = 512
# In variances of the curve: how far fitted residuals' variance falls short of new errors'.
_SHORTFALL = 3.0


@dataclass(frozen=True, eq=False)
class AdaptiveDistribution:
    curve: FittedMean  # the model's mean
    bounds: Bounds
    fit_curve: FitMean = AdaptiveMean  # for the scale and the heaps' masses
    given_sigma_t: float | None = None
    made_up: float = 2.0  # how much of _SHORTFALL leaving each row out has made up for

    @property
    def sigma_t(self) -> float:
        return self.given_sigma_t or self._body.sigma_t

    def density(self, at: Columns, t: Floats) -> Floats:
        """Of the body alone: a heap has none."""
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
        shortfall = self._rows.leverage * (
            _SHORTFALL * max(self.curve.dependence, 1) - self.made_up
        )
        return math.sqrt(1 + min(shortfall, 1))

    @cached_property
    def _heap_curves(self) -> list[FittedMean]:
        cloud = self._rows.cloud
        return [self.fit_curve(replace(cloud, t=1.0 * (cloud.t == t))) for t in self._rows.heaps]

    @cached_property
    def _in_body(self) -> Mask:
        return ~np.isin(self._rows.cloud.t, self._rows.heaps)

    def _on_heaps(self, at: Columns) -> Floats:
        """(M, heaps): the probability of each."""
        heaps, has_body = self._rows.heaps, self._in_body.any()
        if len(heaps) == 2 and not has_body:
            event = np.clip((self.curve.mean(at) - heaps[0]) / np.ptp(heaps), 0, 1)
            return np.column_stack([1 - event, event])
        masses = np.reshape([curve.mean(at) for curve in self._heap_curves], (-1, len(at[0]))).T
        masses = masses.clip(0, 1)
        total = masses.sum(axis=1, keepdims=True)
        return np.asarray(masses / (np.maximum(total, 1) if has_body else total))

    @cached_property
    def _body(self) -> Body:
        rows, (low, high) = self._rows, self.bounds
        # With all rows on heaps, the body has no mass and any will do.
        is_partial = self._in_body.any() and not self._in_body.all()
        if is_partial:
            rows, half_step = rows.only(self._in_body), rows.rounding / 2
            # What rounds to a bound is part of the heap there.
            low = min(low + half_step * (low in rows.heaps), rows.cloud.t.min())
            high = max(high - half_step * (high in rows.heaps), rows.cloud.t.max())
        mean = None if is_partial else self.curve.mean
        return Body.fit(
            rows, mean, Bounds(low, high), self.fit_curve, self.given_sigma_t, self._widening
        )

    def _blocks(self, at: Columns) -> Iterator[Slices]:
        count = len(at[0])
        with progress("p(t|x)", count) as advance:
            for many in blocks(count, 64 * _BLOCK):
                points = tuple(x[many] for x in at)
                masses, frames = self._on_heaps(points), self._body.frames(points)
                for few in blocks(len(masses), _BLOCK):
                    table = self._body.shape.table(tuple(x[few] for x in points))
                    centre, scale = frames[few].T[:, :, None]
                    yield Slices(self._body, table, centre, scale, self._rows.heaps, masses[few])
                advance(len(masses))

    def _each(self, at: Columns, width: int, read: Callable[[Slices], Floats]) -> Floats:
        if not len(at[0]) or not width:
            return np.empty((len(at[0]), width))
        return np.vstack([read(slices) for slices in self._blocks(at)])
