"""`fig`: the kernels beside the conditional density, a row for each σ."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, overload

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nwplot import limits
from nwplot.arrays import Indices, shares_of_span
from nwplot.draw import labels, record
from nwplot.draw.curves import fixed_grid, refine, starting_grid
from nwplot.draw.figure_options import Fits, Layers, Look, curve_fits
from nwplot.draw.figures.scene import Scene, compose
from nwplot.draw.page.figure import Panel, Sheet, add_panel, new_sheet, set_axes
from nwplot.draw.page.layout import arrange
from nwplot.draw.page.legend import Key
from nwplot.draw.page.player import Player
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import line_look, points
from nwplot.draw.windows import Window
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

_MOST_KERNELS = 30
_HEATMAP_SHAPE = (360, 240)
_KERNEL = "k(x, xₙ)"


@overload
def fig(fits: Fit, *, sweep: Sequence[Any], **look: Any) -> Player: ...
@overload
def fig(fits: Fits, *, sigma: Sequence[float] | None = None, **look: Any) -> Figure: ...
def fig(
    fits: Any, *, sigma: Any = None, sweep: Sequence[Any] | None = None, **look: Any
) -> Figure | Player:
    """Each observation's kernel (left) and p(t|x) with its mean and spread (right).

    There is a row for each fit or, given `sigma`, for each of those bandwidths of one fit. An
    adaptive fit has no one kernel, so it is drawn at the σ of "auto". The other keywords are
    those of `plot`, from `xlim` on. With `sweep=(low, high)` it is `nwplot.sweep`.

    >>> import nwplot
    >>> fit = nwplot.fit([1, 2, 3, 4, 5, 6], [2, 3, 5, 4, 6, 8])
    >>> nwplot.fig(fit, sigma=[0.5, 2]).axes[0].get_title()
    'Kernels, σ = 0.5'
    """
    if sweep is not None:
        from nwplot.draw.figures import sweep as moving  # which imports this module

        if sigma is not None or np.shape(sweep) != (2,):
            raise OptionError("sweep", "takes two widths, in place of sigma")
        return moving.sweep(fits, *sweep, **look)
    options = Look.of(look)
    rows = _rows(curve_fits(fits, "fig"), sigma)
    scene = _scene(rows, options)
    with _sheet(len(rows), options) as sheet:
        arrange(sheet, _draw_rows(sheet, rows, scene, options), 2, scene.keys, options)
    return sheet


def frames(fits: Sequence[Fit], **look: Any) -> Iterator[Figure]:
    """`fig` of each fit in turn, with the same axes and legend, all in the same places."""
    options = Look.of(look)
    rows = [fit.transformed for fit in fits]
    scene = _scene(rows, options)
    shown = kernel_rows(rows[0].sample)
    top = _axis_top(rows[len(rows) // 2], shown, scene.frame.x)
    keys: list[Key] = []
    boxes: list[Any] = []
    for fit in rows:
        with _sheet(1, options) as sheet:
            panels = _draw_rows(sheet, [fit], scene, options, top)
            keys = keys or scene.keys
            # The colour bar's numbers change with σ, so its room is set for long ones.
            panels[1].spare = 0 if boxes else points(16)
            arrange(sheet, panels, 2, keys, options)
            boxes = boxes or [ax.get_position() for ax in sheet.axes]
            for ax, box in zip(sheet.axes, boxes, strict=True):
                ax.set_position(box)
        yield sheet


def _scene(rows: list[Fit], look: Look) -> Scene:
    layers = Layers("spread", density=look.style != "book", textbook=True, graded=False)
    if not layers.density:
        look.refuse(["cmap"], "without a heatmap")
    return compose(rows, layers, look)


def _sheet(rows: int, look: Look) -> AbstractContextManager[Sheet]:
    return new_sheet(look, (9.6, max(0.4 + 2.7 * rows, 3.7)), (3.3, 0.7 + 1.0 * rows))


def _draw_rows(
    sheet: Sheet, rows: list[Fit], scene: Scene, look: Look, top: float | None = None
) -> list[Panel]:
    """`top` is that of the kernels' axis."""
    shown = {sample: kernel_rows(sample) for sample in {fit.sample for fit in rows}}
    panels = []
    for number, fit in enumerate(rows, 1):
        left, right = (add_panel(sheet, f"row {number} {side}", look) for side in ("left", "right"))
        kernels = shown[fit.sample]
        _draw_kernels(left.ax, fit, kernels, scene, top or _axis_top(fit, kernels, scene.frame.x))
        scene.draw({right: {fit: scene.style.pen}}, _HEATMAP_SHAPE, [right])
        _label_row(left, right, fit, len(kernels), look)
        panels += [left, right]
    for panel in panels[-2:]:
        panel.ax.set_xlabel(labels.of_axes(rows[-1].sample, look)[0])
    return panels


