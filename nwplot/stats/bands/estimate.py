"""An estimate with its standard error, and the confidence limits that follow."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from nwplot.arrays import Floats


@dataclass(frozen=True, eq=False)
class Estimate:
    centre: Floats
    se: Floats  # NaN where too few rows are in reach
    freedom: Floats  # the degrees of freedom of the noise's variance

    def __sub__(self, other: "Estimate") -> "Estimate":
        """For independent estimates, with Welch's degrees of freedom."""
        se = np.hypot(self.se, other.se)
        shares = sum((each.se / (se + 1e-300)) ** 4 / each.freedom for each in (self, other))
        return Estimate(self.centre - other.centre, se, 1 / np.maximum(shares, 1e-12))

    def limits(self, tail: float) -> tuple[Floats, Floats]:
        """Each is passed with the chance `tail`."""
        half_width = student_quantile(tail, self.freedom) * self.se
        return self.centre - half_width, self.centre + half_width


def student_quantile(tail: float, freedom: Floats) -> Floats:
    if not (freedom < 30).any():
        # Fisher's series is right to 1e-3 here, and spares a figure a tenth of a second of imports.
        z, inverse = -NormalDist().inv_cdf(tail), 1 / freedom
        return z + inverse * ((z**3 + z) / 4 + inverse * (5 * z**5 + 16 * z**3 + 3 * z) / 96)
    from scipy.special import stdtrit

    return np.asarray(-stdtrit(freedom, tail), dtype=float)


def wilson_limits(share: Floats, trials: Floats, tail: float) -> tuple[Floats, Floats]:
    """The two p at which |share − p| = z √(p (1 − p) / trials)."""
    square = NormalDist().inv_cdf(tail) ** 2
    reach = np.sqrt(square * (trials * share * (1 - share) + square / 4))
    lower, upper = ((trials * share + square / 2 + r) / (trials + square) for r in (-reach, reach))
    return lower, upper


def simultaneous_tail(level: float, freedom: float, predictors: int, rows: int) -> float:
    """The pointwise tail at which a whole fit, of so many degrees of freedom, is covered.

    By the tube formula, a Gaussian kernel fit leaves ± z se somewhere with a chance of about

        2 Q(z) + 2 freedom · 2^(−p/2) · z^(p−1) φ(z).

    It cannot pass Bonferroni's bound for the rows by much.
    """
    normal = NormalDist()

    def is_enough(z: float) -> bool:
        crossings = freedom * (z / math.sqrt(2)) ** predictors / z * normal.pdf(z)
        return 2 * (normal.cdf(-z) + min(crossings, rows * normal.cdf(-z))) <= 1 - level

    thousandths = bisect_left(range(9000), True, 1000, key=lambda z: is_enough(z / 1000))
    return min((1 - level) / 2, normal.cdf(-thousandths / 1000))
