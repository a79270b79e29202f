"""Fine cells along a column, narrow where its rows crowd, by a formula that any engine can apply.

A lazy engine reduces its rows to these cells, and very many rows in memory are pooled by way of the
same ones. The two therefore give one adaptive mean.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.sample import Sample, end_to_end

FEW_ROWS = 100_000  # no table of cells would be smaller
FINE_CELLS = {1: 32_768, 2: 200, 3: 32}  # along each of that many predictors
OFF_CENTRE = 1 / math.pi  # in cells. Rows lie on the centre, and on an edge rounding would decide

_SURVEY_CELLS = 4096
_MOST_SHARING = 8  # groups share those cells, up to a point
_MOST_SURVEYS = 4
_CROWDED_SHARE = 0.0015
_MOST_EVEN_CELLS = 65_536
_STRIDE = 16


@dataclass(frozen=True)
class Grading:
    """Cells are even in u = ± ln(1 + |v − centre| ÷ knee): they widen away from the centre."""

    centre: float
    knee: float
    step: float = 1.0  # in u
    widest: float = math.inf  # cells are also cut at even steps of this size
    is_crowded: bool = False  # rows also crowd far from the centre, into few cells

    def u(self, values: Floats) -> Floats:
        offsets = values - self.centre
        return np.asarray(np.copysign(np.log1p(np.abs(offsets) / self.knee), offsets))

    def cell(self, values: Floats) -> Floats:
        return np.floor(self.u(values) / self.step + OFF_CENTRE)

    def middle(self, values: Floats) -> Floats:
        """Of each value's cell."""
        u = (self.cell(values) + 0.5 - OFF_CENTRE) * self.step
        return np.asarray(self.centre + np.copysign(self.knee * np.expm1(np.abs(u)), u))

    def firsts(self, x: Floats) -> Indices:
        """Where each cell starts among the sorted `x`. Most runs of rows lie in one cell."""
        changes = np.diff(self.cell(np.r_[x[::_STRIDE], x[-1]]))
        near = _STRIDE * np.flatnonzero(changes)[:, None] + np.arange(_STRIDE + 1)
        return np.append(0, near[:, 1:][np.diff(self.cell(x.take(near, mode="clip"))) > 0])


class Census(NamedTuple):
    """The occupied cells of a grading, in order."""

    rows: Floats
    low: Floats
    high: Floats


def fine_cells(predictors: int, groups: int) -> int:
    return int(FINE_CELLS[predictors] / min(groups, _MOST_SHARING) ** (1 / predictors))


def grading_for(
    census: Callable[[Grading], Census], limits: Floats, cells: int, widest: float = math.inf
) -> Grading:
    """About `cells` cells, and more if that keeps them under `widest` without being too many."""
    low, high = limits.tolist()
    grading, surveys = Grading(low, (high - low) or 1), []
    if low == high:
        return grading
    for _ in range(_MOST_SURVEYS):
        grading = replace(grading, step=float(np.ptp(grading.u(limits))) / _SURVEY_CELLS)
        found = census(grading)
        # No grading can split rows that are tied.
        shares = np.where(found.high > found.low, found.rows / found.rows.sum(), 0)
        surveys.append((shares.max(), grading, found))
        if shares.max() < _CROWDED_SHARE:
            break
        first, last = (float(ends[shares.argmax()]) for ends in (found.low, found.high))
        # Rows that crowd against an end of the range are densest at that end.
        centre = first if first == low else last if last == high else (first + last) / 2
        grading = Grading(centre, (last - first) / 4)
    most, grading, (rows, *both) = min(surveys, key=lambda survey: survey[0])
    ends = np.array(both)
    steps = grading.step * np.geomspace(2**-20, _SURVEY_CELLS, 200)
    step = _finest(steps, grading.u(ends), rows, cells)
    if widest < math.inf:
        widths = widest * 2.0 ** np.arange(20)
        widest = _finest(widths, ends - grading.centre, rows, _MOST_EVEN_CELLS)
    return replace(grading, step=step, widest=widest, is_crowded=bool(most >= _CROWDED_SHARE))


def _finest(steps: Floats, ends: Floats, rows: Floats, cells: int) -> float:
    """The first of `steps` that cuts the surveyed stretches into few enough cells.

    Empty cells cost nothing, so a far outlier takes one cell and not most of them.
    """

    def is_enough(step: float) -> bool:
        first, last = np.floor(ends / step)
        shared = np.count_nonzero(first[1:] == last[:-1])
        return bool(np.minimum(last - first + 1, rows).sum() - shared <= cells)

    return float(np.r_[steps, math.inf][bisect_left(steps.tolist(), True, key=is_enough)])


@dataclass(eq=False)
class Gradings:
    """One for each predictor, shared by all groups. Few rows or many predictors have none."""

    samples: Sequence[Sample] = ()
    known: Sequence[Grading] = ()  # a lazy engine's; otherwise they are found when first needed

    def along(self, axis: int) -> Grading | None:
        samples = self.samples
        if not self.known and sum(s.size for s in samples) > FEW_ROWS and samples[0].predictors < 3:
            counts = None if samples[0].counts is None else end_to_end(samples, "counts")
            cells = fine_cells(samples[0].predictors, len(samples))
            self.known = [_grading_of(x, counts, cells) for x in end_to_end(samples, "x").T]
        return self.known[axis] if self.known else None


def _grading_of(x: Floats, counts: Floats | None, cells: int) -> Grading:
    x, rows = in_order_of(x, counts)

    def census(grading: Grading) -> Census:
        starts = grading.firsts(x)
        return Census(rows_from_each(starts, rows, len(x)), x[starts], x[np.r_[starts[1:], 0] - 1])

    return grading_for(census, x[[0, -1]], cells)


def in_order_of(x: Floats, counts: Floats | None) -> tuple[Floats, Floats | None]:
    if counts is None:
        return np.sort(x), None
    order = np.argsort(x)
    return x[order], counts[order]


def rows_from_each(starts: Indices, rows: Floats | None, count: int) -> Floats:
    """Up to the next start, among `count` points of so many `rows`."""
    return 1.0 * np.diff(starts, append=count) if rows is None else np.add.reduceat(rows, starts)
