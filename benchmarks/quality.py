"""The default fit beside mgcv's, on simulated problems with a known truth.

python benchmarks/quality.py [tuning]

The constants were chosen on the tuning half. The other half has other curves and seeds.
"""

import logging
import sys

import numpy as np
import problems
from mgcv import mgcv_answers

import nwplot


def scores(problem, theirs):
    """Error ÷ mgcv's, pointwise and simultaneous coverage, and band width ÷ mgcv's."""
    fit, truth = nwplot.fit(problem.x, problem.t), problem.truth(*problem.at.T)
    lower, upper = fit.confidence(problem.at)
    floor, ceiling = fit.confidence(problem.at, simultaneous=True)
    return (
        np.mean((fit.mean(problem.at) - truth) ** 2) / np.mean((theirs[:, 0] - truth) ** 2),
        np.mean((lower <= truth) & (truth <= upper)),
        np.all((floor <= truth) & (truth <= ceiling)),
        np.mean(upper - lower) / np.mean(2 * 1.96 * theirs[:, 1]),
    )


def row(name, table):
    ratios, pointwise, whole, width = table.T
    print(
        f"| {name} | {len(table)} | {np.exp(np.log(ratios).mean()):.2f} | "
        f"{np.mean(ratios < 1.5):.1%} | {pointwise.mean():.1%} | {whole.mean():.1%} | "
        f"{width.mean():.2f} |",
        flush=True,
    )


def main(half="report"):
    logging.disable()
    print("| problems | number | error ÷ mgcv's | under 1.5 | pointwise | whole | width ÷ mgcv's |")
    print("|---" * 7 + "|")
    for name, some in {
        "curves": problems.curves(half, 2),
        "surfaces": problems.surfaces(half),
        "0/1 outcomes": problems.probabilities(half),
        "skewed noise": problems.skewed(half),
    }.items():
        table = np.array(list(map(scores, some, mgcv_answers(some))))
        row(name, table)
        for place, words in enumerate(("{}", "{} x", "{} noise", "{} rows") * (name == "curves")):
            tags = np.array([problem.tags[place] for problem in some])
            for tag in dict.fromkeys(tags):
                row("· " + words.format(tag), table[tags == tag])


if __name__ == "__main__":
    main(*sys.argv[1:])
