"""From the shared options to fits."""

from collections.abc import Sequence
from typing import Any

from nwplot import datasets, limits
from nwplot.cli import options
from nwplot.cli.parser import Keywords, given, refuse
from nwplot.errors import NwplotError
from nwplot.io.dialect import Dialect
from nwplot.sample import Sample
from nwplot.stats.fit import Fit
from nwplot.stats.select.rules import RULES


def dialect(source: Keywords) -> Dialect:
    return Dialect(**{key: source[key] for key in given(*options.DIALECT)})


def fits(
    source: Keywords,
    model: Keywords,
    default: Sequence[float | str] = ("auto",),
    *,
    predictors: int | None = None,
    round_kernels: str = "never",
) -> list[Fit]:
    """A fit per σ and group, in that order.

    `predictors` is how many the command draws, or None if it takes any number. Without --sigma-t,
    the textbook's `round_kernels` apply "never", "always", or where σ is "fixed".
    """
    sigmas = model.get("sigma", default)
    limits.SIGMAS.check(len(sigmas), f"--sigma with {len(sigmas)} values")
    if "sigma_matrix" in model:
        refuse("sigma", because="beside --sigma-matrix")
        sigmas = [model["sigma_matrix"]]
    samples = _samples(source, predictors)

    def widths(sigma: Any) -> tuple[Any, float | str]:
        if samples[0].predictors == 1 and isinstance(sigma, tuple) and "sigma" in model:
            raise NwplotError(
                "commas in --sigma give one value per predictor, and there is only one predictor; "
                f"separate several values with spaces: --sigma {' '.join(map(str, sigma))}"
            )
        is_round = round_kernels == "always" or (round_kernels == "fixed" and sigma not in RULES)
        return sigma, model.get("sigma_t", "page" if is_round else "auto")

    first = [Fit(sample, *widths(sigmas[0]), model.get("degree", 0)) for sample in samples]
    return first + [fit.with_bandwidth(*widths(sigma)) for sigma in sigmas[1:] for fit in first]


def _samples(source: Keywords, predictors: int | None) -> list[Sample]:
    if "data" not in source:
        unused = [*options.COLUMNS, *options.GROUPS, *options.DIALECT]
        unused = unused[:-4] + unused[-1:] if given("at_file") else unused
        refuse(*unused, because="on the built-in data (name a file, or - for standard input)")
        return [datasets.noisy_grid() if predictors == 2 else datasets.ten_points()]
    from nwplot.io.samples import read_samples

    columns = {key: source[key] for key in given("x", "t", "weights", "group")}
    return read_samples(source["data"], **columns, predictors=predictors, dialect=dialect(source))
