"""The adaptive mean: its formulas, its promises, and small versions of the benchmarks."""

import pickle
import weakref

import adaptive_oracle as oracle
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logsumexp, softmax
from support import SAMPLE_DATA
from troubles import TROUBLES

import nwplot
from nwplot.stats.noise.cell_noise import CELLS, Noise
from nwplot.stats.pooling import cell_of, pooled
from nwplot.stats.sums.cloud import Cloud
from nwplot.stats.sums.domain import Domain
from nwplot.stats.sums.pyramid import ladder_moments
from nwplot.stats.sums.terms import T
from nwplot.stats.walk import walk

GAPPY = np.array([0, 0.4, 1, 1.3, 2, 2.2, 2.9, 3.5, 6.5, 7, 7.8, 8.1])


def wave(seed, rows=300, noise=0.3):
    random = np.random.default_rng(seed)
    x = random.random(rows)
    return x, np.sin(2 * np.pi * x) + random.normal(0, noise, rows)


def test_the_walk_sums_over_every_path():
    risks = np.random.default_rng(0).exponential(2, (4, 2, 3))
    expected = oracle.weights_by_paths(risks)
    assert walk(risks).weights == pytest.approx(expected, abs=1e-12)
    assert oracle.weights_by_products(risks) == pytest.approx(expected, abs=1e-12)


def assert_literal(fit, literal):
    at = np.linspace(-2, 10, 61)
    assert fit.mean(at) == pytest.approx(list(map(literal.mean, at)), abs=1e-7)
    assert fit.sigma_at(literal.x) == pytest.approx(literal.sigma, rel=1e-6)
    assert fit.se(literal.x) == pytest.approx(literal.se, rel=1e-6)


@pytest.mark.parametrize("degree", [None, 0, 1, 2])
def test_replicates_follow_the_literal_formulas(degree):
    t = np.sin(GAPPY) + np.random.default_rng(1).normal(0, 0.1 + GAPPY / 20, (5, 12))
    rows = np.full(12, 5)
    level = oracle.level_from_replicates(GAPPY, 5 * t.var(axis=0), rows - 1)
    literal = oracle.LiteralAdaptive(GAPPY, t.mean(axis=0), rows, level / rows, degree)
    assert_literal(nwplot.fit(np.tile(GAPPY, 5), t.ravel(), degree=degree), literal)


def test_the_noise_level_is_recovered_from_single_rows():
    random = np.random.default_rng(0)
    x = np.sort(random.random(4000))
    sd = np.where(x < 0.5, 0.1, 1)
    noise = Noise.along(pooled(Cloud((x,), np.sin(20 * x) + random.normal(0, sd)), CELLS))
    assert np.median(np.sqrt(noise.variance) / sd) == pytest.approx(1, abs=0.05)
    assert noise.dependence == pytest.approx(1, abs=0.1)


def test_single_rows_follow_the_literal_formulas():
    t = np.sqrt(GAPPY) - np.random.default_rng(2).normal(3, 0.2, 12)
    variance = np.full(12, oracle.level_from_differences(GAPPY, t))
    assert_literal(nwplot.fit(GAPPY, t), oracle.LiteralAdaptive(GAPPY, t, np.ones(12), variance))


@pytest.mark.parametrize("rows, predictors", [(200, 1), (20_000, 1), (300, 2), (1500, 3)])
def test_the_kernel_holds_the_rows_weights_in_the_mean(rows, predictors):
    random = np.random.default_rng(0)
    x = random.random((rows, predictors))
    t = np.sin(40 * x[:, 0] if rows > 10_000 else 5 * x.sum(axis=1)) + random.normal(0, 0.2, rows)
    fit, at = nwplot.fit(x, t, weights=random.uniform(1, 3, rows)), x[:5] * 1.1
    assert fit.kernel(at) @ t == pytest.approx(fit.mean(at), abs=1e-6)
    assert fit.kernel(at).sum(axis=1) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(("spread", "period"), [(0, None), (3, None), (0, 1.0)])
