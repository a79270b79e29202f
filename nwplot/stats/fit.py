"""The fitted model: the public face of the statistics."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.sample import Sample
from nwplot.stats.bands.kinds import band_named
from nwplot.stats.bandwidth import LARGEST_RATIO, RULES, Bandwidth, SigmaLike, read_sigma
from nwplot.stats.leave_one_out import Diagnostics
from nwplot.stats.select.rules import Criterion, read_sigma_t
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.textbook import Textbook
from nwplot.stats.validate import (
    level_from,
    points_from,
    probabilities_from,
    sample_from,
    values_from,
)

__all__ = ["RULES", "Fit", "fit"]


def fit(
    x: ArrayLike,
    t: ArrayLike,
    sigma: SigmaLike = "auto",
    sigma_t: float | str = "auto",
    degree: int = 0,
    weights: ArrayLike | None = None,
) -> "Fit":
    """Kernel regression of `t` on `x`, which is (N,) or (N, p).

    `sigma` is the Gaussian's standard deviation in x: a number, one per predictor, a matrix, a
    duration such as "30d", or a rule ("auto", "cv", "aicc", "density-cv", "cv-full").
    `sigma_t` is the same in t: a number, "auto" or "same". `degree` is 0 (Nadaraya-Watson) or
    1 (local linear). The data are copied, and nothing is computed until it is asked for.
    """
    return Fit(sample_from(x, t, weights), sigma, sigma_t, degree)


class Fit:
    """An immutable, lazy kernel regression. `at` is (M,) for one predictor, otherwise (M, p)."""

    def __init__(
        self,
        sample: Sample,
        sigma: SigmaLike = "auto",
        sigma_t: float | str = "auto",
        degree: int = 0,
    ) -> None:
        if degree not in (0, 1):
            raise NwplotError(f"degree must be 0 or 1, not {degree!r}")
        spans = [*sample.x_limits.tolist(), sample.t_limits]
        for name, (low, high) in zip((*sample.x_names, sample.t_name), spans, strict=True):
            if high > low and not 1 / LARGEST_RATIO < high - low < LARGEST_RATIO:
                raise NwplotError(f"{name} spans {high - low:g}; rescale it to within 1e±60")
        self._sample = sample
        self._degree = int(degree)
        self._sigma = read_sigma(sigma, sample)
        self._sigma_t = read_sigma_t(sigma_t, sample)

    def __repr__(self) -> str:
        sample = self._sample
        known = isinstance(self._sigma, Bandwidth) or "_bandwidth" in vars(self)
        sigma = self._bandwidth.describe(sample) if known else self._sigma
        rule = f" ({self.method})" if known and self.method != "fixed" else ""
        sigma_t = vars(self).get("sigma_t", self._sigma_t)
        return (
            f"<Fit of {sample.t_name} on {', '.join(sample.x_names)}: {len(sample):,} rows, "
            f"degree={self._degree}, sigma={sigma}{rule}, "
            f"sigma_t={sigma_t if isinstance(sigma_t, str) else format(sigma_t, '.4g')}>"
        )

    @property
    def sample(self) -> Sample:
        return self._sample

    @property
    def transformed(self) -> "Fit":
        """The same fit, taking and giving the model's coordinates."""
        return self

    @property
    def is_adaptive(self) -> bool:
        return False

    @property
    def is_fitted(self) -> bool:
        """False for a group that is too small to fit."""
        return True

    @property
    def degree(self) -> int:
        return self._degree

    @property
    def method(self) -> str:
        """The rule that chooses σ, or "fixed"."""
        return self._sigma if isinstance(self._sigma, str) else "fixed"

    @property
    def sigma(self) -> float | Floats:
        """A number for one predictor, one per predictor otherwise, or the full matrix H."""
        value = self._bandwidth.value
        return float(value[0]) if value.size == 1 else value.copy()

    @property
    def sigmas(self) -> Floats:
        """The kernel's standard deviation along each predictor, always as (p,)."""
        return self._bandwidth.sigmas.copy()

    @cached_property
    def sigma_t(self) -> float:
        return self._model.sigma_t

    def with_bandwidth(self, sigma: SigmaLike, sigma_t: float | str = "auto") -> "Fit":
        """The same data and degree at another bandwidth."""
        other = Fit(self._sample, sigma, sigma_t, self._degree)
        other._cloud = self._cloud
        return other

    def mean(self, at: ArrayLike) -> Floats:
        """E[t|x]."""
        return self._model.mean(self._points(at))

    def sd(self, at: ArrayLike) -> Floats:
        """√Var[t|x], which includes σₜ."""
        return self._model.sd(self._points(at))

    def spread(self, at: ArrayLike) -> tuple[Floats, Floats]:
        """E ± 2√Var as (lower, upper): the width of p(t|x), not a confidence band."""
        return self.band("spread", at)

    def band(self, name: str, at: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The band "prediction", "spread", "ci" or "simultaneous", as (lower, upper)."""
        return band_named(name).limits(self._model, self._points(at), level_from(level))

    def slope(self, at: ArrayLike) -> Floats:
        """The derivative of the mean, or for degree 1 the local line's; (M, p) if p > 1."""
        return self._per_predictor(self._model.slope(self._points(at)))

    def sigma_at(self, at: ArrayLike) -> Floats:
        """The kernel's width at each point; (M, p) if p > 1."""
        return self._per_predictor(self._model.sigma_at(self._points(at)))

    def support(self, at: ArrayLike) -> Floats:
        """How much data lies near x: an observation right at x counts 1."""
        return self._model.support(self._points(at))

    def kernel(self, at: ArrayLike, rows: ArrayLike | None = None) -> Floats:
        """k(x, xₙ) as (M, N), or only for the observations numbered in `rows`."""
        chosen = None if rows is None else np.arange(len(self._sample))[np.atleast_1d(rows)]
        return self._model.kernel(self._points(at), chosen)

    def density(self, at: ArrayLike, t: ArrayLike) -> Floats:
        """p(t|x) as (M, len(t))."""
        return self._model.distribution.density(self._points(at), values_from(t, "t"))

    def integral(self, at: ArrayLike) -> Floats:
        """∫ p(t|x) dt by the trapezoid rule, on nodes that follow the data and σₜ."""
        return self._model.distribution.integral(self._points(at))

    def cdf(self, at: ArrayLike, t: ArrayLike) -> Floats:
        """P(target ≤ t | x) as (M, len(t))."""
        return self._model.distribution.cdf(self._points(at), values_from(t, "t"))

    def quantile(self, at: ArrayLike, q: ArrayLike) -> Floats:
        """The quantiles of p(t|x) as (M, len(q))."""
        return self._model.distribution.quantile(
            self._points(at), probabilities_from(q, "a quantile")
        )

    def hdr(self, at: ArrayLike, level: float = 0.95) -> list[Floats]:
        """Per point, the highest-density region that holds `level`, as (intervals, 2)."""
        return self._model.distribution.hdr(self._points(at), level_from(level))

    def modes(self, at: ArrayLike) -> list[Floats]:
        """Per point, the local maxima of p(t|x) that reach 5% of the highest."""
        return self._model.distribution.modes(self._points(at))

    def prediction(self, at: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """Where a new observation falls, as (lower, upper); NaN where too few rows are near."""
        return self.band("prediction", at, level)

    def confidence(
        self, at: ArrayLike, level: float = 0.95, simultaneous: bool = False
    ) -> tuple[Floats, Floats]:
        """Where the true mean lies, as (lower, upper); NaN where too few rows are near."""
        return self.band("simultaneous" if simultaneous else "ci", at, level)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """The leave-one-out error and R², and the effective degrees of freedom."""
        return self._model.diagnostics

    def criterion(self) -> Criterion:
        """The rule's criterion against each predictor's σ, the others held at their choice."""
        return self._model.criterion()

    @cached_property
    def _cloud(self) -> Cloud:
        weights = self._sample.weights
        if weights is not None:
            # Dividing by the largest first keeps the sum finite; the floor keeps squares positive.
            weights = np.maximum(weights / weights.max(), 1e-150)
            weights = None if weights.min() == 1 else weights / weights.mean()
        return Cloud(tuple(np.ascontiguousarray(self._sample.x.T)), self._sample.t, weights)

    @cached_property
    def _model(self) -> Textbook:
        return Textbook(self._sample, self._cloud, self._sigma, self._sigma_t, self._degree)

    @cached_property
    def _bandwidth(self) -> Bandwidth:
        return Bandwidth(self._model.sigma)

    def _points(self, at: ArrayLike) -> Columns:
        return tuple(points_from(at, self._sample))

    def _per_predictor(self, values: Floats) -> Floats:
        return values[:, 0] if self._sample.predictors == 1 else values
