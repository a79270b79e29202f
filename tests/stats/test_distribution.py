"""The adaptive distribution: against its formulas, against known laws, and on awkward data."""

import numpy as np
import pytest
from centiles import LEVELS, TAILS, TUNING, Problem, left_out, miss, wave
from distribution_oracle import LiteralDistribution, line
from scipy import signal, stats
from support import SAMPLE_DATA, columns

import nwplot
from nwplot.stats.adaptive.stretch import LeftOut
from nwplot.stats.bounds import find_bounds, whole_limits
from nwplot.stats.distribution.adaptive import AdaptiveDistribution
from nwplot.stats.sums.cloud import Cloud

AT = np.linspace(0.05, 0.95, 7)
NOISE = {
    "fan": lambda random, x: random.normal(x, 0.2 + x),
    "long tails": lambda random, x: x + random.standard_t(2, len(x)),
    "fork": lambda random, x: random.normal(random.choice([-2, 2], len(x)) * (x > 0.5), 0.2),
    "skewed": lambda random, x: random.lognormal(x, 0.8),
    "zeros": lambda random, x: random.gamma(2, 1 + x) * (random.random(len(x)) > 0.2 + 0.3 * x),
    "counts": lambda random, x: 1.0 * random.poisson(1 + 3 * x),
}


def sample(kind, rows):
    random = np.random.default_rng(rows)
    x = random.random(rows)
    return x, NOISE[kind](random, x)


class Line:
    """Stands in for the adaptive mean, which has an oracle of its own."""

    dependence = 3.0

    def __init__(self, cloud):
        self._line, fitted, leverage = line(cloud.x[0], cloud.t)
        self.left_out = LeftOut(cloud, (cloud.t - fitted) / (1 - leverage), leverage)

    def mean(self, at):
        return self._line(at[0])


@pytest.mark.parametrize(
    ("kind", "places", "reaches"),
    [
        ("fan", 8, lambda literal: literal.offset is None and not literal.has_long_tails),
        ("long tails", 12, lambda literal: literal.has_long_tails),
        ("fork", 30, lambda literal: literal.is_refined),
        ("skewed", 12, lambda literal: literal.offset is not None),
        ("zeros", 12, lambda literal: literal.heap > 0.2),
    ],
)
def test_the_cdf_follows_the_formulas(kind, places, reaches):
    random = np.random.default_rng(0)
    x = random.integers(0, places, 50 * places) / (places - 1)
    t = NOISE[kind](random, x)
    if kind == "fork":
        t += random.normal(0, 0.1, places)[np.rint(x * (places - 1)).astype(int)]
    distribution = AdaptiveDistribution(Line(Cloud((x,), t)), find_bounds(t), Line)
    values = np.quantile(t, np.linspace(0, 1, 41))
    for knot in (1, places - 3):
        literal = LiteralDistribution(x, t, knot, Line.dependence)
        cdf = distribution.cdf((np.unique(x)[[knot]],), values)[0]
        assert cdf == pytest.approx(literal.cdf(values), abs=2e-5)
    assert reaches(literal)


@pytest.mark.parametrize("kind", NOISE)
def test_every_reading_describes_one_distribution(kind):
    x, t = sample(kind, 800)
    fit, levels = nwplot.fit(x, t), (np.arange(2000) + 0.5) / 2000
    quantiles = fit.quantile(AT, levels)
    assert (np.diff(quantiles) >= 0).all()
    assert quantiles.min() >= fit.bounds[0]
    assert fit.integral(AT) == pytest.approx(1, abs=1e-9)
    assert fit.sd(AT) == pytest.approx(quantiles.std(axis=1), rel=0.2 if "tails" in kind else 0.04)
    assert (np.abs(quantiles.mean(axis=1) - fit.mean(AT)) < 0.2 * fit.sd(AT)).all()
    assert fit.prediction(AT, 0.9) == pytest.approx(
        fit.quantile(AT, [0.05, 0.95]).T, abs=kind == "counts" or 1e-9
    )
    for at, row, region in zip(AT, quantiles, fit.hdr(AT, 0.9), strict=True):
        upper = row[1200::100]
        assert fit.cdf(at, upper)[0] == pytest.approx(levels[1200::100], abs=1e-6)
        rise = (fit.cdf(at, upper + 1e-5) - fit.cdf(at, upper - 1e-5)) / 2e-5
        assert fit.density(at, upper) == pytest.approx(rise, rel=1e-4)
        inside = ((region[:, :1] <= row) & (row <= region[:, 1:])).any(axis=0)
        assert inside.mean() == pytest.approx(0.9, abs=0.04 if kind == "counts" else 0.01)


