"""The mean, its band and the quantiles, as lines that fade where the data run out."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from nwplot.arrays import Floats, Mask
from nwplot.draw import labels, record
from nwplot.draw.curves import Curves
from nwplot.draw.figure_options import Layers
from nwplot.draw.page.figure import Panel
from nwplot.draw.page.legend import Key
from nwplot.draw.style import (
    DASHES,
    MUTED,
    SMALL,
    Pen,
    Style,
    line_look,
    points,
    small_type,
    swatch,
)
from nwplot.draw.windows import Frame

FADED = 0.3
NOTICEABLE = 0.02  # of the panel: the legend does not explain anything smaller
MEAN_WIDTH = 1.9
_THIN = 0.45
_SHADE = 0.22
_MOST_END_LABELS = 12


def add_curve(
    ax: Axes, frame: Frame, name: str, x: Floats, t: Floats, look: dict[str, Any]
) -> None:
    x, t = frame.place(x, t)
    record.note_heights(ax, name, ax.add_line(Line2D(x, t, **look)), x, t)


def shade(ax: Axes, frame: Frame, at: Floats, band: Floats, colour: tuple[str, float]) -> None:
    x, (lower, upper) = frame.place(at, band.T)
    ax.fill_between(x, lower, upper, facecolor=colour, lw=0, zorder=3.2)


def shade_swatch(colour: str) -> Patch:
    return Patch(facecolor=(colour, _SHADE), edgecolor=(colour, 0.6), lw=points(0.5))


def caveat(ways: set[str], graded: bool, colour: str) -> Key:
    """One legend entry for all the `ways` in which something is visibly played down."""
    if not ways:
        return {}
    label = " or ".join(sorted(ways, reverse=True))
    label += ": little data nearby" if graded else ": almost no data nearby"
    width, alpha = (1, FADED) if "faded" in ways else (_THIN, 1)
    return {label: swatch(line_look(colour, width * MEAN_WIDTH, alpha=alpha))}


def _joined(stretches: Mask) -> Mask:
    """One point more on each side, to meet the neighbouring stretches."""
    return np.convolve(stretches, [1, 1, 1], "same") > 0


class Strokes:
    """Draws the curves of one fit in a `crowd` of so many. Methods return the legend's entries."""

    def __init__(
        self,
        panel: Panel,
        curves: Curves,
        pen: Pen,
        frame: Frame,
        layers: Layers,
        style: Style,
        crowd: int,
    ) -> None:
        self._panel, self._curves, self._pen, self._frame = panel, curves, pen, frame
        self._layers, self._style, self._crowd = layers, style, crowd
        self._faded: Mask = ~curves.supported & style.fades
        self._thin: Mask = curves.shaky & curves.supported & (style.fades and layers.graded)
        self.played_down: set[str] = set()  # the ways in which that shows: "thin", "faded"
        # Many curves, or one that swings up and down many times, get finer lines so as not to blot.
        swings = np.nansum(np.abs(np.diff(curves.mean.clip(*frame.t)))) / frame.t.span
        weight = min(
            np.interp(swings, [4, 12], [1, 0.5]), np.interp(crowd, [2, 5, 20], [1, 0.75, 0.5])
        )
        # So do curves on a narrow ridge of density, which they would hide.
        on_ridge = layers.textbook and layers.density and curves.fit.sigma_t < frame.t.span / 120
        self._weight = float(min(weight, 0.35) if on_ridge else weight)
        self._cased = style.cased and layers.density and not on_ridge

    def mean(self, label: str) -> Key:
        pen = self._pen
        width = MEAN_WIDTH * self._weight
        look = line_look(pen.mean, width, self._cased, linestyle=pen.dash, zorder=5)
        if self._layers.quantiles and not pen.name:  # it runs along the median, and gives way
            look = line_look(pen.mean, 0.7 * width, zorder=3.9)
        self._draw("mean", self._curves.mean, look)
        return {} if pen.name else {label: swatch(look)}

    def band(self) -> Key:
        kind, band, crowd = self._layers.kind, self._curves.band, self._crowd
        if kind is None or np.isnan(band).all():
            return {}
        colour = self._pen.mean if kind.of_mean else self._pen.band
        shaded = kind.of_mean or not self._layers.density
        width, alpha = (0.5, 0.55 * min(1, 2.5 / crowd)) if shaded else (0.8, 1)
        # Two deviations out, a map that starts from white is too pale to hide the band.
        cased = self._cased and not shaded and self._style.cmap(0.0) != (1, 1, 1, 1)
        edge = line_look(colour, width * max(self._weight, 0.5), cased, alpha=alpha)
        self._draw("band's lower edge", band[:, 0], edge)
        self._draw("band's upper edge", band[:, 1], edge)
        if not shaded:
            return {labels.of_band(self._layers): swatch(edge)}
        # Overlapping bands must stay see-through, above all the wide ones.
        alpha = _SHADE * min(1, 4 / crowd) if kind.of_mean else 0.8 * _SHADE / crowd
        for where, share in ((~self._faded, 1), (_joined(self._faded), FADED)):
            if where.any():
                part = np.where(where[:, None], band, np.nan)
                shade(self._panel.ax, self._frame, self._curves.at, part, (colour, alpha * share))
        return {labels.of_band(self._layers): shade_swatch(MUTED if self._pen.name else colour)}

    def quantiles(self) -> Key:
        """Labelled at their ends if there is room, and else told apart by their dashes."""
        levels, pen = self._layers.quantiles, self._pen
        labelled = len(levels) * self._crowd <= _MOST_END_LABELS
        tails = [round(min(level, 1 - level), 12) for level in levels]
        colour = pen.mean if pen.name else self._style.quantile_colour
        key: Key = {}
        for rank, tail in enumerate(sorted(set(tails), reverse=True)):
            look = line_look(
                colour, 0.65 + 1.9 * tail * (not pen.name), self._cased and not self._style.pale
            )
            if pen.name or not labelled:
                look["linestyle"] = DASHES[1 + rank % (len(DASHES) - 1)]
            pair = {i: labels.percent(q) for i, q in enumerate(levels) if tails[i] == tail}
            for i, share in pair.items():
                self._draw(f"{share} quantile", self._curves.quantiles[:, i], look)
                if labelled:
                    self._label_end(share, self._curves.quantiles[:, i], colour)
            label = "quantile" if len(levels if labelled else pair) == 1 else "quantiles"
            label = label if labelled else f"{labels.listed(pair.values())} {label}"
            label += f" of {labels.DENSITY}" if self._layers.textbook else ""
            key[label] = swatch(look | ({"color": MUTED} if pen.name else {}))
        return key

    def _label_end(self, text: str, heights: Floats, colour: str) -> None:
        for last in np.flatnonzero(self._frame.t.holds(heights))[-1:]:
            x, t = self._frame.place(self._curves.at[last], heights[last])
            label = self._panel.ax.annotate(
                text,
                (float(x), float(t)),
                (0, 0),
                textcoords="offset points",
                annotation_clip=False,
            )
            label.set(color=colour, fontsize=small_type(SMALL), verticalalignment="center_baseline")
            self._panel.end_labels.append(label)

    def _draw(self, name: str, heights: Floats, look: dict[str, Any]) -> None:
        ax, fixed = self._panel.ax, self._curves.fixed
        name = self._pen.titled(name)
        x, t = self._frame.place(self._curves.at, heights)
        line = ax.add_line(Line2D(x, np.where(self._faded | self._thin, np.nan, t), **look))
        record.note_heights(ax, name, line, x[fixed], t[fixed])
        thin = {"linewidth": max(_THIN * look["linewidth"], points(0.4))}
        faded = {"alpha": FADED * look.get("alpha", 1)} | (thin if self._thin.any() else {})
        for way, where, change in (("thin", self._thin, thin), ("faded", self._faded, faded)):
            if np.isfinite(heights[where]).any():
                muted: dict[str, Any] = look | change | {"path_effects": []}
                line = Line2D(x, np.where(_joined(where), t, np.nan), **muted)
                ax.add_line(line).set_label(f"_{name}, {way}")
                if self._length_in_view(np.where(_joined(where), heights, np.nan)) >= NOTICEABLE * (
                    3 if way == "thin" else 1
                ):
                    self.played_down.add(way)

    def _length_in_view(self, heights: Floats) -> float:
        """In widths and heights of the panel."""
        x, t = self._frame.x, self._frame.t
        inside = t.holds(heights)
        steps = np.hypot(np.diff(self._curves.at) / x.span, np.diff(heights.clip(*t)) / t.span)
        return float(np.nansum(steps[inside[:-1] | inside[1:]]))
