"""Every feature on every shape of data, as ratios of time and memory to those on even data.

    python benchmarks/every_path.py [ROWS...] [--only WORD...] [--shapes NAME...]

By default it takes the three basic commands and a few Python calls at 1e5 rows. `--only` picks the
paths whose names hold one of the words (such as `period`), and `--only ""` takes them all.
Commands are measured in wall time and peak memory, Python calls in CPU time and peak allocation.
"""

import os

from timing import ONE_THREAD, Process, best_cpu_time, run_process

os.environ.update(ONE_THREAD)

import argparse
import io
import logging
import subprocess
import sys
import tempfile
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

SHAPES = ("even", "skewed", "noise-free", "zero-inflated", "random-walk", "heavy-tailed")
COMMANDS = [
    "plot -x x -t t",
    "surface -x x u -t t",
    "bandwidth -x x -t t",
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
    "plot -x x -t t --sigma auto --degree 1 --hdr 0.9 --band ci",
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
    "fit(sigma='auto').mean(at)",
    "fit(sigma='auto').prediction(at)",
    "fit(sigma='cv').sigma_t",
    "fit(sigma=0.05, sigma_t=0.1).density(at, at)",
    "nwplot.plot(fit()).savefig(io.BytesIO())",
]
BASIC = COMMANDS[:3] + CALLS[:3]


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
    eval(expression, names)  # loads the libraries
    seconds, _ = best_cpu_time(lambda: eval(expression, names), 0.3)
    tracemalloc.start()
    eval(expression, names)
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return Process(seconds, megabytes)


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

        for path in paths:
            for rows in options.rows:
                even = measure(path, "even", rows)
                cells = [f"{even.seconds:.2g} s, {even.megabytes:.3g} MB"]
                for shape in options.shapes:
                    try:
                        seconds, megabytes = measure(path, shape, rows)
                        cells.append(
                            f"{seconds / even.seconds:.1f}×, {megabytes / even.megabytes:.1f}×"
                        )
                    except (subprocess.CalledProcessError, ValueError):
                        cells.append("failed")
                print(f"| `{path}` | {rows:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
