"""The weight k(x, xₙ) that each observation has along x."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from nwplot.arrays import Indices
from nwplot.draw import record, tracing
from nwplot.draw.sheet import set_axes
from nwplot.draw.strokes import line_look
from nwplot.draw.styles import Style
from nwplot.draw.theme import points
from nwplot.draw.windows import Window
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

MOST_KERNELS = 30


def chosen_rows(sample: Sample) -> Indices:
    """Every row, or 30 evenly spaced in rank, in the order of x."""
    x = sample.x[:, 0]
    ranks = np.linspace(0, len(x) - 1, min(len(x), MOST_KERNELS)).round().astype(np.intp)
    ordered = np.sort(x)
    # Only the rows tied at those ranks need a full ordering, which makes row order irrelevant.
    tied = np.flatnonzero(np.isin(x, ordered[ranks]))
    tied = tied[np.lexsort((x[tied] if sample.weights is None else sample.weights[tied], x[tied]))]
    among_ties = ranks - np.searchsorted(ordered, ordered[ranks])
    rows: Indices = tied[np.searchsorted(x[tied], ordered[ranks]) + among_ties]
    return rows


def draw_kernels(ax: Axes, fit: Fit, rows: Indices, window: Window, style: Style) -> bool:
    """Returns whether any of the kernels runs off the top."""
    centres, sigma = fit.sample.x[rows, 0], fit.sigmas[0]
    landmarks = (centres[:, None] + sigma * np.arange(-3, 4)).ravel()
    start = tracing.starting_grid(window, np.inf, landmarks)
    top = _axis_top(fit, rows, window)
    at, weights = tracing.refine(lambda at: fit.kernel(at, rows), start, top, len(fit.sample))
    fixed = np.searchsorted(at, tracing.fixed_grid(window))
    width = 1.3 if len(rows) <= 12 else 0.9
    for i, curve in enumerate(weights.T):
        colour = style.kernel_colours[i % len(style.kernel_colours)]
        line = Line2D(at, curve, **line_look(colour, width, zorder=2))
        record.note_heights(ax, f"kernel {i + 1}", ax.add_line(line), at[fixed], curve[fixed])
    # A tick on the floor shows whose curve it is.
    colours = np.resize(style.kernel_colours, len(rows)).tolist()
    ax.vlines(centres, -0.06 * top, -0.02 * top, colors=colours, linewidth=points(width))
    set_axes(ax, (window, (-0.06 * top, 1.05 * top)), (fit.sample.x_is_time[0], False))
    record.ledger(ax).axes = "x", "k"
    return bool(weights.max() > 1.05 * top)


def _axis_top(fit: Fit, rows: Indices, window: Window) -> float:
    """1, unless the kernels are low; then those of a few lone points may run off the top."""
    if len(fit.sample) <= MOST_KERNELS:
        return 1.0
    heights = np.diagonal(fit.kernel(fit.sample.x[rows, 0].clip(*window), rows))
    return float(min(1.0, max(3 * np.median(heights), 1.5 * np.quantile(heights, 0.85)))) or 1.0
