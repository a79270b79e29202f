"""The confidence bands of both models."""

import mpmath
import numpy as np
import pytest
from band_coverage import NOISES, coverage
from scipy import stats

import nwplot
from nwplot.stats.bands.estimate import Estimate, simultaneous_tail, student_quantile, wilson_limits


@pytest.mark.parametrize("sigma", ["adaptive", "auto"])
def test_bands_cover(sigma):
    runs = [coverage("sine", "independent", sigma, seed) for seed in range(60)]
    pointwise, whole, widening = np.mean(runs, axis=0)
    assert 0.93 <= pointwise <= 0.98
    assert whole >= 0.93
    assert 1.3 < widening < 1.9


@pytest.mark.parametrize("sigma", ["adaptive", "auto"])
@pytest.mark.parametrize("noise", list(NOISES)[1:])
def test_bands_widen_for_serial_noise(noise, sigma):
    assert 0.9 <= np.mean([coverage("sine", noise, sigma, seed)[0] for seed in range(20)]) <= 0.99


@pytest.mark.parametrize("freedom", [2, 29, 30, 200, np.inf])
def test_students_quantile(freedom):
    for tail in (0.2, 0.025, 1e-3):
        found = student_quantile(tail, np.array([freedom]))[0]
        assert found == pytest.approx(stats.t.isf(tail, freedom), rel=1e-3)


@pytest.mark.parametrize("predictors", [1, 2])
def test_the_simultaneous_tail_solves_the_tube_formula(predictors):
    def misses(z):
        crossings = 12 * 2 ** (-predictors / 2) * z ** (predictors - 1) * mpmath.npdf(z)
        return 2 * mpmath.ncdf(-z) + 2 * crossings - 0.05

    z = stats.norm.isf(simultaneous_tail(0.95, 12, predictors, 10**6))
    assert z == pytest.approx(float(mpmath.findroot(misses, 3)), abs=2e-3)


def test_wilsons_limits():
    expected = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert np.ravel(wilson_limits(np.array([0.15]), np.array([20]), 0.025)) == pytest.approx(
        expected
    )


def test_a_probabilitys_band_is_informative_among_rows_of_one_outcome():
    x = np.linspace(0, 1, 1000)
    lower, upper = nwplot.fit(x, x > 0.5).confidence([0, 1])
    assert upper[0] < 0.3
    assert lower[1] > 0.7


def test_a_difference_has_welchs_degrees_of_freedom():
    a, b = np.random.default_rng(0).normal(0, [[1], [3]], (2, 8))
    first, second = (Estimate(*np.c_[[v.mean(), stats.sem(v), 7]]) for v in (a, b))
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert np.ravel((first - second).limits(0.025)) == pytest.approx(expected)


@pytest.mark.parametrize("distinct", [8, 10**9])
def test_bands_on_many_rows_have_the_textbook_width(distinct):
    random = np.random.default_rng(0)
    x = random.integers(0, distinct, 50_000) / (distinct - 1)
    fit = nwplot.fit(x, random.normal(0, 2, len(x)), 1e6)
    assert np.ravel(fit.prediction(0.5)) == pytest.approx([-3.92, 3.92], abs=0.06)
    design = np.vander(x - 0.5, 3)
    error = 2 * np.sqrt(np.linalg.inv(design.T @ design)[2, 2])
    assert np.ptp(fit.confidence(0.5)) == pytest.approx(2 * 1.96 * error, rel=0.03)


def test_lack_of_fit_does_not_pass_for_serial_noise():
    random = np.random.default_rng(0)
    x = random.random(5000)
    noise = random.normal(0, 0.1, 5000)
    flat, wavy = (nwplot.fit(x, size * np.sin(40 * x) + noise, 0.1).se([0.5]) for size in (0, 5))
    assert wavy == pytest.approx(flat, rel=0.1)


def test_textbook_bands_are_empty_far_from_data_and_say_why(caplog):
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
    assert 0.9 <= np.mean((lower < fresh[:100, 0]) & (fresh[:100, 0] < upper)) < 1
    assert fit.diagnostics.loo_mse == pytest.approx(0.07 / 3, rel=0.1)


def test_a_planes_band_allows_for_a_bend_that_the_rows_only_hint_at():
    covered = []
    for seed in (5, 8, 9):
        random = np.random.default_rng([seed, 150, 5])
        x = random.uniform(-2, 2, (350, 5))
        truth = np.sin(x[:, 0]) + x[:, 1] / 2
        t = random.normal(truth, 0.3 * np.exp(0.3 * x[:, 0]))
        lower, upper = nwplot.fit(x[:150], t[:150]).confidence(x[150:])
        covered.append((lower < truth[150:]) & (truth[150:] < upper))
    assert np.mean(covered) > 0.8


def test_the_band_covers_under_skewed_noise():
    random, at = np.random.default_rng(0), np.linspace(0.05, 0.95, 20)
    covered = []
    for x in random.random((100, 400)):
        lower, upper = nwplot.fit(x, (1 + x) * random.lognormal(-0.5, 1, 400)).confidence(at)
        covered.append((lower < 1 + at) & (1 + at < upper))
    assert 0.93 < np.mean(covered) < 0.98
