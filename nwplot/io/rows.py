"""A table in text, split into cells a block of lines at a time."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from nwplot.errors import NwplotError, spelled
from nwplot.io import records
from nwplot.io.arrow import Array, from_numpy, is_filled, text_scalar
from nwplot.io.find_table import find_footer, find_layout
from nwplot.io.records import BLANKS, Alike, Record, Split
from nwplot.io.source import Block, LineError, confined, count_lines
from nwplot.io.survey import Survey, usual_width
from nwplot.io.table import Batch, Table
from nwplot.limits import COLUMNS, LINE_BYTES
from nwplot.parse.cells import quoted
from nwplot.progress import log

HEAD_LINES = 1000  # with content; the header is sought among these
HEAD_BYTES = 1 << 20
TAIL_BYTES = 1 << 14  # the footer is sought among these
_UNCLOSED_QUOTE = 'a quote (") opens here and is not closed; close it or remove it'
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
        rest, comments = Block(0, b""), 0
        usual = max(usual_width(self.first_rows), 1)

        def wanted(width: int) -> list[int]:
            return [i for i in range(width) if i in indices or i >= self.width]

        for block, is_tail in _with_tail(chain([first], self._blocks)):
            block = records.delimited(block, self.sep)
            block = Block(rest.line, rest.text + block.text) if rest.text else block
            block = self._without_footer(block) if is_tail else block
            self._refuse_second_header(block, indices)
            split = records.split(block, self.sep, usual, wanted)
            if batch := self._batch(split, indices):
                yield batch
            rest, comments = split.rest, comments + split.comments
            if len(rest.text) > (0 if is_tail else LINE_BYTES.most):
                raise LineError(rest.line, _UNCLOSED_QUOTE)
        if comments:
            log.warning("skipped the comment lines (#) among the data: %d", comments)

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
            # Beside the same words, other numbers head an export of other years.
            has_words = "text" in map(self._survey.kind, self.headers[0])
            names = [
                r'"?\d+"?' if has_words and name.isdigit() else f'"?{re.escape(name)}"?'
                for name in self.headers[0]
            ]
            header = f" *{re.escape(records.delimiter_of(self.sep))} *".join(names).encode()
            if found := re.search(b"(?m)^" + header + b"$", block.text):
                cause = f"a second table starts here; choose one with {spelled('lines')}"
                raise LineError(block.line + count_lines(block.text[: found.start()]), cause)

    def _batch(self, split: Split, indices: Collection[int]) -> Batch | None:
        faults = [LineError(line, _UNCLOSED_QUOTE) for line in split.strays[:1]]
        faults += filter(None, map(self._width_fault, split.parts))
        if faults:
            raise min(faults, key=lambda fault: fault.line)
        if not split.parts:
            return None
        lines = np.concatenate([part.lines for part in split.parts])
        order = from_numpy(np.argsort(lines)) if len(split.parts) > 1 else None

        def column(index: int) -> Array:
            """A row that ends early is missing its last cells."""
            runs = [
                cells[index] if index < width else pa.repeat(text_scalar(""), len(own))
                for own, width, cells in split.parts
            ]
            return runs[0] if order is None else pa.concat_arrays(runs).take(order)

        span = range(lines.min(), lines.max() + 1)  # it takes no memory
        numbers = span if len(span) == len(lines) else np.sort(lines)
        return Batch(numbers, {index: column(index) for index in indices})

    def _width_fault(self, part: Alike) -> LineError | None:
        count = f"{part.width} where the table has {self.width}"
        if self.sep in BLANKS and part.width < self.width:
            remedy = "spaces do not show which is empty, so write NA there"
            return LineError(part.lines[0], f"too few fields, {count}; {remedy}")
        is_long = np.zeros(len(part.lines), bool)
        for index in range(self.width, part.width):
            is_long |= is_filled(part.cells[index])
        if not is_long.any():
            return None
        return LineError(
            part.lines[is_long.argmax()],
            f"too many fields from column {self.width + 1} on, {count}; put quotes around "
            f"cells that hold the separator, name any column of row names, "
            f"or give {spelled('sep')} or {spelled('lines')}",
        )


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
