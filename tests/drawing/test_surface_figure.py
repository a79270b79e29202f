from datetime import date

import numpy as np
import pytest
from drawing_support import kernel, layers, layout_faults, legend_labels, panels, sample_of, ten

import nwplot
from nwplot import Fit, NwplotError, datasets
from nwplot.draw.grids import Grid, estimate_grid
from nwplot.draw.record import drawn
from nwplot.draw.windows import Window
from nwplot.scales import Scale, TimeScale


def cube(rows=300, predictors=3):
    x = np.random.default_rng(1).uniform(0, 1, (rows, predictors))
    return Fit(sample_of(x, x @ np.arange(1, predictors + 1)), 0.2)


def literal_surface(fit, ground, side, *held):
    x, y = np.meshgrid(*(np.linspace(*w, side) for w in ground))
    at = np.column_stack([x.ravel(), y.ravel(), *(np.full(x.size, value) for value in held)])
    return (kernel(fit.sample, at, fit.sigmas) @ fit.sample.t).reshape(side, side)


def test_gridded_data_stand_beside_the_estimate_on_one_scale():
    fit = Fit(datasets.noisy_grid(), 0.1)
    figure = nwplot.surface(fit)
    left, right = panels(figure)
    assert left.get_zlim() == right.get_zlim() == (fit.sample.t.min(), fit.sample.t.max())
    assert right.get_zlabel() == "t"
    series = drawn(figure).series
    np.testing.assert_allclose(series["data: observations"].values.T.ravel(), fit.sample.t)
    wanted = literal_surface(fit, fit.sample.x_limits, 31)
    np.testing.assert_allclose(series["estimate: mean"].values.T, wanted, atol=1e-6)


@pytest.mark.parametrize("hold", [None, {" X3": 0.25}])
def test_further_predictors_are_held_and_the_title_says_where(hold):
    fit = cube(100)
    value = 0.25 if hold else np.median(fit.sample.x[:, 2])
    right = panels(nwplot.surface(fit, view="contour", hold=hold))[1]
    cells = layers(right)["mean"].get_array()
    wanted = literal_surface(fit, (right.get_xlim(), right.get_ylim()), len(cells), value)
    np.testing.assert_allclose(cells, wanted, atol=1e-6)
    assert f"holding x3 = {value:.6g}" in right.get_title()


def test_cells_without_support_are_blank():
    figure = nwplot.surface(nwplot.fit([[0, 0], [1, 1]], [0, 1], 0.1), view="contour")
    figure.canvas.draw()
    at = np.random.default_rng(0).uniform(0, 1, (500, 2))
    columns, rows = panels(figure)[1].transData.transform(at).astype(int).T
    white = np.asarray(figure.canvas.buffer_rgba())[::-1][rows, columns].min(axis=1) == 255
    support = np.exp(-50 * (at**2).sum(axis=1)) + np.exp(-50 * ((at - 1) ** 2).sum(axis=1))
    assert white[support < 0.009].all() and not white[support > 0.011].any()
    assert legend_labels(figure) == ["blank: almost no data nearby"]


@pytest.mark.parametrize("view", ["3d", "contour"])
def test_a_wholly_blank_surface_is_reported(view, caplog):
    nwplot.surface(cube(20), view=view, hold={"x3": 50}).canvas.draw()
    low, high = np.sort(cube(20).sample.x[:, 2])[[0, -1]]
    assert f"blank, as x3 only runs from {low:.6g} to {high:.6g}; hold it" in caplog.text
    assert "larger sigma" not in caplog.text


@pytest.mark.parametrize("day", ["1970-01-03", date(1970, 1, 3), np.datetime64("1970-01-03", "ns")])
def test_a_date_column_is_held_at_a_date(day):
    x = np.random.default_rng(0).uniform(0, 4, (40, 3))
    fit = nwplot.Fit(sample_of(x, x[:, 2], x_scales=(Scale(), Scale(), TimeScale())), 1.0)
    right = panels(nwplot.surface(fit, view="contour", hold={"x3": day}))[1]
    assert right.get_title().endswith("holding x3 = 1970-01-03")
    with pytest.raises(NwplotError, match=r"hold.*x3.*soon"):
        nwplot.surface(fit, hold={"x3": "soon"})


