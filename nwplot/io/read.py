"""From a file to the columns that are asked for."""

from collections.abc import Sequence

from nwplot.arrays import Floats
from nwplot.columns import Column, Observations
from nwplot.io.choice import USUAL_NAMES, choose_columns, find_column
from nwplot.io.columns import Dates, Labels
from nwplot.io.dialect import AUTOMATIC, Dialect
from nwplot.io.samples import _check_roles, _distinct_names
from nwplot.io.table import open_table
from nwplot.scales import Scale, TimeScale


def read_columns(
    source: str,
    dialect: Dialect = AUTOMATIC,
    *,
    x: Sequence[str] = (),
    t: str | None = None,
    weights: str | None = None,
    counts: str | None = None,
    group: str | None = None,
    predictors: int | None = 1,
) -> Observations:
    """`predictors` is how many to pick when `x` is empty; None takes x1, x2, … or else one."""
    given = [name for name in (*x, t, weights, counts, group) if name is not None]
    with open_table(source, dialect, given or USUAL_NAMES, least=2) as table:
        roles = {"weights": weights, "counts": counts, "group": group}
        at = {role: find_column(table, name) for role, name in roles.items() if name is not None}
        x_at, t_at = choose_columns(table, x, t, list(at.values()), predictors)
        xs = [table.predictor(index) for index in x_at]
        _check_roles(table, xs, t_at, [at["group"]] if group else [])
        others = [
            Labels(i, table.column_name(i)) if role == "group" else table.numbers(i, "weights")
            for role, i in at.items()
        ]
        readers = [*xs, table.numbers(t_at, "response"), *others]
        names = _distinct_names(table, x_at, t_at) + [other.name for other in others]
        columns = [
            Column(
                name,
                values,
                TimeScale(None, dialect.date_format) if isinstance(reader, Dates) else Scale(),
                tuple(reader.labels) if isinstance(reader, Labels) else None,
            )
            for name, values, reader in zip(names, table.read(readers), readers, strict=True)
        ]
        rest = dict(zip(at, columns[len(xs) + 1 :], strict=True))
        return Observations(
            tuple(columns[: len(xs)]),
            columns[len(xs)],
            rest.get("weights"),
            rest.get("counts"),
            rest.get("group"),
            table.name,
            lambda row: f"{table.name}, row {row + 1}",
        )


def read_points(
    source: str, dialect: Dialect, names: Sequence[str], scales: Sequence[Scale]
) -> Floats:
    """Values of the predictors, as (M, p): the columns of their names, else all in order."""
    import numpy as np

    from nwplot.io import samples
    from nwplot.sample import Sample

    like = Sample(np.ones((1, 1)), np.ones(1), x_names=tuple(names), x_scales=tuple(scales))
    return samples.read_points(source, like, dialect)
