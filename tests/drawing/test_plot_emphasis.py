"""What rests on much data stands out, and what rests on little does not."""

import numpy as np
import pytest
from drawing_support import layers, legend_labels, panels, ten, wave, wave_fit, whole_curve

import nwplot


def with_strays(degree=0):
    """A bulk on [0, 1], a steep pair past its end, and one point far beyond."""
    x, t = wave(300)
    return nwplot.fit([*x, 1.3, 1.35, 3], [*t, -1, 1.5, 0], 0.08, 0.1, degree)


def support(fit, at):
    return np.exp(-0.5 * ((at[:, None] - fit.sample.x.T) / fit.sigma) ** 2).sum(axis=1)


def opacity(figure):
    image = layers(panels(figure)[-1])["heatmap"]
    alpha = np.broadcast_to(1 if image.get_alpha() is None else image.get_alpha(), image.get_size())
    return np.linspace(*image.get_extent()[:2], alpha.shape[1]), alpha[0]


@pytest.mark.parametrize("options", [{}, {"band": "spread"}, {"hdr": [0.9], "modes": True}])
def test_a_runaway_line_is_thin_and_leaves_the_window_alone(options):
    fit = with_strays(degree=1)
    ax = nwplot.plot(fit, **options).axes[0]
    x, mean = whole_curve(ax, "mean")
    assert mean[support(fit, x) > 0.01].max() > 8
    assert ax.get_ylim()[1] < 3
    bold, thin = layers(ax)["mean"], layers(ax)["mean, thin"]
    assert support(fit, x[np.isfinite(bold.get_ydata())]).min() > 1
    assert thin.get_linewidth() < bold.get_linewidth() / 2 and thin.get_alpha() is None


def test_the_heatmap_pales_around_strays_in_plot_but_not_in_fig():
    fit = with_strays()
    figure = nwplot.plot(fit)
    x, alpha = opacity(figure)
    assert alpha[support(fit, x) < 2].max() < 0.3
    assert alpha[(x > 0) & (x < 1)].min() == 1
    assert legend_labels(figure)[-1] == "thin or faded: little data nearby"
    x, alpha = opacity(nwplot.fig(fit))
    assert alpha[support(fit, x) > 0.02].min() == 1


@pytest.mark.parametrize("sigma", [0.03, 0.06, 0.1, 0.3, 1])
def test_the_ten_points_are_not_played_down(sigma):
    figure = nwplot.plot(ten(sigma))
    assert opacity(figure)[1].min() == 1
    assert not any("nearby" in label for label in legend_labels(figure))


def test_fading_out_of_sight_is_not_in_the_legend():
    fit = nwplot.fit([0, 0.1, 0.9, 1], [0, 5, 5, 0], 0.03, 0.1)
    for tlim, listed in (((-1, 6), True), ((-1, 1), False)):
        labels = legend_labels(nwplot.plot(fit, band="none", tlim=tlim))
        assert any("faded" in label for label in labels) == listed


@pytest.mark.parametrize("density", [True, False])
def test_cells_darken_with_their_count(density):
    counts = [1, 10, 100, 6000]
    x = np.repeat(np.arange(4.0), counts)
    ax = nwplot.plot(nwplot.fit(x, x, 0.5, 0.5), density=density, band="none").axes[0]
    alpha = layers(ax)["binned observations"].get_array()[..., 3].astype(int).max(axis=0)
    dots = [dot.max() for dot in np.split(alpha, np.flatnonzero(alpha == 0)) if dot.any()]
    assert len(dots) == 4 and (np.diff(dots) > 0).all()


def test_edge_markers_keep_apart_and_all_are_counted():
    x, t = wave(40_000)
    t[:300] = 1000
    figure = nwplot.plot(nwplot.fit(x, t, 0.05, 0.1), band="none")
    ax = figure.axes[0]
    marks = layers(ax)["outliers above"]
    places = ax.transData.transform(marks.get_xydata())[:, 0] * 72 / figure.dpi
    assert len(places) > 15 and np.diff(places).min() > 2 * marks.get_markersize()
    assert np.isin(marks.get_xdata(), x[:300]).all()
    assert legend_labels(figure)[-1].startswith("300 observations outside")


def test_an_empty_title_removes_the_heading_but_not_the_groups_names():
    assert nwplot.plot(ten(), title="").axes[0].get_title() == ""
    fits = [wave_fit(20, group=name, group_name="kind") for name in "ab"]
    assert nwplot.plot(fits, facet=True, title="").axes[0].get_title() == "kind = a"
