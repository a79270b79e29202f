"""The model's formulas written out literally, sharing no code with the product."""

import mpmath
import numpy as np
from scipy.special import ndtr


class Literal:
    """The model at one point, in long double. `sigma` is a number, one per predictor, or H."""

    def __init__(self, x, t, at, sigma, sigma_t=0.0, degree=0, weights=None):
        t = np.asarray(t, np.longdouble)
        dx = np.asarray(x, np.longdouble).reshape(len(t), -1) - np.asarray(at, np.longdouble)
        h = (
            np.asarray(sigma)
            if np.ndim(sigma) == 2
            else np.diag(np.broadcast_to(sigma, dx.shape[1]))
        )
        z = dx @ np.linalg.inv(h).T
        w = np.ones(len(t)) if weights is None else weights / np.mean(weights)
        exponent = -(z**2).sum(axis=1) / 2
        g = w * np.exp(exponent - exponent.max())
        self.k = g / g.sum()
        self.support = float(g.sum() * np.exp(exponent.max()))
        centred = z - self.k @ z
        covariance = ((centred.T * self.k) @ centred).astype(float)
        cross = ((centred.T * self.k) @ (t - self.k @ t)).astype(float)
        self.determined = degree == 0 or np.linalg.eigvalsh(covariance)[0] > 1e-3
        b = np.linalg.solve(covariance, cross) if degree and self.determined else 0 * cross
        self.slope = (b if degree else cross) @ np.linalg.inv(h)
        self.u = t - z @ b
        self.mean = float(self.k @ self.u)
        self.sigma_t = sigma_t
        self.sd = float(np.sqrt(sigma_t**2 + self.k @ (self.u - self.k @ self.u) ** 2))

    def _mixture(self, function, t):
        near = self.k > 1e-16
        k, u = self.k[near].astype(float), self.u[near]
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


def left_out_residuals(x, t, sigma, degree=0, weights=None):
    residuals = []
    for n in range(len(t)):
        rest = np.arange(len(t)) != n
        w = None if weights is None else weights[rest]
        residuals.append(t[n] - Literal(x[rest], t[rest], x[n], sigma, 0, degree, w).mean)
    return np.array(residuals)


def left_out_log_likelihood(x, t, sigma, sigma_t):
    g = np.exp(-(((x[:, None] - x) / sigma) ** 2) / 2) * (1 - np.eye(len(x)))
    bells = np.exp(-(((t[:, None] - t) / sigma_t) ** 2) / 2) / (sigma_t * np.sqrt(2 * np.pi))
    return np.log((g * bells).sum(axis=1) / g.sum(axis=1) + 1e-300).sum()
