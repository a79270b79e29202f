"""The table of cells: what the engine sums in each, and the rows that then stand for it."""

from collections.abc import Sequence

import narwhals.stable.v2 as nw
import numpy as np

from nwplot.api.lazy.engine import Fetched, Lazy, fetch, graded, with_summary
from nwplot.arrays import Floats, Indices
from nwplot.stats.grading import Grading

_ALONG_T = Grading(centre=0, knee=3, step=0.1)  # in local sds: 0.3 wide in the middle, 0.6 at 3
_EVEN_CELLS = 8192  # a cell of x with k times their share of the rows is cut k times as finely
_FINEST = 16
_GOLDEN = 0.6180339887


def reduced(frame: Lazy, x: Sequence[str], t_ends: Floats | None, rows: int) -> Fetched:
    """Counted rows like the frame's, with each x moved to the mean of its cell.

    The frame has so many `rows` of the predictors `x`, their cells as x0_cell and so on, t, and
    perhaps weights, counts and group. `t_ends` is the range of t, or None if t holds labels.
    """
    names = frame.collect_schema().names()
    measured = [*x, *([] if t_ends is None else ["t"])]
    # Sums are of the distance from some row, so that a large offset costs no digits.
    origin = {name: values[0] for name, values in fetch(frame.select(measured).head(1)).items()}
    keys = [*(f"{name}_cell" for name in x), *(["group"] if "group" in names else [])]
    counts = nw.col("counts") if "counts" in names else nw.col("x0_cell") * 0 + 1
    mass = counts * nw.col("weights") if "weights" in names else counts
    sums = {"count_sum": counts, "mass_sum": mass}
    sums |= {f"{name}_sum": (nw.col(name) - origin[name]) * mass for name in x}
    ends = {
        f"{name}_{end}": getattr(nw.col(name), end)() for name in measured for end in ("min", "max")
    }
    if t_ends is None:
        keys.append("t")
    else:
        frame = _with_cells_of_t(frame, keys, origin["t"], t_ends, rows)
        keys.append("t_cell")
        sums |= {"t_sum": nw.col("offset") * mass, "square_sum": nw.col("offset") ** 2 * mass}
        ends["centre"] = nw.col("centre").min()
    if "weights" in names:  # rows of unlike weight say less than their average would
        frame = frame.with_columns(weight_cell=nw.col("weights").log(4).floor())
        keys.append("weight_cell")
        sums["weight_square_sum"] = mass * (nw.col("weights") / 4.0 ** nw.col("weight_cell"))
    table = fetch(frame.with_columns(**sums).group_by(keys).agg(nw.col(*sums).sum(), **ends))
    return _split(_rows(_in_order(table, keys), x, origin), table, origin.get("t"))


def _with_cells_of_t(
    frame: Lazy, keys: Sequence[str], origin: float, ends: Floats, rows: int
) -> Lazy:
    """They follow t's centre and spread in each cell of x, however small the noise is."""
    t, offset = nw.col("t"), nw.col("offset")
    frame = frame.with_columns(offset=t - origin)
    frame = with_summary(frame, keys, centre=offset.mean(), spread=offset.std(), rows=nw.len())
    frame = frame.with_columns(offset=offset - nw.col("centre"))
    # The slack stands in where the spread is 0, or is unknown because a cell has one row.
    spread = nw.col("spread").fill_nan(None).fill_null(0) + 1e-12 * (float(np.ptp(ends)) or 1)
    # Each cell of x has its edges elsewhere, or they would show as ripples in p(t|x).
    shift = nw.col("x0_cell") * _GOLDEN
    # A cell with many of the rows, as on a tied x, has no neighbours to fill in between its own.
    fineness = (nw.col("rows") * (_EVEN_CELLS / rows)).clip(1, _FINEST)
    u = graded(_ALONG_T, offset / spread) * fineness + shift - shift.floor()
    return frame.with_columns(t_cell=cut_at(u.floor(), t, ends))


