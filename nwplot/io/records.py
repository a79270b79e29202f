"""Lines split into fields one record at a time, for the places where a table is irregular."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from nwplot.io.source import Block, LineError
from nwplot.limits import LINE_BYTES

BLANKS = (" ", "  ")  # as separators: any run, or two and more, so that a cell may hold single ones
UNCLOSED_QUOTE = 'a quote (") opens here and is not closed; close it or remove it'
# A comment, or the fence around a table copied from a chat. #N/A and #12 are cells.
REMARK = re.compile(r"^(?:#(?:[ \n]|#+(?![#,;\t]))|```)", re.MULTILINE)


class Record(NamedTuple):
    line: int  # the number of its first
    fields: list[str]


class OpenRecord(LineError):
    """The lines end inside quotes, which the next block may yet close."""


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


def lines_of(text: bytes) -> list[str]:
    return [line + "\n" for line in text.decode().split("\n")[:-1]]


def split_records(lines: list[str], first: int, delimiter: str) -> Iterator[Record]:
    """The records that hold anything, with the blanks around each field removed."""
    start = 0

    def without_remarks() -> Iterator[str]:
        for number, line in enumerate(lines):
            yield "\n" if line[:1] in "#`" and number == start and REMARK.match(line) else line
        yield "\n"  # only a record with an open quote swallows this one

    csv.field_size_limit(max(csv.field_size_limit(), 16 * LINE_BYTES.most))
    reader = csv.reader(without_remarks(), delimiter=delimiter, skipinitialspace=True)
    for fields in reader:
        if reader.line_num > len(lines) > start:
            raise OpenRecord(first + start, UNCLOSED_QUOTE)
        if reader.line_num > start + 1 and _has_stray_quotes(
            lines[start : reader.line_num], delimiter, len(fields)
        ):
            raise LineError(first + start, UNCLOSED_QUOTE)
        fields = list(map(str.strip, fields))
        if any(fields):
            yield Record(first + start, fields)
        start = reader.line_num


def loose_records(block: Block, sep: str) -> list[Record]:
    """The records, whatever their quotes. A broken one among the data is reported later."""
    lines, start = lines_of(block.text), 0
    records: list[Record] = []
    while True:
        try:
            records.extend(split_records(lines[start:], block.line + start, delimiter_of(sep)))
            return records
        except LineError as error:
            start = error.line - block.line
            lines[start] = lines[start].replace('"', "")


def _has_stray_quotes(lines: list[str], delimiter: str, width: int) -> bool:
    """Two stray quotes, or ditto marks, would turn the rows between them into one cell."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    rows = [line.split(delimiter) for line in lines]
    full = [row for row in rows if len(row) == width and re.search(r"\d", "".join(row))]
    return len(full) > 1 and len(rows[-1]) == width
