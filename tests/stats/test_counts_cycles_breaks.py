"""The textbook model with counts, on a cycle and across breaks, against the literal formulas."""

import numpy as np
import pytest
from oracle import (
    Literal,
    corrected_aic,
    hat_matrix,
    left_out_log_likelihood,
    left_out_residuals,
    seen_from,
)

import nwplot

DOMAINS = {
    "cycle": {"period": 24},
    "breaks": {"breaks": (7, 15)},
    "cut cycle": {"period": 24, "breaks": (7,)},
}
each_domain = pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)


def hours(rows, predictors=1, seed=0):
    random = np.random.default_rng([rows, seed])
    x = random.random((rows, predictors)) * 24
    x[:3, 0] = 0, 7, 15
    t = np.cos(x[:, 0] * np.pi / 12 + 1) + x[:, 1:].sum(axis=1) / 24 + random.normal(0, 0.3, rows)
    return x.squeeze(), t, random.uniform(0.2, 3, rows)


@each_domain
@pytest.mark.parametrize(
    ("rows", "p", "sigma", "degree"),
    [(40, 1, 9, 1), (40, 1, 60, 0), (90, 1, 1.5, 2), (9000, 1, 0.7, 2), (3000, 2, 2.5, 1)],
)
def test_the_model_is_the_formula_on_the_rows_that_a_point_sees(domain, rows, p, sigma, degree):
    x, t, weights = hours(rows, p)
    first = np.r_[0, 6.999, 7, 15, 23.9, 24, np.linspace(0, 24, 200)]
    at = np.c_[first, np.full((len(first), p - 1), 11)]
    fit, grid = nwplot.fit(x, t, sigma, 0.2, degree, weights, **domain), np.linspace(-2, 2, 9)
    ours = np.c_[fit.mean(at), fit.sd(at), fit.slope(at)]
    density, support, kernel = fit.density(at, grid), fit.support(at), fit.kernel(at[:6])
    for i in range(6):
        seen, places = seen_from(at[i], x, **domain, turns=1 + int(sigma / 2.5))
        exact = Literal(places, t[seen], at[i], sigma, 0.2, degree, weights[seen])
        assert ours[i] == pytest.approx([exact.mean, exact.sd, *exact.slope], abs=1e-7)
        assert density[i] == pytest.approx(exact.density(grid), abs=1e-4)
        assert support[i] == pytest.approx(exact.support * weights[seen].mean() / weights.mean())
        assert kernel[i] == pytest.approx(np.bincount(seen, exact.k.astype(float), rows), abs=1e-9)
    assert fit.kernel(at, [5, 0, 5])[:6] == pytest.approx(kernel[:, [5, 0, 5]], abs=1e-9)


def test_a_break_holds_under_a_matrix():
    x, t, _ = hours(300, 2)
    matrix, at, right = [[3, 2], [1, 4]], [[7, 3], [8, 20]], x[:, 0] >= 7
    expected = [Literal(x[right], t[right], point, matrix, degree=1).mean for point in at]
    assert nwplot.fit(x, t, matrix, degree=1, breaks=[7]).mean(at) == pytest.approx(expected)


@each_domain
@pytest.mark.parametrize(("rows", "sigma", "degree"), [(50, 12, 0), (50, 8, 2), (400, 10, 1)])
def test_leave_one_out_drops_a_row_with_all_its_images(domain, rows, sigma, degree):
    x, t, _ = hours(rows)
    x = x.round(1) % 24
    found = nwplot.fit(x, t, sigma, degree=degree, **domain).diagnostics
    residuals = left_out_residuals(x, t, sigma, degree, **domain)
    assert found.loo_mse == pytest.approx(np.mean(residuals**2), rel=1e-6)
    trace = hat_matrix(x, sigma, degree, **domain).trace()
    assert found.degrees_of_freedom == pytest.approx(trace, rel=1e-5)


def test_a_row_far_from_the_others_is_not_predicted_by_its_own_images():
    x, t, _ = hours(400, 2)
    x[0, 1] = 500
    residuals = left_out_residuals(x, t, 3, period=24)
    found = nwplot.fit(x, t, 3, period=24).diagnostics
    assert found.loo_mse == pytest.approx(np.mean(residuals**2), rel=1e-6)


@each_domain
def test_every_rule_minimises_its_literal_criterion(domain):
    x, t, _ = hours(70)
    criteria = {
        "cv": lambda sigma, _: np.sum(left_out_residuals(x, t, sigma, **domain) ** 2),
        "aicc": lambda sigma, _: corrected_aic(x, t, sigma, **domain),
        "density-cv": lambda *both: -left_out_log_likelihood(x, t, *both, **domain),
    }
    for rule, criterion in criteria.items():
        fit = nwplot.fit(x, t, rule, **domain)
        here, *near = (criterion(fit.sigma * f, fit.sigma_t) for f in (1, 0.97, 1.03))
        assert here < min(near), rule


@pytest.mark.parametrize("domain", [{}, {"period": 24}])
def test_cells_do_not_reach_across_a_break(domain):
    x, t, _ = hours(20_000)
    jump = 1e4 * (x >= 7.001) * (x < 15)
    plain, stepped = (nwplot.fit(x, v, "cv", breaks=(7.001, 15), **domain) for v in (t, t + jump))
    assert stepped.sigma == pytest.approx(plain.sigma, rel=0.01)


@pytest.mark.parametrize(
    ("rule", "points", "p", "most", "degree", "weighted"),
    [
        ("cv", 60, 1, 5, 1, True),
        ("cv", 3000, 1, 9, 0, False),
        ("aicc", 60, 1, 5, 2, False),
        ("density-cv", 80, 1, 3, 0, True),
        ("cv", 100, 2, 90, 0, False),
        (3.0, 300, 3, 150, 1, True),
    ],
)
def test_counts_give_what_repeated_rows_give(rule, points, p, most, degree, weighted):
    x, t, weights = hours(points, p)
    counts, at = np.random.default_rng(1).integers(1, most, points), x[:9]
    rows = np.repeat(np.arange(points), counts)

    def results(rows, **options):
        w = weights[rows] if weighted else None
        fit = nwplot.fit(x[rows], t[rows], rule, degree=degree, weights=w, **options)
        return np.r_[fit.sigmas, fit.sigma_t, fit.diagnostics, fit.sd(at), fit.support(at)]

    assert results(slice(None), counts=counts) == pytest.approx(results(rows), rel=1e-3)


def test_counts_are_never_repeated_in_memory():
    x, t, _ = hours(200)
    fit = nwplot.fit(x.round(), t, "cv", counts=np.full(200, 10**11))
    assert fit.mean(7) == pytest.approx(t[x.round() == 7].mean(), abs=1e-4)
    assert fit.support(7) == pytest.approx(1e11 * np.sum(x.round() == 7), rel=1e-4)
    assert 0 < fit.sigma_t < t.std()
