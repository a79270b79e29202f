"""The textbook model beside its peers, on one thread: `python benchmarks/peers.py [WORD]`.

statsmodels is required; fastlpr and the R packages run if they are installed.
WORD keeps only the jobs whose name holds it.
"""

import os

from timing import ONE_THREAD, best_cpu_time

os.environ.update(ONE_THREAD)

import contextlib
import importlib.util
import logging
import shutil
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
from statsmodels.nonparametric.kernel_regression import KernelReg

import nwplot

T_GRID, SIGMA_T = np.linspace(-3, 3, 200), 0.1


class Job:
    def __init__(self, name: str, kind: str, rows: float, p: int, sigma: float | str, peers: str):
        self.name, self.kind, self.rows, self.p = name, kind, int(rows), p
        self.sigma, self.peers = sigma, peers.split()

    @cached_property
    def data(self):
        random = np.random.default_rng(0)
        x = random.random((self.rows, self.p))
        t = np.sin(2 * np.pi * x[:, 0]) + x[:, 1:2].sum(axis=1) + random.normal(0, 0.3, self.rows)
        if self.p == 1:
            at = np.linspace(0, 1, 200 if self.kind == "density" else 512)[:, None]
        elif self.p == 2:
            at = np.indices((100, 100)).reshape(2, -1).T / 99
        else:
            at = random.random((500, self.p))
        return x, t, at

    def error(self, result) -> str:
        """The largest error against the literal formula at 20 points, or the chosen σ."""
        if self.kind == "cv":
            return f"σ = {np.ravel(result)[0]:.3g}"
        x, t, at = self.data
        result, errors = np.reshape(result, (len(at), -1)), []
        for i in np.linspace(len(at) / 19, len(at) * 18 / 19, 20).astype(int):
            k = np.exp(-(((x - at[i]) / self.sigma) ** 2).sum(axis=1) / 2)
            k, near = k / k.sum(), k > 1e-12 * k.max()
            if self.kind == "mean":
                errors.append(abs(result[i, 0] - k @ t))
            else:
                bells = np.exp(-(((t[near, None] - T_GRID[::10]) / SIGMA_T) ** 2) / 2)
                exact = k[near] @ bells / (SIGMA_T * np.sqrt(2 * np.pi))
                errors.append(np.abs(result[i, ::10] - exact).max())
        return f"{np.nanmax(errors):.0e}"


def ours(job: Job):
    x, t, at = job.data
    fit = nwplot.fit(x, t, job.sigma, SIGMA_T)
    if job.kind == "cv":
        return fit.sigma
    return fit.mean(at) if job.kind == "mean" else fit.density(at, T_GRID)


def statsmodels(job: Job):
    x, t, at = job.data
    bandwidth = "cv_ls" if job.kind == "cv" else [job.sigma] * job.p
    model = KernelReg(t, x, "c" * job.p, "lc", bandwidth, rng=0)
    return model.bw if job.kind == "cv" else model.fit(at)[0]


def fastlpr(job: Job):
    from fastlpr import cv_fastlpr, fastlpr_predict

    x, t, at = job.data
    # Its bandwidths are in standard deviations of x.
    model = cv_fastlpr(x, t, [job.sigma / x.std(axis=0)], {"order": 0, "calc_dof": False})
    return fastlpr_predict(model, at)


def in_r(package: str, job: Job):
    if shutil.which("Rscript") is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        for name, array in zip(("x", "t", "at"), job.data, strict=True):
            array.tofile(Path(folder, name))
        sigma = 0 if job.kind == "cv" else job.sigma
        script = Path(__file__).with_suffix(".R")
        command = ["Rscript", script, folder, package, job.kind, job.p, sigma]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode == 3:
            return None
        if done.returncode:
            sys.exit(done.stderr)
        seconds, *result = np.fromfile(Path(folder, "result"))
    return seconds, result


def time_peer(peer: str, job: Job):
    if peer == "statsmodels":
        return best_cpu_time(lambda: statsmodels(job))
    if peer == "fastlpr":
        # The budget leaves room for a second turn after numba has compiled.
        with contextlib.redirect_stdout(sys.stderr):  # it prints a banner
            return importlib.util.find_spec(peer) and best_cpu_time(lambda: fastlpr(job), 8)
    return in_r(peer, job)


# Peers that would take over ten seconds are left out of a job.
JOBS = [
    Job("curve", "mean", 1e3, 1, 0.02, "KernSmooth np statsmodels"),
    Job("curve", "mean", 1e5, 1, 0.02, "KernSmooth np statsmodels"),
    Job("curve", "mean", 1e6, 1, 0.02, "KernSmooth"),
    Job("density", "density", 1e3, 1, 0.02, "KernSmooth hdrcde"),
    Job("density", "density", 1e6, 1, 0.02, "KernSmooth"),
    Job("cv", "cv", 1e3, 1, "cv", "KernSmooth np statsmodels"),
    Job("cv", "cv", 1e6, 1, "cv", "KernSmooth"),
    Job("auto", "cv", 1e6, 1, "auto", "KernSmooth"),
    Job("surface", "mean", 1e5, 2, 0.05, "fastlpr locfit"),
    Job("surface", "mean", 1e6, 2, 0.05, "fastlpr"),
    *(Job(f"500 points, p = {p}", "mean", 1e5, p, p / 30, "np statsmodels") for p in (3, 6)),
    Job("cv, p = 2", "cv", 500, 2, "cv", "np statsmodels"),
    Job("cv, p = 3", "cv", 500, 3, "cv", "np"),
]


def main(word: str = "") -> None:
    logging.disable()
    print("| job | rows | nwplot, ms (error) | peer | peer, ms (error) | peer ÷ nwplot |")
    print("|---|---|---|---|---|---|")
    for job in (job for job in JOBS if word in job.name):
        own, result = best_cpu_time(lambda job=job: ours(job))
        start = f"{job.name} | {job.rows:,} | {own * 1e3:,.1f} ({job.error(result)})"
        for peer in job.peers:
            if timed := time_peer(peer, job):
                theirs = f"{timed[0] * 1e3:,.0f} ({job.error(timed[1])})"
                print(f"| {start} | {peer} | {theirs} | {timed[0] / own:,.2f} |", flush=True)
                start = " | | "


if __name__ == "__main__":
    main(*sys.argv[1:])
