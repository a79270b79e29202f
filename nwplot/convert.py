"""From Python's many kinds of column to ours, without importing the libraries that make them."""

from collections.abc import Hashable, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from numbers import Number
from typing import Any

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.columns import Column
from nwplot.errors import NwplotError
from nwplot.parse.dates import parse_dates, to_days
from nwplot.parse.zones import zone_named
from nwplot.scales import DurationScale, Scale, TimeScale

NamedValues = tuple[str, Any]


def as_column(values: Any, name: str, date_format: str | None = None) -> Column:
    """A copy of numbers, dates or durations."""
    array = as_array(values, name)
    if array.dtype.kind == "M":
        return Column(name, to_days(array), TimeScale(_zone_of(values)))
    if array.dtype.kind == "m":
        return Column(name, array / np.timedelta64(1, "D"), DurationScale())
    if array.dtype.kind not in "OUT":
        return as_numbers(array, name)
    try:
        return _from_objects(array.tolist(), name, date_format)
    except (TypeError, ValueError, OverflowError) as error:
        raise NwplotError(f"{name} must hold numbers or dates: {error}") from None


def as_numbers(values: Any, name: str) -> Column:
    array = as_array(values, name)
    if array.dtype.kind in "biuf":
        return Column(name, array.astype(float))
    try:
        if array.dtype.kind not in "OUT":
            raise TypeError(f"found {array.dtype}")
        floats = [np.nan if is_missing(item) else float(item) for item in array.tolist()]
    except (TypeError, ValueError, OverflowError) as error:
        raise NwplotError(f"{name} must hold numbers: {error}") from None
    return Column(name, np.array(floats))


def as_response(values: Any, name: str) -> Column:
    """Numbers, or else the labels of an outcome."""
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if kind is None:
        values = as_array(values, name)
        kind = values.dtype.kind
    if kind in "bOUT":
        labelled = as_labels(values, name)
        if labelled.labels and not any(map(_is_number, labelled.labels)):
            return labelled
    return as_numbers(values, name)


def as_labels(values: Any, name: str, order: Any = None) -> Column:
    try:
        codes, distinct = _factorize(values, name)
    except TypeError as error:
        raise NwplotError(f"{name} must hold labels: {error}") from None
    labels = [label for label in distinct if not is_missing(label)]
    # pandas' categories and Polars' Enum have an order of their own.
    dtype: Any = getattr(values, "dtype", None)
    if hasattr(dtype, "ordered") or type(dtype).__name__ == "Enum":
        order = dtype.categories
    if order is not None:
        present = set(labels)
        labels = [label for label in order if label in present]
    place = {label: i for i, label in enumerate(labels)}
    places = np.array([*(place.get(label, np.nan) for label in distinct), np.nan], float)
    return Column(name, places[codes], labels=tuple(labels), is_ordered=order is not None)


def _factorize(values: Any, name: str) -> tuple[Indices, list[Hashable]]:
    """Each row's place among the distinct values, or perhaps −1 if it is missing."""
    if hasattr(values, "factorize"):
        codes, distinct = values.factorize()
        return codes, distinct.tolist()
    items = values.to_list() if hasattr(values, "to_list") else as_array(values, name).tolist()
    place = {item: i for i, item in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(place.__getitem__, items), np.intp, len(items)), list(place)


def as_array(values: Any, name: str) -> Any:
    """One dimension, with masked entries missing and zoned times in UTC. It may be a view."""
    if getattr(getattr(values, "dtype", None), "tz", None) is not None:
        values = values.to_numpy("datetime64[us]")
    elif hasattr(getattr(values, "dtype", None), "freq"):  # pandas' periods, by their starts
        values = getattr(values, "array", values).to_timestamp()
    elif np.ma.isMA(values):
        kind = values.dtype.kind
        blank = np.array("NaT", values.dtype) if kind in "mM" else np.nan if kind in "iuf" else None
        values = np.where(np.ma.getmaskarray(values), blank, values.data)  # type: ignore[arg-type]
    try:
        array = np.asarray(values)
    except ValueError:
        raise NwplotError(f"{name} has rows of unequal length") from None
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        array = np.array(values, object)  # or a NaN among text would become "nan"
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise NwplotError(f"{name} must be one column of values, but has shape {array.shape}")
    return array


