"""To and from Arrow's arrays. Its own conversions would import pandas if that is installed."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array = Any  # pyarrow has no type hints


def from_texts(texts: Collection[str]) -> Array:
    encoded = [text.encode(errors="replace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def from_numpy(values: NDArray[Any]) -> Array:
    is_mask = values.dtype == bool
    data = np.packbits(values, bitorder="little") if is_mask else np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def text_scalar(text: str) -> Array:
    return from_texts([text])[0]


def to_numpy(array: Array, dtype: type = np.float64) -> NDArray[Any]:
    """A null becomes NaN, which in a mask is true."""
    if not len(array):
        return np.empty(0, dtype)
    data = pc.cast(array, pa.from_numpy_dtype(np.uint8 if dtype is bool else dtype), safe=False)
    values: NDArray[Any] = np.frombuffer(data.buffers()[1], dtype, data.offset + len(data))
    values = values[data.offset :]
    if array.null_count:
        return np.where(to_numpy(array.is_null(), bool), np.nan, values).astype(dtype)
    return values


def bytes_of(texts: Array) -> bytes:
    """All the texts, end to end."""
    _, ends, data = texts.buffers()
    start, end = np.frombuffer(ends, np.int32, len(texts) + 1, 4 * texts.offset)[[0, -1]]
    return bytes(memoryview(data)[start:end]) if end > start else b""


def is_filled(texts: Array) -> NDArray[Any]:
    trimmed = pc.ascii_trim_whitespace(texts) if b" " in bytes_of(texts) else texts
    return to_numpy(pc.binary_length(trimmed), np.int32) > 0
