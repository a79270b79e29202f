"""Dates and times, held as days since 1970-01-01 UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.scales.plain import Printer, Scale, Ticks, within

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)
_SECONDS_A_DAY = 86_400
_DAYS_PER_UNIT = {"w": 7.0, "d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400, "ms": 1 / 864e5}
_DURATION = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]+)\s*", re.IGNORECASE)
# Tick formats for years, months, days, hours, minutes and seconds, none of which shows a date.
_CLOCK = {
    "formats": ["%H:%M"] * 5 + ["%S.%f"],
    "zero_formats": ["%H:%M"] * 6,
    "offset_formats": [""] * 5 + ["%H:%M"],
}


@dataclass(frozen=True)
class TimeScale(Scale):
    """Times without a date are held as times on 1970-01-01."""

    zone: tzinfo | None = None
    date_format: str | None = None  # typed dates may be spelled like the file's

    reach = (-718_000.0, 2_932_000.0)  # years 4 to 9997, with room for a tick either side

    def parse(self, typed: Any) -> float:
        """A float is already a count of days."""
        if isinstance(typed, Real):
            return super().parse(typed)
        if not isinstance(typed, str | date | np.datetime64):
            raise NwplotError(f"{typed!r} is not a date")
        from nwplot.io.dialect import Dialect
        from nwplot.io.values import parse_value

        return parse_value(str(typed), True, Dialect(date_format=self.date_format))

    def format(self, value: float) -> str:
        values = np.array([value])
        return str(self.printer(values)(values)[0])

    def printer(self, values: Floats) -> Printer:
        """ISO 8601, in the coarsest unit that loses nothing."""
        is_clock = bool(((values >= 0) & (values < 1)).all())
        moments = _moments(values)
        units: tuple[Any, ...] = ("s", "ms", "us") if is_clock else ("D", "s", "ms", "us")
        unit = next(u for u in units if np.array_equal(moments.astype(f"M8[{u}]"), moments))

        def cells(part: Floats) -> NDArray[Any]:
            texts = np.datetime_as_string(_moments(part), unit)
            return np.strings.replace(texts, "1970-01-01T", "") if is_clock else texts

        return cells

    def parse_width(self, typed: Any) -> float:
        days = parse_duration(typed)
        return float(typed) if days is None else days

    def format_width(self, width: float) -> str:
        unit = next((u for u in ("d", "h", "min") if width >= _DAYS_PER_UNIT[u]), "s")
        return f"{width / _DAYS_PER_UNIT[unit]:.4g}{unit}"

    def grid(self, low: float, high: float, steps: int) -> Floats:
        """Steps of over a minute fall on whole seconds."""
        days = super().grid(low, high, steps)
        if (high - low) * _SECONDS_A_DAY > 60 * steps:
            days[1:-1] = np.round(days[1:-1] * _SECONDS_A_DAY) / _SECONDS_A_DAY
        return days

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        from matplotlib import dates

        calendar: Any = dates  # it has no type hints
        zone, epoch = self.zone or UTC, calendar.date2num(_EPOCH)  # users may move matplotlib's
        # Any more, and a span just short of that many months would need too many fortnights.
        fewest = max(int(most / 2.25), 1)
        locator = calendar.AutoDateLocator(zone, fewest, max(most, 2) + 1)
        ends = calendar.num2date(np.clip([low, high], *self.reach) + epoch, zone)
        places = within(np.subtract(locator.tick_values(*ends), epoch), low, high)
        formats = _CLOCK if low > -0.25 and high < 1.25 else {}
        formatter = calendar.ConciseDateFormatter(locator, zone, **formats)
        labels = formatter.format_ticks(np.add(places, epoch)) if places else []
        return Ticks(places, labels, formatter.get_offset())


def parse_duration(typed: Any) -> float | None:
    """The days in a timedelta, or in text such as `30d`, `6h` or `15min`; else None."""
    if isinstance(typed, timedelta):
        return typed / _DAY
    if isinstance(typed, np.timedelta64):
        return float(typed / np.timedelta64(1, "D"))
    match = _DURATION.fullmatch(typed) if isinstance(typed, str) else None
    if match is None or match[2].lower() not in _DAYS_PER_UNIT:
        return None
    return float(match[1]) * _DAYS_PER_UNIT[match[2].lower()]


def _moments(days: Floats) -> NDArray[np.datetime64]:
    # A float64 count of days resolves about a microsecond, so finer digits are rounding.
    return (np.round(days * 864e7).astype(np.int64) * 10).astype("datetime64[us]")
