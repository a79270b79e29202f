"""Lengths of time, held as days."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.parse.zones import DAY
from nwplot.scales.plain import Scale, Ticks

SECONDS_A_DAY = 86_400
_DAYS_PER_UNIT = {"w": 7.0, "d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400, "ms": 1 / 864e5}
_DURATION = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]+)\s*", re.IGNORECASE)


class MeasuredInDays(Scale):
    """A scale whose widths are durations."""

    def parse_width(self, typed: Any) -> float:
        days = parse_duration(typed)
        return float(typed) if days is None else days

    def format_width(self, width: float, digits: int = 4) -> str:
        unit = _largest_unit_in(width)
        return f"{width / _DAYS_PER_UNIT[unit]:.{min(digits, 4)}g}{unit}"


@dataclass(frozen=True)
class DurationScale(MeasuredInDays):
    def parse(self, typed: Any) -> float:
        days = parse_duration(typed)
        return super().parse(typed if days is None else days)

    def adopt(self, values: Floats, own: Scale) -> Floats:
        if type(own) not in (Scale, DurationScale):
            raise NwplotError("it holds dates, where the data hold durations")
        return values

    def format(self, value: float) -> str:
        return self.format_width(value)

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        unit = _largest_unit_in((high - low) / 3)
        days = _DAYS_PER_UNIT[unit]
        places, labels, _ = super().ticks(low / days, high / days, most)
        return Ticks([place * days for place in places], [f"{text} {unit}" for text in labels])


def parse_duration(typed: Any) -> float | None:
    """The days in a timedelta, or in text such as `30d`, `6h` or `15min`; else None."""
    if isinstance(typed, timedelta):
        return typed / DAY
    if isinstance(typed, np.timedelta64):
        return float(typed / np.timedelta64(1, "D"))
    match = _DURATION.fullmatch(typed) if isinstance(typed, str) else None
    if match is None or match[2].lower() not in _DAYS_PER_UNIT:
        return None
    return float(match[1]) * _DAYS_PER_UNIT[match[2].lower()]


def _largest_unit_in(days: float) -> str:
    return next((unit for unit in ("d", "h", "min") if abs(days) >= _DAYS_PER_UNIT[unit]), "s")
