"""A column's cells as numbers, dates or labels. Its first filled cell says which."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nwplot.arrays import Floats
from nwplot.categories import name_key
from nwplot.columns import Column
from nwplot.errors import spelled
from nwplot.io.arrow import Array, bytes_of, from_texts, text_scalar, to_numpy
from nwplot.io.dialect import Dialect
from nwplot.parse import numbers
from nwplot.parse.cells import MISSING, CellError, Readings, quoted, to_ascii
from nwplot.parse.date_formats import LONGEST, is_date, matches_format
from nwplot.parse.dates import DateReader
from nwplot.parse.numbers import CURRENCIES, MARKS, marks_that_read, value_of, why_no_number
from nwplot.progress import log
from nwplot.scales import TimeScale

Role = Literal["x", "time", "number", "t", "group"]  # "x" is a "time" or a "number"

_AMOUNT = re.compile(r"[-+]?[\d.,]+ \S|[A-Z]{3} \d")
_DATE_LIKE = re.compile(r"\d[-/:]\d|\d[-/ ]?[QWM]\d|Q\d\W\d|\d[年月]|\d\.\d+\.\d")
_OTHER_DATES = [f"%b{gap}%y" for gap in ("-", " ", "/", "")] + ["%G-W%V", "%b", "%d %b", "%b %d"]


class CellBatch:
    """A batch of one column's cells."""

    def __init__(self, raw: Array, missing: frozenset[str]) -> None:
        self.raw, self._missing = raw, missing

    @cached_property
    def tidy(self) -> Array:
        """Trimmed, in ASCII where there is such a form, and null where missing."""
        cells = self.raw
        for wide in set() if (text := bytes_of(cells)).isascii() else set(text.decode()):
            if to_ascii(wide) != wide:
                cells = pc.replace_substring(cells, wide, to_ascii(wide))
        cells = pc.ascii_trim_whitespace(cells)
        is_missing = pc.is_in(cells, from_texts(list(map(to_ascii, self._missing))))
        return pc.if_else(is_missing, pa.nulls(len(cells), pa.string()), cells)

    @cached_property
    def signs(self) -> bytes:
        """The text without what any plain number may have."""
        return bytes_of(self.tidy).translate(None, b"0123456789+-eE")

    def text(self, row: int) -> str:
        return str(self.raw[row].as_py()).strip()


class Numbers:
    """Its readings are the decimal marks."""

    def __init__(self, decimal: str | None) -> None:
        self.readings = Readings(decimal or MARKS)
        self.mark: str | None = None  # set if the cells leave it open and the file settles it
        self.units: set[str] = set()  # "" for a bare number, "%", or a currency sign

    def add(self, cells: CellBatch) -> None:
        first, plain = self.readings.rows, self._as_plain(cells.raw)
        if plain is None and not cells.signs:  # whole numbers are the same under both marks
            with suppress(CellError):
                plain = _read_numbers(cells, ".")
        values = self.readings.add(
            lambda mark: _read_numbers(cells, mark) if plain is None else plain, cells.text
        )
        if (is_infinite := np.isinf(values)).any():
            raise CellError(first + int(is_infinite.argmax()), why_no_number("inf", "."))
        if plain is None or self.units != {""}:
            self._check_units(cells, values, first)

    def column(self, name: str) -> Column:
        return Column(name, self.readings.values(self.mark))

    def ambiguity(self) -> CellError | None:
        if self.mark or not (doubt := self.readings.doubt()):
            return None
        row, cell = doubt
        choices = (f"{spelled('decimal', m)} if it means {value_of(cell, m):.15g}" for m in MARKS)
        return CellError(row, f"{quoted(cell)} is ambiguous: pass {', or '.join(choices)}")

    def suggests_thousands(self) -> bool:
        """Money seldom has three decimals, and three fixed decimals would have made 987 987,000."""
        one, other = map(self.readings.values, MARKS)
        return bool(self.units - {"", "%"}) or bool(((one == other) & (one != 0)).any())

    def _as_plain(self, raw: Array) -> Floats | None:
        """The values of cells that are typed already, or that need no tidying."""
        if raw.type != pa.string():
            return to_numpy(raw)
        if list(self.readings.open) == ["."] and self.units == {""}:
            with suppress(pa.ArrowInvalid):
                _floats(raw[:20])  # each failure is slow
                values = _floats(raw)
                return values if not raw.null_count and np.isfinite(values).all() else None
        return None

    def _check_units(self, cells: CellBatch, values: Floats, first: int) -> None:
        """Accounts put the currency on some rows only, but 12% beside 0.12 has no one scale."""
        text = cells.signs.translate(None, b".,") if cells.raw.type == pa.string() else b""
        is_bare = np.abs(values) > 0  # zero is the same in every unit
        firsts = []
        for sign in CURRENCIES + "%":
            if sign.encode() in text:
                has_sign = to_numpy(pc.match_substring(cells.tidy, sign), bool) & is_bare
                is_bare &= ~has_sign
                firsts += [(int(has_sign.argmax()), sign)] if has_sign.any() else []
        for row, unit in sorted(firsts + ([(int(is_bare.argmax()), "")] if is_bare.any() else [])):
            before, self.units = max(self.units, default=""), self.units | {unit}
            if len(self.units - {""}) > 1 or {"", "%"} <= self.units:
                cause = f"this value has {unit or 'no sign'}, those above {before or 'no sign'}"
                raise CellError(first + row, f"{cause}; use one unit")


