"""The bands that can be drawn or printed around a curve. `--help` reads this, so no numpy."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from nwplot.errors import OptionError

if TYPE_CHECKING:
    from nwplot.arrays import Floats
    from nwplot.stats.model import Model
    from nwplot.stats.sums.cloud import Columns


class Band(NamedTuple):
    limits: Callable[[Model, Columns, float], tuple[Floats, Floats]]
    prefix: str  # of the columns `lower` and `upper`
    plain_label: str  # {level} becomes a percentage
    textbook_label: str
    takes_level: bool = True  # it claims a coverage, and so stops where the data do
    of_mean: bool = False  # it is about the true mean, and comes with `se`
    needs_sigma_t: bool = False


def _spread(model: Model, at: Columns, _level: float) -> tuple[Floats, Floats]:
    sd, mean = model.sd(at), model.mean(at)
    return mean - 2 * sd, mean + 2 * sd


BANDS = {
    "prediction": Band(
        lambda model, at, level: model.prediction(at, level),
        "pi_",
        "{level} of observations",
        "{level} prediction band for a new observation",
    ),
    "spread": Band(
        _spread,
        "",
        "mean ± 2 sd",
        "spread band, E[t|x] ± 2√Var[t|x]",
        takes_level=False,
        needs_sigma_t=True,
    ),
    "ci": Band(
        lambda model, at, level: model.confidence(at, (1 - level) / 2),
        "ci_",
        "{level} confidence",
        "{level} pointwise confidence band for E[t|x]",
        of_mean=True,
    ),
    "simultaneous": Band(
        lambda model, at, level: model.confidence(at, model.simultaneous_tail(level)),
        "ci_",
        "{level} confidence, whole curve",
        "{level} simultaneous confidence band for E[t|x]",
        of_mean=True,
    ),
}


def band_named(name: str) -> Band:
    if not isinstance(name, str) or name not in BANDS:
        raise OptionError("band", f"must be one of {', '.join(BANDS)}, not {name!r}")
    return BANDS[name]
