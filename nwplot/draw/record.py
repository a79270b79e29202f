"""What a figure shows, as numbers and words that outlast matplotlib's versions, fonts and dpi."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from nwplot.arrays import Floats
from nwplot.draw.appearance import Appearance, appearances, details, lettering_of
from nwplot.errors import NwplotError
from nwplot.scales import Scale

_COARSE_SHAPE = (40, 20)


@dataclass(frozen=True, eq=False)
class Series:
    values: Floats  # any shape; NaN where nothing is drawn
    scale: float  # the span of the axis or colour bar that the values are read on
    x: Floats | None = None  # where along the x axis each entry of the first dimension is
    x_scale: Scale = field(default_factory=Scale)  # for spelling x in a report; it is not stored


@dataclass(frozen=True, eq=False)
class Drawn:
    texts: dict[str, str]
    series: dict[str, Series]
    artists: dict[str, Appearance] | None = None  # version 1 baselines have none
    details: dict[str, Appearance] | None = None  # nor have those of version 2


@dataclass
class Ledger:
    """What has been drawn into one Axes. Series are only worked out when they are asked for."""

    name: str = ""
    axes: tuple[str, ...] = ("x", "t")  # what users call matplotlib's x, y and z
    options: dict[str, str] = field(default_factory=dict)
    layers: dict[str, tuple[Artist, Callable[[], Series]]] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        # Closures cannot be pickled; the figure still can, and comes back without its record.
        return type(None), ()


def ledger(ax: Axes) -> Ledger:
    found: Ledger = vars(ax).get("_nwplot_ledger") or Ledger()
    vars(ax)["_nwplot_ledger"] = found
    return found


def note(ax: Axes, name: str, artist: Artist, series: Callable[[], Series]) -> None:
    """Name a layer, and say how to summarise it for as long as `artist` shows."""
    layers = ledger(ax).layers
    if name in layers:
        name = f"{name} (layer {len(layers) + 1})"
    layers[name] = artist, series
    # The underscore keeps it out of a legend that the user makes later.
    artist.set_label(f"_{name}")


def note_heights(ax: Axes, name: str, artist: Artist, x: Floats, heights: Floats) -> None:
    """A layer read on the vertical axis."""
    note(ax, name, artist, lambda: as_shown(heights, ax.get_ylim(), x))


def as_shown(values: Floats, window: tuple[float, float], x: Floats | None = None) -> Series:
    """Values as far as an axis or colour bar shows them."""
    low, high = sorted(window)
    return Series(np.clip(values, low, high), float(high - low), x)


def coarsened(cells: Floats, ax: Axes, scale: float) -> Series:
    """Block means of an image that fills `ax`, indexed [x, y]; its shape is a multiple of 40×20."""
    columns, rows = _COARSE_SHAPE
    blocks = cells.reshape(columns, -1, rows, cells.shape[1] // rows).mean(axis=(1, 3))
    return Series(blocks, scale, np.linspace(*ax.get_xlim(), 2 * columns + 1)[1::2])


def drawn(figure: Figure) -> Drawn:
    """The labels, options and layers of every Axes in `figure` that nwplot drew into."""
    panels = [ax for ax in figure.axes if vars(ax).get("_nwplot_ledger") and ax.get_visible()]
    if not panels:
        raise NwplotError("nwplot drew nothing in this figure; pass one from fig, plot or surface")
    texts = {"title": figure.get_suptitle()}
    texts |= {f"legend{i or ''}": _entries(legend) for i, legend in enumerate(figure.legends)}
    series: dict[str, Series] = {}
    artists: dict[str, Appearance] = {}
    rest: dict[str, Appearance] = {"figure": {"colour": to_hex(figure.get_facecolor(), True)}}
    for number, text in enumerate(figure.texts, 1):
        rest[f"figure's text {number}"] = lettering_of(text) | {
            "text": "".join(text.get_text().split())
        }
    for ax in panels:
        panel = ledger(ax).name or f"axes {figure.axes.index(ax) + 1}"
        texts |= {f"{panel}: {name}": text for name, text in _texts(ax)}
        series |= {f"{panel}: {name}": values for name, values in _series(ax)}
        names = {artist: name for name, (artist, _) in ledger(ax).layers.items()}
        artists |= {f"{panel}: {name}": found for name, found in appearances(ax, names)}
        rest |= {f"{panel}: {name}": found for name, found in details(ax, names)}
        for number, other in enumerate(_overlays(ax, panels), 1):
            for name, found in _whole_of(other):
                rest.setdefault(f"{panel}: added axes {number}: {name}", {}).update(found)
    texts = {key: text.replace("\n", " ") for key, text in texts.items() if text}
    return Drawn(texts, series, artists, rest)


def _overlays(ax: Axes, panels: list[Axes]) -> list[Any]:
    """The caller's own Axes on a panel: twins, insets and secondary axes."""
    box = ax.get_position(original=True)
    others = [o for o in ax.figure.axes if o not in panels and o.get_label() != "<colorbar>"]
    inside = [
        o for o in others if box.contains(*o.get_position(original=True).get_points().mean(0))
    ]
    return [other for other in (*inside, *ax.child_axes) if other.get_visible()]


def _whole_of(ax: Axes) -> Iterator[tuple[str, Appearance]]:
    ax.apply_aspect()  # a secondary axis takes its window only then
    ends = " ".join(f"{end:.6g}" for end in (*ax.get_xlim(), *ax.get_ylim()))
    yield "panel", {"labels": f"{ax.get_xlabel()}; {ax.get_ylabel()}", "windows": ends}
    yield from appearances(ax, {})
    yield from details(ax, {})


def _entries(legend: Legend) -> str:
    texts = [text.get_text() for text in (legend.get_title(), *legend.get_texts())]
    return "; ".join(filter(None, texts)) if legend.get_visible() else ""


def _texts(ax: Axes) -> Iterator[tuple[str, str]]:
    yield from ledger(ax).options.items()
    yield "title", ax.get_title("left") + ax.get_title() + ax.get_title("right")
    for axis, called in _axis_names(ax):
        yield f"{called} label", getattr(ax, f"get_{axis}label")()
        yield f"{called} scale", getattr(ax, f"get_{axis}scale")().replace("linear", "")
    if legend := ax.get_legend():
        yield "legend", _entries(legend)


def _series(ax: Axes) -> Iterator[tuple[str, Series]]:
    for axis, called in _axis_names(ax):
        window = np.array(getattr(ax, f"get_{axis}lim")(), dtype=float)
        yield f"{called} window", Series(window, float(np.ptp(window)))
    x_scale = getattr(ax.xaxis.get_major_locator(), "scale", Scale())
    showing = {id(artist) for artist in ax.get_children() if artist.get_visible()}
    for name, (artist, series) in ledger(ax).layers.items():
        if id(artist) in showing:
            yield name, replace(series(), x_scale=x_scale)


def _axis_names(ax: Axes) -> Iterator[tuple[str, str]]:
    return zip("xyz" if ax.name == "3d" else "xy", ledger(ax).axes, strict=False)
