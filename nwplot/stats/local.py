"""The local polynomial fit of any degree, from kernel-weighted moments.

With z = (xₙ − x) / σ and k the normalised kernel, the mean at x is

    degree 0 (Nadaraya-Watson)   t̄ = Σ k tₙ
    degree 1 or 2                t̄ + β · (φ(0) − Σ k φ(z)),   β = Cov(φ, φ)⁻¹ Cov(φ, t)

where φ lists the monomials of z up to the degree. This is k-weighted least squares.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import Cloud, Columns, blocks
from nwplot.stats.sums.moments import EXACT, Moments, kernel_moments
from nwplot.stats.sums.region import Omission
from nwplot.stats.sums.terms import FLAT_VARIANCE, T, Term, evaluate, monomials


def stacked(arrays: Sequence[Floats]) -> Floats:
    """Along a new last axis. Each stays in one piece, which makes sums over that axis fast."""
    return np.moveaxis(np.array(arrays), 0, -1)


def damped_inverse(covariance: Floats, predictors: int) -> Floats:
    """The inverses of (..., q, q) covariances of monomials, of which the linear come first.

    They fade to 0 in directions with a variance under `FLAT_VARIANCE`. The squares get only
    what the lines leave unexplained, so too few points for a parabola give the line.
    """
    # The matrices are many and small, so each operation runs along all of them.
    p, size = predictors, covariance.shape[-1]
    matrices = np.moveaxis(covariance, (-2, -1), (0, 1)).reshape(size, size, -1)
    inverses = np.empty(matrices.shape)
    for some in blocks(matrices.shape[2], max(256, (1 << 16) // size**2)):
        whole, inverse = np.ascontiguousarray(matrices[..., some]), inverses[..., some]
        inverse[:p, :p] = lines = _faded_inverse(whole[:p, :p])
        if size > p:
            tilt = _product(lines, whole[:p, p:])
            left = whole[:, p:] - _product(whole[:, :p], tilt)  # Cov(φ, the unexplained squares)
            inverse[p:, p:] = _faded_inverse(left[p:] - _product(tilt.swapaxes(0, 1), left[:p]))
            inverse[:p, p:] = -_product(tilt, inverse[p:, p:])
            inverse[p:, :p] = inverse[:p, p:].swapaxes(0, 1)
            inverse[:p, :p] -= _product(tilt, inverse[p:, :p])
    return np.moveaxis(inverses.reshape(size, size, *covariance.shape[:-2]), (0, 1), (-2, -1))


def _product(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ijn,jkn->ikn", a, b))


def _faded_inverse(covariance: Floats) -> Floats:
    """Of (q, q, N). Gauss-Jordan elimination serves the many that need no damping."""
    if len(covariance) == 1:
        return _faded_reciprocal(covariance)
    inverse, is_flat = covariance.copy(), np.zeros(covariance.shape[2], bool)
    for k in range(len(inverse)):
        is_flat |= inverse[k, k] < FLAT_VARIANCE
        pivot, column = np.where(is_flat, np.inf, inverse[k, k]), inverse[:, k].copy()
        inverse[:, k], inverse[k, k] = 0, 1
        row = inverse[k] / pivot
        inverse -= column[:, None] * row
        inverse[k] = row
    is_flat |= np.trace(inverse) > 1 / FLAT_VARIANCE  # which bounds the inverse's eigenvalues
    if is_flat.any():
        variances, directions = np.linalg.eigh(covariance[..., is_flat].T)
        faded = directions * _faded_reciprocal(variances)[:, None]
        inverse[..., is_flat] = (faded @ directions.mT).T
    return inverse


def _faded_reciprocal(variance: Floats) -> Floats:
    ratio = np.clip(variance / FLAT_VARIANCE, 0, 1)
    return np.asarray(ratio * (3 - 2 * ratio) / np.maximum(variance, FLAT_VARIANCE))


@dataclass(frozen=True, eq=False)
class Design:
    """Weighted least squares at many targets, on the monomials φ of d = z − Σ k z."""

    terms: Sequence[Term]
    offset: Floats  # (..., p): Σ k z
    covariance: Floats  # (..., q, q): Cov(φ, φ)
    scale: Floats | float = 1.0  # (p,) or (..., p): the unit of z in which flatness is judged

    @classmethod
    def of_moments(
        cls, terms: Sequence[Term], of: Mapping[Term, Floats], scale: Floats | float = 1.0
    ) -> "Design":
        """From the means of z and its central moments up to twice the degree."""

        def covariance(a: Term, b: Term) -> Floats:
            joint = of[tuple(sorted(a + b))]
            return joint - of[a] * of[b] if len(a) == len(b) == 2 else joint

        table = np.array([[covariance(a, b) for b in terms] for a in terms])
        offset = stacked([of[term] for term in terms if len(term) == 1])
        return cls(terms, offset, np.moveaxis(table, (0, 1), (-2, -1)), scale)

    def _monomials(self, values: Floats) -> Floats:
        return stacked(evaluate(self.terms, list(np.moveaxis(values, -1, 0))))

    @cached_property
    def inverse(self) -> Floats:
        p = self.offset.shape[-1]
        unit = self._monomials(self.scale * np.ones(p))
        units = unit[..., None] * unit[..., None, :]
        return damped_inverse(self.covariance / units, p) / units

    def centred(self, z: Floats | float) -> Floats:
        """φ at `z` less its mean."""
        centred = self._monomials(z - self.offset)
        for place, term in enumerate(self.terms):
            if len(term) == 2:
                centred[..., place] -= self.covariance[..., term[0], term[1]]
        return centred

    @cached_property
    def lever(self) -> Floats:
        return self.centred(0.0)

    def coefficients(self, cross: Floats) -> Floats:
        """β, from Cov(φ, t) as (..., q)."""
        return np.asarray(np.einsum("...ij,...j->...i", self.inverse, cross))

    def value(self, t_mean: Floats, coefficients: Floats) -> Floats:
        return np.asarray(t_mean + np.einsum("...i,...i->...", coefficients, self.lever))

    def about_target(self, coefficients: Floats) -> Floats:
        """The same polynomial in the monomials of z, so that its first p entries are the slope."""
        moved = coefficients.copy()
        for place, term in enumerate(self.terms):
            for i, j in (term, term[::-1]) if len(term) == 2 else ():
                moved[..., i] -= coefficients[..., place] * self.offset[..., j]
        return moved

    def leverage(self, z: Floats | float = 0.0) -> Floats:
        """The value's share in the t of a row at `z`, over that row's k."""
        return self.value(np.ones(()), self.coefficients(self.centred(z)))


def equivalent_kernel(k: Floats, z: Sequence[Floats], terms: Sequence[Term]) -> Floats:
    """The weights of the neighbours' t in the polynomial's value. `k` and each `z` are (M, K)."""
    offset = np.stack([np.vecdot(k, axis) for axis in z], axis=-1)
    phi = np.stack(evaluate(terms, [axis - offset[:, [i]] for i, axis in enumerate(z)]), axis=1)
    phi -= phi @ k[:, :, None]
    weighted = phi * k[:, None]
    design = Design(terms, offset, weighted @ phi.mT)
    return np.asarray(k + (design.coefficients(design.lever)[:, None] @ weighted)[:, 0])


@dataclass(frozen=True, eq=False)
class Smoother:
    """Observations with a bandwidth per axis and a degree."""

    cloud: Cloud
    sigma: Floats
    degree: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "sigma", self.cloud.domain.capped(self.sigma))

    def scale(self, at: Columns) -> Floats:
        """Per axis and in σ, the spread of x that a window can have at the most: (p,) or (M, p).

        Judging flatness by this lets a huge σ give the least-squares fit, not a constant.
        """
        cloud = self.cloud
        if cloud.domain.breaks:
            spans = np.array([np.ptp(side.limits, axis=0) for side in cloud.sides])
            spans = spans[cloud.side(at[0])]
        else:
            spans = np.ptp(cloud.limits, axis=0)
            spans[0] = np.inf if cloud.domain.wraps else spans[0]
        return np.where(spans > 0, np.minimum(1, spans / self.sigma / 4), 1)

    def log_support(self, at: Columns) -> Floats:
        return kernel_moments(self.cloud, self.sigma, at, []).log_support

    def local_fit(
        self,
        at: Columns,
        *,
        variance: bool = False,
        slope: bool = False,
        left_out: Omission | None = None,
        tolerance: float = EXACT,
    ) -> "LocalFit":
        p = len(self.sigma)
        terms: list[Term] = [(T,), (T, T)] if variance else [(T,)]
        terms += monomials(p, max(2 * self.degree, slope))
        terms += [(*term, T) for term in monomials(p, max(self.degree, slope))]
        moments = kernel_moments(
            self.cloud, self.sigma, at, terms, left_out=left_out, tolerance=tolerance
        )
        return LocalFit(self, at, moments)


@dataclass(frozen=True, eq=False)
class LocalFit:
    """The fit at M targets. Slopes are per σ."""

    smoother: Smoother
    at: Columns
    moments: Moments

    @cached_property
    def _terms(self) -> list[Term]:
        return monomials(len(self.smoother.sigma), max(self.smoother.degree, 1))

    @cached_property
    def _design(self) -> Design:
        return Design.of_moments(self._terms, self.moments.of, self.smoother.scale(self.at))

    @cached_property
    def _cross(self) -> Floats:
        return stacked([self.moments.of[*term, T] for term in self._terms])

    @cached_property
    def _beta(self) -> Floats:
        return self._design.coefficients(self._cross)

    @cached_property
    def mean(self) -> Floats:
        nadaraya_watson = self.moments.of[T,]  # Σ k tₙ
        if not self.smoother.degree:
            return nadaraya_watson
        return self._design.value(nadaraya_watson, self._beta)

    @property
    def polynomial(self) -> Floats | None:
        """(M, q): the coefficients of the monomials of z; None for degree 0."""
        return self._design.about_target(self._beta) if self.smoother.degree else None

    @property
    def slope(self) -> Floats:
        """(M, p): the local polynomial's, or for degree 0 the derivative of the mean, Cov(z, t)."""
        polynomial = self.polynomial
        return self._cross if polynomial is None else polynomial[:, : len(self.smoother.sigma)]

    @cached_property
    def variance(self) -> Floats:
        """Var(t − β · φ), without σₜ²."""
        variance = self.moments.of[T, T]
        if self.smoother.degree:
            fitted = np.einsum("mij,mj->mi", self._design.covariance, self._beta)
            variance = variance - np.vecdot(self._beta, 2 * self._cross - fitted)
        return np.maximum(variance, 0)

    @cached_property
    def influence(self) -> Floats:
        """The mean's share in the t of a row of unit weight at the target, with all its images."""
        sigma, domain = self.smoother.sigma, self.smoother.cloud.domain
        total: Floats | float = 0.0
        for z in domain.shifts(domain.image_reach(sigma[0])) / sigma[0]:
            place = z * np.eye(len(sigma))[0]
            leverage = self._design.leverage(place) if self.smoother.degree else 1
            total = total + np.exp(-(z**2) / 2) * leverage
        return total * np.exp(-np.maximum(self.moments.log_support, -100))
