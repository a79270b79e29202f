"""Result tables as CSV or JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, BinaryIO, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nwplot.io.arrow import Array, bytes_of, from_numpy, from_texts, text_scalar

# Floats, texts, or one array of floats for each row.
OutputColumn = NDArray[Any] | Sequence[Any]
Chunk = Sequence[tuple[str, OutputColumn]]

_BATCH_ROWS = 50_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Spreadsheets in many countries split at semicolons, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def write_table(stream: BinaryIO, chunks: Iterable[Chunk], format: Literal["csv", "json"]) -> None:
    """Write chunks of named columns as one UTF-8 table, with floats that read back exactly."""
    for text in _json(chunks) if format == "json" else _csv(chunks):
        stream.write(text)


def _csv(chunks: Iterable[Chunk]) -> Iterator[bytes]:
    for number, chunk in enumerate(chunks):
        if number == 0:
            yield (",".join(_csv_text(name) for name, _ in chunk) + "\n").encode(errors="replace")
        yield from _rows(chunk, ["", *[","] * (len(chunk) - 1), "\n"], _csv_text, missing="")


def _json(chunks: Iterable[Chunk]) -> Iterator[bytes]:
    start = 1  # the first row has no comma before it
    yield b"["
    for chunk in chunks:
        first, *others = (f"{_json_text(name)}: " for name, _ in chunk)
        between = [",\n{" + first, *(", " + key for key in others), "}"]
        for text in _rows(chunk, between, _json_text, missing="null"):
            yield text[start:]
            start = 0
    yield b"\n]\n"


def _rows(
    chunk: Chunk, between: list[str], spell: Callable[[Any], str], missing: str
) -> Iterator[bytes]:
    """`between` holds what stands before each cell of a row, and after the last."""
    *before, after, nothing = from_texts([*between, ""])

    def batch(start: int) -> bytes:
        cells = (_cells(column[start : start + _BATCH_ROWS], spell, missing) for _, column in chunk)
        parts = chain(*zip(before, cells, strict=True))
        return bytes_of(pc.binary_join_element_wise(*parts, after, nothing))

    # Finding a float's shortest digits is the main cost, and Arrow does it without the GIL.
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(batch, range(0, len(chunk[0][1]), _BATCH_ROWS))


def _cells(column: OutputColumn, spell: Callable[[Any], str], missing: str) -> Array:
    if isinstance(column[0], str):
        texts = from_texts(column.tolist() if isinstance(column, np.ndarray) else column)
        if pc.all(
            pc.match_substring_regex(texts, r"^\d[-+:.\dT]*$")
        ).as_py():  # dates, all distinct
            quote = text_scalar(spell("")[:1])
            return pc.binary_join_element_wise(quote, texts, quote, text_scalar(""))
        distinct = texts.dictionary_encode()
        return from_texts([*map(spell, distinct.dictionary.to_pylist())]).take(distinct.indices)
    if np.ndim(column[0]):
        lists = (np.where(np.isfinite(row), row, np.array(None)).tolist() for row in column)
        return from_texts([*map(spell, lists)])
    values = np.asarray(column)
    if len(values) > 1 and (values == values[0]).all():  # as in a column of σ
        return pa.repeat(_cells(values[:1], spell, missing)[0], len(values))
    cells = pc.cast(from_numpy(values), pa.string())
    if values.dtype.kind != "f":
        return cells
    is_finite = np.isfinite(values)
    # Arrow would write 1.0 as 1, and twelve digits with an exponent.
    if (by_python := is_finite & ((values == np.rint(values)) | (np.abs(values) > 1e10))).any():
        texts = from_texts([*map(repr, values[by_python].tolist())])
        cells = pc.replace_with_mask(cells, from_numpy(by_python), texts)
    return (
        cells if is_finite.all() else pc.if_else(from_numpy(is_finite), cells, text_scalar(missing))
    )


def _json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _csv_text(value: object) -> str:
    text = value if isinstance(value, str) else _json_text(value)
    if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
