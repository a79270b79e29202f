"""The local constant or local linear fit, from kernel-weighted moments."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.sums.moments import EXACT, Moments, kernel_moments
from nwplot.stats.sums.terms import FLAT_VARIANCE, T, Term


def damped_inverse(covariance: Floats, scale: Floats) -> Floats:
    """The inverses of (M, p, p) covariances, fading to 0 in directions with little variance.

    Variance is little when it is under `FLAT_VARIANCE` in units of `scale`.
    """
    units = np.outer(scale, scale)
    scaled = covariance / units
    if len(scale) == 1:
        variances, directions = scaled[:, 0], np.ones((1, 1, 1))
    else:
        # Few matrices need damping, and an inverse is several times cheaper than eigenvectors.
        try:
            np.linalg.cholesky(scaled - FLAT_VARIANCE * np.eye(len(scale)))
            return np.asarray(np.linalg.inv(scaled) / units)
        except np.linalg.LinAlgError:
            variances, directions = np.linalg.eigh(scaled)
    ratio = np.clip(variances / FLAT_VARIANCE, 0, 1)
    inverse = ratio * (3 - 2 * ratio) / np.maximum(variances, FLAT_VARIANCE)
    return np.asarray((directions * inverse[:, None]) @ directions.swapaxes(1, 2) / units)


@dataclass(frozen=True, eq=False)
class Smoother:
    """Observations with a bandwidth per axis and a degree."""

    cloud: Cloud
    sigma: Floats
    degree: int

    @cached_property
    def scale(self) -> Floats:
        """Per axis and in σ, the spread of x that a window can have at the most.

        Judging flatness by this lets a huge σ give the least-squares plane, not a constant.
        """
        low, high = self.cloud.limits
        return np.where(high > low, np.minimum(1, (high - low) / self.sigma / 4), 1)

    def log_support(self, at: Columns) -> Floats:
        return kernel_moments(self.cloud, self.sigma, at, []).log_support

    def local_fit(
        self,
        at: Columns,
        *,
        variance: bool = False,
        slope: bool = False,
        kept: Floats | None = None,
        tolerance: float = EXACT,
    ) -> "LocalFit":
        axes = range(len(self.sigma))
        terms: list[Term] = [(T,), (T, T)] if variance else [(T,)]
        if slope or self.degree:
            terms += [(i,) for i in axes] + [(i, T) for i in axes]
        if self.degree:
            terms += combinations_with_replacement(axes, 2)
        moments = kernel_moments(self.cloud, self.sigma, at, terms, kept=kept, tolerance=tolerance)
        return LocalFit(self, moments)


@dataclass(frozen=True, eq=False)
class LocalFit:
    """The fit at M targets. Slopes are per σ."""

    smoother: Smoother
    moments: Moments

    def _per_axis(self, *rest: int) -> Floats:
        return np.array([self.moments.of[i, *rest] for i in range(len(self.smoother.sigma))]).T

    @cached_property
    def _x_covariance(self) -> Floats:
        axes = range(len(self.smoother.sigma))
        rows = [[self.moments.of[min(i, j), max(i, j)] for j in axes] for i in axes]
        return np.array(rows).transpose(2, 0, 1)

    @cached_property
    def _inverse(self) -> Floats:
        return damped_inverse(self._x_covariance, self.smoother.scale)

    @cached_property
    def slope(self) -> Floats:
        """(M, p): the derivative of the mean for degree 0, the local line's slope for degree 1."""
        if not self.smoother.degree:
            return self._per_axis(T)
        return np.asarray(np.einsum("mij,mj->mi", self._inverse, self._per_axis(T)))

    @cached_property
    def mean(self) -> Floats:
        if not self.smoother.degree:
            return self.moments.of[T,]
        return np.asarray(self.moments.of[T,] - np.einsum("mi,mi->m", self.slope, self._per_axis()))

    @cached_property
    def variance(self) -> Floats:
        """Σ k (u − mean)², without σₜ²."""
        variance = self.moments.of[T, T]
        if self.smoother.degree:
            b = self.slope
            explained = 2 * self._per_axis(T) - np.einsum("mij,mj->mi", self._x_covariance, b)
            variance = variance - np.einsum("mi,mi->m", b, explained)
        return np.maximum(variance, 0)

    @cached_property
    def influence(self) -> Floats:
        """The mean's share in the t of an observation of unit weight at the target itself."""
        influence = np.exp(-np.maximum(self.moments.log_support, -100))
        if self.smoother.degree:
            offset = self._per_axis()
            influence *= 1 + np.einsum("mi,mij,mj->m", offset, self._inverse, offset)
        return influence
