"""From a file to the columns that are asked for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.categories import name_key
from nwplot.columns import Column, Observations
from nwplot.errors import NwplotError, no_effect, spelled
from nwplot.io.column_readers import ColumnReader, Numbers, Role, why_not_numbers
from nwplot.io.dialect import Dialect
from nwplot.io.doubts import inner_total, is_sum_of_others, settle_marks, without_codes
from nwplot.io.pick import choose_columns, confirm_empty, find_column, its_columns, named, usable
from nwplot.io.rows import TextTable
from nwplot.io.source import open_source
from nwplot.io.survey import LIKELY_TOTAL, Survey, is_summary
from nwplot.io.table import Table
from nwplot.limits import POINTS, PREDICTORS, Limit
from nwplot.parse.cells import CellError, quoted
from nwplot.parse.dates import compact_days
from nwplot.progress import log
from nwplot.scales import Scale, TimeScale

_JSON_START = re.compile(rb'\[\s*(\{|$)|\{\s*("|$)')
_YEAR_MONTH = re.compile(r"(18|19|20)\d\d(0[1-9]|1[0-2])")


def read_columns(
    source: str,
    dialect: Dialect,
    *,
    x: Sequence[str] = (),
    t: str | None = None,
    weights: str | None = None,
    counts: str | None = None,
    group: str | None = None,
    predictors: int | None = 1,
) -> Observations:
    """Columns of a path or "-", each by its name or its position from 1.

    `predictors` is how many to pick when `x` is empty; None takes x1, x2, … or else one.
    """
    PREDICTORS.check(len(x), spelled("x"))
    extras = {"weights": weights, "counts": counts, "group": group}
    given = {option: name for option, name in extras.items() if name is not None}
    wanted = [*x, *([] if t is None else [t]), *given.values()]
    with _open_table(source, Survey(dialect, wanted, least=2)) as table:
        at = {option: find_column(table, name) for option, name in given.items()}
        x_at, t_at = choose_columns(table, x, t, list(at.values()), predictors)
        PREDICTORS.check(len(x_at), f"the number of predictors in {table.name}")
        if at.get("group") in (*x_at, t_at):
            name = quoted(table.column_name(at["group"]))
            raise NwplotError(f"column {name} cannot be both the group and x or t")
        roles: list[tuple[int, Role]] = [(index, "x") for index in x_at]
        roles += [(t_at, "t"), *((i, "group" if o == "group" else "number") for o, i in at.items())]
        reading = _Reading(table, roles, dialect, wanted)
        columns = reading.without_totals(reading.columns())
    xs, (response, *others) = columns[: len(x_at)], columns[len(x_at) :]
    if dialect.date_format and not any(isinstance(column.scale, TimeScale) for column in xs):
        first = "".join(table.first_cells(x_at[0])[:1])
        raise NwplotError(
            f"{spelled('date_format', dialect.date_format)} matches no predictor in {table.name}; "
            f"column {quoted(xs[0].name)} starts with {quoted(first)}"
        )
    names = [column.name for column in xs]
    names = [n if names.count(n) == 1 else f"{n}_{i + 1}" for n, i in zip(names, x_at, strict=True)]
    if not table.headers:
        names = ["x"] if len(xs) == 1 else [f"x{n + 1}" for n in range(len(xs))]
        response = replace(response, name="t")
    xs = [replace(column, name=name) for column, name in zip(xs, names, strict=True)]
    chosen = dict(zip(at, others, strict=True))
    return Observations(tuple(xs), response, **chosen, source=table.name, place=reading.place)


def read_points(
    source: str, dialect: Dialect, names: Sequence[str], scales: Sequence[Scale]
) -> Floats:
    """Values of the predictors, as (M, p): the columns of their names, else all in order."""
    # The data's lines and sheet are not this file's, and any point may be asked for.
    dialect = replace(dialect, lines=None, sheet=None, missing=[*dialect.missing_tokens, "none"])
    with _open_table(source, Survey(dialect, names, min(len(names), 2))) as table:
        found = [index for name in names if (index := named(table, name)) is not None]
        indices = found or usable(table, (), len(names))
        if len(indices) != len(names):
            listed = ", ".join(map(quoted, names))
            raise NwplotError(
                f"{table.name} needs a column for each of {listed}; {its_columns(table)}"
            )
        roles: list[Role] = ["time" if s.is_calendar else "number" for s in scales]
        reading = _Reading(table, list(zip(indices, roles, strict=True)), dialect, names)
        columns = reading.columns(POINTS)
    try:
        points = np.array(
            [s.adopt(c.values, c.scale) for c, s in zip(columns, scales, strict=True)]
        ).T
    except NwplotError as error:
        raise NwplotError(f"{table.name}: {error}") from None
    is_complete = ~np.isnan(points).any(axis=1)
    if not is_complete.any():
        raise NwplotError(f"{table.name} has no complete point")
    if not is_complete.all():
        log.warning("dropped %d of %d points with a missing value", sum(~is_complete), len(points))
    return np.compress(is_complete, points, axis=0)


@contextmanager
def _open_table(path: str, survey: Survey) -> Iterator[Table]:
    dialect = survey.dialect
    with open_source(path) as source:
        if _JSON_START.match(source.magic):
            raise NwplotError(f"{source.name} is JSON, not a table; save it as CSV or Parquet")
        kind, idle = {
            b"PAR1": ("a Parquet file", ["sep", "encoding", "lines", "sheet"]),
            b"PK\3\4": ("a workbook", ["sep", "encoding"]),
        }.get(source.magic, ("a text file", ["sheet"]))
        for option in idle:
            if getattr(dialect, option) is not None:
                raise no_effect(option, f"on {kind}")
        if source.magic == b"PAR1":
            from nwplot.io.parquet import ParquetTable

            yield ParquetTable(source, survey)
            return
        if source.magic == b"PK\3\4":
            from nwplot.io.workbook import open_sheet

            table = open_sheet(source, survey)
        else:
            table = TextTable(source.name, source.blocks(dialect.encoding), survey, dialect.sep)
        table.check()
        yield table


class _Reading:
    """One pass over some columns of a table, which remembers each row's line."""

    def __init__(
        self, table: Table, roles: list[tuple[int, Role]], dialect: Dialect, asked: Sequence[str]
    ) -> None:
        self._table, self._dialect = table, dialect
        self._lines: list[range | Indices] = []
        self._readers = []
        keys = set(map(name_key, asked))
        for index, role in roles:
            names = [name for name in table.names(index) if name_key(name) in keys]
            name = names[0] if names else table.column_name(index)
            self._readers.append(ColumnReader(index, name, role, dialect))

    def place(self, row: int) -> str:
        for lines in self._lines:
            if row < len(lines):
                break
            row -= len(lines)
        return self._table.place(int(lines[row]))

    def columns(self, limit: Limit | None = None) -> list[Column]:
        rows = 0
        table, indices = self._table, {reader.index for reader in self._readers}
        for lines, cells in table.batches({*indices, *table.taken_for_empty}):
            confirm_empty(table, cells)
            self._lines.append(lines)
            rows += len(lines)
            if limit:
                limit.check(rows, self._table.name)
            faults: list[tuple[CellError, ColumnReader]] = []
            for reader in self._readers:
                try:
                    reader.add(cells[reader.index])
                except CellError as fault:
                    faults.append((fault, reader))
            if faults:
                raise self._first_of(faults)
        if not rows:
            raise NwplotError(f"{self._table.name} has no rows of data")
        kinds = [reader.kind for reader in self._readers]
        settle_marks([kind for kind in kinds if isinstance(kind, Numbers)], self._table)
        return [self._column(reader) for reader in self._readers]

    def without_totals(self, columns: list[Column]) -> list[Column]:
        """A first or last row that adds up the others is a total, whatever its label."""
        kinds, outer = self._table.kinds, list(self._table.outer_rows)
        numbers = [c.values for c in columns if c.labels is None and c.scale == Scale()]
        for row in (0, -1) if len(outer) > 2 else ():
            words = (cell for index, cell in enumerate(outer[row]) if index not in kinds and cell)
            labels = [word for word in words if sum(word in other for other in outer) == 1]
            # Published totals are rounded apart from their parts.
            sums = [is_sum_of_others(values, row, 2e-3 if labels else 1e-9) for values in numbers]
            is_total, place = len(sums) > 1 and all(sums), self.place(row % len(columns[0].values))
            if labels and is_total:
                log.warning("left out %s, which adds up the others: %s", place, quoted(labels[0]))
                kept = slice(1, None) if row == 0 else slice(-1)
                self._lines[row] = self._lines[row][kept]
                columns = [replace(column, values=column.values[kept]) for column in columns]
                numbers = [values[kept] for values in numbers]
                break
            is_likely = (labels and any(sums)) or is_summary(outer[row], outer, LIKELY_TOTAL)
            if is_total or is_likely:
                self._refuse_total(place)
        if (inner := inner_total(numbers)) is not None:
            self._refuse_total(self.place(inner))
        return columns

    def _refuse_total(self, place: str) -> None:
        other_way = f", or name the lines to read, with it or without, after {spelled('lines')}"
        if not self._dialect.lines:
            raise NwplotError(
                f"{place}: this row may be a total of others; remove it and any like it"
                + other_way * isinstance(self._table, TextTable)
            )

    def _column(self, reader: ColumnReader) -> Column:
        try:
            if not isinstance(reader.kind, Numbers):
                return reader.column()
            if scale := self._table.scales.get(reader.index):
                if reader.role == "t":
                    raise CellError(0, "it holds times, which can be x but not t")
                return replace(reader.column(), scale=scale)
            if ambiguity := reader.kind.ambiguity():
                raise ambiguity
            if "%" in reader.kind.units:
                log.info("%s is in percent: 12%% is read as 12", quoted(reader.name))
            values = without_codes(reader.column().values, self._dialect)
            if reader.role in ("x", "time") and (days := compact_days(values)) is not None:
                return Column(reader.name, days, TimeScale())
        except CellError as fault:
            raise self._fault(reader, fault.row, str(fault)) from None
        if reader.role == "x":
            _point_out_dates(reader.name, self._table.first_cells(reader.index))
        return Column(reader.name, values, Scale(decimal=self._dialect.decimal))

    def _first_of(self, faults: list[tuple[CellError, ColumnReader]]) -> NwplotError:
        fault, reader = min(faults, key=lambda pair: pair[0].row)
        cause = why_not_numbers(reader, self._table.first_cells(reader.index)) or str(fault)
        if fault.row and sum(other.row == fault.row for other, _ in faults) > 1:
            cause += f"; if a second table starts here, choose one with {spelled('lines')}"
        return self._fault(reader, fault.row, cause)

    def _fault(self, reader: ColumnReader, row: int, cause: str) -> NwplotError:
        column = f"column {quoted(reader.name)}" if self._table.names(reader.index) else reader.name
        return NwplotError(f"{self.place(row)}, {column}: {cause}")


def _point_out_dates(name: str, cells: list[str]) -> None:
    """Where plain numbers may not be what the user takes them for."""
    if cells and name_key(name) == "date" and re.match(r"\d{5}\b", cells[0]):
        remedy = "save them as dates to get a date axis"
        log.warning("%s holds day counts, read as plain numbers; %s", quoted(name), remedy)
    if cells and all(map(_YEAR_MONTH.fullmatch, cells)):
        remedy = f"if {cells[0]} is a year and a month, give {spelled('date_format', '%Y%m')}"
        log.warning("%s is read as plain numbers; %s", quoted(name), remedy)