def test_a_ladder_over_many_cells_has_the_literal_moments(spread, period):
    random = np.random.default_rng(spread)
    x = np.sort(random.lognormal(0, spread, 700) if spread else random.random(700))
    t, weights = np.sin(9 * x) + random.normal(size=700), random.lognormal(0, 2, 700)
    sigma = (period or 2 * np.ptp(x)) * 2 ** (-np.arange(45) / 2)
    at = np.r_[x[::9], [] if period else [x[0] - 1e-3, x[-1] + 1e-3]]
    cloud = Cloud((x,), t, weights, domain=Domain(period))
    terms = [(T,), (0,), (0, 0), (0, 0, 0), (0, 0, 0, 0), (0, T), (0, 0, T)]
    log_support, *moments = ladder_moments(cloud, sigma, at, terms)
    shifts = np.arange(-9, 10) if period else np.zeros(1)
    x, t, weights = np.add.outer(shifts, x).ravel(), *np.tile([t, weights], len(shifts))
    for rung in range(0, 45, 3):
        z = (x - at[:, None]) / sigma[rung]
        log_k = np.log(weights) - z**2 / 2
        k = softmax(log_k, axis=1)
        assert log_support[:, rung] == pytest.approx(logsumexp(log_k, axis=1), rel=1e-9, abs=1e-6)
        near = slice(78)  # the points among the cells
        dz, dt = z - np.vecdot(k, z)[:, None], t - (k @ t)[:, None]
        for found, values in zip(
            moments, (t, z, dz**2, dz**3, dz**4, dz * dt, dz**2 * dt), strict=True
        ):
            assert found[near, rung] == pytest.approx(np.vecdot(k, values)[near], abs=1e-5)


def test_cells_from_the_table_are_those_from_a_search():
    random = np.random.default_rng(0)
    x = random.lognormal(0, 2, 40_000)
    edges = np.sort(random.choice(x, 500, replace=False))
    assert np.array_equal(cell_of(x, edges), np.searchsorted(edges, x))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.sampled_from([5, 40, 700, 6000]), st.booleans(), st.integers(-9, 9))
def test_row_order_and_units_do_not_matter(seed, rows, tied, power):
    (x, t), at, unit = wave(seed, rows), np.linspace(-0.2, 1.2, 30), 10.0**power
    x = x.round(2) if tied else x
    order = np.random.default_rng(seed).permutation(rows)
    fit, other = nwplot.fit(x, t - 3), nwplot.fit((x[order] + 7) * unit, (t[order] - 8) / unit)
    assert other.mean((at + 7) * unit) * unit + 5 == pytest.approx(fit.mean(at), abs=1e-6)
    assert other.se((at + 7) * unit) * unit == pytest.approx(fit.se(at), rel=1e-4)
    assert other.sigma / unit == pytest.approx(fit.sigma, rel=1e-5)


def test_the_width_follows_the_curve():
    random = np.random.default_rng(0)
    x = random.random(3000)
    fit = nwplot.fit(x, np.exp(-(((x - 0.3) / 0.01) ** 2)) + random.normal(0, 0.1, 3000))
    peak, plain = fit.sigma_at([0.3, 0.8])
    assert plain > 10 * peak
    assert fit.mean([0.3, 0.8]) == pytest.approx([1, 0], abs=0.1)
    assert fit.sigma == pytest.approx(np.median(fit.sigma_at(x)), rel=0.01)


@pytest.mark.parametrize("factor", [0.3, 2])
def test_smooth_multiplies_the_widths(factor):
    (x, t), at = wave(0), np.linspace(0.1, 0.9, 9)
    plain, other = nwplot.fit(x, t), nwplot.fit(x, t, smooth=factor)
    assert other.sigma_at(at) == pytest.approx(factor * plain.sigma_at(at), rel=0.01)
    freedom = [fit.diagnostics.degrees_of_freedom for fit in (plain, other)]
    assert (freedom[1] > freedom[0]) == (factor < 1)


