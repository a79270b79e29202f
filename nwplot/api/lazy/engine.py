"""What the engine is asked: which cell a value lies in, and how many rows each cell holds."""

import math
from typing import Any

import narwhals.stable.v2 as nw

from nwplot.stats.grading import OFF_CENTRE, Census, Grading

Lazy = nw.LazyFrame[Any]
Fetched = dict[str, Any]


def fetch(frame: Lazy) -> Fetched:
    table = frame.collect()
    return {name: table[name].to_numpy() for name in table.columns}


def cell_in(grading: Grading, values: nw.Expr) -> nw.Expr:
    offsets = values - grading.centre
    sign = (offsets >= 0).cast(nw.Float64) * 2 - 1
    cell = ((offsets.abs() / grading.knee + 1).log() * sign / grading.step + OFF_CENTRE).floor()
    return cell if grading.widest == math.inf else cell + (offsets / grading.widest).floor()


def census(frame: Lazy, name: str, grading: Grading) -> Census:
    """One pass over a column."""
    values, counts = nw.col(name), {"counts"} & {*frame.collect_schema().names()}
    rows = nw.col("counts").sum() if counts else nw.len()
    cells = frame.select(name, *counts, cell=cell_in(grading, values)).group_by("cell")
    found = fetch(cells.agg(rows=rows, low=values.min(), high=values.max()).sort("cell"))
    return Census(found["rows"].astype(float), found["low"], found["high"])
