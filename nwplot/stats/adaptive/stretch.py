"""The adaptive mean of rows with no break between them."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.adaptive.blend import Blend, Settings
from nwplot.stats.adaptive.curve_blend import CurveBlend
from nwplot.stats.adaptive.surface_blend import SurfaceBlend, pilot_noise, pilot_widths
from nwplot.stats.adaptive.warp import Warp
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.cell_noise import CELLS, Noise
from nwplot.stats.noise.serial import INDEPENDENT
from nwplot.stats.pooling import pooled, pooled_on_a_grid
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.thinning import thinned

SURFACE_CELLS = 1200
_WARP_RISK = 1.0
_MOST_SCORING_ROUNDS = 6
_SETTLED = 0.25  # the largest change of log-odds, where the outcome is still in doubt
_PLAIN_DEPENDENCE = 3.0
_CERTAIN = 12.0  # in log-odds
_MOST_LEVERAGE = 0.9  # a row that the curve passes through has no residual to scale up


class LeftOut(NamedTuple):
    """The rows, or a sample if they are very many and have three or more predictors."""

    rows: Cloud
    residuals: Floats  # t less the mean fitted without that row
    leverage: Floats


def is_sampled(cloud: Cloud) -> bool:
    """Cells would be too coarse in three or more dimensions, so a sample chooses the widths."""
    return len(cloud.x) > 2 and cloud.size > SURFACE_CELLS


class Stretch:
    def __init__(self, cloud: Cloud, outcomes: tuple[float, float] | None) -> None:
        """`outcomes` are the two values of t, if it is to be fitted on the log-odds."""
        p = len(cloud.x)
        self.cloud, self._outcomes = cloud, outcomes
        self._scored = thinned(cloud, SURFACE_CELLS) if is_sampled(cloud) else cloud
        if p == 1:
            cells = pooled(cloud, CELLS)
        elif p == 2 and cloud.size > SURFACE_CELLS:
            cells = pooled_on_a_grid(cloud, int(SURFACE_CELLS**0.5))
        else:
            cells = Merged.of_ties(self._scored)
        # Measured from here, a large offset in t costs no digits.
        self.origin = cells.cloud.t_centre if outcomes is None else outcomes[0]
        self.cells = replace(cells, cloud=replace(cells.cloud, t=cells.cloud.t - self.origin))
        self._blends: dict[Settings, Blend] = {}

    def blend(self, settings: Settings) -> Blend:
        """Of t less `origin`, or for a two-valued t of its log-odds."""
        if settings not in self._blends:
            self._blends[settings] = (self._on_log_odds if self._outcomes else self._best)(
                self.noise, settings
            )
        return self._blends[settings]

    @cached_property
    def noise(self) -> Noise:
        if len(self.cloud.x) == 1:
            return Noise.along(self.cells)
        return pilot_noise(self.cells, self._warps[-1], self._pilots[-1])

    @cached_property
    def _warps(self) -> list[Warp]:
        return Warp.choices(self.cells.cloud)

    @cached_property
    def _pilots(self) -> list[Floats]:
        return [pilot_widths(self.cells, warp) for warp in self._warps]

    def _best(self, noise: Noise, settings: Settings) -> Blend:
        blends: list[Blend]
        if len(self.cloud.x) == 1:
            ends = self.cloud.limits[:, 0]
            if len(noise.cells) == 1:
                ends = ends + max(1, 1e-6 * abs(ends[0])) * np.array([-0.5, 0.5])
            blends = [CurveBlend(noise, warp, settings, ends) for warp in self._warps]
        else:
            rows = (
                None
                if self._scored is self.cloud
                else replace(self.cloud, t=self.cloud.t - self.origin)
            )
            pilots = zip(self._warps, self._pilots, strict=True)
            blends = [SurfaceBlend(noise, warp, settings, pilot, rows) for warp, pilot in pilots]
        plain, warped = blends[0], blends[-1]
        return warped if warped.risk + _WARP_RISK < plain.risk else plain

    def _on_log_odds(self, noise: Noise, settings: Settings) -> Blend:
        """Fisher scoring: each round smooths η + (t − p) / p(1 − p), of variance 1 / n p(1 − p)."""
        cells, share = self.cells, self.cells.cloud.t / np.ptp(self._outcomes or ())
        # Zeros and ones say so little that a weak dependence is more likely a feature of the curve.
        serial = noise.serial
        if noise.dependence <= _PLAIN_DEPENDENCE:
            serial = replace(serial, spectrum=INDEPENDENT.spectrum)
        overall = (cells.weight @ share + 0.5) / (cells.weight.sum() + 1)
        start = (cells.count * share + 2 * overall) / (cells.count + 2)
        log_odds = np.log(start / (1 - start))
        for _ in range(_MOST_SCORING_ROUNDS):
            chance = probability(log_odds)
            spread = chance * (1 - chance)
            working = replace(
                cells, cloud=replace(cells.cloud, t=log_odds + (share - chance) / spread)
            )
            level = 1 / spread / (1 + noise.shared)  # a row's own part of its known variance
            blend = self._best(Noise(working, level, np.inf, noise.shared, serial), settings)
            earlier, log_odds = log_odds, blend.mean(cells.cloud.x).clip(-_CERTAIN, _CERTAIN)
            if np.abs(log_odds - earlier)[spread * cells.rows > 1].max(initial=0) < _SETTLED:
                break
        return blend

    def in_t(self, values: Floats) -> Floats:
        """From the blend's values."""
        if self._outcomes is None:
            return values + self.origin
        return np.asarray(self.origin + np.ptp(self._outcomes) * probability(values))

    def slope(self, blend: Blend, at: Columns) -> Floats:
        """(M, p): the derivative of the blend's values."""
        spans = np.ptp(self.cloud.limits, axis=0)
        steps = 1e-3 * np.minimum(blend.sigma_at(at), np.where(spans > 0, spans / 8, np.inf))
        slopes = []
        for axis, (x, step) in enumerate(zip(at, steps.T, strict=True)):
            step = np.maximum(step, 4 * np.spacing(np.abs(x)))
            low, high = ((*at[:axis], x + sign * step, *at[axis + 1 :]) for sign in (-1, 1))
            slopes.append((blend.mean(high) - blend.mean(low)) / (high[axis] - low[axis]))
        return np.column_stack(slopes)

    def cell_leverage(self, blend: Blend) -> Floats:
        cells = blend.cells
        influence = blend.local(self.cells.cloud.x).influence
        return (influence * cells.share * cells.merged.weight[cells.merged.label]).clip(0, 1)

    def left_out(self, blend: Blend) -> LeftOut:
        """Within a cell, the mean is taken to follow its tangent."""
        rows, cells = self._scored, self.cells
        fitted = blend.mean(cells.cloud.x)[cells.label]
        if len(cells) < len(rows) and len(rows.x) <= 2:
            slopes = self.slope(blend, cells.cloud.x).T
            for x, centres, slope in zip(rows.x, cells.cloud.x, slopes, strict=True):
                fitted += slope[cells.label] * (x - centres[cells.label])
        leverage = (self.cell_leverage(blend) / cells.weight)[cells.label]
        if rows.row_weights is not None:
            leverage *= rows.row_weights
        np.minimum(leverage, _MOST_LEVERAGE, out=leverage)
        return LeftOut(rows, (rows.t - self.in_t(fitted)) / (1 - leverage), leverage)

    def kernel(self, blend: Blend, at: Columns, rows: Indices) -> Floats:
        """The shares in the blend of some of the cloud's points."""
        shares = blend.kernel(at)
        weights = self.cloud.point_weights[rows]
        if (merged := blend.all_rows) is not None:
            return shares[:, merged.label[rows]] * weights / merged.weight[merged.label[rows]]
        cell = self.cells.label[rows]
        within = blend.cells.share[cell] * weights / self.cells.weight[cell]
        return shares[:, blend.cells.merged.label[cell]] * within


def probability(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-100, 100))))
