"""The fitted model as users see it: in the data's own units, over either model."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats, Mask, median
from nwplot.errors import NwplotError, OptionError
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.scales.cyclic import wrapped
from nwplot.stats.bands.estimate import Estimate
from nwplot.stats.bands.kinds import band_named
from nwplot.stats.bandwidth import Bandwidth
from nwplot.stats.bounds import whole_limits
from nwplot.stats.leave_one_out import Diagnostics
from nwplot.stats.model_options import ADAPTIVE, ModelOptions, SigmaLike
from nwplot.stats.pool import Pool
from nwplot.stats.select.rules import Criterion
from nwplot.stats.sums.cloud import Columns
from nwplot.stats.textbook import Textbook
from nwplot.stats.validate import (
    level_from,
    points_from,
    probabilities_from,
    rows_from,
    values_from,
)


class Jump(NamedTuple):
    """The mean on the right of a break less that on its left, with a confidence interval."""

    at: float
    jump: float
    se: float
    lower: float
    upper: float


def grid_between(scales: Sequence[Scale], ends: Floats, steps: int) -> list[Floats]:
    pairs = zip(scales, ends, strict=True)
    return [scale.grid(low, high, steps if high > low else 1) for scale, (low, high) in pairs]


class Fit:
    """An immutable, lazy kernel regression, as `nwplot.fit` returns it.

    `at` is (M,) for one predictor, otherwise (M, p). A missing point gives NaN.

    >>> import nwplot
    >>> fit = nwplot.fit([0, 1, 2], [0, 3, 6], sigma=1, degree=1)
    >>> fit.mean([0.5, None]).round(6)
    array([1.5, nan])
    """

    def __init__(
        self,
        sample: Sample,
        sigma: SigmaLike = ADAPTIVE,
        sigma_t: float | str = "auto",
        degree: int | None = None,
        smooth: float = 1,
        pool: Pool | None = None,
    ) -> None:
        self._sample = sample
        self._options = options = ModelOptions(sigma, sigma_t, degree, smooth)
        self._pool = pool or Pool([sample])
        self._x_scales, self._t_scale = sample.x_scales, sample.t_scale
        self._model = self._pool.model(sample, options)
        self._obstacle = self._pool.obstacle(sample, options.rule)
        if self._obstacle and len(self._pool.samples) == 1:
            raise NwplotError(self._obstacle)
        if self._obstacle:
            log.warning("%s %s is not fitted: %s", sample.group_name, sample.group, self._obstacle)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the data and the options, from which the same model follows."""
        return {name: value for name, value in vars(self).items() if name != "_model"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._model = self._pool.model(self._sample, self._options)

    def _twin(self) -> "Fit":
        """Another face on the same model."""
        twin = object.__new__(Fit)
        vars(twin).update(vars(self))
        vars(twin).pop("transformed", None)
        return twin

    def __repr__(self) -> str:
        """It shows what is known, and computes nothing."""
        sample, known = self._sample, vars(self)
        if self._options.rule is None:
            sigma = self._bandwidth.describe(sample)
        elif "_bandwidth" in known:
            sigma = f"{self._bandwidth.describe(sample)} ({self.method})"
        else:
            sigma = self.method
        sigma_t = known.get("sigma_t", self._options.sigma_t)
        degree = "" if self.degree is None else f"degree={self.degree}, "
        group = "" if sample.group is None else f" for {sample.group_name} {sample.group}"
        return (
            f"<Fit of {sample.t_name} on {', '.join(sample.x_names)}{group}: {sample.size:,} rows, "
            f"{degree}sigma={sigma}, "
            f"sigma_t={sigma_t if isinstance(sigma_t, str) else format(sigma_t, '.4g')}>"
        )

    # What was fitted

    @property
    def sample(self) -> Sample:
        """The rows in use, in the model's coordinates."""
        return self._sample

    @property
    def x(self) -> Floats:
        """The rows' predictors as `at` takes them."""
        as_given = self._sample.x_as_given if self._x_scales is self._sample.x_scales else None
        return self._per_predictor(self._sample.x if as_given is None else as_given).copy()

    @property
    def x_limits(self) -> Floats:
        """Each predictor's range, or its whole cycle, as (p, 2)."""
        return np.array([np.resize(axis, 2) for axis in self.grid(2)])

    def grid(self, steps: int = 200) -> list[Floats]:
        """For each predictor, even steps along its scale from end to end."""
        return grid_between(self._x_scales, self._sample.x_extent, steps)

    @property
    def x_scales(self) -> tuple[Scale, ...]:
        """Those on which `at` is read."""
        return self._x_scales

    @cached_property
    def transformed(self) -> "Fit":
        """The same fit, taking and giving the model's coordinates: logarithms, days and phases."""
        same = self._twin()
        same._x_scales, same._t_scale = (Scale(),) * self._sample.predictors, Scale()
        same.transformed = same
        return same

    @property
    def is_adaptive(self) -> bool:
        return self._options.rule == ADAPTIVE

    @property
    def is_fitted(self) -> bool:
        """False for a group that is too small to fit, all of whose results are NaN."""
        return self._obstacle is None

    @property
    def method(self) -> str:
        """The rule that chooses σ, or "fixed"."""
        return self._options.rule or "fixed"

    @property
    def degree(self) -> int | None:
        """That of the local polynomial; None where the adaptive model blends several."""
        degree = self._options.degree
        return None if degree is None and self.is_adaptive else int(degree or 0)

    @property
    def sigma(self) -> float | Floats:
        """A number, one per predictor, or the matrix H; if adaptive, the median over the rows."""
        value = self._bandwidth.value
        return float(value[0]) if value.size == 1 else value.copy()

    @property
    def sigmas(self) -> Floats:
        """The kernel's standard deviation along each predictor, always as (p,)."""
        return self._bandwidth.sigmas.copy()

    @cached_property
    def sigma_t(self) -> float:
        return self._model.sigma_t if self.is_fitted else np.nan

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest possible t."""
        low, high = self._t_scale.inverse(np.array(self._pool.bounds, float))
        return float(low), float(high)

    @property
    def breaks(self) -> Floats:
        """The values of the first predictor at which the curve may jump."""
        values, scale = self._pool.breaks_in(self._sample), self._sample.x_scales[0]
        return values.copy() if self._x_scales[0] is scale else scale.forward(values)

    def with_bandwidth(self, sigma: SigmaLike, sigma_t: float | str = "auto") -> "Fit":
        """The same data, scales and degree at another bandwidth."""
        smooth = self._options.smooth if ModelOptions(sigma).rule == ADAPTIVE else 1
        return Fit(self._sample, sigma, sigma_t, self._options.degree, smooth, self._pool)

    def labelled(self, label: str) -> "Fit":
        """The same fit, under this name in a legend."""
        same = self._twin()
        same._sample = replace(self._sample, group=label)
        return same

    # The curve

    def mean(self, at: ArrayLike) -> Floats:
        """E[t|x]; on a log scale of t, the geometric mean."""
        return self._t_scale.inverse(self._read(self._model.mean, at))

    def slope(self, at: ArrayLike) -> Floats:
        """The change of the mean per unit of x, or per day; (M, p) if p > 1."""
        points = self._points(at)
        slope = self._read(self._model.slope, points.T, len(points))
        slope *= np.array([s.stretch(x) for s, x in zip(self._x_scales, points, strict=True)]).T
        if self._t_scale.logarithmic:
            slope /= self._t_scale.stretch(self.mean(points.T))[:, None]
        return self._per_predictor(slope)

    def sigma_at(self, at: ArrayLike) -> Floats:
        """The kernel's width at each point; (M, p) if p > 1."""
        return self._per_predictor(self._read(self._model.sigma_at, at, self._sample.predictors))

    def support(self, at: ArrayLike) -> Floats:
        """How much data lies near x: an observation right at x counts 1."""
        return self._read(self._model.support, at)

    def kernel(self, at: ArrayLike, rows: ArrayLike | None = None) -> Floats:
        """The rows' weights k(x, xₙ) as (M, N), or only for the rows numbered in `rows`."""
        chosen = None if rows is None else rows_from(rows, len(self._sample))
        count = len(self._sample if chosen is None else chosen)
        return self._read(lambda x: self._model.kernel(x, chosen), at, count)

    # Bands

    def band(
        self, name: str, at: ArrayLike, level: float = 0.95, *, whole: bool = True
    ) -> tuple[Floats, Floats]:
        """The band "prediction", "spread", "ci" or "simultaneous", as (lower, upper).

        If t is whole numbers, so are the prediction limits, unless `whole` is False.
        """
        band, level = band_named(name), level_from(level)
        ends = self._read(lambda x: np.transpose(band.limits(self._model, x, level)), at, 2).T
        if band.takes_level or self.is_adaptive:
            ends = self._pool.bounds.clip(ends)
        scale = self._sample.t_scale
        if whole and band.takes_level and not band.of_mean and self._pool.is_whole:
            ends = np.array(whole_limits(*scale.inverse(ends)))
            ends = np.maximum(ends, 1) if scale.logarithmic else ends
            lower, upper = ends if self._t_scale is scale else scale.forward(ends)
        else:
            lower, upper = self._t_scale.inverse(ends)
        return lower, upper

    def prediction(self, at: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """Where a new observation falls, as (lower, upper); NaN where too few rows are near."""
        return self.band("prediction", at, level)

    def confidence(
        self, at: ArrayLike, level: float = 0.95, simultaneous: bool = False
    ) -> tuple[Floats, Floats]:
        """Where the true mean lies, as (lower, upper); NaN where too few rows are near."""
        return self.band("simultaneous" if simultaneous else "ci", at, level)

    def se(self, at: ArrayLike) -> Floats:
        """The standard error of the mean, on which the confidence bands rest."""
        return self.estimate(at).se

    def estimate(self, at: ArrayLike) -> Estimate:
        """The centre of the confidence bands, its standard error, and that error's freedom."""
        columns = self._read(lambda x: np.transpose(astuple(self._estimate(x))), at, 3)
        return Estimate(*columns.T)

    def simultaneous_tail(self, level: float = 0.95) -> float:
        """The chance on each side of a pointwise band that makes it hold for the whole curve."""
        return self._model.simultaneous_tail(level_from(level)) if self.is_fitted else np.nan

    def jumps(self, level: float = 0.95) -> list[Jump]:
        """One for each break. Other predictors are held at their medians."""
        tail, sample = (1 - level_from(level)) / 2, self._sample
        places = self._x_scales[0].forward(self.breaks)
        if not (self.is_fitted and len(places)):
            return []
        left = places - np.maximum(1e-10 * np.ptp(sample.x_extent[0]), 4 * np.spacing(abs(places)))
        if cycle := sample.x_scales[0].cycle:
            left = wrapped(left, cycle)
        held = [np.full(len(places), median(x, sample.counts)) for x in sample.x.T[1:]]
        jump = self._estimate((places, *held)) - self._estimate((left, *held))
        if self.is_adaptive:  # both curves end here, where the data show least of their bias
            jump = replace(jump, se=(1.1 + 1.5 / sample.size**0.5) * jump.se)
        columns = np.array([self.breaks, jump.centre, jump.se, *jump.limits(tail)])
        return [Jump(*row) for row in columns.T.tolist()]

    def spread(self, at: ArrayLike) -> tuple[Floats, Floats]:
        """E ± 2√Var as (lower, upper): the width of p(t|x), not a confidence band."""
        return self.band("spread", at)

    # The distribution

    def sd(self, at: ArrayLike) -> Floats:
        """√Var[t|x]."""
        if not self._t_scale.logarithmic:
            return self._read(self._model.sd, at)
        # Var = ∫ (Q(Φ(z)) − E)² φ(z) dz, where Q is the quantile function.
        z = np.linspace(-5, 5, 101)
        values = self.quantile(at, list(map(NormalDist().cdf, z)))
        weights = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
        return np.asarray(np.sqrt((values - (values @ weights)[:, None]) ** 2 @ weights))

    def density(self, at: ArrayLike, t: ArrayLike) -> Floats:
        """p(t|x) per unit of t, as (M, len(t))."""
        values = values_from(t, "t")
        density, possible = self._along_t("density", at, values)
        density[:, possible] *= self._t_scale.stretch(values[possible])
        return density

    def cdf(self, at: ArrayLike, t: ArrayLike) -> Floats:
        """P(target ≤ t | x) as (M, len(t))."""
        return self._along_t("cdf", at, values_from(t, "t"))[0]

    def integral(self, at: ArrayLike) -> Floats:
        """∫ p(t|x) dt by the trapezoid rule, on nodes that follow the data and σₜ."""
        return self._read(lambda x: self._model.distribution.integral(x), at)

    def quantile(self, at: ArrayLike, q: ArrayLike) -> Floats:
        """The quantiles of p(t|x) as (M, len(q))."""
        shares = probabilities_from(q, "quantiles")
        quantiles = self._read(
            lambda x: self._model.distribution.quantile(x, shares), at, len(shares)
        )
        return self._t_scale.inverse(quantiles)

    def hdr(self, at: ArrayLike, level: float = 0.95) -> list[Floats]:
        """Per point, the highest-density region that holds `level`, as (intervals, 2)."""
        level = level_from(level)
        return self._read_each(lambda x: self._model.distribution.hdr(x, level), at, 2)

    def modes(self, at: ArrayLike) -> list[Floats]:
        """Per point, the local maxima of p(t|x) that reach 5% of the highest."""
        return self._read_each(lambda x: self._model.distribution.modes(x), at)

    # How well it fits

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """The leave-one-out error and R², and the effective degrees of freedom."""
        return self._model.diagnostics if self.is_fitted else Diagnostics(np.nan, np.nan, np.nan)

    def criterion(self) -> Criterion:
        """The rule's criterion against each predictor's σ, the others held at their choice."""
        if not isinstance(self._model, Textbook):
            raise OptionError("sigma", f"{ADAPTIVE} has no one width to score; use auto")
        return self._model.criterion()

    # Between the data's units and the model's coordinates

    @cached_property
    def _bandwidth(self) -> Bandwidth:
        unknown = np.full(self._sample.predictors, np.nan)
        return Bandwidth(self._model.sigma if self.is_fitted else unknown)

    def _points(self, at: ArrayLike) -> Floats:
        return points_from(at, self._sample.x_names, self._x_scales)

    def _coordinates(self, at: ArrayLike) -> tuple[Columns, Mask]:
        """The points that have an answer, and which those are."""
        points = self._points(at)
        known = np.asarray(~np.isnan(points).any(axis=0) & self.is_fitted)
        x = [scale.forward(row[known]) for scale, row in zip(self._x_scales, points, strict=True)]
        if cycle := self._sample.x_scales[0].cycle:
            x[0] = wrapped(x[0], cycle)
        return tuple(x), known

    def _read(self, read: Callable[[Columns], Floats], at: ArrayLike, *shape: int) -> Floats:
        """`read` gives an array of `shape` for each point."""
        x, known = self._coordinates(at)
        if known.all() and len(known):
            return read(x)
        results = np.full((len(known), *shape), np.nan)
        if known.any():
            results[known] = read(x)
        return results

    def _read_each(
        self, read: Callable[[Columns], list[Floats]], at: ArrayLike, *shape: int
    ) -> list[Floats]:
        """`read` gives any number of values of t, each of `shape`, for each point."""
        x, known = self._coordinates(at)
        found = map(self._t_scale.inverse, read(x) if known.any() else [])
        return [next(found) if is_known else np.full((1, *shape), np.nan) for is_known in known]

    def _along_t(self, reading: str, at: ArrayLike, t: Floats) -> tuple[Floats, Mask]:
        """A reading that is 0 wherever t is below its scale, and where it is not."""
        possible = t > 0 if self._t_scale.logarithmic else np.full(len(t), True)
        coordinates = self._t_scale.forward(t[possible])

        def read(x: Columns) -> Floats:
            results = np.zeros((len(x[0]), len(t)))
            results[:, possible] = getattr(self._model.distribution, reading)(x, coordinates)
            return results

        return self._read(read, at, len(t)), possible

    def _estimate(self, x: Columns) -> Estimate:
        """In t's own units, to first order."""
        estimate, scale = self._model.estimate(x), self._t_scale
        centre = scale.inverse(estimate.centre)
        return Estimate(centre, estimate.se / scale.stretch(centre), estimate.freedom)

    def _per_predictor(self, values: Floats) -> Floats:
        return values[:, 0] if self._sample.predictors == 1 else values
