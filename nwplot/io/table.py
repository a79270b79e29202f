"""A table being read: its layout first, then the values of the columns that are asked for."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.io.advice import why_not_numbers
from nwplot.io.columns import Column, Dates, Numbers, Role
from nwplot.io.date_formats import is_compact_date, is_date, matches_format
from nwplot.io.dialect import Dialect
from nwplot.io.faults import CellError, LineError, quoted
from nwplot.io.layout import Layout, Survey
from nwplot.io.marks import possible_marks, settle_marks
from nwplot.io.records import UNCLOSED_QUOTE, is_remark
from nwplot.io.rows import Rows, careful_rows
from nwplot.io.source import count_line_ends, read_blocks, source_name
from nwplot.limits import COLUMNS, Limit
from nwplot.progress import log

__all__ = ["Dialect", "Table", "open_table"]

# Below this size, importing pandas takes longer than it saves.
QUICK_BYTES = 1_000_000
HEAD_BYTES = 1 << 20  # the least that the search for the header may look at

_TOTALS = re.compile(
    r"\W*((?:grand |sub)?totals?|sum|summe|gesamt|mean|average|合計|総計|平均)"
    r':?"?([,;\t|]| +\W*\d)',
    re.IGNORECASE,
)


class Table:
    layout: Layout

    def __init__(self, name: str, blocks: Iterator[bytes], dialect: Dialect) -> None:
        self.name = name
        self.dialect = dialect
        self.line = 1  # the file's line number at the start of the block in hand
        self._blocks = blocks
        self._is_large = False

    def find_layout(self, survey: Survey) -> None:
        block = self._first_block()
        self._is_large = len(block) >= QUICK_BYTES
        for count in (60, 3000):  # the second look is for a long preamble or sparse columns
            head = _first_lines(block, count)
            self.layout = survey.best_layout(head)
            if survey.is_clear(self.layout) or len(head) < count:
                break
        COLUMNS.check(self.layout.width, f"the width of {self.name}")
        if not self.layout.rows:
            raise NwplotError(f"{self.name} has no rows of data")
        preamble = head[: self.layout.start]
        self.line += len(preamble)
        self._blocks = chain([block[len("".join(preamble).encode()) :]], self._blocks)
        if self.layout.skipped or self.layout.names is None:
            header = "no header, and " if self.layout.names is None else ""
            log.info("%s has %sdata from line %d on", self.name, header, self.line)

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
            return Dates(index, self.column_name(index), self.dialect.date_format)
        return self.numbers(index, "predictor")

    def numbers(self, index: int, role: Role) -> Numbers:
        marks = self.dialect.decimal or possible_marks(self.layout, index, self._is_large)
        return Numbers(index, self.column_name(index), marks, role)

    def read(self, columns: Sequence[Column], limit: Limit | None = None) -> list[Floats]:
        """Each column's values, NaN where missing. `limit` is on the number of rows."""
        rest = last = b""
        count = comments = 0
        while block := self._next_block(rest):
            if block.isspace():
                self.line += count_line_ends(block)
                continue
            rows = self._split(block, columns)
            count, comments = count + len(rows.lines), comments + rows.comments
            if limit:
                limit.check(count, self.name)
            self._add(rows, columns, block)
            last, last_line, rest = block, self.line, rows.rest
            self.line += rows.line_count
        if rest:
            raise LineError(0, UNCLOSED_QUOTE)
        if totals := _totals_row(last):
            self.line = last_line
            raise totals
        if comments:
            log.warning("skipped the comment lines (#) among the data: %d", comments)
        settle_marks([column for column in columns if isinstance(column, Numbers)], self.layout)
        for column in columns:
            if doubt := column.doubt():
                raise self._at(doubt[0], column, column.ambiguity(doubt[1]))
        return [column.take_values() for column in columns]

    def _next_block(self, before: bytes) -> bytes:
        """`before` with the next block after it, or nothing at the end of the file."""
        try:
            block = next(self._blocks, b"")
        except LineError as error:
            error.line += count_line_ends(before)
            raise
        return block and before + block

    def _first_block(self) -> bytes:
        while block := self._next_block(b""):
            blank = len(block) if block.isspace() else len(block) - len(block.lstrip(b"\r\n"))
            self.line += count_line_ends(block[:blank])
            if block := block[blank:]:
                while len(block) < HEAD_BYTES and (longer := self._next_block(block)):
                    block = longer
                return block
        raise NwplotError(f"{self.name} is empty")

    def _split(self, block: bytes, columns: Sequence[Column]) -> Rows:
        self._is_large |= len(block) >= QUICK_BYTES
        if self._is_large:
            from nwplot.io.quick_rows import quick_rows

            if rows := quick_rows(block, self.layout, columns):
                return rows
        return careful_rows(block, self.layout, {column.index for column in columns})

    def _add(self, rows: Rows, columns: Sequence[Column], block: bytes) -> None:
        def line_of(row: int) -> int:
            return self.line + rows.lines[row]

        faults = []
        for column in columns if rows.lines else ():
            try:
                column.add(rows.cells[column.index], line_of)
            except CellError as error:
                faults.append((line_of(error.row), column, str(error)))
        if faults:
            line, column, cause = min(faults, key=lambda fault: fault[0])
            totals = _totals_row(block)
            if totals and self.line + totals.line == line:
                raise totals
            if isinstance(column, Numbers):
                cells = self.layout.cells(column.index)
                cause = why_not_numbers(cells, column.index, column.role == "predictor") or cause
            raise self._at(line, column, cause)

    def _at(self, line: int, column: Column, cause: str) -> NwplotError:
        named = self.layout.names and self.layout.names[column.index]
        place = f"column {quoted(column.name)}" if named else column.name
        return NwplotError(f"{self.name}, line {line}, {place}: {cause}")


@contextmanager
def open_table(
    source: str, dialect: Dialect, wanted: Collection[str], least: int
) -> Iterator[Table]:
    """Open a path or "-", in which the caller will seek `wanted` names among `least` columns."""
    with closing(read_blocks(source, dialect.encoding)) as blocks:
        table = Table(source_name(source), blocks, dialect)
        try:
            table.find_layout(Survey(dialect, wanted, least))
            yield table
        except LineError as error:
            raise NwplotError(f"{table.name}, line {table.line + error.line}: {error}") from None
        except MemoryError:
            raise NwplotError(
                f"{table.name} does not fit in memory, which ran out near line {table.line}"
            ) from None


def _first_lines(block: bytes, count: int) -> list[str]:
    """Enough lines to hold `count` with content, or fewer if they are very wide."""
    lines, size, filled = [], 0, 0
    for line in io.TextIOWrapper(io.BytesIO(block), "utf-8", newline=""):
        lines.append(line)
        size += len(line)
        filled += bool(line.strip(" \t\r\n,;")) and not is_remark(line)
        if filled >= count or (filled >= 8 and size > 2000 * count) or len(lines) > 100 * count:
            break
    return lines


def _totals_row(last_block: bytes) -> LineError | None:
    """A row of totals, labelled in an unused column, would pass for one wild observation."""
    end = last_block[-5000:].rstrip(b" \t\r\n,;")
    for line in end.splitlines()[-4:]:
        totals = _TOTALS.match(line.decode(errors="ignore"))
        # A label that recurs is a category.
        if totals and not line.startswith(b"#") and last_block.count(totals[1].encode()) == 1:
            return LineError(
                count_line_ends(last_block[: last_block.rindex(line)]),
                f"the row {quoted(totals[1])} sums up the others; remove it, or put '# ' before it",
            )
    return None
