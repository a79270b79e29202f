"""Long tails, growing spread, outcomes, weights and groups each get a figure that suits them."""

import numpy as np
import pytest
from drawing_support import groups, layers, layout_faults, legend_labels, ten, wave, whole_curve
from matplotlib.colors import to_hex

import nwplot

X, T = wave(400)


@pytest.mark.parametrize("options", [{}, {"xlim": (-1, 2)}, {"style": "book"}])
def test_a_curve_ends_with_its_data_unless_more_is_asked_for(options):
    ax = nwplot.plot(nwplot.fit(X, T, 0.05, 0.1), **options).axes[0]
    x, _ = whole_curve(ax, "mean")
    assert (x[0], x[-1]) == (ax.get_xlim() if options else (X.min(), X.max()))


def test_a_long_tail_is_cut_and_counted_but_a_normal_one_is_not():
    rng = np.random.default_rng(0)
    x, noise = rng.random(20_000), rng.normal(size=20_000)
    t = x + np.exp(1.3 * noise)
    figure = nwplot.plot(nwplot.fit(x, t, 0.1, 0.1), band="ci", density=False)
    top = figure.axes[0].get_ylim()[1]
    assert np.quantile(t, 0.9) < top < np.quantile(t, 0.97)
    assert legend_labels(figure)[-1].startswith(f"{(t > top).sum():,} observations outside")
    ax = nwplot.plot(nwplot.fit(x, noise, 0.1, 0.1), band="ci", density=False).axes[0]
    assert ax.get_ylim()[0] < noise.min() and noise.max() < ax.get_ylim()[1]


def test_a_narrow_peak_is_signal_however_few_its_rows():
    x = np.linspace(0, 1, 4000)
    t = 30 * np.exp(-0.5 * ((x - 0.5) / 0.001) ** 2) + np.random.default_rng(0).normal(size=4000)
    figure = nwplot.plot(nwplot.fit(x, t, 0.002, 0.5), band="none")
    assert figure.axes[0].get_ylim()[1] > t.max()


def test_the_heatmap_is_as_strong_where_the_spread_is_ten_times_as_wide():
    rng = np.random.default_rng(0)
    x = rng.random(20_000)
    fit = nwplot.fit(x, 10**x * rng.normal(size=len(x)), 0.03, 0.5)
    strongest = layers(nwplot.plot(fit).axes[0])["heatmap"].get_array().max(axis=0)
    assert strongest.min() > 0.8 * strongest.max()


def test_two_values_are_a_probability_with_its_confidence_band():
    x = np.repeat([1.0, 2, 3], 20)
    t = np.concatenate([["no"] * (20 - k) + ["yes"] * k for k in (4, 8, 16)])
    figure = nwplot.plot(nwplot.fit(x, t, 0.5))
    [ax] = figure.axes
    assert ax.get_ylabel() == "probability that t = yes" and not ax.images
    np.testing.assert_allclose(ax.get_ylim(), (0, 1), atol=0.03)
    assert legend_labels(figure)[1:3] == ["probability", "95% confidence"]
    for outcome, base, counts in (("yes", 1, [4, 8, 16]), ("no", 0, [16, 12, 4])):
        spikes = layers(ax)[f"outcome {outcome}"].get_xydata().reshape(3, 3, 2)
        np.testing.assert_allclose(spikes[:, 0], [[1, base], [2, base], [3, base]], atol=1e-3)
        lengths = np.abs(spikes[:, 1, 1] - base)
        np.testing.assert_allclose(lengths / lengths.sum(), np.divide(counts, sum(counts)))


@pytest.mark.parametrize(("option", "word"), [("weights", "weight"), ("counts", "count")])
def test_a_markers_area_is_its_weight_or_count(option, word):
    masses = np.arange(1.0, 41)
    figure = nwplot.plot(nwplot.fit(X[:40], T[:40], 0.1, 0.1, **{option: masses}))
    bubbles = layers(figure.axes[0])["observations"]
    np.testing.assert_array_equal(bubbles.get_offsets()[:, 0], X[:40][::-1])
    np.testing.assert_allclose(bubbles.get_sizes() / masses[::-1], bubbles.get_sizes()[-1])
    assert legend_labels(figure)[0] == f"observations, area by {word}"


def test_many_light_rows_are_not_little_data():
    fit = nwplot.fit(X, T, 0.05, 0.1, weights=np.where(X < 0.2, 1e6, 1))
    assert not any("nearby" in label for label in legend_labels(nwplot.plot(fit, band="none")))


def test_quantile_labels_keep_apart_where_their_curves_meet():
    fit = nwplot.fit(X, T * (1.01 - X), 0.05, 0.01)
    figure = nwplot.plot(fit, quantiles=[0.03, 0.1, 0.5, 0.9, 0.97], size=(3.5, 2.6))
    assert layout_faults(figure) == []
    ends = sorted(figure.axes[0].texts, key=lambda label: label.get_window_extent().y0)
    assert [label.get_text() for label in ends] == ["3%", "10%", "50%", "90%", "97%"]
    assert "band's lower edge" not in layers(figure.axes[0])


def test_a_mapping_is_drawn_in_the_given_colours_and_a_small_group_as_points():
    labels = np.where(np.arange(400) < 2, "few", np.where(X < 0.5, "left", "right"))
    fits = nwplot.fit(X, T, "cv", group=labels, groups=["right", "left", "few"])
    figure = nwplot.plot(fits, colors=["red", "#00f", "0"])
    found = layers(figure.axes[0])
    colours = [
        to_hex(found[name].get_color())
        for name in found
        if name.startswith("mean") and "," not in name
    ]
    assert colours == ["#ff0000", "#0000ff"]
    assert len(found["observations of few"].get_xdata()) == 2 and "few" in legend_labels(figure)
    with pytest.raises(nwplot.NwplotError, match="colors needs 3"):
        nwplot.plot(fits, colors=["red"])


def test_the_mean_and_the_legend_can_be_left_out():
    figure = nwplot.plot(ten(), mean=False, legend=False)
    assert "mean" not in layers(figure.axes[0]) and not figure.legends


def test_the_legend_takes_little_of_a_journals_column():
    figure = nwplot.plot(groups(5, 200), size=(3.5, 2.6))
    assert layout_faults(figure) == []
    assert max(legend.get_window_extent().y1 for legend in figure.legends) < figure.bbox.height / 7


def test_an_unknown_keyword_is_named_with_its_likely_meaning():
    with pytest.raises(nwplot.NwplotError, match=r"colours is not an option.*try colors"):
        nwplot.plot(ten(), colours=["red"])


def test_a_count_on_its_bound_is_shaded_by_its_own_share():
    t = np.tile([0, 1, 2, 3], 100)
    [ax] = nwplot.plot(nwplot.fit(np.repeat(np.arange(100), 4), t), tlim=(-1, 4)).axes
    shades = np.asarray(ax.images[0].get_array()).mean(axis=1)
    below, zero, one = np.interp([-0.25, 0.25, 1], np.linspace(-1, 4, len(shades)), shades)
    assert below == 0
    assert zero == pytest.approx(one, rel=0.15)
