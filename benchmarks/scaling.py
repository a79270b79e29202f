"""The textbook model's cost by shape of data: `python benchmarks/scaling.py [WORD] [MOST_ROWS]`.

WORD keeps only the jobs whose name holds it.
"""

import os

from timing import ONE_THREAD, best_cpu_time

os.environ.update(ONE_THREAD)

import logging
import sys
import tracemalloc

import numpy as np

import nwplot

SHAPES = ("even", "skewed x", "no noise", "random walk", "80% zeros", "Cauchy noise")


def made_up(shape: str, rows: int, predictors: int):
    random = np.random.default_rng(0)
    x = position = random.random((rows, predictors))
    if shape == "skewed x":
        x = random.lognormal(0, 3 if predictors == 1 else 1, x.shape)
        position = np.log(x) / 6
    curve = np.sin(2 * np.pi * position[:, 0]) + position[:, 1:].sum(axis=1)
    noise = random.normal(0, 0.3, rows)
    if shape == "no noise":
        return x, curve
    if shape == "random walk":
        return x, noise.cumsum()[x[:, 0].argsort().argsort()] / np.sqrt(rows)
    if shape == "80% zeros":
        return x, np.exp(curve + noise) * (random.random(rows) < 0.2)
    return x, curve + (0.1 * random.standard_cauchy(rows) if shape == "Cauchy noise" else noise)


def density(x, t, degree):
    at, window = np.linspace(x.min(), x.max(), 200), np.quantile(t[:1000], [0.01, 0.99])
    return nwplot.fit(x, t, 0.02, degree=degree).density(at, np.linspace(*window, 200))


JOBS = {
    "mean": (1, lambda x, t: nwplot.fit(x, t, 0.02).mean(np.linspace(x.min(), x.max(), 512))),
    "σₜ and density": (1, lambda x, t: density(x, t, 0)),
    "σₜ and density, degree 1": (1, lambda x, t: density(x, t, 1)),
    "auto": (1, lambda x, t: nwplot.fit(x, t, "auto").sigma),
    "cv": (1, lambda x, t: nwplot.fit(x, t, "cv").sigma),
    "cv, two predictors": (2, lambda x, t: nwplot.fit(x, t, "cv").sigma),
}


def peak_megabytes(job, *data) -> float:
    tracemalloc.start()
    job(*data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(word: str = "", most_rows: str = "1e6") -> None:
    logging.disable()
    sizes = 10 ** np.arange(4, round(np.log10(float(most_rows))) + 1)
    print("| job | data |", *(f"{size:,} rows, ms |" for size in sizes), "MB at the most rows |")
    print("|---" * (len(sizes) + 3) + "|")
    for name, (predictors, job) in JOBS.items():
        if word not in name:
            continue
        job(*made_up("even", 100, predictors))  # imports are not the job's cost
        for shape in SHAPES[: None if predictors == 1 else 3]:
            cells = []
            for size in sizes:
                data = made_up(shape, size, predictors)
                cells.append(1e3 * best_cpu_time(lambda job=job, data=data: job(*data), 0.1)[0])
            cells.append(peak_megabytes(job, *data))
            print(f"| {name} | {shape} |", *(f"{cell:,.0f} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
