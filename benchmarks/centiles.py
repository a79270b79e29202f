"""Centiles beside quantreg's, the tails of the prediction band, and the number of modes.

python benchmarks/centiles.py [centiles] [tails] [coverage] [modes] [--tuning]

Constants are chosen on the tuning problems. Reported figures come from the others, which have
other curves, noise and seeds. For the tails and the modes, only the seeds differ.
"""

import os

from timing import ONE_THREAD

os.environ.update(ONE_THREAD)

import logging
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import signal, stats

import nwplot

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
MODELS = ("adaptive", "auto")


class Problem(NamedTuple):
    law: Callable  # from x to the scipy distribution of t
    x_shape: tuple[float, float] = (1, 1)  # of a beta distribution

    def sample(self, rows: int, seed: int):
        random = np.random.default_rng([seed, rows])
        x = random.beta(*self.x_shape, rows)
        return x, self.law(x).rvs(random_state=random).astype(float)


def wave(x, turns=1.0):
    return np.sin(2 * np.pi * turns * x)


def step(x, at, width):
    return 1 / (1 + np.exp((at - x) / width))


def skewed(shape, mean, sd):
    """A gamma distribution with this mean and sd; its skewness is 2/√shape."""
    return stats.gamma(shape, mean - sd * np.sqrt(shape), sd / np.sqrt(shape))


TUNING = {
    "fan on a line": Problem(lambda x: stats.norm(2 * x, 0.1 + x)),
    "fan on a wave": Problem(lambda x: stats.norm(wave(x), 0.1 + 0.5 * x)),
    "steep step": Problem(lambda x: stats.norm(10 * step(x, 0.5, 0.04), 0.3)),
    "steep growth": Problem(lambda x: stats.norm(np.exp(4 * x) - 5, 0.5), (1.5, 2.5)),
    "quiet, then loud": Problem(lambda x: stats.norm(wave(x), 0.05 + 0.6 * step(x, 0.5, 0.02))),
    "quiet, abruptly loud": Problem(lambda x: stats.norm(x, np.where(x < 0.4, 0.1, 1))),
    "skew that turns": Problem(lambda x: stats.skewnorm(12 * (x - 0.5), wave(x, 0.5), 0.5)),
    "skew that fades": Problem(lambda x: skewed(1 + 10 * x, wave(x), 0.4)),
    "positive, skew fades": Problem(lambda x: stats.gamma(1 + 8 * x)),
    "positive, skew grows": Problem(lambda x: stats.lognorm(0.2 + 0.7 * x, 0, 2 + wave(x))),
    "Student 3 on a wave": Problem(lambda x: stats.t(3, wave(x), 0.3)),
    "Student 2 on a line": Problem(lambda x: stats.t(2, x, 0.3)),
}
REPORTED = {
    "fan on a root": Problem(lambda x: stats.norm(3 * np.sqrt(x), 0.15 + 0.8 * x), (1.3, 2)),
    "closing fan": Problem(lambda x: stats.norm(4 * (x - 0.4) ** 2, np.exp(-2.5 * x))),
    "steep decay": Problem(lambda x: stats.norm(20 * np.exp(-7 * x), 0.4)),
    "steep waves": Problem(lambda x: stats.norm(5 * wave(x, 2), 0.4)),
    "quiet, then loud": Problem(
        lambda x: stats.norm(-wave(x, 1.5) * step(x, 0.3, 0.03), 0.04 + 0.4 * step(x, 0.3, 0.03))
    ),
    "loud in the middle": Problem(
        lambda x: stats.norm(np.cos(3 * x), 0.1 + 0.7 * np.exp(-(((x - 0.6) / 0.15) ** 2)))
    ),
    "skew that turns": Problem(lambda x: stats.pearson3(1.5 - 3 * x, np.cos(4 * x), 0.3)),
    "skew that grows": Problem(lambda x: stats.weibull_min(4 - 2.8 * x, 0, 1 + 2 * x**2)),
    "Student 2.5 on a peak": Problem(lambda x: stats.t(2.5, np.exp(-30 * (x - 0.5) ** 2), 0.2)),
    "Student 4, widening": Problem(lambda x: stats.t(4, np.log(0.1 + x), 0.2 + 0.3 * x), (2, 2)),
}
TAILS = {
    "lognormal": Problem(lambda x: stats.lognorm(0.3 + 0.7 * x, 0, np.exp(2 * x))),
    "skew that turns": Problem(lambda x: stats.pearson3(4 * x - 2, wave(x), 0.2 + x)),
    "Poisson, mean 7 to 55": Problem(lambda x: stats.poisson(np.exp(2 + 2 * x))),
    "counts, many zeros": Problem(lambda x: stats.nbinom(1.5, 1 / (2 + 12 * x**2))),
    "Student 2": Problem(lambda x: stats.t(2, wave(x), 0.1 + x), (1.2, 3)),
    "Cauchy": Problem(lambda x: stats.cauchy(wave(x), 0.3)),
}


def table(title: str, header: list[str], rows) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def quantreg(samples) -> list[np.ndarray]:
    """Per sample, the centiles at its own x, as (levels, rows)."""
    with tempfile.TemporaryDirectory() as folder:
        for number, sample in enumerate(samples):
            np.array(sample).tofile(Path(folder, str(number)))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        files = (Path(folder, f"{number}.centiles") for number in range(len(samples)))
        return [np.fromfile(file).reshape(len(LEVELS), -1) for file in files]


