"""The columns of arrays, series and data frames."""

from difflib import get_close_matches
from typing import Any

import numpy as np

from nwplot import limits
from nwplot.categories import columns_named
from nwplot.columns import Observations
from nwplot.convert import (
    NamedValues,
    as_column,
    as_labels,
    as_list,
    as_numbers,
    as_response,
    blanked,
    by_index,
    column_names,
)
from nwplot.errors import NwplotError, OptionError


def gather(
    x: Any,
    others: dict[str, Any],
    frame: Any = None,
    date_format: str | None = None,
    missing: Any = None,
) -> Observations:
    """`others` has t and any of weights, counts and group. With a frame, each may name a column."""
    if frame is not None and column_names(frame) is None:
        raise OptionError("data", f"must be a data frame or a path, not {type(frame).__name__}")
    predictors = _predictors(x, frame)
    named = [*predictors, *(_one(role, values, frame) for role, values in others.items())]
    named = by_index(named, getattr(frame, "index", None))
    if missing is not None:
        named = [(name, blanked(values, name, as_list(missing))) for name, values in named]
    readers = {"t": as_response, "group": as_labels}
    xs = [as_column(values, name, date_format) for name, values in named[: len(predictors)]]
    rest = {
        role: readers.get(role, as_numbers)(values, name)
        for role, (name, values) in zip(others, named[len(predictors) :], strict=True)
    }
    for column in (*xs, *rest.values()):
        if len(column.values) != len(xs[0].values):
            raise NwplotError(
                f"{column.name} has {len(column.values)} rows, "
                f"but {xs[0].name} has {len(xs[0].values)}"
            )
    return Observations(
        tuple(xs), rest["t"], rest.get("weights"), rest.get("counts"), rest.get("group")
    )


def find_name(wanted: Any, names: list[Any], role: str) -> Any:
    if len(matches := columns_named(wanted, names)) == 1:
        return names[matches[0]]
    if matches:
        raise OptionError(role, f"names {wanted!r}, which is {len(matches)} columns of the data")
    shown = get_close_matches(str(wanted), list(map(str, names))) or list(map(str, names[:20]))
    raise OptionError(role, f"names no column of the data: {wanted!r}; try {', '.join(shown)}")


def _one(role: str, values: Any, frame: Any) -> NamedValues:
    if not isinstance(values, str | int):
        name = getattr(values, "name", None)
        return name if isinstance(name, str) and name else role, values
    if frame is None:
        raise OptionError(role, f"is {values!r}; give its values, or the frame or file as data=")
    if values in getattr(getattr(frame, "index", None), "names", ()) and values not in frame:
        return str(values), frame.index.get_level_values(values)
    name = find_name(values, column_names(frame) or [], role)
    return str(name), frame[name]


def _predictors(x: Any, frame: Any) -> list[NamedValues]:
    if (names := column_names(x)) is not None:
        x, frame = names, x
    is_list = isinstance(x, list | tuple)
    if is_list and frame is not None and (names or all(isinstance(name, str) for name in x)):
        limits.PREDICTORS.check(len(x), f"x, with {len(x)} columns,")
        predictors = [_one("x", name, frame) for name in x]
    elif is_list and len(x) and isinstance(x[0], list | tuple | np.ndarray):
        predictors = _numbered(_table(x))
    elif len(getattr(x, "shape", ())) == 2:
        predictors = _numbered(x if np.ma.isMA(x) else np.asarray(x))
    else:
        predictors = [_one("x", x, frame)]
    if not predictors:
        raise NwplotError("x has no columns")
    if len({name for name, _ in predictors}) < len(predictors):
        raise OptionError("x", "names the same column twice")
    return predictors


def _table(rows: Any) -> Any:
    try:
        table = np.asarray(rows)
    except ValueError:
        raise NwplotError("x has rows of unequal length") from None
    return np.array(rows, object) if table.dtype.kind == "U" else table


def _numbered(table: Any) -> list[NamedValues]:
    width = table.shape[1]
    limits.PREDICTORS.check(width, f"x, with {width} columns,")
    return [("x" if width == 1 else f"x{i + 1}", table[:, i]) for i in range(width)]
