"""Frames, files, groups, counts and outcomes, as `nwplot.fit` takes them."""

import doctest
from datetime import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracle import Literal

import nwplot

RANDOM = np.random.RandomState(2)
FRAME = pd.DataFrame(
    {
        "x": RANDOM.uniform(0, 5, 60).round(3),
        "t": RANDOM.normal(size=60).round(3),
        "n": RANDOM.randint(1, 6, 60),
        "site": ["site 10", "site 2", "Home"] * 20,
    }
)
X, T, N = (FRAME[name].to_numpy() for name in ("x", "t", "n"))
AT = [0.5, 2.5]


def literal_means(x, t, **options):
    return pytest.approx([Literal(x, t, at, 0.7, **options).mean for at in AT])


@pytest.fixture(params=["pandas", "polars", "arrow", "dict", "records", "lazy", "path"])
def data(request, tmp_path):
    columns = FRAME.to_dict("list")
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    return {
        "pandas": FRAME,
        "polars": pl.DataFrame(columns),
        "arrow": pa.table(columns),
        "dict": columns,
        "records": FRAME.to_records(),
        "lazy": pl.LazyFrame(columns),
        "path": tmp_path / "data.csv",
    }[request.param]


def test_every_source_gives_the_same_groups(data):
    fits = nwplot.fit("X", "t", 0.7, data=data, group="site", weights="n")
    assert list(fits) == ["Home", "site 2", "site 10"]
    assert fits["site 2"].mean(AT) == literal_means(X[1::3], T[1::3], weights=N[1::3])
    if not isinstance(data, Path | pl.LazyFrame):
        assert fits["Home"].mean(data) == pytest.approx(fits["Home"].mean(X))
    assert list(nwplot.fit("x", "t", data=data, group="site", groups=["site 10", "home"])) == [
        "site 10",
        "Home",
    ]


def test_labels_keep_their_type_and_their_order():
    sizes = pd.Categorical(["S", "M", "L"] * 20, ["S", "M", "L", "XL"])
    assert list(nwplot.fit(X, T, 1, group=pd.Series(sizes))) == ["S", "M", "L"]
    fits = nwplot.fit(X, T, 1, group=N)
    assert list(fits) == [1, 2, 3, 4, 5]
    assert fits["3"] is fits[3]


def test_only_the_chosen_groups_count_towards_the_limit():
    x, group = np.arange(600.0), np.arange(600) % 60
    assert list(nwplot.fit(x, x, 1, group=group, groups=[59, 0])) == [59, 0]
    with pytest.raises(nwplot.NwplotError, match="50 groups"):
        nwplot.fit(x, x, 1, group=group)


@pytest.mark.parametrize("sigma", ["adaptive", "cv"])
def test_a_small_group_stops_nothing(sigma, caplog):
    fits = nwplot.fit(X, T, sigma, group=["big"] * 58 + ["small"] * 2)
    assert [fit.is_fitted for fit in fits.values()] == [True, False]
    assert "small is not fitted" in caplog.text
    assert fits["big"].mean(AT) == pytest.approx(nwplot.fit(X[:58], T[:58], sigma).mean(AT))
    assert np.isnan([fits["small"].mean(AT), *fits["small"].confidence(AT)]).all()


@pytest.mark.parametrize("sigma", [0.7, "cv", "auto", "adaptive"])
def test_counts_are_repeated_rows(sigma):
    counted = nwplot.fit([*X, 1], [*T, 99], sigma, counts=[*N, 0])
    repeated = nwplot.fit(X.repeat(N), T.repeat(N), sigma)
    for call in ("mean", "sd", "se", "support", "sigma_at", "confidence", "prediction"):
        results = [np.array(getattr(fit, call)(AT)) for fit in (counted, repeated)]
        assert results[0] == pytest.approx(results[1], rel=1e-5, abs=1e-6), call


@pytest.mark.parametrize(
    ("no", "yes", "event"),
    [
        (0, 1, None),
        (False, True, None),
        ("No", "YES", None),
        ("false", "true", None),
        ("alive", "dead", "Dead"),
        ("Yes", "No", "No"),
        (2, 1, "1"),
        (1, 0, 0),
    ],
)
def test_two_values_are_a_probability(no, yes, event):
    fit = nwplot.fit([*X, 1], [*(yes if t > 0 else no for t in T), None], 0.7, event=event)
    assert fit.mean(AT) == literal_means(X, T > 0)
    assert (fit.sample.outcomes, fit.bounds) == ((str(no), str(yes)), (0, 1))


