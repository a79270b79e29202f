"""Every command and option at each size: `python benchmarks/every_path.py [ROWS...]`.

Prints wall seconds through the command line, then CPU seconds through Python. The data are skewed,
with noise that grows along x, and have clustered, tied and dated columns, groups and weights.
"""

import os

from timing import ONE_THREAD, best_cpu_time, run_process

os.environ.update(ONE_THREAD)

import io
import logging
import sys
import tempfile
from collections.abc import Callable

import numpy as np
import pandas as pd

import nwplot

COMMANDS = [
    "plot -x x",
    "plot -x clustered",
    "plot -x tied",
    "plot -x date",
    "plot -x x --weights w",
    "plot -x x --group g",
    "plot -x x --group g --facet",
    "plot -x x --degree 1",
    "plot -x x --band simultaneous",
    "plot -x x --quantiles 0.1 0.9 --hdr 0.9 --modes",
    "plot -x x --style book -o plot.pdf",
    "plot -x x --check baseline.png --update",
    "fig -x x",
    "surface -x x u",
    "surface -x x u --degree 1 --view contour",
    "surface -x x u v",
    "fit -x x --slope --band prediction ci --density 0 --quantiles 0.5",
    "fit -x x --at data",
    "fit -x x u --sigma-matrix 0.1,0.02 0.02,0.1",
    "bandwidth -x x --sigma cv -o curve.png",
    "bandwidth -x x --sigma aicc",
    "bandwidth -x x --sigma density-cv",
    "bandwidth -x x u --sigma cv-full",
]
AT, T = np.linspace(0.2, 4, 200), np.linspace(-2, 3, 200)
CALLS = {
    "sigma, auto": lambda fit: fit.with_bandwidth("auto").sigma,
    "sigma, cv": lambda fit: fit.with_bandwidth("cv").sigma,
    "sigma_t": lambda fit: fit.with_bandwidth(fit.sigma).sigma_t,
    "mean": lambda fit: fit.mean(AT),
    "sd, slope": lambda fit: (fit.sd(AT), fit.slope(AT)),
    "density": lambda fit: fit.density(AT, T),
    "quantile": lambda fit: fit.quantile(AT, [0.1, 0.9]),
    "hdr": lambda fit: fit.hdr(AT, 0.9),
    "modes": lambda fit: fit.modes(AT),
    "prediction": lambda fit: fit.prediction(AT),
    "confidence, simultaneous": lambda fit: fit.confidence(AT, simultaneous=True),
    "plot": lambda fit: nwplot.plot(fit).savefig(io.BytesIO()),
}


def table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    x, (u, v) = random.lognormal(0, 0.6, rows), random.random((2, rows))
    columns = {
        "x": x,
        "u": u,
        "v": v,
        "t": np.sin(2 * x) + u * u + random.normal(0, 0.1 + 0.1 * np.sqrt(x)),
        "clustered": x / 20 + np.floor(x),
        "tied": np.round(4 * x),
        "w": random.gamma(2, 1, rows),
    }
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.round(x * 3e7), "s")
    return pd.DataFrame(columns).round(6).assign(date=dates, g=random.choice(list("abcd"), rows))


def show(title: str, names, sizes: list[int], seconds: Callable[[str, int], float]) -> None:
    print(f"\n| {title} |", *(f"{size:,} |" for size in sizes))
    print("|---" * (len(sizes) + 1) + "|")
    for name in names:
        print(f"| `{name}` |", *(f"{seconds(name, size):.2g} |" for size in sizes), flush=True)


def main(sizes: list[int]) -> None:
    logging.disable()
    data = {size: table(size) for size in sizes}
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            data[size].to_csv(f"{folder}/{size}.csv", index=False)

        def command_seconds(name: str, size: int) -> float:
            arguments = [*name.split(), "-t", "t", "-q", f"{size}.csv"]
            return run_process([sys.executable, "-m", "nwplot", *arguments], folder).seconds

        show("command", COMMANDS, sizes, command_seconds)

    def call_seconds(name: str, size: int) -> float:
        x, t = data[size]["x"], data[size]["t"]
        width = 0.3 * size**-0.2
        return best_cpu_time(lambda: CALLS[name](nwplot.fit(x, t, width, width)), 0.3)[0]

    show("Python", CALLS, sizes, call_seconds)


if __name__ == "__main__":
    main([int(float(size)) for size in sys.argv[1:] or ("1e2", "1e4", "1e6", "1e7")])
