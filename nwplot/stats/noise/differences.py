"""Divided differences of neighbouring cells: any parabola cancels in them, and noise remains."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import Cloud

ORDER = 3
# Overlapping differences repeat one another: each adds this much to the degrees of freedom.
_FREEDOM = 0.433
_STRETCH = 40
_FEATURE = 16.0  # in upper quartiles of the squares: 4.6 sds of normal noise


class Differences:
    """One for each cell, of the cells around it. Near an end or a break it has no freedom."""

    def __init__(self, cloud: Cloud, trimmed: Floats) -> None:
        """`trimmed` is t with its lone outliers drawn in."""
        (x,), count = cloud.x, len(cloud)
        self._width = width = ORDER + 1 if count > 7 else min(count, ORDER)
        windows = sliding_window_view(x, width)
        apart = windows[:, :, None] - windows[:, None]
        apart /= np.ptp(windows, axis=1)[:, None, None] if width > 1 else 1
        self._factors = 1 / (apart + np.eye(width)).prod(axis=2)
        self._squares = [
            self._centred(self._sums(self._factors, t) ** 2) for t in (cloud.t, trimmed)
        ]
        sides = sliding_window_view(cloud.domain.side(x), width)
        self.freedom = self._centred(_FREEDOM * (sides[:, 0] == sides[:, -1]) * (width > 2))

    def variances(self, of_cells: Floats) -> Floats:
        """Those of the differences, from the cells'."""
        return self._centred(self._sums(self._factors**2, of_cells), 1)

    def squares(self, variances: Floats) -> Floats:
        """Each in units of its variance, times its degrees of freedom.

        A step or a peak leaves a short run of squares far above the rest. That is not noise, and
        is cut off; the part that lone outliers add is noise, and stays.
        """
        whole, trimmed = (squares / variances for squares in self._squares)
        count = len(self.freedom)
        width = min(_STRETCH, count)
        stretches = sliding_window_view(trimmed, width, axis=-1)[..., :: max(width // 2, 1), :]
        upper_quartile = np.sort(stretches)[..., width * 3 // 4]
        place = (np.arange(count) * stretches.shape[-2]) // count
        usual = np.maximum(upper_quartile[..., place], np.sort(trimmed)[..., count * 3 // 4, None])
        is_feature = (trimmed > _FEATURE * usual) & (usual > 1e-12 * trimmed.max())
        cut = np.where(is_feature, trimmed - usual, 0)
        return np.asarray(self.freedom * np.maximum(whole - cut, np.minimum(whole, trimmed - cut)))

    def _sums(self, factors: Floats, values: Floats) -> Floats:
        return np.asarray(np.vecdot(factors, sliding_window_view(values, self._width)))

    def _centred(self, values: Floats, filler: float = 0) -> Floats:
        before, after = self._width // 2, (self._width - 1) // 2
        return np.concatenate([[filler] * before, values, [filler] * after])
