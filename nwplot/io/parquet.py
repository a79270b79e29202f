"""A Parquet file, whose numbers and times are typed already."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from nwplot.errors import NwplotError
from nwplot.io.arrow import Array, from_numpy, to_numpy
from nwplot.io.source import Source
from nwplot.io.survey import Survey
from nwplot.io.table import Batch, Table
from nwplot.limits import COLUMNS, INPUT_BYTES
from nwplot.parse.cells import quoted
from nwplot.parse.dates import to_days
from nwplot.parse.zones import zone_named
from nwplot.scales import DurationScale, Scale, TimeScale

_PERIODS = {
    "Y-DEC": "Y",
    "A-DEC": "Y",
    "Q-DEC": "3M",
    "M": "M",
    "D": "D",
    "h": "h",
    "min": "m",
    "s": "s",
}


class ParquetTable(Table):
    def __init__(self, source: Source, survey: Survey) -> None:
        self._date_format = survey.dialect.date_format
        with _reporting_damage(source.name):
            self._file = ParquetFile(source.seekable(), buffer_size=1 << 20)
            self._fields = list(self._file.schema_arrow)
            COLUMNS.check(len(self._fields), f"the width of {source.name}")
            metadata = self._file.metadata
            groups = [metadata.row_group(n) for n in range(metadata.num_row_groups)]
            self._rows = sum(group.num_rows for group in groups)
            INPUT_BYTES.check(sum(group.total_byte_size for group in groups), source.name)
            if not self._rows:
                raise NwplotError(f"{source.name} has no rows of data")
            first = next(self._file.iter_batches(20, use_threads=False))
            columns = [_first_texts(column) for column in first.columns]
        indexes, self._periods = _pandas_notes(self._file.schema_arrow)
        self._ranges = _named_ranges(indexes, self._file.schema_arrow.names, self._rows)
        self._fields += [pa.field(name, pa.int64()) for name in self._ranges]
        columns += [list(map(str, steps[: len(first)])) for steps in self._ranges.values()]
        rows = [list(row) for row in zip(*columns, strict=True)]
        names = [field.name.strip() for field in self._fields]
        kinds, scales = survey.kinds(rows), dict[int, Scale]()
        for index, kind in enumerate(field.type for field in self._fields):
            if pa.types.is_timestamp(kind):
                scales[index] = TimeScale(kind.tz and zone_named(kind.tz), self._date_format)
            elif self._fields[index].name in self._periods:
                scales[index] = TimeScale(None, self._date_format)
            elif pa.types.is_duration(kind):
                scales[index] = DurationScale()
            if index in scales or _is_number(kind):
                kinds[index] = "date" if index in scales else "number"
        super().__init__(source.name, [names], len(names), rows, kinds, scales=scales)
        self.indexes = [n for n, name in enumerate(names) if name in (*indexes, *self._ranges)]

    def batches(self, indices: Collection[int]) -> Iterator[Batch]:
        # Runs of one value pack into almost nothing, but take 16 bytes each to read.
        INPUT_BYTES.check(16 * self._rows * len(indices), self.name)
        names = {index: self._fields[index].name for index in indices}
        for index, name in names.items():
            kind = self._fields[index].type
            if self.headers[0].count(name) > 1 or kind.num_fields or "binary" in str(kind):
                raise NwplotError(f"{self.name}: {quoted(name)} is nested, binary or named twice")
        row = 1
        with _reporting_damage(self.name):
            stored = [name for name in names.values() if name not in self._ranges]
            for batch in self._file.iter_batches(columns=stored, use_threads=False):
                for name, steps in self._ranges.items():
                    part = steps[row - 1 :][: len(batch)]
                    values = np.arange(part.start, part.stop, part.step, dtype=float)
                    batch = batch.append_column(name, from_numpy(values))
                cells = {index: self._cells(batch[name], name) for index, name in names.items()}
                yield Batch(range(row, row + len(batch)), cells)
                row += len(batch)

    def _cells(self, column: Array, name: str) -> Array:
        """Numbers, or days, or else the text that the cells would be in CSV."""
        if name in self._periods:
            if not (unit := _PERIODS.get(self._periods[name])):
                remedy = "convert them with to_timestamp() before saving"
                raise NwplotError(
                    f"{self.name}: {quoted(name)} holds fiscal or weekly periods; {remedy}"
                )
            counts = to_numpy(getattr(column, "storage", column))
            return from_numpy(to_days(counts.astype(f"M8[{unit}]")))
        if pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type):
            a_day = np.timedelta64(1, "D") / np.timedelta64(1, column.type.unit)
            return from_numpy(to_numpy(pc.cast(column, pa.int64())) / a_day)
        if pa.types.is_decimal(column.type):  # the direct cast is not correctly rounded
            return pc.cast(pc.cast(column, pa.string()), pa.float64())
        return column if _is_number(column.type) else pc.cast(column, pa.string())

    def place(self, line: int) -> str:
        return f"{self.name}, row {line}"


def _named_ranges(indexes: list[Any], stored: list[str], rows: int) -> dict[str, range]:
    """pandas stores an index of even steps, such as years, by its ends and not as a column."""
    with suppress(KeyError, OverflowError, TypeError, ValueError):
        ranges = {
            str(index["name"]): range(index["start"], index["stop"], index["step"])
            for index in indexes
            if isinstance(index, dict) and index["name"] not in (None, *stored)
        }
        return {name: steps for name, steps in ranges.items() if len(steps) == rows}
    return {}


def _pandas_notes(schema: Array) -> tuple[list[Any], dict[str, str]]:
    """The levels of the index, and the frequency of each column that counts periods from 1970."""
    with suppress(KeyError, TypeError, ValueError):
        notes = schema.pandas_metadata
        types = {each["field_name"]: str(each["numpy_type"]) for each in notes["columns"]}
        periods = {name: kind[7:-1] for name, kind in types.items() if kind.startswith("period[")}
        return list(notes["index_columns"]), periods
    return [], {}


def _is_number(kind: Array) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _first_texts(column: Array) -> list[str]:
    try:
        return [text or "" for text in pc.cast(column, pa.string()).to_pylist()]
    except pa.ArrowException:  # lists and bytes, which matter only if they are asked for
        return [""] * len(column)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, StopIteration, UnicodeError) as error:
        cause = quoted(" ".join(str(error).split()))
        raise NwplotError(f"{name} is a damaged or incomplete Parquet file: {cause}") from error
