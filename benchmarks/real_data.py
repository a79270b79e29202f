"""The default curve beside mgcv's on real data: held-out error, and total variation.

python benchmarks/real_data.py FOLDER REFERENCE.csv

The reference has a row for each file in the folder: file, x, t, and mgcv's held_out_mse (five
folds, by row number) and total_variation (on 400 even steps).
"""

import csv
import logging
import sys
from pathlib import Path

import numpy as np

import nwplot


def main(folder, reference):
    logging.disable()
    print("| data | held-out error ÷ mgcv's | total variation ÷ mgcv's |\n|---|---|---|")
    for row in csv.DictReader(Path(reference).read_text().splitlines()):
        fit = nwplot.fit(row["x"], row["t"], data=Path(folder, row["file"]))
        x, t, squares = fit.x, fit.sample.t, 0
        for fold in range(5):
            out = np.arange(len(x)) % 5 == fold
            squares += np.sum((t[out] - nwplot.fit(x[~out], t[~out]).mean(x[out])) ** 2)
        variation = np.abs(np.diff(fit.mean(fit.grid(400)[0]))).sum()
        ratios = (
            squares / len(x) / float(row["held_out_mse"]),
            variation / float(row["total_variation"]),
        )
        print("| {} | {:.3f} | {:.2f} |".format(row["file"].split(".")[0], *ratios))


if __name__ == "__main__":
    main(*sys.argv[1:])
