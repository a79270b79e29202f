"""The reduction of a lazy frame. tests/engines has the other engines."""

import numpy as np
import polars as pl
import pytest
from lazy_cases import CASES, check_agreement, check_refusals
from scipy.stats import norm

import nwplot


def lazy(frame):
    return pl.from_pandas(frame).lazy()


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_the_rows_in_memory(case):
    check_agreement(case, lazy)


def test_bad_rows_are_refused():
    check_refusals(lazy)


def test_the_table_keeps_the_mean_and_variance_at_each_x():
    random = np.random.RandomState(0)
    x, t = random.randint(0, 5, 200_000), random.exponential(size=200_000)
    sample = nwplot.fit("x", "t", data=pl.LazyFrame({"x": x, "t": t})).sample
    assert len(sample) < 3000
    for value in range(5):
        here = sample.x[:, 0] == value
        rows = sample.t[here].repeat(sample.counts[here].astype(int))
        assert rows.mean() == pytest.approx(t[x == value].mean(), rel=1e-10)
        assert rows.var() == pytest.approx(t[x == value].var(), rel=1e-5)


@pytest.mark.parametrize("labels", [False, True])
def test_the_table_keeps_the_weights_sum_and_their_sum_of_squares(labels):
    """The second sets how much the rows say, and so the width of the confidence band."""
    random = np.random.RandomState(0)
    x, t, w = random.randint(0, 5, 200_000), *random.lognormal(size=(2, 200_000))
    frame = pl.LazyFrame({"x": x, "t": np.where(t > 1, "Yes", "No") if labels else t, "w": w})
    sample = nwplot.fit("x", "t", weights="w", data=frame).sample
    weights = sample.weights.repeat(sample.counts.astype(int))
    assert len(sample) < 10_000
    assert weights.std() / weights.mean() == pytest.approx(w.std() / w.mean(), rel=1e-8)


def test_the_density_on_a_tied_x_is_no_comb():
    random = np.random.RandomState(0)
    x, noise = random.randint(0, 12, 300_000), random.normal(size=300_000)
    fit, z = nwplot.fit("x", "t", data=pl.LazyFrame({"x": x, "t": x + noise})), np.linspace(-2, 2)
    assert fit.density([5], 5 + z)[0] == pytest.approx(norm.pdf(z), rel=0.1)


def test_groups_keep_their_order_and_whole_numbers_stay_whole():
    random, order = np.random.RandomState(0), ["low", "mid", "high"]
    columns = {"x": random.random_sample(150_000), "t": 1.0 * random.poisson(30, 150_000)}
    frame = pl.LazyFrame(columns | {"g": pl.Series(order[::-1] * 50_000, dtype=pl.Enum(order))})
    fits = nwplot.fit("x", "t", group="g", data=frame)
    assert list(fits) == order
    assert np.ravel(fits["low"].prediction([0.5])).tolist() == [20, 41]  # Poisson's own
