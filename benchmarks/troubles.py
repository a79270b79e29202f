"""The default and `auto` beside the best fixed σ, on data that trouble a choice of bandwidth."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from problems import TAU, bump
from scipy.signal import lfilter

import nwplot


def ar1(random, rows, rho):
    """Of variance 1 from the first row on."""
    shocks = random.normal(size=rows)
    return lfilter([1], [1, -rho], np.r_[shocks[0], np.sqrt(1 - rho**2) * shocks[1:]])


def sine(waves):
    return lambda x: np.sin(TAU * waves * x)


def white(sd):
    return lambda random, x: random.normal(0, sd, len(x))


def serial(rho, sd=0.3):
    return lambda random, x: sd * ar1(random, len(x), rho)


def serial_and_white(random, x):
    return 0.25 * ar1(random, len(x), 0.85) + random.normal(0, 0.25, len(x))


def serial_and_loud(random, x):
    return np.where((x > 0.55) & (x < 0.75), 0.8, 0.2) * ar1(random, len(x), 0.7)


def shared_by_ties(random, x):
    tie = np.unique(x, return_inverse=True)[1]
    return random.normal(0, 0.25, tie.max() + 1)[tie] + random.normal(0, 0.2, len(x))


def even(rows):
    return lambda random: np.linspace(0, 1, rows)


def uneven(rows):
    return lambda random: np.sort(random.random(rows))


class Trouble(NamedTuple):
    curve: Callable
    design: Callable
    noise: Callable
    damage: Callable = lambda random, x, t: (x, t)  # what else is in the file

    def sample(self, seed):
        """The rows on which errors are measured, and those given to the fit."""
        random = np.random.default_rng(seed)
        x = self.design(random)
        t = self.curve(x) + self.noise(random, x)
        return (x, t), self.damage(random, x, t)

    def error(self, x, fit):
        return float(np.mean((fit.mean(x) - self.curve(x)) ** 2))

    def least_error(self, x, t, degree):
        sigmas = np.geomspace(0.001, 0.3, 25)
        return min(self.error(x, nwplot.fit(x, t, sigma, degree=degree)) for sigma in sigmas)

    def ratio(self, seed, sigma, degree=1):
        """The error against the true curve, over that of the best fixed σ at this degree."""
        (x, t), given = self.sample(seed)
        if sigma == "adaptive":
            fit = nwplot.fit(*given)
        else:  # judged on the undamaged rows, since no one σ can undo a wild t in the fit itself
            fit = nwplot.fit(x, t, nwplot.fit(*given, sigma, degree=degree).sigma, degree=degree)
        return self.error(x, fit) / self.least_error(x, t, degree)


def _plain(damage):
    return Trouble(sine(1), uneven(500), white(0.3), damage)


TROUBLES = {
    "sine, 100 rows": Trouble(sine(1), uneven(100), white(0.3)),
    "bump": Trouble(lambda x: x + 2 * bump(x, 0.5, 0.05), uneven(500), white(0.3)),
    "25 waves": Trouble(sine(25), uneven(500), white(0.3)),
    "10 waves, much noise": Trouble(sine(10), even(500), white(1.0)),
    "12 waves, uneven x": Trouble(sine(12), uneven(300), white(0.6)),
    "Doppler": Trouble(
        lambda x: 3 * np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)), even(500), white(0.1)
    ),
    "12 steps": Trouble(lambda x: np.floor(12 * x) * 7 % 5 / 2, even(500), white(0.1)),
    "8 years of months": Trouble(sine(8), even(96), white(0.27)),
    "seasons of 15 rows": Trouble(lambda x: x + sine(20)(x), even(300), white(0.5)),
    "seasons of two shapes": Trouble(
        lambda x: 2 * x**2 + np.abs(sine(6)(x)) ** 3 * (1 + x), even(240), white(0.2)
    ),
    "drifting waves": Trouble(lambda x: sine(15)(x + 0.3 * x**2), uneven(600), white(0.4)),
    "duplicated rows": _plain(lambda random, x, t: (np.tile(x, 2), np.tile(t, 2))),
    "a third duplicated": _plain(lambda random, x, t: (np.r_[x, x[::3]], np.r_[t, t[::3]])),
    "one wild t": _plain(lambda random, x, t: (np.r_[x, random.random()], np.r_[t, 100])),
    "stray far points": _plain(lambda random, x, t: (np.r_[x, 40, 300, 1e3], np.r_[t, 3, -5, 9])),
    "errors shared by ties": Trouble(
        sine(1), lambda random: np.linspace(0, 1, 60).repeat(10), shared_by_ties
    ),
    "heavy tails": Trouble(
        sine(1), uneven(500), lambda random, x: 0.2 * random.standard_t(3, len(x))
    ),
    "AR(1) 0.3": Trouble(sine(1), even(500), serial(0.3)),
    "AR(1) 0.6": Trouble(sine(1), even(500), serial(0.6)),
    "AR(1) 0.9": Trouble(sine(1), even(500), serial(0.9)),
    "AR(1) 0.8, uneven x": Trouble(sine(1), uneven(500), serial(0.8)),
    "AR(1) 0.7, 4 waves": Trouble(sine(4), even(500), serial(0.7)),
    "AR(1) 0.7, 150 rows": Trouble(sine(1), even(150), serial(0.7)),
    "running mean of noise": Trouble(
        sine(1.5), even(600), lambda random, x: np.convolve(white(0.1)(random, x), [1] * 10, "same")
    ),
    "AR(1) plus white noise": Trouble(sine(1), even(600), serial_and_white),
    "AR(1) with a loud stretch": Trouble(sine(1), even(600), serial_and_loud),
}


def main():
    logging.disable()
    rules = ("adaptive", "auto", "cv")
    print("| data | adaptive | `auto` | `cv` |\n|---|---|---|---|")
    for name, trouble in TROUBLES.items():
        ratios = [[trouble.ratio(seed, rule) for seed in range(21)] for rule in rules]
        cells = (f"{np.median(each):.2f} ({max(each):.1f})" for each in ratios)
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
