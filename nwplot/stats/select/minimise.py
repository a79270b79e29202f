"""Minimising a criterion over bandwidths."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from nwplot.arrays import Floats
from nwplot.progress import progress

_ROUNDING = 1e-6  # criteria are on the scale of a −2 log-likelihood, where 1 is a small difference
_STEP = 1e-3  # for differences; far above the criteria's own error


def log_grid(low: float, high: float, per_octave: float) -> Floats:
    return np.geomspace(low, high, max(3, round(np.log2(high / low) * per_octave) + 1))


def global_minimum(criterion: Callable[[float], float], grid: Floats) -> float:
    """The best σ between the grid's ends, to about 0.1%. Every promising dip is explored.

    The zoom is done here because importing scipy's optimisers takes longer than most searches.
    """
    with progress("choosing sigma") as advance:

        @cache
        def value(log_sigma: float) -> float:
            advance(1)
            return criterion(float(np.exp(log_sigma)))

        logs = np.log(grid).tolist()
        values = np.array([value(log) for log in logs])
        lowest = values.min()
        for end, inner in ((-1, -2), (0, 1)):
            # On a plateau that runs to an end, rounding alone would pick the lowest point.
            if max(values[end], values[inner]) <= lowest + _ROUNDING:
                return float(grid[end])
        found = [(values[end], logs[end]) for end in (0, -1)]
        for i in range(1, len(logs) - 1):
            left, here, right = values[i - 1 : i + 2].tolist()
            # Between its neighbours a dip can fall only by a part of its depth.
            promising = here - (max(left, right) - here) / 2 <= lowest
            if here < left and here <= right and promising:
                found.append(_zoom(value, logs[i - 1 : i + 2]))
        return float(np.exp(min(found)[1]))


def _zoom(value: Callable[[float], float], bracket: list[float]) -> tuple[float, float]:
    while max(np.diff(bracket)) > 0.05:
        left, middle, right = bracket
        points = [left, (left + middle) / 2, middle, (middle + right) / 2, right]
        best = min((2, 1, 3), key=lambda i: value(points[i]))
        bracket = points[best - 1 : best + 2]
    values = np.array([value(point) for point in bracket])
    if not np.isfinite(values).all() or not np.ptp(values):
        return values[1], bracket[1]
    bend, tilt, _ = np.polyfit(np.subtract(bracket, bracket[1]), values - values[1], 2)
    return values[1], bracket[1] - tilt / (2 * bend)


def best_descent(
    criterion: Callable[[Floats], float],
    starts: Sequence[Floats],
    low: Floats,
    high: Floats,
    *,
    steps: int = 40,
) -> Floats:
    """The lowest of the minima downhill from `starts`; the criterion is a −2 log-likelihood."""
    from scipy.optimize import Bounds, minimize

    with progress("choosing sigma") as advance:

        @cache
        def value(*point: float) -> float:
            advance(1)
            return min(criterion(np.array(point)), 1e9)

        def gradient(point: Floats) -> Floats:
            ahead = [value(*near) for near in point + _STEP * np.eye(len(point))]
            return np.subtract(ahead, value(*point)) / _STEP

        def descend(start: Floats) -> Floats:
            # The first step is as long as the gradient, so the criterion is scaled to suit it.
            offset, scale = value(*start), max(3 * float(np.abs(gradient(start)).max()), 1)

            def scaled(point: Floats) -> tuple[float, Floats]:
                return (value(*point) - offset) / scale, gradient(point) / scale

            result = minimize(
                scaled,
                start,
                jac=True,
                method="L-BFGS-B",
                bounds=Bounds(low, high),
                options={"gtol": 0.02 / scale, "ftol": 2e-3 / scale, "maxiter": steps, "maxls": 5},
            )
            end: Floats = result.x
            return end

        found = [descend(np.clip(start, low, high)) for start in starts]
        return min(found, key=lambda point: value(*point))
