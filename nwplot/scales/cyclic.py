"""Axes whose ends meet: numbers with a period, and dates folded onto a day, week or year."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import OptionError
from nwplot.parse.dates import to_days
from nwplot.parse.zones import whole_days
from nwplot.scales.duration import MeasuredInDays, parse_duration
from nwplot.scales.plain import Printer, Scale, Ticks, down_to
from nwplot.scales.time import TimeScale

YEAR = 365.25
_CALENDAR_PERIODS = {"day": 1.0, "week": 7.0, "year": YEAR}
A_MONDAY = 4  # 1970-01-05
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_STARTS = np.cumsum([0, 31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30])
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# By period: the names along one cycle, where each starts, and the strides that divide them evenly.
_NAMES = {
    1.0: ([f"{hour:02}:00" for hour in range(24)], np.arange(24) / 24, (1, 2, 3, 6, 12)),
    7.0: (_WEEKDAYS, np.arange(7.0), (1, 2, 3)),
    YEAR: (_MONTHS, _MONTH_STARTS, (1, 2, 3, 6)),
}


@dataclass(frozen=True)
class CyclicScale(Scale):
    length: float
    start: float = 0.0

    @property
    def cycle(self) -> tuple[float, float]:
        return self.start, self.start + self.length

    def forward(self, values: Floats) -> Floats:
        return wrapped(values, self.cycle)

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        """Degrees and hours step by parts of the cycle, as on a compass or a clock."""
        if self.length in (12, 24, 60, 180, 360) and high - low > self.length / 2:
            parts = next(n for n in (8, 6, 4, 2, 1) if n <= most and self.length % n == 0)
            step = self.length / parts
            steps = np.arange(np.ceil(low / step - 1e-9), high / step + 1e-9)
            if len(steps) <= most + 1:
                places = (step * steps + 0.0).tolist()
                return Ticks(places, [down_to(place, 0) for place in places])
        return super().ticks(low, high, most)


@dataclass(frozen=True)
class CalendarCycle(MeasuredInDays):
    """Values are dates. A coordinate is the days since the cycle began, by the local clock.

    Every year is stretched to 365¼ days.
    """

    dates: TimeScale
    length: float
    first: float = 0.0  # a local time in the cycle whose dates stand for those of all cycles

    is_calendar = True

    @property
    def cycle(self) -> tuple[float, float]:
        return 0.0, self.length

    def forward(self, values: Floats) -> Floats:
        local = self.dates.to_local(values)
        start, days = self._cycle_around(local)
        # Rounding to 0.1 ms lets the same time in different cycles tie exactly.
        phase = np.round((local - start) * 864e6) / 864e6
        return wrapped(phase * (self.length / days), self.cycle)

    def inverse(self, coordinates: Floats) -> Floats:
        start, days = self._cycle_around(np.array([self.first]))
        return self.dates.from_local(start + coordinates * (days / self.length))

    def stretch(self, values: Floats) -> Floats:
        return self.length / self._cycle_around(self.dates.to_local(values))[1]

    def _cycle_around(self, local: Floats) -> tuple[Floats, Floats]:
        """When each time's cycle starts, and how many days it has."""
        if self.length != YEAR:
            start = np.floor((local - A_MONDAY) / self.length) * self.length + A_MONDAY
            return start, np.full(len(local), self.length)
        days, which = whole_days(local)
        year = days.astype(np.int64).astype("M8[D]").astype("M8[Y]")
        start = to_days(year)
        return start[which], (to_days(year + np.timedelta64(1, "Y")) - start)[which]

    def parse(self, typed: Any) -> float:
        return self.dates.parse(typed)

    def adopt(self, values: Floats, own: Scale) -> Floats:
        return self.dates.adopt(values, own)

    def format(self, value: float) -> str:
        return self.dates.format(value)

    def printer(self, values: Floats) -> Printer:
        local = self.dates.to_local(values)
        if self.length != 1 or ((local < 0) | (local > 1)).any():
            return self.dates.printer(values)
        # The day ends at a time of day too, not on another date.
        clock = self.dates.printer(self.inverse(self.forward(values)))
        return lambda part: clock(self.inverse(self.forward(part)))

    def grid(self, low: float, high: float, steps: int) -> Floats:
        first, last = self.inverse(np.array([low, high]))
        return self.dates.grid(first, last, steps)

    def label(self, name: str) -> str:
        folded = {1.0: "time of day", 7.0: "day of the week", YEAR: "time of year"}
        default = f"days into a cycle of {self.format_width(self.length)}"
        return self.dates.label(f"{name}: {folded.get(self.length, default)}")

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        if self.length not in _NAMES:
            return super().ticks(low, high, most)
        names, starts, strides = _NAMES[self.length]
        turns = range(int(low // self.length), int(high // self.length) + 1)
        for stride in strides:
            named = {
                float(place): name
                for turn in turns[:100]
                for start, name in zip(starts[::stride], names[::stride], strict=True)
                if low - 1e-9 <= (place := turn * self.length + start) <= high + 1e-9
            }
            # Names are short, so more of them fit than of numbers.
            if len(named) <= 1.5 * most + 1:
                break
        return Ticks(list(named), list(named.values()))


def wrapped(coordinates: Floats, cycle: tuple[float, float]) -> Floats:
    """Each moved by whole cycles to where low ≤ it < high."""
    low, high = cycle
    outside = np.flatnonzero((coordinates < low) | (coordinates >= high))
    moved = (coordinates[outside] - low) % (high - low) + low
    result = coordinates.copy()
    result[outside] = np.where(moved < high, moved, low)
    return result


def read_period(period: Any) -> float:
    """The length of a cycle; for dates, in days."""
    try:
        length = _CALENDAR_PERIODS.get(period) or parse_duration(period) or float(period)
    except (TypeError, ValueError):
        length = np.nan
    if isinstance(period, bool) or not 0 < length < np.inf:
        raise OptionError("period", f"must be a positive number, day, week or year, not {period!r}")
    return length


def cyclic_scale(period: Any, scale: Scale, name: str, values: Floats) -> Scale:
    """The scale that folds `values`, which were read on `scale`."""
    length, low = read_period(period), values.min()
    is_duration = period in _CALENDAR_PERIODS or parse_duration(period) is not None
    if isinstance(scale, TimeScale):
        if not is_duration:
            raise OptionError(
                "period", f"must be day, week, year or a duration: {name} holds dates"
            )
        if length == 1:
            return CalendarCycle(TimeScale(scale.zone, scale.date_format, is_clock=True), length)
        return CalendarCycle(scale, length, float(scale.to_local(np.array([low]))[0]))
    if is_duration and not isinstance(scale, MeasuredInDays):
        raise OptionError(
            "period", f"must be a number in the units of {name}, which holds no dates"
        )
    is_centred = -length / 2 <= low < 0 and values.max() <= length / 2  # as longitudes are
    return CyclicScale(length, -length / 2 if is_centred else 0.0, decimal=scale.decimal)
