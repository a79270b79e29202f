"""The variance of each cell's mean, and how far neighbouring cells share their errors.

    Var(cell mean) = s²(x) · (Σw² / (Σw)² + r)

s²(x) is the local variance of a row, and r the part of it that all the rows of a cell share. With
one predictor nothing here depends on a fit, so a curve's lack of fit cannot pass for noise.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.differences import Differences
from nwplot.stats.noise.level import QUIETEST, Level, local_level
from nwplot.stats.noise.outliers import Outliers, excess_variance
from nwplot.stats.noise.serial import INDEPENDENT, SMALLEST_BLOCK, Serial, serial_noise
from nwplot.stats.walk import in_steps

CELLS = 4096  # along one predictor; finer detail is lost on any figure

_ROUNDING = 1e-7  # of t's range: no noise is smaller than the error of the kernel sums
_USUAL = 2.5  # in noise sds
_SOME_SKEW = 0.35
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
    skew: float = 0.0
    excess: Floats | float = 1.0  # a further factor on the variance of a cell with a wild row

    @cached_property
    def variance(self) -> Floats:
        return self.level * (self.cells.independent + self.shared) * self.excess

    @cached_property
    def precision(self) -> Floats:
        """The cells' weights in an efficient fit that still honours the user's weights.

        Skewed noise is loud where it happens to be high, so weighting by its level would pull the
        mean down. The level therefore counts for less, the more skewed the noise.
        """
        unheeded = self.level ** (1 - 1 / (1 + (self.skew / _SOME_SKEW) ** 2))
        return self.cells.row_weight / self.variance * unheeded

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
        outliers = Outliers(cells)
        tamed, (x,) = outliers.tamed, cells.cloud.x
        differences = Differences(tamed.cloud, outliers.trimmed())
        if len(cells) < 2 * SMALLEST_BLOCK and cells.rows >= 2 * len(cells) and cells.scatter.any():
            # Between a handful of cells the differences are mostly signal, and are not needed.
            differences.freedom[:] = 0

        def with_shared(shared: float) -> "Noise":
            unit = cells.independent + shared
            squares, freedom = differences.squares(differences.variances(unit)), differences.freedom
            if shared < _COPIES:
                squares, freedom = (
                    squares + tamed.within * (cells.count - 1),
                    freedom + cells.count - 1,
                )
            found = local_level(x, squares, freedom)
            level = _floored(found.variance, cells)
            # Serial noise is measured against the differences, which may exceed the scatter.
            shown = differences.squares(differences.variances(level * unit)).sum()
            variance = level * unit * max(1.0, shown / (differences.freedom.sum() or np.inf))
            # The long tails of some noise would otherwise pass for sharp features.
            serial = serial_noise(x, outliers.trimmed(_USUAL * np.sqrt(variance)), variance)
            skew = _skew(outliers.deviations / np.sqrt(variance))
            return cls(cells, level, found.freedom, shared, serial, skew, outliers.excess)

        noise = with_shared(_shared_part(tamed, differences))
        # Cells that differ ever more with distance, from the finest scale on, trace a signal.
        is_signal = np.mean(noise.serial.detail < 2 * SMALLEST_BLOCK) > 0.5
        return with_shared(0) if is_signal and 0 < noise.shared < _COPIES else noise

    @classmethod
    def of_residuals(cls, cells: Merged, residuals: Floats) -> "Noise":
        """For several predictors, from the cells' residuals about a fit that left them out.

        The variance follows whichever predictor, or the fitted mean, explains it best.
        """
        excess = excess_variance(cells, residuals)
        standardised = residuals / np.sqrt(cells.independent * excess)
        squares, freedom = standardised**2, np.ones(len(cells))
        if cells.scatter.any():  # or else the rows in a cell are copies
            squares, freedom = squares + cells.within * (cells.count - 1) / excess, cells.count

        def along(guide: Floats) -> Level:
            order = np.argsort(guide, kind="stable")
            found = local_level(guide[order], squares[order], freedom[order])
            return found._replace(variance=found.variance[np.argsort(order)])

        best = min(map(along, (*cells.cloud.x, cells.cloud.t - residuals)), key=lambda a: a.risk)
        level = _floored(best.variance, cells)
        return cls(cells, level, best.freedom, skew=_skew(standardised), excess=excess)


def _skew(deviations: Floats) -> float:
    """The skewness, less twice what chance gives."""
    centred = deviations - deviations.mean()
    skewness = np.mean((centred / (centred.std() or 1)) ** 3)
    return max(abs(float(skewness)) - 2 * math.sqrt(6 / len(centred)), 0)


def _floored(variance: Floats, cells: Merged) -> Floats:
    return np.maximum(variance, (_ROUNDING * (np.ptp(cells.cloud.t) or 1)) ** 2)


def _shared_part(cells: Merged, differences: Differences) -> float:
    """The r of highest likelihood, where each stretch of x has an s² of its own."""
    if not differences.freedom.any() or cells.rows == len(cells):
        return 0.0
    tried = np.r_[_SHARED * len(cells) / (1 / cells.independent).sum(), _COPIES]
    own, ones = map(differences.variances, (cells.independent, np.ones(len(cells))))
    variances, steps = own + np.outer(tried, ones), max(len(cells) // 32, 1)
    squares = in_steps((differences.squares(variances) + cells.within * (cells.count - 1)).T, steps)
    freedom = in_steps(differences.freedom + cells.count - 1, steps)
    squares += QUIETEST * np.outer(freedom / freedom.sum(), squares.sum(axis=0))
    deviance = freedom @ np.log(squares + 1e-300)
    deviance += np.log(variances) @ differences.freedom
    deviance[0] -= _CLEAR_GAIN
    return float(tried[deviance.argmin()])
