"""Columns of dates as days since 1970."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats, Indices
from nwplot.errors import NwplotError
from nwplot.io.date_formats import ORDERS, format_of, has_zone, is_date, shape_of
from nwplot.io.faults import CellError, quoted
from nwplot.io.numerals import MISSING, to_ascii
from nwplot.times import to_days

Texts = NDArray[np.bytes_]

LONGEST = 64  # bytes; a cell that fills them is no date
_DIGITS = {"Y": "9999", "f": "9{1,6}", "q": "9"} | dict.fromkeys("mdHMS", "99?")
# Two-digit years that strptime puts in 2040 to 2068 more likely mean the 1900s.
_UNCLEAR_CENTURY = to_days(np.array("2040", dtype="datetime64[Y]"))


class DateCells:
    """Cells that can be read in each order of day, month and year, sharing the work."""

    def __init__(self, cells: Sequence[str] | Texts) -> None:
        if not isinstance(cells, np.ndarray):
            cells = np.array([to_ascii(cell).encode()[:LONGEST] for cell in cells])
        self._texts: Texts = cells
        self._done: dict[tuple[str, str], Floats] = {}
        shapes = np.frombuffer(shape_of(cells.tobytes()), cells.dtype)
        # Neighbours mostly share a shape, which leaves little to sort.
        runs = np.flatnonzero(np.append(True, shapes[1:] != shapes[:-1]))
        _, first, kinds = np.unique(shapes[runs], return_index=True, return_inverse=True)
        self._kinds = np.repeat(kinds, np.diff(runs, append=len(cells)))
        self._first_rows: list[int] = np.sort(runs[first]).tolist()

    def text(self, row: int) -> str:
        return str(self._texts[row].decode(errors="replace"))

    def zones(self) -> Iterator[tuple[int, bool]]:
        """The first row of each spelling, and whether it names a time zone."""
        return ((row, has_zone(cell)) for row, cell in self._examples() if is_date(cell))

    def has_nonzero_offset(self) -> bool:
        """For cells that all end in a time zone."""
        texts = np.strings.rstrip(self._texts, b"0:")
        return bool((texts != np.strings.rstrip(texts, b"123456789")).any())

    def read(self, order: str) -> Floats:
        """Days since 1970, NaN where missing. `order` is one of ORDERS, or a strptime format."""
        days = np.full(len(self._texts), np.nan)
        bad = len(days)
        for first, cell in self._examples():
            if first > bad:
                break
            format = format_of(cell, order) if order in ORDERS else order
            if format is None:
                bad = first
                break
            rows: Indices = np.flatnonzero(self._kinds == self._kinds[first])
            if (cell, format) not in self._done:
                self._done[cell, format] = _convert(self._texts[rows], format)
            days[rows] = values = self._done[cell, format]
            unclear = _UNCLEAR_CENTURY if order in ORDERS and "%y" in format else np.inf
            bad = rows[~(values < unclear)].min(initial=bad)
        if bad < len(days):
            raise CellError(int(bad), _why_not(self.text(bad), order, days[bad]))
        return days

    def _examples(self) -> Iterator[tuple[int, str]]:
        return ((row, cell) for row in self._first_rows if (cell := self.text(row)) not in MISSING)


def _why_not(cell: str, order: str, days: float) -> str:
    if not np.isnan(days):
        return (
            f"the century of {quoted(cell)} is unclear; write four-digit years, "
            "or give --date-format, whose %y means 1969 to 2068"
        )
    if order in ORDERS:
        return f"{quoted(cell)} is not a valid date; correct it, or give --date-format"
    return f"{quoted(cell)} does not match --date-format {order}"


def _convert(texts: Texts, format: str) -> Floats:
    """Texts of one shape as days, NaN where they do not fit the format."""
    pattern = re.escape(format).replace("%z", "Z")
    for code, digits in _DIGITS.items():
        pattern = pattern.replace(f"%{code}", f"(?P<{code}>{digits})", 1)
    fields = re.fullmatch(pattern.encode(errors="replace"), shape_of(texts[0]))
    return _from_digits(texts, fields) if fields else _by_strptime(texts, format)


def _from_digits(texts: Texts, fields: re.Match[bytes]) -> Floats:
    """Where every field is digits at a known place, this is ten times faster than strptime."""
    characters = texts.view(np.uint8).reshape(len(texts), -1)

    def field(code: str, default: int = 0) -> NDArray[np.int32]:
        if code not in fields.re.groupindex:
            return np.array([default], np.int32)
        value = np.zeros(len(texts), np.int32)
        for place in range(*fields.span(code)):
            value = value * 10 + (characters[:, place] - ord("0"))
        return value

    month = field("m", 1) + 3 * (field("q", 1) - 1)
    day, hour, minute, second = field("d", 1), *map(field, "HMS")
    months = (field("Y", 1970) - 1970) * 12 + month - 1
    starts = (
        np.arange(months.min(), months.max() + 2).astype("datetime64[M]").astype("datetime64[D]")
    )
    months -= months.min()
    dates = starts[months] + (day - 1)
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (dates < starts[months + 1])
    valid = valid & (hour < 24) & (minute < 60) & (second <= 60)
    microseconds = ((hour * 60 + minute) * 60 + second) * np.int64(1_000_000)
    microseconds = microseconds + field("f") * 10 ** (6 - len(fields.groupdict().get("f", b"")))
    return np.where(valid, to_days(dates + microseconds.astype("timedelta64[us]")), np.nan)


def _by_strptime(texts: Texts, format: str) -> Floats:
    import pandas as pd

    if not re.search(rb"\d", texts[0]):  # pandas takes "now" and "today" in any format
        return np.full(len(texts), np.nan)
    # pandas' ISO reader is many times faster than its strptime.
    is_iso = re.fullmatch(r"%Y-%m-%d[T ]%H:%M(:%S(\.%f)?)? ?%z", format)
    cells = [text.decode(errors="replace") for text in texts.tolist()]
    try:
        moments = pd.to_datetime(
            cells, format="ISO8601" if is_iso else format, utc=True, errors="coerce"
        )
    except (ValueError, re.error) as error:
        raise NwplotError(f"--date-format {format} is not valid: {error}") from error
    naive = moments.tz_localize(None).to_numpy()
    # Without a year strptime takes 1900, but a time of day is most precise near 1970.
    return to_days(naive if re.search("%[YyGcx]", format) else naive + np.timedelta64(25567, "D"))
