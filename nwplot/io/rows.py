"""A block of lines as columns of cells, record by record: slow, but right for any block."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from nwplot.io.columns import Cells
from nwplot.io.faults import LineError
from nwplot.io.layout import Layout
from nwplot.io.records import (
    SPACES,
    WIDE_SPACES,
    OpenRecord,
    is_remark,
    split_lines,
    split_records,
)
from nwplot.limits import LINE_BYTES


class Rows(NamedTuple):
    cells: dict[int, Cells]  # by column index
    lines: Sequence[int]  # each row's line in the block, from 0
    line_count: int
    comments: int = 0
    rest: bytes = b""  # an unfinished record, to put before the next block


def careful_rows(block: bytes, layout: Layout, indices: Collection[int]) -> Rows:
    lines = split_lines(block)
    cells: dict[int, list[str]] = {index: [] for index in indices}
    numbers, rest = [], b""
    try:
        for number, fields in split_records(lines, layout.sep):
            if len(fields) != layout.width:
                _check_width(fields, layout, number)
            numbers.append(number)
            for index, column in cells.items():
                column.append(fields[index] if index < len(fields) else "")
    except OpenRecord as error:
        lines, rest = lines[: error.line], "".join(lines[error.line :]).encode()
        if len(rest) > LINE_BYTES.most:
            raise
    comments = sum(line[0] == "#" and is_remark(line) for line in lines) if b"#" in block else 0
    return Rows(dict(cells), numbers, len(lines), comments, rest)


def _check_width(fields: list[str], layout: Layout, line: int) -> None:
    count = f"{len(fields)} where the table has {layout.width}"
    if any(fields[layout.width :]):
        remedy = "put quotes around cells that hold the separator, or name it with --sep"
        raise LineError(
            line, f"too many fields from column {layout.width + 1} on, {count}; {remedy}"
        )
    if layout.sep in (SPACES, WIDE_SPACES) and len(fields) < layout.width:
        remedy = "spaces do not show which is empty, so write NA there"
        raise LineError(line, f"too few fields, {count}; {remedy}")