@pytest.mark.parametrize("name", ["steep step", "quiet, then loud", "Student 2 on a line"])
def test_centiles_are_near_the_true_ones(name):
    x, t = TUNING[name].sample(2000, 7)
    assert miss(TUNING[name], x, nwplot.fit(x, t).quantile(x, LEVELS).T) < 0.025


@pytest.mark.parametrize("sigma", ["adaptive", 0.03])
@pytest.mark.parametrize("name", ["lognormal", "Poisson, mean 7 to 55", "Student 2"])
def test_the_prediction_band_holds_in_every_fifth(name, sigma):
    x, t = TAILS[name].sample(10_000, 7)
    shares = left_out(TAILS[name], nwplot.fit(x, t, sigma), np.sort(x)[::20])
    assert np.nanmean(shares.reshape(2, 5, -1), axis=2) == pytest.approx(0.025, abs=0.012)


@pytest.mark.parametrize("sigma", ["adaptive", "auto"])
@pytest.mark.parametrize(("rows", "rho", "lowest"), [(100, 0, 0.94), (600, 0.7, 0.93)])
def test_the_prediction_band_allows_for_the_error_of_the_curve(rows, rho, lowest, sigma):
    problem, x, covered = Problem(lambda x: stats.norm(wave(x), 0.3)), np.linspace(0, 1, rows), []
    for seed in range(20):
        shocks = np.random.default_rng(seed).normal(0, 0.3 * np.sqrt(1 - rho**2), rows)
        fit = nwplot.fit(x, wave(x) + signal.lfilter([1], [1, -rho], shocks), sigma)
        covered.append(1 - left_out(problem, fit, x).sum(axis=0).mean())
    assert lowest < np.mean(covered) < 0.96


