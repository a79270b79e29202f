"""Differences and jumps, against separate fits of each part."""

import numpy as np
import pytest
from oracle import Literal

import nwplot

RANDOM = np.random.RandomState(3)
X = RANDOM.uniform(1, 9, 600)
NOISE = RANDOM.normal(0, 0.2, 600)
IS_B = np.arange(600) % 2 == 1


def two_groups(sigma, **options):
    t = 5 + np.sin(X) + IS_B + NOISE
    return t, nwplot.fit(X + IS_B, t, sigma, group=np.where(IS_B, "b", "a"), **options)


def test_a_difference_is_that_of_the_means_where_both_have_data():
    t, fits = two_groups(0.3)
    difference = nwplot.difference(fits["b"], fits["a"])
    exact = Literal(X[IS_B] + 1, t[IS_B], 5, 0.3).mean - Literal(X[~IS_B], t[~IS_B], 5, 0.3).mean
    assert difference.mean([1.5, 5, 9.5]) == pytest.approx([np.nan, exact, np.nan], nan_ok=True)
    assert difference.x_limits.tolist() == [[X[IS_B].min() + 1, X[~IS_B].max()]]
    assert difference.se(5) == pytest.approx(np.hypot(fits["a"].se(5), fits["b"].se(5)))


@pytest.mark.parametrize("options", [{}, {"logx": True, "logt": True}])
@pytest.mark.parametrize("sigma", ["adaptive", "auto"])
def test_the_band_of_a_difference_holds_the_truth(sigma, options):
    difference = nwplot.difference(*two_groups(sigma, **options)[1].pair("b", "a"))
    (at,) = difference.grid(30)
    lower, upper = difference.confidence(at, simultaneous=True)
    truth = np.sin(at - 1) + 1 - np.sin(at)
    assert ((lower < truth) & (truth < upper)).all()
    half_width = np.diff(difference.confidence(at), axis=0)[0] / 2
    assert np.median(half_width / difference.se(at)) == pytest.approx(2.05, abs=0.12)
    assert (upper - lower > 2.5 * half_width).all()


@pytest.mark.parametrize("sigma", ["adaptive", 0.6])
@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"breaks": [7, 4]}, [2, 0]),
        ({"breaks": "4", "logx": True, "logt": True}, [2]),
        ({"breaks": [0, 4], "period": 8}, [-2, 2]),
    ],
)
def test_jumps_are_in_the_units_of_the_data(sigma, options, sizes):
    x = X % 8 if "period" in options else X
    fit = nwplot.fit(x, 5 + 2 * (x >= 4) + NOISE, sigma, **options)
    assert [jump.at for jump in fit.jumps()] == sorted(np.array(options["breaks"], float, ndmin=1))
    for jump, size in zip(fit.jumps(0.999), sizes, strict=True):
        assert size - 0.8 < jump.lower < size < jump.upper < size + 0.8
    jump = fit.jumps()[0]
    assert (jump.upper - jump.lower) / 2 / jump.se == pytest.approx(2.1, abs=0.15)
    assert fit.mean([3.999, 4]) == pytest.approx([5, 7], abs=0.2)


def test_a_jump_between_curved_sides_is_covered():
    covered = []
    for seed in range(150):
        random = np.random.default_rng(seed)
        x = random.random(100)
        t = np.sin(2 * np.pi * x) + (x >= 0.35) + random.normal(0, 0.3, 100)
        (jump,) = nwplot.fit(x, t, breaks=0.35).jumps()
        covered.append(jump.lower < 1 < jump.upper)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.04)  # two standard errors


def test_groups_of_one_curve_are_smoothed_alike():
    t, group = np.sin(X) + 3 * NOISE, np.arange(600) % 6
    together = [fit.sigma for fit in nwplot.fit(X, t, group=group).values()]
    apart = [nwplot.fit(X[group == each], t[group == each]).sigma for each in range(6)]
    assert np.log(together).std() < np.log(apart).std()


def test_groups_that_share_no_range_have_no_difference():
    fits = nwplot.fit(X, NOISE, 1, group=X > 5)
    with pytest.raises(nwplot.NwplotError, match="share no range"):
        nwplot.difference(*fits.values())
