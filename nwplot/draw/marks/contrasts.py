"""Comparisons: the difference between two groups, and the jump at a break."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from nwplot.arrays import Floats
from nwplot.draw import labels, windows
from nwplot.draw.curves import fixed_grid, with_gaps
from nwplot.draw.figure_options import Layers
from nwplot.draw.marks.lines import MEAN_WIDTH, add_curve, shade, shade_swatch
from nwplot.draw.page.figure import set_axes
from nwplot.draw.page.legend import Key
from nwplot.draw.style import INK, MUTED, Pen, line_look, swatch
from nwplot.draw.windows import Frame, Window
from nwplot.stats.comparison import difference
from nwplot.stats.fit import Fit

_GUIDE: dict[str, Any] = {"linestyle": (0, (4, 2.5)), "zorder": 3.5}


def draw_difference(ax: Axes, pair: Sequence[Fit], frame: Frame, layers: Layers) -> Key:
    """The first mean less the second, against a line at no difference, on `frame`'s x axis."""
    contrast = difference(*pair)
    shared = Window(*np.clip(np.ravel(contrast.x_limits), *frame.x))
    at, gaps = with_gaps(fixed_grid(shared), pair[0].breaks)
    heights = [contrast.mean(at)]
    kind = "simultaneous" if layers.band == "simultaneous" else "ci"
    if layers.band != "none":
        heights += contrast.confidence(at, layers.coverage, kind == "simultaneous")
    curves: Floats = np.where(gaps, np.nan, heights)
    t = windows.framed(windows.extent(np.append(curves[np.isfinite(curves)], 0)), 0.08)
    frame = replace(frame, t=t)
    set_axes(ax, (frame.x, t), frame.rulers)
    add_curve(
        ax, frame, "no difference", np.array(frame.x), np.zeros(2), line_look(MUTED, 0.8, **_GUIDE)
    )
    add_curve(ax, frame, "difference", at, curves[0], line_look(INK, MEAN_WIDTH))
    if layers.band == "none":
        return {}
    shade(ax, frame, at, curves[1:].T, (MUTED, 0.25))
    for side, edge in zip(("lower", "upper"), curves[1:], strict=True):
        add_curve(ax, frame, f"band's {side} edge", at, edge, line_look(MUTED, 0.4))
    return {labels.of_band(replace(layers, band=kind)): shade_swatch(MUTED)}


def draw_breaks(ax: Axes, breaks: Floats, frame: Frame) -> None:
    for at in breaks:
        ends = np.full(2, at), np.array(frame.t)
        add_curve(ax, frame, "break", *ends, line_look(MUTED, 0.8, **_GUIDE))


def jump_statements(pens: dict[Fit, Pen], level: float) -> Key:
    """Each jump with its interval; on a logarithmic scale, as a factor."""
    key: Key = {}
    for fit, pen in pens.items():
        sample = fit.sample
        for jump in fit.jumps(level) if fit.is_fitted and fit.breaks.size else ():
            sizes = sample.t_scale.inverse(np.array([jump.jump, jump.lower, jump.upper]))
            size, low, high = labels.with_interval(*sizes)
            sign = "×" if sample.t_scale.logarithmic else "+" if sizes[0] > 0 else ""
            whose = pen.name or sample.group
            words = f"{whose}: jump" if whose else "Jump"
            words += f" at {labels.value(jump.at, sample.x_scales[0])}: {sign}{size}"
            if np.isfinite(sizes).all():
                words += f" ({labels.percent(level)} confidence: {low} to {high})"
            key[words] = swatch(line_look(pen.mean if pen.name else MUTED, 0.8, **_GUIDE))
    return key
