"""Giving a matplotlib axis the ticks of a scale."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator

from nwplot.scales.plain import Scale, Ticks


def follow(axis: Axis, scale: Scale, most: int) -> None:
    """Tick a linear `axis`, which holds the model's coordinates, wherever its view moves."""
    locator = ScaleLocator(scale, most)
    axis.set_major_locator(locator)
    axis.set_major_formatter(_ScaleFormatter(locator))


@lru_cache(maxsize=64)
def _ticks(scale: Scale, low: float, high: float, most: int) -> Ticks:
    return scale.ticks(low, high, most)


class ScaleLocator(Locator):
    def __init__(self, scale: Scale, most: int) -> None:
        self.scale = scale
        self.most = most

    def ticks(self) -> Ticks:
        assert self.axis is not None
        return _ticks(self.scale, *sorted(self.axis.get_view_interval()), self.most)

    def __call__(self) -> Sequence[float]:
        return list(self.ticks().places)


class _ScaleFormatter(Formatter):
    def __init__(self, locator: ScaleLocator) -> None:
        self._locator = locator

    def __call__(self, x: float, pos: int | None = None) -> str:
        scale, ticks = self._locator.scale, self._locator.ticks()
        if x in ticks.places:
            return ticks.labels[ticks.places.index(x)]
        return scale.format(float(scale.inverse(np.array([x]))[0]))

    def get_offset(self) -> str:
        return self._locator.ticks().shared
