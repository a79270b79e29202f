"""Logarithms, cycles and zones, against the literal formulas on transformed or repeated data."""

import logging
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import Literal, seen_from

import nwplot
from nwplot.scales import CalendarCycle, CyclicScale, DurationScale, LogScale, TimeScale

RANDOM = np.random.RandomState(5)
X = 10 ** RANDOM.uniform(-1, 3, 80)
T = X**0.5 * RANDOM.lognormal(0, 0.3, 80)
AT = np.array([0.3, 7.0, 450.0])
BERLIN = ZoneInfo("Europe/Berlin")


def on_logs(at, degree=0):
    return Literal(np.log10(X), np.log10(T), np.log10(at), 0.25, 0.1, degree)


def log_fit(degree=0):
    return nwplot.fit(X, T, 0.25, 0.1, degree, logx=True, logt=True)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_logarithms_give_the_geometric_mean(degree):
    exact, fit = [on_logs(at, degree) for at in AT], log_fit(degree)
    assert fit.mean(AT) == pytest.approx([10**each.mean for each in exact], rel=1e-6)
    assert fit.spread(AT)[1] == pytest.approx([10 ** (e.mean + 2 * e.sd) for e in exact], rel=1e-6)
    assert fit.transformed.mean(np.log10(AT)) == pytest.approx([e.mean for e in exact], abs=1e-7)


def test_slopes_are_per_unit_of_the_data():
    rises = [10 ** on_logs(at * 1.0001).mean - 10 ** on_logs(at * 0.9999).mean for at in AT]
    assert log_fit().slope(AT) == pytest.approx(rises / (AT * 0.0002), rel=1e-4)


def test_the_distribution_is_in_the_units_of_the_data():
    fit, exact, t = log_fit(), on_logs(7.0), np.array([1.5, 2.5, 4])
    steps = (exact.cdf(np.log10(t + 1e-5)) - exact.cdf(np.log10(t - 1e-5))) / 2e-5
    assert fit.density(7, [-1, 0, *t])[0] == pytest.approx([0, 0, *steps], abs=1e-4)
    assert fit.cdf(7, [-1, *t])[0] == pytest.approx([0, *exact.cdf(np.log10(t))], abs=1e-5)
    assert exact.cdf(np.log10(fit.quantile(7, [0.1, 0.8])[0])) == pytest.approx(
        [0.1, 0.8], abs=1e-4
    )
    first, second = (exact.k @ T**n * np.exp((n * 0.1 * np.log(10)) ** 2 / 2) for n in (1, 2))
    assert fit.sd(7) == pytest.approx([np.sqrt(second - first**2)], rel=2e-3)


def test_the_standard_error_is_in_the_units_of_the_data():
    plain = nwplot.fit(np.log10(X), np.log10(T), 0.25, 0.1)
    centre = np.mean(plain.confidence(np.log10(AT)), axis=0)
    change = 10**centre * np.log(10) * plain.se(np.log10(AT))
    assert log_fit().se(AT) == pytest.approx(change)


def test_the_adaptive_model_is_that_of_the_logarithms():
    fit, plain = nwplot.fit(X, T, logx=True, logy=True), nwplot.fit(np.log10(X), np.log10(T))
    at = np.log10(AT)
    assert fit.mean(AT) == pytest.approx(10 ** plain.mean(at))
    assert fit.sigma_at(AT) == pytest.approx(plain.sigma_at(at))
    assert fit.confidence(AT) == pytest.approx(10 ** np.array(plain.confidence(at)))
    assert fit.quantile(AT, [0.2]) == pytest.approx(10 ** plain.quantile(at, [0.2]))


def test_places_come_back_as_they_were_given():
    fit = nwplot.fit([0.3, 3.7, 519.135], [1, 2, 3], 1, logx=True, breaks=())
    assert fit.x.tolist() == [0.3, 3.7, 519.135]
    assert fit.x_limits.tolist() == [[0.3, 519.135]]
    assert fit.grid(3)[0][1] == pytest.approx(np.sqrt(0.3 * 519.135))


def test_a_logarithm_is_suggested_only_where_it_suits(caplog):
    caplog.set_level(logging.INFO, "nwplot")
    nwplot.fit(np.linspace(0.01, 100, 80), np.log(T) + 9, 1)
    nwplot.fit(X, T, 1, logx=True, logt=True)
    mildly_skewed = np.r_[np.linspace(1, 8, 40), np.linspace(8, 30, 40)]
    nwplot.fit(mildly_skewed, np.log(T), 1)
    assert not caplog.text
    nwplot.fit(X, np.log(T), 1)
    assert "logx=True" in caplog.text
    assert "logt" not in caplog.text


