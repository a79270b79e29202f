import math
from datetime import date

import numpy as np
import pytest
from drawing_support import (
    groups,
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
from nwplot.draw import windows
from nwplot.draw.marks.regions import branches
from nwplot.scales import TimeScale


def two_branches():
    x = np.repeat(np.linspace(0, 1, 60), 2)
    return nwplot.fit(x, np.tile([-1.0, 1.0], 60), 0.05, 0.1)


def test_default_layers():
    fit = wave_fit()
    figure = nwplot.plot(fit)
    [ax] = panels(figure)
    assert {"observations", "heatmap", "mean", "band's lower edge"} <= set(layers(ax))
    assert legend_labels(figure)[:3] == ["observations", "mean", "95% of observations"]
    x, mean = whole_curve(ax, "mean")
    np.testing.assert_allclose(mean, mean_and_sd(fit.sample, x, 0.05, 0.1)[0], atol=1e-6)


@pytest.mark.parametrize(
    ("band", "words", "compute"),
    [
        ("prediction", "80% of observations", lambda fit, at: fit.prediction(at, 0.8)),
        ("ci", "80% confidence", lambda fit, at: fit.confidence(at, 0.8)),
        (
            "simultaneous",
            "80% confidence, whole curve",
            lambda fit, at: fit.confidence(at, 0.8, True),
        ),
    ],
)
def test_each_band_is_the_one_that_the_legend_names(band, words, compute):
    fit = wave_fit()
    figure = nwplot.plot(fit, band=band, level=0.8, density=False)
    x, upper = whole_curve(figure.axes[0], "band's upper edge")
    shown = np.isfinite(upper)
    assert (x[shown][0], x[shown][-1]) == (fit.sample.x.min(), fit.sample.x.max())
    np.testing.assert_allclose(upper[shown], compute(fit, x[shown])[1])
    assert words in legend_labels(figure)


def test_quantile_curves_cut_off_their_share():
    fit = wave_fit(50)
    figure = nwplot.plot(fit, quantiles=[0.9, 0.5, 0.1], band="none", density=False)
    x, t = whole_curve(figure.axes[0], "90% quantile")
    below = 0.5 + 0.5 * np.vectorize(math.erf)((t[:, None] - fit.sample.t) / 0.1 / math.sqrt(2))
    np.testing.assert_allclose((kernel(fit.sample, x, 0.05) * below).sum(axis=1), 0.9, atol=1e-3)
    ends = {label.get_text(): label.xy for label in figure.axes[0].texts}
    assert sorted(ends) == ["10%", "50%", "90%"] and ends["90%"] == (x[-1], t[-1])


def test_regions_and_modes_keep_two_branches_apart():
    found = layers(nwplot.plot(two_branches(), hdr=[0.9], modes=True, band="none").axes[0])
    outline = np.abs(found["90% highest-density region"].get_paths()[0].vertices[:, 1])
    assert (outline.min(), outline.max()) == pytest.approx((1 - 0.1645, 1 + 0.1645), abs=2e-3)
    assert found["90% highest-density region"].get_facecolor()[0, 3] < 0.2
    modes = found["modes"].get_ydata()
    assert np.isnan(modes).sum() == 2
    assert np.nanmax(np.abs(np.diff(modes))) < 1e-3


def test_a_branch_that_ends_is_not_joined_to_one_that_starts():
    modes = [np.array(column, dtype=float) for column in ([0], [0, 5], [5], [], [5])]
    heights = branches(np.arange(5.0), modes, reach=1)[:, 1]
    np.testing.assert_array_equal(heights, [0, 0, np.nan, 5, 5, np.nan, 5, np.nan])


def test_curves_fade_where_support_is_under_a_hundredth():
    figure = nwplot.plot(nwplot.fit([0, 1], [0, 1], 0.05, 0.1), band="spread")
    found = layers(figure.axes[0])
    x, strong = found["mean"].get_data()
    support = np.exp(-0.5 * (x / 0.05) ** 2) + np.exp(-0.5 * ((x - 1) / 0.05) ** 2)
    np.testing.assert_array_equal(np.isfinite(strong), support >= 0.01)
    assert found["mean, faded"].get_alpha() < 0.5
    assert any(label.startswith("faded") for label in legend_labels(figure))


@pytest.mark.parametrize("count", [2, 50])
def test_groups_get_a_colour_each_and_no_heatmap(count):
    figure = nwplot.plot(groups(count), band="none")
    [ax] = figure.axes
    colours = {layers(ax)[f"mean of g{i}"].get_color() for i in range(count)}
    assert len(colours) == count
    assert not ax.images
    assert legend_labels(figure)[:count] == [f"g{i}" for i in range(count)]
    assert ax.get_title() == "Mean by kind, σ = 0.1"


def test_facets_share_windows_and_a_colour_scale():
    axes = panels(nwplot.plot(groups(5), facet=True))
    assert [ax.get_title().split("\n")[0] for ax in axes] == [f"kind = g{i}" for i in range(5)]
    assert len({(ax.get_xlim(), ax.get_ylim(), ax.images[0].get_clim()) for ax in axes}) == 1


def test_several_sigmas_are_several_curves_over_one_set_of_points():
    fit = wave_fit()
    found = layers(nwplot.plot([fit, fit.with_bandwidth(0.2, 0.1)]).axes[0])
    assert {"mean of σ = 0.05", "mean of σ = 0.2", "observations"} <= set(found)


def test_book_style():
    found = layers(nwplot.plot(ten(), style="book").axes[0])
    x, truth = found["true curve"].get_data()
    np.testing.assert_allclose(truth, np.sin(2 * np.pi * x))
    assert found["ellipses"].get_widths() == found["ellipses"].get_heights() == pytest.approx(0.12)
    assert "heatmap" not in found
    assert "true curve" not in layers(nwplot.plot(wave_fit(10), style="book").axes[0])


@pytest.mark.parametrize(
    ("stray", "side"),
    [((0.5, 1e3), "above"), ((0.5, -1e3), "below"), ((1e6, 0), "right"), ((-1e6, 0), "left")],
)
def test_an_outlier_is_marked_at_the_edge_and_counted(stray, side):
    x, t = wave()
    figure = nwplot.plot(nwplot.fit([*x, stray[0]], [*t, stray[1]], 0.05, 0.1))
    ax = figure.axes[0]
    assert np.ptp(ax.get_xlim()) < 1.2 and np.ptp(ax.get_ylim()) < 2 * np.ptp(t)
    edge = np.clip(stray, *np.transpose([ax.get_xlim(), ax.get_ylim()]))
    np.testing.assert_allclose(layers(ax)[f"outliers {side}"].get_xydata(), [edge])
    assert legend_labels(figure)[-1] == "1 observation outside the window, kept in the fit"


@pytest.mark.parametrize("spell", [str, date.fromisoformat, lambda day: np.datetime64(day, "ns")])
def test_limits_may_be_dates(spell):
    fit = wave_fit(x_scales=(TimeScale(),))
    figure = nwplot.plot(fit, xlim=(spell("1970-01-01"), spell("1970-01-03")), band="none")
    assert figure.axes[0].get_xlim() == (0, 2)


def test_what_the_users_limits_cut_is_not_an_outlier():
    figure = nwplot.plot(wave_fit(), xlim=(0.2, 0.4), tlim=(0, 1))
    assert (figure.axes[0].get_xlim(), figure.axes[0].get_ylim()) == ((0.2, 0.4), (0, 1))
    assert not any("outside" in label for label in legend_labels(figure))


@pytest.mark.parametrize("seed", range(30))
def test_only_a_few_values_that_squeeze_the_rest_are_left_out(seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_t(rng.uniform(0.5, 4), int(10 ** rng.uniform(0, 4)))
    window = windows.bulk([values])
    left_out = (~window.holds(values)).sum()
    assert left_out <= max(10, len(values) / 50)
    assert left_out == 0 or window.span < np.ptp(values) / 5


def test_many_points_are_binned_where_they_lie():
    x = np.linspace(0, 1, 20_000)
    ax = nwplot.plot(nwplot.fit(x, 2 * x, 0.05), density=False, band="none").axes[0]
    image = layers(ax)["binned observations"]
    opacity = image.get_array()[..., 3]
    columns = np.flatnonzero(opacity.any(axis=0))
    rows = opacity.argmax(axis=0)[columns]
    left, right, bottom, top = image.get_extent()
    cell_x = left + (columns + 0.5) / opacity.shape[1] * (right - left)
    cell_t = bottom + (rows + 0.5) / opacity.shape[0] * (top - bottom)
    np.testing.assert_allclose(cell_t, 2 * cell_x, atol=0.02)
    assert np.ptp(cell_x) > 0.99


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"band": "none", "level": 0.9}, "level has no effect"),
        ({"band": "spread", "level": 0.9}, "level has no effect"),
        ({"density": False, "cmap": "magma"}, "cmap has no effect"),
        ({"style": "book", "cmap": "magma"}, "cmap has no effect"),
        ({"style": "book", "density": False}, "no heatmap"),
        ({"facet": True}, "facet has no effect"),
        ({"band": "wide"}, "one of prediction"),
        ({"level": 95}, "between 0 and 1"),
        ({"quantiles": [5]}, "between 0 and 1"),
        ({"hdr": ["most"]}, "between 0 and 1"),
        ({"xlim": (1, 0)}, "low to high"),
        ({"tlim": (0, np.inf)}, "finite"),
        ({"size": 5}, "two numbers"),
        ({"dpi": 5000}, "100 megapixels"),
        ({"size": (1, 1), "dpi": 20}, "too small"),
        ({"cmap": "virdis"}, "viridis"),
        ({"style": "neon"}, "classic"),
    ],
)
def test_options_that_are_wrong_or_idle_are_refused(options, words):
    with pytest.raises(NwplotError, match=words):
        nwplot.plot(ten(), **options)


def test_several_predictors_are_refused():
    with pytest.raises(NwplotError, match="use surface"):
        nwplot.plot(Fit(sample_of(np.eye(3), [1, 2, 3]), 1.0))
