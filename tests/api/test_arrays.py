"""What `nwplot.fit` accepts, refuses and promises."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracle import Literal

import nwplot
from nwplot.datasets import noisy_grid

X, T = [0.0, 1.0, 2.0, 4.0], [1.0, 3.0, 2.0, 5.0]
EXPECTED = Literal(X, T, 1.5, 0.8).mean


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pl.Series, np.ma.array])
def test_takes_any_kind_of_column(kind):
    assert nwplot.fit(kind(X), kind(T), 0.8).mean(kind([1.5])) == pytest.approx([EXPECTED])


@pytest.mark.parametrize(
    "t",
    [
        [*T, None],
        pd.Series([*T, None], dtype="Float64"),
        pl.Series([*T, None]),
        np.ma.array([*T, 9], mask=[0, 0, 0, 0, 1]),
    ],
)
def test_drops_and_counts_missing_rows(t, caplog):
    assert nwplot.fit([*X, 1.4], t, 0.8).mean(1.5) == pytest.approx([EXPECTED])
    assert "dropped 1 of 5" in caplog.text


@pytest.mark.parametrize(
    "sigma", ["19.2h", 0.8, datetime.timedelta(0.8), np.timedelta64(1152, "m")]
)
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_dates(sigma, zone):
    days = pd.Series(pd.Timestamp("2024-02-27", tz=zone) + pd.to_timedelta(X, "D"))
    at = pd.Timestamp("2024-02-28 12:00", tz=zone)
    assert nwplot.fit(days, T, sigma).mean([at]) == pytest.approx([EXPECTED])


def test_frames_give_names_and_are_matched_by_name():
    frame = pd.DataFrame({"a": X, "b": [0, 1, 0, 1], "y": T})
    fit = nwplot.fit(frame[["a", "b"]], frame["y"], [0.8, 2])
    assert repr(fit) == "<Fit of y on a, b: 4 rows, degree=0, sigma=0.8,2, sigma_t=auto>"
    expected = Literal(frame[["a", "b"]], T, [1.5, 1], [0.8, 2]).mean
    assert fit.mean(pd.DataFrame({"b": [1], "a": [1.5]})) == pytest.approx([expected])


def test_later_changes_by_the_caller_have_no_effect():
    x, t, at = np.array(X), np.array(T), np.array([1.5])
    fit = nwplot.fit(x, t, 0.8)
    x[:], t[:] = 0, 0
    fit.mean(at)[:] = 0
    assert fit.mean(at) == pytest.approx([EXPECTED])
    at[:] = 4
    assert fit.mean(at) == pytest.approx([Literal(X, T, 4, 0.8).mean])


@pytest.mark.parametrize("scale", [1e-200, 1, 1e300])
def test_weights_are_relative_and_zero_drops_a_row(scale):
    weights = np.array([1, 2, 3, 0.5])
    fit = nwplot.fit([*X, 1.5], [*T, 99], 0.8, weights=np.r_[weights, 0] * scale)
    exact = Literal(X, T, 1.5, 0.8, weights=weights)
    assert [*fit.mean(1.5), *fit.support(1.5)] == pytest.approx([exact.mean, exact.support])


def test_chosen_kernels_of_many_rows():
    x = np.random.default_rng(0).random(20_000)
    at, rows = np.linspace(-0.2, 1.2, 80), [x.argmin(), 7, x.argmax()]
    g = np.exp(-(((at[:, None] - x) / 0.02) ** 2) / 2)
    expected = g[:, rows] / g.sum(axis=1, keepdims=True)
    assert nwplot.fit(x, x, 0.02).kernel(at, rows) == pytest.approx(expected, rel=1e-6, abs=1e-200)


def test_no_points_give_no_results():
    fit = nwplot.fit(X, T, 0.8, degree=1)
    results = [
        fit.sd([]),
        fit.density([], [0]),
        fit.quantile([], [0.5]),
        *fit.confidence([]),
        *fit.prediction([]),
    ]
    assert [len(result) for result in results] == [0] * 7


def test_degree_one_removes_the_bias_at_the_edges():
    x = noisy_grid().x
    surface, plane = np.sin(2 * np.pi * x[:, 0]) + x[:, 1], x @ [2, -3]
    errors = [np.abs(nwplot.fit(x, surface, 0.1, degree=d).mean(x) - surface) for d in (0, 1)]
    edge = ((x == 0) | (x == 1))[:, 0]
    assert errors[0][edge].mean() == pytest.approx(0.42, abs=0.05)
    assert errors[1][edge].max() < errors[0][edge].max() / 2
    assert nwplot.fit(x, plane, 0.1, degree=1).mean(x) == pytest.approx(plane, abs=1e-6)


def test_a_slope_through_two_close_points_is_damped():
    fit = nwplot.fit([0, 1e-6, 50], [0, 1, 0.5], 1.0, degree=1)
    assert fit.mean([-3, 3]) == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sigma": 0}, "positive"),
        ({"sigma": np.nan}, "positive"),
        ({"sigma": "scott"}, "one of adaptive, auto, cv"),
        ({"sigma": "3d"}, "no dates"),
        ({"sigma": [1, 2]}, "2 values for 1 predictor"),
        ({"sigma": "cv-full"}, "two or more"),
        ({"sigma_t": -1}, "sigma_t"),
        ({"degree": 3}, "0, 1 or 2"),
        ({"t": T[:3]}, "3 rows"),
        ({"t": [1, 2, "a", 4]}, "must hold numbers"),
        ({"t": [1, 2, np.inf, 4]}, "position 2, column .t.: the value is infinite"),
        ({"weights": [1, -1, 1, 1]}, "position 1, .* weight -1 is negative"),
        ({"x": [], "t": []}, "no rows"),
        ({"x": np.c_[X, T], "sigma": [[1, 2], [2, 4]]}, "singular"),
        ({"x": np.ones((4, 21))}, "20 predictors"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(nwplot.NwplotError, match=cause):
        nwplot.fit(**{"x": X, "t": T, **arguments})


def test_labels_decide_which_predictor_a_value_is_for():
    frame = pd.DataFrame({"a": X, "b": [0, 1, 0, 1]})
    fit = nwplot.fit(frame, T, pd.Series({"b": 2, "a": 0.8}))
    expected = pytest.approx([Literal(frame, T, [1.5, 1], [0.8, 2]).mean])
    assert fit.mean(pd.Series({"b": 1, "a": 1.5})) == expected
    assert fit.mean({"b": 1, "a": [1.5]}) == expected
    with pytest.raises(nwplot.NwplotError, match="no value is given for b"):
        fit.mean(pd.DataFrame({"B": [1], "a": [1.5]}))


def test_points_may_mix_dates_and_numbers():
    frame = pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(X, "D"), "b": T})
    fit = nwplot.fit(frame, T, ["1d", 2])
    expected = pytest.approx([Literal(np.c_[X, T], T, [1, 3], [1, 2]).mean])
    for at in ([[pd.Timestamp("2020-01-02"), 3]], ["20200102", 3], frame.to_numpy()[1:2]):
        assert fit.mean(at) == expected


def test_a_call_takes_one_level():
    with pytest.raises(nwplot.NwplotError, match="one number"):
        nwplot.fit(X, T, 1).confidence([1, 2], [0.5, 0.9])