def test_the_slope_is_that_of_the_mean():
    fit, at = nwplot.fit(*wave(0)), np.linspace(-0.1, 1.1, 2001)
    assert fit.slope(at)[1:-1] == pytest.approx(np.gradient(fit.mean(at), at)[1:-1], abs=0.02)


def test_a_gap_is_bridged_without_a_swing_and_the_curve_levels_off():
    x, t = wave(0, 2000, 0.05)
    x = np.where(x < 0.5, x, x + 5)
    fit = nwplot.fit(x, t)
    assert np.abs(fit.mean(np.linspace(0.5, 5.5, 200))).max() < 0.4
    assert fit.mean([-1e3, -1e6]) == pytest.approx(fit.mean([-10, -10]), abs=1e-9)
    assert fit.se([3])[0] > 10 * fit.se([0.25])[0]


@pytest.mark.parametrize("kind", ["jittered ties", "two clusters", "serial"])
def test_neither_the_mean_nor_its_error_swings_between_the_rows(kind):
    for random in map(np.random.default_rng, range(25)):
        u = random.random(2000 if kind == "serial" else random.choice([6, 25, 150]))
        x = {
            "jittered ties": np.round(6 * u) + 10.0 ** -random.integers(3, 14) * u,
            "two clusters": u + 20 * (np.arange(len(u)) % 2),
            "serial": np.arange(len(u)),
        }[kind]
        t = random.normal(size=len(u)).cumsum() if kind == "serial" else np.sin(9 * u)
        fit, at = nwplot.fit(x, t), np.linspace(x.min(), x.max(), 300)
        assert np.ptp(fit.mean(at)) < 1.5 * np.ptp(t)
        assert fit.se(at).max() < 2 * np.ptp(t)


def test_the_end_of_a_steep_curve_is_no_outlier():
    x = np.linspace(0, 1, 60)
    t = 1 / (x + 0.01) + np.random.default_rng(0).normal(0, 0.3, 60)
    assert nwplot.fit(x, t).mean([0])[0] == pytest.approx(100, rel=0.05)


def test_rush_hours_are_not_taken_for_errors_that_an_hour_shares():
    hour = np.arange(24.0).repeat(300)
    truth = np.exp(-((hour - 8) ** 2) / 2) + np.exp(-((hour - 17.5) ** 2) / 3)
    fit = nwplot.fit(hour, truth + np.random.default_rng(0).normal(0, 0.3, len(hour)))
    assert fit.mean(hour[::300]) == pytest.approx(truth[::300], abs=0.06)


def test_skewed_noise_does_not_pull_the_mean_down():
    means = []
    for random in map(np.random.default_rng, range(40)):
        t = random.exponential(4, 200) * (random.random(200) < 0.25)
        x = random.random(200)
        means.append(nwplot.fit(x, t).mean(x).mean() / t.mean())
    assert np.mean(means) == pytest.approx(1, abs=0.04)


def test_a_probability_is_fitted_on_log_odds():
    random = np.random.default_rng(0)
    x, at = random.uniform(-1, 1, 20_000), np.array([-1, 0, 1])
    event = random.random(20_000) < expit(6 * x)
    fit, coded = nwplot.fit(x, event), nwplot.fit(x, 1 + 4 * event)
    assert coded.mean(at) == pytest.approx(1 + 4 * fit.mean(at))
    assert coded.se(at) == pytest.approx(4 * fit.se(at))
    assert np.log(fit.mean(at) / (1 - fit.mean(at))) == pytest.approx(6 * at, abs=0.4)


def test_co2_keeps_its_seasons():
    fit = nwplot.fit(data=SAMPLE_DATA / "co2.csv")
    may, october = fit.mean(["1990-05-15", "1990-10-01"])
    assert 5 < may - october < 7.5


