"""The adaptive mean, with its slope, weights and confidence band. See docs/adaptive.md."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from nwplot.arrays import Floats, Indices, median
from nwplot.stats.adaptive.blend import Blend, Settings
from nwplot.stats.adaptive.stretch import LeftOut, Stretch, is_sampled, probability
from nwplot.stats.bands.estimate import Estimate, simultaneous_tail, wilson_limits
from nwplot.stats.leave_one_out import Diagnostics
from nwplot.stats.sums.cloud import Cloud, Columns, blocks
from nwplot.stats.sums.domain import Domain

_POINTS_AT_ONCE = 1 << 16
_TRIALS_A_ROW = 0.25  # of the support: about what a local line makes of it at an end
_VAGUE_LOG_ODDS = 2.0  # the standard error past which Wilson's limits take over
_FEWEST_TRIALS = 10  # fewer rows may have two values by chance
# Chosen from the data, a curve has more ways to go wrong somewhere than its degrees of freedom.
_CHOSEN_FREEDOM = 5
_CHOSEN_WEIGHTS = 1.15  # on the standard error of log-odds, whose weights come from the fit itself


class AdaptiveMean:
    """Nothing is computed until it is asked for."""

    def __init__(self, cloud: Cloud, *, degree: int | None = None, smooth: float = 1.0) -> None:
        self._cloud = cloud
        self._alone = Settings(degree)
        self._settings = Settings(degree, smooth)

    @staticmethod
    def smooth_alike(means: Sequence["AdaptiveMean"]) -> None:
        """Draw the widths of several groups together. Call it before any of them is used."""
        usual_width = partial(_usual_width, tuple(means))
        for mean in means if len(means) > 1 else ():
            mean._settings = replace(mean._settings, usual_width=usual_width)

    def mean(self, at: Columns) -> Floats:
        return self._at(at, lambda stretch, blend, at: stretch.in_t(blend.mean(at)))

    def slope(self, at: Columns) -> Floats:
        """(M, p)."""
        return np.asarray(self._at(at, Stretch.slope) * self._link_slope(at)[:, None])

    def sigma_at(self, at: Columns) -> Floats:
        """(M, p)."""
        return self._at(at, _sigma_at)

    @cached_property
    def sigma(self) -> Floats:
        """Each predictor's median width over the rows."""
        widths = np.concatenate([b.sigma_at(s.cells.cloud.x) for s, b in self._blends])
        rows = np.concatenate([stretch.cells.count for stretch in self._stretches])
        return median(widths, rows)

    def support(self, at: Columns) -> Floats:
        """About how many rows lie within the local width, whatever their weights."""
        return self._at(at, lambda _, blend, at: blend.support(at))

    def kernel(self, at: Columns, rows: Indices | None = None) -> Floats:
        """The rows' weights in the mean; for a two-valued t, in its linearised log-odds."""
        wanted = np.arange(len(self._cloud)) if rows is None else rows

        def shares(stretch: Stretch, blend: Blend, at: Columns) -> Floats:
            own = stretch.cloud.rows(slice(None))
            place = np.searchsorted(own, wanted).clip(max=len(own) - 1)
            return np.where(own[place] == wanted, stretch.kernel(blend, at, place), 0)

        return self._at(at, shares)

    def estimate(self, at: Columns) -> Estimate:
        on_link = self._on_link(at)
        se = on_link.se * self._link_slope(at)
        return Estimate(
            self.mean(at),
            se if self._outcomes is None else np.minimum(se, np.ptp(self._outcomes) / 2),
            on_link.freedom,
        )

    def confidence(self, at: Columns, tail: float) -> tuple[Floats, Floats]:
        """For a two-valued t, the limits are set on the log-odds and so stay between its values."""
        if self._outcomes is None:
            return self.estimate(at).limits(tail)
        # Among rows of one outcome the log-odds have no error bound, but the probability has.
        low, span = self._outcomes[0], np.ptp(self._outcomes)
        log_odds = self._on_link(at)
        trials = self.support(at) * _TRIALS_A_ROW / self.dependence
        wilson = np.array(wilson_limits(probability(log_odds.centre), trials, tail))
        sure = 1 / (1 + (log_odds.se / _VAGUE_LOG_ODDS) ** 4)
        limits = sure * probability(np.array(log_odds.limits(tail))) + (1 - sure) * wilson
        lower, upper = low + span * limits
        return lower, upper

    @property
    def dependence(self) -> float:
        """How many times serial noise raises the mean's variance."""
        return max(stretch.noise.dependence for stretch in self._stretches)

    def simultaneous_tail(self, level: float) -> float:
        p = len(self._cloud.x)
        return simultaneous_tail(level, _CHOSEN_FREEDOM * p**2 * self._freedom, p, self._cloud.size)

    @cached_property
    def left_out(self) -> LeftOut:
        parts = [stretch.left_out(blend) for stretch, blend in self._blends]
        if len(parts) == 1:
            return parts[0]

        def joined(name: str) -> Floats | None:
            columns = [getattr(part.rows, name) for part in parts]
            return None if any(c is None for c in columns) else np.concatenate(columns, axis=-1)

        x = np.concatenate([part.rows.x for part in parts], axis=1)
        t = np.concatenate([part.rows.t for part in parts])
        return LeftOut(
            Cloud(tuple(x), t, joined("weights"), joined("counts"), self._cloud.domain),
            np.concatenate([part.residuals for part in parts]),
            np.concatenate([part.leverage for part in parts]),
        )

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """The widths are taken as given, so the error is a little optimistic."""
        rows, residuals = self.left_out.rows, self.left_out.residuals
        if rows.size < 2:
            return Diagnostics(math.nan, math.nan, self._freedom)
        error = float(np.average(residuals**2, weights=rows.weights))
        total = float(np.cov(rows.t, aweights=rows.weights, ddof=0))
        return Diagnostics(error, 1 - error / total if total else math.nan, self._freedom)

    @cached_property
    def _freedom(self) -> float:
        return sum(
            float(stretch.cell_leverage(blend).sum()) * stretch.cloud.size / stretch.cells.rows
            for stretch, blend in self._blends
        )

    @cached_property
    def _outcomes(self) -> tuple[float, float] | None:
        """The two values of a t that is to be fitted on the log-odds.

        A sample's log-odds do not serve a fit of all the rows.
        """
        cloud, t = self._cloud, self._cloud.t
        if is_sampled(cloud) or cloud.size < _FEWEST_TRIALS or len(np.unique(t[:99])) > 2:
            return None
        low, high = float(t.min()), float(t.max())
        return (low, high) if low < high and ((t == low) | (t == high)).all() else None

    def _link_slope(self, at: Columns) -> Floats:
        if self._outcomes is None:
            return np.ones(len(at[0]))
        (low, high), mean = self._outcomes, self.mean(at)
        return np.asarray((mean - low) * (high - mean) / (high - low))

    def _on_link(self, at: Columns) -> Estimate:
        def columns(_: Stretch, blend: Blend, at: Columns) -> Floats:
            freedom = np.full(len(at[0]), blend.cells.noise.freedom)
            se = blend.standard_error(at) * np.sign(freedom)  # NaN if nothing is known of the noise
            return np.column_stack([blend.mean(at), se, freedom])

        centre, se, freedom = self._at(at, columns).T
        if self._settings.usual_width is not None:
            # Being smoothed like the other groups may hide a feature of this one.
            alone = self._at(at, _value, replace(self._settings, usual_width=None))
            se = np.hypot(se, centre - alone)
        return Estimate(centre, se * (_CHOSEN_WEIGHTS if self._outcomes else 1), freedom)

    @cached_property
    def _stretches(self) -> list[Stretch]:
        cloud = self._cloud
        sides = (
            [replace(side, domain=Domain(gradings=cloud.domain.gradings)) for side in cloud.sides]
            if cloud.domain.breaks
            else [cloud]
        )
        return [Stretch(side, self._outcomes) for side in sides]

    @property
    def _blends(self) -> list[tuple[Stretch, Blend]]:
        return [(stretch, stretch.blend(self._settings)) for stretch in self._stretches]

    def _at(
        self,
        at: Columns,
        read: Callable[[Stretch, Blend, Columns], Floats],
        settings: Settings | None = None,
    ) -> Floats:
        """Each point is read from the stretch that it lies in."""
        cloud, count = self._cloud, len(at[0])
        if not count:
            return self._at(tuple(x[:1] for x in cloud.x), read, settings)[:0]
        side = cloud.side(at[0]) if cloud.domain.breaks else np.zeros(count, dtype=np.intp)
        at = cloud.folded(at) if cloud.domain.breaks else at
        order, parts = np.argsort(side, kind="stable"), []
        for number, stretch in enumerate(self._stretches):
            inside = np.flatnonzero(side == number)
            for some in blocks(len(inside), _POINTS_AT_ONCE):
                points = tuple(x[inside[some]] for x in at)
                parts.append(read(stretch, stretch.blend(settings or self._settings), points))
        values = np.empty((count, *parts[0].shape[1:]))
        values[order] = np.concatenate(parts)
        return values


def _value(_: Stretch, blend: Blend, at: Columns) -> Floats:
    return blend.mean(at)


def _sigma_at(_: Stretch, blend: Blend, at: Columns) -> Floats:
    return blend.sigma_at(at)


def _usual_width(means: Sequence[AdaptiveMean], at: Columns) -> Floats:
    """The geometric mean of the widths that the groups would choose alone."""
    logs = [np.log(mean._at(at, _sigma_at, mean._alone)) for mean in means]
    sizes = [math.sqrt(mean._cloud.size) for mean in means]
    return np.asarray(np.exp(np.average(logs, axis=0, weights=sizes)))