@pytest.mark.parametrize("degree", [0, 1])
@pytest.mark.parametrize("start", [0, -180, 1000])
def test_a_cycle_repeats_the_rows(degree, start):
    x = np.random.RandomState(1).uniform(0, 360, 60) + start
    t, at = np.cos(np.radians(x)) + x % 7, [0, 360, -725, 100, 180]
    fit = nwplot.fit(x, t, 40, degree=degree, period=360)
    seen = [seen_from(point, x, 360, turns=7) for point in at]
    exact = [Literal(xs, t[rows], a, 40, 0, degree) for a, (rows, xs) in zip(at, seen, strict=True)]
    assert fit.mean(at) == pytest.approx([each.mean for each in exact], abs=1e-6)
    assert fit.slope(at) == pytest.approx([each.slope[0] for each in exact], abs=1e-6)


def test_longitudes_keep_their_range():
    assert nwplot.fit([-170, 20], [1, 2], 9, period=360).x_limits.tolist() == [[-180, 180]]
    assert nwplot.fit([-170, 200], [1, 2], 9, period=360).x_limits.tolist() == [[0, 360]]


def test_the_slope_over_a_leap_year_is_per_day():
    days = np.arange("2020-01-01", "2021-01-01", dtype="datetime64[D]")
    fit = nwplot.fit(days, np.arange(366), "3d", period="year")
    assert fit.slope("2020-07-01") == pytest.approx([1], rel=1e-5)


def test_days_fold_by_the_local_clock_through_summer_time():
    times = pd.Series(pd.date_range("2024-03-25", "2024-04-06", freq="47min", tz=BERLIN))
    hours = (times.dt.hour + times.dt.minute / 60).to_numpy()
    t = np.sin(hours)
    rows, places = seen_from(13.5, hours, 24)
    exact = Literal(places, t[rows], 13.5, 2)
    fit = nwplot.fit(times, t, "2h", period="day")
    at = ["13:30", "2024-07-01T13:30", "2024-01-01T12:30Z"]
    assert fit.mean(at) == pytest.approx([exact.mean] * 3, abs=1e-6)
    assert fit.slope(at) == pytest.approx([24 * exact.slope[0]] * 3, rel=1e-5)


@pytest.mark.parametrize(
    ("length", "text", "phase"),
    [
        (7, "2024-05-06", 0),  # a Monday
        (7, "1969-12-31T12:00", 2.5),
        (365.25, "2023-07-02T12:00", 365.25 / 2),
        (365.25, "2024-07-02", 365.25 / 2),
    ],
)
def test_weeks_start_on_monday_and_years_on_new_year(length, text, phase):
    assert CalendarCycle(TimeScale(), length).coordinate(text) == pytest.approx(phase)


@pytest.mark.parametrize(
    "noon",
    [
        "2024-05-01T12:00",
        "2024-05-01T03:00Z",
        datetime(2024, 5, 1, 12),
        datetime(2024, 5, 1, 5, tzinfo=BERLIN),
        np.datetime64("2024-05-01T12:00"),
        pd.Series([pd.Timestamp("2024-05-01 12:00")]),
        pd.Series([pd.Timestamp("2024-05-01 05:00", tz=BERLIN)]),
    ],
)
def test_a_time_without_a_zone_is_in_that_of_the_data(noon):
    times = [f"2024-05-01T{hour:02}:00+09:00" for hour in range(24)]
    assert nwplot.fit(times, range(24), "20min").mean(noon) == pytest.approx([12])


def test_a_folded_day_is_printed_as_times_of_day():
    fit = nwplot.fit(["2024-05-01T03:00+09:00", "2024-05-02T15:00+09:00"], [1, 2], 1, period="day")
    (at,) = fit.grid(3)
    assert fit.x_scales[0].printer(at)(at).tolist() == ["00:00:00", "12:00:00", "00:00:00"]


def test_an_integer_is_a_year_on_a_date_axis():
    years = np.arange("1990", "2011", dtype="datetime64[Y]")
    fit = nwplot.fit(years, np.arange(21), "30d")
    for at in (2000, [2000], np.array([2000]), "2000", 20000101, date(2000, 1, 1), 10957.0):
        assert fit.mean(at) == pytest.approx([10])


@pytest.mark.parametrize("local", ["2024-10-27T02:30", "2024-03-31T02:30", "2024-10-27T03:00"])
def test_a_local_time_at_a_change_of_clocks_means_one_moment_however_it_is_given(local):
    moment, scale = datetime.fromisoformat(local), TimeScale(BERLIN)
    for typed in (local, moment, np.datetime64(local)):
        assert scale.parse(typed) * 86_400 == pytest.approx(
            moment.replace(tzinfo=BERLIN).timestamp(), abs=1e-3
        )


