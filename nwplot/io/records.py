"""Lines split into cells. Arrow does all the splitting, for records of one length at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from nwplot.arrays import Indices, Mask
from nwplot.io.arrow import Array, from_numpy, is_filled, to_numpy
from nwplot.io.source import Block, count_lines
from nwplot.limits import COLUMNS

BLANKS = (" ", "  ")  # as separators: any run, or two and more, so that a cell may hold single ones
# A comment, or the fence around a table copied from a chat. #N/A and #12 are cells.
REMARK = re.compile(rb"^(?:#(?:[ \n]|#+(?![#,;\t]))|```)", re.MULTILINE)

Wanted = Callable[[int], Sequence[int]]  # from a record's length, the cells to keep


class Record(NamedTuple):
    line: int  # the number of its first
    fields: list[str]


class Alike(NamedTuple):
    """The records of one length."""

    lines: Indices
    width: int
    cells: dict[int, Array]

    def only(self, kept: Mask) -> "Alike":
        if kept.all():
            return self
        cells = {index: column.filter(from_numpy(kept)) for index, column in self.cells.items()}
        return Alike(self.lines[kept], self.width, cells)


class Split(NamedTuple):
    parts: list[Alike]  # without comments and empty records
    strays: list[int]  # the lines on which a stray quote would join rows into one cell
    rest: Block  # a record whose quote is still open, which the next block may close
    comments: int


def delimiter_of(sep: str) -> str:
    return "\t" if sep == BLANKS[1] else sep


def delimited(block: Block, sep: str) -> Block:
    """Aligned columns with one delimiter for each gap."""
    if sep not in BLANKS:
        return block
    text, gap = block.text.replace(b"\t", sep.encode()), delimiter_of(sep).encode()
    while sep.encode() + b" " in text:
        text = text.replace(sep.encode() * 2, sep.encode()).replace(b"   ", b"  ")
    text = text.replace(sep.encode(), gap).replace(gap + b"\n", b"\n").replace(b"\n" + gap, b"\n")
    return Block(block.line, text.removeprefix(gap))


def loose_records(block: Block, sep: str) -> list[Record]:
    """The records, whatever their quotes. A broken one among the data is reported later."""
    parts, strays, rest, _ = split(block, sep, 1, _first_cells)
    while broken := strays + [rest.line] * bool(rest.text):
        block = _without_quotes(block, broken)
        parts, strays, rest, _ = split(block, sep, 1, _first_cells)
    records: list[Record] = []
    for lines, _, cells in parts:
        columns = (map(str.strip, column.to_pylist()) for column in cells.values())
        records += map(Record, lines.tolist(), map(list, zip(*columns, strict=True)))
    return sorted(record for record in records if any(record.fields))


def split(block: Block, sep: str, usual_width: int, wanted: Wanted) -> Split:
    (first, text), gap = block, delimiter_of(sep).encode()
    if b'"' in text and b' "' in text and gap != b" ":  # Arrow would take such a quote for text
        text = re.sub(rb'(?m)(^|%s) +(?="(?!"[^%s\n]))' % ((re.escape(gap),) * 2), rb"\1", text)
    parts = _by_length(text, gap, usual_width, wanted)
    spans = np.ones(sum(len(part.lines) for part in parts), int)  # the lines of each record
    has_long = b'"' in text and len(spans) <= count_lines(text)
    for records, _, cells in _by_length(text, gap, usual_width, _first_cells) if has_long else ():
        for column in cells.values():
            spans[records] += to_numpy(pc.count_substring(column, "\n"), np.int64)
    has_remarks = (b"#" in text or b"`" in text) and REMARK.search(text)
    lines = text.splitlines(keepends=True) if has_long or has_remarks else []
    remarks = [number for number, line in enumerate(lines) if has_remarks and REMARK.match(line)]
    starts = spans.cumsum() - spans
    is_row = ~np.isin(starts, remarks)
    if (spans[~is_row] > 1).any():  # a quote in a comment opens nothing
        return split(_without_quotes(block, [first + n for n in remarks]), sep, usual_width, wanted)
    long = zip(starts[spans > 1].tolist(), spans[spans > 1], strict=True)
    strays = [first + at for at, n in long if at < starts[-1] and _joins(lines[at : at + n], gap)]
    rest = Block(first + int(starts[-1]), b"".join(lines[starts[-1] :]))
    comments = sum(lines[start].startswith(b"#") for start in starts[~is_row])
    is_row[-1] = False
    parts = [
        part._replace(lines=first + starts[part.lines]).only(is_row[part.lines]) for part in parts
    ]
    parts = [_filled(part, block, gap) for part in parts]
    return Split([part for part in parts if len(part.lines)], strays, rest, comments)


def _first_cells(width: int) -> range:
    return range(min(width, COLUMNS.most + 1))


def _by_length(text: bytes, gap: bytes, usual_width: int, wanted: Wanted) -> list[Alike]:
    """These count records from 0, not lines. The last is empty, unless a quote is left open."""
    others = defaultdict[int, dict[int, str]](dict)

    def set_aside(row: Any) -> str:
        others[row.actual_columns][row.number - 1] = row.text
        return "skip"

    rules = csv.ParseOptions(ignore_empty_lines=False, invalid_row_handler=set_aside)
    rules.delimiter = gap.decode()

    def parse(text: bytes, width: int) -> dict[int, Array]:
        names = list(map(str, range(width)))
        kept = {names[index]: pa.string() for index in wanted(width) or [0]}
        how = csv.ReadOptions(use_threads=False, block_size=len(text) + 2, column_names=names)
        types = csv.ConvertOptions(check_utf8=False, column_types=kept, include_columns=list(kept))
        table = csv.read_csv(pa.py_buffer(text + b"\n"), how, rules, types)
        return {int(name): table[name].combine_chunks() for name in kept}

    usual, parts = parse(text, usual_width), []
    is_usual = np.ones(len(next(iter(usual.values()))) + sum(map(len, others.values())), bool)
    for width, rows in others.items():
        parts.append(
            Alike(np.array(list(rows)), width, parse("\n".join(rows.values()).encode(), width))
        )
        is_usual[parts[-1].lines] = False
    return [Alike(np.flatnonzero(is_usual), usual_width, usual), *parts]


def _filled(part: Alike, block: Block, gap: bytes) -> Alike:
    """An empty line is no row, whereas a row of missing values is counted."""
    is_row = np.zeros(len(part.lines), bool)
    for cells in part.cells.values():
        is_row |= is_filled(cells)
        if is_row.all():
            return part
    lines, filler = block.text.split(b"\n"), b' \t"' + gap
    is_row[~is_row] = [bool(lines[n - block.line].strip(filler)) for n in part.lines[~is_row]]
    return part.only(is_row)


def _without_quotes(block: Block, numbers: list[int]) -> Block:
    lines = block.text.split(b"\n")
    for number in numbers:
        lines[number - block.line] = lines[number - block.line].replace(b'"', b"")
    return Block(block.line, b"\n".join(lines))


def _joins(lines: list[bytes], gap: bytes) -> bool:
    """Two stray quotes, or ditto marks, would turn the rows between them into one cell."""
    record, quoted, mark = b"".join(lines), rb'"(?:[^"]|"")*+"', re.escape(gap)
    cell = rb'(?:%s|(?!")[^%s\n]*+)' % (quoted, mark)
    if not re.fullmatch(rb"%s(?:%s%s)*\n" % (cell, mark, cell), record):
        return True
    gaps = re.sub(rb"(?<![^%s])%s" % (mark, quoted), b"", record).count(gap)
    rows = [line for line in lines if line.count(gap) == gaps]
    return lines[-1] in rows and sum(bool(re.search(rb"\d", row)) for row in rows) > 1
