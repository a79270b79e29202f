"""A table being read: its layout first, then the values of the columns that are asked for."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.io.columns import Column, Dates, Numbers
from nwplot.io.dates import is_compact_date, is_date, matches_format
from nwplot.io.dialect import Dialect
from nwplot.io.faults import CellError, LineError, quoted
from nwplot.io.layout import Layout, find_layout
from nwplot.io.numbers import MARKS, marks_that_read
from nwplot.io.records import SPACES, UNCLOSED_QUOTE, WIDE_SPACES, is_remark
from nwplot.io.rows import split_rows
from nwplot.io.source import read_blocks, source_name
from nwplot.limits import COLUMNS, Limit
from nwplot.report import log

__all__ = ["Dialect", "Table", "open_table"]

_TOTALS = re.compile(
    r'^\W*((?:grand |sub)?totals?|sum|summe|gesamt|mean|average|合計|総計|平均):?"?[,;\t| ]',
    re.IGNORECASE,
)


class Table:
    name: str
    layout: Layout

    def __init__(self, name: str, blocks: Iterator[bytes], dialect: Dialect) -> None:
        self.name = name
        self.dialect = dialect
        self.line = 1  # the file's line number at the start of the next block
        self._blocks = blocks

    def find_header(self, wanted: Collection[str]) -> None:
        for block in self._blocks:
            if not block.isspace():
                break
            self.line += _count_line_ends(block)
        else:
            raise NwplotError(f"{self.name} is empty")
        block += next(self._blocks, b"") if len(block) < 1 << 20 else b""
        for count in (100, 3000):  # the second look is for a long preamble
            head = _first_lines(block, count)
            self.layout = find_layout(head, self.dialect, wanted)
            if len(self.layout.valued) > 1 and 2 * self.layout.start < len(head):
                break
        COLUMNS.check(self.layout.width, f"the width of {self.name}")
        if not self.layout.rows:
            raise NwplotError(f"{self.name} has no rows of data")
        preamble = head[: self.layout.start]
        self.line += len(preamble)
        self._blocks = chain([block[len("".join(preamble).encode()) :]], self._blocks)

    def column_name(self, index: int) -> str:
        return (self.layout.names and self.layout.names[index]) or f"column {index + 1}"

    def holds_dates(self, index: int) -> bool:
        cells = self.layout.cells(index)[:9]
        dates = [is_date(c) or matches_format(c, self.dialect.date_format) for c in cells]
        return 2 * sum(dates) >= len(cells) > 0

    def predictor(self, index: int) -> Column:
        """A column of dates if that is what it holds, else of numbers."""
        cells = self.layout.cells(index)
        if self.holds_dates(index) or (cells and all(map(is_compact_date, cells))):
            return self.dates(index)
        return self.numbers(index)

    def dates(self, index: int, own_format: bool = True) -> Dates:
        """Without `own_format`, --date-format is about another file and applies only if it fits."""
        given = self.dialect.date_format
        fits = own_format or any(matches_format(c, given) for c in self.layout.cells(index))
        return Dates(index, self.column_name(index), given if fits else None)

    def numbers(self, index: int, weights: bool = False) -> Numbers:
        mark = self.dialect.decimal or self._mark_shown_by([index])
        mark = mark or self._mark_shown_by(self.layout.valued)
        return Numbers(index, self.column_name(index), [mark] if mark else MARKS, weights)

    def read(self, columns: Sequence[Column], limit: Limit | None = None) -> list[Floats]:
        """Each column's values, NaN where missing."""
        rest = last = b""
        count = 0
        for block in self._blocks:
            if block.isspace() and not rest:
                self.line += _count_line_ends(block)
                continue
            last = rest + block
            rows = split_rows(last, self.layout, columns)
            count += len(rows.lines)
            if limit:
                limit.check(count, self.name)
            for column in columns if rows.lines else ():
                try:
                    column.add(rows.cells[column.index], _shifted(rows.lines, self.line))
                except CellError as error:
                    raise self._at(self.line + rows.lines[error.row], column, error) from None
            self.line += rows.line_count
            rest = rows.rest
        if rest:
            raise LineError(0, UNCLOSED_QUOTE)
        _refuse_totals(last)
        self._settle_marks([column for column in columns if isinstance(column, Numbers)])
        return [self._finish(column) for column in columns]

    def _mark_shown_by(self, indices: list[int]) -> str | None:
        """The decimal mark that most of these columns' first cells call for, if any do."""
        cells = {cell for index in indices for cell in self.layout.cells(index)[:30]}
        shown = [marks.pop() for marks in map(marks_that_read, cells) if len(marks) == 1]
        if not shown and self.layout.sep in (",", SPACES, WIDE_SPACES):
            # Where thousands take points, files take semicolons or tabs.
            return "." if any(map(_is_point_decimal, cells)) else None
        return max(MARKS, key=shown.count) if shown else None

    def _settle_marks(self, columns: list[Numbers]) -> None:
        """Let a column whose cells never showed the decimal mark follow the others."""
        shown = {mark for c in columns if len(c.readings) == 1 for mark in c.readings}
        for column in columns:
            if len(shown) == 1:
                column.prefer(*shown)
            elif self.layout.sep == ";" and any("," in c for c in self.layout.cells(column.index)):
                column.prefer(",")  # the very reason for semicolons
            if column.unit == "%":
                log.info("%s is in percent: 12%% is read as 12", quoted(column.name))

    def _finish(self, column: Column) -> Floats:
        try:
            return column.finish()
        except CellError as error:
            raise self._at(error.row, column, error) from None

    def _at(self, line: int, column: Column, error: CellError) -> NwplotError:
        named = self.layout.names and self.layout.names[column.index]
        place = f"column {quoted(column.name)}" if named else column.name
        return NwplotError(f"{self.name}, line {line}, {place}: {error}")


