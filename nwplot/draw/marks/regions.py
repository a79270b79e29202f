"""Highest-density regions and modes: shapes that split and merge along x."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from nwplot.arrays import Floats
from nwplot.draw import labels, record
from nwplot.draw.curves import Curves
from nwplot.draw.figure_options import Layers
from nwplot.draw.page.legend import Key
from nwplot.draw.style import MUTED, Pen, line_look, points, swatch
from nwplot.draw.windows import Frame

_REGION_COLOUR = "#5b2a86"
_MODE_COLOUR = "#00695c"
_ROWS = 600


def draw_regions(ax: Axes, curves: Curves, pen: Pen, frame: Frame, layers: Layers) -> Key:
    """An outline for each level, heavier the denser the region."""
    key: Key = {}
    at = curves.at[curves.fixed]
    colour, key_colour = (pen.mean, MUTED) if pen.name else (_REGION_COLOUR, _REGION_COLOUR)
    # Two rows past the window keep the outline's closing edges out of sight.
    t = frame.t.padded(2 * frame.t.span / _ROWS).grid(_ROWS)
    shade = 0.04 if layers.density else 0.16
    for rank, (level, intervals) in enumerate(sorted(curves.regions.items(), reverse=True), 1):
        width = points(0.4 + 1.0 * (rank / len(curves.regions)) ** 2)
        inside = *frame.place(at, t), _depths(intervals, t), [0, 2 * _ROWS]
        region = ax.contourf(*inside, colors=[to_rgba(colour, shade)], antialiased=True, zorder=2.5)
        region.set(edgecolor=colour, linewidth=width)
        name = f"{labels.percent(level)} highest-density region"
        record.note_heights(ax, pen.titled(name), region, *frame.place(at, _padded(intervals)))
        stacked = (key_colour, 1 - (1 - shade) ** rank)
        label = f"{name} of {labels.DENSITY}" if layers.textbook else name
        key[label] = Patch(fc=stacked, ec=key_colour, lw=width)
    return key


def draw_modes(ax: Axes, curves: Curves, pen: Pen, frame: Frame, layers: Layers) -> Key:
    at = curves.at[curves.fixed]
    reach = max(curves.fit.sigma_t, frame.t.span / 50)
    look = line_look(pen.mean if pen.name else _MODE_COLOUR, 2.2, layers.density, zorder=4.5)
    look |= {"linestyle": (0, (0.01, 1.5)), "dash_capstyle": "round"}
    line = ax.add_line(Line2D(*frame.place(*branches(at, curves.modes, reach).T), **look))
    record.note_heights(ax, pen.titled("modes"), line, *frame.place(at, _padded(curves.modes)))
    label = f"modes of {labels.DENSITY}" if layers.textbook else "modes"
    return {label: swatch(look | ({"color": MUTED} if pen.name else {}))}


def branches(at: Floats, modes: list[Floats], reach: float) -> Floats:
    """(x, t) vertices with NaN between branches. Neighbours join if each is the other's nearest."""
    paths: list[list[tuple[float, float]]] = []
    growing: list[list[tuple[float, float]]] = []
    for x, heights in zip(at, modes, strict=True):
        gaps = np.abs(heights[:, None] - np.array([path[-1][1] for path in growing]))
        grown = []
        for i, height in enumerate(heights):
            j = int(gaps[i].argmin()) if growing else None
            if j is not None and gaps[i, j] <= reach and gaps[:, j].argmin() == i:
                grown.append(growing[j])
            else:
                paths.append([])
                grown.append(paths[-1])
            grown[-1].append((x, height))
        growing = grown
    return np.array([v for path in paths for v in (*path, (np.nan, np.nan))]).reshape(-1, 2)


def _depths(intervals: list[Floats], t: Floats) -> Floats:
    """How far each (t, x) lies inside a region, in rows: its zero contour is the outline."""
    row = t[1] - t[0]
    depths = np.full((len(t), len(intervals)), -float(len(t)))
    for i, ends in enumerate(intervals):
        if len(ends):
            # A region thinner than a row is drawn one row thick rather than lost.
            half = np.maximum((ends[:, 1] - ends[:, 0]) / 2, 0.55 * row)
            depths[:, i] = (half - np.abs(t[:, None] - ends.mean(axis=1))).max(axis=1) / row
    return depths.clip(-_ROWS, _ROWS)


def _padded(columns: list[Floats]) -> Floats:
    """Ragged columns as one table, with NaN where a column has no more entries."""
    table = np.full((len(columns), max(column.size for column in columns)), np.nan)
    for row, column in zip(table, columns, strict=True):
        row[: column.size] = column.ravel()
    return table
