"""Result tables as CSV or JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

# Floats, texts, or one array of floats for each row.
Column = NDArray[Any] | Sequence[Any]
Chunk = Sequence[tuple[str, Column]]

_BATCH_ROWS = 20_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Spreadsheets in many countries split at semicolons, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def write_table(stream: BinaryIO, chunks: Iterable[Chunk], format: Literal["csv", "json"]) -> None:
    """Write chunks of named columns as one UTF-8 table, with floats that read back exactly."""
    for text in _json(chunks) if format == "json" else _csv(chunks):
        stream.write(text.encode(errors="replace"))


def _csv(chunks: Iterable[Chunk]) -> Iterator[str]:
    for number, chunk in enumerate(chunks):
        if number == 0:
            yield ",".join(_csv_text(name) for name, _ in chunk) + "\n"
        for rows in _batches(chunk, _csv_text, missing=""):
            yield "\n".join(map(",".join, rows)) + "\n"


def _json(chunks: Iterable[Chunk]) -> Iterator[str]:
    lead = "\n"
    yield "["
    for chunk in chunks:
        keys = (_json_text(name).replace("%", "%%") for name, _ in chunk)
        template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}"
        for rows in _batches(chunk, _json_text, missing="null"):
            yield lead + ",\n".join(map(template.__mod__, rows))
            lead = ",\n"
    yield "\n]\n"


def _batches(
    chunk: Chunk, spell: Callable[[Any], str], missing: str
) -> Iterator[Iterable[tuple[str, ...]]]:
    for start in range(0, len(chunk[0][1]), _BATCH_ROWS):
        parts = (column[start : start + _BATCH_ROWS] for _, column in chunk)
        yield zip(*(_cells(part, spell, missing) for part in parts), strict=True)


def _cells(column: Column, spell: Callable[[Any], str], missing: str) -> list[str]:
    if isinstance(column[0], str):
        texts = column.tolist() if isinstance(column, np.ndarray) else column
        spelled = {text: spell(text) for text in set(texts)}
        return [spelled[text] for text in texts]
    if np.ndim(column[0]):
        return [spell(np.where(np.isfinite(row), row, np.array(None)).tolist()) for row in column]
    values = np.asarray(column)
    # Finding a float's shortest digits is the main cost, and a column of σ has only one value.
    if len(values) > 1 and (values == values[0]).all():
        return _cells(values[:1], spell, missing) * len(values)
    cells = list(map(repr, values.tolist()))
    for row in np.flatnonzero(~np.isfinite(values)):
        cells[row] = missing
    return cells


def _json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _csv_text(value: object) -> str:
    text = value if isinstance(value, str) else _json_text(value)
    if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
