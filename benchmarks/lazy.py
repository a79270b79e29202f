"""Time, memory and accuracy of a fit to Parquet files through a lazy engine.

    python benchmarks/lazy.py [ROWS [ENGINE...]]

It needs the extra `engines`. Each engine runs in a fresh process, whose peak memory is reported.
Dask's rows are held by a local cluster; DuckDB and Polars work inside the calling process.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import nwplot

ROWS_A_FILE = 1_000_000
MOST_IN_MEMORY = 20_000_000
AT = np.exp(np.linspace(-3, 3, 200))


def write(folder, rows):
    """Lognormal x, and a wave in its logarithm."""
    import polars as pl

    for number, start in enumerate(range(0, rows, ROWS_A_FILE)):
        z, noise = np.random.default_rng(number).normal(size=(2, min(ROWS_A_FILE, rows - start)))
        table = pl.DataFrame({"x": np.exp(z), "t": np.sin(2 * z) + 0.3 * noise})
        table.write_parquet(Path(folder, f"{number}.parquet"))


def frame_of(engine, files, stack):
    if engine == "duckdb":
        import duckdb

        return duckdb.read_parquet(files)
    if engine == "dask":
        import dask.dataframe as dd
        from distributed import Client

        stack.enter_context(Client(n_workers=2, threads_per_worker=1, dashboard_address=None))
        return dd.read_parquet(files)
    import polars as pl

    return pl.scan_parquet(files) if engine == "polars" else pl.read_parquet(files)


def measure(engine, folder):
    with ExitStack() as stack:
        frame = frame_of(engine, f"{folder}/*.parquet", stack)
        start = time.perf_counter()
        fit = nwplot.fit("x", "t", data=frame)
        mean = fit.mean(AT)
        seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return mean, seconds, megabytes, len(fit.sample), fit.sample.t.std()


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(rows="5e6", *engines):
    rows = int(float(rows))
    with tempfile.TemporaryDirectory() as folder:
        apart(write, folder, rows)
        print(f"| {rows:,} rows | seconds | peak MB | rows fetched | mean off by, in sds of t |")
        print("|---|---|---|---|---|")
        exact = None
        for engine in ["memory"] * (rows <= MOST_IN_MEMORY) + [
            *(engines or ("duckdb", "polars", "dask"))
        ]:
            mean, seconds, megabytes, fetched, sd = apart(measure, engine, folder)
            error = "" if exact is None else f"{np.abs(mean - exact[0]).max() / exact[1]:.1e}"
            exact = (mean, sd) if engine == "memory" else exact
            print(f"| {engine} | {seconds:.1f} | {megabytes:.0f} | {fetched:,} | {error} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
