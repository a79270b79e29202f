"""What a bandwidth rule minimises, against σ."""

import math
from collections.abc import Sequence
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from nwplot.arrays import Floats
from nwplot.draw import record, ticks, windows, wording
from nwplot.draw.arguments import fit_list, group_title
from nwplot.draw.layout import arrange
from nwplot.draw.legend import Key
from nwplot.draw.look import Look, LookOptions
from nwplot.draw.observations import marker_look
from nwplot.draw.sheet import add_panel, new_sheet
from nwplot.draw.strokes import line_look, swatch
from nwplot.draw.styles import Pen, distinct_pens
from nwplot.draw.theme import points
from nwplot.draw.windows import Window
from nwplot.errors import NwplotError
from nwplot.stats.model import Fit

Curve = tuple[Floats, Floats]
_MOST_COLUMNS = 4


def criterion_figure(fits: Sequence[Fit], **look: Unpack[LookOptions]) -> Figure:
    """A panel for each criterion and predictor, with a curve and a dot for each fit.

    `xlim` and `xlabel` are for σ; `tlim` and `tlabel` are for the criterion.
    """
    options = Look(**look)
    options.refuse(["cmap", "style"], "on the criterion curve")
    if options.xlim and options.xlim[0] <= 0:
        raise NwplotError("xlim must be above 0 here, as σ is on a logarithmic axis")
    listed = fit_list(fits, "criterion_figure")
    criteria = {fit: fit.criterion() for fit in listed}
    pens = dict(zip(listed, distinct_pens(len(listed)), strict=True))
    names = dict.fromkeys(criterion.name for criterion in criteria.values())
    predictors = listed[0].sample.predictors
    slots = [(name, predictor) for name in names for predictor in range(predictors)]
    columns = min(predictors if predictors > 1 else len(slots), _MOST_COLUMNS)
    size = (1 + 4 * columns, 0.4 + 3.2 * math.ceil(len(slots) / columns))
    with new_sheet(options, size if len(slots) > 1 else (6.4, 4.0)) as sheet:
        panels = [add_panel(sheet, f"panel {i + 1}", options) for i in range(len(slots))]
        key: Key = {}
        for panel, (name, predictor) in zip(panels, slots, strict=True):
            curves = {f: c.curves[predictor] for f, c in criteria.items() if c.name == name}
            frame = _set_frame(panel.ax, curves, predictor, options)
            for fit, curve in curves.items():
                key |= _draw_curve(panel.ax, fit, curve, pens[fit], fit.sigmas[predictor], frame)
            _label(panel.ax, listed[0], predictor, name, options)
        arrange(sheet, panels, columns, [key], options)
    return sheet


def _set_frame(ax: Axes, curves: dict[Fit, Curve], predictor: int, look: Look) -> Window:
    """Set both axes, and return the window of σ."""
    chosen = np.array([fit.sigmas[predictor] for fit in curves])
    searched = windows.extent(np.concatenate([chosen, *(sigmas for sigmas, _ in curves.values())]))
    x = windows.given(look.xlim) if look.xlim else Window(searched.low / 1.15, searched.high * 1.15)
    valleys = [_valley(curve, sigma) for curve, sigma in zip(curves.values(), chosen, strict=True)]
    t = windows.given(look.tlim) if look.tlim else windows.framed(windows.hull(valleys), 0.06)
    ax.set(xscale="log", xlim=x, ylim=t)
    ticks.set_ticks(ax.yaxis)
    decades = np.log10(x.high / x.low)
    between = (1, 2, 5) if decades < 2.5 else (1, 3) if decades < 4 else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=between, numticks=8))
    ax.xaxis.set_major_formatter(FuncFormatter(_short))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.grid()
    return x


def _short(sigma: float, _position: int) -> str:
    return f"{sigma:g}" if 1e-3 <= sigma < 1e4 else wording.signed(wording.scientific(sigma, 2))


def _valley(curve: Curve, chosen: float) -> Window:
    """The heights around the minimum; the wall at tiny σ would flatten everything else."""
    values = curve[1][np.isfinite(curve[1])]
    if not values.size:
        return Window(0, 0)
    low = values.min()
    wall = low + 4 * (np.quantile(values, 0.65) - low)
    return Window(low, np.nanmax([min(wall, values.max()), _height(curve, chosen)]))


def _height(curve: Curve, sigma: float) -> float:
    sigmas, values = curve
    known = np.isfinite(values)
    if not known.any():
        return math.nan
    return float(np.interp(np.log(sigma), np.log(sigmas[known]), values[known]))


def _draw_curve(ax: Axes, fit: Fit, curve: Curve, pen: Pen, sigma: float, window: Window) -> Key:
    name = ", ".join(filter(None, [group_title(fit.sample), wording.bandwidth(fit)]))
    sigmas, values = curve[0], np.where(np.isfinite(curve[1]), curve[1], np.nan)
    line = line_look(pen.mean, 1.6, linestyle=pen.dash)
    dot = marker_look(pen, 1)
    dot["markersize"] = points(7.5)
    shown = window.holds(sigmas)
    artist = ax.add_line(Line2D(sigmas, values, **line))
    record.note_heights(ax, f"criterion of {name}", artist, sigmas[shown], values[shown])
    marker = ax.add_line(Line2D([sigma], [_height(curve, sigma)], **dot))
    logs = np.log([sigma, *window])
    record.note(ax, f"log σ of {name}", marker, lambda: record.within(logs[:1], tuple(logs[1:])))
    return {name: swatch(dot | line)}


def _label(ax: Axes, fit: Fit, predictor: int, criterion: str, look: Look) -> None:
    sample = fit.sample
    unit = ", in days" * sample.x_is_time[predictor]
    x_label = f"σ for {sample.x_names[predictor]}{unit}"
    ax.set_xlabel(x_label if look.xlabel is None else look.xlabel)
    ax.set_ylabel(criterion if look.tlabel is None else look.tlabel)
