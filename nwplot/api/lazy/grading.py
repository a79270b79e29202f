"""Cutting a column into cells that are narrow where its rows crowd, wherever that is."""

import math
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from nwplot.arrays import Floats

_SURVEY_CELLS = 4096
_MOST_SURVEYS = 4
_CROWDED_SHARE = 0.02
_MOST_EVEN_CELLS = 65_536


@dataclass(frozen=True)
class Grading:
    """Cells are even in u = ± ln(1 + |v − centre| ÷ knee): they widen away from the centre."""

    centre: float
    knee: float
    step: float = 1.0  # in u
    widest: float = math.inf  # cells are also cut at even steps of this size

    def u(self, values: Floats) -> Floats:
        offsets = values - self.centre
        return np.asarray(np.sign(offsets) * np.log1p(np.abs(offsets) / self.knee))

    def cell(self, values: nw.Expr) -> nw.Expr:
        offsets = values - self.centre
        sign = (offsets >= 0).cast(nw.Float64) * 2 - 1
        cell = ((offsets.abs() / self.knee + 1).log() * sign / self.step).floor()
        return cell if self.widest == math.inf else cell + (offsets / self.widest).floor()


def fetch(frame: nw.LazyFrame[Any]) -> dict[str, Any]:
    table = frame.collect()
    return {name: table[name].to_numpy() for name in table.columns}


def grading_for(
    frame: nw.LazyFrame[Any], name: str, limits: Floats, cells: int, widest: float
) -> Grading:
    """About `cells` cells, and more if that keeps them under `widest` without being too many.

    Each survey is a pass over the column.
    """
    low, high = limits.tolist()
    grading, values = Grading(low, (high - low) or 1), nw.col(name)
    if low == high:
        return grading
    surveys = []
    for _ in range(_MOST_SURVEYS):
        grading = replace(grading, step=float(np.ptp(grading.u(limits))) / _SURVEY_CELLS)
        found = fetch(
            frame.select(values, cell=grading.cell(values))
            .group_by("cell")
            .agg(rows=nw.len(), low=values.min(), high=values.max())
            .sort("cell")
        )
        # No grading can split rows that are tied.
        shares = np.where(found["high"] > found["low"], found["rows"] / found["rows"].sum(), 0)
        surveys.append((shares.max(), grading, found))
        if shares.max() < _CROWDED_SHARE:
            break
        first, last = (float(found[end][shares.argmax()]) for end in ("low", "high"))
        # Rows that crowd against an end of the range are densest at that end.
        centre = first if first == low else last if last == high else (first + last) / 2
        grading = Grading(centre, (last - first) / 4)
    _, grading, found = min(surveys, key=lambda survey: survey[0])
    ends, rows = np.array([found["low"], found["high"]]), found["rows"]
    step = _finest(
        grading.step * np.geomspace(2**-20, _SURVEY_CELLS, 200), grading.u(ends), rows, cells
    )
    if widest < math.inf:
        widest = _finest(
            widest * 2.0 ** np.arange(20), ends - grading.centre, rows, _MOST_EVEN_CELLS
        )
    return replace(grading, step=step, widest=widest)


def _finest(steps: Floats, ends: Floats, rows: Floats, cells: int) -> float:
    """The first of `steps` that cuts the surveyed stretches into few enough cells.

    Empty cells cost nothing, so a far outlier takes one cell and not most of them.
    """
    for step in steps:
        first, last = np.floor(ends / step)
        shared = np.count_nonzero(first[1:] == last[:-1])
        if np.minimum(last - first + 1, rows).sum() - shared <= cells:
            return float(step)
    return math.inf
