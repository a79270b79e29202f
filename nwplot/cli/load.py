"""From the shared options to fits."""

from collections.abc import Sequence
from typing import Any, Literal

import nwplot
from nwplot import datasets, limits
from nwplot.cli.parser import Keywords, refuse
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.progress import log
from nwplot.stats.fit import Fit
from nwplot.stats.groups import Groups
from nwplot.stats.model_options import ADAPTIVE, SIGMA_RULES


def per_sigma(
    source: Keywords,
    model: Keywords,
    default: Sequence[float | str],
    *,
    predictors: int | None = None,
    round_kernels: Literal["never", "if fixed", "always"] = "never",
) -> list[Fit | Groups]:
    """What `nwplot.fit` gives for each σ, from one reading of the data.

    `predictors` is how many the command draws, or None if it takes any number. The textbook's
    `round_kernels` stand in for a missing --sigma-t.
    """
    sigmas = model.get("sigma", default)
    limits.SIGMAS.check(len(sigmas), f"--sigma with {len(sigmas)} values")
    if "sigma_matrix" in model:
        refuse("sigma", because="beside --sigma-matrix")
        sigmas = [model["sigma_matrix"]]
    if "data" not in source:
        log.info("using the built-in data; name a file, or - for standard input")
        built_in = datasets.noisy_grid if predictors == 2 else datasets.ten_points
        source = source | {"data": built_in()}

    def widths(sigma: Any) -> Keywords:
        is_round = {"never": False, "if fixed": sigma not in SIGMA_RULES, "always": True}
        sigma_t = "page" if is_round[round_kernels] and sigma != ADAPTIVE else "auto"
        return {"sigma": sigma, "sigma_t": model.get("sigma_t", sigma_t)}

    lead = ADAPTIVE if ADAPTIVE in sigmas else sigmas[0]  # only it takes --smooth
    keywords = {name: value for name, value in model.items() if name != "sigma_matrix"}
    try:
        first: Fit | Groups = nwplot.fit(**source, **keywords | widths(lead), predictors=predictors)
    except OptionError as error:
        if error.option == "sigma" and isinstance(lead, tuple):
            hint = "Commas join the widths of one fit; spaces give several"
            raise NwplotError(f"{error}\n{hint}: {spelled('sigma', *lead)}") from None
        raise
    return [first if sigma is lead else first.with_bandwidth(**widths(sigma)) for sigma in sigmas]


def fits(
    source: Keywords, model: Keywords, default: Sequence[float | str], **how: Any
) -> list[Fit]:
    return flat(per_sigma(source, model, default, **how))


def flat(results: Sequence[Fit | Groups]) -> list[Fit]:
    """A fit for each σ and group, in that order."""
    return [fit for each in results for fit in ([each] if isinstance(each, Fit) else each.values())]
