"""From a lazy frame to the observations that stand for its rows."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from nwplot import limits
from nwplot.api.lazy.axes import LazyAxis, axis_of, cyclic, logarithmic
from nwplot.api.lazy.engine import Fetched, Lazy, cell_in, census, fetch
from nwplot.api.lazy.tally import cut_at, reduced, with_crowds_split
from nwplot.api.memory import find_name, gather
from nwplot.api.prepare import Preparation, wanted_labels
from nwplot.arrays import Floats
from nwplot.columns import Column, Observations
from nwplot.convert import as_labels
from nwplot.errors import NwplotError, OptionError
from nwplot.progress import log
from nwplot.stats.grading import FEW_ROWS, FINE_CELLS, Grading, fine_cells, grading_for
from nwplot.stats.model_options import read_breaks


def _widest_cell(sigma: Any, axis: LazyAxis) -> float:
    """A kernel of known width needs narrow cells even where the rows are sparse."""
    try:
        return axis.scale.parse_width(np.ravel(np.array(sigma, object))[0]) / 32
    except (TypeError, ValueError):
        return math.inf


def _ends(frame: Lazy, axes: dict[str, LazyAxis]) -> dict[str, Floats]:
    frame = frame.select(**{role: axis.coordinate for role, axis in axes.items()})
    lows = {f"{role}_low": nw.col(role).min() for role in axes}
    found = fetch(frame.select(**lows, **{f"{role}_high": nw.col(role).max() for role in axes}))
    return {role: np.r_[found[f"{role}_low"], found[f"{role}_high"]] for role in axes}


class Reduction:
    """Columns go by their roles: x0, x1, …, t, weights, counts and group."""

    def __init__(self, data: Any, x: Any, roles: dict[str, Any], options: Preparation) -> None:
        frame: Lazy = nw.from_native(data)
        predictors = list(x) if isinstance(x, list | tuple) else [x]
        self._x = [f"x{axis}" for axis in range(len(predictors))]
        wanted = dict(zip(self._x, predictors, strict=True)) | roles
        if len(predictors) not in FINE_CELLS or not all(
            isinstance(n, str) for n in wanted.values()
        ):
            raise OptionError("data", "is lazy, so give columns by name, and at most three as x")
        schema, self._options = frame.collect_schema(), options
        self._names = {
            role: find_name(name, schema.names(), role.rstrip("012"))
            for role, name in wanted.items()
        }
        self._dtypes = {role: schema[name] for role, name in self._names.items()}
        self._frame = frame.select(list(dict.fromkeys(self._names.values())))
        labelled = ["group"] if self._dtypes["t"].is_numeric() else ["group", "t"]
        self._axes = {
            role: axis_of(self._frame, name, self._dtypes[role])
            for role, name in self._names.items()
            if role not in labelled
        }
        self.gradings: list[Grading] = []  # of the predictors, once their rows are reduced
        self._t_is_whole = False
        self._logged = [*(self._x if options.logx else ()), *(["t"] if options.logt else ())]

    def observations(self, breaks: Any, sigma: Any) -> Observations:
        frame, groups = self._wanted_groups()
        usable, faulty = self._conditions()
        kinds = {"used": usable, "faults": usable & faulty}
        if self._dtypes["t"].is_numeric():
            t = self._axes["t"].coordinate
            kinds["fractions"] = usable & (t != t.floor())
        flags = frame.select(**{name: kind.cast(nw.Int64) for name, kind in kinds.items()})
        totals = fetch(flags.select(nw.col(*kinds).sum(), rows=nw.len()))
        rows, used, faults = (int(totals[name][0] or 0) for name in ("rows", "used", "faults"))
        self._t_is_whole = "fractions" in totals and not totals["fractions"][0]
        if faults:  # such a row is refused in the same words as one in memory
            return self._as_they_are(frame.filter(usable & faulty).head(1))
        if rows <= FEW_ROWS or not used:
            return self._as_they_are(frame.head(FEW_ROWS))
        if used < rows:
            log.warning(
                "dropped %d of %d rows with a missing value or no weight", rows - used, rows
            )
            frame = frame.filter(usable)
        if used <= FEW_ROWS:
            return self._as_they_are(frame)
        if "t" not in self._axes and len(self._labels(frame, "t")) > limits.GROUPS.most:
            name, dtype = self._names["t"], self._dtypes["t"]
            raise NwplotError(f"{name} must hold numbers or two labels, but is of type {dtype}")
        return self._reduced(frame, used, groups, breaks, sigma)

    def _as_they_are(self, frame: Lazy) -> Observations:
        names = self._names
        roles = {role: name for role, name in names.items() if role not in self._x}
        found = gather([names[role] for role in self._x], roles, frame.collect().to_native())
        return replace(found, place=lambda _row: "a row of the data")

    def _labels(self, frame: Lazy, role: str) -> list[Any]:
        column = frame.select(self._names[role]).drop_nulls().unique()
        return list(column.head(limits.LAZY_LABELS.most + 1).collect()[self._names[role]])

    def _wanted_groups(self) -> tuple[Lazy, int]:
        if "group" not in self._names:
            return self._frame, 1
        name, labels = self._names["group"], self._labels(self._frame, "group")
        limits.LAZY_LABELS.check(len(labels), f"the number of values in column {name!r}")
        wanted = list(wanted_labels(as_labels(labels, name), self._options.groups).values())
        if self._options.groups is None:
            return self._frame, len(wanted)
        return self._frame.filter(nw.col(name).is_in(wanted)), len(wanted)

    def _conditions(self) -> tuple[nw.Expr, nw.Expr]:
        """Which rows count, and which hold a value that is refused."""
        usable, faulty = [~nw.col(name).is_null() for name in self._names.values()], []
        for role, axis in self._axes.items():
            values = axis.coordinate
            if self._dtypes[role].is_float():
                usable.append(~values.is_nan())
            faulty.append(~values.is_finite())
            if role in self._logged:
                faulty.append(~values.is_null() if axis.scale.is_calendar else values <= 0)
            if role in ("weights", "counts"):
                usable.append(values != 0)
                faulty.append(values < 0)
            if role == "counts":
                faulty.append(values != values.floor())
        return (
            nw.all_horizontal(*usable, ignore_nulls=True),
            nw.any_horizontal(*faulty, ignore_nulls=True),
        )

    def _reduced(
        self, frame: Lazy, rows: int, groups: int, breaks: Any, sigma: Any
    ) -> Observations:
        axes, ends = self._on_scales(frame)
        labelled = {role: nw.col(name) for role, name in self._names.items() if role not in axes}
        frame = frame.select(**{role: axis.coordinate for role, axis in axes.items()}, **labelled)
        p = len(self._x)
        count = fine_cells(p, groups)
        for role in self._x:
            axis, values = axes[role], nw.col(role)
            widest = _widest_cell(sigma, axis) if p == 1 else math.inf
            grading = grading_for(partial(census, frame, role), ends[role], count, widest)
            self.gradings.append(grading)
            if grading.widest > 16 * widest:
                log.warning("sigma is too small for the table to which a lazy frame is reduced")
            places = axis.forward(read_breaks(breaks if role == "x0" else (), axis.scale))
            cell = cut_at(cell_in(grading, values), values, ends[role], places.tolist())
            frame = frame.with_columns(**{f"{role}_cell": cell})
            if grading.is_crowded:
                frame = with_crowds_split(frame, role, count / 2 / rows)
        return self._observations(reduced(frame, self._x, ends.get("t"), rows), axes)

    def _on_scales(self, frame: Lazy) -> tuple[dict[str, LazyAxis], dict[str, Floats]]:
        """The axes after logarithms and folding, and the range of each."""
        axes = dict(self._axes)
        ends = _ends(frame, axes)
        for role in axes.keys() & self._logged:
            axes[role] = logarithmic(axes[role], ends[role])
        if (period := self._options.period) is not None:
            name, dtype = self._names["x0"], self._dtypes["x0"]
            axes["x0"] = cyclic(axes["x0"], name, dtype, period, ends["x0"])
        if self._logged or period is not None:  # the engine's own, to the last bit
            ends = _ends(frame, axes)
        return axes, ends

    def _observations(self, rows: Fetched, axes: dict[str, LazyAxis]) -> Observations:
        columns = {"counts": Column("counts", rows["counts"])}
        for role, name in self._names.items():
            if role in axes:
                columns[role] = Column(name, axes[role].inverse(rows[role]), axes[role].scale)
            else:
                order = getattr(self._dtypes[role], "categories", None)
                columns[role] = as_labels(rows[role], name, order)
        if self._t_is_whole:
            columns["t"] = replace(columns["t"], values=np.rint(columns["t"].values))
        x = tuple(columns[role] for role in self._x)
        return Observations(
            x, columns["t"], columns.get("weights"), columns["counts"], columns.get("group")
        )
