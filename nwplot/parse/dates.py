"""Dates and times as days since 1970-01-01 UTC. A time without a date falls on that day."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats, Indices
from nwplot.errors import NwplotError, spelled
from nwplot.parse.cells import MISSING, CellError, Readings, quoted, to_ascii
from nwplot.parse.date_formats import (
    LONGEST,
    MONTHS,
    ORDERS,
    ZONES,
    format_of,
    is_clock,
    matches_format,
    pattern_of,
    shape_of,
)
from nwplot.parse.zones import EPOCH, zone_named, zone_offsets

Texts = NDArray[np.bytes_]  # empty where missing
Whole = NDArray[np.int64]

_MICROSECONDS_A_DAY = 86_400_000_000
_UNCLEAR_CENTURY = (datetime(2040, 1, 1, tzinfo=UTC) - EPOCH).days  # the 1900s are then as likely
_FIRST = {"dmy": "day comes first", "mdy": "month comes first", "ymd": "year comes first"}


class Dates(NamedTuple):
    days: Floats  # NaN where missing
    zone: tzinfo | None  # the one that all carry, or UTC if they carry several
    is_mixed: bool
    is_clock: bool  # they are times with no date


def to_days(moments: NDArray[np.datetime64]) -> Floats:
    """NaT becomes NaN."""
    since_1970 = moments.astype("datetime64[us]") - np.datetime64(0, "us")
    days: Floats = since_1970 / np.timedelta64(1, "D")
    return days


def parse_dates(texts: Sequence[str], date_format: str | None = None) -> Dates:
    """A whole column. A CellError has the row at fault."""
    reader = DateReader(date_format)
    cells = [b"" if text in MISSING else _encoded(text) for text in map(str.strip, texts)]
    reader.add(np.array(cells, np.bytes_))
    return reader.finish()


def parse_date(text: str, date_format: str | None = None, zone: tzinfo | None = None) -> float:
    """A typed date, in `date_format` or a usual spelling. Without an offset it is in `zone`."""
    text = text.strip()
    if not matches_format(text, date_format):
        date_format = "%Y" if re.fullmatch("[12][0-9]{3}", text) else format_of(text, "dmy")
        if date_format is None:
            raise NwplotError(
                f"{quoted(text)} is not a date or time such as 2024-01-31 or 2024-01-31T12:00"
            )
        date_format = date_format if date_format in ("%Y", "%Y-%m") else None
    reader = DateReader(date_format)
    reader.add(np.array([_encoded(text)]))
    try:
        days, own_zone, *_ = reader.finish()
    except CellError:
        raise NwplotError(
            f"the date {quoted(text)} is ambiguous; write it as year-month-day"
        ) from None
    if zone and not own_zone:
        days = days - zone_offsets(zone, days, are_local=True)
    return float(days[0])


def compact_days(numbers: Floats) -> Floats | None:
    """The days of a column of numbers like 20240131, or None if most are no dates."""
    if not 19000000 < np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) < 21000000:
        return None
    texts = np.nan_to_num(numbers, nan=19000000).astype(np.int64).astype("S8")
    days = _convert(texts, pattern_of("%Y%m%d"))[0]
    is_bad = ~np.isnan(numbers) & (np.isnan(days) | (numbers != np.rint(numbers)))
    if 2 * is_bad.sum() >= np.isfinite(numbers).sum():
        return None
    if is_bad.any():
        row = int(is_bad.argmax())
        raise CellError(
            row, f"'{numbers[row]:.15g}' is not a valid date, unlike most of its column"
        )
    return days


class DateReader:
    """A column of dates, whose readings are the orders of day, month and year."""

    def __init__(self, date_format: str | None = None) -> None:
        self._readings = Readings([date_format] if date_format else ORDERS)
        self._date_format = date_format
        self._zones: set[tzinfo | None] = set()
        self._formats: set[str] = set()

    def add(self, texts: Texts) -> None:
        def text(row: int) -> str:
            return str(texts[row].decode(errors="replace"))

        @cache  # most spellings have one format in all three orders
        def convert(formats: tuple[str | None, ...]) -> Floats:
            days = np.full(len(texts), np.nan)
            for rows, format in zip(alike, formats, strict=True):
                if format:
                    days[rows], zones = _convert(texts[rows], pattern_of(format))
                    self._note(format, zones, int(rows[0]), text(rows[0]))
            return days

        def read(way: str) -> Floats:
            formats = tuple(self._date_format or format_of(text(rows[0]), way) for rows in alike)
            days = convert(formats)
            bad = np.isnan(days) & is_filled
            for rows, format in zip(alike, formats, strict=True):
                if "%y" in (format or "") and not self._date_format:
                    bad[rows] |= days[rows] >= _UNCLEAR_CENTURY
            if bad.any():
                row = int(bad.argmax())
                raise CellError(row, self._why_not(text(row), days[row]))
            return days

        alike, is_filled = list(_rows_by_shape(texts)), texts != b""
        self._readings.add(read, text)

    def finish(self) -> Dates:
        days, doubt = self._readings.values(), self._readings.doubt()
        if doubt:
            row, cell = doubt
            choices = ", or ".join(
                f"{spelled('date_format', format_of(cell, order))} if the {_FIRST[order]}"
                for order in self._readings.open
            )
            raise CellError(row, f"the date {quoted(cell)} is ambiguous: pass {choices}")
        if not self._date_format and self._formats in ({"%Y-%m"}, {"%Y/%m"}):
            _refuse_seasons(days, str(*self._formats))
        is_mixed = len(self._zones) > 1
        zone = UTC if is_mixed else next(iter(self._zones), None)
        return Dates(days, zone, is_mixed, any(map(is_clock, self._formats)))

    def _note(self, format: str, zones: set[tzinfo | None], row: int, cell: str) -> None:
        self._zones |= zones
        self._formats |= {format} if zones else set()
        for part, is_absent, are_absent in (
            ("time zone", None in zones, {zone is None for zone in self._zones}),
            ("date", is_clock(format), set(map(is_clock, self._formats))),
        ):
            if len(are_absent) > 1:
                raise CellError(
                    row,
                    f"{quoted(cell)} has {'no' if is_absent else 'a'} {part}, unlike "
                    "the times above it; give one to all of them or to none",
                )

    def _why_not(self, cell: str, days: float) -> str:
        option = spelled("date_format")
        if self._date_format:
            return f"{quoted(cell)} does not match {spelled('date_format', self._date_format)}"
        if np.isnan(days):
            return f"{quoted(cell)} is not a valid date; correct it, or give {option}"
        return (
            f"the century of {quoted(cell)} is unclear; write four-digit years, "
            f"or give {option}, whose %y means 1969 to 2068"
        )


def _encoded(text: str) -> bytes:
    return to_ascii(text).encode(errors="replace")[:LONGEST]


def _refuse_seasons(days: Floats, format: str) -> None:
    rows = np.flatnonzero(~np.isnan(days))
    years, months = np.divmod(days[rows].astype("M8[D]").astype("M8[M]").astype(np.int64), 12)
    if ((years + 1970) % 100 == months).all():
        cell = f"{years[0] + 1970}{format[2]}{months[0] + 1:02}"
        raise CellError(
            int(rows[0]),
            f"{quoted(cell)} may be a month or a season of two years: pass "
            f"{spelled('date_format', format)} for months, or "
            f"{spelled('date_format', format.replace('m', 'y'))} for a season's first year",
        )


def _rows_by_shape(texts: Texts) -> Iterator[Indices]:
    """The rows of each shape that is not empty, in order of first appearance."""
    shapes = np.frombuffer(shape_of(texts.tobytes()), texts.dtype)
    # Neighbours mostly share a shape, which leaves little to sort.
    runs = np.flatnonzero(np.append(len(texts) > 0, shapes[1:] != shapes[:-1]))
    _, first, kinds = np.unique(shapes[runs], return_index=True, return_inverse=True)
    first_rows = np.repeat(runs[first][kinds], np.diff(runs, append=len(texts)))
    order = np.argsort(first_rows, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(first_rows[order])) + 1)
    return (rows for rows in groups if len(rows) and texts[rows[0]])


class _Fields:
    """Texts of one shape have their digits in the same places, and the same words."""

    def __init__(self, texts: Texts, match: re.Match[bytes]) -> None:
        self._characters = texts.view(np.uint8).reshape(len(texts), -1)
        self.spans = {code: match.span(code) for code in match.re.groupindex}
        self.shapes = {code: shape.decode() for code, shape in match.groupdict().items()}
        self.are_valid = np.ones(len(texts), bool)

    def digits(self, start: int, end: int) -> Whole:
        value = np.zeros(len(self._characters), np.int64)
        for place in range(start, end):
            value = value * 10 + (self._characters[:, place] - ord("0"))
        return value

    def number(self, code: str, least: int, most: int, default: Any = None) -> Any:
        if code not in self.spans:
            return np.array([least]) if default is None else default
        value = self.digits(*self.spans[code])
        self.are_valid &= (value >= least) & (value <= most)
        return value

    def word(self, codes: str) -> str:
        return next((self.shapes[code] for code in codes if code in self.shapes), "")


def _convert(texts: Texts, pattern: re.Pattern[bytes]) -> tuple[Floats, set[tzinfo | None]]:
    """The days, NaN for a date that does not exist, and the zones that occur."""
    if not (match := pattern.fullmatch(shape_of(texts[0]))):
        return np.full(len(texts), np.nan), set()
    fields = _Fields(texts, match)
    local = _day(fields) * _MICROSECONDS_A_DAY + _time_of_day(fields)
    offsets, zones = _offsets(fields, local)
    return np.where(fields.are_valid, (local - offsets) / _MICROSECONDS_A_DAY, np.nan), zones


def _day(fields: _Fields) -> Any:
    def start(months: Any) -> Any:
        """The day on which a month, counted from January 1970, starts."""
        months_spanned = np.arange(months.min(), months.max() + 1).astype("M8[M]")
        return months_spanned.astype("M8[D]").astype(np.int64)[months - months.min()]

    year = (fields.number("y", 0, 99, np.array([70])) - 69) % 100 + 1969
    january = (fields.number("Y", 1, 9999, fields.number("G", 1, 9999, year)) - 1970) * 12
    if "j" in fields.spans:
        day = start(january) + fields.number("j", 1, 366) - 1
        fields.are_valid &= day < start(january + 12)
        return day
    if week := next((code for code in "VWU" if code in fields.spans), None):
        # Week 1 starts on the first Monday (%W) or Sunday (%U), or holds 4 January (%V).
        first_weekday, earliest = int(week != "U"), start(january) - (3 if week == "V" else 0)
        week_1 = earliest + (first_weekday - 4 - earliest) % 7  # day 0 was a Thursday, weekday 4
        weekday = fields.number("u", 1, 7, fields.number("w", 0, 6, first_weekday))
        if name := fields.word("aA"):
            weekday = "sun mon tue wed thu fri sat".index(name[:3].lower()) // 4
        return week_1 + 7 * (fields.number(week, 0, 53) - 1) + (weekday - first_weekday) % 7
    month = january + fields.number("m", 1, 12) - 1 + 3 * (fields.number("q", 1, 4) - 1)
    if name := fields.word("bB"):
        month = january + [each[:3] for each in MONTHS.split()].index(name[:3].lower())
    day = start(month) + fields.number("d", 1, 31) - 1
    fields.are_valid &= day < start(month + 1)
    return day


def _time_of_day(fields: _Fields) -> Any:
    """In microseconds."""
    hour = fields.number("H", 0, 24)
    if "I" in fields.spans or "p" in fields.spans:
        hour = fields.number("I", 1, 12, hour)
        hour = np.where(
            hour > 12, hour, hour % 12 + (12 if fields.word("p").lower() == "pm" else 0)
        )
    seconds = (hour * 60 + fields.number("M", 0, 59)) * 60 + fields.number("S", 0, 60)
    fields.are_valid &= seconds <= 86_400  # loggers end a day with 24:00
    start, end = fields.spans.get("f", (0, 0))
    places = min(end - start, 6)
    return seconds * 1_000_000 + fields.digits(start, start + places) * 10 ** (6 - places)


def _offsets(fields: _Fields, local: Whole) -> tuple[Any, set[tzinfo | None]]:
    """Microseconds east of UTC, and the zones that occur."""
    name = fields.word("zZ")
    if not name:
        return 0, {None}
    if "/" in name:
        zone = zone_named(name)
        offsets = zone_offsets(zone, local / _MICROSECONDS_A_DAY, are_local=True)
        return np.rint(offsets * _MICROSECONDS_A_DAY).astype(np.int64), {zone}
    minutes = np.array([60 * ZONES.get(name.upper(), 0)])
    if "9" in name:
        start, end = fields.spans["z" if "z" in fields.spans else "Z"]
        hours = start + name.index("9")
        minutes = 60 * fields.digits(hours, hours + 2) + fields.digits(max(hours + 2, end - 2), end)
        fields.are_valid &= minutes < 24 * 60
        minutes = minutes % (24 * 60) * (-1 if "-" in name else 1)
    extremes = {int(minutes.min()), int(minutes.max())}
    return minutes * 60_000_000, {timezone(timedelta(minutes=each)) for each in extremes}
