"""`auto` in small versions of the simulations in benchmarks/."""

import numpy as np
import pytest
from scipy.signal import lfilter
from troubles import TROUBLES, ar1

import nwplot


@pytest.mark.parametrize(
    "name, most",
    {
        "bump": 1.3,
        "25 waves": 1.3,
        "8 years of months": 1.3,
        "Doppler": 1.3,
        "12 steps": 1.3,
        "duplicated rows": 1.5,
        "one wild t": 1.5,
        "stray far points": 1.5,
        "AR(1) 0.6": 2,
        "AR(1) plus white noise": 2,
        "AR(1) with a loud stretch": 2,
    }.items(),
)
def test_auto_is_near_the_best_fixed_sigma(name, most):
    assert np.median([TROUBLES[name].ratio(seed, "auto", seed % 2) for seed in range(5)]) <= most


@pytest.mark.parametrize("rows", [400, 30_000])
def test_auto_resolves_a_change_of_spread_under_a_flat_mean(rows):
    random = np.random.default_rng(0)
    x = random.random(rows)
    quiet, loud = nwplot.fit(x, random.normal(0, np.where(x < 0.5, 0.2, 1)), "auto").sd(
        [0.25, 0.75]
    )
    assert loud > 2.5 * quiet


def test_auto_does_not_interpolate_a_long_correlated_series():
    x = np.linspace(0, 1, 50_000)
    t = np.sin(2 * np.pi * x) + 0.3 * ar1(np.random.default_rng(0), len(x), 0.95)
    error = nwplot.fit(x, t, "auto", degree=1).mean(x) - np.sin(2 * np.pi * x)
    assert np.mean(error**2) < 0.3**2 / 30


def test_rows_that_coincide_by_chance_are_not_taken_for_copies(caplog):
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 4000)
    claim = np.where(random.random(4000) < age / 400, random.lognormal(7, 0.5, 4000).round(), 0)
    with caplog.at_level("INFO", "nwplot"):
        assert nwplot.fit(age, claim, "auto").sigma < 10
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
    lower, upper = nwplot.fit(x, t, "auto").prediction(new_x)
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
    sigmas = [nwplot.fit(x, np.sin(2 * np.pi * x) + noise, "auto").sigma for x, noise in samples]
    assert 0.012 < np.median(sigmas) < 0.08


@pytest.mark.parametrize("kind", ["fork", "skew"])
def test_auto_resolves_a_change_of_shape_under_a_flat_mean_and_spread(kind):
    random = np.random.default_rng(0)
    x, skewed = random.random(1000), random.exponential(1, 1000) - 1
    forked = random.choice([-0.8, 0.8], 1000) + random.normal(0, 0.2, 1000)
    left, right = (random.normal(size=1000), forked) if kind == "fork" else (skewed, -skewed)
    assert nwplot.fit(x, np.where(x < 0.5, left, right), "auto").sigma < 0.2


def test_auto_sets_aside_a_locally_wild_value_among_many_rows():
    random = np.random.default_rng(0)
    x = random.random(8000)
    t = 200 * x + np.sin(12 * x) + random.normal(0, 0.2, 8000)
    clean = nwplot.fit(x, t, "auto", degree=1).sigma
    assert nwplot.fit(np.r_[x, 0.2], np.r_[t, 150], "auto", degree=1).sigma == pytest.approx(
        clean, rel=0.1
    )


def test_auto_keeps_a_predictor_that_changes_only_the_spread():
    random = np.random.default_rng(0)
    x = random.random((500, 2))
    t = np.sin(6 * x[:, 0]) + random.normal(0, np.where(x[:, 1] < 0.5, 0.1, 0.8))
    quiet, loud = nwplot.fit(x, t, "auto").sd([[0.25, 0.2], [0.25, 0.8]])
    assert loud > 2 * quiet
