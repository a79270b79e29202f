"""`surface`: the data beside the estimate, over two predictors."""

from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from nwplot.draw import labels, record, windows
from nwplot.draw.figure_options import Look, held_values, limits_on
from nwplot.draw.grids import Box, Grid, binned, edge_spots, estimate_grid, gridded
from nwplot.draw.marks.points import MOST_MARKERS, outlier_key
from nwplot.draw.marks.surfaces import VIEWS, View
from nwplot.draw.page.figure import add_colour_bar, add_panel, new_sheet
from nwplot.draw.page.layout import arrange
from nwplot.draw.page.legend import Key
from nwplot.draw.style import MUTED, points, style_of
from nwplot.draw.windows import Window
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.stats.fit import Fit


def surface(
    fit: Fit,
    *,
    view: str = "3d",
    hold: Mapping[str, Any] | None = None,
    equal: bool = False,
    **look: Any,
) -> Figure:
    """The data (left) and E[t|x] (right) over the first two predictors, on one t scale.

    `view` is "3d" or "contour". Further predictors are held at their medians, or at the values in
    `hold` (numbers, or dates for a date column). `equal` gives both predictors one scale. The
    other keywords are those of `plot`, from `xlim` on; its x is the first predictor.

    >>> import nwplot
    >>> fit = nwplot.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 2], sigma=0.5)
    >>> nwplot.surface(fit, view="contour").axes[0].get_title()
    '4 observations'
    """
    options = Look.of(look)
    _check(fit, view, options)
    fit, sample, kind = fit.transformed, fit.sample, VIEWS[view]
    held = held_values(sample, hold)
    x_label, t_label = labels.of_axes(sample, options)
    x = windows.predictor_window([fit], 0, options.xlim, kind.margin)
    y = windows.predictor_window([fit], 1, None, kind.margin)
    grid = estimate_grid(fit, x, y, held, kind.side)
    if np.isnan(grid.shown).all():
        log.warning("the surface is blank, as %s", _why_blank(sample, x, held))
    box = Box(x, y, _t_window(sample, grid, options), (*sample.x_scales[:2], sample.t_scale))
    colours = _colours(box.t, options)
    with new_sheet(options, (10.0, 4.3), kind.tight_size) as sheet:
        panels = [
            add_panel(sheet, name, options, projection=kind.projection)
            for name in ("data", "estimate")
        ]
        left, right = (kind(panel, box, colours, equal) for panel in panels)
        key = _draw_data(left, sample, options) | _draw_estimate(right, grid)
        right.ax.set_title(_estimate_title(fit, held))
        for each in (left, right):
            each.label(x_label, sample.x_scales[1].label(sample.x_names[1]), t_label)
        add_colour_bar(panels[1], colours, t_label, _overflow(sample, box.t), sample.t_scale)
        record.ledger(right.ax).options.update({"view": view, "colour map": colours.cmap.name})
        arrange(sheet, panels, 2, [key], options)
        for each in (left, right):
            each.finish()
    return sheet


def _check(fit: Fit, view: str, look: Look) -> None:
    if not isinstance(fit, Fit):
        raise NwplotError("surface takes one fit, made by nwplot.fit(x, t)")
    if fit.sample.predictors < 2:
        raise NwplotError("surface needs two or more predictors; for one, use plot")
    if view not in VIEWS:
        raise OptionError("view", f"must be one of {', '.join(VIEWS)}, not {view!r}")
    if look.style == "book":
        raise OptionError("style", "book has no effect on a surface; leave it out")
    look.refuse(["colors"], f"on a surface, which takes {spelled('cmap')}")
    if not fit.is_fitted:
        raise NwplotError(f"{labels.group_title(fit.sample)} has too few rows for a surface")


def _t_window(sample: Sample, grid: Grid, look: Look) -> Window:
    if look.tlim:
        return windows.drawable(limits_on(sample.t_scale, "tlim", look.tlim))
    columns = windows.t_columns([sample], None)
    data = windows.fenced(columns, windows.middle(columns, 0.02))[0]
    reach = 0.5 if data == sample.t_limits else 0
    heights = grid.shown[np.isfinite(grid.shown)].clip(*data.padded(reach * data.span))
    return windows.framed(windows.extent(np.append(heights, data)), 0)


def _colours(window: Window, look: Look) -> ScalarMappable:
    # White means blank here, so the default is a map that never reaches it.
    plain = look.cmap is None and look.style == "default"
    cmap = mpl.colormaps["viridis"] if plain else style_of(look).cmap
    return ScalarMappable(Normalize(*window), cmap)


def _overflow(sample: Sample, window: Window) -> str:
    below, above = sample.t_limits[0] < window.low, sample.t_limits[1] > window.high
    return ("neither", "min", "max", "both")[below + 2 * above]


def _draw_data(view: View, sample: Sample, look: Look) -> Key:
    box, many = view.box, len(sample) > MOST_MARKERS
    covered = box.covers(sample)
    inside = covered & box.t.holds(sample.t)
    if many:
        view.cells("binned observations", binned(sample, box))
    elif grid := gridded(sample, box):
        view.cells("observations", grid)
    else:
        view.markers("observations", np.column_stack([sample.x[inside, :2], sample.t[inside]]))
    count = labels.counted(sample.size, "observation")
    view.ax.set_title(f"{count}, averaged in cells" if many else count)
    # What the user's own limits leave out is not an outlier.
    out = ~inside
    if look.xlim:
        out &= box.x.holds(sample.x[:, 0])
    if look.tlim:
        out &= box.t.holds(sample.t)
    if out.any():
        view.markers("outliers", edge_spots(sample, out, box), "^")
    return outlier_key(int(out.sum() if sample.counts is None else sample.counts[out].sum()))


def _draw_estimate(view: View, grid: Grid) -> Key:
    view.estimate(grid)
    blank = np.isnan(grid.shown)
    empty = Patch(facecolor="white", edgecolor=MUTED, linewidth=points(0.7))
    return {"blank: almost no data nearby": empty} if blank.any() else {}


def _why_blank(sample: Sample, x: Window, held: dict[int, float]) -> str:
    for i, shown in ({0: x} | {i: Window(value, value) for i, value in held.items()}).items():
        low, high = sample.x_limits[i]
        if shown.high < low or shown.low > high:
            remedy = "hold it" if i else "set xlim"
            ends = f"{_spelled(sample, i, low)} to {_spelled(sample, i, high)}"
            return f"{sample.x_names[i]} only runs from {ends}; {remedy} within that range"
    return "no data lie near it; try a larger sigma" + (" or other held values" if held else "")


def _spelled(sample: Sample, predictor: int, value: float) -> str:
    return labels.value(value, sample.x_scales[predictor])


def _estimate_title(fit: Fit, held: dict[int, float]) -> str:
    sample = fit.sample
    title = labels.of_mean(sample).capitalize()
    if not fit.is_adaptive:
        title += f" {labels.MEAN}" if title == "Mean" else ""
        title += f", {labels.of_bandwidth(fit)}"
    values = [f"{sample.x_names[i]} = {_spelled(sample, i, value)}" for i, value in held.items()]
    return f"{title}\nholding {', '.join(values)}" if values else title