def test_zoned_times_are_printed_and_labelled_in_their_zone():
    scale = TimeScale(BERLIN)
    days = np.array([scale.parse("2024-03-31T00:30Z"), scale.parse("2024-03-31T01:30Z")])
    expected = ["2024-03-31T01:30:00+01:00", "2024-03-31T03:30:00+02:00"]
    assert scale.printer(days)(days).tolist() == expected
    assert scale.label("time") == "time (Europe/Berlin)"
    tokyo = TimeScale(timezone(timedelta(hours=9)))
    places, labels, shared = tokyo.ticks(tokyo.parse("2024-05-01"), tokyo.parse("2024-05-02"), 8)
    assert places[labels.index("12:00")] == pytest.approx(19_844 + 3 / 24)
    assert shared == "2024-May-01"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 2 * 10**9), st.sampled_from([None, BERLIN, ZoneInfo("America/St_Johns")]))
def test_printed_times_read_back(seconds, zone):
    scale = TimeScale(zone)
    assert scale.parse(scale.format(seconds / 86_400)) * 86_400 == pytest.approx(seconds, abs=1e-4)


@pytest.mark.parametrize(
    ("scale", "low", "high", "labels"),
    [
        (LogScale(), -0.7, 0.7, "0.2 0.5 1 2 5"),
        (LogScale(), -2, 3, "0.01 0.1 1 10 100 1000"),
        (LogScale(), 2, np.log10(141), "100 110 120 130 140"),
        (CyclicScale(360), 0, 360, "0 60 120 180 240 300 360"),
        (CalendarCycle(TimeScale(), 7), 0, 7, "Mon Tue Wed Thu Fri Sat Sun Mon"),
        (CalendarCycle(TimeScale(), 365.25), 0, 365.25, "Jan Mar May Jul Sep Nov Jan"),
        (DurationScale(), 0, 1 / 24, "0 min 10 min 20 min 30 min 40 min 50 min 60 min"),
    ],
)
def test_ticks_are_round_in_the_units_of_the_data(scale, low, high, labels):
    ticks = scale.ticks(low, high, 6)
    assert " ".join(ticks.labels) == labels
    if not scale.is_calendar:
        typed = [scale.coordinate(label) for label in ticks.labels]
        assert np.array(ticks.places) % 360 == pytest.approx(np.array(typed) % 360)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"logx": True}, "position 1, column 'x': 0 has no logarithm"),
        ({"logt": True}, "position 2, column 't': -3 has no logarithm"),
        ({"period": "year"}, "holds no dates"),
        ({"period": -1}, "positive number"),
        ({"period": 5, "logx": True}, "cannot go with logx"),
        ({"x": ["2020-01-01", "2020-01-02", "2020-01-04"], "period": 24}, "day, week, year"),
        ({"x": ["2020-01-01", "2020-01-02", "2020-01-04"], "logx": True}, "holds dates"),
    ],
)
def test_unsuitable_scales_are_refused(options, cause):
    with pytest.raises(nwplot.NwplotError, match=cause):
        nwplot.fit(**{"x": [1, 0, 2], "t": [1, 2, -3], "sigma": 1, **options})


@pytest.mark.parametrize("clock", ["12:00", "12:00:00 PM", "12:00Z", "12:00+00:00"])
def test_a_time_without_a_date_is_refused_unless_the_axis_is_a_day(clock):
    x, t = ["2024-05-01 06:00", "2024-05-01 12:00", "2024-05-01 18:00"], [1, 2, 4]
    for period in (None, "week"):
        with pytest.raises(nwplot.NwplotError, match="has no date"):
            nwplot.fit(x, t, "1min", period=period).mean([clock])
    assert nwplot.fit(x, t, "1min", period="day").mean([clock]) == pytest.approx(2)


def test_whole_numbers_are_years_beside_a_missing_one():
    fit = nwplot.fit(["1975-06-24", "2000-01-01"], [1, 5], "30d")
    means = fit.mean(pd.Series([2000, None], dtype="Int64"))
    assert means == pytest.approx([5, np.nan], nan_ok=True)


def test_a_fit_reads_its_own_grid():
    fit = nwplot.fit([0, 1, 2], [0, 3, 6], sigma=1, degree=1)
    assert fit.mean(fit.grid(3)) == pytest.approx([0, 3, 6], abs=1e-6)
