"""Every feature on every shape of data, as ratios of time and memory to those on even data.

    python benchmarks/every_path.py [ROWS...] [--only WORD...] [--shapes NAME...]

By default it takes a few commands and Python calls of each model at 1e5 rows. `--only` picks the
paths whose names hold one of the words (such as `period`), and `--only ""` takes them all.
Commands are measured in wall time and peak memory, Python calls in CPU time and peak allocation.
A path that fails counts as infinite.
"""

import os

from timing import ONE_THREAD, Process, best_cpu_time, run_process

os.environ.update(ONE_THREAD)

import argparse
import io
import itertools
import logging
import math
import subprocess
import sys
import tempfile
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from multiprocessing import get_context

SHAPES = ("even", "skewed", "noise-free", "zero-inflated", "random-walk", "heavy-tailed")
COMMANDS = [
    "plot -x x -t t",
    "surface -x x u -t t",
    "bandwidth -x x -t t",
    "plot -x x -t t --sigma auto --degree 1 --hdr 0.9 --band ci",
    "plot -x tied -t t",
    "plot -x date -t t",
    "plot -x date -t t --period year",
    "plot -x x -t positive --logx --logt",
    "plot -x x -t outcome",
    "plot -x x -t t --weights w",
    "plot -x x -t t --counts n",
    "plot -x x -t t --group g --facet",
    "plot -x x -t t --group g --difference a b --band simultaneous",
    "plot -x x -t t --break 0.5",
    "plot -x x -t t --smooth 0.5 --band simultaneous",
    "plot -x x -t t --quantiles 0.1 0.9 --hdr 0.9 --modes",
    "plot -x x -t t --sigma auto --degree 2",
    "plot -x x -t t --style book -o plot.pdf",
    "plot -x x -t t --check baseline.png --update",
    "fig -x x -t t",
    "fig -x x -t t --sweep 0.01 0.3",
    "surface -x x u -t t --sigma auto --view contour",
    "surface -x x u v -t t",
    "fit -x x -t t --slope --band prediction ci --density 0 --quantiles 0.5",
    "fit -x x -t t --at data",
    "fit -x x -t t --break 0.5 --jumps",
    "fit -x x u -t t --sigma-matrix 0.1,0.02 0.02,0.1",
    "bandwidth -x x -t t --sigma cv aicc -o curve.png",
    "bandwidth -x x -t t --sigma density-cv",
    "bandwidth -x x u -t t --sigma cv-full",
]
# Expressions, with `fit` for a new fit of t on x, and `at` for 200 of its quantiles.
CALLS = [
    "fit().mean(at)",
    "fit().prediction(at)",
    "fit().confidence(at, simultaneous=True)",
    "fit(sigma='auto').mean(at)",
    "fit(sigma='cv').sigma_t",
    "fit(sigma=0.05, sigma_t=0.1).density(at, at)",
    "fit().slope(at)",
    "fit().density(at, at)",
    "fit().quantile(at, [0.1, 0.9])",
    "fit().hdr(at, 0.9)",
    "fit().modes(at)",
    "fit(counts='n').mean(at)",
    "fit(logx=True).mean(at)",
    "fit(period=1).mean(at)",
    "fit(breaks=0.5).jumps()",
    "fit(['x', 'u']).mean(np.c_[at, at])",
    "nwplot.difference(*fit(group='g', groups=['a', 'b']).values()).confidence(at)",
    "fit(sigma='auto').prediction(at)",
    "fit(sigma=0.02, degree=1).quantile(at, [0.1, 0.9])",
    "nwplot.plot(fit()).savefig(io.BytesIO())",
]
BASIC = COMMANDS[:4] + CALLS[:6]