def with_crowds_split(frame: Lazy, name: str, cells_a_row: float) -> Lazy:
    """A predictor's cells that hold many times their share of the rows, cut into even pieces."""
    x, cell, low = nw.col(name), f"{name}_cell", nw.col("low")
    names = frame.collect_schema().names()
    frame = with_summary(frame, [cell], low=x.min(), high=x.max(), rows=nw.len())
    pieces = (nw.col("rows") * cells_a_row).floor() + 1
    piece = ((x - low) / (nw.col("high") - low + 1e-300) * (pieces - 0.5)).floor()
    return frame.with_columns(**{cell: nw.col(cell) + piece / pieces}).select(names)


def cut_at(cell: nw.Expr, values: nw.Expr, ends: Floats, breaks: Sequence[float] = ()) -> nw.Expr:
    """The extremes get cells of their own, so that the range and any bounds stay exact."""
    low, high = ends.tolist()
    cuts = [values > low, *(values >= place for place in (*breaks, high))]
    return sum((cut.cast(nw.Float64) for cut in cuts), cell)


def _in_order(table: Fetched, keys: Sequence[str]) -> Fetched:
    """Sorted in place, since engines give their groups in any order."""
    order = np.lexsort([np.unique(table[key], return_inverse=True)[1] for key in keys[::-1]])
    for name, values in table.items():
        table[name] = values[order]
    return table


def _rows(table: Fetched, x: Sequence[str], origin: dict[str, float]) -> Fetched:
    rows: Fetched = {name: table[name] for name in ("t", "group") if name in table}
    rows |= {"counts": table["count_sum"], "weights": table["mass_sum"] / table["count_sum"]}
    keys = [key for key in (*(f"{name}_cell" for name in x), "group") if key in table]
    changes = np.logical_or.reduce([table[key][1:] != table[key][:-1] for key in keys])
    starts: Indices = np.flatnonzero(np.r_[True, changes])
    for name in x:
        sums, masses = (np.add.reduceat(table[key], starts) for key in (f"{name}_sum", "mass_sum"))
        low = np.minimum.reduceat(table[f"{name}_min"], starts)
        high = np.maximum.reduceat(table[f"{name}_max"], starts)
        means = np.clip(sums / masses + origin[name], low, high)  # exact where x has one value
        rows[name] = np.repeat(means, np.diff(starts, append=len(changes) + 1))
    return rows


def _split(rows: Fetched, table: Fetched, origin: float | None) -> Fetched:
    """Each cell as two counted rows, with its means and variances of t and of the weights.

    With masses m₁ at mean − s √(m₂/m₁) and m₂ at mean + s √(m₁/m₂), the variance is s².
    """
    count, weight, mass = rows["counts"], rows["weights"], table["mass_sum"]
    unevenness = np.zeros(len(count))  # (s ÷ mean)² of the weights
    if "weight_cell" in table:
        unevenness = table["weight_square_sum"] / mass / (weight / 4.0 ** table["weight_cell"]) - 1
        unevenness[unevenness < 1e-9] = 0  # mere rounding
    is_varied, lower_share = unevenness > 0, np.full(len(count), 0.5)
    if origin is not None:
        offset, low, high = table["t_sum"] / mass, table["t_min"], table["t_max"]
        rows["t"] = np.clip(offset + table["centre"] + origin, low, high)
        np.divide(high - rows["t"], high - low, out=lower_share, where=high > low)
        is_varied |= high > low
    two = np.flatnonzero(is_varied)
    split = {name: np.concatenate([values, values[two]]) for name, values in rows.items()}
    lower, upper = two, slice(len(count), None)
    below = np.clip(np.rint(count[two] * lower_share[two]), 1, count[two] - 1)
    split["counts"][lower], split["counts"][upper] = below, count[two] - below
    odds = np.sqrt((count[two] - below) / below)
    # The fewer rows get the heavier weight, which keeps both above 0.
    s = np.sqrt(unevenness[two]) * np.where(odds > 1, -1, 1)
    split["weights"][lower] *= 1 - s * odds
    split["weights"][upper] *= 1 + s / odds
    if origin is not None:
        odds *= np.sqrt(split["weights"][upper] / split["weights"][lower])
        sd = np.sqrt(np.maximum(table["square_sum"] / mass - offset**2, 0))[two]
        mean, low, high = rows["t"][two], low[two], high[two]
        s = np.minimum.reduce([sd, (mean - low) / odds, (high - mean) * odds])
        split["t"][lower] = np.maximum(mean - s * odds, low)
        split["t"][upper] = np.minimum(mean + s / odds, high)
    return split
