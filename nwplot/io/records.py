"""Lines split into cells. Arrow does all the splitting, for records of one length at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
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

Wanted = Callable[[int], Iterable[int]]  # from a record's length, the cells to keep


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
    while True:
        parts, strays, rest, _ = split(block, sep, 1, lambda n: range(min(n, COLUMNS.most + 1)))
        if not (broken := strays + [rest.line] * bool(rest.text)):
            break
        block = _without_quotes(block, broken)
    return sorted(
        Record(line, [*map(str.strip, fields)])
        for lines, _, cells in parts
        for line, *fields in zip(
            lines.tolist(), *(c.to_pylist() for c in cells.values()), strict=True
        )
        if any(map(str.strip, fields))
    )


def split(block: Block, sep: str, usual_width: int, wanted: Wanted) -> Split:
    (first, text), gap = block, delimiter_of(sep).encode()
    if b'"' in text and b' "' in text and gap != b" ":  # Arrow would take such a quote for text
        text = re.sub(rb'(?m)(^|%s) +(?="(?!"[^%s\n]))' % ((re.escape(gap),) * 2), rb"\1", text)
    has_remarks = (b"#" in text or b"`" in text) and REMARK.search(text)
    # The last record is this empty line, unless an open quote swallows it.
    parts = _by_length(text + b"\n", gap, usual_width, wanted)
    count = sum(len(part.lines) for part in parts)
    starts, strays, rest = np.arange(count), list[int](), Block(0, b"")
    lines = text.splitlines(keepends=True) if has_remarks else []
    remarks = [number for number, line in enumerate(lines) if REMARK.match(line)]
    if b'"' in text and count != count_lines(text) + 1:
        lines, spans, widths = text.splitlines(keepends=True), np.ones(count, int), starts * 0
        for places, width, cells in _by_length(text + b"\n", gap, usual_width, range):
            widths[places] = width
            for column in cells.values():
                spans[places] += to_numpy(pc.count_substring(column, "\n"), np.int64)
        starts = spans.cumsum() - spans
        if unruly := sorted({*starts[spans > 1].tolist(), starts[-1]}.intersection(remarks)):
            return split(_without_quotes(block, np.add(unruly, first)), sep, usual_width, wanted)
        long = zip(
            *(column[:-1][spans[:-1] > 1] for column in (starts, spans, widths)), strict=True
        )
        strays = [first + at for at, n, w in long if _joins_rows(lines[at : at + n], gap, w)]
        rest = Block(first + int(starts[-1]), b"".join(lines[starts[-1] :]))
    is_row = ~np.isin(starts, remarks)
    comments = sum(lines[start].startswith(b"#") for start in starts[~is_row])
    is_row[-1] = False
    parts = [part._replace(lines=starts[part.lines]).only(is_row[part.lines]) for part in parts]
    parts = [_filled(part, text, gap) for part in parts]
    return Split(
        [p._replace(lines=p.lines + first) for p in parts if len(p.lines)], strays, rest, comments
    )


def _by_length(text: bytes, gap: bytes, usual_width: int, wanted: Wanted) -> list[Alike]:
    """In place of lines, these count records from 0."""
    others = defaultdict[int, list[Any]](list)

    def set_aside(row: Any) -> str:
        others[row.actual_columns].append(row)
        return "skip"

    def parse(text: bytes, width: int) -> dict[int, Array]:
        names, indices = list(map(str, range(width))), list(wanted(width)) or [0]
        kept = {names[index]: pa.string() for index in indices}
        table = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=gap.decode(), ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            csv.ConvertOptions(check_utf8=False, column_types=kept, include_columns=list(kept)),
        )
        return {index: table[names[index]].combine_chunks() for index in indices}

    usual, parts = parse(text, usual_width), []
    is_usual = np.ones(len(next(iter(usual.values()))) + sum(map(len, others.values())), bool)
    for width, rows in others.items():
        places = np.array([row.number - 1 for row in rows])
        is_usual[places] = False
        parts.append(
            Alike(places, width, parse("".join(r.text + "\n" for r in rows).encode(), width))
        )
    return [Alike(np.flatnonzero(is_usual), usual_width, usual), *parts]


def _filled(part: Alike, text: bytes, gap: bytes) -> Alike:
    """An empty line is no row, whereas a row of missing values is counted."""
    is_row = np.zeros(len(part.lines), bool)
    for cells in part.cells.values():
        is_row |= is_filled(cells)
        if is_row.all():
            return part
    lines = text.split(b"\n")
    is_row[~is_row] = [bool(lines[line].strip(b' \t"' + gap)) for line in part.lines[~is_row]]
    return part.only(is_row)


def _without_quotes(block: Block, numbers: Sequence[int] | Indices) -> Block:
    lines = block.text.split(b"\n")
    for number in numbers:
        lines[number - block.line] = lines[number - block.line].replace(b'"', b"")
    return Block(block.line, b"\n".join(lines))


def _joins_rows(lines: list[bytes], gap: bytes, width: int) -> bool:
    """Two stray quotes, or ditto marks, would turn the rows between them into one cell."""
    cell = rb'(?:"(?:[^"]|"")*+"|(?!")[^%s\n]*+)' % re.escape(gap)
    if not re.fullmatch(rb"%s(?:%s%s)*\n" % (cell, re.escape(gap), cell), b"".join(lines)):
        return True
    rows = [line for line in lines if line.count(gap) == width - 1]
    return lines[-1] in rows and sum(bool(re.search(rb"\d", row)) for row in rows) > 1