@pytest.mark.parametrize("rows", [300, 32_000])
@pytest.mark.parametrize("kind", ["long tails", "zeros", "counts"])
def test_order_units_and_counts_change_nothing(kind, rows):
    x, t = sample(kind, rows // 2)
    counts = np.arange(len(x)) % 3 + 1
    order = np.random.default_rng(0).permutation(counts.sum())
    repeated = nwplot.fit(7 * x.repeat(counts)[order] - 3, t.repeat(counts)[order] / 1000)
    counted = nwplot.fit(x, t, counts=counts)
    assert 1000 * repeated.quantile(7 * AT - 3, LEVELS) == pytest.approx(
        counted.quantile(AT, LEVELS), abs=1e-6
    )


def test_weights_tilt_the_distribution():
    x, t = sample("fan", 5000)
    # Weights exp(z) move a normal distribution up by one sd.
    fit = nwplot.fit(x, t, weights=np.exp((t - x) / (0.2 + x)))
    true = stats.norm(AT + 0.2 + AT, 0.2 + AT)
    assert true.cdf(fit.quantile(AT, [0.1, 0.5]).T).mean(axis=1) == pytest.approx(
        [0.1, 0.5], abs=0.03
    )


@pytest.mark.parametrize("rows", [600, 100_000])
def test_a_fork_has_two_modes_and_no_ripples(rows):
    fit = nwplot.fit(*sample("fork", rows))
    assert np.ravel(fit.modes([0.1, 0.2])) == pytest.approx([0, 0], abs=0.1)
    assert np.ravel(fit.modes([0.8, 0.9])) == pytest.approx([-2, 2, -2, 2], abs=0.35)
    density = fit.density(0.8, np.linspace(-3, 3, 600))[0]
    assert len(signal.find_peaks(density, height=0.05 * density.max())[0]) == 2


def test_modes_that_trade_their_shares_stay_apart():
    random = np.random.default_rng(0)
    x = random.random(300)
    fit = nwplot.fit(x, random.normal(2.0 * (random.random(300) < 0.2 + 0.6 * x), 0.25))
    lower, between, upper = fit.density([0.3, 0.5, 0.7], [0, 1, 2]).T
    assert (between < np.minimum(lower, upper) / 4).all()


@pytest.mark.parametrize("places", [8, 10**9])
def test_a_summary_of_many_rows_keeps_a_normal_density(places):
    random = np.random.default_rng(0)
    x, t = random.integers(0, places, 1_000_000) / (places - 1), np.linspace(-3, 3, 600)
    at = np.linspace(0, 1, min(places, 40))
    densities = nwplot.fit(x, random.normal(wave(x))).density(at, t)
    assert densities == pytest.approx(stats.norm.pdf(t, wave(at)[:, None]), abs=0.01)
    assert {len(signal.find_peaks(density)[0]) for density in densities} == {1}


def test_the_sample_fork_has_two_modes():
    data = columns(SAMPLE_DATA / "branches.csv")
    fit = nwplot.fit(data["x"], data["t"])
    assert [len(peaks) for peaks in fit.modes([1, 2, 6, 8, 9.5])] == [1, 1, 2, 2, 2]
    assert [len(region) for region in fit.hdr([1, 9], 0.8)] == [1, 2]


def test_many_counts_give_their_own_probabilities():
    random = np.random.default_rng(0)
    fit = nwplot.fit(random.random(100_000), random.poisson(2.5, 100_000))
    assert fit.cdf(0.5, np.arange(7) + 0.5)[0] == pytest.approx(
        stats.poisson.cdf(np.arange(7), 2.5), abs=0.012
    )
    assert fit.modes(0.5)[0] == pytest.approx([2], abs=0.4)
    assert np.ravel(fit.prediction(0.5)).tolist() == [0, 6]


def test_a_heap_between_the_bounds_holds_its_quantiles():
    random = np.random.default_rng(0)
    x, t = random.random(4000), random.normal(size=4000) * (random.random(4000) < 0.2)
    fit = nwplot.fit(x, t)
    assert (fit.quantile(AT, [0.15, 0.5, 0.85]) == 0).all()
    assert fit.quantile(0.5, [0.02, 0.98])[0] == pytest.approx([-1.28, 1.28], abs=0.2)
    assert fit.hdr(0.5, 0.5)[0].tolist() == [[0, 0]]


def test_two_values_follow_the_mean():
    x = np.random.default_rng(0).random(500)
    fit = nwplot.fit(x, np.random.default_rng(1).random(500) < x)
    chance = fit.mean(AT)
    assert fit.cdf(AT, [-0.1, 0, 0.9, 1]) == pytest.approx(
        np.c_[0 * chance, 1 - chance, 1 - chance, 0 * chance + 1]
    )
    assert fit.sd(AT) == pytest.approx(np.sqrt(chance * (1 - chance)))


@pytest.mark.parametrize(("sigma_t", "sd"), [(0.05, 1), (0.7, 1), (4, 4)])
def test_a_given_sigma_t_widens_only_what_is_narrower_than_itself(sigma_t, sd):
    random = np.random.default_rng(0)
    x = random.random(5000)
    fit = nwplot.fit(x, 50 * x + random.choice([-1, 1], 5000), sigma_t=sigma_t)
    assert fit.sigma_t == sigma_t
    assert fit.sd(0.5) == pytest.approx(sd, rel=0.07)
    assert len(fit.modes(0.5)[0]) == (2 if sigma_t < 0.7 else 1)


def test_the_shape_wraps_round_a_cycle_and_stops_at_a_break():
    random = np.random.default_rng(0)
    x = random.random(4000)
    t = np.where(x < 0.5, 1, -1) * (random.exponential(size=4000) - 1)
    sides = nwplot.fit(x, t, breaks=[0.5]).quantile([0.4999, 0.5], [0.05, 0.95])
    assert sides == pytest.approx(np.array([[-0.95, 2], [-2, 0.95]]), abs=0.3)
    cyclic = nwplot.fit(x, t, period=1).quantile([1e-9, 1 - 1e-9, 0.01], LEVELS)
    assert cyclic[0] == pytest.approx(cyclic[1], abs=1e-5)
    # Where the cycle starts makes little difference.
    turned = nwplot.fit((x + 0.25) % 1, t, period=1).quantile(0.26, LEVELS)
    assert cyclic[2] == pytest.approx(turned[0], abs=0.1)


@pytest.mark.parametrize(("predictors", "sigma"), [(2, "adaptive"), (3, 0.3)])
def test_the_spread_follows_one_of_several_predictors(predictors, sigma):
    random = np.random.default_rng(0)
    x, at = (
        random.random((1300 if predictors > 2 else 400, predictors)),
        np.full((2, predictors), 0.5),
    )
    at[:, 1] = 0.15, 0.85
    lower, upper = nwplot.fit(x, random.normal(0, 0.2 + x[:, 1]), sigma).prediction(at)
    assert upper - lower == pytest.approx(3.92 * (0.2 + at[:, 1]), rel=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_limits_do_not_spike_where_rows_are_few(seed):
    random = np.random.default_rng([2000, 0, seed, 9])
    x = random.lognormal(-1.5, 0.7, 2000)
    fit = nwplot.fit(x, random.normal(1 + 4 * x, 0.1 + x))
    (at,) = fit.grid(100)
    lower, upper = fit.prediction(at)
    assert (upper - lower) / (2 * 1.96 * (0.1 + at)) == pytest.approx(1, abs=0.65)


def test_limits_do_not_zigzag_along_a_sparse_tail():
    random = np.random.default_rng(1)
    x = random.exponential(1, 20_000)
    t = stats.pearson3(2 * np.cos(np.minimum(x, 3))).rvs(random_state=random)
    assert np.abs(np.diff(nwplot.fit(x, t).prediction(np.linspace(5, x.max(), 40)), 2)).sum() < 1.5


def test_a_density_that_is_highest_at_a_bound_keeps_its_lower_tail():
    problem = Problem(lambda x: stats.uniform(0, 1 + 3 * x))
    fits = [nwplot.fit(*problem.sample(1000, seed)) for seed in range(5)]
    heights = [fit.density(AT, 0)[:, 0] * (1 + 3 * AT) for fit in fits]
    assert 0.65 < np.mean(heights) < 1.2  # cut off there, it would be under a half
    below = [left_out(problem, fit, AT)[0] for fit in fits]
    assert 0.01 < np.mean(below) < 0.04


def test_a_spread_that_grows_with_the_mean_is_not_taken_for_skew():
    x, leans = np.repeat(np.linspace(0, 1, 12), 10), []
    for seed in range(10):
        t = 40 * np.exp(2 * x) * np.random.default_rng(seed).normal(1, 0.03 + 0.2 * x)
        lower, middle, upper = nwplot.fit(x, t).quantile(1, [0.025, 0.5, 0.975])[0]
        leans.append((upper - middle) / (middle - lower))
    assert np.mean(leans) == pytest.approx(1, abs=0.15)


def test_memory_does_not_grow_with_the_counts():
    x, t = sample("fan", 30)
    quantiles = nwplot.fit(x, t, counts=np.full(30, 10**13)).quantile(AT, LEVELS)
    assert ((t.min() - 1 < quantiles) & (quantiles < t.max() + 1)).all()


def test_heavy_rows_do_not_bend_an_even_spread():
    swings = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        x, t, weights = random.random(400), random.normal(size=400), random.lognormal(0, 2, 400)
        swings.append(np.ptp(np.log(nwplot.fit(x, t, weights=weights).sd(AT))))
    assert np.mean(swings) < 0.28


def test_values_that_differ_in_their_last_bits():
    x, t = sample("counts", 200)
    t = 3 + 1e-15 * (t % 3)
    assert nwplot.fit(x, t).quantile(AT, LEVELS) == pytest.approx(3, abs=1e-14)


def test_a_wild_value_leaves_the_centiles_alone():
    x, t = sample("fan", 1000)
    wild = nwplot.fit(x, np.r_[1e12, t[1:]]).quantile(AT, LEVELS)
    assert wild == pytest.approx(nwplot.fit(x, t).quantile(AT, LEVELS), abs=0.2)


@pytest.mark.parametrize("curve", [lambda x: 0 * x, lambda x: 2 * x - 1, np.exp])
def test_exact_data_have_no_spread(curve):
    x = np.linspace(0, 1, 200)
    lower, upper = nwplot.fit(x, curve(x)).quantile(AT, [0.01, 0.99]).T
    assert np.abs([lower - curve(AT), upper - curve(AT)]).max() < 1e-3


@pytest.mark.parametrize(
    ("t", "counts", "bounds"),
    [
        ([0.5, 1, 2], None, (0, np.inf)),
        ([-0.5, 1, 2], None, (-np.inf, np.inf)),
        ([3, 7, 7], None, (3, 7)),
        ([-1, 0, 5], [10, 100, 9], (-1, np.inf)),
        ([1, 2, 5], [10, 1000, 30], (0, 5)),
    ],
)
def test_bounds(t, counts, bounds):
    assert find_bounds(np.array(t, float), counts and np.array(counts, float)) == bounds


def test_whole_limits_round_inward_but_never_cross():
    limits = whole_limits(np.array([0, 1.05, 1.3, 3.2]), np.array([0.7, 4.95, 4.7, 3.8]))
    assert np.transpose(limits).tolist() == [[0, 0], [1, 5], [2, 4], [3, 4]]
