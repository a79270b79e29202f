"""Samples, the literal formula, and ways to find things in a figure."""

import itertools

import numpy as np
from matplotlib.text import Text

from nwplot import datasets
from nwplot.sample import Sample
from nwplot.stats.fit import Fit


def ten(sigma=0.06, sigma_t="same"):
    return Fit(datasets.ten_points(), sigma, sigma_t)


def sample_of(x, t, **names):
    x = np.asarray(x, dtype=float).reshape(len(t), -1)
    defaults = {
        "x_names": ("x",) if x.shape[1] == 1 else tuple(f"x{i + 1}" for i in range(x.shape[1])),
    }
    return Sample(x, np.asarray(t, dtype=float), **defaults | names)


def wave(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, rows)
    return x, np.sin(2 * np.pi * x) + rng.normal(0, 0.3, rows)


def wave_fit(rows=200, seed=0, sigma=0.05, **names):
    return Fit(sample_of(*wave(rows, seed), **names), sigma, 0.1)


def groups(count, rows=40):
    return [wave_fit(rows, i, 0.1, group=f"g{i}", group_name="kind") for i in range(count)]


def kernel(sample, at, sigma):
    at = np.reshape(at, (len(at), 1, -1))
    logs = -0.5 * (((at - sample.x) / sigma) ** 2).sum(axis=2)
    g = np.exp(logs - logs.max(axis=1, keepdims=True))
    return g / g.sum(axis=1, keepdims=True)


def mean_and_sd(sample, at, sigma, sigma_t):
    k = kernel(sample, at, sigma)
    mean = k @ sample.t
    return mean, np.sqrt(sigma_t**2 + (k * (sample.t - mean[:, None]) ** 2).sum(axis=1))


def panels(figure):
    """The Axes that are not colour bars."""
    return [ax for ax in figure.axes if not hasattr(ax, "_colorbar")]


def layers(ax):
    return {artist.get_label()[1:]: artist for artist in (*ax.lines, *ax.images, *ax.collections)}


def whole_curve(ax, name):
    """A curve's strong, thin and faded parts together."""
    found = layers(ax)
    x, t = found[name].get_data()
    for way in ("thin", "faded"):
        if part := found.get(f"{name}, {way}"):
            t = np.where(np.isnan(t), part.get_ydata(), t)
    return x, t


def legend_labels(figure):
    return [
        text.get_text().replace("\n", " ")
        for legend in figure.legends
        for text in legend.get_texts()
    ]


def layout_faults(figure):
    """Lettering that leaves the figure, or touches other lettering or a panel."""
    texts = []
    real_draw = Text.draw

    def spy(text, renderer):
        if text.get_visible() and text.get_text().strip():
            texts.append((text.get_text(), text.get_window_extent(renderer).padded(-0.5)))
        real_draw(text, renderer)

    Text.draw = spy
    try:
        figure.canvas.draw()
    finally:
        Text.draw = real_draw
    boxes = texts + [("a panel", ax.bbox) for ax in figure.axes if ax.name != "3d"]
    inside = figure.bbox.contains
    faults = [name for name, box in boxes if not (inside(*box.min) and inside(*box.max))]
    pairs = itertools.combinations(boxes, 2)
    touching = [(a, b) for (a, one), (b, other) in pairs if one.overlaps(other)]
    # The label at a curve's end starts inside its panel.
    ends = {(label.get_text(), "a panel") for ax in figure.axes for label in ax.texts}
    return faults + [pair for pair in touching if pair not in ends]
