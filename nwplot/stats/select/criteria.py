"""Criteria for the mean's bandwidth, each on the scale of a −2 log-likelihood."""

import math
from collections.abc import Callable

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged

# A search compares values of its criterion, which takes fewer digits than showing a fit does.
SEARCH_TOLERANCE = 1e-4

MeanCriterion = Callable[[Merged, Floats, int], float]


def deviance(groups: Merged, squares: float) -> float:
    """N log(Σe² / Σ(t − t̄)²). All fits that are perfect to within rounding count as equal."""
    return groups.rows * math.log(max(squares / (groups.total_squares or 1), 1e-20))


def cross_validation(groups: Merged, sigma: Floats, degree: int) -> float:
    return deviance(groups, groups.squares(*groups.left_out(sigma, degree, SEARCH_TOLERANCE)))


def corrected_aic(groups: Merged, sigma: Floats, degree: int) -> float:
    """Hurvich, Simonoff and Tsai (1998), times N."""
    residual, leverage = groups.fitted(sigma, degree, SEARCH_TOLERANCE)
    rows, trace = groups.rows, float(leverage.sum())
    if trace + 2 >= rows:
        return math.inf
    penalty = rows * (rows + trace) / (rows - trace - 2)
    return deviance(groups, groups.squares(residual, groups.scatter)) + penalty
