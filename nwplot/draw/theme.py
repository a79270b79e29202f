"""The matplotlib settings that our figures are built and drawn under."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl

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
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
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


@contextmanager
def themed(scale: float = 1.0, keep: tuple[str, ...] = ()) -> Iterator[None]:
    """matplotlib's defaults plus ours, whatever the user's settings, which return afterwards.

    `scale` shrinks lettering and lines; settings whose names start with one of `keep` stay.
    """
    lengths = {name: scale * length for name, length in _LENGTHS.items()}
    lengths |= {f"{axis}tick.labelsize": small_type(SMALL, scale) for axis in "xy"}
    # dict.items reads the stored values: asking rcParams for "backend" would import pyplot.
    settings = dict(dict.items(mpl.rcParamsDefault)) | _OURS | lengths
    changes = _changes(settings, ("backend", "interactive", *keep))
    with mpl.rc_context(changes), warnings.catch_warnings():
        # `lettering` reports missing glyphs once, in the user's terms.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def points(length: float) -> float:
    """A line width or marker size that keeps its proportion to the current lettering."""
    return length * float(mpl.rcParams["font.size"]) / FONT_SIZE


def small_type(size: float, scale: float | None = None) -> float:
    """A font size below the main one, which stays legible for as long as the main one does."""
    scale = scale or points(1)
    return max(size * scale, min(LEGIBLE, FONT_SIZE * scale))


def _changes(settings: Mapping[Any, Any], keep: tuple[str, ...]) -> dict[Any, Any]:
    current = dict(dict.items(mpl.rcParams))
    return {
        name: value
        for name, value in settings.items()
        if not name.startswith(keep) and current[name] != value
    }
