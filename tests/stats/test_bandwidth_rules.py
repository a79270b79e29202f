"""The textbook rules against R's np and against their literal criteria."""

import csv
import logging

import numpy as np
import pytest
from oracle import Literal, corrected_aic, left_out_log_likelihood, left_out_residuals
from scipy.special import ndtr
from support import REFERENCE, SAMPLE_DATA, columns

import nwplot
from nwplot.stats.select import likelihood, search
from nwplot.stats.thinning import some_of, thinned

with (REFERENCE / "np_bandwidths.csv").open() as table:
    NP_ROWS = list(csv.DictReader(table))


def wave(rows, seed=0, waves=1):
    random = np.random.default_rng(seed)
    x = random.random(rows)
    return x, np.sin(2 * np.pi * waves * x) + random.normal(0, 0.3, rows)


@pytest.mark.parametrize("row", NP_ROWS, ids=lambda r: f"{r['file']}-{r['method']}-{r['degree']}")
def test_matches_np(row):
    data = columns(SAMPLE_DATA / row["file"])
    x = np.array([data[name] for name in row["x"].split()]).T
    fit = nwplot.fit(x, data[row["t"]], row["method"], degree=int(row["degree"]))
    # np's search has no upper bound, where ours ends at ten times the range.
    expected = np.minimum(np.array(row["sigma"].split(), float), 10 * np.ptp(x, axis=0))
    assert fit.sigmas == pytest.approx(expected, rel=0.01)
    if row["sigma_t"]:
        assert fit.sigma_t == pytest.approx(float(row["sigma_t"]), rel=0.01)


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_cv_minimises_the_literal_error_on_tied_rows(degree, weighted):
    x, t = wave(80)
    x = x.round(1) if degree == 0 else x.round(2)
    weights = np.random.default_rng(1).uniform(0.2, 3, 80) if weighted else None
    fit = nwplot.fit(x, t, "cv", degree=degree, weights=weights)

    def error(sigma):
        return np.average(left_out_residuals(x, t, sigma, degree, weights) ** 2, weights=weights)

    assert fit.diagnostics.loo_mse == pytest.approx(error(fit.sigma), rel=1e-6)
    assert error(fit.sigma) < min(error(fit.sigma * f) for f in (0.5, 0.98, 1.02, 2, 10))


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_aicc_minimises_and_draws_the_literal_criterion(degree):
    x, t = wave(60)
    fit = nwplot.fit(x, t, "aicc", degree=degree)
    here, *near = (corrected_aic(x, t, fit.sigma * f, degree) for f in (1, 0.98, 1.02))
    assert here < min(near)
    ((sigmas, values),) = fit.criterion().curves
    assert np.interp(fit.sigma, sigmas, values) == pytest.approx(here, abs=1e-4)
    assert not fit.criterion().is_error


def dense_loo_error(x, t, sigma, weights):
    total = 0
    for rows in np.array_split(np.arange(len(x)), 100):
        g = weights * np.exp(-np.minimum(((x[rows, None] - x) / sigma) ** 2, 200) / 2)
        g[np.arange(len(rows)), rows] = 0
        total += weights[rows] @ (t[rows] - g @ t / g.sum(axis=1)) ** 2
    return total / weights.sum()


def test_unequal_weights_stay_exact_where_rows_are_merged():
    x, t = wave(5001)
    weights = np.random.default_rng(1).lognormal(0, 2.5, 5001)
    fit = nwplot.fit(x, t, "cv", weights=weights)
    here, *near = (dense_loo_error(x, t, fit.sigma * f, weights) for f in (1, 0.95, 1.05))
    assert fit.diagnostics.loo_mse == pytest.approx(here, rel=1e-6)
    assert fit.diagnostics.loo_r2 == pytest.approx(1 - here / np.cov(t, aweights=weights, ddof=0))
    assert here < min(near)


def test_scoring_some_stretches_finds_the_minimum_of_all_rows():
    random = np.random.default_rng(0)
    # The crowded half of the rows is loud, so a sample that ignored weights would choose otherwise.
    x = np.sort(np.r_[random.random(60_000), 1 + random.integers(0, 4000, 60_000) / 60_000])
    t = np.sin(6000 * x) + random.normal(0, np.where(x < 1, 0.02, 1))
    fit = nwplot.fit(x, t, "cv")
    here, *near = (fit.with_bandwidth(fit.sigma * f).diagnostics.loo_mse for f in (1, 0.85, 1.15))
    assert here < min(near)


@pytest.mark.parametrize("period", [None, 1])
def test_cv_refines_only_some_quiet_rows_and_stays_near_the_minimum(period):
    random = np.random.default_rng(1)
    x = random.random(100_000)
    fit = nwplot.fit(
        x, np.sin(2 * np.pi * x) + random.normal(0, 0.001, len(x)), "cv", period=period
    )
    here, *near = (fit.with_bandwidth(fit.sigma * f).diagnostics.loo_mse for f in (1, 0.7, 1.4))
    assert here < min(near)


