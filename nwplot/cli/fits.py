"""From the shared options to samples and fits."""

from collections.abc import Sequence

import numpy as np

from nwplot import datasets, limits
from nwplot.arrays import Floats
from nwplot.cli.options import Data, Model, refuse
from nwplot.cli.values import Sigma
from nwplot.errors import NwplotError
from nwplot.io.dialect import Dialect
from nwplot.io.faults import quoted
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.stats.fit import RULES, Fit


def dialect(data: Data) -> Dialect:
    return Dialect(data.sep, data.decimal, data.encoding, data.date_format)


def load(
    data: Data, model: Model, predictors: int | None, *, reads_points: bool = False
) -> list[Sample]:
    """One sample per group, read only once the options are known to make sense.

    `predictors` is how many the command draws, or None if it takes any number.
    """
    _check_options(data, model, predictors)
    if data.csv is None:
        unused = ["x", "t", "weights", "group", "date_format"]
        unused += [] if reads_points else ["sep", "decimal", "encoding"]
        refuse(*unused, because="on the built-in data; name a CSV file, or - for standard input")
        return [datasets.noisy_grid() if predictors == 2 else datasets.ten_points()]
    from nwplot.io.samples import read_samples

    return read_samples(
        data.csv,
        x=data.x,
        t=data.t,
        weights=data.weights,
        group=data.group,
        predictors=predictors,
        dialect=dialect(data),
    )


def _check_options(data: Data, model: Model, predictors: int | None) -> None:
    limits.SIGMAS.check(len(model.sigmas), f"--sigma with {len(model.sigmas)} values")
    limits.PREDICTORS.check(len(data.x), f"-x with {len(data.x)} columns")
    if model.sigma_matrix:
        refuse("sigmas", because="beside --sigma-matrix; give one of the two")
        if any(len(row) != len(model.sigma_matrix) for row in model.sigma_matrix):
            raise NwplotError("--sigma-matrix is not square; give p rows of p, as in 2,1 1,2")
    if predictors == 1 and len(data.x) > 1:
        raise NwplotError(
            f"this figure has one predictor, but -x names {len(data.x)}: {' '.join(data.x)}; "
            "`nwplot surface` draws two or more"
        )
    if predictors == 2 and len(data.x) == 1:
        raise NwplotError("a surface needs two or more columns after -x; `nwplot plot` draws one")


def note_two_values(samples: Sequence[Sample]) -> None:
    """A density and a prediction band say little about a yes-or-no response."""
    ends = {end for sample in samples for end in sample.t_limits}
    if len(ends) == 2 and all(np.isin(sample.t, list(ends)).all() for sample in samples):
        log.info(
            "%s has just two values, so the mean shows the probability of %g; "
            "--band ci --no-density suits that better",
            quoted(samples[0].t_name),
            max(ends),
        )


def fit_each(
    samples: Sequence[Sample],
    model: Model,
    default: Sequence[Sigma] = ("auto",),
    *,
    book: bool = False,
    textbook_widths: bool = False,
) -> list[Fit]:
    """A fit per σ and sample, in that order.

    Without --sigma-t, σₜ is automatic, or else the textbook's isotropic one: always in the `book`
    style, and with `textbook_widths` wherever σ is a number.
    """
    fits: list[Fit] = []
    for sigma in _bandwidths(model, default, samples[0].predictors):
        by_rule = isinstance(sigma, str) and sigma in RULES
        sigma_t = model.sigma_t or ("page" if book or (textbook_widths and not by_rule) else "auto")
        if fits:  # shares the work that does not depend on σ
            fits += [first.with_bandwidth(sigma, sigma_t) for first in fits[: len(samples)]]
        else:
            fits = [Fit(sample, sigma, sigma_t, model.degree) for sample in samples]
    return fits


def _bandwidths(
    model: Model, default: Sequence[Sigma], predictors: int
) -> Sequence[Sigma | Floats]:
    if model.sigma_matrix:
        return [np.array(model.sigma_matrix)]
    for sigma in model.sigmas:
        if predictors == 1 and isinstance(sigma, tuple):
            raise NwplotError(
                "commas in --sigma give one value per predictor, and there is only one predictor; "
                f"separate several values with spaces: --sigma {' '.join(map(str, sigma))}"
            )
    return model.sigmas or default
