"""A block of lines as columns of cells: by pandas where that is safe, else record by record."""

import io
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nwplot.io.columns import Cells, Column, Numbers
from nwplot.io.faults import LineError
from nwplot.io.layout import Layout
from nwplot.io.numbers import MISSING
from nwplot.io.records import (
    SPACES,
    WIDE_SPACES,
    OpenRecord,
    is_remark,
    split_lines,
    split_records,
)
from nwplot.limits import LINE_BYTES

if TYPE_CHECKING:
    from pandas import DataFrame

# Below this size, importing pandas takes longer than it saves.
PANDAS_BYTES = 400_000


class Rows(NamedTuple):
    cells: dict[int, Cells]  # by column index
    lines: Sequence[int]  # each row's line in the block, from 0
    line_count: int
    rest: bytes = b""  # an unfinished record, to put before the next block


def split_rows(block: bytes, layout: Layout, columns: Sequence[Column]) -> Rows:
    if len(block) >= PANDAS_BYTES and (rows := _by_pandas(block, layout, columns)):
        return rows
    return _by_records(block, layout, {column.index for column in columns})


def _by_records(block: bytes, layout: Layout, indices: Collection[int]) -> Rows:
    lines = ["\n" if is_remark(line) else line for line in split_lines(block)]
    cells: dict[int, list[str]] = {index: [] for index in indices}
    numbers, rest, line_count = [], b"", len(lines)
    try:
        for number, fields in split_records(lines, layout.sep):
            if len(fields) != layout.width:
                fields = _fitted(fields, layout, number)
            numbers.append(number)
            for index, column in cells.items():
                column.append(fields[index])
    except OpenRecord as error:
        rest, line_count = "".join(lines[error.line :]).encode(), error.line
        if len(rest) > LINE_BYTES.most:
            raise
    return Rows(dict(cells), numbers, line_count, rest)


def _fitted(fields: list[str], layout: Layout, line: int) -> list[str]:
    count = f"{len(fields)} fields where the table has {layout.width}"
    if any(fields[layout.width :]):
        remedy = "put quotes around cells that hold the separator, or name it with --sep"
        raise LineError(line, f"too many fields, from column {layout.width + 1}: {count}; {remedy}")
    if layout.sep in (SPACES, WIDE_SPACES) and len(fields) < layout.width:
        raise LineError(line, f"{count}, and spaces do not show which is empty; write NA there")
    return fields + [""] * (layout.width - len(fields))


def _by_pandas(block: bytes, layout: Layout, columns: Sequence[Column]) -> Rows | None:
    """None unless every line is plainly one row, in which case both ways give the same cells."""
    if layout.sep == WIDE_SPACES or _has_remarks(block):
        return None
    numbers = [column for column in columns if isinstance(column, Numbers)]
    settled = [next(iter(column.readings)) for column in numbers if len(column.readings) == 1]
    mark = "," if "," in settled and layout.sep != "," else "."
    texts = {c.index for c in columns if not (isinstance(c, Numbers) and mark in c.readings)}
    used = {column.index for column in columns}
    frame = _frame(block, layout, mark, used, texts)
    if frame is None:
        return None
    doubtful = {c.index for c in numbers if not _is_plain(frame, c, mark.encode() in block)} - texts
    if doubtful:
        texts |= doubtful
        frame = _frame(block, layout, mark, used, texts)
    if frame is None or (b'"' in block and len(frame) != _count_lines(block)):
        return None
    cells: dict[int, Cells] = {
        index: list(map(str.strip, frame[index].tolist()))
        if index in texts
        else frame[index].to_numpy(np.float64)
        for index in used
    }
    return _without_empty_lines(Rows(cells, range(len(frame)), len(frame)), block, layout.sep)


def _frame(
    block: bytes, layout: Layout, mark: str, used: set[int], texts: set[int]
) -> "DataFrame | None":
    import pandas as pd

    # With `usecols` pandas overlooks extra fields, so unused cells are cut to a byte instead.
    types: dict[Any, Any] = {i: "S1" for i in range(layout.width + 1) if i not in used}
    try:
        frame = pd.read_csv(
            io.BytesIO(block),
            sep=r"\s+" if layout.sep == SPACES else layout.sep,
            header=None,
            decimal=mark,
            dtype=types | dict.fromkeys(texts, object),
            na_values={index: list(MISSING) for index in used - texts},
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (ValueError, OverflowError):
        return None
    spare = frame.shape[1] - layout.width
    if spare not in (0, 1) or (spare and (frame[layout.width].to_numpy() != b"").any()):
        return None
    if layout.sep == SPACES:  # a short row would shift its cells to the left
        last = frame[layout.width - 1]
        if (last.isna() if last.dtype.kind == "f" else last.isin(["", b""])).any():
            return None
    return frame


def _is_plain(frame: "DataFrame", column: Numbers, has_mark: bool) -> bool:
    """Whether pandas' numbers are right for every reading that is still open."""
    kind = frame[column.index].dtype.kind
    return kind in "iu" or (kind == "f" and (len(column.readings) == 1 or not has_mark))


def _has_remarks(block: bytes) -> bool:
    return (b"#" in block or b"`" in block) and any(map(is_remark, split_lines(block)))


def _count_lines(block: bytes) -> int:
    end = "\n" if block.endswith(b"\n") else "\r"
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(end)))


def _without_empty_lines(rows: Rows, block: bytes, sep: str) -> Rows:
    """An empty line is no row, whereas a row of missing values is counted."""
    empty = np.ones(rows.line_count, dtype=bool)
    for cells in sorted(rows.cells.values(), key=lambda cells: isinstance(cells, list)):
        empty &= np.array(cells, dtype=object) == "" if isinstance(cells, list) else np.isnan(cells)
        if not empty.any():
            return rows
    lines, filler = block.splitlines(), f' \t"{sep}'.encode()
    empty[empty] = [not lines[row].strip(filler) for row in np.flatnonzero(empty)]
    kept = np.flatnonzero(~empty).tolist()
    return rows._replace(
        lines=kept,
        cells={
            index: [cells[row] for row in kept] if isinstance(cells, list) else cells[~empty]
            for index, cells in rows.cells.items()
        },
    )
