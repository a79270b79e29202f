"""Checking the points, values and probabilities at which a fit is read."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from nwplot import limits
from nwplot.arrays import Floats
from nwplot.convert import as_array, as_column, as_numbers, by_index, column_names, is_missing
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.scales import Scale


def in_order(values: Any, names: Sequence[str]) -> list[Any] | None:
    """The entries of a frame, mapping or row that is labelled by predictor; None if it is not."""
    is_row = hasattr(values, "keys") and len(names) > 1
    labels = column_names(values) or (values.keys() if is_row else ())
    if len(labels) > limits.COLUMNS.most:
        return None
    given = {str(label): label for label in labels}
    missing = [name for name in names if name not in given]
    if len(missing) == len(names):
        return None
    if missing:
        raise NwplotError(f"no value is given for {', '.join(missing)}; check the labels")
    return [column for _, column in by_index([(name, values[given[name]]) for name in names])]


def points_from(at: Any, names: Sequence[str], scales: Sequence[Scale]) -> Floats:
    """Evaluation points in the scales' own units, as a private (p, M) array; NaN where missing."""
    columns = in_order(at, names) or _columns_of(at, names)
    read = [_values(column, scale) for column, scale in zip(columns, scales, strict=True)]
    if len({len(column) for column in read} - {1}) > 1:
        raise OptionError("at", "has columns of unequal length")
    points = np.array(np.broadcast_arrays(*read))
    limits.POINTS.check(points.shape[1], f"{spelled('at')}, with {points.shape[1]:,} points,")
    if np.isinf(points).any():
        raise OptionError("at", "holds an infinite value")
    for values, scale in zip(points, scales, strict=True):
        if scale.logarithmic and (values <= 0).any():
            raise OptionError("at", f"holds {np.nanmin(values):g}, which has no logarithm")
    return points


def _columns_of(at: Any, names: Sequence[str]) -> list[Any]:
    p = len(names)
    if p == 1 and len(getattr(at, "shape", ())) == 1:
        return [at]  # a series keeps its time zone
    if p == 1 and isinstance(at, list) and len(at) == 1 and isinstance(at[0], np.ndarray):
        return at  # as `grid` gives it
    try:
        table = np.asanyarray(at)
    except ValueError:
        raise OptionError("at", "has points of unequal length") from None
    is_mixed = isinstance(at, list | tuple) and (p > 1 or len(set(map(type, at))) > 1)
    if table.dtype.kind == "U" or is_mixed:
        table = np.array(at, object)  # objects keep dates, years and other numbers apart
    if table.ndim < 2 and (p == 1 or table.size in (0, p)):
        table = table.reshape(-1, p)
    if table.ndim != 2 or table.shape[1] != p:
        wanted = f"one value for each of {', '.join(names)} in every point"
        raise OptionError("at", f"needs {wanted}, but has shape {table.shape}")
    return list(table.T)


def _values(column: Any, scale: Scale) -> Floats:
    column = column if np.ndim(column) else np.reshape(column, 1)
    array = as_array(column, spelled("at"))
    # A series of integers turns to floats if one is missing.
    is_whole = re.match(r"[uU]?[iI]nt\d", str(getattr(column, "dtype", array.dtype)))
    may_be_years = is_whole and scale.is_calendar
    try:
        if array.dtype.kind in "OUT" or may_be_years:
            typed = (int(v) if may_be_years and not is_missing(v) else v for v in array.tolist())
            return np.array([np.nan if is_missing(v) else scale.parse(v) for v in typed])
        own = as_column(column, "it")
        return scale.adopt(own.values, own.scale)
    except NwplotError as error:
        raise NwplotError(f"{spelled('at')}: {error}") from None


def rows_from(rows: Any, count: int) -> Any:
    try:
        return np.arange(count)[np.atleast_1d(rows) if np.size(rows) else []]
    except IndexError:
        raise OptionError("rows", f"must be whole numbers below {count}") from None


def values_from(values: Any, name: str) -> Floats:
    array = as_numbers(np.atleast_1d(values), spelled(name)).values
    if np.isnan(array).any():
        raise OptionError(name, "holds a missing value")
    return array


def probabilities_from(values: Any, name: str) -> Floats:
    try:
        array = values_from(values, name)
    except NwplotError:
        raise OptionError(name, f"must be numbers between 0 and 1, not {values!r}") from None
    for value in array:
        if not 0 < value < 1:
            raise OptionError(name, f"must lie strictly between 0 and 1, not {value:g}")
    return array


def level_from(level: Any) -> float:
    levels = probabilities_from(level, "level")
    if len(levels) != 1:
        raise OptionError("level", "must be one number; make a call for each level")
    return float(levels[0])
