import numpy as np
import pytest
from drawing_support import kernel, layout_faults, legend_labels, sample_of, wave

import nwplot
from nwplot.draw.figures.criterion import criterion_figure
from nwplot.scales import TimeScale


def test_the_curve_is_the_leave_one_out_error_and_the_dot_its_minimum():
    fit = nwplot.fit(*wave(60), "cv")
    figure = criterion_figure([fit])
    curve, dot = figure.axes[0].lines
    sigmas, values = curve.get_data()
    near = np.abs(np.log(sigmas / fit.sigma)) < 1
    for sigma, value in zip(sigmas[near], values[near], strict=True):
        k = kernel(fit.sample, fit.sample.x, sigma) * (1 - np.eye(60))
        errors = fit.sample.t - k @ fit.sample.t / k.sum(axis=1)
        assert value == pytest.approx(np.mean(errors**2), rel=1e-3)
    assert dot.get_xydata()[0] == pytest.approx([fit.sigma, np.nanmin(values)], rel=0.02)
    assert "(cv)" in legend_labels(figure)[0]
    assert layout_faults(figure) == []


def test_a_panel_for_each_predictor_and_criterion():
    x = np.random.default_rng(0).uniform(0, 1, (60, 2))
    fits = [nwplot.fit(x, np.sin(6 * x).sum(axis=1), rule) for rule in ("cv", "aicc")]
    axes = criterion_figure(fits).axes
    assert [ax.get_xlabel() for ax in axes] == ["σ for x1", "σ for x2"] * 2
    assert axes[0].get_ylabel() != axes[2].get_ylabel()


@pytest.mark.parametrize("options", [{"cmap": "magma"}, {"style": "book"}, {"xlim": (0, 1)}])
def test_idle_or_impossible_options_are_refused(options):
    with pytest.raises(nwplot.NwplotError, match=next(iter(options))):
        criterion_figure([nwplot.fit(*wave(20), "cv")], **options)


def test_groups_of_different_levels_each_show_their_valley():
    x, t = wave(100)
    fits = [nwplot.Fit(sample_of(x, size * t, group=str(size)), "cv") for size in (1, 1000)]
    [ax] = criterion_figure(fits).axes
    small, _, large, _ = (line.get_ydata() for line in ax.lines)
    np.testing.assert_allclose(small, large, rtol=1e-3)
    assert np.nanmin(small) == 1 and ax.get_ylim()[1] < 2.1
    assert ax.get_ylabel().endswith("÷ its minimum")


def test_a_choice_away_from_the_minimum_is_explained_and_durations_have_units():
    minutes = np.arange(600)
    noise = np.convolve(np.random.default_rng(0).normal(0, 0.1, 600), np.ones(10), "same")
    sample = sample_of(
        19_000 + minutes / 1440, np.sin(minutes / 60) + noise, x_scales=(TimeScale(),)
    )
    figure = criterion_figure([nwplot.Fit(sample, "auto")])
    [ax] = figure.axes
    curve, dot, ring = ax.lines
    assert ring.get_ydata()[0] == np.nanmin(curve.get_ydata())
    low, high = (ax.transData.transform(mark.get_xydata())[0, 1] for mark in (ring, dot))
    assert ax.bbox.y0 < low < low + ax.bbox.height / 5 < high < ax.bbox.y1
    assert "serially correlated" in legend_labels(figure)[-1]
    named = {label.get_text(): label.get_position()[0] for label in ax.get_xticklabels()}
    assert named["15min"] == pytest.approx(15 / 1440)
    assert layout_faults(figure) == []
