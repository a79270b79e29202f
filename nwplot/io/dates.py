"""Dates and times in their usual spellings. This finds a cell's format; pandas applies it."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.io.faults import CellError, quoted
from nwplot.io.numbers import MISSING, to_ascii
from nwplot.times import to_days

ORDERS = ("dmy", "mdy", "ymd")
ISO = "ISO8601"

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_WORDS = {
    word: code
    for names, full, short in ((_MONTHS, "%B", "%b"), (_WEEKDAYS, "%A", "%a"))
    for name in names.split()
    for word, code in ((name, full), (name[:3], short))
}

# A cell's shape is the cell with every digit made 9. A column has few shapes.
_TO_SHAPE = str.maketrans("012345678", "9" * 9)
_CLOCK = re.compile(
    r"(?<!9)(?P<minutes>99?:99)(?P<seconds>:99)?(?P<fraction>[.,]9+)?(?P<half> ?[AaPp][Mm])?"
    r"(?P<zone> ?(?:Z|(?:UTC|GMT)?[-+]99(?::?99)?|UTC|GMT))?$"
)
_ISO_SHAPE = re.compile(r"9999-99-99([T ]99:99(:99(\.9+)?)?(Z| ?[-+]99(:?99)?)?)?")
_BREAK = r"[-/., ]+"
# Each spelling of a day, with the codes of its numbers, which may depend on the order.
_DAYS: list[tuple[str, str | dict[str, str]]] = [
    (r"9999([-/.])99?\1(?:99?)|9999年99?月99?日|99999999", "Ymd"),
    (r"9999[-/]99?|9999年99?月", "Ym"),
    (r"99?[-/]9999", "mY"),
    (r"99?\. ?99?\. ?9999", "dmY"),
    (r"99?\.99?\.99", "dmy"),
    (r"99?([-/])99?\1(?:9999)", {"dmy": "dmY", "mdy": "mdY"}),
    (r"99([-/])99?\1(?:99)", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}),
    (r"9([-/])99?\1(?:99)", {"dmy": "dmy", "mdy": "mdy"}),
    (rf"99?(?:{_BREAK})?%[bB](?:{_BREAK})?9999|%[bB]{_BREAK}99?{_BREAK}9999", "dY"),
    (rf"99?{_BREAK}%[bB]{_BREAK}99|%[bB]{_BREAK}99?{_BREAK}99", "dy"),
    (rf"9999{_BREAK}%[bB]{_BREAK}99?", "Yd"),
    (rf"%[bB]{_BREAK}9999|9999{_BREAK}%[bB]", "Y"),
]
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
# Two-digit years that strptime puts in 2040 to 2068 more likely mean the 1900s.
_UNCLEAR_CENTURY = to_days(np.array("2040", dtype="datetime64[Y]"))


def matches_format(cell: str, given_format: str | None) -> bool:
    if given_format is None:
        return False
    try:
        datetime.strptime(cell, given_format)
    except (ValueError, re.error):
        return False
    return True


def is_date(cell: str) -> bool:
    """Whether `cell` is spelled like a date or time. Eight bare digits count as a number."""
    shape = to_ascii(cell).translate(_TO_SHAPE)
    return len(shape) < 60 and not shape.isdigit() and _format_of(shape, "dmy") is not None


def is_compact_date(cell: str) -> bool:
    return _COMPACT.fullmatch(cell) is not None


class DateCells:
    """Cells that can be read in each order of day, month and year, sharing the work."""

    def __init__(self, cells: Sequence[str]) -> None:
        self._cells = cells
        text = "\0".join(cells)
        if not text.isascii():
            text = to_ascii(text)
            cells = text.split("\0")
        self._texts = np.array(cells, dtype=object)
        self._shapes = text.translate(_TO_SHAPE).split("\0")
        self._distinct = list(set(self._shapes) - MISSING)
        self._done: dict[tuple[str | None, ...], Floats] = {}

    def read(self, order: str) -> Floats:
        """Days since 1970, NaN where missing. `order` is one of ORDERS, or a strptime format."""
        formats = tuple(
            _format_of(shape, order) if order in ORDERS else order for shape in self._distinct
        )
        if formats not in self._done:
            self._done[formats] = self._read(formats, order)
        return self._done[formats]

    def zones(self) -> dict[bool, int]:
        """The first row that names a time zone (True), and the first that names none (False)."""
        first: dict[bool, int] = {}
        for row, shape in sorted((self._shapes.index(shape), shape) for shape in self._distinct):
            clock = _CLOCK.search(shape)
            first.setdefault(bool(clock and clock["zone"]), row)
        return first

    def _read(self, formats: tuple[str | None, ...], order: str) -> Floats:
        days = np.full(len(self._texts), np.nan)
        kinds = list(set(formats))
        kind_of = dict.fromkeys(MISSING, -1)
        kind_of.update(zip(self._distinct, map(kinds.index, formats), strict=True))
        row_kinds = np.fromiter(map(kind_of.__getitem__, self._shapes), np.intp, len(days))
        unclear = np.zeros(len(days), dtype=bool)
        for kind, format in enumerate(kinds):
            if format is not None:
                rows = row_kinds == kind
                days[rows] = _apply(self._texts[rows], format)
                if order in ORDERS and "%y" in format:
                    unclear |= rows & (days >= _UNCLEAR_CENTURY)
        if (bad := np.isnan(days) & (row_kinds >= 0)).any():
            row = int(bad.argmax())
            raise CellError(row, f"{quoted(self._cells[row])} {_why_not(order)}")
        if unclear.any():
            row = int(unclear.argmax())
            raise CellError(
                row,
                f"the century of {quoted(self._cells[row])} is unclear; write four-digit years, "
                "or give --date-format, whose %y means 1969 to 2068",
            )
        return days


def example_format(cell: str, order: str) -> str:
    """What to pass to --date-format to read `cell` in that order."""
    return _format_of(to_ascii(cell).translate(_TO_SHAPE), order) or ISO


def _why_not(order: str) -> str:
    if order in ORDERS:
        return "is not a valid date like the others; correct it, or give --date-format"
    return f"does not match --date-format {order}"


def _apply(texts: np.ndarray, format: str) -> Floats:
    import pandas as pd

    try:
        moments = pd.to_datetime(texts, format=format, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise NwplotError(f"--date-format {format} is not valid: {error}") from error
    days = to_days(moments.tz_localize(None).to_numpy())
    if format != ISO:
        days[np.isin(texts, ["now", "today"])] = np.nan  # pandas takes these in any format
        if not re.search("%[YyGcx]", format):
            days += 25567  # strptime's default year is 1900; 1970 keeps a time of day precise
    return days


@lru_cache(maxsize=4096)
def _format_of(shape: str, order: str) -> str | None:
    if _ISO_SHAPE.fullmatch(shape):
        return ISO
    clock = _CLOCK.search(shape)
    if clock is None:
        return _day_format(shape, order)
    before = shape[: clock.start()]
    day = before.rstrip("T_, ")
    day_format = _day_format(day, order) if day else ""
    if day_format is None or (clock["fraction"] and not clock["seconds"]):
        return None
    return day_format + before[len(day) :] + _clock_format(clock)


def _clock_format(clock: re.Match[str]) -> str:
    format = "%I:%M" if clock["half"] else "%H:%M"
    if clock["seconds"]:
        format += ":%S"
    if clock["fraction"]:
        format += clock["fraction"][0] + "%f"
    if clock["half"]:
        format += clock["half"][:-2] + "%p"
    return format + re.sub("Z|[-+].*", "%z", clock["zone"] or "")


def _day_format(shape: str, order: str) -> str | None:
    if "%" in shape:
        return None
    shape = re.sub("[A-Za-z]+", lambda word: _WORDS.get(word[0].lower(), "?"), shape)
    without_weekday = re.sub(r"^%[aA],? ", "", shape)
    for spelling, codes in _DAYS:
        if re.fullmatch(spelling, without_weekday):
            letters = codes if isinstance(codes, str) else codes.get(order)
            if letters is None:
                return None
            for letter in letters:
                shape = re.sub("9999" if letter == "Y" else "99?", f"%{letter}", shape, count=1)
            return shape
    return None