class Times:
    def __init__(self, date_format: str | None) -> None:
        self._date_format = date_format
        self._reader = DateReader(date_format)

    def add(self, cells: CellBatch) -> None:
        texts = pc.utf8_slice_codeunits(pc.fill_null(cells.tidy, text_scalar("")), 0, LONGEST)
        width = max(pc.max(pc.binary_length(texts)).as_py(), 1)
        self._reader.add(np.frombuffer(bytes_of(pc.ascii_rpad(texts, width, "\0")), f"S{width}"))

    def column(self, name: str) -> Column:
        days, zone, is_mixed, is_clock = self._reader.finish()
        if is_mixed:
            log.info("the times in %s have several offsets, and are converted to UTC", quoted(name))
        return Column(name, days, TimeScale(zone, self._date_format, is_clock))


class Labels:
    """They stay as typed. Those of a response are its two outcomes."""

    def __init__(self, missing: frozenset[str], are_outcomes: bool) -> None:
        self._missing = missing - {"none"}  # which only says to keep codes
        self._are_outcomes = are_outcomes
        self._first = 0, ""  # the first label's row and text
        self._codes: dict[str, int] = {}
        self._values: list[Floats] = []

    def add(self, cells: CellBatch) -> None:
        encoded = pc.dictionary_encode(pc.cast(cells.raw, pa.string()), "encode")
        entries = to_numpy(encoded.indices, np.int32)
        labels = [normalize("NFC", each or "").strip() for each in encoded.dictionary.to_pylist()]
        for entry, label in enumerate(labels):
            if label not in self._missing and label not in self._codes:
                self._codes[label] = len(self._codes)
                if self._are_outcomes:
                    row = sum(map(len, self._values)) + int((entries == entry).argmax())
                    self._check(label, row)
        codes = np.array([self._codes.get(label, np.nan) for label in labels], float)
        self._values.append(codes[entries])

    def column(self, name: str) -> Column:
        keys = {name_key(label).rstrip("."): label for label in self._codes}
        for label in [] if self._are_outcomes else sorted({*self._codes} - {*keys.values()})[:1]:
            twin = keys[name_key(label).rstrip(".")]
            log.warning("%s and %s look alike, but are two groups", quoted(label), quoted(twin))
        return Column(name, np.concatenate(self._values), labels=tuple(self._codes))

    def _check(self, label: str, row: int) -> None:
        if len(self._codes) == 1:
            self._first = row, label
        if marks_that_read(label):
            raise CellError(self._first[0], why_no_number(self._first[1], "."))
        if len(outcomes := {each.casefold() for each in self._codes}) > 2:
            others = " and ".join(map(quoted, sorted(outcomes - {label.casefold()})))
            raise CellError(
                row,
                f"{quoted(label)} follows {others}, but t takes numbers or two labels; "
                f"choose another column, or if one marks a gap, name it after {spelled('missing')}",
            )


