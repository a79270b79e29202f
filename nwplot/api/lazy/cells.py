"""The table of cells: what the engine sums in each, and the rows that then stand for it."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from nwplot.api.lazy.ruler import fetch
from nwplot.arrays import Floats

Table = dict[str, Any]


def reduced(frame: nw.LazyFrame[Any], x: Sequence[str], cells: dict[str, nw.Expr]) -> Table:
    """Counted rows like the frame's, whose x is rounded to its cell's mean.

    The frame has the columns `x` and t, and perhaps weights, counts and group. `cells` numbers the
    cells of each of x, and of t unless it holds labels. They keep t's mean and variance.
    """
    names = frame.collect_schema().names()
    counts = nw.col("counts") if "counts" in names else nw.col(x[0]) * 0 + 1
    mass = counts * nw.col("weights") if "weights" in names else counts
    keys = {f"{name}_cell": cell for name, cell in cells.items()}
    keys |= {name: nw.col(name) for name in ("t", "group") if name in names and name not in cells}
    sums = {"count_sum": counts, "mass_sum": mass}
    measured = [name for name in cells if name != "weights"]
    # Sums are of the distance from a typical value, so that a large offset costs no digits.
    origin = {name: values[0] for name, values in fetch(frame.head(1).select(measured)).items()}
    sums |= {f"{name}_sum": (nw.col(name) - origin[name]) * mass for name in measured}
    if "t" in cells:
        sums["square_sum"] = (nw.col("t") - origin["t"]) ** 2 * mass
    ends = {f"{name}_low": nw.col(name).min() for name in measured}
    ends |= {f"{name}_high": nw.col(name).max() for name in measured}
    table = fetch(
        frame.with_columns(**keys, **sums).group_by(*keys).agg(nw.col(*sums).sum(), **ends)
    )
    # Engines give their groups in any order.
    order = np.lexsort([np.unique(table[key], return_inverse=True)[1] for key in [*keys][::-1]])
    table = {name: values[order] for name, values in table.items()}
    rows: Table = {name: table[name] for name in ("t", "group") if name in keys}
    rows |= {"counts": table["count_sum"]}
    if "weights" in names:
        rows["weights"] = table["mass_sum"] / table["count_sum"]
    changes = [table[f"{name}_cell"][1:] != table[f"{name}_cell"][:-1] for name in x]
    starts = np.flatnonzero(np.r_[True, np.logical_or.reduce(changes)])
    for name in x:
        means = _means(table, name, origin[name], starts)
        rows[name] = np.repeat(means, np.diff(starts, append=len(order)))
    return _split(rows, table, origin["t"]) if "t" in cells else rows


def _means(table: Table, name: str, origin: float, starts: Any) -> Floats:
    """The mean in each run of cells; exactly its value, if the run has only one."""
    sums, masses = (np.add.reduceat(table[key], starts) for key in (f"{name}_sum", "mass_sum"))
    low = np.minimum.reduceat(table[f"{name}_low"], starts)
    high = np.maximum.reduceat(table[f"{name}_high"], starts)
    return np.asarray(np.clip(sums / masses + origin, low, high))


def _split(rows: Table, table: Table, origin: float) -> Table:
    """Each cell as two values of t within its range, which have its mean and variance."""
    low, high, count = table["t_low"], table["t_high"], rows["counts"]
    mean = _means(table, "t", origin, np.arange(len(count)))
    sd = np.sqrt(np.maximum(table["square_sum"] / table["mass_sum"] - (mean - origin) ** 2, 0))
    two = np.flatnonzero(high > low)
    low, high, count, centre = low[two], high[two], count[two], mean[two]
    # With n₁ rows at mean − s √(n₂/n₁) and n₂ at mean + s √(n₁/n₂), the variance is s².
    below = np.clip(np.rint(count * (high - centre) / (high - low)), 1, count - 1)
    odds = np.sqrt((count - below) / below)
    s = np.minimum.reduce([sd[two], (centre - low) / odds, (high - centre) * odds])
    split = {name: np.concatenate([values, values[two]]) for name, values in rows.items()}
    split["t"] = np.concatenate([mean, np.minimum(centre + s / odds, high)])
    split["t"][two] = np.maximum(centre - s * odds, low)
    split["counts"][two], split["counts"][len(mean) :] = below, count - below
    return split