def _rows(fits: list[Fit], sigma: Sequence[float] | None) -> list[Fit]:
    if sigma is None:
        rows = [fit.with_bandwidth("auto").transformed if fit.is_adaptive else fit for fit in fits]
        if not any(fit.is_fitted for fit in rows):
            raise NwplotError(f"no group has the data to choose σ; give {spelled('sigma')}")
        return [fit for fit in rows if fit.is_fitted]
    sigmas = [sigma] if np.ndim(sigma) == 0 else list(sigma)
    if len(fits) > 1 or not sigmas:
        raise NwplotError("give fig one fit and at least one sigma, or several fits and no sigma")
    limits.SIGMAS.check(len(sigmas), f"a figure of {len(sigmas)} rows")
    return [fits[0].with_bandwidth(value, "page").transformed for value in sigmas]


def _label_row(left: Panel, right: Panel, fit: Fit, kernels: int, look: Look) -> None:
    sample = fit.sample
    group = f"{labels.group_title(sample)}: " if sample.group is not None else ""
    which = f"{kernels} of {len(sample):,} kernels" if kernels < len(sample) else "Kernels"
    left.ax.set_title(f"{group}{which}, σ = {labels.sigma(fit)}")
    right.ax.set_title(f"{labels.DENSITY}, {labels.of_bandwidth(fit, with_sigma_t=True)}")
    right.ax.set_ylabel(labels.of_axes(sample, look)[1])


def kernel_rows(sample: Sample) -> Indices:
    """Every row, or 30 evenly spaced in rank, in the order of x."""
    low, high = sample.x_limits[0]
    x = shares_of_span(sample.x[:, 0], low, high - low)
    ranks = np.linspace(0, len(x) - 1, min(len(x), _MOST_KERNELS)).round().astype(np.intp)
    ordered = np.sort(x)
    # Only the rows tied at those ranks need a full ordering, which makes row order irrelevant.
    tied = np.flatnonzero(np.isin(x, ordered[ranks]))
    tied = tied[np.lexsort((x[tied] if sample.weights is None else sample.weights[tied], x[tied]))]
    among_ties = ranks - np.searchsorted(ordered, ordered[ranks])
    rows: Indices = tied[np.searchsorted(x[tied], ordered[ranks]) + among_ties]
    return rows


def _draw_kernels(ax: Axes, fit: Fit, rows: Indices, scene: Scene, top: float) -> None:
    window, style, ruler = scene.frame.x, scene.style, scene.frame.rulers[0]
    set_axes(ax, (window, (-0.06 * top, 1.05 * top)), (ruler, Ruler(Scale())))
    centres, sigma = fit.sample.x[rows, 0], fit.sigmas[0]
    landmarks = (centres[:, None] + sigma * np.arange(-3, 4)).ravel()
    start = starting_grid(window, np.inf, landmarks)
    at, weights = refine(lambda at: fit.kernel(at, rows), start, top, len(fit.sample))
    fixed = np.searchsorted(at, fixed_grid(window))
    at, centres = ruler.place(at), ruler.place(centres)
    width = 1.3 if len(rows) <= 12 else 0.9
    for i, curve in enumerate(weights.T):
        colour = style.kernel_colours[i % len(style.kernel_colours)]
        line = Line2D(at, curve, **line_look(colour, width, zorder=2))
        record.note_heights(ax, f"kernel {i + 1}", ax.add_line(line), at[fixed], curve[fixed])
    # A tick on the floor shows whose curve it is.
    colours = np.resize(style.kernel_colours, len(rows)).tolist()
    ax.vlines(centres, -0.06 * top, -0.02 * top, colors=colours, linewidth=points(width))
    record.ledger(ax).axes = "x", "k"
    ax.set_ylabel(f"{_KERNEL}, tallest cut off" if weights.max() > 1.05 * top else _KERNEL)


def _axis_top(fit: Fit, rows: Indices, window: Window) -> float:
    """1, unless the kernels are low; then those of a few lone points may run off the top."""
    if len(fit.sample) <= _MOST_KERNELS:
        return 1.0
    heights = np.diagonal(fit.kernel(fit.sample.x[rows, 0].clip(*window), rows))
    return float(min(1.0, max(3 * np.median(heights), 1.5 * np.quantile(heights, 0.85)))) or 1.0