def miss(problem: Problem, x, curves) -> float:
    """How far the true share below each curve is from its level, on average over the rows."""
    return np.abs(problem.law(x).cdf(curves) - LEVELS[:, None]).mean()


def centiles(problems: dict[str, Problem], seed: int) -> None:
    ratios = {}
    for rows, repeats in ((200, 20), (2000, 5)):
        repeated = [problem for problem in problems.values() for _ in range(repeats)]
        cases = [(p, p.sample(rows, own)) for own, p in enumerate(repeated, seed)]
        peers = quantreg([sample for _, sample in cases])
        misses = [
            (miss(p, x, nwplot.fit(x, t).quantile(x, LEVELS).T), miss(p, x, peer))
            for (p, (x, t)), peer in zip(cases, peers, strict=True)
        ]
        ours, theirs = np.reshape(misses, (len(problems), repeats, 2)).mean(axis=1).T
        ratios[f"{rows} rows"] = ours / theirs
    cells = np.array(list(ratios.values())).T
    summary = [np.exp(np.log(cells).mean(axis=0)), cells.max(axis=0)]
    lines = zip([*problems, "geometric mean", "worst"], [*cells, *summary], strict=True)
    table(
        "The centiles' miss ÷ quantreg's",
        ["problem", *ratios],
        ([name, *(f"{ratio:.2f}" for ratio in line)] for name, line in lines),
    )


def left_out(problem: Problem, fit, x) -> np.ndarray:
    """The true shares below and above the 95% prediction band at each x."""
    lower, upper = fit.prediction(x)
    return np.array([problem.law(x).cdf(np.nextafter(lower, -np.inf)), problem.law(x).sf(upper)])


def tails(_: dict[str, Problem], seed: int) -> None:
    def cells(problem: Problem):
        x, t = problem.sample(10_000, seed)
        for model in MODELS:
            shares = left_out(problem, nwplot.fit(x, t, model), np.sort(x)[::10])
            for side in np.nanmean(shares.reshape(2, 5, -1), axis=2):
                yield f"{side.min():.1%} to {side.max():.1%}"

    table(
        "Left out by the 95% prediction band in each fifth of x, at 10,000 rows",
        ["problem", *(f"{model}, {side}" for model in MODELS for side in ("below", "above"))],
        ([name, *cells(problem)] for name, problem in TAILS.items()),
    )


def coverage(problems: dict[str, Problem], seed: int) -> None:
    def covered(problem: Problem, model: str, rows: int, rho: float, seed: int) -> float:
        random = np.random.default_rng([seed, rows])
        x = np.sort(random.beta(*problem.x_shape, rows))
        shocks = random.normal(0, np.sqrt(1 - rho**2), rows + 100)
        noise = signal.lfilter([1], [1, -rho], shocks)[100:]
        t = problem.law(x).ppf(stats.norm.cdf(noise))
        new_x = random.beta(*problem.x_shape, 300)
        return 1 - np.nanmean(left_out(problem, nwplot.fit(x, t, model), new_x).sum(axis=0))

    def cells(rows: int, rho: float, repeats: int):
        for model in MODELS:
            shares = [
                np.mean(
                    [covered(problem, model, rows, rho, seed + 50 * n + r) for r in range(repeats)]
                )
                for n, problem in enumerate(problems.values())
            ]
            yield f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})"

    cases = ((100, 0, 16), (300, 0, 8), (2000, 0, 2), (600, 0.7, 8))
    table(
        "Covered by the 95% prediction band: the mean over the problems, and their range",
        ["rows", "AR(1)", *MODELS],
        ([rows, rho, *cells(rows, rho, repeats)] for rows, rho, repeats in cases),
    )


def modes(_: dict[str, Problem], seed: int) -> None:
    def cells(rows: int):
        random = np.random.default_rng([seed, rows])
        x, noise = random.random(rows), random.normal(0, 0.25, rows)
        fork = random.choice([-1, 1], rows) * np.maximum(x - 0.3, 0) * 4 + noise
        for t, low, high, right in (
            (fork, 0.02, 0.27, 1),
            (fork, 0.5, 0.98, 2),
            (wave(x) + noise, 0, 1, 1),
            (random.gamma(2, 1 + x), 0, 1, 1),
            (np.round(wave(x) + noise, 1), 0, 1, 1),
        ):
            found = nwplot.fit(x, t).modes(np.linspace(low, high, 50))
            yield f"{np.mean([len(peaks) == right for peaks in found]):.0%}"

    table(
        "The share of x with the right number of modes",
        ["rows", "before a fork", "after it", "normal", "gamma", "rounded"],
        ([f"{rows:,}", *cells(rows)] for rows in (300, 3000, 30_000, 300_000)),
    )


def main() -> None:
    logging.disable()
    problems, seed = (TUNING, 0) if "--tuning" in sys.argv else (REPORTED, 1000)
    parts = (centiles, tails, coverage, modes)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(problems, seed)


if __name__ == "__main__":
    main()