@pytest.mark.parametrize(
    "name, most",
    {
        "duplicated rows": 1.3,
        "25 waves": 1.3,
        "10 waves, much noise": 1.3,
        "drifting waves": 1.3,
        "errors shared by ties": 1.5,
        "stray far points": 1.5,
        "one wild t": 1.5,
        "seasons of 15 rows": 1.5,
        "AR(1) plus white noise": 1.6,
        "AR(1) with a loud stretch": 2,
        "running mean of noise": 2,
    }.items(),
)
def test_it_is_near_the_best_fixed_local_line(name, most):
    assert np.median([TROUBLES[name].ratio(seed, "adaptive") for seed in range(3)]) <= most


@pytest.mark.parametrize("skewed", [False, True])
def test_a_surface_is_recovered(skewed):
    random = np.random.default_rng(0)
    z = random.normal(size=(3000, 2))
    truth = np.sin(2 * z[:, 0]) + z[:, 1]
    x = np.exp(z) if skewed else z
    fit = nwplot.fit(x, truth + random.normal(0, 0.3, 3000))
    assert np.median(np.abs(fit.mean(x[:300]) - truth[:300])) < 0.05


def test_a_surface_does_not_swing_where_there_are_no_rows():
    random = np.random.default_rng(0)
    angle, radius = random.uniform(0, np.pi / 2, 1000), random.uniform(0.9, 1, 1000)
    t = np.sin(25 * radius) + np.sin(8 * angle) + random.normal(0, 0.05, 1000)
    fit = nwplot.fit(np.c_[np.cos(angle), np.sin(angle)] * radius[:, None], t)
    assert np.ptp(fit.mean(random.random((500, 2)))) < 1.5 * np.ptp(t)


def test_no_row_at_an_end_is_given_a_leverage_that_it_lacks():
    for random in map(np.random.default_rng, range(6)):
        x = random.lognormal(-1.5, 0.7, 2000)
        fit = nwplot.fit(x, x + random.normal(size=2000))
        assert fit.diagnostics.loo_mse == pytest.approx(1, abs=0.1)
        assert fit.diagnostics.degrees_of_freedom < 6


def test_like_groups_are_smoothed_alike_and_unlike_ones_are_not():
    random = np.random.default_rng(0)
    x, group = random.random(3000), np.arange(3000) % 6
    t = np.sin(np.where(group == 5, 90, 7) * x) + random.normal(0, 0.6, 3000)
    fits = nwplot.fit(x, t, group=group)
    *together, fast = np.log([fit.sigma for fit in fits.values()])
    alone = np.log([nwplot.fit(x[group == g], t[group == g]).sigma for g in range(5)])
    assert np.ptp(together) < 0.6 * np.ptp(alone)
    assert fast < min(together) - np.log(4)


def test_a_used_fit_can_be_pickled():
    x, t = wave(0)
    for fit in (
        nwplot.fit(np.c_[x, x[::-1]], t),
        nwplot.fit(x, t, group=np.arange(300) % 2).pair(0, 1)[0],
    ):
        at = fit.x[:3]
        before = fit.mean(at)
        assert np.array_equal(pickle.loads(pickle.dumps(fit)).mean(at), before)


@pytest.mark.parametrize(("rows", "far"), [(200, 3), (3000, 1e3), (150_000, 3), (150_000, 1e9)])
def test_a_stray_row_keeps_its_own_value_beside_a_far_farther_one(rows, far):
    """Nothing else is near it, so all that is known there is that row, give or take the noise."""
    random = np.random.RandomState(rows)
    x = np.r_[-far, 1e3 * far, random.random_sample(rows)]
    t = np.r_[0.5, 0, np.sin(6 * x[2:]) + random.normal(0, 0.3, rows)]
    fit = nwplot.fit(x, t)
    assert fit.mean([-far]) == pytest.approx(0.5, abs=0.1)
    assert 0.3 < np.ptp(fit.confidence([-far])) < 3


