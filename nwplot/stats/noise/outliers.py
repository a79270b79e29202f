"""Lone rows that lie far from the rest, and would mislead every estimate of the noise."""

from dataclasses import replace

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged

_WILD = 10.0  # in sds


class Outliers:
    """Along one predictor, each cell beside the four that are nearest to it."""

    def __init__(self, cells: Merged) -> None:
        t, count = cells.cloud.t - cells.cloud.t_centre, len(cells)
        low = high = t
        if count > 8:
            cell = np.arange(count)
            others = np.arange(4)[:, None] + (cell - 2).clip(0, count - 5)
            around = t[others + (others >= cell)]
            low, high = around.min(axis=0), around.max(axis=0)
        middle, self._range = (low + high) / 2, high - low
        # Beside steep neighbours, as at the top of a peak, a large deviation is no surprise.
        surprise = (np.abs(t - middle) / (_WILD * self._range / 2 + 1e-100)).clip(1, 1e50) ** 2
        self.excess = np.minimum(excess_variance(cells, t - middle), surprise)
        self.deviations = np.where(self.excess > 1, 0, t - middle)
        cloud = replace(cells.cloud, t=np.where(self.excess > 1, middle, t))
        self.tamed = replace(cells, cloud=cloud, scatter=cells.scatter / self.excess)

    def trimmed(self, least: Floats | float = 0.0) -> Floats:
        """t drawn in to its neighbours' range, or to `least`, as far as one row can explain it."""
        cells, allowed = self.tamed, np.maximum(self._range, least)
        one_row = np.where(cells.count > 1, 3 * np.sqrt(cells.within * cells.independent), np.inf)
        beyond = self.deviations - self.deviations.clip(-allowed, allowed)
        return np.asarray(cells.cloud.t - beyond.clip(-one_row, one_row))


def excess_variance(cells: Merged, deviations: Floats) -> Floats:
    """A cell that stands far apart is wild, unless its own rows agree that it should."""
    squares = deviations**2 / cells.independent
    within = np.where(cells.count > 1, cells.within, squares)
    return wildness(np.minimum(squares, within), within)


def wildness(squares: Floats, usual: Floats) -> Floats:
    """How many times each square exceeds that of 10 sds, or 1. The top few `usual` set no sd.

    Nor do zeros: among rows that are all alike, as in rare claims, the others are no accidents.
    """
    usual = np.sort(usual[usual > 0] if usual.any() else usual)
    few = min(int(len(usual) ** (1 / 3)), (len(usual) - 1) // 2)
    variance = np.minimum(usual, usual[-1 - few]).mean()
    return np.asarray(np.maximum(squares / (_WILD**2 * variance or np.inf), 1))
