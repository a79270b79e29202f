"""The data: as markers, or counted in cells, with outliers at the window's edge."""

import math
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from nwplot.arrays import Floats, Indices
from nwplot.draw import labels, record
from nwplot.draw.marks.heatmap import cover
from nwplot.draw.marks.lines import MEAN_WIDTH, add_curve
from nwplot.draw.page.legend import Key
from nwplot.draw.style import INK, MUTED, Pen, Style, line_look, points, swatch
from nwplot.draw.windows import NUDGE, Frame, Window
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

MOST_MARKERS = 5000
MOST_ON_AN_EDGE = 25
_ON_TOP = 6
_LARGEST_MARKER = 26  # points across
_BINS = (520, 320)
_BLOCK = 1 << 16  # rows at a time, so that temporaries stay in the cache
_FINE_SPIKES, _MOST_SPIKES = 2000, 200


def marker_look(pen: Pen, count: int, hollow: bool = False) -> dict[str, Any]:
    """Markers shrink and pale as they crowd."""
    crowding = np.log10(max(count, 1))
    size = points(float(np.interp(crowding, [1, 2, 3, 3.7], [5.2, 4.4, 2.8, 1.8])))
    alpha = float(np.interp(crowding, [1.5, 2.5, 3.7], [0.95, 0.7, 0.4]))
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


def group_swatch(pen: Pen, marker: str, has_curve: bool) -> Line2D:
    dash = pen.dash if has_curve else "none"
    return swatch(
        line_look(pen.mean, 0.8 * MEAN_WIDTH, linestyle=dash, marker=marker, markersize=points(4))
    )


def draw_markers(
    ax: Axes, clouds: dict[Sample, Pen], frame: Frame, style: Style, apart: Collection[Sample]
) -> Key:
    """The samples `apart` have no curve, so their markers stand out however many the others are."""
    rows = {sample: _in_view(sample, frame) for sample in clouds}
    count = sum(map(len, rows.values()))
    masses = {sample: mass for sample in clouds if (mass := masses_of(sample)) is not None}
    every, key = np.concatenate([[], *masses.values()]), Key()
    for sample, pen in clouds.items():
        look = marker_look(pen, 1 if sample in apart else count, style.hollow_points)
        name, spots = (
            pen.titled("observations"),
            (sample.x[rows[sample], 0], sample.t[rows[sample]]),
        )
        if sample in masses and np.ptp(every) > 0:
            # The average marker is a little larger than a plain one, if the largest allows it.
            usual = 3 * marker_look(pen, count)["markersize"] ** 2
            unit = min(usual / every.mean(), points(_LARGEST_MARKER) ** 2 / every.max())
            _draw_bubbles(ax, name, frame.place(*spots), unit * masses[sample][rows[sample]], pen)
            label = f"observations, area by {'count' if sample.weights is None else 'weight'}"
            key[label] = swatch(marker_look(Pen(MUTED, MUTED, MUTED), 100))
            continue
        _add_markers(ax, frame, name, *spots, look)
        if not pen.name:
            key["observations"] = swatch(look | {"markersize": points(4.5)})
        if look["zorder"] < _ON_TOP:
            # The mean runs right through an observation that stands alone, and would hide it.
            gaps = np.diff(spots[0], prepend=-np.inf, append=np.inf)
            lone = np.minimum(gaps[:-1], gaps[1:]) > frame.x.span / 60
            on_top: dict[str, Any] = look | {"zorder": _ON_TOP}
            ax.add_line(Line2D(*frame.place(spots[0][lone], spots[1][lone]), **on_top))
    return key


def _in_view(sample: Sample, frame: Frame) -> Indices:
    """In the order of x and t, as the order of the rows must not change the picture."""
    x, t = sample.x[:, 0], sample.t
    shown = np.flatnonzero(frame.x.holds(x) & frame.t.holds(t))
    return shown[np.lexsort((t[shown], x[shown]))]


def masses_of(sample: Sample) -> Floats | None:
    """Each row's weight times its count."""
    if sample.weights is None or sample.counts is None:
        return sample.counts if sample.weights is None else sample.weights
    return sample.weights * sample.counts