def test_a_fit_of_very_many_rows_can_be_pickled_and_frees_them_at_once():
    x = np.random.RandomState(0).random_sample(120_000)
    fit = nwplot.fit(x, np.sin(6 * x))
    assert pickle.loads(pickle.dumps(fit)).mean([0.5]) == fit.mean([0.5])
    rows = weakref.ref(fit.sample)
    del fit
    assert rows() is None


@pytest.mark.parametrize(("steepness", "rows"), [(5, 10_000), (12, 100_000), (1e3, 10_000)])
def test_long_runs_of_one_outcome_do_not_flatten_a_probability(steepness, rows):
    x, draws = np.random.RandomState(0).random_sample((2, rows))
    fit, at = nwplot.fit(x, draws < expit(steepness * np.sin(12 * x))), np.array([0.13, 0.39, 0.65])
    assert fit.mean(at) == pytest.approx(expit(steepness * np.sin(12 * at)), abs=0.02)


def test_long_runs_of_one_outcome_are_not_taken_for_copies():
    x, draws = np.random.RandomState(0).random_sample((2, 100_000))
    outcomes = 1.0 * (draws < expit(12 * np.sin(12 * x)))
    assert Noise.along(pooled(Cloud((x,), outcomes), CELLS)).shared == 0


@pytest.mark.parametrize("seed", range(3))
def test_stretches_of_exact_zeros_leave_the_band_between_them_alone(seed):
    random = np.random.default_rng(seed)
    x = random.random(1_000_000)
    wave = np.sin(12 * x)
    fit = nwplot.fit(x, (wave + random.normal(0, 0.3, len(x))) * (wave > 0))
    assert np.ravel(fit.prediction([0.13, 0.39])) == pytest.approx([0.412, 0, 1.588, 0], abs=0.03)


@pytest.mark.parametrize(("waves", "apart", "most"), [(7, 0, 0.1), (0.7, 30, 0.06)])
def test_a_surface_keeps_fine_waves_and_small_patches(waves, apart, most):
    random = np.random.RandomState(0)
    x = random.random_sample((20_000, 2))
    truth = np.sin(2 * np.pi * waves * x[:, 0]) * np.cos(2 * np.pi * waves * x[:, 1])
    x[::2] += apart
    fit = nwplot.fit(x, truth + random.normal(0, 0.3, len(x)))
    assert np.std(fit.mean(x[:300]) - truth[:300]) < most


def test_a_probability_follows_a_hundred_cycles():
    x, draws = np.random.RandomState(0).random_sample((2, 100_000))
    chance = 0.5 + 0.4 * np.sin(200 * np.pi * x)
    assert np.std(nwplot.fit(x, draws < chance).mean(x[:500]) - chance[:500]) < 0.04


def test_rare_amounts_among_zeros_are_no_outliers():
    random = np.random.RandomState(0)
    x, t = random.random_sample(20_000), np.r_[random.exponential(1000, 20), np.zeros(19_980)]
    assert nwplot.fit(x, t).mean(x[:999]).mean() == pytest.approx(t.mean(), rel=0.15)


def test_a_peak_on_one_line_of_a_grid_is_kept():
    random = np.random.RandomState(0)
    x = np.c_[random.randint(7, size=20_000), random.randint(24, size=20_000)]
    fit = nwplot.fit(x, 1 + 3 * np.isin(x[:, 1], [8, 17]) + random.normal(0, 0.3, len(x)))
    assert fit.mean([[3, 8], [3, 9], [3, 17]]) == pytest.approx([4, 1, 4], abs=0.2)


def test_each_of_several_towns_keeps_its_hill():
    random = np.random.RandomState(1)
    towns, offsets = 30 * random.random_sample((8, 2)), random.normal(0, 0.1, (100_000, 2))
    truth = 2 * np.exp(-((offsets / 0.1) ** 2).sum(axis=1) / 2)
    x = towns[random.randint(8, size=len(truth))] + offsets
    fit = nwplot.fit(x, truth + random.normal(0, 0.3, len(x)))
    assert np.std(fit.mean(x[:300]) - truth[:300]) < 0.1
