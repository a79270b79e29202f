"""Time the reader beside a bare pandas.read_csv, and the writer beside DataFrame.to_csv.

Run `python benchmarks/reading.py [ROWS]`. Times are the best CPU time of several turns.
"""

import logging
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import best_cpu_time

from nwplot.io.samples import read_samples
from nwplot.io.write import write_table

Job = Callable[[], object]


def files(rows: int) -> Iterator[tuple[str, str, dict[str, Any], dict[str, Any]]]:
    """Each case's name and text, the options pandas needs for it, and the ones we need."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(rows), "t": random.normal(size=rows)})
    clean = frame.to_csv(index=False)
    yield "clean", clean, {}, {}
    yield "six decimals", frame.round(6).to_csv(index=False), {}, {}
    yield "CRLF and BOM", "\ufeff" + clean.replace("\n", "\r\n"), {}, {}
    european = clean.replace(",", ";").replace(".", ",")
    yield "semicolon, decimal comma", european, {"sep": ";", "decimal": ","}, {}
    yield "5% missing", frame.mask(random.random((rows, 2)) < 0.025).to_csv(index=False), {}, {}
    groups = frame.assign(g=random.choice(["north", "south", "east"], rows))
    yield "groups", groups.to_csv(index=False), {}, {"group": "g"}
    unused = groups.round(6).assign(**dict.fromkeys("abcdef", np.arange(rows)), note="checked")
    yield "8 unused columns", unused.to_csv(index=False), {}, {}
    times = frame.assign(x=pd.date_range("2020-01-01", periods=rows, freq="min"))
    yield "ISO times", times.to_csv(index=False), {"parse_dates": ["x"]}, {}
    spelling = "%d/%m/%Y %H:%M"
    day_first = times.to_csv(index=False, date_format=spelling)
    yield "day-first times", day_first, {"parse_dates": ["x"], "date_format": spelling}, {}
    money = frame.assign(t=(frame.t * 1e4).map("{:,.2f}".format))
    yield "quoted thousands", money.to_csv(index=False), {"thousands": ","}, {}


def peak_megabytes(job: Job) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report(name: str, ours: Job, theirs: Job, memory: str = "") -> None:
    own, other = (best_cpu_time(job)[0] for job in (ours, theirs))
    print(f"{name:26}{own:10.3f}{other:10.3f}{own / other:8.2f}{memory:>9}", flush=True)


def main(rows: int = 1_000_000) -> None:
    logging.getLogger("nwplot").setLevel(logging.ERROR)
    print(f"{f'{rows:,} rows':26}{'nwplot s':>10}{'pandas s':>10}{'ratio':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, text, their_options, our_options in files(rows):
            path.write_bytes(text.encode())
            ours = partial(read_samples, str(path), **our_options)
            theirs = partial(pd.read_csv, path, **their_options)
            report(name, ours, theirs, f"{peak_megabytes(ours):.0f}")
    results = dict(zip("abcdef", np.random.default_rng(0).normal(size=(6, rows)), strict=True))
    report(
        "writing six columns",
        lambda: write_table(BytesIO(), [list(results.items())], "csv"),
        lambda: pd.DataFrame(results).to_csv(BytesIO(), index=False),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