def test_two_other_numbers_stay_numbers():
    t = np.where(T > 0, 7, 3)
    assert nwplot.fit(X, t, 0.7).mean(AT) == literal_means(X, t)


@pytest.mark.parametrize("logt", [False, True])
@pytest.mark.parametrize("sigma", [0.3, "adaptive"])
def test_no_band_passes_the_bounds(sigma, logt):
    t = np.clip(X + T, 0.5, 4.25)
    fit = nwplot.fit(X, t, sigma, bounds=(0.25, 4.5), logt=logt)
    assert fit.bounds == pytest.approx((0.25, 4.5))
    ends = np.array([*fit.prediction(X, 0.9999), *fit.confidence(X, 0.9999)])
    assert 0.25 - 1e-12 <= np.nanmin(ends) < 0.5
    assert 4.25 < np.nanmax(ends) <= 4.5 + 1e-12


def test_the_adaptive_mean_stops_at_a_bound():
    x = np.linspace(0, 5, 200)
    fit = nwplot.fit(x, np.maximum(x - 3 + np.resize(T, 200) / 5, 0), degree=2, smooth=4)
    held = fit.mean(x) == 0
    assert held.any()
    assert fit.mean(x).min() == 0
    assert not fit.slope(x[held]).any()


@pytest.mark.parametrize("logt", [False, True])
def test_whole_numbers_get_whole_prediction_limits(logt):
    fit = nwplot.fit(X, 3 * N + 40, 1, logt=logt)
    limits = np.array(fit.prediction(AT))
    assert (limits == limits.round()).all()
    assert np.array(fit.band("prediction", AT, whole=False)) == pytest.approx(limits, abs=1)


def test_a_constant_predictor_needs_a_given_width():
    fit = nwplot.fit([2, 2, 2], [1, 2, 6])
    with pytest.raises(nwplot.NwplotError, match="column x has only one distinct value"):
        fit.mean(2)
    assert fit.with_bandwidth(1).mean(2) == pytest.approx([3])
    assert nwplot.fit([1, 2], [5, 5]).mean(1.5) == pytest.approx([5])


def test_series_are_matched_by_index():
    shuffled = FRAME["t"].sample(frac=1, random_state=0)
    assert nwplot.fit(FRAME["x"], shuffled, 0.7).mean(AT) == literal_means(X, T)
    assert nwplot.fit("x", shuffled, 0.7, data=FRAME).mean(AT) == literal_means(X, T)
    assert nwplot.fit("x", "t", 0.7, data=FRAME.set_index("x")).mean(AT) == literal_means(X, T)


def test_a_series_of_points_is_not_one_row():
    fit = nwplot.fit(pd.DataFrame(X), T, 0.7)
    assert fit.mean(pd.Series(AT)) == literal_means(X, T)
    assert nwplot.fit(X, T, 0.7).mean(pd.Series(AT, index=["x", "y"])) == literal_means(X, T)


@pytest.mark.parametrize("sigma", [0.7, "adaptive"])
@pytest.mark.parametrize("blank", [np.nan, None, pd.NA])
def test_a_missing_point_gives_nan_in_its_place(sigma, blank):
    fit, at = nwplot.fit(X, T, sigma), [AT[0], blank, AT[1]]
    calls = [fit.mean, fit.sd, fit.slope, fit.se, fit.kernel, fit.sigma_at, fit.integral]
    calls += [lambda at: fit.density(at, [0, 1]), lambda at: np.transpose(fit.prediction(at))]
    for call in calls:
        results = call(at)
        assert np.isnan(results[1]).all()
        assert results[::2] == pytest.approx(call(AT))
    assert [np.isnan(region).any() for region in fit.hdr(at)] == [False, True, False]


def test_masked_dates_stay_dates():
    days = np.datetime64("2020-01-01") + (X * 864e5).astype("timedelta64[ms]")
    fit = nwplot.fit(np.ma.array(days, mask=np.arange(60) < 5), T, "16.8h")
    assert fit.mean(["2020-01-01T12:00", "2020-01-03T12:00"]) == literal_means(X[5:], T[5:])


