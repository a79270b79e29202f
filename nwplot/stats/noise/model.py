"""The variance of each cell's mean, and how far neighbouring cells share their errors.

    Var(cell mean) = s²(x) · (Σw² / (Σw)² + r)

s²(x) is the local variance of a row, and r the part of it that all the rows of a cell share. With
one predictor nothing here depends on a fit, so a curve's lack of fit cannot pass for noise.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.differences import Differences
from nwplot.stats.noise.level import local_level
from nwplot.stats.noise.serial import INDEPENDENT, SMALLEST_BLOCK, Serial, serial_noise
from nwplot.stats.walk import in_steps

CELLS = 4096  # along one predictor; finer detail is lost on any figure

_ROUNDING = 1e-7  # of t's range: no noise is smaller than the error of the kernel sums
_WILD = 10.0  # in noise sds
_SHARED = np.r_[0, 2.0 ** np.arange(-2, 10)]  # the r to try, in variances of a typical cell's mean
_COPIES = 1e4  # an r that stands for rows with no noise of their own
_CLEAR_GAIN = 8.0  # in −2 log-likelihood


@dataclass(frozen=True, eq=False)
class Noise:
    cells: Merged
    level: Floats  # s² at each cell
    freedom: float  # the degrees of freedom that it usually rests on; NaN if there are none
    shared: float = 0.0  # r
    serial: Serial = INDEPENDENT
    excess: Floats | float = 1.0  # a further factor on the variance of a cell with a wild row

    @cached_property
    def variance(self) -> Floats:
        return self.level * (_independent(self.cells) + self.shared) * self.excess

    @cached_property
    def precision(self) -> Floats:
        """The cells' weights in an efficient fit that still honours the user's weights."""
        return self.cells.row_weight / self.variance

    @property
    def broad_inflation(self) -> float:
        """The serial inflation of an average over a sixteenth of the cells."""
        return float(self.serial.inflation(max(len(self.cells) / 16, 1)))

    @property
    def dependence(self) -> float:
        """How many cells it takes to make one independent observation."""
        return self.broad_inflation / float(self.serial.inflation(1))

    @classmethod
    def along(cls, cells: Merged) -> "Noise":
        """For one predictor, from the scatter in the cells and the differences between them."""
        excess, t = np.ones(len(cells)), cells.cloud.t - cells.cloud.t_centre
        if len(cells) > 8:
            lone = t - np.median(sliding_window_view(np.pad(t, 2, "reflect"), 5), axis=1)
            excess = _excess(cells, lone)
            t = t - lone * (1 - 1 / excess)
        tamed = replace(cells, cloud=replace(cells.cloud, t=t), scatter=cells.scatter / excess)
        differences = Differences(tamed.cloud)
        if len(cells) < 2 * SMALLEST_BLOCK and cells.rows >= 2 * len(cells) and cells.scatter.any():
            # Between a handful of cells the differences are mostly signal, and are not needed.
            differences.freedom[:] = 0

        def with_shared(shared: float) -> "Noise":
            unit = _independent(cells) + shared
            squares, freedom = differences.squares(differences.variances(unit)), differences.freedom
            if shared < _COPIES:
                squares, freedom = squares + _scatter(tamed), freedom + cells.count - 1
            level = local_level(cells.cloud.x[0], squares, freedom)
            variance = _floored(level.variance, cells)
            serial = serial_noise(cells.cloud.x[0], t, variance * unit)
            return cls(cells, variance, level.freedom, shared, serial, excess)

        noise = with_shared(_shared_part(tamed, differences))
        # Cells that differ ever more with distance, from the finest scale on, trace a signal.
        is_signal = noise.serial.finest_signal < 2 * SMALLEST_BLOCK
        return with_shared(0) if is_signal and 0 < noise.shared < _COPIES else noise

    @classmethod
    def of_residuals(cls, cells: Merged, residuals: Floats) -> "Noise":
        """For several predictors, from the cells' residuals about a fit that left them out.

        The variance follows whichever predictor, or the fitted mean, explains it best.
        """
        excess = _excess(cells, residuals)
        squares, freedom = residuals**2 / _independent(cells), np.ones(len(cells))
        if cells.scatter.any():  # or else the rows in a cell are copies
            squares, freedom = squares + _scatter(cells), cells.count
        found = []
        for guide in (*cells.cloud.x, cells.cloud.t - residuals):
            order = np.argsort(guide, kind="stable")
            found.append(
                (local_level(guide[order], (squares / excess)[order], freedom[order]), order)
            )
        level, order = min(found, key=lambda pair: pair[0].risk)
        return cls(
            cells, _floored(level.variance, cells)[np.argsort(order)], level.freedom, excess=excess
        )


def wildness(squares: Floats, usual: Floats | None = None) -> Floats:
    """How many times each square exceeds that of `_WILD` sds, or 1. The few largest set no sd."""
    usual = np.sort(squares if usual is None else usual)
    few = min(int(len(usual) ** (1 / 3)), (len(usual) - 1) // 2)
    variance = np.minimum(usual, usual[-1 - few]).mean()
    return np.maximum(squares / (_WILD**2 * variance or np.inf), 1)


def _excess(cells: Merged, deviations: Floats) -> Floats:
    """A cell that stands apart is wild, unless its own rows agree that it should."""
    squares = deviations**2 / _independent(cells)
    within = np.where(cells.count > 1, _scatter(cells) / np.maximum(cells.count - 1, 1), np.inf)
    return wildness(
        np.minimum(squares, within), np.where(cells.count > 1, np.maximum(squares, within), squares)
    )


def _independent(cells: Merged) -> Floats:
    """Σw² / (Σw)²."""
    return cells.row_weight / cells.weight


def _scatter(cells: Merged) -> Floats:
    return cells.scatter / cells.row_weight


def _floored(variance: Floats, cells: Merged) -> Floats:
    return np.maximum(variance, (_ROUNDING * (np.ptp(cells.cloud.t) or 1)) ** 2)


def _shared_part(cells: Merged, differences: Differences) -> float:
    """The r of highest likelihood, where each stretch of x has an s² of its own."""
    if not differences.freedom.any() or cells.rows == len(cells):
        return 0.0
    tried = np.r_[_SHARED * len(cells) / (1 / _independent(cells)).sum(), _COPIES]
    own, ones = map(differences.variances, (_independent(cells), np.ones(len(cells))))
    variances, steps = own + np.outer(tried, ones), max(len(cells) // 32, 1)
    squares = in_steps((differences.squares(variances) + _scatter(cells)).T, steps)
    deviance = in_steps(differences.freedom + cells.count - 1, steps) @ np.log(squares + 1e-300)
    deviance += np.log(variances) @ differences.freedom
    deviance[0] -= _CLEAR_GAIN
    return float(tried[deviance.argmin()])
