import numpy as np
import pytest
from drawing_support import layers, mean_and_sd, ten, wave, wave_fit
from matplotlib.figure import Figure

import nwplot
from nwplot.draw.record import drawn

EVERY_LAYER = {"quantiles": [0.1], "hdr": [0.8], "modes": True}


def differing(one, other):
    one, other = drawn(one), drawn(other)
    names = {key for key, _ in one.texts.items() ^ other.texts.items()}
    names |= one.series.keys() ^ other.series.keys()
    for key in one.series.keys() & other.series.keys():
        a, b = one.series[key], other.series[key]
        same = a.values.shape == b.values.shape
        if not (same and np.allclose(a.values, b.values, 0, 1e-6 * a.scale, equal_nan=True)):
            names.add(key)
    return names


def test_curves_are_recorded_on_a_fixed_grid():
    record = drawn(nwplot.fig(ten(), sigma=[0.02, 0.06], tlim=(-1, 1)))
    mean = record.series["row 2 right: mean"]
    np.testing.assert_allclose(mean.x, np.linspace(-0.1, 1.1, 401))
    shown = mean_and_sd(ten().sample, mean.x, 0.06, 0.06)[0].clip(-1, 1)
    np.testing.assert_allclose(mean.values, shown, atol=1e-9)
    assert mean.scale == 2
    assert record.texts["row 2 right: x label"] == "x"


@pytest.mark.parametrize("rows", [60, 6000])
def test_resolution_and_row_order_change_nothing(rows):
    x, t = wave(rows)
    one = nwplot.plot(nwplot.fit(x, t, 0.05, 0.1), **EVERY_LAYER)
    other = nwplot.plot(nwplot.fit(x[::-1], t[::-1], 0.05, 0.1), dpi=72, **EVERY_LAYER)
    assert differing(one, other) == set()


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"cmap": "magma"}, "plot: colour map"),
        ({"xlabel": "age"}, "plot: x label"),
        ({"title": "Ages"}, "title"),
        ({"points": False}, "plot: observations"),
        ({"size": (6, 4)}, "plot: size"),
        ({"style": "classic"}, "plot: style"),
    ],
)
def test_a_changed_option_shows(options, key):
    assert key in differing(nwplot.plot(wave_fit(40)), nwplot.plot(wave_fit(40), **options))


def test_a_thousandth_of_sigma_shows():
    changed = differing(nwplot.plot(wave_fit(40)), nwplot.plot(wave_fit(40, sigma=0.05005)))
    assert {"plot: mean", "plot: heatmap"} <= changed


def test_observations_that_are_not_drawn_are_not_recorded():
    x, t = wave(40)
    series = drawn(nwplot.plot(wave_fit(40), xlim=(0, 0.5))).series["plot: observations"]
    assert sorted(series.values) == sorted(t[x <= 0.5])


def test_a_users_axes_and_later_edits_are_recorded():
    figure = Figure()
    ax = figure.subplots(1, 2)[1]
    nwplot.plot(ten(), ax)
    ax.set_ylabel("height")
    layers(ax)["mean"].remove()
    record = drawn(figure)
    assert record.texts["axes 2: t label"] == "height"
    assert "axes 2: heatmap" in record.series and "axes 2: mean" not in record.series


def test_a_foreign_figure_has_no_record():
    with pytest.raises(nwplot.NwplotError, match="drew nothing"):
        drawn(Figure())
