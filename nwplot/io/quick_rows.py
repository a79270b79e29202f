"""A block of lines as columns of cells, by pandas, where that is sure to agree with `rows`."""

import io
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nwplot.arrays import Indices, Mask
from nwplot.io.columns import Cells, Column, Dates, Numbers
from nwplot.io.dates import LONGEST
from nwplot.io.layout import Layout
from nwplot.io.numerals import MISSING
from nwplot.io.records import SPACES, WIDE_SPACES, is_remark, split_lines
from nwplot.io.rows import Rows

_WIDEST = 500  # beyond this, what pandas spends on each column outweighs its speed

# How each used column is wanted: None for numbers, else a type for its text.
Types = dict[int, str | None]


def quick_rows(block: bytes, layout: Layout, columns: Sequence[Column]) -> Rows | None:
    """None unless every line is plainly one row of the table's width."""
    if layout.width > _WIDEST or layout.sep == WIDE_SPACES:
        return None
    if _has_remarks(block) or _is_ragged(block):
        return None
    numbers = [column for column in columns if isinstance(column, Numbers)]
    mark = "," if layout.sep != "," and any("." not in c.readings for c in numbers) else "."
    types = {column.index: _type(column, layout, mark, block) for column in columns}
    has_quotes = b'"' in block
    parse = partial(_parse, block, layout, mark, has_quotes)
    arrays = parse(types)
    if arrays is not None:
        doubtful = [c.index for c in columns if _is_doubtful(arrays[c.index], c, mark, block)]
        if any(types[index] != "O" for index in doubtful):
            arrays = parse(types | dict.fromkeys(doubtful, "O"))
    if arrays is None:
        return None
    count = len(arrays[columns[0].index])
    empty = _empty_rows(list(arrays.values()))
    if has_quotes or empty.any():
        ends = _line_ends(block)
        if len(ends) != count:
            return None
        empty[empty] = _are_blank(block, ends, np.flatnonzero(empty), layout.sep)
    if not empty.any():
        return Rows({index: _cells(array) for index, array in arrays.items()}, range(count), count)
    cells = {index: _cells(array[~empty]) for index, array in arrays.items()}
    return Rows(cells, np.flatnonzero(~empty).tolist(), count)


def _type(column: Column, layout: Layout, mark: str, block: bytes) -> str | None:
    if isinstance(column, Numbers) and mark in column.readings:
        return None
    if isinstance(column, Dates) and block.isascii():
        return f"S{min(max(map(len, layout.cells(column.index)), default=0) + 8, LONGEST)}"
    return "O"


def _parse(
    block: bytes, layout: Layout, mark: str, has_quotes: bool, types: Types
) -> dict[int, NDArray[Any]] | None:
    # With `usecols` pandas overlooks extra fields, so unused cells are cut to a byte instead.
    widest = max(layout.width, len(layout.rows[0]))
    dtype: Any = {i: kind for i in range(widest) if (kind := types.get(i, "S1"))}
    missing: Any = {index: MISSING for index, kind in types.items() if kind is None}
    try:
        frame = pd.read_csv(
            io.BytesIO(block),
            sep=r"\s+" if layout.sep == SPACES else layout.sep,
            header=None,
            decimal=mark,
            dtype=dtype or None,
            na_values=missing,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=b" " in (block if has_quotes else block[:1000]),  # a tenth slower
            low_memory=False,
        )
    except (ValueError, OverflowError):
        return None
    spare = frame.shape[1] - layout.width
    if spare not in (0, 1) or (spare and not _is_empty(frame[layout.width].to_numpy()).all()):
        return None
    if layout.sep == SPACES and _is_empty(frame[layout.width - 1].to_numpy()).any():
        return None  # a short row would shift its cells to the left
    return {index: frame[index].to_numpy() for index in types}


def _is_doubtful(array: NDArray[Any], column: Column, mark: str, block: bytes) -> bool:
    """Whether the column must be taken as text after all."""
    kind = array.dtype.kind
    if kind == "S":
        return bool((np.strings.str_len(array) == array.itemsize).any())  # perhaps cut short
    if kind == "f":
        return len(column.readings) > 1 and mark.encode() in block  # 1.234 may be 1234
    return kind not in "iu"


def _cells(array: NDArray[Any]) -> Cells:
    if array.dtype.kind == "O":
        return list(map(str.strip, array.tolist()))
    if array.dtype.kind == "S":
        return np.strings.strip(array)
    return array.astype(np.float64, copy=False)


def _is_empty(array: NDArray[Any]) -> Mask:
    empty: Mask
    if array.dtype.kind == "S":
        empty = np.strings.strip(array) == b"" if array.itemsize > 1 else array == b""
    elif array.dtype.kind == "O":
        empty = np.array([pd.isna(cell) or not str(cell).strip() for cell in array], bool)
    else:
        empty = np.isnan(array)
    return empty


def _empty_rows(arrays: list[NDArray[Any]]) -> Mask:
    first, *others = sorted(arrays, key=lambda array: array.dtype.kind in "OS")
    empty = _is_empty(first)
    for array in others:
        if empty.any():
            empty[empty] = _is_empty(array[empty])
    return empty


def _are_blank(block: bytes, ends: Indices, rows: Indices, sep: str) -> list[bool]:
    """An empty line is no row, whereas a row of missing values is counted."""
    starts = np.where(rows > 0, ends[rows - 1], 0)
    filler = f' \t\r\n"{sep}'.encode()
    spans = zip(starts.tolist(), ends[rows].tolist(), strict=True)
    return [not block[start:end].strip(filler) for start, end in spans]


def _line_ends(block: bytes) -> Indices:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))


def _has_remarks(block: bytes) -> bool:
    has_comments = b"#" in block and (b"\n#" in block or block.startswith(b"#"))
    if not has_comments and b"```" not in block[-200:]:
        return False
    return any(map(is_remark, split_lines(block)))


def _is_ragged(block: bytes) -> bool:
    """pandas pads every row to the width of the first, which could take gigabytes."""
    first = block.find(b"\n")
    return first > 200 and len(_line_ends(block)) * first > 20 * len(block)
