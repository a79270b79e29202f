"""`sweep`: `fig` as σ moves, above the leave-one-out error."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nwplot.arrays import Floats
from nwplot.draw import labels, windows
from nwplot.draw.figure_options import Look, curve_fits
from nwplot.draw.figures.criterion import Decades
from nwplot.draw.figures.fig import frames
from nwplot.draw.marks.points import marker_look
from nwplot.draw.page.figure import add_panel, new_sheet, set_axes
from nwplot.draw.page.layout import arrange
from nwplot.draw.page.legend import Key
from nwplot.draw.page.player import Player, Still, pixels
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import distinct_pens, line_look, points, swatch
from nwplot.draw.windows import Window
from nwplot.errors import NwplotError, OptionError
from nwplot.progress import progress
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

_FRAMES = 31
_DPI = 120
_CHART_HEIGHT = 0.22  # of the width


def sweep(fit: Fit, low: Any, high: Any, *, sigma_t: float | str = "page", **look: Any) -> Player:
    """`fig` at bandwidths from `low` to `high`, to save as a page with a slider or an animation.

    The other keywords are those of `fig`. The result shows in a notebook, and has `save(path)`.
    """
    look = {"dpi": _DPI} | look
    options = Look.of(look)
    if len(listed := curve_fits(fit, "sweep")) > 1:
        raise NwplotError("sweep takes one fit")
    low, high = (_width(listed[0], end) for end in (low, high))
    if not low < high:
        raise OptionError("sweep", "must go from a low sigma to a higher one")
    fits = [listed[0].with_bandwidth(sigma, sigma_t) for sigma in np.geomspace(low, high, _FRAMES)]
    with progress("drawing", 2 * _FRAMES) as advance:
        for each in fits:
            _error(each)
            advance(1)
        best = _sharpen_minimum(fits, sigma_t)
        images = []
        for figure in frames(fits, **look):
            images.append(pixels(figure))
            advance(1)
    logs = np.log10([each.sigmas[0] for each in fits])
    size = figure.get_figwidth(), max(_CHART_HEIGHT * figure.get_figwidth(), 1.7)
    chart = _error_chart(fits, logs, best, Look(dpi=options.dpi, size=size))
    places = chart.axes[0].transData.transform(np.c_[logs, logs])[:, 0] / chart.bbox.width
    captions = [f"σ = {labels.sigma(f)}, leave-one-out error {_error(f):.4g}" for f in fits]
    sample, box = fits[0].sample, chart.axes[0].get_position()
    return Player(
        title=options.title or f"{sample.t_name} against {sample.x_names[0]}",
        frames=list(map(Still, images, captions, places.tolist())),
        best=best,
        chart=pixels(chart),
        cursor=(1 - box.y1, 1 - box.y0),
    )


def _width(fit: Fit, typed: Any) -> float:
    try:
        width = fit.sample.x_scales[0].parse_width(typed)
    except (TypeError, ValueError):
        width = np.nan
    if not 0 < width < np.inf:
        raise OptionError("sweep", f"takes two positive widths along x, not {typed!r}")
    return width


def _error(fit: Fit) -> float:
    return float(np.nan_to_num(fit.diagnostics.loo_mse, nan=np.inf, posinf=np.inf))


def _sharpen_minimum(fits: list[Fit], sigma_t: float | str) -> int:
    """The number of the frame with the least error, which moves to the minimum beside it."""
    best = int(np.argmin([_error(fit) for fit in fits]))
    if 0 < best < len(fits) - 1:
        between = np.geomspace(fits[best - 1].sigmas[0], fits[best + 1].sigmas[0], 17)[4:-4]
        fits[best] = min((fits[0].with_bandwidth(s, sigma_t) for s in between), key=_error)
    return best


def _error_chart(fits: list[Fit], logs: Floats, best: int, look: Look) -> Figure:
    errors, [pen] = np.array([fit.diagnostics.loo_mse for fit in fits]), distinct_pens(1)
    if not np.isfinite(errors).any():
        raise NwplotError("a sweep needs two or more rows, to leave one out")
    assert look.size is not None
    size = look.size[0], look.size[1]
    with new_sheet(look, size, size) as sheet:
        panel = add_panel(sheet, "error", look)
        x = windows.framed(Window(logs[0], logs[-1]), 0.01)
        y = windows.framed(windows.extent(errors[np.isfinite(errors)]), 0.15)
        set_axes(panel.ax, (x, y), (Ruler(Decades(fits[0].sample.x_scales[0])), Ruler(Scale())))
        dot: dict[str, Any] = marker_look(pen, 1) | {"markersize": points(8)}
        panel.ax.add_line(Line2D(logs, errors, **line_look(pen.mean, 1.6)))
        panel.ax.add_line(Line2D([logs[best]], [errors[best]], **dot))
        panel.ax.set(title="Leave-one-out mean squared error", xlabel="σ")
        where = "" if 0 < best < len(fits) - 1 else " in this range"
        key: Key = {f"best{where}: σ = {labels.sigma(fits[best])}": swatch(dot)}
        arrange(sheet, [panel], 1, [key], look)
    return sheet
