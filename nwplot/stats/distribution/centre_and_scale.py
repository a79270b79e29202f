"""The centre c(x) and the scale s(x) in g(t) = c(x) + s(x)·z."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.adaptive.stretch import LeftOut
from nwplot.stats.distribution.residual_rows import (
    ResidualRows,
    at_cell_centres,
    cells_of,
    typical_size,
)
from nwplot.stats.sums.cloud import Cloud, Columns

_SOFT_LIMIT = 1.3  # in scales: where a residual's pull on a robust centre levels off
_WORTH_ROBUSTNESS = 0.7  # the share of the mean's variance that a robust centre must get under
_LEAST_SAVING = 1e-3  # in squared scales: with very many rows, the mean is steady enough
_FENCE = 2.0  # in interquartile ranges beyond a quartile
_LOUDEST = 3.0  # in scales: where a residual's pull on the scale levels off
_ROUNDS = 2
_SCALE_CELLS = 128
_ROWS_FOR_A_SCALE = 50

Function = Callable[[Columns], Floats]


class FittedMean(Protocol):
    def mean(self, at: Columns) -> Floats: ...

    @property
    def dependence(self) -> float: ...

    @property
    def left_out(self) -> LeftOut: ...


FitMean = Callable[[Cloud], FittedMean]


@dataclass(frozen=True, eq=False)
class CentreAndScale:
    """Fits curves to values at some rows. A `block` is a few dozen neighbouring rows or more."""

    rows: ResidualRows
    block: Indices
    fit_curve: FitMean

    def centre(self, g: Floats, robust: bool) -> tuple[Function, Floats]:
        """A curve through `g`, and the residuals from it."""
        if robust:
            # One wild value can drag a mean so far that its residuals are of no use as a start.
            lower, upper = self._quantile(g, 0.25), self._quantile(g, 0.75)
            reach = _FENCE * (upper - lower)
            start = self._curve(np.clip(g, lower - reach, upper + reach))[1]
            scale = self._rough_scale(g - start)
            values = start + scale * self._pull((g - start) / scale)
        else:
            values = g
        curve, fitted = self._curve(values)
        return curve.mean, g - values + (values - fitted) / (1 - curve.left_out.leverage)

    def needs_robust_centre(self, residuals: Floats) -> bool:
        z = residuals / self._rough_scale(residuals)
        plain, robust = self._variance(z), self._variance(self._pull(z))
        matters = (plain - robust) * self.rows.leverage > _LEAST_SAVING
        return matters and robust < _WORTH_ROBUSTNESS * plain

    def scale(self, sizes: Floats) -> tuple[Function, Floats]:
        """s(x) from the residuals' `sizes`, and its value at each row without that row.

        Each round fits log s plus a step of Fisher scoring, whose noise is the same at every x.
        """
        log_scale, cloud = np.log(self._rough_scale(sizes)), self.rows.cloud
        if cloud.row_weights is not None:
            # One heavy row says little of a spread. The shape takes the weights in full.
            cloud = replace(cloud, weights=cloud.point_weights / np.sqrt(cloud.row_weights))
        if len(cloud.x) == 1:
            cloud = at_cell_centres(cloud, _scale_cells(cloud))
        for _ in range(_ROUNDS):
            squares = (sizes * np.exp(-log_scale)) ** 2
            damping = 1 / (1 + squares / _LOUDEST**2)
            score = squares * damping
            usual, response = np.average([score, 2 * score * damping], 1, cloud.weights)
            values = log_scale + (score - usual) / max(response, 0.1)
            curve = self.fit_curve(replace(cloud, t=values))
            log_scale = _fitted(curve)
        low, high = log_scale.min() - 1, log_scale.max() + 1
        unseen = np.clip(values - curve.left_out.residuals, low, high)
        return lambda at: np.exp(np.clip(curve.mean(at), low, high)), np.exp(unseen)

    def _curve(self, values: Floats) -> tuple[FittedMean, Floats]:
        curve, own_x = self.fit_curve(replace(self.rows.cloud, t=values)), self.rows.own_x
        return curve, _fitted(curve) if own_x is None else curve.mean(own_x)

    def _pull(self, z: Floats) -> Floats:
        """ψ(z) ÷ E ψ′(z) with ψ = tanh: Newton's step towards a robust centre."""
        soft = np.tanh(z / _SOFT_LIMIT)
        return _SOFT_LIMIT * (soft - self._mean(soft)) / max(self._mean(1 - soft**2), 0.1)

    def _rough_scale(self, residuals: Floats) -> Floats:
        """Per row, the third quartile of |r| in its block, as a normal distribution's sd."""
        floor = 1e-3 * typical_size(residuals, self.rows.cloud.weights)
        return np.maximum(self._quantile(np.abs(residuals), 0.75) / 1.15, floor)

    def _quantile(self, values: Floats, level: float) -> Floats:
        """Per row, this quantile of the values in its block."""
        weights, order = self.rows.cloud.point_weights, np.lexsort((values, self.block))
        mass = np.bincount(self.block, weights)
        # The nudge keeps rounding errors from deciding between two rows.
        place = np.searchsorted(weights[order].cumsum(), mass.cumsum() - (1 - level + 1e-7) * mass)
        return np.asarray(values[order.take(place, mode="clip")][self.block])

    def _mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.rows.cloud.weights))

    def _variance(self, values: Floats) -> float:
        return self._mean((values - self._mean(values)) ** 2)


def _scale_cells(cloud: Cloud) -> Indices:
    """Few, or the smooth residuals of exact data would be traced in every detail.

    Sparse cells are joined into about √N rows, at most 50, so that no few rows set the scale.
    """
    cells = cells_of(cloud, _SCALE_CELLS)
    rows = np.bincount(cells, cloud.counts)
    joined = (rows.cumsum() - rows / 2) // min(round(cloud.size**0.5), _ROWS_FOR_A_SCALE)
    return np.unique(joined, return_inverse=True)[1][cells] + cloud.side(cloud.x[0])


def _fitted(curve: FittedMean) -> Floats:
    rows, residuals, leverage = curve.left_out
    return rows.t - residuals * (1 - leverage)