@contextmanager
def open_table(source: str, dialect: Dialect, wanted: Collection[str]) -> Iterator[Table]:
    """Open a path, or "-" for standard input. `wanted` are names that the header may hold."""
    with closing(read_blocks(source, dialect.encoding)) as blocks:
        table = Table(source_name(source), blocks, dialect)
        try:
            table.find_header(wanted)
            yield table
        except LineError as error:
            raise NwplotError(f"{table.name}, line {table.line + error.line}: {error}") from None
        except MemoryError:
            raise NwplotError(
                f"{table.name} does not fit in memory, which ran out near line {table.line}"
            ) from None


def _is_point_decimal(cell: str) -> bool:
    return "." in cell and "." in marks_that_read(cell)


def _shifted(lines: Sequence[int], by: int) -> Sequence[int]:
    if isinstance(lines, range):
        return range(lines.start + by, lines.stop + by)
    shifted: list[int] = (np.array(lines) + by).tolist()
    return shifted


def _count_line_ends(block: bytes) -> int:
    return block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")


def _first_lines(block: bytes, count: int) -> list[str]:
    """Enough lines to hold `count` with content, or fewer if they are very wide."""
    lines, size, filled = [], 0, 0
    for line in io.TextIOWrapper(io.BytesIO(block), "utf-8", newline=""):
        lines.append(line)
        size += len(line)
        filled += not (line.isspace() or is_remark(line))
        if filled >= count or (filled >= 8 and size > 2000 * count):
            break
    return lines


def _refuse_totals(last_block: bytes) -> None:
    """A totals row whose label is in an unused column would pass for one wild observation."""
    lines = last_block[-20_000:].decode(errors="ignore").splitlines()
    found = [(back, _TOTALS.match(line)) for back, line in enumerate(reversed(lines), 1)]
    found = [(back, match) for back, match in found if re.search(r"\d", lines[-back])]
    labels = [match[1] for _, match in found if match]
    if found and (label := found[0][1]) and labels.count(label[1]) == 1:
        raise LineError(
            -found[0][0], f"the row {quoted(label[1])} sums up the others; remove it from the file"
        )
