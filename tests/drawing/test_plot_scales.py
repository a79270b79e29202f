"""Log, cyclic and date axes, in our figures and in the user's own Axes."""

import subprocess
import sys

import numpy as np
import pytest
from drawing_support import kernel, layers, layout_faults, legend_labels, panels, wave, whole_curve
from matplotlib.figure import Figure

import nwplot

X, T = wave(120)


def logged(**options):
    return nwplot.fit(10 ** (3 * X), 10**T, 0.15, 0.1, logx=True, logt=True, **options)


@pytest.mark.parametrize("draw", ["plot", "fig", "own axes"])
def test_log_axes_hold_the_datas_own_units(draw):
    fit = logged()
    if draw == "own axes":
        figure = nwplot.plot(fit, Figure().subplots())
    else:
        figure = getattr(nwplot, draw)(fit)
        assert "geometric mean" in legend_labels(figure)
        assert layout_faults(figure) == []
    ax = panels(figure)[-1]
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    np.testing.assert_allclose(layers(ax)["observations"].get_xdata(), np.sort(10 ** (3 * X)))
    x, mean = whole_curve(ax, "mean")
    np.testing.assert_allclose(mean, 10 ** (kernel(fit.sample, np.log10(x), 0.15) @ T), rtol=1e-5)
    ticks = {label.get_text(): label.get_position()[0] for label in ax.get_xticklabels()}
    assert ticks["100"] == pytest.approx(100)


def test_the_heatmap_lies_under_its_data_on_log_axes():
    x = np.geomspace(1, 1000, 200)
    fit = nwplot.fit(x, x, 0.02, 0.05, logx=True, logt=True)
    figure = nwplot.plot(fit, band="none", mean=False, points=False)
    figure.canvas.draw()
    red = np.asarray(figure.canvas.buffer_rgba())[::-1, :, 0]
    spots = figure.axes[0].transData.transform([[7, 7], [300, 300], [7, 15], [300, 150]])
    assert (red[tuple(spots.astype(int).T[::-1])] < 200).tolist() == [True, True, False, False]


def test_limits_on_log_axes_are_in_the_datas_units():
    ax = nwplot.plot(logged(), xlim=("2", 500), tlim=(0.1, 10)).axes[0]
    np.testing.assert_allclose([ax.get_xlim(), ax.get_ylim()], [(2, 500), (0.1, 10)])
    with pytest.raises(nwplot.NwplotError, match=r"tlim.*logarithmic"):
        nwplot.plot(logged(), tlim=(0, 10))


def test_a_surface_has_log_axes_and_can_keep_one_scale():
    x = np.column_stack([X, X[::-1] / 2])
    fit = nwplot.fit(10 ** (4 * x), T, 0.4, logx=True)
    figure = nwplot.surface(fit, view="contour", equal=True)
    assert layout_faults(figure) == []
    ax = panels(figure)[1]
    across, up = np.diff(ax.transData.transform([[1, 1], [10, 10]]), axis=0)[0]
    assert ax.get_yscale() == "log" and across == pytest.approx(up)
    sides = panels(nwplot.surface(fit, equal=True))[1].get_box_aspect()
    assert sides[1] / sides[0] == pytest.approx(0.5)


@pytest.mark.parametrize("xlim", [None, (0, 360)])
def test_a_cycle_is_drawn_whole_and_its_ends_meet(xlim):
    ax = nwplot.plot(nwplot.fit(10 + 340 * X, T, 20, period=360), xlim=xlim).axes[0]
    x, mean = whole_curve(ax, "mean")
    assert ax.get_xlim() == (x[0], x[-1]) == (0, 360)
    assert mean[0] == pytest.approx(mean[-1])


def test_dates_land_where_matplotlib_puts_them_under_another_epoch():
    script = """
import matplotlib.dates as dates, numpy as np, nwplot
dates.set_epoch("2000-01-01")
days = np.arange("2021-01-01", "2024-01-01", 30, dtype="datetime64[D]")
ax = nwplot.plot(nwplot.fit(days, np.arange(len(days)) % 5, "60d")).axes[0]
ticks = {label.get_text(): label.get_position()[0] for label in ax.get_xticklabels()}
print(ax.lines[0].get_xdata()[0], ax.images[0].get_extent()[0], ticks["2022"])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["7671.0", "7671.0", "8036.0"]
