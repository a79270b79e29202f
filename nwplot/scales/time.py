"""Dates and times, held as days since 1970-01-01 UTC."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.parse.dates import parse_date, to_days
from nwplot.parse.zones import CALENDAR, DAY, EPOCH, zone_offsets
from nwplot.scales.duration import SECONDS_A_DAY, DurationScale, MeasuredInDays
from nwplot.scales.plain import Printer, Scale, Ticks, within

_YEAR_OR_DAY = re.compile(r"[12]\d{3}(\d{4})?")
_TIME_ALONE = re.compile(r"\d\d?:[\d:.,]+[ A-Za-z]*([-+][\d:]+)?")
# Tick formats for years, months, days, hours, minutes and seconds, none of which shows a date.
_CLOCK = {
    "formats": ["%H:%M"] * 5 + ["%S.%f"],
    "zero_formats": ["%H:%M"] * 6,
    "offset_formats": [""] * 5 + ["%H:%M"],
}


@dataclass(frozen=True)
class TimeScale(MeasuredInDays):
    zone: tzinfo | None = None  # in which times are typed and shown; None takes them as written
    date_format: str | None = field(default=None, compare=False)  # the file's own spelling
    is_clock: bool = False  # times without a date, which are held as times on 1970-01-01

    reach = CALENDAR
    is_calendar = True

    def parse(self, typed: Any) -> float:
        """The integers 2024 and 20240131 are dates; any other number is a count of days."""
        if isinstance(typed, time) or (
            isinstance(typed, Integral) and _YEAR_OR_DAY.fullmatch(str(typed))
        ):
            typed = str(typed)
        if isinstance(typed, str):
            if _TIME_ALONE.fullmatch(typed.strip()) and not self.is_clock:
                raise NwplotError(f"{typed!r} has no date; write it as in 2024-01-31T12:00")
            return parse_date(typed, self.date_format, self.zone)
        if isinstance(typed, Real):
            return super().parse(typed)
        typed = getattr(typed, "start_time", typed)  # a period of pandas
        if not isinstance(typed, date | np.datetime64) or typed != typed:
            raise NwplotError(f"{typed!r} is not a date")
        if isinstance(typed, datetime) and typed.tzinfo is not None:
            return (typed.astimezone(UTC) - EPOCH) / DAY
        return float(self.from_local(to_days(np.array([typed], "datetime64[us]")))[0])

    def adopt(self, values: Floats, own: Scale) -> Floats:
        if isinstance(own, DurationScale):
            raise NwplotError("it holds durations, where the data hold dates")
        if isinstance(own, TimeScale) and own.is_clock and not self.is_clock:
            raise NwplotError("it holds times with no date; write them as in 2024-01-31T12:00")
        return self.from_local(values) if isinstance(own, TimeScale) and not own.zone else values

    def to_local(self, days: Floats) -> Floats:
        """What the zone's clocks show, as days since they showed 1970-01-01."""
        return days if self.zone is None else days + zone_offsets(self.zone, days)

    def from_local(self, days: Floats) -> Floats:
        return days if self.zone is None else days - zone_offsets(self.zone, days, are_local=True)

    def format(self, value: float) -> str:
        values = np.array([value])
        return str(self.printer(values)(values)[0])

    def printer(self, values: Floats) -> Printer:
        """ISO 8601, in the coarsest unit that loses nothing."""
        local = _moments(self.to_local(values))
        is_clock = self.is_clock and not local.astype("M8[D]").astype(int).any()
        units: tuple[Any, ...] = ("s", "ms", "us") if is_clock else ("D", "s", "ms", "us")
        unit = next(u for u in units if np.array_equal(local.astype(f"M8[{u}]"), local))

        def cells(days: Floats) -> NDArray[Any]:
            texts = np.datetime_as_string(_moments(self.to_local(days)), unit)
            if is_clock:
                return np.strings.replace(texts, "1970-01-01T", "")
            if self.zone is None or unit == "D":
                return texts
            offsets, which = np.unique(zone_offsets(self.zone, days), return_inverse=True)
            return np.strings.add(texts, np.array([*map(_spell_offset, offsets)], str)[which])

        return cells

    def label(self, name: str) -> str:
        return name if self.zone is None else f"{name} ({self.zone})"

    def grid(self, low: float, high: float, steps: int) -> Floats:
        """Steps of over a minute fall on whole seconds."""
        days = super().grid(low, high, steps)
        if (high - low) * SECONDS_A_DAY > 60 * steps:
            days[1:-1] = np.round(days[1:-1] * SECONDS_A_DAY) / SECONDS_A_DAY
        return days

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        from matplotlib import dates

        calendar: Any = dates  # it has no type hints
        zone, epoch = self.zone or UTC, calendar.date2num(EPOCH)  # users may move matplotlib's
        # Any more, and a span just short of that many months would need too many fortnights.
        fewest = max(int(most / 2.25), 1)
        locator = calendar.AutoDateLocator(zone, fewest, max(most, 2) + 1)
        ends = calendar.num2date(np.clip([low, high], *self.reach) + epoch, zone)
        places = within(np.subtract(locator.tick_values(*ends), epoch), low, high)
        formats = _CLOCK if low > -0.25 and high < 1.25 else {}
        formatter = calendar.ConciseDateFormatter(locator, zone, **formats)
        labels = formatter.format_ticks(np.add(places, epoch)) if places else []
        shared = formatter.get_offset()
        if shared:
            # That is the last tick's date. Later days label themselves, so the first is wanted.
            formatter.format_ticks(np.add(places[::-1], epoch))
            shared = formatter.get_offset()
        return Ticks(places, labels, shared)


def _spell_offset(days: float) -> str:
    hours, minutes = divmod(round(abs(days) * 1440), 60)
    return f"{'-' if days < 0 else '+'}{hours:02}:{minutes:02}"


def _moments(days: Floats) -> NDArray[np.datetime64]:
    # A float64 count of days resolves about a microsecond, so finer digits are rounding.
    return (np.round(days * 864e7).astype(np.int64) * 10).astype("datetime64[us]")
