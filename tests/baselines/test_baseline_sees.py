"""A check fails on whatever can be seen, and on nothing else."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.patheffects import Stroke
from PIL import Image

import nwplot
from nwplot.baseline.compare import changes
from nwplot.draw.record import drawn, ledger

RANDOM = np.random.default_rng(3)
X = RANDOM.random(60)
T = np.sin(6 * X) + RANDOM.normal(0, 0.2, 60)
FIT = nwplot.fit(X, T, 0.05, 0.1)


def layer(ax, name):
    return ledger(ax).layers[name][0]


def add_spike(ax):
    x, t = layer(ax, "mean").get_data()
    at = len(x) // 2
    spike = x[at] + (x[at + 1] - x[at]) * np.array([0.4, 0.5, 0.6])
    layer(ax, "mean").set_data(
        np.insert(x, at + 1, spike), np.insert(t, at + 1, t[at] + np.array([0, 0.05, 0]))
    )


def blank_a_column(ax):
    cells = np.array(layer(ax, "heatmap").get_array())
    cells[:, 200] = 0
    layer(ax, "heatmap").set_data(cells)


EDITS = {
    "mean changed shape at 5": add_spike,
    "mean changed shape": lambda ax: layer(ax, "mean").set_ydata(
        layer(ax, "mean").get_ydata() + 0.02
    ),
    "mean changed its colour": lambda ax: layer(ax, "mean").set_color("green"),
    "mean changed its line width": lambda ax: layer(ax, "mean").set_linewidth(5),
    "mean changed its style": lambda ax: layer(ax, "mean").set_linestyle(":"),
    "mean changed its layer": lambda ax: layer(ax, "mean").set_zorder(-1),
    "heatmap changed its picture": blank_a_column,
    "heatmap changed its pic": lambda ax: layer(ax, "heatmap").set_cmap("magma"),
    "panel changed its colour": lambda ax: ax.set_facecolor("black"),
    "appeared": lambda ax: ax.text(0.5, 0, "a note"),
    "x axis changed its ticks": lambda ax: ax.set_xticks([0.1, 0.2]),
    "y axis changed its ticks": lambda ax: ax.yaxis.set_major_formatter("{x} kg"),
    "x axis changed its angle": lambda ax: ax.tick_params("x", labelrotation=45),
    "x axis changed its marks or grid": lambda ax: ax.grid(False),
    "x label changed its size": lambda ax: ax.xaxis.label.set_size(20),
    "title changed its colour": lambda ax: ax.title.set_color("red"),
    "top edge changed": lambda ax: ax.spines["top"].set_visible(True),
    "figure changed its colour": lambda ax: ax.figure.set_facecolor("grey"),
    "figure's text 1 appeared": lambda ax: ax.figure.text(0, 0, "draft"),
    "fixed aspect appeared": lambda ax: ax.set_aspect(0.1),
    "mean's rim or shadow": lambda ax: layer(ax, "mean").set_path_effects([Stroke(linewidth=9)]),
    "table 1 appeared": lambda ax: ax.table([["a", "b"]], loc="center"),
    "added axes 1: further artist 1 appeared": lambda ax: ax.twinx().plot([0, 1], [0, 1]),
    "added axes 1: panel appeared": lambda ax: ax.inset_axes((0.6, 0.6, 0.3, 0.3)),
    "added axes 1: x axis appeared": lambda ax: ax.secondary_xaxis("top"),
}


@pytest.mark.parametrize("words", EDITS)
def test_an_edit_to_an_artist_shows(words):
    figure = nwplot.plot(FIT, band="spread")
    before = drawn(figure)
    EDITS[words](figure.axes[0])
    assert words in "\n".join(changes(before, drawn(figure)))


@pytest.mark.parametrize("words", ["moved", "pointing", "quantile"])
def test_moving_a_text_shows(words):
    figure = nwplot.plot(FIT, quantiles=[0.5])
    ax = figure.axes[0]
    texts = {"quantile": ax.texts[0], "moved": ax.text(0.5, 0, "a")}
    texts["pointing"] = ax.annotate("b", (0.2, 0), (0.3, 0.5), arrowprops={})
    before = drawn(figure)
    figure.canvas.draw()
    assert changes(before, drawn(figure)) == []
    texts[words].set_y(20 if words == "quantile" else 0.1)
    assert "changed its place" in "".join(changes(before, drawn(figure)))


def test_moving_a_vertex_in_3d_or_of_a_region_shows():
    figure = nwplot.surface(nwplot.fit(np.c_[X, X[::-1]], T, 0.2))
    before, mesh = drawn(figure), layer(figure.axes[1], "mean")
    quads = mesh.vertices.reshape(-1, 4, 3).copy()
    quads[500, 0, 2] += 2
    mesh.set_verts(quads)
    assert "mean changed shape" in "".join(changes(before, drawn(figure)))
    figure = nwplot.plot(FIT, hdr=[0.5])
    before, region = drawn(figure), layer(figure.axes[0], "50% highest-density region")
    region.get_paths()[0].vertices[50, 1] += 0.5
    assert "region changed shape" in "".join(changes(before, drawn(figure)))


def test_a_spike_between_the_points_of_the_fixed_grid_shows(tmp_path):
    def figure(height):
        x = np.r_[np.linspace(0, 1, 41), 0.5008, 0.5012, 0.5016]
        fit = nwplot.fit(x, np.r_[np.zeros(42), height, 0], 1e-5, 0.1)
        look = {"xlim": (0, 1), "tlim": (-1, 1), "dpi": 30}
        return nwplot.plot(fit, band="none", density=False, points=False, **look)

    nwplot.check(figure(0.0), tmp_path / "a.png", update=True)
    nwplot.check(figure(0.0), tmp_path / "a.png")
    with pytest.raises(AssertionError, match="mean changed shape at 50%"):
        nwplot.check(figure(0.6), tmp_path / "a.png")


FIGURES = {
    "plot": lambda x, t, **look: nwplot.plot(
        nwplot.fit(x[:, 0], t, 1.0, 0.5), quantiles=[0.1], hdr=[0.8], modes=True, **look
    ),
    "default plot": lambda x, t, **look: nwplot.plot(nwplot.fit(x[:, 0], t), **look),
    "fig": lambda x, t, **look: nwplot.fig(nwplot.fit(x[:, 0], t, 1.0, 0.5), **look),
    "3d": lambda x, t, **look: nwplot.surface(nwplot.fit(x, t, 1.0), **look),
    "contour": lambda x, t, **look: nwplot.surface(nwplot.fit(x, t, 1.0), view="contour", **look),
}


@pytest.mark.parametrize("rows", [200, 6000])
@pytest.mark.parametrize("kind", FIGURES)
def test_last_bits_row_order_and_resolution_change_nothing(kind, rows):
    random = np.random.default_rng(rows)
    x = random.integers(1, 10, (rows, 2)) + 0.5
    t = np.round(np.sin(x[:, 0] / 2) + random.normal(0, 1, rows), 1)
    before = FIGURES[kind](x, t, dpi=30)
    before.canvas.draw()
    order = random.permutation(rows)
    x = np.nextafter(x, random.choice([-np.inf, np.inf], x.shape))
    assert changes(drawn(before), drawn(FIGURES[kind](x[order], t[order], dpi=200))) == []


@pytest.mark.parametrize("kind", ["text", "picture"])
def test_a_diff_file_that_is_not_ours_is_left_alone(kind, tmp_path):
    diff = Path(tmp_path / "a-diff.png")
    diff.write_text("mine") if kind == "text" else Image.new("RGB", (1, 1)).save(diff)
    content = diff.read_bytes()
    figure = nwplot.plot(FIT, dpi=30)
    nwplot.check(figure, tmp_path / "a.png", update=True)
    nwplot.check(figure, tmp_path / "a.png")
    figure.axes[0].set_xlabel("age")
    with pytest.raises(AssertionError, match=r"(?s)age.*no check made"):
        nwplot.check(figure, tmp_path / "a.png")
    assert diff.read_bytes() == content


def test_rendering_a_figure_leaves_its_record_as_it_was():
    figure = nwplot.plot(FIT, style="book", dpi=30)
    before = drawn(figure)
    figure.canvas.draw()
    assert changes(before, drawn(figure)) == []
