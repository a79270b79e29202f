"""Rows pooled into cells that are narrow both where rows are many and where they are few."""

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.leave_one_out import Merged, compacted
from nwplot.stats.sums.cloud import Cloud, blocks, differ

_TABLE = 1 << 17


def pooled(cloud: Cloud, count: int) -> Merged:
    """At most `count` cells along each predictor, in order of x. Tied rows stay together."""
    label, *others = (cell_of(x, edges_of(x, count, cloud.counts)) for x in cloud.x)
    for cells in others:
        label = compacted(label * count + cells)
    return Merged.of_labels(cloud, label)


def edges_of(x: Floats, count: int, counts: Floats | None = None) -> Floats:
    """Between the distinct values, at equal steps of (their rank + their x), each from 0 to 1."""
    order = None if counts is None else np.argsort(x)
    x = np.sort(x) if order is None else x[order]
    rows = None if counts is None else counts[order]
    # Values that are farther apart than the largest one's last bits need no closer look.
    largest = max(-x[0], x[-1])
    if len(x) > 1 and not differ(largest + np.diff(x).min(), largest):
        firsts = np.flatnonzero(np.r_[True, differ(x[1:], x[:-1])])
        rows = np.diff(firsts, append=len(x)) if rows is None else np.add.reduceat(rows, firsts)
        x = x[firsts]
    if len(x) <= count:
        return (x[1:] + x[:-1]) / 2
    if rows is None:
        position = np.linspace(x[0], x[-1], len(x))
    else:
        # A crowd on one value can fill only one cell, so it counts for no more.
        rows = np.minimum(rows, 2 * rows.sum() / count)
        rank = np.r_[0, np.cumsum(rows[1:] + rows[:-1])]
        position = x[0] + rank / rank[-1] * (x[-1] - x[0])
    position += x
    # The odd offset keeps evenly spaced x off the edges, where rounding would decide.
    shares = (np.arange(1, count) + 1e-3 / np.pi) / count
    after = np.unique(np.searchsorted(position, 2 * (x[0] + shares * (x[-1] - x[0]))))
    after = after[(after > 0) & (after < len(x))]
    return np.asarray((x[after] + x[after - 1]) / 2)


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
