"""Where the table is in a file: its separator, its header and its first row of data."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from nwplot.io.dates import is_date, matches_format
from nwplot.io.dialect import Dialect, is_separator
from nwplot.io.faults import LineError
from nwplot.io.numbers import MISSING, marks_that_read
from nwplot.io.records import SPACES, WIDE_SPACES, Record, is_remark, split_records

_SEPARATORS = ("\t", ";", "|", ",", SPACES, WIDE_SPACES)  # an earlier one wins a tie
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_UNIT = re.compile(
    r"[-–=:_ ]*|[(\[<].*[)\]>]|[%$€£¥]|°.?|deg ?[CF]?|[kcmµμn]?(m|g|s|V|A|W|N|J|Pa|Hz|L)(/\w+)?[²³]?"
    r"|pp[mb]|sec|min|h|days?|years?|USD|EUR|JPY|GBP"
)
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Layout:
    sep: str
    names: list[str] | None  # one for each column, "" for an unnamed one; None without a header
    start: int  # the line, from 0, after the header and its units
    rows: list[list[str]]  # the first rows of data
    width: int
    valued: list[int]  # the columns that hold mostly numbers or dates

    def cells(self, index: int) -> list[str]:
        """The first cells of a column, without the missing ones."""
        return [row[index] for row in self.rows if index < len(row) and row[index] not in MISSING]


def find_layout(lines: list[str], dialect: Dialect, wanted: Collection[str]) -> Layout:
    """The best reading of a file's first lines. `wanted` are names that the header may hold."""
    sep = dialect.sep
    declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
    if declared and is_separator(declared[1]):
        sep, lines = sep or declared[1], ["\n", *lines[1:]]
    text = "".join(lines)
    candidates = [sep] if sep else [s for s in _SEPARATORS if s in text.expandtabs(2) or s in text]
    if not sep and (not candidates or dialect.decimal == ","):
        candidates.insert(0, ";")  # a single column, whose commas are decimal marks
    survey = _Survey(dialect.date_format, {name.strip().casefold() for name in wanted})
    return max((survey.layout(lines, sep) for sep in candidates), key=survey.merit)


