"""Divided differences of neighbouring cells: any parabola cancels in them, and noise remains."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import Cloud

ORDER = 3
# Overlapping differences repeat one another: each adds this much to the degrees of freedom.
_FREEDOM = 0.433


class Differences:
    """One for each cell, of the cells around it. Near an end or a break it has no freedom."""

    def __init__(self, cloud: Cloud) -> None:
        (x,), count = cloud.x, len(cloud)
        self._width = width = ORDER + 1 if count > 7 else min(count, ORDER)
        windows = sliding_window_view(x, width)
        apart = windows[:, :, None] - windows[:, None]
        apart /= np.ptp(windows, axis=1)[:, None, None] if width > 1 else 1
        self._factors = 1 / (apart + np.eye(width)).prod(axis=2)
        self._squares = self._sums(self._factors, cloud.t) ** 2
        sides = sliding_window_view(cloud.domain.side(x), width)
        self.freedom = self._centred(_FREEDOM * (sides[:, 0] == sides[:, -1]) * (width > 2))

    def variances(self, of_cells: Floats) -> Floats:
        """Those of the differences, from the cells'."""
        return self._centred(self._sums(self._factors**2, of_cells), 1)

    def squares(self, variances: Floats) -> Floats:
        """Each in units of its variance, times its degrees of freedom."""
        return np.asarray(self.freedom * self._centred(self._squares) / variances)

    def _sums(self, factors: Floats, values: Floats) -> Floats:
        return np.vecdot(factors, sliding_window_view(values, self._width))

    def _centred(self, values: Floats, filler: float = 0) -> Floats:
        before, after = self._width // 2, (self._width - 1) // 2
        return np.concatenate([[filler] * before, values, [filler] * after])