def test_subsamples_do_not_depend_on_numpy_s_release():
    # The first words of PCG64 with seed 0, from numpy's own test vectors.
    words = [0xA30FEBCFD9C2825F, 0x4510BDF882D9D721, 0x0A7D3DA94ECDE8B8]
    assert some_of(1002, 3).tolist() == [
        n + i for i, n in enumerate(sorted(w % 1000 for w in words))
    ]


@pytest.mark.parametrize(
    ("rule", "p", "degree", "rate"),
    [("cv", 3, 0, 7), ("cv", 3, 2, 11), ("cv-full", 2, 0, 6), ("density-cv", 1, 0, 6)],
)
def test_a_subsample_s_sigma_shrinks_at_the_asymptotic_rate(rule, p, degree, rate, monkeypatch):
    # Subsamples of the usual size would only make this slow.
    for module in (search, likelihood):
        monkeypatch.setattr(module, "thinned", lambda cloud, _: thinned(cloud, 200))
    random = np.random.default_rng(0)
    x = random.random((9000, p))
    t = np.sin(6 * x).sum(axis=1) + random.normal(0, 0.3, 9000)
    some = np.argsort(x[:, 0])[some_of(9000, 200)]
    whole, part = (nwplot.fit(x[i], t[i], rule, degree=degree) for i in (slice(None), some))
    assert whole.sigmas == pytest.approx(part.sigmas * (200 / 9000) ** (1 / rate), rel=0.02)


def test_a_subsample_s_sigma_t_shrinks_at_the_asymptotic_rate():
    x, t = wave(64_000)
    some = np.argsort(x)[some_of(len(x), 2000)]
    whole, part = (nwplot.fit(x[rows], t[rows], 0.05).sigma_t for rows in (slice(None), some))
    assert whole == pytest.approx(part / 2, rel=0.02)


def test_ties_that_differ_in_their_last_bit_are_still_ties():
    x, t = wave(6000)
    x, t = (9 * x).round() + 0.5, t.round(1)
    moved = [np.nextafter(v, np.random.default_rng(1).choice([-99, 99], len(v))) for v in (x, t)]
    fit, other = nwplot.fit(x, t, "cv"), nwplot.fit(*moved, "cv")
    assert (other.sigma, other.sigma_t) == pytest.approx((fit.sigma, fit.sigma_t), rel=1e-4)


@pytest.mark.parametrize("units", [(1e-9, 1e9), (1e18, 1, 1), (1, 1e-18, 1e18)])
def test_cv_full_follows_units_however_far_apart(units):
    random = np.random.default_rng(0)
    x = random.random((120, len(units)))
    t = np.sin(4 * (x[:, 0] - x[:, 1])) + x[:, 2:].sum(axis=1) + random.normal(0, 0.1, 120)
    plain, scaled = nwplot.fit(x, t, "cv-full"), nwplot.fit(x * units, t, "cv-full")
    assert np.array_equal(scaled.sigma, scaled.sigma.T)
    assert scaled.mean(x * units) == pytest.approx(plain.mean(x), abs=0.01)


def test_merging_rows_into_cells_keeps_the_minimum():
    x, t = wave(6000)
    sigma = nwplot.fit(x, t, "cv").sigma

    here, *near = (dense_loo_error(x, t, sigma * f, np.ones(6000)) for f in (1, 0.98, 1.02))
    assert here < min(near)


def test_cv_finds_a_wave_finer_than_its_first_cells():
    x, t = wave(80_000, waves=4096)
    assert nwplot.fit(x, t, "cv").sigma < 0.2 / 4096


def test_density_cv_and_sigma_t_maximise_the_literal_likelihood():
    x, t = wave(150)
    joint = nwplot.fit(x, t, "density-cv")
    best = left_out_log_likelihood(x, t, joint.sigma, joint.sigma_t)
    for a, b in [(0.97, 1), (1.03, 1), (1, 0.97), (1, 1.03)]:
        assert best > left_out_log_likelihood(x, t, joint.sigma * a, joint.sigma_t * b)
    assert nwplot.fit(x, t, joint.sigma).sigma_t == pytest.approx(joint.sigma_t, rel=0.01)


@pytest.mark.parametrize("degree", [1, 2])
def test_the_likelihood_moves_tied_values_along_the_polynomial(degree):
    x, t = wave(60)
    t = t.round(1)
    fit = nwplot.fit(x, t, "density-cv", degree=degree)

    def loss(sigma, sigma_t):
        rests = (np.arange(60) != n for n in range(60))
        models = (Literal(x[rest], t[rest], x[~rest], sigma, sigma_t, degree) for rest in rests)
        return -np.mean(
            [np.log(model.density([own])) for model, own in zip(models, t, strict=True)]
        )

    ((sigmas, values),) = fit.criterion().curves
    assert np.interp(fit.sigma, sigmas, values) == pytest.approx(
        loss(fit.sigma, fit.sigma_t), abs=1e-3
    )


