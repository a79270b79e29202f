"""Colours, dashes and markers."""

from dataclasses import dataclass, replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex

from nwplot.draw.look import Look
from nwplot.draw.theme import INK

Dash = Any  # one of matplotlib's line styles
DASHES: tuple[Dash, ...] = (
    "solid",
    (0, (4, 1.6)),
    (0, (1, 1.2)),
    (0, (5, 1.3, 1, 1.3)),
    (0, (8, 2)),
    (0, (4, 1.2, 1, 1.2, 1, 1.2)),
    (0, (2, 2.4)),
)
_MARKERS = "osDPXph*"  # triangles are kept for observations outside the window
# Okabe and Ito's colours, which colour-blind eyes tell apart, without the pale yellow.
_DISTINCT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
# Equal steps of Oklab lightness, from the paper's white to a blue that black still shows on.
_DENSITY = "#ffffff #d1edf2 #a6dae5 #7dc4db #5cadd1 #4494c6 #367ab8 #3060a6 #2e4791"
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
    band: str = "prediction"  # plot's band unless another is asked for
    heatmap: bool = True
    cased: bool = True  # a white rim keeps curves legible on any colour
    fades: bool = True
    hollow_points: bool = False
    ellipses: bool = False


def _ramp(name: str, colours: str) -> Colormap:
    return LinearSegmentedColormap.from_list(name, colours.split())


_DEFAULT = Style(Pen(mean="#d9480f", band="#8c2d04", point=INK), _ramp("nwplot", _DENSITY))
_STYLES = {
    "default": _DEFAULT,
    "classic": Style(
        Pen(mean="#df536b", band="#f5c710", point="#000000"),
        _ramp("classic", _R_DENSITY),
        kernel_colours=tuple(_R_PALETTE.split()),
        cased=False,
        fades=False,
        hollow_points=True,
    ),
    "book": replace(
        _DEFAULT,
        pen=Pen(mean="#e00000", band="#e00000", point="#0000e0"),
        band="spread",
        heatmap=False,
        cased=False,
        ellipses=True,
    ),
}


def style_of(look: Look) -> Style:
    style = _STYLES[look.style]
    return style if look.cmap is None else replace(style, cmap=mpl.colormaps[look.cmap])


def distinct_pens(count: int) -> list[Pen]:
    """Pens that differ in colour and, for print in grey, in dash and marker as well."""
    colours = _DISTINCT[:count]
    if count > len(_DISTINCT):
        colours = tuple(map(to_hex, 0.88 * mpl.colormaps["turbo"](np.linspace(0, 1, count))[:, :3]))
    return [
        Pen(colour, colour, colour, DASHES[i % len(DASHES)], _MARKERS[i % len(_MARKERS)])
        for i, colour in enumerate(colours)
    ]
