"""`auto` and the bands in small versions of the simulations in benchmarks/."""

import numpy as np
import pytest
from auto_rule import CASES, ar1, error_ratios
from band_coverage import CURVES, coverage
from scipy.signal import lfilter

import nwplot


@pytest.mark.parametrize(
    "name",
    [
        "sine",
        "25 waves",
        "25 waves, even x",
        "8 years of months",
        "Doppler, even x",
        "12 steps, even x",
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
    pointwise, simultaneous, prediction, empty = np.mean(runs, axis=0)
    assert empty < 0.05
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


def test_rows_that_coincide_by_chance_are_not_taken_for_copies(caplog):
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 4000)
    claim = np.where(random.random(4000) < age / 400, random.lognormal(7, 0.5, 4000).round(), 0)
    with caplog.at_level("INFO", "nwplot"):
        assert nwplot.fit(age, claim).sigma < 10
    assert "by auto" in caplog.text
    assert "duplicated" not in caplog.text


def test_a_narrow_sigma_on_even_steps_still_has_a_band():
    x = np.arange(100.0)
    fit = nwplot.fit(x, np.random.default_rng(0).normal(size=100), 0.55)
    assert np.isfinite(fit.prediction(np.linspace(0, 99, 500))).all()


@pytest.mark.parametrize("rows", [400, 20_000])
@pytest.mark.parametrize("kind", ["prices", "counts"])
def test_the_prediction_band_follows_skewed_noise(kind, rows):
    random = np.random.default_rng(0)
    x, new_x = random.random(rows), random.random(5000)
    t, new_t = (
        random.poisson(1 + z) if kind == "counts" else (1 + z) * random.lognormal(0, 0.7, len(z))
        for z in (x, new_x)
    )
    lower, upper = nwplot.fit(x, t).prediction(new_x)
    assert lower.min() >= 0
    assert (
        0.93 <= np.mean((lower <= new_t) & (new_t <= upper)) <= (0.99 if kind == "counts" else 0.97)
    )


def shared_noise(kind, random):
    if kind == "AR(2)":
        return np.linspace(0, 1, 600), 0.1 * lfilter([1], [1, -1.2, 0.4], random.normal(size=600))
    if kind == "batches":
        return np.repeat(np.linspace(0, 1, 100), 5), random.normal(0, 0.2, (100, 1)).repeat(
            5
        ) + random.normal(0, 0.1, 500)
    if kind == "rounded twice":
        return np.tile(random.random(200).round(2), 2), np.tile(
            random.normal(0, 0.3, 200).round(1), 2
        )
    rows, rho = kind
    return np.linspace(0, 1, rows), 0.3 * ar1(random, rows, rho)


@pytest.mark.parametrize("kind", ["AR(2)", "batches", "rounded twice", (5001, 0.9), (20_000, 0.97)])
def test_auto_does_not_interpolate_noise_that_rows_share(kind):
    samples = [shared_noise(kind, np.random.default_rng(seed)) for seed in range(3)]
    sigmas = [nwplot.fit(x, np.sin(2 * np.pi * x) + noise).sigma for x, noise in samples]
    assert 0.012 < np.median(sigmas) < 0.08


@pytest.mark.parametrize("kind", ["fork", "skew"])
def test_auto_resolves_a_change_of_shape_under_a_flat_mean_and_spread(kind):
    random = np.random.default_rng(0)
    x, skewed = random.random(1000), random.exponential(1, 1000) - 1
    forked = random.choice([-0.8, 0.8], 1000) + random.normal(0, 0.2, 1000)
    left, right = (random.normal(size=1000), forked) if kind == "fork" else (skewed, -skewed)
    assert nwplot.fit(x, np.where(x < 0.5, left, right)).sigma < 0.2


def test_auto_sets_aside_a_locally_wild_value_among_many_rows():
    random = np.random.default_rng(0)
    x = random.random(8000)
    t = 200 * x + np.sin(12 * x) + random.normal(0, 0.2, 8000)
    clean = nwplot.fit(x, t, degree=1).sigma
    assert nwplot.fit(np.r_[x, 0.2], np.r_[t, 150], degree=1).sigma == pytest.approx(clean, rel=0.1)


def test_auto_keeps_a_predictor_that_changes_only_the_spread():
    random = np.random.default_rng(0)
    x = random.random((500, 2))
    t = np.sin(6 * x[:, 0]) + random.normal(0, np.where(x[:, 1] < 0.5, 0.1, 0.8))
    quiet, loud = nwplot.fit(x, t).sd([[0.25, 0.2], [0.25, 0.8]])
    assert loud > 2 * quiet
