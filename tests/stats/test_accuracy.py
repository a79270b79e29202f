"""Every code path against the literal formula, within the promised accuracy."""

import numpy as np
import pytest
from oracle import Literal, precise_mean_and_sd
from support import REFERENCE, columns

import nwplot
from nwplot.datasets import ten_points

DESIGNS = {
    "uniform": lambda r, n: r.random(n),
    "gap": lambda r, n: r.random(n) * 0.3 + 0.7 * (r.random(n) < 0.5),
    "clusters": lambda r, n: r.choice([0.1, 0.15, 0.9], n) + r.normal(0, 1e-3, n),
    "long tail": lambda r, n: r.lognormal(0, 1.5, n) / 10,
    "ties": lambda r, n: r.integers(0, 12, n) / 11,
    "far x": lambda r, n: np.r_[r.random(n - 1), 1e6],
    "offset": lambda r, n: r.random(n) + 1e9,
}


def draw(design, rows, seed):
    random = np.random.default_rng([seed, rows, list(DESIGNS).index(design)])
    x = DESIGNS[design](random, rows)
    t = np.sin(6 * (x - x.min())) + random.normal(0, random.choice([0.02, 0.3]), rows)
    weights = random.lognormal(0, 1, rows) if random.random() < 0.4 else None
    sigma = 10 ** random.uniform(-2.7, -0.3)
    at = x.min() + np.r_[np.linspace(-0.3, 1.3, 400), 5, -40]
    return random, x, t + (1e9 if design == "offset" else 0), weights, sigma, at


def check_mean_and_sd(fit, x, t, weights, at, chosen):
    mean, sd, slope, support = fit.mean(at), fit.sd(at), fit.slope(at), fit.support(at)
    assert np.isfinite([mean, sd]).all()
    tolerance = 1e-7 * np.ptp(t) + 4 * np.spacing(np.abs(t).max())
    for i in chosen:
        exact = Literal(x, t, at[i], fit.sigma, fit.sigma_t, fit.degree, weights)
        assert support[i] == pytest.approx(exact.support, rel=1e-6, abs=1e-300)
        if exact.determined:
            assert mean[i] == pytest.approx(exact.mean, rel=0, abs=tolerance)
            assert sd[i] == pytest.approx(exact.sd, rel=0, abs=tolerance)
            assert (np.abs(slope[i] - exact.slope) * fit.sigmas <= 10 * tolerance).all()


def check_distribution(fit, x, t, weights, at, chosen):
    levels = np.array([0.001, 0.1, 0.5, 0.97])
    grid = np.linspace(t.min() - 0.2, t.max() + 0.2, 40)
    density, quantiles = fit.density(at, grid), fit.quantile(at, levels)
    assert (density >= 0).all()
    assert (np.diff(quantiles) >= 0).all()
    for i in chosen:
        exact = Literal(x, t, at[i], fit.sigma, fit.sigma_t, fit.degree, weights)
        if exact.determined:
            peak = exact.density(np.r_[quantiles[i], grid]).max()
            assert density[i] == pytest.approx(exact.density(grid), rel=0, abs=1e-4 * peak)
            slack = 1e-4 * exact.sd + 4 * np.spacing(np.abs(t).max())
            assert (exact.cdf(quantiles[i] - slack) <= levels + 1e-6).all()
            assert (exact.cdf(quantiles[i] + slack) >= levels - 1e-6).all()


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("rows", [30, 2000, 60_000])
@pytest.mark.parametrize("design", DESIGNS)
def test_mean_sd_and_slope(design, rows, degree, seed=0):
    random, x, t, weights, sigma, at = draw(design, rows, 2 * seed + degree)
    fit = nwplot.fit(x, t, sigma, 1e-9, degree, weights)
    check_mean_and_sd(fit, x, t, weights, at, [*random.choice(400, 25), 400, 401])


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("rows", [30, 40_000])
@pytest.mark.parametrize("design", DESIGNS)
def test_density_and_quantiles(design, rows, degree, seed=0):
    random, x, t, weights, sigma, at = draw(design, rows, 2 * seed + degree)
    fit = nwplot.fit(x, t, sigma, 10 ** random.uniform(-1.7, -0.5), degree, weights)
    check_distribution(fit, x, t, weights, at[::3], random.choice(134, 6))


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize(
    ("p", "rows", "full"),
    [(2, 200, False), (2, 30_000, False), (2, 30_000, True), (3, 3000, True), (6, 3000, False)],
)
def test_several_predictors(p, rows, full, degree, seed=0):
    random = np.random.default_rng([seed, p, rows, degree])
    units = 10.0 ** random.integers(-4, 5, p)
    x = random.random((rows, p))
    t = np.sin(6 * x[:, 0]) + x[:, 1] + random.normal(0, 0.2, rows)
    sigma = units * 10 ** random.uniform(-1.7, -0.7, p) * p / 2
    if full:
        sigma = sigma[:, None] * (np.eye(p) + random.uniform(-0.4, 0.4, (p, p)))
    x, at = x * units, random.uniform(-0.2, 1.2, (1500, p)) * units
    weights = random.uniform(0.1, 3, rows) if degree else None
    fit = nwplot.fit(x, t, sigma, 0.1, degree, weights)
    check_mean_and_sd(fit, x, t, weights, at, range(25))
    check_distribution(fit, x, t, weights, at[:20], range(4))


