"""Tick labels that state whole values, with no offset in a corner, and that never touch."""

from collections.abc import Sequence
from datetime import UTC

import numpy as np
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FixedLocator, Formatter, FuncFormatter, MaxNLocator, NullLocator

from nwplot.draw import labels
from nwplot.draw.page import lettering
from nwplot.times import format_duration

_MOST_TICKS = 8
# For years, months, days, hours, minutes and seconds.
_CLOCK = {
    "formats": ["%H:%M"] * 5 + ["%S.%f"],
    "zero_formats": ["%H:%M"] * 6,
    "offset_formats": [""] * 5 + ["%H:%M"],
}
_ROUND_SECONDS = (1e-3, 0.01, 0.1, 1, 5, 15, 60, 300, 900, 3600, 21_600)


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
        return labels.signed(f"{x:.15g}")

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        if len(values) < 2:
            return [self(value) for value in values]
        step = abs(values[1] - values[0])
        place = int(np.floor(np.log10(step) + 0.01))
        if abs(step / 10.0**place - 2.5) < 0.1:
            place -= 1
        return [labels.signed(_spell(value, place)) for value in _snapped(values, step)]


def _snapped(values: Sequence[float], step: float) -> list[float]:
    return [0.0 if abs(value) < step / 100 else value for value in values]


def _spell(value: float, place: int) -> str:
    """`value` down to the digit worth 10^place."""
    if -6 <= place < 6 and abs(value) < 1e15:
        return f"{value:.{max(-place, 0)}f}"
    if value == 0:
        return "0"
    return labels.scientific(value, max(int(np.log10(abs(value)) + 400) - 400 - place, 0))


def set_ticks(axis: Axis, is_time: bool = False, most: int = _MOST_TICKS) -> None:
    if is_time:
        # Any more, and a span just short of that many months would need too many fortnights.
        fewest = max(int(most / 2.25), 1)
        # Times without a date are held as the first day of 1970, which is not the user's word.
        low, high = axis.get_view_interval()
        formats = _CLOCK if low > -0.25 and high < 1.25 else {}
        locator = AutoDateLocator(UTC, fewest, max(most, 2) + 1)  # type: ignore[no-untyped-call]
        formatter = ConciseDateFormatter(locator, UTC, **formats)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(formatter)
    else:
        axis.set_major_locator(_InView(most, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(WholeValues())


def set_log_ticks(axis: Axis, is_duration: bool = False) -> None:
    """Round values along a logarithmic axis; durations, in days, are spelled with their units."""
    low, high = axis.get_view_interval()
    decades = np.log10(high) - np.log10(low)
    between = (1, 2, 5) if decades < 2.5 else (1, 3) if decades < 4 else (1,)
    places = np.outer(10 ** np.arange(np.floor(np.log10(low)), np.log10(high)), between).ravel()
    if is_duration:
        places = np.append(np.divide(_ROUND_SECONDS, 86_400), places[places >= 1])
    places = places[(places >= low) & (places <= high)]
    axis.set_major_locator(FixedLocator(places.tolist() or [float(np.sqrt(low * high))]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _short(value, is_duration)))
    axis.set_minor_locator(NullLocator())


def _short(value: float, is_duration: bool) -> str:
    if is_duration:
        return format_duration(value) if value < 1 else f"{value:g}d"
    return f"{value:g}" if 1e-3 <= value < 1e4 else labels.signed(labels.scientific(value, 2))


def tick_labels(axis: Axis) -> list[str]:
    """The tick labels, found without drawing."""
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def label_size(axis: Axis) -> float:
    return lettering.font_size(axis.majorTicks[0].label1)


def widest_label(axis: Axis) -> float:
    return lettering.width("\n".join(tick_labels(axis)), label_size(axis))


def thin(axis: Axis, length: float, upright: bool = False) -> None:
    """Use as many ticks as read easily along `length` points."""
    locator = axis.get_major_locator()
    if isinstance(locator, FixedLocator) and axis.get_scale() == "log":
        places = list(locator())
        for stride in range(1, len(places) + 1):
            axis.set_major_locator(FixedLocator(places[::stride]))
            if _has_room(axis, length, upright):
                return
    if not isinstance(locator, MaxNLocator | AutoDateLocator):
        return
    for most in range(int(np.clip(length / (2.8 * label_size(axis)), 2, _MOST_TICKS)), 0, -1):
        set_ticks(axis, isinstance(locator, AutoDateLocator), most)
        if _has_room(axis, length, upright):
            return
    places = list(axis.get_majorticklocs())
    axis.set_major_locator(FixedLocator([places[len(places) // 2]]))


def _has_room(axis: Axis, length: float, upright: bool) -> bool:
    along = axis.get_transform().transform
    step = np.diff(along(axis.get_majorticklocs())).min(initial=np.inf)
    room = length * step / np.ptp(along(axis.get_view_interval()))
    size = label_size(axis)
    return bool(room >= size + (size / 2 if upright else widest_label(axis)))
