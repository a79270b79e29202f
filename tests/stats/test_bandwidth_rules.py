"""The textbook rules against R's np and against their literal criteria."""

import csv
import logging

import numpy as np
import pytest
from oracle import left_out_log_likelihood, left_out_residuals
from support import REFERENCE, columns, outside_data

import nwplot

with (REFERENCE / "np_bandwidths.csv").open() as table:
    NP_ROWS = list(csv.DictReader(table))


def wave(rows, seed=0, waves=1):
    random = np.random.default_rng(seed)
    x = random.random(rows)
    return x, np.sin(2 * np.pi * waves * x) + random.normal(0, 0.3, rows)


@pytest.mark.parametrize("row", NP_ROWS, ids=lambda r: f"{r['file']}-{r['method']}-{r['degree']}")
def test_matches_np(row):
    data = columns(outside_data(row["file"]))
    x = np.array([data[name] for name in row["x"].split()]).T
    fit = nwplot.fit(x, data[row["t"]], row["method"], degree=int(row["degree"]))
    assert fit.sigmas == pytest.approx(np.array(row["sigma"].split(), float), rel=0.01)
    if row["sigma_t"]:
        assert fit.sigma_t == pytest.approx(float(row["sigma_t"]), rel=0.01)


@pytest.mark.parametrize("degree", [0, 1])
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


def test_merging_rows_into_cells_keeps_the_minimum():
    x, t = wave(6000)
    sigma = nwplot.fit(x, t, "cv").sigma

    def error(sigma):
        total = 0
        for rows in np.split(np.arange(6000), 60):
            g = np.exp(-np.minimum(((x[rows, None] - x) / sigma) ** 2, 200) / 2)
            total += np.sum((t[rows] - (g @ t - t[rows]) / (g.sum(axis=1) - 1)) ** 2)
        return total

    assert error(sigma) < min(error(sigma * 0.98), error(sigma * 1.02))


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
        nwplot.fit(x, t).mean(1)
    assert nwplot.fit(x, t, 1.0).sd(1) > 0


def test_density_cv_and_sigma_t_are_not_misled_by_a_wide_range():
    x, t = wave(100)
    apart = nwplot.fit(np.r_[x, x + 1000], np.r_[t, -t], "density-cv")
    assert apart.sigma == pytest.approx(nwplot.fit(x, t, "density-cv").sigma, rel=0.01)
    noise = t - np.sin(2 * np.pi * x)
    steep, level = (nwplot.fit(x, b * x + noise, 0.2, degree=1).sigma_t for b in (1e5, 0))
    assert steep == pytest.approx(level, rel=0.01)
