"""How often the 95% confidence bands of both models cover, also under serial noise."""

import logging

import numpy as np
from problems import bump
from troubles import serial, serial_and_loud, serial_and_white, sine

import nwplot

REPEATS = 50
CURVES = {
    "sine": sine(1),
    "bump": lambda x: x + 2 * bump(x, 0.5, 0.05),
    "line": lambda x: 2 * x,
    "3 waves": sine(3),
}
NOISES = {
    "independent": lambda random, x: random.normal(0, 0.15 + 0.35 * x),
    "AR(1) 0.7": serial(0.7),
    "AR(1) plus white": serial_and_white,
    "AR(1) with a loud stretch": serial_and_loud,
}


def coverage(curve, noise, sigma, seed):
    """Pointwise and simultaneous coverage in one sample, and how much wider the second band is.

    A point where the band is empty counts as a miss.
    """
    random = np.random.default_rng(seed)
    x = np.sort(random.beta(1.3, 2, 600))
    fit = nwplot.fit(x, CURVES[curve](x) + NOISES[noise](random, x), sigma)
    truth = CURVES[curve](at := x[3::6])
    (lower, upper), (floor, ceiling) = (fit.confidence(at, 0.95, whole) for whole in (False, True))
    return [
        np.mean((lower <= truth) & (truth <= upper)),
        np.all((floor <= truth) & (truth <= ceiling)),
        np.nanmean((ceiling - floor) / (upper - lower)),
    ]


def main():
    logging.disable()
    print(
        "| noise | adaptive, pointwise | whole | `auto`, pointwise | whole |\n" + "|---" * 5 + "|"
    )
    for noise in NOISES:
        cells = []
        for sigma in ("adaptive", "auto"):
            runs = [coverage(c, noise, sigma, seed) for c in CURVES for seed in range(REPEATS)]
            cells += [f"{share:.1%}" for share in np.mean(runs, axis=0)[:2]]
        print("|", " | ".join([noise, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
