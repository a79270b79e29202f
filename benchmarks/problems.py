"""Simulated regression problems with a known truth, in a half for tuning and a half to report."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

TAU = 2 * np.pi


def bump(x, centre, width):
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


CURVES = {
    "tuning": {
        "line": lambda x: 2 * x,
        "saturating": lambda x: 1 - np.exp(-6 * x),
        "saturating, steep": lambda x: np.log(x + 0.02),
        "sigmoid": lambda x: expit(14 * (x - 0.45)),
        "wave": lambda x: np.sin(TAU * x),
        "waves": lambda x: np.sin(3.5 * TAU * x + 1),
        "peak": lambda x: x + 2 * bump(x, 0.4, 0.035),
        "chirp": lambda x: np.sin(4 * TAU * x**2),
        "kink": lambda x: np.abs(x - 0.4),
    },
    "report": {
        "line": lambda x: 1 - x,
        "saturating": lambda x: x / (x + 0.12),
        "saturating, steep": lambda x: np.sqrt(x),
        "sigmoid": lambda x: np.tanh(10 * (x - 0.35)),
        "wave": lambda x: np.cos(1.3 * TAU * x) + x,
        "waves": lambda x: np.sin(2.5 * TAU * x) * (1.5 - x),
        "peak": lambda x: np.sin(3 * x) + 1.5 / (1 + ((x - 0.3) / 0.03) ** 2),
        "chirp": lambda x: np.sin(1.6 * TAU / (x + 0.35)),
        "kink": lambda x: np.maximum(x - 0.3, 0) - 1.5 * np.maximum(x - 0.7, 0),
    },
}
SURFACES = {
    "tuning": {
        "plane": lambda a, b: a - b,
        "wave and slope": lambda a, b: np.sin(TAU * a) + b,
        "hill": lambda a, b: bump(a, 0.4, 0.15) * bump(b, 0.5, 0.2),
        "saddle": lambda a, b: np.sin(4 * a) * np.cos(5 * b),
        "cliff": lambda a, b: expit(12 * (a + b - 0.9)),
    },
    "report": {
        "bowl": lambda a, b: (a - 0.4) ** 2 + a * b,
        "one matters": lambda a, b: np.cos(1.5 * TAU * b),
        "two hills": lambda a, b: (
            bump(a, 0.3, 0.2) * bump(b, 0.3, 0.25) + 0.7 * bump(a, 0.7, 0.12) * bump(b, 0.7, 0.15)
        ),
        "saturating": lambda a, b: a / (a + 0.2) * (1 + b),
        "ridge": lambda a, b: bump(a - b, 0, 0.25),
    },
}
DESIGNS = {
    "even": lambda random, size: random.random(size),
    "bell": lambda random, size: random.beta(4, 4, size),
    "skewed": lambda random, size: random.beta(1.1, 4, size),
}
OTHER_NOISES = {
    "binary": lambda random, mean: 1.0 * (random.random(len(mean)) < mean),
    "counts": lambda random, mean: 1.0 * random.poisson(mean),
    "lognormal": lambda random, mean: mean * random.lognormal(-0.32, 0.8, len(mean)),
    "mostly zeros": lambda random, mean: (
        random.exponential(4 * mean) * (random.random(len(mean)) < 0.25)
    ),
}
SEEDS = {"tuning": 1, "report": 2}


class Problem(NamedTuple):
    tags: tuple  # the truth's name, the design, the noise and the number of rows
    x: np.ndarray  # (N, p)
    t: np.ndarray
    truth: Callable
    at: np.ndarray  # where errors are measured: points spread as the rows are


def _problem(random, tags, truth, predictors):
    _, design, noise, rows = tags
    x = DESIGNS[design](random, (rows, predictors))
    mean = truth(*x.T)
    sd = mean.std() * random.choice([0.2, 0.4, 0.8])
    sd *= 0.3 + 1.7 * x[:, 0] / x[:, 0].max() if noise == "growing" else 1
    t = OTHER_NOISES[noise](random, mean) if noise in OTHER_NOISES else random.normal(mean, sd)
    if predictors == 1:
        at = np.quantile(x, np.linspace(0.005, 0.995, 100), axis=0)
    else:
        at = DESIGNS[design](random, (200, predictors))
    return Problem(tags, x, t, truth, at)


def _all(half, truths, predictors, sizes, repeats, noises=("constant", "growing")):
    random = np.random.default_rng(SEEDS[half])
    return [
        _problem(random, tags, truths[tags[0]], predictors)
        for tags in list(product(truths, DESIGNS, noises, sizes)) * repeats
    ]


def curves(half, repeats=1):
    return _all(half, CURVES[half], 1, (50, 200, 1000, 5000), repeats)


def surfaces(half, repeats=1):
    return _all(half, SURFACES[half], 2, (200, 1500), repeats)


def _rescaled(half, link, low, high):
    def truth(curve):
        heights = curve(np.linspace(0, 1, 200))
        return lambda x: link(low + (high - low) * (curve(x) - heights.min()) / np.ptp(heights))

    return {name: truth(curve) for name, curve in CURVES[half].items()}


def probabilities(half, repeats=1):
    return _all(half, _rescaled(half, expit, -2.5, 1.5), 1, (200, 1000, 5000), repeats, ["binary"])


def skewed(half, repeats=1):
    noises = ("counts", "lognormal", "mostly zeros")
    return _all(half, _rescaled(half, np.positive, 0.5, 4), 1, (200, 2000), repeats, noises)
