"""Time and memory from 10 to 1e7 rows, and the most that ten times the rows cost."""

import os

from timing import ONE_THREAD, best_cpu_time

os.environ.update(ONE_THREAD)

import logging
from functools import partial

import numpy as np
from reading import peak_megabytes

import nwplot

SIZES = np.round(np.geomspace(10, 1e7, 13)).astype(int)
AT, T = np.linspace(0, 1, 512), np.linspace(-2, 2, 200)
JOBS = {
    "mean": lambda x, t: nwplot.fit(x, t, 0.02).mean(AT),
    "density": lambda x, t: nwplot.fit(x, t, 0.02, 0.1).density(AT, T),
    "cv": lambda x, t: nwplot.fit(x, t, "cv").sigma,
    "auto": lambda x, t: nwplot.fit(x, t).sigma,
}


def main() -> None:
    logging.disable()
    random = np.random.default_rng(0)
    x = random.random(SIZES[-1])
    t = np.sin(2 * np.pi * x) + random.normal(0, 0.3, len(x))
    print("| rows |", *(f"{size:.0e} |" for size in SIZES), "worst for 10× the rows |")
    for name, job in JOBS.items():
        runs = [partial(job, x[:size], t[:size]) for size in SIZES]
        times = np.array([1e3 * best_cpu_time(run, 4)[0] for run in runs])
        for unit, costs in (("ms", times), ("MB", np.array(list(map(peak_megabytes, runs))))):
            worst = (costs[2:] / costs[:-2]).max()
            print(f"| {name}, {unit} |", *(f"{cost:.3g} |" for cost in costs), f"{worst:.1f}× |")


if __name__ == "__main__":
    main()
