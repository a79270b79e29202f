"""Which stretch of x and t a figure shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.errors import NwplotError

_SQUEEZED = 1 / 5
_CALENDAR = (-718_000.0, 2_932_000.0)  # years 4 to 9997, with room for a tick on either side


class Window(NamedTuple):
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    def padded(self, amount: float) -> "Window":
        return Window(self.low - amount, self.high + amount)

    def holds(self, values: Floats) -> Mask:
        return (values >= self.low) & (values <= self.high)

    def grid(self, count: int) -> Floats:
        return np.linspace(self.low, self.high, count)

    def centres(self, count: int) -> Floats:
        """The middles of `count` equal cells."""
        return self.grid(2 * count + 1)[1::2]


@dataclass(frozen=True)
class Frame:
    """Both windows. What a window that we chose leaves out is marked at its edge."""

    x: Window
    t: Window
    x_chosen: bool = True
    t_chosen: bool = True


def hull(windows: Iterable[Window]) -> Window:
    lows, highs = zip(*windows, strict=True)
    return Window(min(lows), max(highs))


def extent(values: Floats) -> Window:
    return Window(float(values.min()), float(values.max()))


def bulk(columns: Sequence[Floats]) -> Window:
    """The extent of all the values, less a few that would squeeze the rest into a fifth of it."""
    whole = hull(map(extent, columns))
    cores = [_core(column) for column in columns]
    for reach in (1.0, 0.25):
        fences = [core.padded(reach * core.span) for core in cores]
        if hull(cores).span >= _SQUEEZED * whole.span:
            break
        rest = hull(extent(c[fence.holds(c)]) for c, fence in zip(columns, fences, strict=True))
        if 0 < rest.span < _SQUEEZED * whole.span:
            return rest
    return whole


def _core(values: Floats) -> Window:
    count = len(values)
    few = min(max(count // 8, count >= 5), max(5, count // 100))
    # One partition for each end is several times faster than one for both.
    ordered = np.partition(values, few)
    low = float(ordered[few])
    ordered.partition(count - 1 - few)
    return Window(low, float(ordered[count - 1 - few]))


def framed(content: Window, margin: float, fallback: float = 0, is_time: bool = False) -> Window:
    """`content` with a share of itself on each side, or `fallback` there if it is a point."""
    fallback = fallback or 0.05 * abs(content.low) or 1.0
    window = drawable(content.padded(margin * content.span if content.span else fallback))
    if not is_time:
        return window
    return given(np.clip(window, *_CALENDAR).tolist(), is_time)


def given(limits: Sequence[float], is_time: bool = False) -> Window:
    window = drawable(Window(*limits))
    if is_time and not Window(*_CALENDAR).holds(np.array(window)).all():
        raise NwplotError("a date axis reaches from the year 4 to 9997; set xlim within that")
    return window


def drawable(window: Window) -> Window:
    """`window`, widened if float64 has too few numbers in it to draw with."""
    least = max(2e-13 * max(map(abs, window)), 1e-280)
    return window.padded(max(least - window.span, 0) / 2)
