"""Rows pooled into cells that are narrow both where rows are many and where they are few."""

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.grading import Grading, in_order_of, rows_from_each
from nwplot.stats.leave_one_out import Merged, compacted
from nwplot.stats.sums.cloud import Cloud, blocks, differ

_TABLE = 1 << 17
_MOST_REFINEMENT = 6.0
_PLAIN_BEND = 3.0  # times the noise
_SHARP_BEND = 0.08  # of the variance: that of a wave some eight cells long


def pooled(cloud: Cloud, count: int) -> Merged:
    """About `count` cells along one predictor, in order of x. Tied rows stay together."""
    return Merged.of_labels(cloud, cells_along(cloud, 0, count))


def pooled_on_a_grid(cloud: Cloud, count: int) -> Merged:
    """For two predictors: about `count`² cells with rows, or four times that for fine detail."""

    def grid(number: float) -> tuple[Merged, Indices, Indices]:
        i, j = (cells_along(cloud, axis, int(number)) for axis in range(2))
        return Merged.of_labels(cloud, compacted(i * (j.max() + 1) + j)), i, j

    cells, i, j = grid(number := float(count))
    if len(cells) < count**2 / 3:  # the rows lie in clusters, or along a line
        cells, i, j = grid(number := count * min(count / len(cells) ** 0.5, _MOST_REFINEMENT))
    return grid(2 * number)[0] if _are_coarse(cells, i, j) else cells


def _are_coarse(cells: Merged, i: Indices, j: Indices) -> bool:
    """Whether t bends from cell to cell by more than noise, and by much beside its variance.

    (a − 2b + c)² / 6 has the noise's variance where the means of three cells lie on a line.
    """
    if cells.rows < 2 * len(cells):
        return False
    member = np.empty(len(cells), dtype=np.intp)
    member[cells.label] = np.arange(len(cells.label))
    i, j = i[member], j[member]
    grid = np.full((i.max() + 3, j.max() + 3), np.nan)
    grid[i + 1, j + 1] = t = cells.cloud.t - cells.cloud.t_centre
    bends = np.array([grid[i, j + 1] + grid[i + 2, j + 1], grid[i + 1, j] + grid[i + 1, j + 2]])
    squares = np.nan_to_num((bends - 2 * t) ** 2 / 6).max(axis=0)
    within = cells.scatter.sum() / cells.weight.sum() / (1 - len(cells) / cells.rows)
    bend, noise = np.average([squares, within * cells.independent], 1, cells.weight)
    variance = np.cov(t, aweights=cells.weight, ddof=0)
    return bool(bend > max(_PLAIN_BEND * noise, _SHARP_BEND * variance))


def cells_along(cloud: Cloud, axis: int, count: int) -> Indices:
    x = cloud.folded(cloud.x)[axis]
    return cell_of(x, edges_of(x, count, cloud.counts, cloud.domain.gradings.along(axis)))


def edges_of(
    x: Floats, count: int, counts: Floats | None = None, grading: Grading | None = None
) -> Floats:
    """At equal steps of (rank + x), each from 0 to 1. They part neither ties nor fine cells."""
    x, rows = in_order_of(x, counts)
    if grading is None:
        firsts = np.flatnonzero(np.r_[True, differ(x[1:], x[:-1])])
        places = x[firsts]
    else:
        firsts, places = _fine_runs(x, rows, count, grading)
    after = np.arange(1, len(firsts))
    if len(firsts) > count:
        each = rows_from_each(firsts, rows, len(x))
        # A crowd on one value can fill only one cell, so it counts for no more.
        each = np.minimum(each, 2 * each.sum() / count)
        rank = np.r_[0, np.cumsum(each[1:] + each[:-1])]
        position = rank / rank[-1] + (places - places[0]) / np.ptp(places)
        # The odd offset keeps evenly spaced x off the edges, where rounding would decide.
        shares = (np.arange(1, count) + 1e-3 / np.pi) / count
        after = np.union1d(np.searchsorted(position, 2 * shares), _after_gulfs(places))
    return np.asarray((x[firsts[after]] + x[firsts[after] - 1]) / 2)


def _after_gulfs(places: Floats) -> Indices:
    """Gaps about as wide as all that lies between them and the middle.

    A far outlier makes them a tiny share of the range, yet a cell across one has no true place.
    """
    low, middle, high = places[np.arange(1, 4) * len(places) // 4]
    from_middle = np.abs(places - middle) + (high - low)
    return 1 + np.flatnonzero(np.diff(places) > np.minimum(from_middle[1:], from_middle[:-1]) / 2)


def _fine_runs(
    x: Floats, rows: Floats | None, count: int, grading: Grading
) -> tuple[Indices, Floats]:
    """Where each fine cell starts, and its place. One that is too full falls apart into ties."""
    firsts = grading.firsts(x)
    each, lengths = rows_from_each(firsts, rows, len(x)), np.diff(firsts, append=len(x))
    by_chance = min(16, each.sum() / 100)  # as in a small group, whose cells hold a row or two
    is_full = (each > 4 * each.sum() / count + by_chance) & differ(
        x[firsts], x[firsts + lengths - 1]
    )
    places = grading.middle(x[firsts])
    if is_full.any():
        kept = np.where(is_full, lengths, 1)
        is_apart = np.repeat(is_full, kept)
        firsts = np.repeat(firsts - (kept.cumsum() - kept), kept) + np.arange(kept.sum())
        places = np.where(is_apart, x[firsts], np.repeat(places, kept))
    is_new = np.r_[True, differ(x[firsts[1:]], x[firsts[1:] - 1])]
    return firsts[is_new], places[is_new]


def cell_of(x: Floats, edges: Floats) -> Indices:
    """`np.searchsorted(edges, x)`, mostly from a table, which is many times faster."""
    if len(x) < _TABLE // 4 or len(edges) < 2:
        return np.searchsorted(edges, x)

    def bits(values: Floats) -> Indices:
        """A positive float's bits rise like its logarithm, which spreads out a skewed x."""
        above = np.maximum(values - edges[0], 0) + (edges[1 + len(edges) // 8] - edges[0])
        return np.asarray(above.view(np.int64))

    first, last = bits(edges[[0, -1]])
    shift = (int(last - first) // _TABLE).bit_length()

    def slot(values: Floats) -> Indices:
        return np.asarray(np.minimum((bits(values) - first) >> shift, _TABLE))

    inside = np.bincount(slot(edges), minlength=_TABLE + 1)
    table, ends = np.where(inside > 1, -1, inside.cumsum() - inside), np.r_[edges, np.inf]
    cells = np.empty(len(x), dtype=np.intp)
    for rows in blocks(len(x)):
        found = table[slot(x[rows])]
        found += x[rows] > ends[found]
        among_edges = np.flatnonzero(found < 0)
        found[among_edges] = np.searchsorted(edges, x[rows][among_edges])
        cells[rows] = found
    return cells
