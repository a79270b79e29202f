"""What a bandwidth rule minimises, against σ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nwplot.arrays import Floats
from nwplot.draw import labels, record, windows
from nwplot.draw.figure_options import Look, fit_list, limits_on
from nwplot.draw.marks.points import marker_look
from nwplot.draw.page.figure import add_panel, new_sheet, set_axes
from nwplot.draw.page.layout import arrange
from nwplot.draw.page.legend import Key
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import Pen, distinct_pens, line_look, points, swatch
from nwplot.draw.windows import Window
from nwplot.errors import OptionError
from nwplot.scales import Scale, Ticks, TimeScale
from nwplot.scales.plain import within
from nwplot.stats.fit import Fit

Curve = tuple[Floats, Floats]
_MOST_COLUMNS = 4
_NEAR = math.log(3)  # how far along σ the valley reaches
_ROUND_SECONDS = (1e-3, 0.01, 0.1, 1, 5, 15, 60, 300, 900, 3600, 21_600)
_AWAY = math.log(1.1)


@dataclass(frozen=True)
class Decades(Scale):
    """The logarithms of widths on another scale."""

    of: Scale

    def inverse(self, coordinates: Floats) -> Floats:
        return 10**coordinates

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        between = (1, 2, 5) if high - low < 2.5 else (1, 3) if high - low < 4 else (1,)
        values = np.outer(10 ** np.arange(np.floor(low), high), between).ravel()
        if isinstance(self.of, TimeScale):
            values = np.append(np.divide(_ROUND_SECONDS, 86_400), values[values >= 1])
        places = within(np.log10(values), low, high) or [(low + high) / 2]
        places = places[:: math.ceil(len(places) / (most + 1))]
        return Ticks(places, [labels.of_width(10**place, self.of).split()[0] for place in places])


def criterion_figure(fits: Sequence[Fit], **look: Any) -> Figure:
    """A panel for each criterion and predictor, with a curve and a dot for each fit.

    `xlim` and `xlabel` are for σ; `tlim` and `tlabel` are for the criterion.
    """
    options = Look.of(look)
    options.refuse(["cmap", "style"], "on the criterion curve")
    if options.xlim and limits_on(Scale(), "xlim", options.xlim)[0] <= 0:
        raise OptionError("xlim", "must be above 0 here, as σ is on a logarithmic axis")
    listed = [fit for fit in fit_list(fits, "criterion_figure") if fit.is_fitted]
    criteria = {fit: fit.criterion() for fit in listed}
    pens = dict(zip(listed, distinct_pens(len(listed), options.colors), strict=True))
    names = dict.fromkeys(criterion.name for criterion in criteria.values())
    predictors = listed[0].sample.predictors
    slots = [(name, predictor) for name in names for predictor in range(predictors)]
    columns = min(predictors if predictors > 1 else len(slots), _MOST_COLUMNS)
    rows = math.ceil(len(slots) / columns)
    size = (1 + 4 * columns, 0.4 + 3.2 * rows) if len(slots) > 1 else (6.4, 4.0)
    with new_sheet(options, size, (2.0 * columns, 0.6 + 1.3 * rows)) as sheet:
        panels = [add_panel(sheet, f"panel {i + 1}", options) for i in range(len(slots))]
        key: Key = {}
        reasons: Key = {}
        for panel, (name, predictor) in zip(panels, slots, strict=True):
            curves = {f: c.curves[predictor] for f, c in criteria.items() if c.name == name}
            is_error = criteria[next(iter(curves))].is_error
            if len({fit.sample.group for fit in curves}) > 1:
                curves = {fit: _from_minimum(curve, is_error) for fit, curve in curves.items()}
                name += "\n÷ its minimum" if is_error else "\nabove its minimum"
            frame = _set_frame(panel.ax, curves, predictor, is_error, options)
            for fit, curve in curves.items():
                sigma, remarks = fit.sigmas[predictor], criteria[fit].remarks
                key |= _draw_curve(panel.ax, fit, curve, pens[fit], sigma, frame)
                if remarks and abs(math.log(_lowest(curve, sigma) / sigma)) > _AWAY:
                    reasons |= _mark_minimum(panel.ax, fit, curve, pens[fit], remarks)
            _label(panel.ax, listed[0], predictor, name, options)
        arrange(sheet, panels, columns, [key, reasons], options)
    return sheet


def _from_minimum(curve: Curve, is_error: bool) -> Curve:
    """Groups' criteria differ in level by far more than any of them dips."""
    sigmas, values = curve
    least = np.fmin.reduce(values)
    return sigmas, values / (least or 1) if is_error else values - least


