"""Lines split into fields, one record at a time, each with its place in the file."""

import csv
import io
import re
from collections.abc import Iterator

from nwplot.io.faults import LineError
from nwplot.limits import LINE_BYTES

SPACES = " "  # any run of blanks
WIDE_SPACES = "  "  # two blanks or more, so that a cell may hold single ones
UNCLOSED_QUOTE = 'a quote (") opens here and is not closed; close it or remove it'

_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
# A comment, or the fence around a table copied from a chat. #N/A and #12 are cells.
_REMARK = re.compile(r"#(?:[ \r\n]|#+(?![#,;\t]))|```")

Record = tuple[int, list[str]]  # its first line, from 0, and its fields


class OpenRecord(LineError):
    """The lines end inside quotes, which the next block may yet close."""


def split_lines(block: bytes) -> list[str]:
    """Unlike str.splitlines, this ends lines at LF, CRLF and CR only."""
    return io.StringIO(block.decode(), newline="").readlines()


def is_remark(line: str) -> bool:
    return _REMARK.match(line) is not None


def split_records(lines: list[str], sep: str) -> Iterator[Record]:
    """The records that hold anything, with the blanks around each field removed."""
    if sep == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    elif sep == WIDE_SPACES:
        lines, sep = [_WIDE_GAP.sub("\t", line.strip()) + "\n" for line in lines], "\t"
    start = 0

    def without_remarks() -> Iterator[str]:
        for number, line in enumerate(lines):
            yield "\n" if line[:1] in "#`" and number == start and is_remark(line) else line
        yield "\n"  # only a record with an open quote swallows this one

    csv.field_size_limit(max(csv.field_size_limit(), 16 * LINE_BYTES.most))
    reader = csv.reader(without_remarks(), delimiter=sep, skipinitialspace=True)
    for fields in reader:
        if reader.line_num > start + 1:
            if reader.line_num > len(lines):
                raise OpenRecord(start, UNCLOSED_QUOTE)
            _check_quotes(lines[start : reader.line_num], sep, start)
        fields = list(map(str.strip, fields))
        if any(fields):
            yield start, fields
        start = reader.line_num


def _check_quotes(lines: list[str], sep: str, start: int) -> None:
    """Two stray quotes would otherwise turn all the rows between them into one cell."""
    try:
        list(csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True))
    except csv.Error:
        raise LineError(start, UNCLOSED_QUOTE) from None
