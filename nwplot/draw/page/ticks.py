"""Axes that follow a scale, with as many ticks as fit without touching."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.dates import date2num
from matplotlib.ticker import Formatter, Locator, NullLocator
from numpy.typing import ArrayLike

from nwplot.arrays import Floats
from nwplot.draw.page import lettering
from nwplot.scales import Scale, Ticks, TimeScale

_MOST_TICKS = 9


@dataclass(frozen=True)
class Ruler:
    """Where a matplotlib axis holds the model's coordinates; by default, as they are."""

    scale: Scale
    is_log: bool = False
    shift: float = 0.0

    @classmethod
    def native(cls, scale: Scale) -> "Ruler":
        """In the units that matplotlib itself would use, so that users can draw on top."""
        epoch: Any = date2num  # it has no type hints
        shift = epoch(np.datetime64(0, "D")) if isinstance(scale, TimeScale) else 0.0
        return cls(scale, scale.logarithmic, float(shift))

    def place(self, coordinates: ArrayLike) -> Floats:
        values: Floats = np.asarray(coordinates, dtype=float)
        return 10 ** values.clip(-300, 300) if self.is_log else values + self.shift

    def read(self, places: ArrayLike) -> Floats:
        values: Floats = np.asarray(places, dtype=float)
        return np.log10(values) if self.is_log else values - self.shift


@lru_cache(maxsize=64)
def _ticks(scale: Scale, low: float, high: float, most: int) -> Ticks:
    return scale.ticks(low, high, most)


class _Places(Locator):
    """Only those in view: matplotlib builds a tick for each, which takes a while."""

    def __init__(self, ruler: Ruler, most: int) -> None:
        self.ruler, self.scale, self.most = ruler, ruler.scale, most
        self.stride = 1

    def ticks(self) -> Ticks:
        assert self.axis is not None
        ends = sorted(self.ruler.read(self.axis.get_view_interval()).tolist())
        places, labels, shared = _ticks(self.scale, *ends, self.most)
        kept = slice(None, None, self.stride)
        return Ticks(self.ruler.place(places[kept]).tolist(), labels[kept], shared)

    def __call__(self) -> Sequence[float]:
        return self.ticks().places


class _Labels(Formatter):
    def __init__(self, places: _Places) -> None:
        self._places = places

    def __call__(self, x: float, pos: int | None = None) -> str:
        ruler, ticks = self._places.ruler, self._places.ticks()
        if x in ticks.places:
            return ticks.labels[ticks.places.index(x)]
        return ruler.scale.format(float(ruler.scale.inverse(ruler.read([x]))[0]))

    def get_offset(self) -> str:
        return self._places.ticks().shared


def set_ticks(axis: Axis, ruler: Ruler, most: int = _MOST_TICKS) -> None:
    places = _Places(ruler, most)
    axis.set_major_locator(places)
    axis.set_major_formatter(_Labels(places))
    axis.set_minor_locator(NullLocator())


def are_ours(axis: Axis) -> bool:
    """Whether the user has left the places and the labels of an axis's ticks to us."""
    places, labels = axis.get_major_locator(), axis.get_major_formatter()
    return isinstance(places, _Places) and isinstance(labels, _Labels)


def label_size(axis: Axis) -> float:
    return lettering.font_size(axis.majorTicks[0].label1)


def widest_label(axis: Axis) -> float:
    labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    return lettering.width("\n".join(labels), label_size(axis))


def thin(axis: Axis, length: float, upright: bool = False) -> None:
    """Use as many ticks as read easily along `length` points."""
    places = axis.get_major_locator()
    if not isinstance(places, _Places):
        return
    places.stride = 1
    places.most = int(np.clip(length / (2.2 * label_size(axis)), 2, _MOST_TICKS))
    while not _has_room(axis, length, upright):
        if places.most > 1:
            places.most -= 1
        else:
            places.stride += 1


def _has_room(axis: Axis, length: float, upright: bool) -> bool:
    along = axis.get_transform().transform
    step = np.diff(along(axis.get_majorticklocs())).min(initial=np.inf)
    room = length * step / np.ptp(along(axis.get_view_interval()))
    size = label_size(axis)
    return bool(step == np.inf or room >= size + (size / 2 if upright else widest_label(axis)))
