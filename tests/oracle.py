"""The model's formulas written out literally, sharing no code with the product."""

import mpmath
import numpy as np
from scipy.special import ndtr


def residual_of(columns, k, basis):
    """What is left of `columns` after k-weighted least squares on an orthogonal `basis`."""
    for unit in basis:
        columns = columns - np.multiply.outer(unit, (k * unit) @ columns / (k @ unit**2))
    return columns


def least_variance(columns, k):
    return np.linalg.eigvalsh(((columns.T * k) @ columns).astype(float))[0]


class Literal:
    """The model at one point, in long double. `sigma` is a number, one per predictor, or H."""

    def __init__(self, x, t, at, sigma, sigma_t=0.0, degree=0, weights=None):
        t = np.asarray(t, np.longdouble)
        dx = np.asarray(x, np.longdouble).reshape(len(t), -1) - np.asarray(at, np.longdouble)
        p = dx.shape[1]
        h = np.asarray(sigma) if np.ndim(sigma) == 2 else np.diag(np.broadcast_to(sigma, p))
        z = dx @ np.linalg.inv(h).T
        w = np.ones(len(t)) if weights is None else weights / np.mean(weights)
        exponent = -(z**2).sum(axis=1) / 2
        near = exponent > exponent.max() - 120  # the rest would only cost time
        g = w[near] * np.exp(exponent[near] - exponent.max())
        k, z, self.k = g / g.sum(), z[near], np.zeros(len(t))
        self.k[near] = self._k = k
        self.support = float(g.sum() * np.exp(exponent.max()))
        pairs = [(i, j) for i in range(p) for j in range(i, p)] if degree == 2 else []
        design = np.c_[(z, *(z[:, i] * z[:, j] for i, j in pairs))]
        self.determined = degree == 0 or self._is_undamped(z - k @ z, pairs)
        centred = design - k @ design
        cross = (centred.T * k) @ (t[near] - k @ t[near])
        b = 0 * cross
        for _ in range(2) if degree and self.determined else ():
            # LAPACK has no long double, so its solution is refined.
            left = cross - (centred.T * k) @ (centred @ b)
            b = b + np.linalg.solve(((centred.T * k) @ centred).astype(float), left.astype(float))
        self.slope = (b if degree else cross)[:p].astype(float) @ np.linalg.inv(h)
        self.u = t[near] - design @ b
        self.mean = float(k @ self.u)
        self.sigma_t = sigma_t
        self.sd = float(np.sqrt(sigma_t**2 + k @ (self.u - k @ self.u) ** 2))

    def _is_undamped(self, d, pairs):
        k = self._k
        if least_variance(d, k) <= 1e-3:
            return False
        if not pairs:
            return True
        basis = [np.ones(len(k))]
        for line in d.T:
            basis.append(residual_of(line, k, basis))
        squares = np.array([d[:, i] * d[:, j] for i, j in pairs]).T
        return least_variance(residual_of(squares, k, basis), k) > 1e-3

    def _mixture(self, function, t):
        near = self._k > 1e-16
        k, u = self._k[near].astype(float), self.u[near]
        return np.array([k @ function(((value - u) / self.sigma_t).astype(float)) for value in t])

    def density(self, t):
        return self._mixture(lambda z: np.exp(-(z**2) / 2), t) / (self.sigma_t * np.sqrt(2 * np.pi))

    def cdf(self, t):
        return self._mixture(ndtr, t)


def precise_mean_and_sd(x, t, at, sigma, sigma_t):
    """Degree 0 and one predictor at 60 digits, with no rearrangement at all."""
    with mpmath.workdps(60):
        x, t = [mpmath.mpf(float(v)) for v in x], [mpmath.mpf(float(v)) for v in t]
        g = [mpmath.exp(-(((float(at) - v) / sigma) ** 2) / 2) for v in x]
        mean = mpmath.fdot(g, t) / mpmath.fsum(g)
        variance = mpmath.fdot(g, [(v - mean) ** 2 for v in t]) / mpmath.fsum(g)
        return float(mean), float(mpmath.sqrt(variance + mpmath.mpf(sigma_t) ** 2))


def seen_from(at, x, period=None, breaks=(), turns=3):
    """The rows that a point sees, and where: every image on a cycle, or its own side of a break."""
    x = np.reshape(x, (len(x), -1))
    rows, first = np.arange(len(x)), np.ravel(at)[0]
    if period:
        shifts = period * (np.arange(-turns, turns + 1) + np.round(first / period))
        rows = np.tile(rows, len(shifts))
        x = x[rows] + np.outer(np.repeat(shifts, len(x)), np.eye(x.shape[1])[0])
        breaks = [place + shift for place in breaks for shift in shifts]
    together = np.ones(len(x), dtype=bool)
    for place in breaks:
        together &= (x[:, 0] >= place) == (first >= place)
    return rows[together], x[together]


def left_out_residuals(x, t, sigma, degree=0, weights=None, **domain):
    residuals = []
    for n in range(len(t)):
        rows, places = seen_from(x[n], x, **domain)
        rest, places = rows[rows != n], places[rows != n]
        w = None if weights is None else weights[rest]
        residuals.append(t[n] - Literal(places, t[rest], x[n], sigma, 0, degree, w).mean)
    return np.array(residuals)


def hat_matrix(x, sigma, degree=0, **domain):
    """One predictor: the matrix that turns t into fitted values."""
    hat = np.zeros((len(x), len(x)))
    for n, at in enumerate(x):
        rows, places = seen_from(at, x, **domain)
        z = (places[:, 0] - at) / sigma
        root = np.exp(-(z**2) / 4)
        solution = np.linalg.pinv(np.vander(z, degree + 1) * root[:, None]) * root
        np.add.at(hat[n], rows, solution[-1])
    return hat


def corrected_aic(x, t, sigma, degree=0, **domain):
    hat, n = hat_matrix(x, sigma, degree, **domain), len(t)
    return np.log(np.mean((t - hat @ t) ** 2)) + (1 + hat.trace() / n) / (1 - (hat.trace() + 2) / n)


def left_out_log_likelihood(x, t, sigma, sigma_t, **domain):
    g = hat_matrix(x, sigma, **domain) * (1 - np.eye(len(x)))
    bells = np.exp(-(((t[:, None] - t) / sigma_t) ** 2) / 2) / (sigma_t * np.sqrt(2 * np.pi))
    return np.log((g * bells).sum(axis=1) / g.sum(axis=1) + 1e-300).sum()
