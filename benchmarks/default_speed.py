"""Choosing the smoothness and giving a curve, beside mgcv: `python benchmarks/default_speed.py`."""

import os

from timing import ONE_THREAD, best_cpu_time

os.environ.update(ONE_THREAD)

import numpy as np
from peers import Job, in_r

import nwplot


class Shaped(Job):
    """The peers' job, with the first predictor even or lognormal."""

    def __init__(self, shape, kind, rows, p):
        super().__init__(shape, kind, rows, p, 0, "mgcv")
        x, t, at = self.data
        if shape == "skewed":
            x[:, 0] = np.exp(np.random.default_rng(1).normal(size=len(x)))
            at[:, 0] = np.quantile(x[:, 0], at[:, 0])
            t[:] = np.log1p(x[:, 0]) + np.random.default_rng(2).normal(0, 0.3, len(x))


def main():
    print("| x | predictors | rows | nwplot, ms | mgcv, ms | mgcv ÷ nwplot |")
    print("|---" * 6 + "|")
    for kind, rows, p in (("gam", 1e3, 1), ("bam", 1e6, 1), ("gam", 1e3, 2), ("bam", 1e6, 2)):
        for shape in ("even", "skewed")[: 3 - p]:
            job = Shaped(shape, kind, rows, p)
            x, t, at = job.data
            own, _ = best_cpu_time(lambda x=x, t=t, at=at: nwplot.fit(x, t).mean(at))
            theirs, _ = in_r("mgcv", job)
            times = f"{own * 1e3:,.1f} | `{kind}` {theirs * 1e3:,.0f} | {theirs / own:.1f}"
            print(f"| {shape} | {p} | {job.rows:,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
