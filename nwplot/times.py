"""Dates and times as numbers: days since 1970-01-01 UTC, which is also matplotlib's scale."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats

_DAYS_PER_UNIT = {"w": 7.0, "d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400, "ms": 1 / 864e5}
_DURATION = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]+)\s*", re.IGNORECASE)


def to_days(moments: NDArray[np.datetime64]) -> Floats:
    """Days since 1970; NaT becomes NaN."""
    days: Floats = (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(
        1, "D"
    )
    return days


def are_times_of_day(days: Floats) -> bool:
    """Times without a date are kept as times on 1970-01-01."""
    return bool(days.min() >= 0 and days.max() < 1)


def format_days(days: Floats, clock: bool = False) -> NDArray[Any]:
    """ISO 8601 text, all in the coarsest unit that loses nothing; `clock` is for times of day."""
    # A float64 count of days resolves about a microsecond, so finer digits are rounding.
    moments = (np.round(days * 864e7).astype(np.int64) * 10).astype("datetime64[us]")
    for unit in ("s", "ms", "us") if clock else ("D", "s", "ms", "us"):
        coarse = moments.astype(f"datetime64[{unit}]")
        if np.array_equal(coarse, moments):
            break
    texts = np.datetime_as_string(coarse)
    return np.strings.replace(texts, "1970-01-01T", "") if clock else texts


def parse_duration(text: str) -> float | None:
    """The days in `30d`, `6h`, `15min`, `2s` and the like; None for any other text."""
    match = _DURATION.fullmatch(text)
    if match is None or match[2].lower() not in _DAYS_PER_UNIT:
        return None
    return float(match[1]) * _DAYS_PER_UNIT[match[2].lower()]


def format_duration(days: float) -> str:
    """A short spelling that `parse_duration` reads, in the largest unit that fits."""
    unit = next((u for u in ("d", "h", "min") if days >= _DAYS_PER_UNIT[u]), "s")
    return f"{days / _DAYS_PER_UNIT[unit]:.4g}{unit}"
