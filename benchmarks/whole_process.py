"""Whole commands beside the scripts that they replace, in turns: wall time and peak memory."""

import subprocess
import sys
import tempfile

from timing import Process, run_process

NWPLOT = [sys.executable, "-m", "nwplot"]
WRITE = """
import sys, numpy as np, pandas as pd
random = np.random.default_rng(0)
x = random.random(int(sys.argv[1]))
t = np.sin(2 * np.pi * x) + random.normal(0, 0.3, len(x))
pd.DataFrame({"x": x, "t": t}).to_csv(sys.argv[1] + ".csv", index=False)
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
data = pd.read_csv("1000000.csv")
curve = lowess(data.t, data.x, frac=0.1, delta=0.01)
plt.plot(data.x, data.t, ".")
plt.plot(*curve.T)
plt.savefig("lowess.png")
"""
PAIRS = {
    "`--help` and `import click`": ("--help", "import click", 15),
    "`fig` and six empty axes": ("fig -q --sigma 0.02 0.06 0.1", SIX_AXES, 7),
    "`plot`, 1e6 rows, and pandas, lowess, matplotlib": ("plot -q 1000000.csv", LOWESS, 5),
}


def row(name: str, ours: Process, theirs: Process) -> None:
    cells = [f"{run.seconds:.3g} s, {run.megabytes:.0f} MB" for run in (ours, theirs)]
    print(f"| {name} | {' | '.join(cells)} | {ours.seconds / theirs.seconds:.2f} |", flush=True)


def main() -> None:
    print("| pair | nwplot | the other | time ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for rows in ("1000000", "10000000"):
            subprocess.run([sys.executable, "-c", WRITE, rows], cwd=folder, check=True)
        for name, (arguments, script, turns) in PAIRS.items():
            commands = [*NWPLOT, *arguments.split()], [sys.executable, "-c", script]
            runs = [[run_process(command, folder) for command in commands] for _ in range(turns)]
            ours, theirs = map(min, zip(*runs, strict=True))
            row(name, ours, theirs)
        larger = min(run_process([*NWPLOT, "plot", "-q", "10000000.csv"], folder) for _ in range(2))
        row("`plot`, 1e7 rows, and 1e6 rows", larger, ours)


if __name__ == "__main__":
    main()
