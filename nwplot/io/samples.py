"""From a file to the observations that the model takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.io.advice import note_reading
from nwplot.io.choice import USUAL_NAMES, choose_columns, find_column, listing, named, usable
from nwplot.io.columns import Column, Dates, Labels
from nwplot.io.date_formats import matches_format
from nwplot.io.dialect import AUTOMATIC, Dialect
from nwplot.io.faults import quoted
from nwplot.io.table import Table, open_table
from nwplot.limits import POINTS, PREDICTORS, Limit
from nwplot.progress import log
from nwplot.sample import Sample


def read_samples(
    source: str,
    *,
    x: Sequence[str] = (),
    t: str | None = None,
    weights: str | None = None,
    group: str | None = None,
    predictors: int | None = 1,
    dialect: Dialect = AUTOMATIC,
) -> list[Sample]:
    """One sample for each group, in the order of their labels; `source` is a path or "-".

    `predictors` is how many to pick when `x` is empty; None takes x1, x2, … or else one.
    """
    PREDICTORS.check(len(x), "-x")
    given = [name for name in (*x, t, weights, group) if name is not None]
    with open_table(source, dialect, given or USUAL_NAMES, least=2) as table:
        weight_at = [] if weights is None else [find_column(table, weights)]
        group_at = [] if group is None else [find_column(table, group)]
        x_at, t_at = choose_columns(table, x, t, weight_at + group_at, predictors)
        PREDICTORS.check(len(x_at), f"the number of predictors in {table.name}")
        xs = [table.predictor(index) for index in x_at]
        _check_roles(table, xs, t_at, group_at)
        labels = [Labels(index, table.column_name(index)) for index in group_at]
        weighting = [table.numbers(index, "weights") for index in weight_at]
        values = _complete_rows(table, [*xs, table.numbers(t_at, "response"), *weighting, *labels])
        if weight_at:
            values = _weighted_rows(values, len(xs) + 1, table)
        *x_names, t_name = _distinct_names(table, x_at, t_at)
        whole = Sample(
            x=_as_matrix(values[: len(xs)]),
            t=values[len(xs)],
            weights=values[len(xs) + 1] if weight_at else None,
            x_names=tuple(x_names),
            t_name=t_name,
            x_is_time=tuple(isinstance(column, Dates) for column in xs),
        )
        return list(_groups(whole, labels[0], values[-1])) if labels else [whole]


def read_points(source: str, like: Sample, dialect: Dialect = AUTOMATIC) -> Floats:
    """Values of `like`'s predictors, as (M, p): the columns of their names, else all in order."""
    with open_table(source, dialect, like.x_names, min(like.predictors, 2)) as table:
        found = [named(table, name) for name in like.x_names]
        indices = [index for index in found if index is not None]
        if not indices:
            indices = usable(table, (), like.predictors)
        if len(indices) != like.predictors:
            names = ", ".join(map(quoted, like.x_names))
            raise NwplotError(f"{table.name} needs a column for each of {names}; {listing(table)}")
        columns = [
            _dates_of_points(table, index) if is_time else table.numbers(index, "predictor")
            for index, is_time in zip(indices, like.x_is_time, strict=True)
        ]
        return _as_matrix(_complete_rows(table, columns, POINTS))


def _dates_of_points(table: Table, index: int) -> Dates:
    """--date-format is about the data file, so here it applies only if it fits."""
    given = table.dialect.date_format
    fits = any(matches_format(cell, given) for cell in table.layout.cells(index))
    return Dates(index, table.column_name(index), given if fits else None)


def _check_roles(table: Table, xs: list[Column], t_at: int, group_at: list[int]) -> None:
    if set(group_at) & {t_at, *(column.index for column in xs)}:
        name = quoted(table.column_name(group_at[0]))
        raise NwplotError(f"column {name} cannot be both the group and x or t")
    if table.holds_dates(t_at) and not table.dialect.date_format:
        name = quoted(table.column_name(t_at))
        raise NwplotError(f"column {name} holds dates, which can be x but not t")
    given_format = table.dialect.date_format
    if given_format and not any(isinstance(column, Dates) for column in xs):
        first = "".join(table.layout.cells(xs[0].index)[:1])
        raise NwplotError(
            f"--date-format {given_format} matches no predictor in {table.name}; "
            f"column {quoted(xs[0].name)} starts with {quoted(first)}"
        )


def _complete_rows(
    table: Table, columns: Sequence[Column], limit: Limit | None = None
) -> list[Floats]:
    values = table.read(columns, limit)
    for column in columns:
        note_reading(column, table.layout.cells(column.index))
    gaps = [np.isnan(column) for column in values]
    incomplete = np.logical_or.reduce(gaps)
    dropped = np.count_nonzero(incomplete)
    names = ", ".join(
        dict.fromkeys(quoted(c.name) for c, gap in zip(columns, gaps, strict=True) if gap.any())
    )
    if not len(incomplete):
        raise NwplotError(f"{table.name} has no rows of data")
    if dropped == len(incomplete):
        raise NwplotError(f"{table.name} has no complete row: each lacks a value in {names}")
    if not dropped:
        return values
    log.warning("dropped %d of %d rows with a missing value in %s", dropped, len(incomplete), names)
    return [column[~incomplete] for column in values]


def _weighted_rows(values: list[Floats], weight_at: int, table: Table) -> list[Floats]:
    kept = values[weight_at] > 0
    if kept.all():
        return values
    if not kept.any():
        raise NwplotError(f"every weight in {table.name} is 0; at least one must be positive")
    log.warning("dropped %d of %d rows with weight 0", np.count_nonzero(~kept), len(kept))
    return [column[kept] for column in values]


def _as_matrix(columns: list[Floats]) -> Floats:
    return columns[0][:, None] if len(columns) == 1 else np.array(columns).T


def _distinct_names(table: Table, x_at: list[int], t_at: int) -> list[str]:
    if table.layout.names is None:
        return ["x", "t"] if len(x_at) == 1 else [f"x{n + 1}" for n in range(len(x_at))] + ["t"]
    names = [table.column_name(index) for index in x_at]
    return [
        name if names.count(name) == 1 else f"{name}_{index + 1}"
        for name, index in zip(names, x_at, strict=True)
    ] + [table.column_name(t_at)]


def _groups(whole: Sample, column: Labels, codes: Floats) -> Iterator[Sample]:
    for label in sorted(column.labels, key=_label_order):
        rows = np.flatnonzero(codes == column.labels.index(label))
        if len(rows):
            yield replace(
                whole,
                x=_as_matrix([predictor[rows] for predictor in whole.x.T]),
                t=whole.t[rows],
                weights=None if whole.weights is None else whole.weights[rows],
                group=label,
                group_name=column.name,
            )


def _label_order(label: str) -> tuple[float, str, str]:
    """Numbers by value, then words with `site 2` before `site 10`."""
    value = float(label) if re.fullmatch(r"[-+]?[0-9]+\.?[0-9]*", label) else np.inf
    return value, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label
