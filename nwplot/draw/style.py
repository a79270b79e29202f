"""Colours, dashes, markers, and the matplotlib settings that figures are made under."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from threading import RLock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from nwplot.draw.figure_options import Look
from nwplot.errors import OptionError

INK = "#1f2328"
MUTED = "#6b7280"
FONT_SIZE = 10.0
LEGIBLE = 7.0  # points: the least that journals ask for
SMALL = 8.33

_OURS: dict[str, Any] = {
    "font.family": ["DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.titlesize": "medium",
    # A fixed height spares matplotlib from measuring every tick to place each title.
    "axes.titley": 1.0,
    "grid.color": "#d9dce1",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "svg.hashsalt": "nwplot",
}
# Lengths in points, which shrink with the lettering.
_LENGTHS = {
    "font.size": FONT_SIZE,
    "axes.linewidth": 0.7,
    "grid.linewidth": 0.6,
    "axes.labelpad": 4.0,
    "axes.titlepad": 5.0,
    **{f"{axis}tick.major.size": 3.0 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.7 for axis in "xy"},
}


# matplotlib's settings belong to the whole process, so threads take turns with them.
SETTINGS_LOCK = RLock()


@contextmanager
def themed(scale: float = 1.0, keep: tuple[str, ...] = ()) -> Iterator[None]:
    """matplotlib's defaults plus ours, whatever the user's settings, which return afterwards.

    `scale` shrinks lettering and lines; settings whose names start with one of `keep` stay.
    """
    ours = _OURS | {name: scale * length for name, length in _LENGTHS.items()}
    ours |= {f"{axis}tick.labelsize": small_type(SMALL, scale) for axis in "xy"}
    wanted = {
        name: value for name, value in (_defaults() | ours).items() if not name.startswith(keep)
    }
    with settings(wanted), warnings.catch_warnings():
        # `lettering` reports missing glyphs once, in the user's terms.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@cache
def _defaults() -> dict[str, Any]:
    # Asking for "backend" would import pyplot.
    names = (
        name for name in mpl.rcParamsDefault if not name.startswith(("backend", "interactive"))
    )
    return {name: mpl.rcParamsDefault[name] for name in names}


@contextmanager
def settings(wanted: Mapping[Any, Any]) -> Iterator[None]:
    """Unlike `rc_context`, this does not undo what another thread sets in the meantime."""
    with SETTINGS_LOCK:
        theirs = {name: mpl.rcParams[name] for name in wanted if mpl.rcParams[name] != wanted[name]}
        try:
            mpl.rcParams.update({name: wanted[name] for name in theirs})
            yield
        finally:
            mpl.rcParams.update(theirs)


def points(length: float) -> float:
    """A line width or marker size that keeps its proportion to the current lettering."""
    return length * float(mpl.rcParams["font.size"]) / FONT_SIZE


def small_type(size: float, scale: float | None = None) -> float:
    """A font size below the main one, which stays legible for as long as the main one does."""
    scale = scale or points(1)
    return max(size * scale, min(LEGIBLE, FONT_SIZE * scale))


Dash = Any  # one of matplotlib's line styles
DASHES: tuple[Dash, ...] = (
    "solid",
    (0, (5, 1.1)),
    (0, (1.8, 0.8)),
    (0, (6, 0.9, 1.2, 0.9)),
    (0, (10, 1.4)),
    (0, (4, 0.9, 1, 0.9, 1, 0.9)),
    (0, (1, 1.2)),
)
_MARKERS = "osDPXph*"  # triangles are kept for observations outside the window
# Okabe and Ito's colours, which colour-blind eyes tell apart, without the pale yellow.
_DISTINCT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
# Equal steps of Oklab lightness, from the paper's white to a blue that black still shows on.
_DENSITY = "#ffffff #d1edf2 #a6dae5 #7dc4db #5cadd1 #4494c6 #367ab8 #3060a6 #2e4791"
_PALE_DENSITY = "#ffffff #e2f0f8 #c5e0f1 #a7cfe9 #8abde0"
_R_DENSITY = "#0099ff #00ffff #00ff00 #ffff00 #ff0000"
_R_PALETTE = "#000000 #df536b #61d04f #2297e6 #28e2e5 #cd0bbc #f5c710 #9e9e9e"


@dataclass(frozen=True)
class Pen:
    """How one fit is drawn, and what the legend calls it when there are several."""

    mean: str
    band: str
    point: str
    dash: Dash = "solid"
    marker: str = "o"
    name: str = ""

    def titled(self, layer: str) -> str:
        return f"{layer} of {self.name}" if self.name else layer


@dataclass(frozen=True)
class Style:
    pen: Pen
    cmap: Colormap
    kernel_colours: tuple[str, ...] = _DISTINCT[:5]
    quantile_colour: str = INK
    pale: bool = False  # the heatmap is a backdrop, which needs no colour bar
    gridded: bool = False  # grid lines in place of a box
    cased: bool = True  # a white rim keeps curves legible on any colour
    fades: bool = True
    hollow_points: bool = False
    ellipses: bool = False


def _ramp(name: str, colours: str) -> Colormap:
    return LinearSegmentedColormap.from_list(name, colours.split())


_TEXTBOOK = Style(Pen(mean="#d9480f", band="#8c2d04", point=INK), _ramp("nwplot", _DENSITY))
_STYLES = {
    "default": Style(
        Pen(mean="#d9480f", band="#3a7cb0", point="#22303f"),
        _ramp("nwplot pale", _PALE_DENSITY),
        quantile_colour="#17497a",
        pale=True,
        gridded=True,
    ),
    "classic": Style(
        Pen(mean="#df536b", band="#f5c710", point="#000000"),
        _ramp("classic", _R_DENSITY),
        kernel_colours=tuple(_R_PALETTE.split()),
        cased=False,
        fades=False,
        hollow_points=True,
    ),
    "book": replace(
        _TEXTBOOK,
        pen=Pen(mean="#e00000", band="#e00000", point="#0000e0"),
        cased=False,
        ellipses=True,
    ),
}


def style_of(look: Look, textbook: bool = False) -> Style:
    style = _TEXTBOOK if textbook and look.style == "default" else _STYLES[look.style]
    if look.colors:
        style = replace(style, pen=replace(style.pen, mean=look.colors[0]))
    if look.cmap is not None:
        style = replace(style, cmap=mpl.colormaps[look.cmap], pale=False)
    return style


def distinct_pens(count: int, chosen: Sequence[str] | None = None) -> list[Pen]:
    """Pens that differ in colour and, for print in grey, in dash and marker as well."""
    colours = chosen or _DISTINCT
    if count > len(colours):
        if chosen:
            raise OptionError("colors", f"needs {count} colours, one a curve, not {len(chosen)}")
        colours = tuple(map(to_hex, 0.88 * mpl.colormaps["turbo"](np.linspace(0, 1, count))[:, :3]))
    return [
        Pen(colour, colour, colour, DASHES[i % len(DASHES)], _MARKERS[i % len(_MARKERS)])
        for i, colour in enumerate(colours[:count])
    ]


def line_look(colour: str, width: float, cased: bool = False, **more: Any) -> dict[str, Any]:
    rim = withStroke(linewidth=points(width + min(width, 0.9)), foreground="white", alpha=0.85)
    look = {"color": colour, "linewidth": points(width), "path_effects": [rim] if cased else []}
    return {"linestyle": "solid", "solid_capstyle": "butt", "zorder": 4} | look | more


def swatch(look: dict[str, Any]) -> Line2D:
    """A line or marker for the legend."""
    return Line2D([], [], **look)
