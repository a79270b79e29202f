"""A figure of our own: its panels and colour bars, and its bytes as a file."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from nwplot import limits
from nwplot.draw import record
from nwplot.draw.figure_options import DEFAULT_DPI, Format, Look
from nwplot.draw.page import ticks
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import FONT_SIZE, INK, LEGIBLE, settings, themed
from nwplot.errors import NwplotError
from nwplot.scales import Scale

_FULL_SIZE_DOWN_TO = 0.75  # of the natural size; below it the lettering shrinks too
_LEAST_SCALE = 0.2


class Sheet(Figure):
    """A Figure that keeps its look under the user's settings, and shows in a notebook."""

    scale = 1.0  # of the lettering and lines

    def draw(self, renderer: RendererBase) -> None:
        # Ticks are made while drawing. A file's own settings were read before, and must stand.
        with themed(self.scale, keep=("savefig.", "pdf.", "ps.", "svg.", "pgf.")):
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        # Journals refuse the default fonts, Type 3. A PdfPages embeds its fonts when it closes,
        # under the user's settings, so its pages must be drawn under those too.
        whole_file = not hasattr(fname, "get_pagecount")
        with settings({"pdf.fonttype": 42, "ps.fonttype": 42} if whole_file else {}):
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        png = BytesIO()
        with themed(self.scale):
            self.savefig(png, format="png")
        return png.getvalue()


@dataclass(eq=False)
class Panel:
    ax: Axes
    bar: Colorbar | None = None
    end_labels: list[Annotation] = field(default_factory=list)  # to the right of curves
    spare: float = 0  # points to leave free on its right
    ground: tuple[float, float] = (1, 1)  # in 3-D, the relative lengths of its level sides


@contextmanager
def new_sheet(
    look: Look, natural_size: tuple[float, float], tight_size: tuple[float, float]
) -> Iterator[Sheet]:
    """An empty figure, with the theme in force while it is filled.

    Lettering stays legible down to `tight_size`, the least that has room for it.
    """
    width, height = look.size or natural_size
    look.check_pixels((width, height))
    dpi = look.dpi or DEFAULT_DPI
    scale = min(1.0, min(width / natural_size[0], height / natural_size[1]) / _FULL_SIZE_DOWN_TO)
    if scale < max(_LEAST_SCALE, 15 / dpi):
        raise NwplotError(
            f"a size of {width:g} × {height:g} inches at {dpi:g} dpi is too small to letter this "
            f"figure; it is made for {natural_size[0]:g} × {natural_size[1]:g}"
        )
    room = min(width / tight_size[0], height / tight_size[1], 1)
    scale = max(scale, room * LEGIBLE / FONT_SIZE)
    with themed(scale):
        sheet = Sheet(figsize=(width, height), dpi=dpi)
        sheet.scale = scale
        FigureCanvasAgg(sheet)
        yield sheet


def add_panel(
    sheet: Sheet, name: str, look: Look, gridded: bool = False, **axes_options: Any
) -> Panel:
    ax = sheet.add_axes((0, 0, 1, 1), **axes_options)
    if gridded:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
        ax.grid(color=INK, alpha=0.08)  # see-through, as it lies on the heatmap
    ledger = record.ledger(ax)
    ledger.name = name
    if len(sheet.axes) == 1:
        ledger.options["style"] = look.style
        ledger.options["size"] = "{:g} × {:g}".format(*look.size) if look.size else "automatic"
    return Panel(ax)


def set_axes(ax: Axes, windows: Sequence[tuple[float, float]], rulers: Sequence[Ruler]) -> None:
    for axis, name, window, ruler in zip((ax.xaxis, ax.yaxis), "xy", windows, rulers, strict=True):
        if ruler.is_log:
            ax.set(**{f"{name}scale": "log"})
        getattr(ax, f"set_{name}lim")(ruler.place(window))
        ticks.set_ticks(axis, ruler)


def add_colour_bar(
    panel: Panel, colours: ScalarMappable, label: str, extend: str, scale: Scale
) -> None:
    """On a sheet the layout will place the bar; elsewhere it takes its room from the panel."""
    figure = panel.ax.figure
    place: dict[str, Any] = {"ax": panel.ax, "pad": 0.02, "aspect": 28, "fraction": 0.18}
    if isinstance(figure, Sheet) and panel.ax.get_subplotspec() is None:
        place = {"cax": figure.add_axes((0, 0, 1, 1))}
    # A mappable of its own keeps the bar at full strength beside a heatmap that fades.
    full = ScalarMappable(colours.norm, colours.cmap)
    panel.bar = colours.colorbar = figure.colorbar(full, label=label, extend=extend, **place)
    ticks.set_ticks(panel.bar.ax.yaxis, Ruler(scale), most=5)
    record.ledger(panel.ax).options["colour bar"] = label


# What matplotlib adds unless told not to: the time, its version and its address.
_LEFT_OUT = {
    "png": ("Software",),
    "svg": ("Date", "Creator", "Format", "Type"),
    "pdf": ("CreationDate", "Creator", "Producer"),
}


def render(figure: Figure, format: Format, metadata: Mapping[str, str] | None = None) -> bytes:
    width, height = figure.bbox.size
    limits.PIXELS.check(width * height, f"a figure of {width:.0f} × {height:.0f} pixels")
    file = BytesIO()
    options: dict[str, Any] = {"metadata": dict.fromkeys(_LEFT_OUT[format]) | dict(metadata or {})}
    if format == "png":
        options["pil_kwargs"] = {"compress_type": zlib.Z_RLE}  # far faster, and little larger
    with themed():
        figure.savefig(file, format=format, **options)
    return file.getvalue()
