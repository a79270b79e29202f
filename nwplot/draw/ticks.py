"""Tick labels that state whole values, with no offset in a corner, and that never touch."""

from collections.abc import Sequence
from datetime import UTC

import numpy as np
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FixedLocator, Formatter, MaxNLocator

from nwplot.draw import lettering, wording

_MOST_TICKS = 8


class _InView(MaxNLocator):
    """matplotlib builds a tick for every location, even out of view, and each takes a while."""

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        low, high = sorted(self.axis.get_view_interval())
        slack = 1e-9 * (high - low)
        return [at for at in super().__call__() if low - slack <= at <= high + slack]


class WholeValues(Formatter):
    """Every tick with the digits that tell it from its neighbours."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return wording.signed(f"{x:.15g}")

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        if len(values) < 2:
            return [self(value) for value in values]
        step = abs(values[1] - values[0])
        place = int(np.floor(np.log10(step) + 0.01))
        if abs(step / 10.0**place - 2.5) < 0.1:
            place -= 1
        return [wording.signed(_spell(value, place)) for value in _snapped(values, step)]


def _snapped(values: Sequence[float], step: float) -> list[float]:
    return [0.0 if abs(value) < step / 100 else value for value in values]


def _spell(value: float, place: int) -> str:
    """`value` down to the digit worth 10^place."""
    if -6 <= place < 6 and abs(value) < 1e15:
        return f"{value:.{max(-place, 0)}f}"
    if value == 0:
        return "0"
    return wording.scientific(value, max(int(np.log10(abs(value)) + 400) - 400 - place, 0))


def set_ticks(axis: Axis, is_time: bool = False, most: int = _MOST_TICKS) -> None:
    if is_time:
        locator = AutoDateLocator(UTC, max(most // 3, 1), most + 1)  # type: ignore[no-untyped-call]
        formatter = ConciseDateFormatter(locator, UTC)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(formatter)
    else:
        axis.set_major_locator(_InView(most, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(WholeValues())


def labels(axis: Axis) -> list[str]:
    """The tick labels, found without drawing."""
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def label_size(axis: Axis) -> float:
    return lettering.font_size(axis.majorTicks[0].label1)


def widest_label(axis: Axis) -> float:
    return lettering.width("\n".join(labels(axis)), label_size(axis))


def thin(axis: Axis, length: float, upright: bool = False) -> None:
    """Use as many ticks as read easily along `length` points."""
    locator = axis.get_major_locator()
    if not isinstance(locator, MaxNLocator | AutoDateLocator):
        return
    size = label_size(axis)
    for most in range(int(np.clip(length / (2.8 * size), 2, _MOST_TICKS)), 0, -1):
        set_ticks(axis, isinstance(locator, AutoDateLocator), most)
        step = np.diff(axis.get_majorticklocs()).min(initial=np.inf)
        room = length * step / abs(np.diff(axis.get_view_interval())[0])
        if room >= size + (size / 2 if upright else widest_label(axis)):
            return
    places = axis.get_majorticklocs()
    axis.set_major_locator(FixedLocator([places[len(places) // 2]]))
