"""What the engine is asked: which cell a value lies in, and how many rows each cell holds."""

import math
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw

from nwplot.stats.grading import OFF_CENTRE, Census, Grading

Lazy = nw.LazyFrame[Any]
Fetched = dict[str, Any]


def fetch(frame: Lazy) -> Fetched:
    table = frame.collect()
    return {name: table[name].to_numpy() for name in table.columns}


def graded(grading: Grading, values: nw.Expr) -> nw.Expr:
    """`Grading.u`, in steps."""
    offsets = values - grading.centre
    sign = (offsets >= 0).cast(nw.Float64) * 2 - 1
    return (offsets.abs() / grading.knee + 1).log() * sign / grading.step


def cell_in(grading: Grading, values: nw.Expr) -> nw.Expr:
    cell = (graded(grading, values) + OFF_CENTRE).floor()
    if grading.widest == math.inf:
        return cell
    return cell + ((values - grading.centre) / grading.widest).floor()


def with_summary(frame: Lazy, keys: Sequence[str], **summaries: nw.Expr) -> Lazy:
    """Each row beside the summaries of its cell."""
    # `head` keeps every cell, but in one partition: Dask cannot join on shuffled groups.
    return frame.join(frame.group_by(keys).agg(**summaries).head(2**31 - 1), on=list(keys))


def census(frame: Lazy, name: str, grading: Grading) -> Census:
    """One pass over a column."""
    values, counts = nw.col(name), {"counts"} & {*frame.collect_schema().names()}
    rows = nw.col("counts").sum() if counts else nw.len()
    cells = frame.select(name, *counts, cell=cell_in(grading, values)).group_by("cell")
    found = fetch(cells.agg(rows=rows, low=values.min(), high=values.max()).sort("cell"))
    return Census(found["rows"].astype(float), found["low"], found["high"])