def as_list(given: Any) -> list[Any]:
    """Of one value, or of several."""
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def blanked(values: Any, name: str, tokens: list[Any]) -> Any:
    """With those entries missing that equal a token, as a number or as text."""
    array = as_array(values, name)
    numbers = [float(token) for token in tokens if _is_number(token)]
    if array.dtype.kind in "iuf":
        # In the column's own precision, where −99.99 is another number.
        found = np.isin(array, np.array(numbers, array.dtype if array.dtype.kind == "f" else float))
    else:
        known = {*numbers, *map(str, tokens)}
        found = np.array([isinstance(item, Hashable) and item in known for item in array.tolist()])
    return np.ma.array(array, mask=found) if found.any() else values


def column_names(frame: Any) -> list[Any] | None:
    """Those of a pandas, Polars or Arrow table, a record array or a dict; else None."""
    if isinstance(frame, Mapping):
        return list(frame)
    if isinstance(frame, np.ndarray):
        return list(frame.dtype.names) if frame.dtype.names else None
    names = getattr(frame, "column_names", getattr(frame, "columns", None))
    return None if names is None else list(names)


def is_pandas(values: Any) -> bool:
    """Whether it is a series or a frame of pandas."""
    return hasattr(values, "reindex_like")


def by_index(named: list[NamedValues], frame_index: Any = None) -> list[NamedValues]:
    """pandas' series, matched by their labels."""
    indexes = {i: values.index for i, (_, values) in enumerate(named) if is_pandas(values)}
    index: Any = next(iter(indexes.values()), None) if frame_index is None else frame_index
    aligned = list(named)
    for i, own in indexes.items():
        if own.equals(index):
            continue
        name, values = named[i]
        same_labels = own.is_unique and index.is_unique and len(own) == len(index)
        # A column without an index could follow either order.
        if not (same_labels and own.isin(index).all() and len(indexes) == len(named)):
            raise NwplotError(
                f"the index of {name} differs from that of the other columns, so their rows cannot "
                "be matched; align them, or pass .to_numpy() to pair them by position"
            )
        aligned[i] = name, values.reindex(index)
    return aligned


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value) or value == ""
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True


def _zone_of(values: Any) -> tzinfo | None:
    """The time zone of a pandas, Polars or Arrow column."""
    dtype = getattr(values, "dtype", getattr(values, "type", None))
    zone = getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)
    return zone_named(zone) if isinstance(zone, str) else zone


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return not isinstance(value, bool | np.bool_)


def _from_objects(items: list[Any], name: str, date_format: str | None) -> Column:
    known = np.array([not is_missing(item) for item in items], bool)
    present = [item for item, is_known in zip(items, known, strict=True) if is_known]
    values, scale = np.full(len(items), np.nan), Scale()

    def all_are(kind: Any) -> bool:
        return bool(present) and all(issubclass(each, kind) for each in set(map(type, present)))

    if all_are(timedelta | np.timedelta64):
        values[known] = np.array(present, "m8[us]") / np.timedelta64(1, "D")
        scale = DurationScale()
    elif all_are(date | np.datetime64):
        values[known], scale = _from_moments(present)
    elif all_are(time):
        values[known], scale = _from_moments(
            [datetime.combine(date(1970, 1, 1), each) for each in present]
        )
    elif all_are(str) and (date_format or not _is_number(present[0])):
        dates = parse_dates(present, date_format)
        values[known], scale = dates.days, TimeScale(dates.zone, date_format)
    elif all_are(Number | str | np.bool_) or not present:
        values[known] = present
    else:
        raise TypeError(f"found {', '.join(sorted({type(item).__name__ for item in present}))}")
    return Column(name, values, scale)


def _from_moments(moments: list[Any]) -> tuple[Floats, Scale]:
    zones = {getattr(moment, "tzinfo", None) for moment in moments}
    if zones == {None}:
        return to_days(np.array(moments, "M8[us]")), TimeScale()
    if None in zones:
        raise TypeError("some times have a zone and others have none")
    scale = TimeScale(zones.pop() if len(zones) == 1 else UTC)
    return np.array([scale.parse(moment) for moment in moments]), scale
