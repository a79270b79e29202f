"""A lazy frame's columns as expressions in which a row's neighbours are those of the model."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from nwplot.api.lazy.engine import Lazy
from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.parse.zones import zone_named
from nwplot.scales import CalendarCycle, DurationScale, LogScale, Scale, TimeScale
from nwplot.scales.cyclic import A_MONDAY, YEAR, cyclic_scale


class LazyAxis(NamedTuple):
    coordinate: nw.Expr
    scale: Scale  # of the column as it is stored
    forward: Callable[[Floats], Floats] = Scale().forward  # from its values to coordinates
    inverse: Callable[[Floats], Floats] = Scale().inverse


def axis_of(frame: Lazy, name: str, dtype: Any) -> LazyAxis:
    column = nw.col(name)
    if dtype in (nw.Date, nw.Datetime):
        zone = getattr(dtype, "time_zone", None)
        scale = TimeScale(zone_named(zone) if zone else None)
        with suppress(NotImplementedError):  # DuckDB keeps to its connection's zone
            utc = column.dt.convert_time_zone("UTC") if zone else column
            frame.select(utc)
            return LazyAxis(_days(utc, dtype), scale)
        return LazyAxis(_days(column, dtype), scale, scale.to_local, scale.from_local)
    if dtype == nw.Duration:
        return LazyAxis(column.dt.total_microseconds().cast(nw.Float64) / 864e8, DurationScale())
    if not (dtype.is_numeric() or dtype == nw.Boolean):
        raise NwplotError(f"{name} must hold numbers or dates, but is of type {dtype}; cast it")
    return LazyAxis(column.cast(nw.Float64), Scale())


def logarithmic(axis: LazyAxis, ends: Floats) -> LazyAxis:
    scale = LogScale()

    def inverse(coordinates: Floats) -> Floats:
        return np.clip(scale.inverse(coordinates), *ends)  # which rounding could pass

    return LazyAxis(axis.coordinate.log(10), axis.scale, scale.forward, inverse)


def cyclic(axis: LazyAxis, name: str, dtype: Any, period: Any, ends: Floats) -> LazyAxis:
    scale = cyclic_scale(period, axis.scale, name, axis.inverse(ends))
    assert scale.cycle is not None
    start, length = scale.cycle[0], scale.cycle[1] - scale.cycle[0]
    is_calendar = isinstance(scale, CalendarCycle)
    if is_calendar and length == YEAR:
        year = nw.col(name).dt.year().cast(nw.Float64)
        days = _days_before(year + 1) - _days_before(year)
        phase = _days_into_year(nw.col(name), dtype) * YEAR / days
    else:
        local = _days(nw.col(name), dtype) - A_MONDAY if is_calendar else axis.coordinate - start
        turns = local / length
        phase = (turns - turns.floor()) * length + start
    return LazyAxis(phase, axis.scale, scale.forward, scale.inverse)


def _days(column: nw.Expr, dtype: Any) -> nw.Expr:
    """From the calendar's fields, which every engine has."""
    return _days_before(column.dt.year().cast(nw.Float64)) + _days_into_year(column, dtype)


def _days_before(year: nw.Expr) -> nw.Expr:
    leap_days = [((year - 1) / every).floor() - 1969 // every for every in (4, 100, 400)]
    return (year - 1970) * 365 + leap_days[0] - leap_days[1] + leap_days[2]


def _days_into_year(column: nw.Expr, dtype: Any) -> nw.Expr:
    days = column.dt.ordinal_day().cast(nw.Float64) - 1
    if dtype == nw.Datetime:
        for field, a_day in {
            "hour": 24,
            "minute": 1440,
            "second": 864e2,
            "microsecond": 864e8,
        }.items():
            days = days + getattr(column.dt, field)().cast(nw.Float64) / a_day
    return days
