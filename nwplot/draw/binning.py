"""Data too many to mark one by one, counted in cells."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from nwplot.arrays import Floats, Indices
from nwplot.draw import record
from nwplot.draw.heatmap import cover
from nwplot.draw.legend import Key
from nwplot.draw.styles import Pen
from nwplot.draw.theme import MUTED
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample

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