@lru_cache(1)
def table(shape: str, rows: int) -> dict:
    import numpy as np

    random = np.random.default_rng(1)
    rank, u, v = random.random((3, rows))
    x, noise = rank, random.normal(0, 0.3, rows)
    if shape == "skewed":
        x, u, v = (
            np.sort(random.lognormal(0, sd, rows))[r.argsort().argsort()]
            for sd, r in [(3, x), (1, u), (1, v)]
        )
    elif shape == "noise-free":
        noise *= 0
    elif shape == "random-walk":
        noise[x.argsort()] = noise.cumsum() * 10 / rows**0.5
    elif shape == "heavy-tailed":
        noise = 0.3 * random.standard_t(1.5, rows)
    t = np.sin(2 * np.pi * rank) + 0.3 * np.tanh(u) + noise
    if shape == "zero-inflated":
        t = np.exp(t) * (random.random(rows) < 0.2)
    return {
        "x": x,
        "u": u,
        "v": v,
        "t": t,
        "positive": np.abs(t) + 0.1,
        "outcome": (t > np.median(t)).astype(int),
        "tied": np.round(30 * x),
        "date": np.datetime64("2020-01-01", "s") + (np.minimum(x, 100) * 1e8).astype(int),
        "w": random.gamma(2, 1, rows),
        "n": random.integers(1, 9, rows),
        "g": random.choice(list("abcd"), rows),
    }


def write(shape: str, rows: int, command: str, path: str) -> None:
    """Only the columns that the command reads."""
    import pyarrow.csv

    columns = {
        name: column for name, column in table(shape, rows).items() if name in command.split()
    }
    pyarrow.csv.write_csv(pyarrow.table(columns), path)


def call(shape: str, rows: int, expression: str) -> Process:
    import numpy as np

    import nwplot

    logging.disable()
    data = table(shape, rows)
    names = {"np": np, "nwplot": nwplot, "io": io}
    names["at"] = np.quantile(data["x"], np.linspace(0.01, 0.99, 200))
    names["fit"] = lambda x="x", **options: nwplot.fit(x, "t", data=data, **options)
    tracemalloc.start()
    eval(expression, names)
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return Process(best_cpu_time(lambda: eval(expression, names), 0.2)[0], megabytes)


def summarise(results: dict[tuple[str, int, str], Process]) -> None:
    for index, name in enumerate(("time", "memory")):
        ratios = [
            (cost[index] / results[path, rows, "even"][index], path, rows, shape, cost)
            for (path, rows, shape), cost in results.items()
            if shape != "even"
        ]
        over = sum(ratio > 3 for ratio, *_ in ratios)
        print(f"\nWorst ratios of {name} ({over} of {len(ratios)} are over 3):\n")
        for ratio, path, rows, shape, cost in sorted(ratios, reverse=True)[:5]:
            print(f"- {ratio:.1f}×: `{path}`, {rows:,} {shape} rows ({describe(cost)})")


def describe(cost: Process) -> str:
    return f"{cost.seconds:.2g} s, {cost.megabytes:.3g} MB"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("rows", nargs="*", type=lambda text: int(float(text)), default=[100_000])
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES[1:], default=SHAPES[1:])
    options = parser.parse_args()
    paths = [p for p in COMMANDS + CALLS if any(word in p for word in options.only or ())] or BASIC
    shapes = ["even", *options.shapes]
    print("| path | rows |", " | ".join(shapes), "|\n|---|---|" + "---|" * len(shapes))
    # The data stay in a worker, since a command starts from the peak memory of its parent.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn")) as worker,
    ):

        def measure(path: str, shape: str, rows: int) -> Process:
            if path in CALLS:
                return worker.submit(call, shape, rows, path).result()
            worker.submit(write, shape, rows, path, f"{folder}/data.csv").result()
            return run_process(
                [sys.executable, "-m", "nwplot", *path.split(), "-q", "data.csv"], folder
            )

        for path in set(paths) & set(CALLS):
            measure(path, "even", 1000)  # loads the libraries
        results: dict[tuple[str, int, str], Process] = {}
        for rows in options.rows:
            for shape, path in itertools.product(shapes, paths):
                try:
                    results[path, rows, shape] = measure(path, shape, rows)
                except (subprocess.CalledProcessError, ValueError):
                    results[path, rows, shape] = Process(math.inf, math.inf)
            for path in paths:
                even, *others = (results[path, rows, shape] for shape in shapes)
                cells = [f"{s / even.seconds:.1f}×, {m / even.megabytes:.1f}×" for s, m in others]
                print(
                    f"| `{path}` | {rows:,} | {' | '.join([describe(even), *cells])} |", flush=True
                )
    summarise(results)


if __name__ == "__main__":
    main()