def test_many_rows_are_averaged_in_cells():
    mesh = layers(panels(nwplot.surface(cube(20_000, 2), view="contour"))[0])["binned observations"]
    x, y = np.meshgrid(*[np.linspace(*mesh.axes.get_xlim(), 101)[1::2]] * 2)
    assert np.abs(mesh.get_array() - (x + 2 * y)).max() < 0.04


@pytest.mark.parametrize("size", [None, (5, 2.5), (8, 8)])
def test_long_labels_in_3d_are_literal_and_stay_on_the_figure(size):
    label = r"気温 $\nope{$ measured at noon on the roof of the town hall, in degrees"
    figure = nwplot.surface(cube(40, 2), xlabel=label, tlabel=label, size=size)
    assert [fault for fault in layout_faults(figure) if isinstance(fault, str)] == []
    assert "IPAexGothic" in panels(figure)[0].zaxis.label.get_fontfamily()


def test_a_wild_t_stays_off_the_scale_and_is_counted():
    sample = cube(100, 2).sample
    figure = nwplot.surface(nwplot.fit(sample.x, [1e4, *sample.t[1:]], 0.1))
    assert panels(figure)[0].get_zlim()[1] < 3
    assert legend_labels(figure)[0].startswith("1 observation outside")


@pytest.mark.parametrize(
    ("fit", "options", "words"),
    [
        (ten(), {}, "two or more predictors"),
        (cube(9, 2), {"hold": {"x1": 0}}, "hold has no effect"),
        (cube(9), {"hold": {"x1": 0}}, "choose from x3"),
        (cube(9), {"hold": {"x3": np.nan}}, "finite"),
        (cube(9), {"view": "side"}, "3d, contour"),
        (cube(9), {"style": "book"}, "no effect"),
    ],
)
def test_bad_arguments_are_refused(fit, options, words):
    with pytest.raises(NwplotError, match=words):
        nwplot.surface(fit, **options)


def test_edge_markers_are_thinned_and_all_are_counted():
    x = np.random.default_rng(0).uniform(0, 1, (20_000, 2))
    x[:150, 0] = 100
    figure = nwplot.surface(nwplot.fit(x, x[:, 1], 0.1), view="contour")
    spots = panels(figure)[0].collections[-1].get_offsets()
    assert 15 < len(spots) <= 25 and np.isin(spots[:, 1], x[:150, 1]).all()
    assert legend_labels(figure)[0].startswith("150 observations outside")


def test_an_adaptive_surface_is_blank_far_from_the_rows():
    random = np.random.default_rng(0)
    x = random.random((1500, 2))
    x = x[(x < 0.4).any(axis=1)]  # an L, which leaves one corner empty
    fit = nwplot.fit(x, x.sum(axis=1) + random.normal(0, 0.1, len(x)))
    grid = estimate_grid(fit, Window(0, 1), Window(0, 1), {}, 21)
    assert np.isnan(grid.shown[12:, 12:]).all()
    assert np.isfinite(grid.shown[:9]).all()
    assert np.isfinite(grid.shown[:, :9]).all()


@pytest.mark.parametrize("levels", [None, 2, 3])
def test_even_scatter_and_few_levels_leave_an_adaptive_surface_whole(levels):
    random = np.random.default_rng(1)
    x = random.random((400, 2))
    if levels:
        x[:, 1] = random.integers(levels, size=400) / (levels - 1)
    fit = nwplot.fit(x, x.sum(axis=1) + random.normal(0, 0.1, 400))
    assert np.isfinite(estimate_grid(fit, Window(0, 1), Window(0, 1), {}, 21).shown).all()


def test_the_mesh_ends_on_the_edge_of_the_blank_part():
    axis = np.linspace(-1, 1, 21)
    radius = np.hypot(*np.meshgrid(axis, axis))
    x, y, t = Grid(axis, axis, radius, 0.73 - radius).nodes[radius > 0.73].T
    rim = np.isfinite(t)
    assert rim.sum() > 40
    assert np.hypot(x, y)[rim] == pytest.approx(0.73, abs=0.005)
    assert t[rim] == pytest.approx(0.73, abs=0.005)