def test_sigma_t_survives_ties_and_a_wild_value():
    x, t = wave(400)
    clean = nwplot.fit(x, t, 0.03).sigma_t

    def sigma_t(x, t):
        return nwplot.fit(x, t, 0.03).sigma_t

    assert sigma_t(np.r_[x, 0.5], np.r_[t, 1e4]) == pytest.approx(clean, rel=0.1)
    assert sigma_t(np.tile(x, 2), np.tile(t, 2)) == pytest.approx(clean, rel=0.2)
    assert sigma_t(x, np.maximum(t, 0)) > clean / 3
    assert sigma_t(x, t.round()) >= 0.5


@pytest.mark.parametrize("rule", ["auto", "cv", "aicc", "density-cv"])
@pytest.mark.parametrize("rows", [120, 7000])
def test_choices_follow_units_and_ignore_row_order(rule, rows):
    if rule == "density-cv" and rows > 120:
        rows = 2100
    x, t = wave(rows)
    x = x.round(3)
    order = np.random.default_rng(2).permutation(rows)
    fit, other = nwplot.fit(x, t, rule), nwplot.fit(x[order] * 1e6 + 5, t[order] / 1e3, rule)
    assert other.sigma == pytest.approx(fit.sigma * 1e6, rel=1e-4)
    assert other.sigma_t == pytest.approx(fit.sigma_t / 1e3, rel=1e-4)


def test_a_minimum_on_a_bound_is_reported(caplog):
    x, t = wave(60)
    with caplog.at_level(logging.INFO, "nwplot"):
        assert nwplot.fit(np.tile(x, 2), np.tile(t, 2), "cv").sigma < 0.005
    assert "lower bound" in caplog.text


@pytest.mark.parametrize("rule", ["auto", "cv"])
def test_an_irrelevant_predictor_is_smoothed_away(rule, caplog):
    x, t = wave(300, seed=3)
    other = np.random.default_rng(4).random(300) * 1e-6
    with caplog.at_level(logging.INFO, "nwplot"):
        sigma = nwplot.fit(np.c_[x, other], t, rule).sigma
    assert sigma[0] < 0.06
    assert sigma[1] > 1e-6
    assert "x2 is smoothed away" in caplog.text


def test_cv_full_follows_a_diagonal_ridge():
    random = np.random.default_rng(0)
    x, fresh = random.random((2, 400, 2)) * [1, 1e4]

    def ridge(x):
        return np.exp(-50 * (x[:, 0] - x[:, 1] / 1e4) ** 2)

    t = ridge(x) + random.normal(0, 0.1, 400)
    full, diagonal = (nwplot.fit(x, t, rule) for rule in ("cv-full", "cv"))
    assert full.sigma == pytest.approx(full.sigma.T)
    errors = [np.mean((fit.mean(fresh) - ridge(fresh)) ** 2) for fit in (full, diagonal)]
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize(
    ("x", "t", "cause"),
    [
        ([1, 1, 1], [1, 2, 3], "column x has only"),
        ([1, 2, 3], [4, 4, 4], "column t has only"),
        ([1], [2], "fewer than 3 rows"),
    ],
)
def test_a_rule_that_cannot_work_says_why(x, t, cause):
    with pytest.raises(nwplot.NwplotError, match=cause):
        nwplot.fit(x, t, "cv").mean(1)
    assert nwplot.fit(x, t, 1.0).sd(1) > 0


def test_density_cv_and_sigma_t_are_not_misled_by_a_wide_range():
    x, t = wave(100)
    apart = nwplot.fit(np.r_[x, x + 1000], np.r_[t, -t], "density-cv")
    assert apart.sigma == pytest.approx(nwplot.fit(x, t, "density-cv").sigma, rel=0.01)
    noise = t - np.sin(2 * np.pi * x)
    steep, level = (nwplot.fit(x, b * x + noise, 0.2, degree=1).sigma_t for b in (1e5, 0))
    assert steep == pytest.approx(level, rel=0.01)


def test_degrees_of_freedom_of_many_rows_follow_the_kernel_s_height():
    # On even x, each row's leverage is φ(0) / (N σ), over the kernel's share inside the range.
    x = (np.arange(8000) + 0.5) / 8000
    inside = ndtr(x / 0.03) - ndtr((x - 1) / 0.03)
    expected = np.mean(1 / inside) / (0.03 * np.sqrt(2 * np.pi))
    assert nwplot.fit(x, x, 0.03).diagnostics.degrees_of_freedom == pytest.approx(
        expected, rel=1e-3
    )