@pytest.mark.parametrize("kind", [pd.Series, np.array, list])
def test_durations_are_days(kind):
    fit = nwplot.fit(kind(pd.to_timedelta(X, "D")), T, "16.8h")
    for at in (AT, ["12h", "2.5d"], kind(pd.to_timedelta(AT, "D"))):
        assert fit.mean(at) == literal_means(X, T)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sigmaa": 1}, "no keyword 'sigmaa'; did you mean sigma"),
        ({"x": "sit"}, "no column.*try site"),
        ({"x": "site"}, "site must hold numbers or dates"),
        ({"x": ["x", "x"]}, "same column twice"),
        ({"t": "site"}, "numbers, or two labels"),
        ({"t": ["a", "b"] * 30}, "event='a' or event='b'"),
        ({"t": ["a", "b"] * 30, "event": "c"}, "names 'c'"),
        ({"event": 1}, "no effect"),
        ({"t": FRAME["t"].set_axis(range(1, 61))}, "index of t differs"),
        ({"counts": N / 2}, "not a whole number"),
        ({"counts": -N}, "count -. is negative"),
        ({"bounds": (0, 9)}, "leaves out -"),
        ({"bounds": (9, 0)}, "low to high"),
        ({"breaks": 7}, "both sides of 7"),
        ({"breaks": X.max()}, "under 2 rows"),
        ({"groups": ["a"]}, "no effect without group"),
        ({"group": "site", "groups": ["Away"]}, "names 'Away'"),
        ({"group": range(60), "groups": [1, 2]}, "no group"),
        ({"sigma": 1, "smooth": 2}, "no effect"),
        ({"sep": ";"}, "no effect"),
        ({"data": pd.concat([FRAME, FRAME], axis=1)}, "2 columns"),
        ({"data": None}, "give its values"),
        ({"data": 3.5}, "data frame or a path"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(nwplot.NwplotError, match=cause):
        nwplot.fit(**{"x": "x", "t": "t", "data": FRAME, **arguments})


@pytest.mark.parametrize("name", ["Fit", "Groups", "difference", "fit"])
def test_docstring_examples(name):
    failed, attempted = doctest.testmod(import_module(getattr(nwplot, name).__module__))
    assert attempted
    assert not failed


@pytest.mark.parametrize(
    "t",
    [
        np.array([1, -99.99, 3, 5], "f4"),
        [1, -99.99, 3, 5],
        ["1", "-99.99", "3", "5"],
        pd.Series([1, "gone", 3, 5]),
    ],
)
def test_missing_names_codes_in_a_frame_as_in_a_file(t):
    data = {"x": [1, 2, 3, 4], "t": t}
    fit = nwplot.fit("x", "t", data=data, sigma=1, missing=[-99.99, "gone"])
    assert fit.sample.t.tolist() == [1, 3, 5]


def test_times_of_day_and_periods_are_points():
    fit = nwplot.fit([time(6), time(12), time(18)], [1, 2, 4], sigma="1min")
    assert fit.mean([time(18), "12:00"]).tolist() == [4, 2]
    months = pd.period_range("2024-01", periods=3, freq="M")
    assert nwplot.fit(months, [1, 2, 4], sigma="1d").mean([months[1]]) == pytest.approx(2)


def test_one_group_may_be_a_numpy_number():
    fits = nwplot.fit(range(6), range(6), sigma=1, group=[4, 6] * 3, groups=np.int64(4))
    assert list(fits) == [4]


@pytest.mark.parametrize("data", [{"a": [1], "b": [2]}, "table.csv"])
def test_data_given_first_are_sent_to_their_keyword(data):
    with pytest.raises(nwplot.NwplotError, match="frame or file as data="):
        nwplot.fit(data, "a", "b")


def test_a_missing_point_leaves_a_year_a_year():
    fit = nwplot.fit(pd.date_range("2000", periods=20, freq="YS"), np.arange(20.0), "1d")
    assert fit.mean([2005, np.nan]) == pytest.approx([5, np.nan], nan_ok=True)


def test_series_of_points_are_matched_by_index():
    a, b = np.random.RandomState(0).random_sample((2, 50))
    fit = nwplot.fit(["a", "b"], "t", 1, degree=1, data={"a": a, "b": b, "t": a + 10 * b})
    at = {"a": pd.Series([0.1, 0.9]), "b": pd.Series([0.9, 0.1], index=[1, 0])}
    assert fit.mean(at) == pytest.approx([1.1, 9.9])
