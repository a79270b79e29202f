"""The data: as markers, or counted in cells, with outliers at the window's edge."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from nwplot.arrays import Floats, Indices
from nwplot.draw import labels, record
from nwplot.draw.marks.heatmap import cover
from nwplot.draw.marks.lines import swatch
from nwplot.draw.page.legend import Key
from nwplot.draw.style import INK, MUTED, Pen, points
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

MOST_MARKERS = 5000
MOST_ON_AN_EDGE = 25
_ON_TOP = 6


def marker_look(pen: Pen, count: int, hollow: bool = False) -> dict[str, Any]:
    """Markers shrink and pale as they crowd."""
    crowding = np.log10(max(count, 1))
    size = points(float(np.interp(crowding, [1, 2, 3, 3.7], [5.0, 3.8, 2.4, 1.7])))
    alpha = float(np.interp(crowding, [1.5, 2.5, 3.7], [1.0, 0.75, 0.5]))
    rim = (pen.point, 1.0) if hollow else ("white", 0.9 if count <= 100 else 0.6)
    return {
        "linestyle": "none",
        "marker": pen.marker,
        "markersize": size,
        "markerfacecolor": "none" if hollow else (pen.point, alpha),
        "markeredgecolor": rim,
        "markeredgewidth": size * (0.18 if hollow else 0.12 * (count <= 1000)),
        # Points sit on top of the curves, unless they are enough to bury them.
        "zorder": _ON_TOP if count <= 100 else 3,
    }


def draw_markers(ax: Axes, sample: Sample, pen: Pen, frame: Frame, look: dict[str, Any]) -> Key:
    x, t = sample.x[:, 0], sample.t
    shown = np.flatnonzero(frame.x.holds(x) & frame.t.holds(t))
    shown = shown[np.lexsort((t[shown], x[shown]))]  # row order must not change the picture
    _note_markers(ax, pen.titled("observations"), Line2D(x[shown], t[shown], **look))
    if look["zorder"] < _ON_TOP:
        # The mean runs right through an observation that stands alone, and would hide it.
        gaps = np.diff(x[shown], prepend=-np.inf, append=np.inf)
        lone = shown[np.minimum(gaps[:-1], gaps[1:]) > frame.x.span / 60]
        ax.add_line(Line2D(x[lone], t[lone], **{**look, "zorder": _ON_TOP}))
    return {} if pen.name else {"observations": swatch(look | {"markersize": points(4.5)})}


def draw_ellipses(ax: Axes, fit: Fit, pen: Pen, frame: Frame) -> Key:
    centres = np.column_stack([fit.sample.x, fit.sample.t])
    spans = np.array([frame.x.span, frame.t.span])
    # Far larger than the panel, an ellipse looks no different and takes seconds to draw.
    axes = np.minimum([fit.sigmas[0], fit.sigma_t], 30 * spans)
    outline: dict[str, Any] = {"facecolor": "none", "linewidth": points(0.8)}
    outline["edgecolor"] = (pen.point, float(np.clip(30 / len(centres), 0.1, 1)))
    ellipses = EllipseCollection(
        [2 * axes[0]], [2 * axes[1]], [0], units="xy", offsets=np.unique(centres, axis=0)
    )
    ellipses.set(offset_transform=ax.transData, zorder=3, **outline)
    ax.add_collection(ellipses, autolim=False)
    record.note(ax, pen.titled("ellipses"), ellipses, lambda: record.Series(axes / spans, 1.0))
    ring = marker_look(pen, 1, hollow=True) | {"marker": "o", "markersize": points(8)}
    return {"one σ around each observation": swatch(ring)}


def mark_outliers(ax: Axes, sample: Sample, pen: Pen, frame: Frame) -> int:
    """Point from the window's edge at each observation that we chose to leave out; count them."""
    x, t = sample.x[:, 0], sample.t
    in_x, in_t = frame.x.holds(x), frame.t.holds(t)
    out = ~(in_x & in_t) & (in_x | frame.x_chosen) & (in_t | frame.t_chosen)
    x, t = x[out], t[out]
    sideways = ~frame.x.holds(x)
    directions = {
        ("<", "left"): x < frame.x.low,
        (">", "right"): x > frame.x.high,
        ("v", "below"): ~sideways & (t < frame.t.low),
        ("^", "above"): ~sideways & (t > frame.t.high),
    }
    for (marker, side), beyond in directions.items():
        if beyond.any():
            spots = np.column_stack([x[beyond].clip(*frame.x), t[beyond].clip(*frame.t)])
            spots = _spaced(spots, *((1, frame.t) if marker in "<>" else (0, frame.x)))
            look = _outlier_look(pen.point, marker, 7 if len(x) <= 10 else 5)
            marks = Line2D(*spots.T, **look, clip_on=False)
            _note_markers(ax, pen.titled(f"outliers {side}"), marks)
    return len(x)


