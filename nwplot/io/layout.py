"""How a file's first lines divide into a header and columns."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

from nwplot.io.date_formats import is_date, matches_format
from nwplot.io.dialect import Dialect, is_separator
from nwplot.io.faults import LineError
from nwplot.io.header import HeaderSearch, has_row_names, name_key
from nwplot.io.numerals import MISSING, marks_that_read
from nwplot.io.records import SPACES, WIDE_SPACES, Record, is_remark, split_records
from nwplot.limits import COLUMNS

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    sep: str
    names: list[str] | None  # one for each column, "" for an unnamed one; None without a header
    start: int  # the line, from 0, where the data start
    rows: list[list[str]]  # the first rows of data
    width: int
    valued: list[int]  # the columns that hold mostly numbers or dates
    skipped: int  # the titles, units and the like above the data

    def cells(self, index: int) -> list[str]:
        """The first cells of a column, without the missing ones."""
        return [row[index] for row in self.rows if index < len(row) and row[index] not in MISSING]


class Survey:
    """Tries each separator. The caller will look for `wanted` names among `least` columns."""

    def __init__(self, dialect: Dialect, wanted: Collection[str], least: int) -> None:
        self._dialect = dialect
        self._wanted = set(map(name_key, wanted))
        self._least = least
        self._is_value = cache(self._is_number_or_date)

    def best_layout(self, lines: list[str]) -> Layout:
        sep = self._dialect.sep
        declared = _SEP_LINE.fullmatch(lines[0])
        if declared and is_separator(declared[1]):
            sep, lines = sep or declared[1], ["\n", *lines[1:]]
        candidates = [sep] if sep else self._separators("".join(lines))
        return max((self._layout(lines, sep) for sep in candidates), key=self._merit)

    def is_clear(self, layout: Layout) -> bool:
        """Whether more lines would be unlikely to change the layout."""
        unseen = any(name and not layout.cells(i) for i, name in enumerate(layout.names or []))
        return (
            len(layout.valued) >= self._least and layout.skipped < len(layout.rows) and not unseen
        )

    def _is_number_or_date(self, cell: str) -> bool:
        given_format = self._dialect.date_format
        return bool(marks_that_read(cell)) or is_date(cell) or matches_format(cell, given_format)

    def _separators(self, text: str) -> list[str]:
        """An earlier one wins a tie. An absent one stands for a single column."""
        present = [sep for sep in "\t;|," if sep in text]
        if "\t" in text or " " in text:
            present += [SPACES, WIDE_SPACES]
        if self._least == 1 or not present:
            present.insert(0 if self._dialect.decimal == "," else len(present), ";")
        return present

    def _merit(self, layout: Layout) -> tuple[int, ...]:
        """The right separator gives columns of values, under a header, in rows of one length."""
        rows = layout.rows[-20:]
        usual = _usual_width(rows)
        values = "".join(cell for row in rows for cell in row if self._is_value(cell))
        return (
            min(len(layout.valued), self._least),
            layout.names is not None and _fits(layout.names, rows, usual),
            sum(len(row) == usual for row in rows) >= 0.9 * len(rows),
            sum(map(str.isdigit, values)),
        )

    def _layout(self, lines: list[str], sep: str) -> Layout:
        records = _records(lines, sep)
        # The later rows show what data look like here, whatever stands above them.
        later = [fields for _, fields in records[len(records) // 2 :]]
        valued = self._valued(later[-20:]) or self._valued(later)
        names, start = HeaderSearch(self._is_value, valued, self._wanted).find(records)
        rows = [fields for line, fields in records if line >= start]
        skipped = len(records) - len(rows) - (names is not None)
        width = _usual_width(rows)
        if names is None:
            names = self._names_in_remark(lines[:start], sep, width)
        elif rows and has_row_names(names, rows, sep, lines[start]):
            names = ["", *names]
        if names is not None:
            width = len(names)
        return Layout(sep, names, start, rows, width, self._valued(rows), skipped)

    def _valued(self, rows: list[list[str]]) -> list[int]:
        """The columns that hold mostly values, going by the rows that hold any."""
        rows = [row[: COLUMNS.most] for row in rows if any(map(self._is_value, row))]
        valued = []
        for index, column in enumerate(zip_longest(*rows, fillvalue="")):
            cells = [cell for cell in column if cell not in MISSING]
            cells = cells[:: len(cells) // 40 + 1]
            if 5 * sum(map(self._is_value, cells)) > 2 * len(cells):
                valued.append(index)
        return valued

    def _names_in_remark(self, above: list[str], sep: str, width: int) -> list[str] | None:
        """numpy.savetxt writes the names as a comment."""
        for remark in [line for line in above if is_remark(line) and line[0] == "#"][-1:]:
            for _, names in _records([remark.lstrip("# ")], sep):
                if len(names) == width and not any(map(self._is_value, names)):
                    return names
        return None


def _records(lines: list[str], sep: str) -> list[Record]:
    """The records, whatever their quotes. A broken one among the data is reported later."""
    lines = list(lines)
    for _ in range(5):
        records: list[Record] = []
        try:
            records.extend(split_records(lines, sep))
        except LineError as error:
            if len(records) < 20:
                lines[error.line] = lines[error.line].replace('"', "")
                continue
        break
    return records


def _usual_width(rows: list[list[str]]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0,))[0]


def _fits(names: list[str], rows: list[list[str]], width: int) -> bool:
    """Whether the header is as wide as the rows, give or take trailing separators."""
    beyond = [names[width:], *(row[len(names) :] for row in rows if len(row) == width)]
    return not any(map(any, beyond))