@pytest.mark.parametrize("sigma", [1e-9, 1e-5, 0.0025, 0.02, 1e3, 1e9])
@pytest.mark.parametrize(("x_offset", "t_offset"), [(0, 0), (0, 1e7), (1e9, 1e9)])
def test_where_the_literal_formula_fails_in_floating_point(sigma, x_offset, t_offset):
    sample = ten_points()
    x, t = sample.x[:, 0] + x_offset, sample.t + t_offset
    at = np.array([-1e15, -3, 0, 0.05, 0.31, 0.77, 2, 1e6]) + x_offset
    fit = nwplot.fit(x, t, sigma, 0.001)
    expected = np.array([precise_mean_and_sd(x, t, point, sigma, 0.001) for point in at])
    tolerance = 1e-10 + 2 * np.spacing(t.max())
    assert np.c_[fit.mean(at), fit.sd(at)] == pytest.approx(expected, rel=0, abs=tolerance)


@pytest.mark.parametrize("sigma", [1e-9, 0.002, 0.06, 1e9])
@pytest.mark.parametrize("offset", [0, 100, 1e9])
@pytest.mark.parametrize("degree", [0, 1, 2])
def test_the_density_integrates_to_one(sigma, offset, degree):
    sample = ten_points()
    fit = nwplot.fit(sample.x, sample.t + offset, sigma, "same", degree)
    assert fit.integral(np.linspace(0, 1, 11)) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("sigma", [0.02, 0.06, 0.1])
def test_ten_points_match_r(sigma):
    table = columns(REFERENCE / "ten_points_expected.csv")
    table = table[table["sigma"] == sigma]
    fit, at = nwplot.Fit(ten_points(), sigma, "same"), table["x"]
    ours = np.c_[
        fit.mean(at), fit.sd(at) ** 2, fit.kernel(at)[:, [0, 4]], fit.density(at, [-0.55, 0, 1])
    ]
    assert ours == pytest.approx(np.array(table.tolist())[:, 2:], rel=0, abs=1e-10)


def test_grid_matches_r():
    data = columns(REFERENCE / "grid_900.csv")
    for *sigma, x1, x2, mean in columns(REFERENCE / "grid_900_expected.csv").tolist():
        fit = nwplot.fit(np.c_[data["x1"], data["x2"]], data["t"], sigma)
        assert fit.mean([[x1, x2]]) == pytest.approx([mean], rel=0, abs=1e-10)


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("rows", [2000, 30_000])
def test_quantiles_and_cdf_with_wild_values(rows, degree):
    random = np.random.default_rng(rows)
    x, t = random.random(rows), np.r_[0.1 * random.standard_cauchy(rows - 1), 1e7]
    at, levels = np.linspace(0, 1, 24), np.array([0.01, 0.5, 0.9])
    fit = nwplot.fit(x, t, 0.1, 0.01, degree)
    quantiles, grid = fit.quantile(at, levels), np.array([-50, -0.3, 0, 0.02, 7])
    cdf = fit.cdf(at, grid)
    for i in (0, 11, 20):
        exact = Literal(x, t, at[i], 0.1, 0.01, degree)
        assert exact.cdf(quantiles[i]) == pytest.approx(levels, abs=1e-5)
        assert cdf[i] == pytest.approx(exact.cdf(grid), abs=1e-5)


