"""Whole commands beside the scripts that they replace, in turns: wall time and peak memory."""

import compileall
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from timing import Process, run_process

import nwplot

NWPLOT = [sys.executable, "-m", "nwplot"]
WRITE = """
import sys, numpy as np, pyarrow.csv, scipy.special
random = np.random.default_rng(0)
x = random.random(int(sys.argv[1]))
t = np.sin(2 * np.pi * x) + random.normal(0, 0.3, len(x))
if sys.argv[2] == "skewed.csv":
    x = np.exp(scipy.special.ndtri(x))
pyarrow.csv.write_csv(pyarrow.table({"x": x, "t": t}), sys.argv[2])
"""
SIX_AXES = """
import matplotlib
matplotlib.use("agg")
import matplotlib.pyplot as plt
plt.subplots(3, 2)[0].savefig("empty.png")
"""
LOWESS = """
import matplotlib
matplotlib.use("agg")
import matplotlib.pyplot as plt, pandas as pd
from statsmodels.nonparametric.smoothers_lowess import lowess
data = pd.read_csv("even.csv")
curve = lowess(data.t, data.x, frac=0.1, delta=0.01)
plt.plot(data.x, data.t, ".")
plt.plot(*curve.T)
plt.savefig("lowess.png")
"""
PAIRS = {
    "`--help` and `import click`": ("--help", "import click", 15),
    "`fig` and six empty axes": ("fig -q --sigma 0.02 0.06 0.1", SIX_AXES, 7),
    "`plot`, 1e6 rows, and pandas, lowess, matplotlib": ("plot -q even.csv", LOWESS, 5),
    # On the skewed rows the script's delta no longer fits x's range, and it is four times slower.
    "`plot`, 1e6 skewed rows, and that script on even ones": ("plot -q skewed.csv", LOWESS, 3),
}
FILES = {"even.csv": 10**6, "skewed.csv": 10**6, "large.csv": 10**7}


def row(name: str, ours: Process, theirs: Process) -> None:
    cells = [f"{run.seconds:.3g} s, {run.megabytes:.0f} MB" for run in (ours, theirs)]
    print(f"| {name} | {' | '.join(cells)} | {ours.seconds / theirs.seconds:.2f} |", flush=True)


def best_of(turns: int, commands: Sequence[list[str]], folder: str) -> list[Process]:
    runs = [[run_process(command, folder) for command in commands] for _ in range(turns)]
    return [min(of_one) for of_one in zip(*runs, strict=True)]


def main() -> None:
    # As an install does, and as it has done for the other scripts' libraries.
    compileall.compile_dir(Path(nwplot.__file__).parent, quiet=1)
    print("| pair | nwplot | the other | time ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in FILES.items():
            subprocess.run([sys.executable, "-c", WRITE, str(rows), name], cwd=folder, check=True)
        for name, (arguments, script, turns) in PAIRS.items():
            commands = [*NWPLOT, *arguments.split()], [sys.executable, "-c", script]
            row(name, *best_of(turns, commands, folder))
        commands = [[*NWPLOT, "plot", "-q", name] for name in ("large.csv", "even.csv")]
        row("`plot`, 1e7 rows, and 1e6 rows", *best_of(2, commands, folder))


if __name__ == "__main__":
    main()
