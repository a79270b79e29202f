"""Awkward frames, on which a lazy fit must agree with the fit of the same rows in memory."""

import numpy as np
import pandas as pd
import pytest

import nwplot

ROWS = 150_000
RANDOM = np.random.RandomState(8)
U, (Z, NOISE) = RANDOM.random_sample(ROWS), RANDOM.normal(size=(2, ROWS))
WAVE = np.sin(6 * U) + 0.3 * NOISE
TIMES = pd.Timestamp("2019-06-01", tz="Europe/Berlin") + pd.to_timedelta((U * 1e8).round(), "s")

CASES = {
    "far outliers": ({"x": np.r_[1e12, -1e9, U[2:]], "t": WAVE}, {}),
    "skewed": ({"x": np.exp(3 * Z), "t": np.sin(Z) + 0.3 * NOISE}, {"sigma": 0.5}),
    "logarithms": ({"x": np.exp(3 * Z), "t": np.exp(Z + NOISE / 3)}, {"logx": True, "logt": True}),
    "steep and quiet": ({"x": U + 1e9, "t": 1e9 + 1e3 * U + NOISE}, {}),
    "zeros": ({"x": U, "t": RANDOM.poisson(5 * U) * (Z > 0)}, {}),
    "outcomes": ({"x": U, "t": np.where(WAVE > 0, "Yes", "No")}, {"sigma": 0.02}),
    "weights": (
        {"x": U, "t": np.where(Z > 2, np.nan, WAVE), "w": np.exp(Z), "n": np.arange(ROWS) % 4},
        {"sigma": 0.02, "weights": "w", "counts": "n", "breaks": 0.5},
    ),
    "groups": (
        {"x": U, "t": WAVE + (Z > 0), "g": np.where(Z > 0, "a", np.where(Z > -2, "b", None))},
        {"sigma": 0.02, "group": "g", "groups": ["b", "a"]},
    ),
    "dates": ({"x": TIMES, "t": WAVE}, {"sigma": "20d"}),
    "year": ({"x": TIMES.tz_localize(None), "t": WAVE}, {"sigma": "9d", "period": "year"}),
    "week": ({"x": TIMES.tz_localize(None), "t": WAVE}, {"sigma": "3h", "period": "week"}),
    "compass": ({"x": 900 * U, "t": WAVE}, {"sigma": 9, "period": 360}),
    "surface": ({"x": U, "z": Z, "t": WAVE}, {"sigma": [0.05, 0.5]}),
    "sparse tails": ({"x": np.exp(Z), "t": np.sin(2 * Z) + 0.3 * NOISE}, {}),
    "a step": ({"x": U, "t": (U > 0.4) + 0.1 * NOISE}, {}),
    "far clusters": ({"x": U + 1e4 * (Z > 0), "t": WAVE}, {}),
    "tiny weights": ({"x": Z, "t": np.sin(3 * Z) + NOISE, "w": 1e-200 * U}, {"weights": "w"}),
}
CASES |= {
    f"{name}, adaptive": (CASES[name][0], CASES[name][1] | {"sigma": "adaptive"})
    for name in ("outcomes", "weights", "groups", "dates", "year", "surface")
}


def check_agreement(case, make_lazy):
    columns, options = CASES[case]
    frame, x = pd.DataFrame(columns), [name for name in "xz" if name in columns]
    exact, lazy = (nwplot.fit(x, "t", data=data, **options) for data in (frame, make_lazy(frame)))
    if "group" in options:
        exact, lazy = exact["a"], lazy["a"]
    at, sd = exact.x[10:40], exact.sample.t.std()
    if exact.is_adaptive:  # also the outermost rows, where its standard error is large
        order = np.argsort(exact.sample.x[:, 0])
        at = exact.x[order[np.linspace(0, len(order) - 1, 200).astype(int)]]
    assert len(lazy.sample) < len(exact.sample)
    assert (lazy.sample.size, lazy.bounds) == (exact.sample.size, exact.bounds)
    assert lazy.x_limits == pytest.approx(exact.x_limits, rel=1e-9)
    means = [fit.sample.t_scale.forward(fit.mean(at)) for fit in (lazy, exact)]
    assert means[0] == pytest.approx(means[1], abs=1e-3 * sd, rel=0)
    if exact.is_adaptive and case != "outcomes, adaptive":
        at = exact.x[10:40]
        apart = lazy.quantile(at, [0.05, 0.95]) - exact.quantile(at, [0.05, 0.95])
        assert (np.abs(apart) <= 0.03 * exact.sd(at)[:, None]).all()


def check_refusals(make_lazy):
    for t, options, cause in [
        (np.r_[WAVE[1:], np.inf], {}, "infinite"),
        (WAVE, {"logt": True}, "no logarithm"),
        (WAVE, {"weights": "t"}, "negative"),
        (U, {"counts": "t"}, "whole number"),
        (np.full(ROWS, np.nan), {}, "no complete row"),
        ((U * 70).astype(int), {"group": "t"}, "50 groups"),
        (U.astype(str), {}, "two labels|of type"),
    ]:
        with pytest.raises(nwplot.NwplotError, match=cause):
            nwplot.fit("x", "t", data=make_lazy(pd.DataFrame({"x": U, "t": t})), **options)
