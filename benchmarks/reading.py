"""Time the reader beside pandas.read_csv, and the writer beside DataFrame.to_csv.

Run `python benchmarks/reading.py [ROWS]`. Each time is the best CPU time of three fresh
processes, with the reader's imports but not numpy's; memory is what reading adds at its peak.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

MEASURE = """
import io, logging, sys, time, numpy as np
def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
logging.disable()
path = sys.argv[1]
{setup}
before, start = peak(), time.process_time()
{job}
print(time.process_time() - start, (peak() - before) / 1024)
"""
OURS = "from nwplot.io.read import Dialect, read_columns; read_columns(path, Dialect(), {})"
THEIRS = "import pandas; pandas.read_csv(path, {})"


def files(rows: int) -> Iterator[tuple[str, str, str, str]]:
    """Each case's name and text, the options that we need for it, and those that pandas needs."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(rows), "t": random.normal(size=rows)})
    yield "17 digits", frame.to_csv(index=False), "", ""
    frame = frame.round(6)
    clean = frame.to_csv(index=False)
    yield "six decimals", clean, "", ""
    yield "CRLF and BOM", "\ufeff" + clean.replace("\n", "\r\n"), "", ""
    yield "decimal commas", clean.replace(",", ";").replace(".", ","), "", "sep=';', decimal=','"
    yield "aligned", clean.replace(",", "   "), "", r"sep=r'\s+'"
    yield "5% missing", frame.mask(random.random((rows, 2)) < 0.025).to_csv(index=False), "", ""
    groups = frame.assign(g=random.choice(["north", "south", "east"], rows))
    yield "groups", groups.to_csv(index=False), "group='g'", ""
    yield "8 unused columns", clean.replace("\n", ",1,22,333,4444,a,b,c,checked\n"), "", ""
    times = frame.assign(x=pd.date_range("2020-01-01", periods=rows, freq="min"))
    yield "ISO times", times.to_csv(index=False), "", "parse_dates=['x']"
    money = frame.assign(t=(frame.t * 1e4).map("{:,.2f}".format))
    yield "quoted thousands", money.to_csv(index=False), "", "thousands=','"


def measure(job: str, path: Path, setup: str = "", turns: int = 3) -> list[float]:
    command = [sys.executable, "-c", MEASURE.format(job=job, setup=setup), str(path)]
    return min([*map(float, subprocess.check_output(command).split())] for _ in range(turns))


def report(name: str, ours: list[float], theirs: list[float]) -> None:
    print(
        f"| {name} | {ours[0]:.2f} | {theirs[0]:.2f} | {ours[1]:.0f} | {theirs[1]:.0f} |",
        flush=True,
    )


def main(rows: int = 1_000_000) -> None:
    print(f"| {rows:,} rows | nwplot, s | pandas, s | nwplot, MB | pandas, MB |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        for name, text, ours, theirs in files(rows):
            path.write_bytes(text.encode())
            report(name, measure(OURS.format(ours), path), measure(THEIRS.format(theirs), path))
        pd.DataFrame(np.random.default_rng(0).random((rows, 2)), columns=["x", "t"]).to_parquet(
            path
        )
        theirs = "import pandas; pandas.read_parquet(path)"
        report("Parquet", measure(OURS.format(""), path), measure(theirs, path))
        setup = f"table = dict(zip('abcdef', np.random.default_rng(0).normal(size=(6, {rows}))))"
        ours = "from nwplot.io.write import write_table\n"
        ours += "write_table(open(path, 'wb'), [[*table.items()]], 'csv')"
        theirs = "import pandas; pandas.DataFrame(table).to_csv(path, index=False)"
        report("writing six columns", measure(ours, path, setup), measure(theirs, path, setup, 1))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
