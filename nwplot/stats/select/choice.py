"""Running the rule that the user named, and saying what it chose."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.stats.bandwidth import Bandwidth
from nwplot.stats.select.auto import auto_sigma
from nwplot.stats.select.criteria import corrected_aic, cross_validation
from nwplot.stats.select.density_cv import DensitySearch
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.one_predictor import global_sigma
from nwplot.stats.select.several_predictors import Space, diagonal_sigma, full_matrix
from nwplot.stats.sums.cloud import Cloud

_METHODS = {
    "auto": "cross-validation",
    "cv": "leave-one-out least squares",
    "cv-full": "leave-one-out least squares over a full matrix",
    "aicc": "corrected AIC",
    "density-cv": "leave-one-out likelihood",
}


@dataclass(frozen=True, eq=False)
class Choice:
    bandwidth: Bandwidth
    rule: str = "fixed"
    sigma_t: float | None = None  # where the rule chose one
    remarks: tuple[str, ...] = ()  # what `auto` did beyond cross-validation


def choose(
    rule: str, cloud: Cloud, degree: int, sample: Sample, fixed_sigma_t: float | None
) -> Choice:
    extents = [Extent.of(column) for column in cloud.x]
    group = "" if sample.group is None else f"{sample.group_name} {sample.group}: "
    obstacle = _obstacle(rule, sample, extents)
    if obstacle:
        raise NwplotError(f"{group}{obstacle}, so {rule} cannot choose sigma; give it as a number")
    criterion = corrected_aic if rule == "aicc" else cross_validation
    sigma_t, remarks = None, list[str]()
    if rule == "auto":
        sigma, remarks = auto_sigma(cloud, extents, degree)
    elif rule == "density-cv":
        sigma, sigma_t = DensitySearch(cloud, degree, fixed_sigma_t).best(Space(extents))
    elif rule == "cv-full":
        sigma = full_matrix(cloud, Space(extents), degree)
    elif len(extents) > 1:
        sigma = diagonal_sigma(criterion, cloud, Space(extents), degree)
    else:
        sigma = np.array([global_sigma(criterion, cloud, extents[0], degree)])
    bandwidth = Bandwidth(sigma)
    method = ", ".join([_METHODS[rule], *remarks])
    limits = "" if bandwidth.is_full else _limits_reached(sigma, extents, sample, degree)
    log.info("%ssigma=%s by %s (%s)%s", group, bandwidth.describe(sample), rule, method, limits)
    return Choice(bandwidth, rule, sigma_t, tuple(remarks))


def _obstacle(rule: str, sample: Sample, extents: list[Extent]) -> str | None:
    fewest = 5 if rule == "aicc" else 3
    if len(sample) < fewest:
        return f"there are fewer than {fewest} rows"
    distinct = [extent.distinct > 1 for extent in extents] + [bool(np.ptp(sample.t_limits))]
    for name, varies in zip((*sample.x_names, sample.t_name), distinct, strict=True):
        if not varies:
            return f"column {name} has only one distinct value"
    return None


def _limits_reached(sigma: Floats, extents: list[Extent], sample: Sample, degree: int) -> str:
    said = ""
    for value, extent, name in zip(sigma, extents, sample.x_names, strict=True):
        low, high = extent.bounds
        if value < low * 1.01:
            said += f"; at the search's lower bound for {name}, where the fit interpolates"
        elif value > extent.span:
            effect = "no more than a straight-line effect" if degree else "no clear effect"
            bound = " (the search's upper bound)" if value > high * 0.99 else ""
            said += f"; {name} is smoothed away{bound}: it shows {effect} on {sample.t_name}"
    return said
