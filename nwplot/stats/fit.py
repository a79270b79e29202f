"""The fitted model: the public face of the statistics."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.progress import progress
from nwplot.sample import Sample
from nwplot.stats.bands.confidence import Confidence
from nwplot.stats.bands.noise import Noise
from nwplot.stats.bands.prediction import prediction_band
from nwplot.stats.bandwidth import LARGEST_RATIO, RULES, Bandwidth, SigmaLike, read_sigma
from nwplot.stats.diagnostics import Criterion, Diagnostics, criterion_of, diagnose
from nwplot.stats.distribution.conditional import Conditional, Part
from nwplot.stats.distribution.table import Table, tables
from nwplot.stats.local import LocalFit, Smoother
from nwplot.stats.residuals import Residuals
from nwplot.stats.select.choice import Choice, choose
from nwplot.stats.select.sigma_t import read_sigma_t, settle_sigma_t
from nwplot.stats.sums.cloud import Cloud, Columns, blocks
from nwplot.stats.sums.neighbours import BLOCK_PAIRS, weigh
from nwplot.stats.sums.region import Region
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
        self._last: tuple[Floats, set[str], LocalFit] | None = None

    def __repr__(self) -> str:
        sample = self._sample
        known = isinstance(self._sigma, Bandwidth) or "_choice" in vars(self)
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
        if not isinstance(self._sigma_t, str):
            return self._sigma_t
        return settle_sigma_t(self._sigma_t, self._choice, self._smoother, self._sample)

    def with_bandwidth(self, sigma: SigmaLike, sigma_t: float | str = "auto") -> "Fit":
        """The same data and degree at another bandwidth."""
        other = Fit(self._sample, sigma, sigma_t, self._degree)
        other._cloud = self._cloud
        return other

    def mean(self, at: ArrayLike) -> Floats:
        """E[t|x]."""
        return self._local(at).mean.copy()

    def sd(self, at: ArrayLike) -> Floats:
        """√Var[t|x], which includes σₜ."""
        return np.hypot(self.sigma_t, np.sqrt(self._local(at, "variance").variance))

    def spread(self, at: ArrayLike) -> tuple[Floats, Floats]:
        """E ± 2√Var as (lower, upper): the width of p(t|x), not a confidence band."""
        sd, mean = self.sd(at), self.mean(at)
        return mean - 2 * sd, mean + 2 * sd

    def slope(self, at: ArrayLike) -> Floats:
        """The derivative of the mean, or for degree 1 the local line's; (M, p) if p > 1."""
        slope = self._bandwidth.per_unit(self._local(at, "slope").slope)
        return slope[:, 0] if self._sample.predictors == 1 else slope

    def support(self, at: ArrayLike) -> Floats:
        """How much data lies near x: an observation right at x counts 1."""
        with np.errstate(under="ignore"):
            return np.exp(self._local(at).moments.log_support)

    def kernel(self, at: ArrayLike, rows: ArrayLike | None = None) -> Floats:
        """k(x, xₙ) as (M, N), or only for the observations numbered in `rows`."""
        cloud = self._smoother.cloud
        region = Region.whole(cloud, self._smoother.sigma, self._targets(at))
        index = np.arange(len(cloud))
        chosen = index if rows is None else index[np.atleast_1d(rows)]
        # With many rows to normalise over, the chosen ones are rescaled by the fast sums.
        rescale = rows is not None and region.pairs > 16 * BLOCK_PAIRS
        index, chosen = (chosen, np.arange(len(chosen))) if rescale else (index, chosen)
        kernel = np.empty((len(region), len(chosen)))
        for part in blocks(len(region), BLOCK_PAIRS // len(index)):
            near = weigh(region.only(part), index[None])
            kernel[part] = near.k[:, chosen]
            if rescale:
                share = near.log_support - self._local(at).moments.log_support[part]
                kernel[part] *= np.exp(np.clip(share, -700, 0))[:, None]
        return kernel

    def density(self, at: ArrayLike, t: ArrayLike) -> Floats:
        """p(t|x) as (M, len(t))."""
        targets, t = self._targets(at), values_from(t, "t")
        density = np.empty((len(targets[0]), len(t)))
        for rows, mixture in self._mixtures(targets, t):
            density[rows] = mixture.density(t - self._t_origin)
        return density

    def integral(self, at: ArrayLike) -> Floats:
        """∫ p(t|x) dt by the trapezoid rule, on nodes that follow the data and σₜ."""
        targets = self._targets(at)
        integral = np.empty(len(targets[0]))
        for rows, mixture in self._mixtures(targets):
            for part, table in tables(mixture):
                density = mixture.rows(part).density(table.nodes)
                integral[rows[part]] = np.trapezoid(density, table.nodes)
        return integral

    def cdf(self, at: ArrayLike, t: ArrayLike) -> Floats:
        """P(target ≤ t | x) as (M, len(t))."""
        targets, t = self._targets(at), values_from(t, "t")
        cdf, offsets = np.empty((len(targets[0]), len(t))), t - self._t_origin
        for rows, mixture in self._mixtures(targets, t):
            for part, table in tables(mixture.for_cdf_at(offsets)):
                cdf[rows[part]] = table.cdf(offsets)
        return cdf

    def quantile(self, at: ArrayLike, q: ArrayLike) -> Floats:
        """The quantiles of p(t|x) as (M, len(q))."""
        targets, q = self._targets(at), probabilities_from(q, "a quantile")
        quantiles = np.empty((len(targets[0]), len(q)))
        for rows, mixture in self._mixtures(targets) if len(q) else ():
            for part, table in tables(mixture.for_quantiles(q)):
                quantiles[rows[part]] = table.quantile(q) + self._t_origin
        return quantiles

    def hdr(self, at: ArrayLike, level: float = 0.95) -> list[Floats]:
        """Per point, the highest-density region that holds `level`, as (intervals, 2)."""
        level = level_from(level)
        return self._values_of_t(at, lambda table: table.hdr(level))

    def modes(self, at: ArrayLike) -> list[Floats]:
        """Per point, the local maxima of p(t|x) that reach 5% of the highest."""
        return self._values_of_t(at, Table.modes)

    def prediction(self, at: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """Where a new observation falls, as (lower, upper); NaN where too few rows are near."""
        level = level_from(level)
        return prediction_band(self._noise, self._targets(at), self.mean(at), level)

    def confidence(
        self, at: ArrayLike, level: float = 0.95, simultaneous: bool = False
    ) -> tuple[Floats, Floats]:
        """Where the true mean lies, as (lower, upper); NaN where too few rows are near."""
        level = level_from(level)
        centre, half_width = Confidence(self._noise).band(self._targets(at), level, simultaneous)
        return centre - half_width, centre + half_width

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """The leave-one-out error and R², and the effective degrees of freedom."""
        return diagnose(self._residuals)

    def criterion(self) -> Criterion:
        """The rule's criterion against each predictor's σ, the others held at their choice."""
        return criterion_of(self._choice, self._cloud, self._degree)

    @cached_property
    def _cloud(self) -> Cloud:
        weights = self._sample.weights
        if weights is not None:
            # Dividing by the largest first keeps the sum finite; the floor keeps squares positive.
            weights = np.maximum(weights / weights.max(), 1e-150)
            weights = None if weights.min() == 1 else weights / weights.mean()
        return Cloud(tuple(np.ascontiguousarray(self._sample.x.T)), self._sample.t, weights)

    @cached_property
    def _choice(self) -> Choice:
        if isinstance(self._sigma, Bandwidth):
            return Choice(self._sigma)
        fixed_sigma_t = None if isinstance(self._sigma_t, str) else self._sigma_t
        return choose(self._sigma, self._cloud, self._degree, self._sample, fixed_sigma_t)

    @property
    def _bandwidth(self) -> Bandwidth:
        return self._choice.bandwidth

    @cached_property
    def _smoother(self) -> Smoother:
        bandwidth = self._bandwidth
        return Smoother(bandwidth.aligned(self._cloud), bandwidth.aligned_sigma, self._degree)

    @property
    def _t_origin(self) -> float:
        """Mixtures measure t from here, so that a large offset costs no digits."""
        return self._smoother.cloud.t_centre

    @cached_property
    def _noise(self) -> Noise:
        return Noise(self._residuals)

    @cached_property
    def _residuals(self) -> Residuals:
        return Residuals(self._smoother)

    def _targets(self, at: ArrayLike) -> Columns:
        points = points_from(at, self._sample)
        distance = np.abs(points - self._sample.x_limits[:, :1]).max(axis=1, initial=0)
        if (distance > LARGEST_RATIO * self._bandwidth.sigmas).any():
            raise NwplotError("a point to evaluate lies more than 1e60 sigma from the data")
        return self._bandwidth.align(tuple(points), self._cloud)

    def _local(self, at: ArrayLike, *needs: str) -> LocalFit:
        """The local fit, reused while calls stay on the same points."""
        targets, last = self._targets(at), self._last
        if last is None or not last[1].issuperset(needs) or not np.array_equal(last[0], targets):
            local = self._smoother.local_fit(
                targets, variance="variance" in needs, slope="slope" in needs
            )
            last = self._last = np.array(targets), set(needs), local
        return last[2]

    def _mixtures(self, targets: Columns, t: Floats | None = None) -> Iterator[Part]:
        """`t`, if given, is everywhere that the mixtures will be read."""
        slope = self._smoother.local_fit(targets).slope if self._degree else None
        window = (t.min(), t.max()) if t is not None and len(t) else (-np.inf, np.inf)
        conditional = Conditional(self._smoother, self.sigma_t, targets, slope, window)
        with progress("p(t|x)", len(targets[0])) as advance:
            for rows, mixture in conditional.mixtures() if len(targets[0]) else ():
                yield rows, mixture
                advance(len(rows))

    def _values_of_t(self, at: ArrayLike, read: Callable[[Table], list[Floats]]) -> list[Floats]:
        """One array per point, read from tables of p(t|x)."""
        found: dict[int, Floats] = {}
        for rows, mixture in self._mixtures(self._targets(at)):
            for part, table in tables(mixture):
                found.update(zip(rows[part].tolist(), read(table), strict=True))
        return [found[row] + self._t_origin for row in range(len(found))]