def _set_frame(
    ax: Axes, curves: dict[Fit, Curve], predictor: int, is_error: bool, look: Look
) -> Window:
    """Set both axes, and return the window of σ."""
    chosen = np.array([fit.sigmas[predictor] for fit in curves])
    searched = windows.extent(np.concatenate([chosen, *(sigmas for sigmas, _ in curves.values())]))
    x = (
        windows.drawable(limits_on(Scale(), "xlim", look.xlim))
        if look.xlim
        else Window(searched.low / 1.15, searched.high * 1.15)
    )
    valley = windows.hull(_valley(c, fit.sigmas[predictor], is_error) for fit, c in curves.items())
    if is_error and not look.tlim and 0 < 5 * valley.low < valley.high:
        y, ruler = windows.framed(Window(*np.log10(valley)), 0.06), Ruler(Decades(Scale()), True)
    else:
        y = windows.drawable(look.tlim) if look.tlim else windows.framed(valley, 0.06)
        ruler = Ruler(Scale())
    sigmas = Ruler(Decades(next(iter(curves)).sample.x_scales[predictor]), True)
    set_axes(ax, (Window(*np.log10(x)), y), (sigmas, ruler))
    ax.grid()
    return x


def _valley(curve: Curve, chosen: float, is_error: bool) -> Window:
    """The heights around the minimum and the choice; the walls further out would flatten them."""
    sigmas, values = curve
    if np.isnan(values).all():
        return Window(0, 0)
    near = np.abs(np.log(sigmas[:, None] / [chosen, _lowest(curve, chosen)])).min(axis=1) <= _NEAR
    low, high = np.nanmin(values), np.nanmax(values[near])
    at_choice = _height(curve, chosen)
    return Window(low, min(high, 2 * at_choice) if is_error and at_choice else high)


def _lowest(curve: Curve, otherwise: float) -> float:
    sigmas, values = curve
    return otherwise if np.isnan(values).all() else float(sigmas[np.nanargmin(values)])


def _mark_minimum(ax: Axes, fit: Fit, curve: Curve, pen: Pen, remarks: Sequence[str]) -> Key:
    ring: dict[str, Any] = marker_look(pen, 1, hollow=True) | {"markersize": points(7.5)}
    lowest = np.nanargmin(curve[1])
    ax.add_line(Line2D([curve[0][lowest]], [curve[1][lowest]], **ring)).set_label("_minimum")
    whose = f" of {fit.sample.group}" if fit.sample.group is not None else ""
    return {f"minimum{whose}; {fit.method} differs: {', '.join(remarks)}": swatch(ring)}


def _height(curve: Curve, sigma: float) -> float:
    sigmas, values = curve
    known = np.isfinite(values)
    if not known.any():
        return math.nan
    return float(np.interp(np.log(sigma), np.log(sigmas[known]), values[known]))


def _draw_curve(ax: Axes, fit: Fit, curve: Curve, pen: Pen, sigma: float, window: Window) -> Key:
    name = ", ".join(filter(None, [labels.group_title(fit.sample), labels.of_bandwidth(fit)]))
    sigmas, values = curve[0], np.where(np.isfinite(curve[1]), curve[1], np.nan)
    line = line_look(pen.mean, 1.6, linestyle=pen.dash)
    dot = marker_look(pen, 1)
    dot["markersize"] = points(7.5)
    shown = window.holds(sigmas)
    artist = ax.add_line(Line2D(sigmas, values, **line))
    record.note_heights(ax, f"criterion of {name}", artist, sigmas[shown], values[shown])
    marker = ax.add_line(Line2D([sigma], [_height(curve, sigma)], **dot))
    logs = np.log([sigma, *window])
    record.note(ax, f"log σ of {name}", marker, lambda: record.as_shown(logs[:1], tuple(logs[1:])))
    return {name: swatch(dot | line)}


def _label(ax: Axes, fit: Fit, predictor: int, criterion: str, look: Look) -> None:
    x_label = f"σ for {fit.sample.x_names[predictor]}"
    ax.set_xlabel(x_label if look.xlabel is None else look.xlabel)
    ax.set_ylabel(criterion if look.tlabel is None else look.tlabel)
