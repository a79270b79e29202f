"""mgcv's answers to simulated problems."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np


def _write(path, tables, last=()):
    names = ["problem", *(f"x{i + 1}" for i in range(tables[0].shape[1] - len(last))), *last]
    rows = np.vstack([np.c_[np.full(len(table), i), table] for i, table in enumerate(tables)])
    np.savetxt(path, rows, "%.17g", ",", header=",".join(names), comments="")


def mgcv_answers(problems):
    """As (problems, points, 2): the mean and its standard error."""
    with tempfile.TemporaryDirectory() as folder:
        rows, points, answers = (Path(folder, name) for name in ("rows", "points", "answers"))
        _write(rows, [np.c_[problem.x, problem.t] for problem in problems], ["t"])
        _write(points, [problem.at for problem in problems])
        script = Path(__file__).with_suffix(".R")
        subprocess.run(["Rscript", script, rows, points, answers], check=True)
        return np.loadtxt(answers, delimiter=",", skiprows=1).reshape(len(problems), -1, 2)