class _Survey:
    def __init__(self, date_format: str | None, wanted: set[str]) -> None:
        self._wanted = wanted
        self._is_value = cache(
            lambda cell: (
                bool(marks_that_read(cell)) or is_date(cell) or matches_format(cell, date_format)
            )
        )

    def merit(self, layout: Layout) -> tuple[int, ...]:
        """The right separator gives columns of values, under a header, in rows of one length."""
        rows = layout.rows[-20:]
        widths = Counter(map(len, rows))
        usual = widths.most_common(1)[0][0] if rows else 0
        fits_header = layout.names is not None and len(layout.names) == usual
        values = "".join(cell for row in rows for cell in row if self._is_value(cell))
        return (
            min(len(layout.valued), 2),
            fits_header,
            widths[usual] >= 0.9 * len(rows),
            sum(map(str.isdigit, values)),
        )

    def layout(self, lines: list[str], sep: str) -> Layout:
        remarks = [number for number, line in enumerate(lines) if is_remark(line)]
        records = _records(["\n" if is_remark(line) else line for line in lines], sep)
        # The later rows show what data look like here, whatever stands above them.
        later = [record.fields for record in records[len(records) // 2 :][-30:]]
        valued = self._valued(later)
        counts = (self._count_values(record.fields, valued) for record in records)
        most = max((self._count_values(row, valued) for row in later), default=0)
        first_full = next((row for row, count in enumerate(counts) if count >= most > 0), 1)
        header, start = self._header(records, first_full, valued)
        body = [record for record in records if record.line >= start]
        rows = [record.fields for record in body]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        if header is None and body:
            above = [lines[number] for number in remarks if number < body[0].line]
            header = self._header_in_remark(above[-1], sep, width) if above else None
        if header is not None:
            if body and _has_row_names(header, rows, sep, lines[body[0].line]):
                header = ["", *header]
            width = len(header)
        return Layout(sep, header, start, rows, width, self._valued(rows[:30] + later))

    def _valued(self, rows: list[list[str]]) -> list[int]:
        votes: Counter[int] = Counter()
        for row in rows:
            for index, cell in enumerate(row):
                if cell not in MISSING:
                    votes[index] += 3 if self._is_value(cell) else -2
        return sorted(index for index, vote in votes.items() if vote > 0)

    def _count_values(self, row: list[str], valued: list[int]) -> int:
        return sum(self._is_value(row[index]) for index in valued if index < len(row))

    def _header(
        self, records: list[Record], first_full: int, valued: list[int]
    ) -> tuple[list[str] | None, int]:
        """The names, and the line after them. Only lines above a whole row of data can be names."""
        above = records[:first_full]
        if first_full + 1 < len(records) and _has_numbered_names(*records[first_full:][:2], valued):
            above = records[: first_full + 1]
            if not any(self._is_names(record.fields, valued) for record in above):
                return above[-1].fields, above[-1].line + 1
        named = [record for record in above if self._is_names(record.fields, valued)]
        if not named:
            return self._header_with_numbers(above, valued)
        header = max(named, key=lambda record: (*self._rank(record.fields), record.line))
        start = header.line + 1
        for record in above[above.index(header) + 1 :]:
            if not _is_units(record.fields):
                break
            start = record.line + 1
        return header.fields, start

    def _header_with_numbers(
        self, above: list[Record], valued: list[int]
    ) -> tuple[list[str] | None, int]:
        """Either a header such as `dose,10,20`, or none, and then every row with a value is data."""
        for record in above:
            values = [cell for cell in record.fields if self._is_value(cell)]
            if values:
                words = set(record.fields).difference(values, MISSING)
                has_words = bool(words) and not any(word[0].isdigit() for word in words)
                if record is above[-1] and has_words and all(map(str.isdigit, values)):
                    return record.fields, record.line + 1
                return None, record.line
        return None, above[-1].line + 1 if above else 0

    def _is_names(self, row: list[str], valued: list[int]) -> bool:
        if self._count_values(row, valued):
            return False
        named = [index for index in valued if index < len(row) and row[index] not in MISSING]
        return 2 * len(named) > len(valued) or named == valued[1:] != [] or not valued

    def _rank(self, names: list[str]) -> tuple[bool, bool]:
        folded = {name.casefold() for name in names}
        return bool(folded & self._wanted), not _is_units(names)

    def _header_in_remark(self, remark: str, sep: str, width: int) -> list[str] | None:
        """numpy.savetxt writes the names as a comment."""
        for _, names in _records([remark.lstrip("# ")], sep):
            if len(names) == width and not any(map(self._is_value, names)):
                return names
        return None


def _records(lines: list[str], sep: str) -> list[Record]:
    """The records up to any broken quote, which is reported when the rows are read."""
    records: list[Record] = []
    try:
        records.extend(split_records(lines, sep))
    except LineError as error:
        if len(records) < 2:  # it is in a title, in the header or in the first row
            lines = list(lines)
            lines[error.line] = lines[error.line].replace('"', "")
            return _records(lines, sep)
    return records


def _is_units(row: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row)


def _has_numbered_names(first: Record, second: Record, valued: list[int]) -> bool:
    """Consecutive years as names, over a row that is not years."""

    def is_years(row: list[str]) -> bool:
        cells = [row[index] for index in valued if index < len(row)]
        return all(map(_YEAR.fullmatch, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))

    return len(valued) > 1 and is_years(first.fields) and not is_years(second.fields)


def _has_row_names(header: list[str], rows: list[list[str]], sep: str, first_line: str) -> bool:
    """R's write.table puts a name before each row, and nothing above those names."""
    if any(len(row) != len(header) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    if first_line.startswith('"') and not first_line.rstrip().endswith('"'):
        return True
    # With commas, the extra field is more likely half of a number with a decimal comma.
    return sep != "," and [row[0] for row in rows] in (
        [str(number + first) for number in range(len(rows))] for first in (0, 1)
    )