class ColumnReader:
    def __init__(self, index: int, name: str, role: Role, dialect: Dialect) -> None:
        self.index, self.name, self.role, self._dialect = index, name, role, dialect
        self._missing = dialect.missing_cells
        self._waiting: list[CellBatch] = []  # until a cell is filled
        self.kind: Numbers | Times | Labels | None = None
        if role == "group":  # as a label, None is a dose and *** a rating
            self.kind = Labels(MISSING - {"None", "***", "****"} | dialect.missing_tokens, False)

    def add(self, raw: Array) -> None:
        if self._dialect.date_format and self.role == "x" and pa.types.is_integer(raw.type):
            raw = pc.cast(raw, pa.string())
        self._waiting.append(cells := CellBatch(raw, self._missing))
        self.kind = self.kind or self._kind_of(cells)
        while self.kind and self._waiting:
            self.kind.add(self._waiting.pop(0))

    def column(self) -> Column:
        if self.kind and not self._waiting:
            return self.kind.column(self.name)
        return Column(self.name, np.full(sum(len(cells.raw) for cells in self._waiting), np.nan))

    def _kind_of(self, cells: CellBatch) -> Numbers | Times | Labels | None:
        date_format, may_be_time = self._dialect.date_format, self.role in ("x", "time")
        if cells.raw.type != pa.string():
            return Numbers(None)
        first = next((cell.as_py() for cell in cells.tidy.drop_null()[:1]), None)
        if first is None:
            return None
        if self.role == "time" or (may_be_time and is_date(first, date_format)):
            # Points may be spelled otherwise than the data.
            fitting = self.role == "x" or matches_format(first, date_format)
            return Times(date_format if fitting else None)
        is_value = marks_that_read(first) or is_date(first) or numbers.INFINITY.fullmatch(first)
        if self.role == "t" and not is_value and not _AMOUNT.match(first):
            return Labels(self._missing, True)
        return Numbers(self._dialect.decimal)


def why_not_numbers(reader: ColumnReader, first_cells: Sequence[str]) -> str | None:
    """If a column's first cells are all text, mending one of them would not help."""
    cells = [cell for cell in first_cells if cell not in MISSING]
    if not isinstance(reader.kind, Numbers) or not cells:
        return None
    if any(map(marks_that_read, cells)) or not any(map(str.isalnum, cells[0])):
        return None
    first, option = cells[0], spelled("date_format")
    formats = [format for format in _OTHER_DATES if matches_format(first, format)]
    if reader.role != "x" and (formats or is_date(first)):
        return "it holds dates, which can be x but not t"
    if formats:
        remedy = f"if they are dates, give {spelled('date_format', formats[0])} or the like"
    elif _DATE_LIKE.search(first):
        remedy = f"if they are dates, give {option} in strptime codes such as %Y, %m, %b and %d"
    elif re.match(r"\W*\d|[A-Z]{3} \d", first):
        remedy = "remove the units or other text around the numbers"
    elif reader.role == "x":
        group = spelled("group", reader.index + 1)
        remedy = f"for a curve per category, give {group} and another column as {spelled('x')}"
    else:
        remedy = "choose another column"
    return f"{quoted(first)} is not a number, and the column holds text; {remedy}"


def _read_numbers(cells: CellBatch, mark: str) -> Floats:
    def replaced(texts: Array, old: str, new: str) -> Array:
        return pc.replace_substring(texts, old, new) if old.encode() in cells.signs else texts

    if not cells.signs.strip(mark.encode()):
        with suppress(pa.ArrowInvalid):
            return _floats(replaced(cells.tidy, ",", "."))
    is_bad = ~to_numpy(pc.match_substring_regex(cells.tidy, numbers.GRAMMAR[mark]), bool)
    if is_bad.any():
        row = int(is_bad.argmax())
        raise CellError(row, why_no_number(cells.text(row), mark))
    plain = cells.tidy
    for old, new in numbers.replacements(mark):
        plain = replaced(plain, old, new)
    if pc.any(pc.ends_with(plain, "-")).as_py():
        plain = pc.replace_substring_regex(plain, *numbers.TRAILING_MINUS)
    return _floats(plain)


def _floats(texts: Array) -> Floats:
    return to_numpy(pc.cast(texts, pa.float64()))