def _spaced(spots: Floats, along: int, window: Window) -> Floats:
    """Those of the spots on one edge that leave the frame showing between their markers."""
    spots = spots[np.argsort(spots[:, along])]
    places, kept = spots[:, along].copy(), [0]
    gap = window.span / MOST_ON_AN_EDGE
    while (following := int(places.searchsorted(places[kept[-1]] + gap, "right"))) < len(places):
        kept.append(following)
    return spots[kept]


def outlier_key(count: int) -> Key:
    label = f"{labels.counted(count, 'observation')} outside the window, kept in the fit"
    return {label: swatch(_outlier_look())} if count else {}


def _outlier_look(colour: str = INK, marker: str = "^", size: float = 7) -> dict[str, Any]:
    look = marker_look(Pen(colour, colour, colour, marker=marker), 1)
    return look | {"markersize": points(size), "zorder": _ON_TOP + 1}


def _note_markers(ax: Axes, name: str, markers: Line2D) -> None:
    ax.add_line(markers)
    x, t = np.array(markers.get_data(), dtype=float)
    record.note(ax, f"x of {name}", markers, lambda: record.within(x, ax.get_xlim()))
    record.note_heights(ax, name, markers, x, t)


_BINS = (320, 200)
_BLOCK = 1 << 16  # rows at a time, so that temporaries stay in the cache


def draw_binned(ax: Axes, clouds: dict[Sample, Pen], frame: Frame, over_heatmap: bool) -> Key:
    """One image for all the samples, each cell in the mixed colours of its observations."""
    counts = np.array([_counts(sample, frame) for sample in clouds])
    total = counts.sum(axis=0)
    colours = np.array([to_rgb(pen.point) for pen in clouds.values()])
    mixed = np.tensordot(counts / np.maximum(total, 1), colours, axes=(0, 0))
    cells = np.dstack([mixed, _opacity(total, over_heatmap)]).clip(0, 1)
    image = cover(ax, (255 * cells).round().astype(np.uint8), frame, "nearest", zorder=1)
    for pen, own in zip(clouds.values(), counts, strict=True):
        shares = partial(record.coarsened, own / max(own.max(), 1), ax, 1.0)
        record.note(ax, pen.titled("binned observations"), image, shares)
    first = next(iter(clouds.values()))
    colour = MUTED if first.name else first.point
    return {"observations, binned": Patch(facecolor=(colour, 0.3), linewidth=0)}


def cell_numbers(
    x: Floats, y: Floats, box: tuple[Window, Window], shape: tuple[int, int]
) -> Indices:
    """Each point's cell in a flattened [x, y] grid; one past the last for a point outside."""
    cells = _cell(x, box[0], shape[0]) * shape[1] + _cell(y, box[1], shape[1])
    return np.where(box[0].holds(x) & box[1].holds(y), cells, shape[0] * shape[1])


def _cell(values: Floats, window: Window, count: int) -> Indices:
    scaled: Floats = (values - window.low) * (count / window.span)
    return scaled.clip(0, count - 1).astype(np.intp)


def _counts(sample: Sample, frame: Frame) -> Floats:
    counts = np.zeros(_BINS[0] * _BINS[1] + 1)
    for start in range(0, len(sample), _BLOCK):
        rows = slice(start, start + _BLOCK)
        cells = cell_numbers(sample.x[rows, 0], sample.t[rows], (frame.x, frame.t), _BINS)
        counts += np.bincount(cells, minlength=len(counts))
    return counts[:-1].reshape(_BINS)


def _opacity(counts: Floats, over_heatmap: bool) -> Floats:
    """Darker with more observations, from a speck that just shows for a single one."""
    fullness = np.sqrt((counts - 1).clip(0) / max(counts.max() - 1, 1))
    # Over a heatmap the veil stays thin enough for the colours to show through.
    lone, full = (0.16, 0.42) if over_heatmap else (0.22, 0.8)
    return np.where(counts > 0, lone + (full - lone) * fullness, 0)
