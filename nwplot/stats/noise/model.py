"""The variance of each cell's mean, and how far neighbouring cells share their errors.

    Var(cell mean) = s²(x) · (Σw² / (Σw)² + r)

s²(x) is the local variance of a row, and r the part of it that all the rows of a cell share. With
one predictor nothing here depends on a fit, so a curve's lack of fit cannot pass for noise.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.differences import Differences
from nwplot.stats.noise.level import local_level
from nwplot.stats.noise.serial import INDEPENDENT, SMALLEST_BLOCK, Serial, serial_noise
from nwplot.stats.walk import in_steps

CELLS = 4096  # along one predictor; finer detail is lost on any figure

_ROUNDING = 1e-7  # of t's range: no noise is smaller than the error of the kernel sums
_WILD = 10.0  # in noise sds
_USUAL = 2.5  # likewise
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
        return self.level * (_independent(self.cells) + self.shared) * self.excess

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
        t = cells.cloud.t - cells.cloud.t_centre
        middle, reach = _neighbourhood(t)
        excess = _excess(cells, t - middle, reach / 2)
        t = np.where(excess > 1, middle, t)
        within = np.where(
            cells.count > 1, 3 * np.sqrt(_within(cells) * _independent(cells)), np.inf
        )

        def trimmed(least: Floats | float = 0.0) -> Floats:
            """Without lone outliers, as far as one row can explain them."""
            allowed = np.maximum(reach, least)
            return t - (t - t.clip(middle - allowed, middle + allowed)).clip(-within, within)

        tamed = replace(cells, cloud=replace(cells.cloud, t=t), scatter=cells.scatter / excess)
        differences = Differences(tamed.cloud, trimmed())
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
            between = differences.squares(differences.variances(variance * unit)).sum()
            shortfall = max(1.0, between / (differences.freedom.sum() or np.inf))
            of_cells = shortfall * variance * unit
            # The long tails of some noise would otherwise pass for sharp features.
            serial = serial_noise(cells.cloud.x[0], trimmed(_USUAL * np.sqrt(of_cells)), of_cells)
            skew = _skew((t - middle) / np.sqrt(of_cells))
            return cls(cells, variance, level.freedom, shared, serial, skew, excess)

        noise = with_shared(_shared_part(tamed, differences))
        # Cells that differ ever more with distance, from the finest scale on, trace a signal.
        is_signal = np.mean(noise.serial.detail < 2 * SMALLEST_BLOCK) > 0.5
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
            cells,
            _floored(level.variance, cells)[np.argsort(order)],
            level.freedom,
            skew=_skew(residuals / np.sqrt(excess * _independent(cells))),
            excess=excess,
        )


def wildness(squares: Floats, usual: Floats | None = None) -> Floats:
    """How many times each square exceeds that of `_WILD` sds, or 1. The few largest set no sd."""
    usual = np.sort(squares if usual is None else usual)
    few = min(int(len(usual) ** (1 / 3)), (len(usual) - 1) // 2)
    variance = np.minimum(usual, usual[-1 - few]).mean()
    return np.maximum(squares / (_WILD**2 * variance or np.inf), 1)


def _neighbourhood(t: Floats) -> tuple[Floats, Floats]:
    """The middle and the range of t among the four cells nearest to each."""
    if len(t) < 9:
        return t, np.zeros(len(t))
    cell = np.arange(len(t))
    others = np.arange(4)[:, None] + (cell - 2).clip(0, len(t) - 5)
    around = t[others + (others >= cell)]
    low, high = around.min(axis=0), around.max(axis=0)
    return (low + high) / 2, high - low


def _excess(cells: Merged, deviations: Floats, nearby: Floats | float = 0.0) -> Floats:
    """A cell is wild if it stands far apart, both by the usual sd and by the one `nearby`.

    One whose own rows agree with each other is not.
    """
    squares = deviations**2 / _independent(cells)
    within = np.where(cells.count > 1, _within(cells), squares)
    by_usual = wildness(np.minimum(squares, within), within)
    return np.minimum(by_usual, (np.abs(deviations) / (_WILD * nearby + 1e-100)).clip(1, 1e50) ** 2)


def _independent(cells: Merged) -> Floats:
    """Σw² / (Σw)²."""
    return cells.row_weight / cells.weight


def _scatter(cells: Merged) -> Floats:
    return cells.scatter / cells.row_weight


def _skew(deviations: Floats) -> float:
    """The skewness, less twice what chance gives."""
    centred = deviations - deviations.mean()
    skewness = np.mean((centred / (centred.std() or 1)) ** 3)
    return max(abs(float(skewness)) - 2 * (6 / len(centred)) ** 0.5, 0)


def _within(cells: Merged) -> Floats:
    """The variance of the rows in each cell."""
    return _scatter(cells) / np.maximum(cells.count - 1, 1)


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
