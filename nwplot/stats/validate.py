"""Checking what Python callers pass in, and turning it into arrays."""

from datetime import date
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwplot import limits
from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.times import to_days


def _is_time(values: Any) -> bool:
    return bool(values.dtype.kind == "M")


def _as_array(values: Any, name: str, *, dates: bool) -> Any:
    """An array of floats, or of datetime64 where `dates` allows; missing values are NaN or NaT."""
    try:
        if getattr(getattr(values, "dtype", None), "tz", None) is not None:
            values = values.astype("datetime64[us, UTC]").array.tz_localize(None)
        array = (
            np.ma.filled(values.astype(float), np.nan) if np.ma.isMA(values) else np.asarray(values)
        )
        if array.dtype.kind in "OU" and array.size:
            return _from_objects(array, dates=dates)
        if array.dtype.kind not in ("biufOUM" if dates else "biufOU"):
            raise TypeError(f"found {array.dtype}")
        return array if _is_time(array) else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        kinds = "numbers or dates" if dates else "numbers"
        raise NwplotError(f"{name} must hold {kinds}: {error}") from None


def _from_objects(array: Any, *, dates: bool) -> Any:
    import pandas as pd

    array = np.where(pd.isna(array), None, array)
    if not dates or not any(isinstance(value, date | np.datetime64) for value in array.flat):
        try:
            return array.astype(float)
        except (TypeError, ValueError):
            if not dates:
                raise
    return _moments(array)


def _moments(array: Any) -> Any:
    import pandas as pd

    if any(isinstance(value, Real) for value in array.flat):
        raise TypeError("one column mixes them")
    moments = pd.to_datetime(array.ravel(), utc=True, format="ISO8601").tz_localize(None)
    return moments.to_numpy().reshape(array.shape)


def _numbers(array: Any) -> Floats:
    return to_days(array) if _is_time(array) else array


def _name(values: Any, default: str) -> str:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name else default


def _column(values: Any, name: str, *, dates: bool = False) -> Any:
    array = _as_array(values, name, dates=dates)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise NwplotError(f"{name} must be one column of values, but has shape {array.shape}")
    return array


def _predictors(x: Any) -> list[tuple[str, Any]]:
    if hasattr(x, "columns"):
        return [(str(name), _column(x[name], str(name), dates=True)) for name in x.columns]
    array = _as_array(x, "x", dates=True)
    if array.ndim == 2 and array.shape[1] != 1:
        return [(f"x{number}", column) for number, column in enumerate(array.T, 1)]
    return [(_name(x, "x"), _column(array, "x", dates=True))]


def sample_from(x: ArrayLike, t: ArrayLike, weights: ArrayLike | None) -> Sample:
    """A private copy of the caller's data, without rows that are incomplete or weigh nothing."""
    predictors = _predictors(x)
    p = len(predictors)
    if not p:
        raise NwplotError("x has no columns")
    named = [*predictors, (_name(t, "t"), _column(t, "t"))]
    if weights is not None:
        named.append((_name(weights, "weights"), _column(weights, "weights")))
    for name, column in named:
        if len(column) != len(named[0][1]):
            raise NwplotError(
                f"{name} has {len(column)} rows, but {named[0][0]} has {len(named[0][1])}"
            )
    limits.PREDICTORS.check(p, f"x, with {p} columns,")
    table = _usable(np.array([_numbers(column) for _, column in named]), [n for n, _ in named], p)
    table.flags.writeable = False
    return Sample(
        x=table[:p].T,
        t=table[p],
        weights=None if weights is None else table[p + 1],
        x_names=tuple(name for name, _ in predictors),
        t_name=named[p][0],
        x_is_time=tuple(_is_time(column) for _, column in predictors),
    )


def _usable(table: Floats, names: list[str], p: int) -> Floats:
    def refuse(wrong: Any, what: str) -> None:
        if wrong.any():
            column, row = np.argwhere(wrong)[0]
            raise NwplotError(f"{names[column]} has {what} at position {row}")

    weighted = len(table) > p + 1
    if weighted:
        refuse((table < 0) & (np.arange(len(table)) == p + 1)[:, None], "a negative weight")
    if table.size and not np.isfinite([table.min(), table.max()]).all():
        refuse(np.isinf(table), "an infinite value")
        missing = np.isnan(table).any(axis=0)
        log.warning("dropped %d of %d rows with a missing value", missing.sum(), missing.size)
        table = table.compress(~missing, axis=1)
    if weighted and not table[-1].all():
        table = table.compress(table[-1] > 0, axis=1)
    if not table.size:
        raise NwplotError("there are no complete rows of positive weight to fit")
    return table


def in_order(values: Any, sample: Sample) -> list[Any] | None:
    """The entries of a frame, mapping or row that is labelled by predictor; None if it is not."""
    labels = getattr(values, "columns", values.keys() if hasattr(values, "keys") else ())
    if len(labels) > limits.COLUMNS.most:
        return None
    given = {str(label): label for label in labels}
    missing = [name for name in sample.x_names if name not in given]
    if len(missing) == sample.predictors:
        return None
    if missing:
        raise NwplotError(f"no value is given for {', '.join(missing)}; check the labels")
    return [values[given[name]] for name in sample.x_names]


def _coordinates(values: Any, is_time: bool) -> Floats:
    """Text for a date predictor is a date, even if it is all digits."""
    if is_time and np.size(values) and isinstance(np.ravel(values)[0], str):
        try:
            return to_days(_moments(np.ravel(values).astype(object)))
        except (TypeError, ValueError) as error:
            raise NwplotError(f"at must hold ISO 8601 dates: {error}") from None
    return _numbers(_as_array(values, "at", dates=is_time)).ravel()


def points_from(at: Any, sample: Sample) -> Floats:
    """Evaluation points as a private (p, M) array."""
    p, columns = sample.predictors, in_order(at, sample)
    if columns is None:
        # Objects keep a row's dates and numbers apart.
        mixed = p > 1 and any(sample.x_is_time) and not isinstance(at, np.ndarray)
        try:
            table = np.asanyarray(at, dtype=object if mixed else None)
        except ValueError:
            raise NwplotError("at has points of unequal length") from None
        if table.ndim < 2 and (p == 1 or table.size in (0, p)):
            table = table.reshape(-1, p)
        if table.ndim != 2 or table.shape[1] != p:
            raise NwplotError(
                f"at needs one value for each of {', '.join(sample.x_names)} in every point, "
                f"but has shape {table.shape}"
            )
        columns = list(table.T)
    coordinates = list(map(_coordinates, columns, sample.x_is_time))
    if len({len(column) for column in coordinates} - {1}) > 1:
        raise NwplotError("at has columns of unequal length")
    points = np.array(np.broadcast_arrays(*coordinates))
    limits.POINTS.check(points.shape[1], f"at, with {points.shape[1]:,} points,")
    if not np.isfinite(points).all():
        raise NwplotError("at holds a missing or infinite value")
    return points


def values_from(values: ArrayLike, name: str) -> Floats:
    array: Floats = _column(np.atleast_1d(values), name)
    if np.isnan(array).any():
        raise NwplotError(f"{name} holds a missing value")
    return array


def probabilities_from(values: ArrayLike, name: str) -> Floats:
    array = values_from(values, name)
    for value in array:
        if not 0 < value < 1:
            raise NwplotError(f"{name} must lie strictly between 0 and 1, not {value:g}")
    return array


def level_from(level: ArrayLike) -> float:
    levels = probabilities_from(level, "level")
    if len(levels) != 1:
        raise NwplotError("level must be one number; make a call for each level")
    return float(levels[0])