def _draw_bubbles(ax: Axes, name: str, at: tuple[Floats, Floats], areas: Floats, pen: Pen) -> None:
    """All round, so that areas compare across groups; the largest lie at the back."""
    order = np.argsort(-areas, kind="stable")
    colours: dict[str, Any] = {"facecolor": (pen.point, 0.3), "edgecolor": (pen.point, 0.7)}
    bubbles = ax.scatter(at[0][order], at[1][order], marker="o", zorder=3, **colours)
    # The rim thickens on the smallest, which would otherwise vanish.
    rims = np.maximum(points(0.5), points(1.8) - np.sqrt(areas[order]))
    bubbles.set(sizes=areas[order], linewidth=rims.tolist() or 0)
    record.note(ax, f"x of {name}", bubbles, lambda: record.as_shown(at[0], ax.get_xlim()))
    record.note_heights(ax, name, bubbles, *at)


def draw_outcomes(ax: Axes, clouds: dict[Sample, Pen], frame: Frame) -> Key:
    """Spikes as tall as the count: events hang from 1, and the others stand on 0."""
    tallies = np.array([_outcome_counts(sample, frame.x) for sample in clouds])
    # Few distinct x get a spike each: in wider cells some would share one and seem twice as tall.
    if np.count_nonzero(tallies.sum(axis=(0, 2))) > _MOST_SPIKES:
        tallies = tallies.reshape(len(clouds), _MOST_SPIKES // 2, -1, 2).sum(axis=2)
    ends = tallies.cumsum(axis=0)  # groups stack, so that none hides another
    filled = ends[-1][ends[-1] > 0] if ends.any() else np.ones(1)
    unit = np.min([0.025, 0.08, 0.22] / np.quantile(filled, [0, 0.9, 1]))
    at, width = frame.x.centres(ends.shape[1]), 3.0 if len(filled) < 60 else 1.8
    for (sample, pen), counts, end in zip(clouds.items(), tallies, ends, strict=True):
        look = line_look(pen.point, width, alpha=0.45, zorder=3)
        for event, outcome in enumerate(sample.outcomes or ()):
            some = counts[:, event] > 0
            depths = end[some, event, None] - counts[some, event, None] * [1, 0, np.nan]
            spikes = at[some].repeat(3), abs(event - unit * depths.ravel())
            add_curve(ax, frame, pen.titled(f"outcome {outcome}"), *spikes, look)
    other, event_name = next(iter(clouds)).outcomes or ("", "")
    spike = {
        "linestyle": "none",
        "marker": "|",
        "markersize": points(7),
        "markeredgewidth": points(1.6),
    }
    return {f"observations: {event_name} above, {other} below": swatch(spike | {"color": MUTED})}


def _outcome_counts(sample: Sample, window: Window) -> Floats:
    cells = 2 * window.cell(sample.x[:, 0], _FINE_SPIKES) + (sample.t > 0)
    counts = np.bincount(cells, masses_of(sample), 2 * _FINE_SPIKES + 2)
    return counts[:-2].reshape(-1, 2).astype(float)


def draw_ellipses(ax: Axes, fit: Fit, pen: Pen, frame: Frame) -> Key:
    centres = np.column_stack(frame.place(fit.sample.x[:, 0], fit.sample.t))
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
    if frame.x.holds(sample.x_limits[0]).all() and frame.t.holds(np.array(sample.t_limits)).all():
        return 0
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
            look = _outlier_look(pen.point, marker, 6 if len(x) <= 10 else 4.5)
            name = pen.titled(f"outliers {side}")
            _add_markers(ax, frame, name, spots[:, 0], spots[:, 1], look | {"clip_on": False})
    return len(x) if sample.counts is None else int(sample.counts[out].sum())


def _spaced(spots: Floats, along: int, window: Window) -> Floats:
    """Those of the spots on one edge that leave the frame showing between their markers."""
    spots = spots[np.argsort(spots[:, along])]
    places, kept = spots[:, along].copy(), [0]
    gap = (1 + NUDGE) * window.span / MOST_ON_AN_EDGE
    while (following := int(places.searchsorted(places[kept[-1]] + gap, "right"))) < len(places):
        kept.append(following)
    return spots[kept]


def outlier_key(count: int) -> Key:
    label = f"{labels.counted(count, 'observation')} outside the window, kept in the fit"
    return {label: swatch(_outlier_look())} if count else {}


def _outlier_look(colour: str = INK, marker: str = "^", size: float = 6) -> dict[str, Any]:
    look = marker_look(Pen(colour, colour, colour, marker=marker), 1)
    return look | {"markersize": points(size), "zorder": _ON_TOP + 1}


def _add_markers(
    ax: Axes, frame: Frame, name: str, x: Floats, t: Floats, look: dict[str, Any]
) -> None:
    x, t = frame.place(x, t)
    markers = ax.add_line(Line2D(x, t, **look))
    record.note(ax, f"x of {name}", markers, lambda: record.as_shown(x, ax.get_xlim()))
    record.note_heights(ax, name, markers, x, t)


def draw_binned(ax: Axes, clouds: dict[Sample, Pen], frame: Frame) -> Key:
    """One image for all the samples, each cell in the mixed colours of its observations."""
    counts = np.array([_counts(sample, frame) for sample in clouds], dtype=np.float32)
    # Where ties leave most cells empty, the few that are filled grow into dots.
    filled = np.count_nonzero(counts.sum(axis=0))
    counts = _dotted(counts, 2 if filled < 2000 else 1)
    total = counts.sum(axis=0)
    colours = np.array([to_rgb(pen.point) for pen in clouds.values()], dtype=np.float32)
    # Among groups, a cell takes on colour only as its count grows: lone ones would be confetti.
    neutral = np.array(to_rgb(MUTED), np.float32) if len(clouds) > 1 else colours[0]
    mixed = (np.tensordot(counts, colours, axes=(0, 0)) + neutral) / (total[..., None] + 1)
    # The curves of several groups must show on their own colours.
    strength = 0.85 if len(clouds) == 1 else 0.33
    cells = np.dstack([mixed, strength * _opacity(total)])
    image = cover(ax, (255 * cells + 0.5).astype(np.uint8), frame, zorder=1)
    for pen, own in zip(clouds.values(), counts, strict=True):
        summary = partial(record.coarsened, own.astype(float) / max(own.max(), 1), ax, 1.0)
        record.note(ax, pen.titled("binned observations"), image, summary)
    first = next(iter(clouds.values()))
    dot = marker_look(first, 1000) | {"markersize": points(3.5)}
    return {} if first.name else {"observations": swatch(dot)}


def _dotted(counts: NDArray[Any], radius: int) -> NDArray[Any]:
    """Each cell's count spread over a disc, in full at its centre."""
    padded = np.pad(counts, ((0, 0), (radius, radius), (radius, radius)))
    dots = np.zeros_like(counts)
    for i, j in np.ndindex(2 * radius + 1, 2 * radius + 1):
        if (share := min(radius + 0.4 - math.hypot(i - radius, j - radius), 1)) > 0:
            dots += share * padded[:, i : i + _BINS[0], j : j + _BINS[1]]
    return dots


def cell_numbers(
    x: Floats, y: Floats, box: tuple[Window, Window], shape: tuple[int, int]
) -> Indices:
    """Each point's cell in a flattened [x, y] grid; one past the last for a point outside."""
    across, up = box[0].cell(x, shape[0]), box[1].cell(y, shape[1])
    last = shape[0] * shape[1]
    return np.where(up < shape[1], np.minimum(across * shape[1] + up, last), last)


def _counts(sample: Sample, frame: Frame) -> Floats:
    counts = np.zeros(_BINS[0] * _BINS[1] + 1)
    masses = masses_of(sample)
    if sample.weights is not None and masses is not None:
        masses = masses / sample.weights.mean()
    for start in range(0, len(sample), _BLOCK):
        rows = slice(start, start + _BLOCK)
        cells = cell_numbers(sample.x[rows, 0], sample.t[rows], (frame.x, frame.t), _BINS)
        np.add.at(counts, cells, 1.0 if masses is None else masses[rows])
    return counts[:-1].reshape(_BINS)


def _opacity(counts: NDArray[Any]) -> NDArray[Any]:
    """Darker with more observations, from a speck that just shows for a single one."""
    fullness = np.sqrt((counts - 1).clip(0) / max(counts.max() - 1, 12))
    # A speck must be dark to show on its own, and pale where specks cover the ground.
    covered = Image.fromarray(np.uint8(255) * (counts > 0)).filter(ImageFilter.BoxBlur(12))
    lone = np.interp(range(256), [5, 60, 230], [0.55, 0.33, 0.24]).astype(np.float32)[
        np.asarray(covered)
    ]
    opacity: NDArray[Any] = lone * np.minimum(counts, 1) + (1 - lone) * fullness
    return opacity
