"""Jumps at breaks, and differences between groups."""

import re

import numpy as np
import pytest
from drawing_support import (
    groups,
    kernel,
    layers,
    layout_faults,
    legend_labels,
    wave,
    wave_fit,
    whole_curve,
)
from matplotlib.figure import Figure

import nwplot

X, T = wave(300)
SIDES = np.tile(["a", "b"], 150)


def numbers(text):
    return [float(n.replace("−", "-")) for n in re.findall(r"−?\d[\d.]*", text)]


@pytest.mark.parametrize("sigma", ["adaptive", 0.05])
def test_a_break_is_a_gap_and_its_jump_is_stated(sigma):
    fit = nwplot.fit(X, T + 4 * (X >= 0.4), sigma, breaks=[0.4])
    ax = nwplot.plot(fit, level=0.9).axes[0]
    for name in ("mean", "band's upper edge"):
        x, t = whole_curve(ax, name)
        [gap] = np.flatnonzero(np.isnan(t))
        assert x[gap + 1] == 0.4 and x[gap - 1] == pytest.approx(0.4)
        assert t[gap + 1] - t[gap - 1] == pytest.approx(4, abs=0.8)
    [jump] = fit.jumps(0.9)
    stated = numbers(ax.get_title().split("\n")[-1])
    np.testing.assert_allclose(stated, [0.4, jump.jump, 90, jump.lower, jump.upper], atol=0.05)


def test_several_jumps_are_in_the_legend_and_are_factors_on_a_log_scale():
    t = 10 ** (T / 100) * np.where((X >= 0.3) & (X < 0.7), 5, 1)
    figure = nwplot.plot(nwplot.fit(X, t, breaks=[0.3, 0.7], logt=True))
    up, down = (label for label in legend_labels(figure) if label.startswith("Jump"))
    assert "×" in up and (numbers(up)[1], numbers(down)[1]) == pytest.approx((5, 0.2), rel=0.02)
    assert layout_faults(figure) == []


@pytest.mark.parametrize("band", [None, "simultaneous"])
def test_a_difference_is_the_first_less_the_second_where_both_have_data(band):
    fits = nwplot.fit(X, T + (SIDES == "b"), 0.1, group=SIDES)
    figure = nwplot.plot(fits, difference=("b", "a"), band=band)
    ax = figure.axes[1]
    x, drawn = layers(ax)["difference"].get_data()
    a, b = (fits[label].sample for label in "ab")
    assert (x[0], x[-1]) == (max(a.x.min(), b.x.min()), min(a.x.max(), b.x.max()))
    np.testing.assert_allclose(drawn, kernel(b, x, 0.1) @ b.t - kernel(a, x, 0.1) @ a.t, atol=1e-6)
    upper = nwplot.difference(fits["b"], fits["a"]).confidence(x, 0.95, band is not None)[1]
    np.testing.assert_allclose(layers(ax)["band's upper edge"].get_ydata(), upper)
    assert ax.get_title() == "b − a" and ax.get_ylim()[0] < 0
    assert layout_faults(figure) == []


def test_separate_fits_take_a_mappings_labels_and_own_axes_get_the_difference():
    fits = {"old": nwplot.fit(X, T, 0.1), "new": nwplot.fit(X, T + 2, 0.1)}
    assert legend_labels(nwplot.plot(fits, band="none"))[:2] == ["old", "new"]
    ax = Figure().subplots()
    nwplot.plot(fits, ax, difference=["new", "old"])
    np.testing.assert_allclose(layers(ax)["difference"].get_ydata(), 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"difference": "ab"}, "two groups"),
        ({"difference": ("a", "z")}, "'z'"),
        ({"difference": ("a", "b"), "facet": True}, "facet has no effect"),
    ],
)
def test_a_difference_that_cannot_be_drawn_is_refused(options, words):
    with pytest.raises(nwplot.NwplotError, match=words):
        nwplot.plot(nwplot.fit(X, T, 0.1, group=SIDES), **options)


@pytest.mark.parametrize(("count", "band"), [(3, "95% of observations"), (4, "95% confidence")])
def test_many_groups_in_a_panel_get_confidence_bands(count, band):
    assert band in legend_labels(nwplot.plot(groups(count)))
    assert "95% of observations" in legend_labels(nwplot.plot(groups(count), facet=True))


def test_a_difference_of_numbered_groups_is_not_titled_as_arithmetic():
    fits = [wave_fit(40, i, 0.1, group=str(i), group_name="Diet") for i in (1, 3)]
    assert nwplot.plot(fits, difference=(3, 1)).axes[1].get_title() == "Diet 3 − Diet 1"


def test_the_t_axis_answers_to_y():
    [ax] = nwplot.plot(wave_fit(), ylim=(-3, 3), ylabel="height").axes
    assert (ax.get_ylim(), ax.get_ylabel()) == ((-3, 3), "height")
    with pytest.raises(nwplot.NwplotError, match="another name for tlim"):
        nwplot.plot(wave_fit(), ylim=(-3, 3), tlim=(0, 1))
