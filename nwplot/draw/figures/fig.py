"""`fig`: the kernels beside the conditional density, a row for each σ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nwplot import limits
from nwplot.arrays import Indices
from nwplot.draw import labels, record
from nwplot.draw.curves import Layers, fixed_grid, refine, starting_grid
from nwplot.draw.figures.scene import Scene, compose
from nwplot.draw.marks.lines import line_look
from nwplot.draw.options import Look, axis_labels, curve_fits, group_title
from nwplot.draw.page.figure import Panel, add_panel, new_sheet, set_axes
from nwplot.draw.page.layout import arrange
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import Style, points, style_of
from nwplot.draw.windows import Window
from nwplot.errors import NwplotError
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

_X_MARGIN = 0.1
_HEATMAP_SHAPE = (360, 240)
_KERNEL = "k(x, xₙ)"


def fig(fits: Fit | Sequence[Fit], *, sigma: Sequence[float] | None = None, **look: Any) -> Figure:
    """Each observation's kernel (left) and p(t|x) with its mean and spread (right).

    There is a row for each fit or, given `sigma`, for each of those bandwidths of one fit.
    The other keywords are those of `nwplot.draw.options.Look`.
    """
    options = Look(**look)
    rows = _rows(curve_fits(fits, "fig"), sigma)
    layers = Layers("spread", density=style_of(options).heatmap, graded=False)
    if not layers.density:
        options.refuse(["cmap"], "without a heatmap")
    size = 9.6, max(0.4 + 2.7 * len(rows), 3.7)
    with new_sheet(options, size, (3.3, 0.7 + 1.0 * len(rows))) as sheet:
        scene = compose(rows, layers, options, _X_MARGIN)
        shown = {sample: chosen_rows(sample) for sample in {fit.sample for fit in rows}}
        panels = []
        for number, fit in enumerate(rows, 1):
            left, right = (
                add_panel(sheet, f"row {number} {side}", options) for side in ("left", "right")
            )
            cut = draw_kernels(left.ax, fit, shown[fit.sample], scene.frame.x, scene.style)
            left.ax.set_ylabel(_KERNEL + ", tallest cut off" * cut)
            _draw_density(right, fit, scene)
            _label_row(left, right, fit, len(shown[fit.sample]), options)
            panels += [left, right]
        for panel in panels[-2:]:
            panel.ax.set_xlabel(axis_labels(rows[-1].sample, options)[0])
        arrange(sheet, panels, 2, scene.keys, options)
    return sheet


def _rows(fits: list[Fit], sigma: Sequence[float] | None) -> list[Fit]:
    if sigma is None:
        return fits
    sigmas = [sigma] if np.ndim(sigma) == 0 else list(sigma)
    if len(fits) > 1 or not sigmas:
        raise NwplotError("give fig one fit and at least one sigma, or several fits and no sigma")
    limits.SIGMAS.check(len(sigmas), f"a figure of {len(sigmas)} rows")
    return [fits[0].with_bandwidth(value, "page") for value in sigmas]


def _draw_density(panel: Panel, fit: Fit, scene: Scene) -> None:
    if scene.layers.density:
        scene.draw_heatmaps({fit: panel}, [panel], _HEATMAP_SHAPE)
    scene.draw(panel.ax, {fit: scene.style.pen})


def _label_row(left: Panel, right: Panel, fit: Fit, kernels: int, look: Look) -> None:
    sample = fit.sample
    group = f"{group_title(sample)}: " if sample.group is not None else ""
    which = f"{kernels} of {len(sample):,} kernels" if kernels < len(sample) else "Kernels"
    left.ax.set_title(f"{group}{which}, σ = {labels.sigma(fit)}")
    right.ax.set_title(f"{labels.DENSITY}, {labels.bandwidth(fit, with_sigma_t=True)}")
    right.ax.set_ylabel(axis_labels(sample, look)[1])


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
    start = starting_grid(window, np.inf, landmarks)
    top = _axis_top(fit, rows, window)
    at, weights = refine(lambda at: fit.kernel(at, rows), start, top, len(fit.sample))
    fixed = np.searchsorted(at, fixed_grid(window))
    width = 1.3 if len(rows) <= 12 else 0.9
    for i, curve in enumerate(weights.T):
        colour = style.kernel_colours[i % len(style.kernel_colours)]
        line = Line2D(at, curve, **line_look(colour, width, zorder=2))
        record.note_heights(ax, f"kernel {i + 1}", ax.add_line(line), at[fixed], curve[fixed])
    # A tick on the floor shows whose curve it is.
    colours = np.resize(style.kernel_colours, len(rows)).tolist()
    ax.vlines(centres, -0.06 * top, -0.02 * top, colors=colours, linewidth=points(width))
    set_axes(
        ax,
        (window, (-0.06 * top, 1.05 * top)),
        (Ruler.native(fit.sample.x_scales[0]), Ruler(Scale())),
    )
    record.ledger(ax).axes = "x", "k"
    return bool(weights.max() > 1.05 * top)


def _axis_top(fit: Fit, rows: Indices, window: Window) -> float:
    """1, unless the kernels are low; then those of a few lone points may run off the top."""
    if len(fit.sample) <= MOST_KERNELS:
        return 1.0
    heights = np.diagonal(fit.kernel(fit.sample.x[rows, 0].clip(*window), rows))
    return float(min(1.0, max(3 * np.median(heights), 1.5 * np.quantile(heights, 0.85)))) or 1.0
