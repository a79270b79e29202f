"""`auto` and the bands in small versions of the simulations in benchmarks/."""

import numpy as np
import pytest
from auto_rule import CASES, ar1, error_ratios
from band_coverage import CURVES, coverage

import nwplot


@pytest.mark.parametrize(
    "name",
    [
        "sine",
        "25 waves",
        "25 waves, even x",
        "duplicated rows",
        "one wild t",
        "one far-away x",
        "AR(1) 0.6",
    ],
)
def test_auto_is_near_the_best_fixed_sigma(name):
    ratios = [error_ratios(CASES[name], seed % 2, seed, ["auto"]) for seed in range(5)]
    assert np.median(ratios) <= CASES[name][0]


@pytest.mark.parametrize("rows", [400, 30_000])
def test_auto_resolves_a_change_of_spread_under_a_flat_mean(rows):
    random = np.random.default_rng(0)
    x = random.random(rows)
    quiet, loud = nwplot.fit(x, random.normal(0, np.where(x < 0.5, 0.2, 1))).sd([0.25, 0.75])
    assert loud > 2.5 * quiet


def test_auto_does_not_interpolate_a_long_correlated_series():
    x = np.linspace(0, 1, 50_000)
    t = np.sin(2 * np.pi * x) + 0.3 * ar1(np.random.default_rng(0), len(x), 0.95)
    error = nwplot.fit(x, t, degree=1).mean(x) - np.sin(2 * np.pi * x)
    assert np.mean(error**2) < 0.3**2 / 30


def test_bands_cover():
    runs = [coverage(CURVES["sine"], 300, 0, seed % 2, seed) for seed in range(30)]
    pointwise, simultaneous, prediction = np.mean(runs, axis=0)
    assert 0.93 <= pointwise <= 0.97
    assert simultaneous >= 0.92
    assert 0.93 <= prediction <= 0.97


def test_the_confidence_band_widens_for_correlated_noise():
    assert np.mean([coverage(CURVES["sine"], 600, 0.7, 0, seed)[0] for seed in range(15)]) >= 0.88


@pytest.mark.parametrize("distinct", [8, 10**9])
def test_bands_on_many_rows_have_the_textbook_width(distinct):
    random = np.random.default_rng(0)
    x = random.integers(0, distinct, 50_000) / (distinct - 1)
    fit = nwplot.fit(x, random.normal(0, 2, len(x)), 1e6)
    assert np.ravel(fit.prediction(0.5)) == pytest.approx([-3.92, 3.92], abs=0.06)
    design = np.vander(x - 0.5, 3)
    error = 2 * np.sqrt(np.linalg.inv(design.T @ design)[2, 2])
    assert np.ptp(fit.confidence(0.5)) == pytest.approx(2 * 1.96 * error, rel=0.03)


def test_bands_are_empty_far_from_data_and_say_why(caplog):
    x = np.linspace(0, 1, 50)
    fit = nwplot.fit(x, np.cos(40 * x), 0.1)
    for lower, upper in (fit.prediction([0.5, 5]), fit.confidence([0.5, 5])):
        assert lower[0] < upper[0]
        assert np.isnan([lower[1], upper[1]]).all()
    assert caplog.text.count("too few observations") == 2


def test_bands_and_diagnostics_from_held_out_rows():
    random = np.random.default_rng(0)
    x, fresh = random.random((2, 15_000, 3))
    t, fresh_t = (z[:, 0] + random.normal(0, 0.1 + 0.1 * z[:, 1]) for z in (x, fresh))
    fit = nwplot.fit(x, t, 0.08, degree=1)
    lower, upper = fit.prediction(fresh[:2000])
    assert 0.93 <= np.mean((lower < fresh_t[:2000]) & (fresh_t[:2000] < upper)) <= 0.97
    lower, upper = fit.confidence(fresh[:100])
    assert np.mean((lower < fresh[:100, 0]) & (fresh[:100, 0] < upper)) >= 0.9
    assert fit.diagnostics.loo_mse == pytest.approx(0.07 / 3, rel=0.1)