@pytest.mark.parametrize("design", ["uniform", "ties", "clusters"])
def test_density_where_the_rows_outnumber_the_lattice(design):
    _, x, t, weights, _, at = draw(design, 200_000, 1)
    t = t.round(1)
    fit = nwplot.fit(x, t, 0.04, 0.1, weights=weights)
    check_distribution(fit, x, t, weights, at[:400], range(30, 400, 46))


@pytest.mark.parametrize("degree", [0, 1])
@pytest.mark.parametrize("count", [1, 5])
def test_a_narrow_sigma_t_between_far_apart_values_of_t(count, degree):
    random = np.random.default_rng(2)
    x, t = random.random(4000), random.normal(0, 0.1, 4000)
    fit, at = nwplot.fit(x, t, 0.05, 2e-4, degree), np.linspace(0.3, 0.7, count)
    exact, grid = Literal(x, t, 0.3, 0.05, 2e-4, degree), np.linspace(-0.2, 0.2, 21)
    density = exact.density(grid)
    assert fit.density(at, grid)[0] == pytest.approx(density, abs=1e-4 * density.max())
    assert fit.cdf(at, grid)[0] == pytest.approx(exact.cdf(grid), abs=1e-6)
    assert fit.cdf(at, grid[::-1])[0] == pytest.approx(exact.cdf(grid[::-1]), abs=1e-6)


def test_a_fine_density_at_one_point_of_many_rows():
    _, x, t, weights, _, _ = draw("uniform", 50_000, 0)
    fit, grid = nwplot.fit(x, t, 0.2, 0.05, weights=weights), np.linspace(-2, 2, 400)
    exact = Literal(x, t, 0.5, 0.2, 0.05, weights=weights).density(grid[::20])
    assert fit.density(0.5, grid)[0, ::20] == pytest.approx(exact, abs=1e-4 * exact.max())
    assert fit.integral(0.5) == pytest.approx([1], abs=1e-9)


@pytest.mark.parametrize("degree", [1, 2])
def test_a_huge_sigma_gives_the_least_squares_polynomial(degree):
    _, x, t, _, _, at = draw("uniform", 2000, 0)
    expected = np.polyval(np.polyfit(x, t, degree), at[:400])
    assert nwplot.fit(x, t, 1e9, degree=degree).mean(at[:400]) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("share", [0.25, 0.5, 3])
def test_the_slope_fades_where_x_hardly_varies(share, degree):
    # Two rows whose variance is `share` of the threshold; the third only widens the range.
    half_gap = np.sqrt(share * 1e-3)
    fit = nwplot.fit([-half_gap, half_gap, 100], [-half_gap, half_gap, 0], 1.0, degree=degree)
    assert fit.slope(0) == pytest.approx([3 * share**2 - 2 * share**3 if share < 1 else 1])


def test_a_quiet_stretch_far_from_the_usual_t_keeps_its_sd():
    x = np.linspace(0, 1, 20_000)
    t = np.where(x < 0.7, 0, 1e4) + np.random.default_rng(0).normal(0, 1e-5, len(x))
    sd = nwplot.fit(x, t, 0.01, 1e-9).sd(np.linspace(0, 1, 101))
    assert sd[90] == pytest.approx(Literal(x, t, 0.9, 0.01, 1e-9).sd, rel=1e-4)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_the_density_in_a_thin_tail(degree):
    random = np.random.default_rng(0)
    x, tail = random.random(40_000), random.random(40_000) < 0.01
    t = np.sin(3 * x) + np.where(
        tail, random.uniform(-9, 9, 40_000), random.normal(0, 0.02, 40_000)
    )
    at, grid = np.linspace(0, 1, 101), np.linspace(-8, 8, 30)
    density = nwplot.fit(x, t, 0.1, 0.02, degree).density(at, grid)[40]
    assert density == pytest.approx(Literal(x, t, 0.4, 0.1, 0.02, degree).density(grid), abs=1e-5)
