"""A table in text, split into cells a block of lines at a time."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from nwplot.errors import NwplotError, spelled
from nwplot.io import records
from nwplot.io.arrow import bytes_of, from_numpy, from_texts, to_numpy
from nwplot.io.find_table import find_footer, find_layout
from nwplot.io.records import BLANKS, REMARK, UNCLOSED_QUOTE, OpenRecord, Record
from nwplot.io.source import Block, LineError, confined, count_lines
from nwplot.io.survey import Survey
from nwplot.io.table import Batch, Table
from nwplot.limits import COLUMNS, LINE_BYTES
from nwplot.parse.cells import quoted
from nwplot.progress import log

HEAD_LINES = 1000  # with content; the header is sought among these
HEAD_BYTES = 1 << 20
TAIL_BYTES = 1 << 14  # the footer is sought among these
_EUROSTAT = re.compile(rb"[\w,]+\\(TIME_PERIOD|time|geo)\t")
# A row labelled Subtotal or, as spreadsheets write it, North Total below a row labelled North.
_SUBTOTAL = re.compile(
    rb'(?m)^("?([^\n,;\t|"]*+).*\n)"?(?:\2 Total|[Ss]ub-?total)"?(?=[,;\t|]).*[,;\t|][-"$ ]*\d.*'
)


class TextTable(Table):
    def __init__(self, name: str, blocks: Iterator[Block], survey: Survey, sep: str | None) -> None:
        if survey.dialect.lines:
            blocks = confined(blocks, survey.dialect.lines)
        self._survey, self._blocks = survey, _without_subtotals(blocks)
        self._first = self._first_block()
        if _EUROSTAT.match(self._first.text):
            log.info("the flags after the values of %s, such as p, are left out", name)
            self._first = _without_flags(self._first)
            self._blocks = map(_without_flags, self._blocks)
        self._layout = layout = find_layout(_head(self._first), survey, sep)
        rows, pattern = [row for _, row in layout.rows], layout.pattern
        super().__init__(name, layout.headers, pattern.width, rows, pattern.kinds, layout.sep)
        self.first_line = layout.rows[0].line if layout.rows else 1
        self._delimiter = records.delimiter_of(self.sep)
        self._comments = 0

    def check(self) -> None:
        """Refuse a file without a table, and say what stands above one."""
        layout = self._layout
        if not self._first.text.strip():
            lines = self._survey.dialect.lines
            raise NwplotError(f"{self.name} is empty" + (" in those lines" if lines else ""))
        COLUMNS.check(self.width, f"the width of {self.name}")
        if not layout.rows:
            raise NwplotError(f"{self.name} has no rows of data")
        count = self._survey.count_values
        if len(lost := [n for n, row in layout.above if 2 * count(row) > max(len(row), 2)]) > 2:
            cause = f"there are rows of numbers here, above the table at line {self.first_line}"
            raise LineError(lost[0], f"{cause}; choose what to read with {spelled('lines')}")
        if not self.headers:
            log.info("%s has no header, and data from line %d on", self.name, self.first_line)
        self._say_left_out(layout.above, "above")

    def batches(self, indices: Collection[int]) -> Iterator[Batch]:
        skipped = self.first_line - self._first.line
        first = Block(self._first.line + skipped, self._first.text.split(b"\n", skipped)[-1])
        rest = Block(0, b"")  # an unfinished record
        for block, is_tail in _with_tail(chain([first], self._blocks)):
            block = records.delimited(block, self.sep)
            block = Block(rest.line, rest.text + block.text) if rest.text else block
            block = self._without_footer(block) if is_tail else block
            self._refuse_second_header(block, indices)
            batch, rest = self._regular(block, indices), Block(0, b"")
            if batch is None:
                batch, rest = self._irregular(block, indices)
            if len(batch.lines):
                yield batch
        if rest.text:
            raise LineError(rest.line, UNCLOSED_QUOTE)
        if self._comments:
            log.warning("skipped the comment lines (#) among the data: %d", self._comments)

    def _first_block(self) -> Block:
        """From the first line that is not empty."""
        line, text = 1, b""
        while len(text) < HEAD_BYTES and (block := next(self._blocks, None)):
            if not text:
                text = b"" if block.text.isspace() else block.text.lstrip(b"\n")
                line = block.line + len(block.text) - len(text)
            else:
                text += block.text
        return Block(line, text)

    def _without_footer(self, block: Block) -> Block:
        tail = records.loose_records(block, self.sep)
        footer = find_footer(tail, self._layout)
        outer = sorted(dict(self._layout.rows + tail).items())
        self.outer_rows = [row for line, row in outer if not footer or line < footer[0].line]
        if not footer:
            return block
        self._say_left_out(footer, "below")
        kept = block.text.splitlines(keepends=True)[: footer[0].line - block.line]
        return Block(block.line, b"".join(kept))

    def _say_left_out(self, left_out: list[Record], where: str) -> None:
        if left_out:
            (first, row), (last, _), count = left_out[0], left_out[-1], len(left_out)
            lines = f"line {first}" if count == 1 else f"{count} of lines {first} to {last}"
            text = quoted(" ".join(filter(None, row)))
            log.warning("left out %s of %s, %s the data: %s", lines, self.name, where, text)

    def _refuse_second_header(self, block: Block, indices: Collection[int]) -> None:
        """Names that are numbers would pass for a row."""
        if self.headers and self._survey.kind(self.headers[0][max(indices)]) == "number":
            names = [f'"?{re.escape(name)}"?' for name in self.headers[0]]
            header = f" *{re.escape(self._delimiter)} *".join(names).encode()
            if found := re.search(b"(?m)^" + header + b"$", block.text):
                cause = f"a second table starts here; choose one with {spelled('lines')}"
                raise LineError(block.line + count_lines(block.text[: found.start()]), cause)

    def _regular(self, block: Block, indices: Collection[int]) -> Batch | None:
        """None unless each line is empty or one row, and all rows have one length."""
        text, has_quotes = block.text, b'"' in block.text
        if (b"#" in text or b"`" in text) and REMARK.search(text.decode()):
            return None
        if has_quotes and self.sep != " " and b' "' in text:  # Arrow takes that for text
            return None
        names = [f"f{index}" for index in {*indices, *range(self.width - 1, self.width + 2)}]
        try:
            table = csv.read_csv(
                pa.py_buffer(text + b"\n" if has_quotes else text),  # an open quote swallows it
                csv.ReadOptions(
                    use_threads=False, block_size=len(text) + 2, autogenerate_column_names=True
                ),
                csv.ParseOptions(delimiter=self._delimiter, ignore_empty_lines=False),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=names,
                    include_missing_columns=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        count = len(table) - has_quotes
        columns = {int(name[1:]): table[name].chunk(0)[:count] for name in names}
        last, spare, beyond = (columns[self.width + offset] for offset in (-1, 0, 1))
        if (has_quotes and count != count_lines(text)) or bytes_of(spare) or not beyond.null_count:
            return None
        if any(columns[index].null_count for index in indices):
            return None
        if last.null_count and self.sep in BLANKS:
            return None
        batch = Batch(range(block.line, block.line + count), {i: columns[i] for i in indices})
        return self._without_empty_lines(batch, text)

    def _without_empty_lines(self, batch: Batch, text: bytes) -> Batch:
        """An empty line is no row, whereas a row of missing values is counted."""
        is_row = np.zeros(len(batch.lines), bool)
        for cells in batch.cells.values():
            cells = pc.ascii_trim_whitespace(cells) if b" " in text else cells
            is_row |= to_numpy(pc.binary_length(cells), np.int32) > 0
            if is_row.all():
                return batch
        lines, filler = text.split(b"\n"), f' \t"{self._delimiter}'.encode()
        is_row[~is_row] = [bool(lines[row].strip(filler)) for row in np.flatnonzero(~is_row)]
        numbers: Sequence[int] = np.flatnonzero(is_row) + batch.lines[0]  # type: ignore[assignment]
        return Batch(numbers, {i: c.filter(from_numpy(is_row)) for i, c in batch.cells.items()})

    def _irregular(self, block: Block, indices: Collection[int]) -> tuple[Batch, Block]:
        """The rows, and an unfinished record to put before the next block."""
        lines, rest = records.lines_of(block.text), Block(0, b"")
        numbers: list[int] = []
        cells: dict[int, list[str]] = {index: [] for index in indices}
        try:
            for number, fields in records.split_records(lines, block.line, self._delimiter):
                if len(fields) != self.width:
                    self._check_width(fields, number)
                numbers.append(number)
                for index, column in cells.items():
                    column.append(fields[index] if index < len(fields) else "")
        except OpenRecord as error:
            cut = error.line - block.line
            lines, rest = lines[:cut], Block(error.line, "".join(lines[cut:]).encode())
            if len(rest.text) > LINE_BYTES.most:
                raise
        self._comments += sum(line[0] == "#" and bool(REMARK.match(line)) for line in lines)
        return Batch(numbers, {index: from_texts(cells[index]) for index in cells}), rest

    def _check_width(self, fields: list[str], line: int) -> None:
        count = f"{len(fields)} where the table has {self.width}"
        if any(fields[self.width :]):
            raise LineError(
                line,
                f"too many fields from column {self.width + 1} on, {count}; put quotes around "
                f"cells that hold the separator, or give {spelled('sep')} or {spelled('lines')}",
            )
        if self.sep in BLANKS and len(fields) < self.width:
            remedy = "spaces do not show which is empty, so write NA there"
            raise LineError(line, f"too few fields, {count}; {remedy}")


def _without_subtotals(blocks: Iterator[Block]) -> Iterator[Block]:
    """They become empty lines."""
    before, subtotals = b"", 0
    for line, text in blocks:
        kept = text
        if b"l" in text and b"otal" in text:  # one byte is far quicker to look for
            kept, count = _SUBTOTAL.subn(rb"\1", before + text)
            kept, subtotals = kept[len(before) :], subtotals + count
        before = text[text.rfind(b"\n", 0, -1) + 1 :]
        yield Block(line, kept)
    if subtotals:
        log.warning("skipped the subtotals among the data: %d", subtotals)


def _without_flags(block: Block) -> Block:
    return Block(block.line, re.sub(rb"(?<=[\d:]) [@a-zC]{1,4}(?=[\t\n])", b"", block.text))


def _head(block: Block) -> Block:
    """Enough lines to find the table in, or fewer if they are very wide."""
    end = filled = size = 0
    for line in re.finditer(rb"(#?[ \t,;]*)(.*)\n", block.text):
        end = line.end()
        if line[2] and not line[1].startswith(b"# "):
            filled, size = filled + 1, size + len(line[0])
        if filled >= HEAD_LINES or (filled >= 30 and size > 200_000):
            break
    return Block(block.line, block.text[:end])


def _with_tail(blocks: Iterator[Block]) -> Iterator[tuple[Block, bool]]:
    """The blocks, cut so that the last, which is marked, has the file's final lines."""
    held: deque[Block] = deque()
    for block in blocks:
        held.append(block)
        while sum(len(each.text) for each in held) - len(held[0].text) > 2 * TAIL_BYTES:
            yield held.popleft(), False
    line, text = held[0].line, b"".join(block.text for block in held)
    cut = text.rfind(b"\n", 0, max(len(text.rstrip(b"\n\t ,;")) - TAIL_BYTES, 0)) + 1
    yield Block(line, text[:cut]), False
    yield Block(line + count_lines(text[:cut]), text[cut:]), True
