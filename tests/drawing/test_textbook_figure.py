import math

import numpy as np
import pytest
from drawing_support import (
    kernel,
    layers,
    legend_labels,
    mean_and_sd,
    panels,
    sample_of,
    ten,
    wave,
    wave_fit,
    whole_curve,
)

import nwplot
from nwplot import Fit, NwplotError
from nwplot.draw.figures.fig import frames, kernel_rows

SIGMAS = (0.02, 0.06, 0.1)


@pytest.fixture(scope="module")
def figure():
    return nwplot.fig(ten(), sigma=SIGMAS)


def test_a_row_for_each_sigma_with_its_own_colour_bar(figure):
    assert [ax.get_title() for ax in panels(figure)[1::2]] == [
        f"p(t|x), σₜ = σ = {sigma}" for sigma in SIGMAS
    ]
    assert len({ax.images[0].colorbar for ax in panels(figure)[1::2]} - {None}) == 3
    assert legend_labels(figure)[:3] == [
        "observations",
        "mean, E[t|x]",
        "spread band, E[t|x] ± 2√Var[t|x]",
    ]


@pytest.mark.parametrize("sigma", [0.002, 0.02, 0.1])
def test_segments_follow_the_formula_within_half_a_pixel(sigma):
    fit = ten(sigma)
    left, right = panels(nwplot.fig(fit))
    at = np.linspace(-0.1, 1.1, 100_001)
    mean, sd = mean_and_sd(fit.sample, at, sigma, sigma)
    wanted = {"mean": mean, "band's lower edge": mean - 2 * sd, "band's upper edge": mean + 2 * sd}
    for name, truth in wanted.items():
        error = np.abs(np.interp(at, *whole_curve(right, name)) - truth).max()
        assert error < 0.5 * np.ptp(right.get_ylim()) / right.bbox.height
    for i, truth in enumerate(kernel(fit.sample, at, sigma).T, 1):
        error = np.abs(np.interp(at, *whole_curve(left, f"kernel {i}")) - truth).max()
        assert error < 0.5 / left.bbox.height


def test_windows_are_shared_and_hold_the_band(figure):
    assert {ax.get_xlim() for ax in panels(figure)} == {(-0.1, 1.1)}
    [(low, high)] = {ax.get_ylim() for ax in panels(figure)[1::2]}
    for sigma in SIGMAS:
        mean, sd = mean_and_sd(ten().sample, np.linspace(0, 1, 5001), sigma, sigma)
        assert low < (mean - 2 * sd).min() and (mean + 2 * sd).max() < high


def test_heatmap_cells_are_averages_of_the_density(figure):
    image = panels(figure)[3].images[0]
    cells = image.get_array()
    left, right, bottom, top = image.get_extent()
    at = np.linspace(left, right, 2 * cells.shape[1] + 1)[1::2]
    edges = np.linspace(bottom, top, len(cells) + 1)
    sample = ten().sample
    cdf = 0.5 * np.vectorize(math.erf)((edges[:, None] - sample.t) / 0.06 / math.sqrt(2))
    wanted = np.diff(cdf, axis=0) @ kernel(sample, at, 0.06).T / (edges[1] - edges[0])
    np.testing.assert_allclose(cells, wanted, atol=2e-4 * wanted.max())


def test_a_ridge_thinner_than_a_cell_keeps_its_mass():
    ax = panels(nwplot.fig(ten(0.06, 1e-7)))[1]
    mass = ax.images[0].get_array().mean(axis=0) * np.ptp(ax.get_ylim())
    np.testing.assert_allclose(mass, 1, atol=1e-4)


def test_a_stray_points_spike_does_not_set_the_colour_scale():
    x, t = wave(500)
    image = panels(nwplot.fig(nwplot.fit([*x, 1.6], [*t, 0], 0.05, 0.03)))[1].images[0]
    assert image.get_array().max() > 4 * image.get_clim()[1]
    assert image.colorbar.extend == "max"


def test_a_wild_t_does_not_squeeze_the_rest_even_by_widening_sigma_t():
    x, t = wave()
    right = panels(nwplot.fig(nwplot.fit([*x, 0.5], [*t, 500], 0.03, "page")))[1]
    assert np.ptp(right.get_ylim()) < 5 * np.ptp(t)
    assert right.get_title().endswith("(σ scaled to t)")


def test_classic_window_is_only_for_the_built_in_data():
    assert panels(nwplot.fig(ten(), style="classic"))[1].get_ylim() == (-1.5, 1.5)
    assert panels(nwplot.fig(wave_fit(), style="classic"))[1].get_ylim()[1] > 1.5


def test_many_observations_show_thirty_kernels_and_say_so():
    left = panels(nwplot.fig(wave_fit(1200)))[0]
    assert len(left.lines) == 30
    assert "30 of 1,200 kernels" in left.get_title()


@pytest.mark.parametrize("seed", range(5))
def test_kernels_are_spread_by_rank_whatever_the_ties_and_row_order(seed):
    rng = np.random.default_rng(seed)
    x, weights = rng.integers(0, 12, 88), rng.uniform(1, 2, 88)
    rows = kernel_rows(sample_of(x, x, weights=weights))
    assert rows.tolist() == np.lexsort((weights, x))[::3].tolist()


def test_bad_arguments_are_refused():
    plane = Fit(sample_of(np.eye(3)[:, :2], [1, 2, 3]), 1.0)
    with pytest.raises(NwplotError, match=r"one predictor.*surface"):
        nwplot.fig(plane)
    with pytest.raises(NwplotError, match="24 sigma"):
        nwplot.fig(ten(), sigma=np.linspace(0.1, 1, 25))
    with pytest.raises(NwplotError, match="one fit"):
        nwplot.fig([ten(), ten()], sigma=[0.1])
    with pytest.raises(NwplotError, match=r"nwplot\.fit"):
        nwplot.fig([0.1, 0.2])


def test_observations_are_all_marked(figure):
    sample = ten().sample
    drawn = layers(panels(figure)[1])["observations"].get_xydata()
    np.testing.assert_array_equal(drawn, np.column_stack([sample.x, sample.t]))


def test_an_adaptive_fit_is_drawn_at_the_sigma_of_auto():
    titles = [
        [ax.get_title() for ax in panels(nwplot.fig(nwplot.fit(*wave(60), rule)))]
        for rule in ("adaptive", "auto")
    ]
    assert titles[0] == titles[1] and "(auto)" in titles[0][1]


def test_lines_are_finer_than_a_narrow_ridge_of_density(figure):
    ax = panels(figure)[1]
    ridge = 4 * 0.02 / np.ptp(ax.get_ylim()) * ax.bbox.height * 72 / figure.dpi
    mean = layers(ax)["mean"]
    assert mean.get_linewidth() < ridge / 4 and not mean.get_path_effects()


def test_frames_keep_their_axes_in_place():
    def places(figure):
        limits = [(ax.get_xlim(), ax.get_ylim()) for ax in panels(figure)]
        return limits, [ax.bbox.bounds for ax in figure.axes], legend_labels(figure)

    first, last = frames([wave_fit(60, sigma=0.005), wave_fit(60, sigma=0.5)])
    assert places(first) == places(last)
