"""The variance of each cell's mean, and how far neighbouring cells share their errors.

    Var(cell mean) = s²(x) · (Σw² / (Σw)² + r)

s²(x) is the local variance of a row, and r the part of it that all the rows of a cell share. With
one predictor nothing here depends on a fit, so a curve's lack of fit cannot pass for noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.level import local_level
from nwplot.stats.noise.serial import DIFFERENCE_ORDER, INDEPENDENT, Serial, serial_noise
from nwplot.stats.walk import in_steps

CELLS = 4096  # along one predictor; finer detail is lost on any figure

_ROUNDING = 1e-7  # of t's range: no noise is smaller than the error of the kernel sums
_WILD = 10.0  # in noise sds
# Overlapping differences repeat one another: each adds this much to the degrees of freedom.
_FREEDOM_OF_A_DIFFERENCE = 0.433
_SHARED = np.r_[0, 2.0 ** np.arange(-2, 11)]  # r, in variances of a typical cell's mean
_CLEAR_GAIN = 8.0  # in −2 log-likelihood


@dataclass(frozen=True, eq=False)
class Noise:
    cells: Merged
    variance: Floats  # of each cell's mean
    freedom: Floats  # the degrees of freedom that it rests on
    serial: Serial = INDEPENDENT
    shared: float = 0.0  # r

    @classmethod
    def along(cls, cells: Merged) -> "Noise":
        """For one predictor, from the scatter in the cells and the differences between them."""
        differences = _Differences(cells)
        shared = differences.shared_part()
        noise = differences.noise(shared)
        # Cells that differ ever more with distance, from the finest scale on, trace a signal.
        if 0 < shared < differences.copies and noise.serial.finest_signal < 14:
            return differences.noise(0.0)
        return noise

    @classmethod
    def of_residuals(cls, cells: Merged, residuals: Floats) -> "Noise":
        """For several predictors, from the cells' standardised residuals about a fit.

        The variance follows whichever predictor, or the fitted mean, explains it best.
        """
        unit = _independent_part(cells)
        excess = _wildness(residuals**2 / unit)
        squares, freedom = residuals**2 / unit / excess, np.ones(len(cells))
        if cells.scatter.any():  # or else the rows in a cell are copies
            squares, freedom = squares + cells.scatter / cells.row_weight, cells.count
        guides = (*cells.cloud.x, cells.cloud.t - residuals)
        orders = [np.argsort(guide, kind="stable") for guide in guides]
        levels = [
            local_level(g[o], squares[o], freedom[o]) for g, o in zip(guides, orders, strict=True)
        ]
        level, order = min(zip(levels, orders, strict=True), key=lambda pair: pair[0].risk)
        back = np.argsort(order)
        return cls(
            cells, _floored(level.variance[back], cells) * unit * excess, level.freedom[back]
        )

    @property
    def precision(self) -> Floats:
        """The cells' weights in an efficient fit that still honours the user's weights."""
        return self.cells.row_weight / self.variance


def _independent_part(cells: Merged) -> Floats:
    return cells.row_weight / cells.weight


def _floored(variance: Floats, cells: Merged) -> Floats:
    return np.maximum(variance, (_ROUNDING * (np.ptp(cells.cloud.t) or 1)) ** 2)


def _wildness(squares: Floats) -> Floats:
    """How many times each square exceeds what `_WILD` sds would give, or 1."""
    few = max(1, int(len(squares) ** (1 / 3)))
    usual = np.minimum(squares, np.sort(squares)[max(len(squares) - 1 - few, len(squares) // 2)])
    return np.maximum(squares / (_WILD**2 * usual.mean() or np.inf), 1)


class _Differences:
    """Divided differences of neighbouring cells, in which any parabola cancels."""

    def __init__(self, cells: Merged) -> None:
        self._cells, self._independent = cells, _independent_part(cells)
        (x,), t = cells.cloud.x, cells.cloud.t
        order = min(DIFFERENCE_ORDER, (len(x) + 1) // 3 if len(x) > 2 else 0)
        if order == 1 and len(x) > 2:
            order = 2
        # With a handful of cells the differences are mostly signal, and the scatter is enough.
        scant = not order or (len(x) < 14 and cells.rows >= 2 * len(x) and cells.scatter.any())
        self._width = order + 1
        windows = sliding_window_view(x, self._width)
        apart = (windows[:, :, None] - windows[:, None]) / (
            np.ptp(windows, axis=1)[:, None, None] + (not order)
        )
        self._factors = 1 / (apart + np.eye(self._width)).prod(axis=2)
        self._excess = np.ones(len(x))
        if len(x) > 8:
            middle = np.median(sliding_window_view(np.pad(t, 2, "reflect"), 5), axis=1)
            lone = t - middle
            self._excess = _wildness(lone**2 / self._independent)
            t = t - lone * (1 - 1 / np.sqrt(self._excess))
        self._t = t - cells.cloud.t_centre
        self._squares = np.vecdot(self._factors, sliding_window_view(self._t, self._width)) ** 2
        self._counted = 0.0 if scant else _FREEDOM_OF_A_DIFFERENCE
        self._typical = 1 / np.mean(1 / self._independent)
        self.copies = _SHARED[-1] * max(self._typical, self._independent.mean())

    def _expected(self, shared: Floats | float) -> Floats:
        """The variance of each difference, in units of s²."""
        own = np.vecdot(self._factors**2, sliding_window_view(self._independent, self._width))
        return np.asarray(own[:, None] + np.outer((self._factors**2).sum(axis=1), shared))

    def _on_cells(self, values: Floats) -> Floats:
        """Each difference's value, given to the cell in its middle."""
        return np.pad(values, [(self._width // 2, (self._width - 1) // 2), (0, 0)])

    def shared_part(self) -> float:
        """The r of highest likelihood, where each stretch of x has an s² of its own."""
        cells = self._cells
        if not self._counted or cells.rows == len(cells):
            return 0.0
        tried = np.r_[_SHARED[:-1] * self._typical, self.copies]
        expected, steps = self._expected(tried), max(len(cells) // 32, 1)
        between = self._counted * self._on_cells(self._squares[:, None] / expected)
        squares = in_steps(between + (cells.scatter / cells.row_weight)[:, None], steps)
        deviance = in_steps(cells.count - 1 + self._counted, steps) @ np.log(squares + 1e-300)
        deviance += self._counted * np.log(expected).sum(axis=0)
        deviance[0] -= _CLEAR_GAIN
        return float(tried[deviance.argmin()])

    def noise(self, shared: float) -> Noise:
        cells = self._cells
        each = np.c_[self._squares / self._expected(shared)[:, 0], np.ones(len(self._squares))]
        squares, freedom = self._counted * self._on_cells(each).T
        if shared < self.copies:
            squares += cells.scatter / cells.row_weight / self._excess
            freedom += cells.count - 1
        level = local_level(cells.cloud.x[0], squares, freedom)
        variance = _floored(level.variance, cells) * (self._independent + shared)
        serial = serial_noise(cells.cloud.x[0], self._t, variance)
        return Noise(cells, variance * self._excess, level.freedom, serial, shared)
