"""Coverage of the 95% intervals for a jump and for a difference, and the jump's width.

    python benchmarks/comparisons.py [RUNS]

It needs rdrobust, whose robust interval is the yardstick.
"""

import logging
import sys

import numpy as np
from rdrobust import rdrobust

import nwplot

AT = np.linspace(-0.9, 0.9, 19)
CURVES = {
    "line": lambda x: x,
    "wave": lambda x: np.sin(3 * x + 0.5),
    "sigmoid": lambda x: np.tanh(4 * x - 1),
}
RUNS_OF_THE_PEER = 15


def draw(random, curve, rows):
    x = random.uniform(-1, 1, rows)
    return x, curve(x) + random.normal(0, 0.3, rows)


def jumps(random, curve, rows, size, runs):
    covered, widths, peers = [], [], []
    for run in range(runs):
        x, t = draw(random, curve, rows)
        t += size * (x >= 0)
        (jump,) = nwplot.fit(x, t, breaks=0).jumps()
        covered.append(jump.lower <= size <= jump.upper)
        if run < RUNS_OF_THE_PEER:
            widths.append(jump.upper - jump.lower)
            peers.append(np.ptp(rdrobust(t, x).ci.to_numpy()[-1]))
    return np.mean(covered), np.mean(widths) / np.mean(peers)


def differences(random, curve, rows, size, runs):
    pointwise, whole, truth = [], [], size * (1 - AT**2)
    for _ in range(runs):
        x, t = draw(random, curve, rows)
        group = np.arange(rows) % 2
        fits = nwplot.fit(x, t + group * size * (1 - x**2), group=group)
        difference = nwplot.difference(fits[1], fits[0])
        for results, simultaneous in ((pointwise, False), (whole, True)):
            lower, upper = difference.confidence(AT, simultaneous=simultaneous)
            results.append(((lower <= truth) & (truth <= upper))[~np.isnan(lower)])
    return np.concatenate(pointwise).mean(), np.mean([each.all() for each in whole])


def main(runs="100"):
    logging.disable()
    random, table = np.random.default_rng(16), []
    print("| curve | rows | effect | jump | width ÷ rdrobust's | difference | as a whole |")
    print("|---|---|---|---|---|---|---|")
    row = "| {} | {} | {} | {:.1%} | {:.2f} | {:.1%} | {:.1%} |".format
    for name, curve in CURVES.items():
        for rows in (200, 2000):
            for size in (0, 0.5):
                problem = random, curve, rows, size, int(runs)
                table.append([*jumps(*problem), *differences(*problem)])
                print(row(name, rows, size, *table[-1]))
    print(row("mean", "", "", *np.mean(table, axis=0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
