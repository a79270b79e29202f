"""The mean, its band and the quantiles, as lines that fade where the data run out."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from nwplot.arrays import Floats, Mask
from nwplot.draw import labels, record
from nwplot.draw.curves import Curves
from nwplot.draw.page.legend import Key
from nwplot.draw.style import DASHES, INK, MUTED, Pen, points
from nwplot.draw.windows import Window

FADED = 0.3
NOTICEABLE = 0.02  # of the panel: the legend does not explain anything smaller
_THIN = 0.45
_SHADE = 0.2
_MEAN_WIDTH = 1.6


def line_look(colour: str, width: float, cased: bool = False, **more: Any) -> dict[str, Any]:
    rim = withStroke(linewidth=points(width + min(width, 0.8)), foreground="white", alpha=0.85)
    look = {"color": colour, "linewidth": points(width), "path_effects": [rim] if cased else []}
    return {"linestyle": "solid", "solid_capstyle": "butt", "zorder": 4} | look | more


def swatch(look: dict[str, Any]) -> Line2D:
    """A line for the legend."""
    return Line2D([], [], **look)


def caveat(ways: set[str], graded: bool, colour: str) -> Key:
    """One legend entry for all the `ways` in which something is visibly played down."""
    if not ways:
        return {}
    label = " or ".join(sorted(ways, reverse=True))
    label += ": little data nearby" if graded else ": almost no data nearby"
    width, alpha = (1, FADED) if "faded" in ways else (_THIN, 1)
    return {label: swatch(line_look(colour, width * _MEAN_WIDTH, alpha=alpha))}


def _joined(stretches: Mask) -> Mask:
    """One point more on each side, to meet the neighbouring stretches."""
    return np.convolve(stretches, [1, 1, 1], "same") > 0


class Manner(NamedTuple):
    """What the curves of one panel have in common."""

    window: Window  # of t
    crowd: int  # how many fits share the panel
    cased: bool
    fades: bool
    graded: bool


class Strokes:
    """Draws the curves of one fit. Each method returns what the legend should say."""

    def __init__(self, ax: Axes, curves: Curves, pen: Pen, manner: Manner) -> None:
        self._ax, self._curves, self._pen = ax, curves, pen
        window, self._crowd, self._cased, fades, graded = manner
        self._window = window
        self._faded: Mask = ~curves.supported & fades
        self._thin: Mask = curves.shaky & curves.supported & (fades and graded)
        self.played_down: set[str] = set()  # the ways in which that shows: "thin", "faded"
        # Many curves, or one that swings up and down many times, get finer lines so as not to blot.
        swings = np.abs(np.diff(curves.mean.clip(*window))).sum() / window.span
        self._weight = float(np.interp(max(swings, self._crowd / 2), [5, 14], [1, 0.5]))

    def mean(self, marker: str) -> Key:
        """`marker` is that of the fit's observations, which its legend entry shows too."""
        pen = self._pen
        look = line_look(
            pen.mean, _MEAN_WIDTH * self._weight, self._cased, linestyle=pen.dash, zorder=5
        )
        self._draw("mean", self._curves.mean, look)
        marked = look | {"marker": marker, "markersize": points(4)}
        return {pen.name or f"mean, {labels.MEAN}": swatch(marked)}

    def band(self, label: str, shaded: bool, clear: bool) -> Key:
        """A `clear` band lies on pale ground, and needs no rim."""
        crowd = self._crowd  # overlapping bands must stay see-through
        lower, upper = self._curves.band.T
        if np.isnan(lower).all():
            return {}
        width, alpha = (0.5, 0.5 / np.sqrt(crowd)) if shaded and not self._cased else (0.8, 1)
        edge = line_look(
            self._pen.band, width * self._weight, self._cased and not clear, alpha=alpha
        )
        self._draw("band's lower edge", lower, edge)
        self._draw("band's upper edge", upper, edge)
        if not shaded:
            return {label: swatch(edge)}
        shade = _SHADE * min(1, 2.5 / crowd)
        self._shade(~self._faded, shade)
        self._shade(_joined(self._faded), shade * FADED)
        colour = self._key_colour(self._pen.band)
        return {label: Patch(facecolor=(colour, _SHADE), edgecolor=(colour, 0.6), lw=points(width))}

    def quantiles(self, levels: tuple[float, ...]) -> Key:
        """Quantiles equally far from the median share a dash and a legend entry."""
        key: Key = {}
        tails = [round(min(level, 1 - level), 12) for level in levels]
        colour = self._pen.mean if self._pen.name else INK
        for rank, tail in enumerate(sorted(set(tails), reverse=True)):
            dash = DASHES[1 + rank % (len(DASHES) - 1)]
            look = line_look(colour, 1.0, self._cased, linestyle=dash)
            pair = {i: labels.percent(q) for i, q in enumerate(levels) if tails[i] == tail}
            for i, share in pair.items():
                self._draw(f"{share} quantile", self._curves.quantiles[:, i], look)
            label = f"{labels.listed(pair.values())} quantile{'s' * (len(pair) > 1)}"
            key[f"{label} of {labels.DENSITY}"] = swatch(look | {"color": self._key_colour(colour)})
        return key

    def _key_colour(self, colour: str) -> str:
        return MUTED if self._pen.name else colour

    def _draw(self, name: str, heights: Floats, look: dict[str, Any]) -> None:
        at, fixed = self._curves.at, self._curves.fixed
        name = self._pen.titled(name)
        strong = np.where(self._faded | self._thin, np.nan, heights)
        line = self._ax.add_line(Line2D(at, strong, **look))
        record.note_heights(self._ax, name, line, at[fixed], heights[fixed])
        thin = {"linewidth": max(_THIN * look["linewidth"], points(0.4))}
        faded = {"alpha": FADED * look.get("alpha", 1)} | (thin if self._thin.any() else {})
        for way, where, change in (("thin", self._thin, thin), ("faded", self._faded, faded)):
            if np.isfinite(heights[where]).any():
                part = np.where(_joined(where), heights, np.nan)
                muted: dict[str, Any] = look | change | {"path_effects": []}
                line = Line2D(at, part, **muted)
                self._ax.add_line(line).set_label(f"_{name}, {way}")
                if self._length_in_view(part) >= NOTICEABLE:
                    self.played_down.add(way)

    def _length_in_view(self, heights: Floats) -> float:
        """In widths and heights of the panel."""
        at, window = self._curves.at, self._window
        inside = window.holds(heights)
        steps = np.hypot(np.diff(at) / np.ptp(at), np.diff(heights.clip(*window)) / window.span)
        return float(np.nansum(steps[inside[:-1] | inside[1:]]))

    def _shade(self, where: Mask, alpha: float) -> None:
        if where.any():
            lower, upper = np.where(where, self._curves.band.T, np.nan)
            fill = (self._pen.band, alpha)
            self._ax.fill_between(self._curves.at, lower, upper, facecolor=fill, lw=0, zorder=2)
