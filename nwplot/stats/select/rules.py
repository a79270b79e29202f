"""The table of rules that choose σ, running one, and saying what it chose."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.stats.bandwidth import Bandwidth
from nwplot.stats.local import Smoother
from nwplot.stats.select.auto import auto_sigma
from nwplot.stats.select.criteria import MeanCriterion, corrected_aic, cross_validation
from nwplot.stats.select.likelihood import DensitySearch, likeliest_sigma_t
from nwplot.stats.select.search import (
    Extent,
    Space,
    affordable,
    diagonal_sigma,
    full_matrix,
    stretches,
)
from nwplot.stats.sums.cloud import Cloud

_LIKE_RANGES = 5.0

Score = Callable[[Bandwidth], float]


@dataclass(frozen=True, eq=False)
class Problem:
    """What a rule is given."""

    cloud: Cloud
    degree: int
    fixed_sigma_t: float | None

    @cached_property
    def space(self) -> Space:
        return Space([Extent.of(column, self.cloud.counts) for column in self.cloud.x])


class Choice(NamedTuple):
    bandwidth: Bandwidth
    sigma_t: float | None = None  # where the rule chose one
    remarks: tuple[str, ...] = ()  # what `auto` did beyond cross-validation


class Criterion(NamedTuple):
    name: str
    curves: list[tuple[Floats, Floats]]  # per predictor: values of σ, and the criterion at each
    remarks: tuple[str, ...]  # why `auto` may lie away from the minimum
    is_error: bool  # positive, and compared by ratio


def _auto(problem: Problem) -> Choice:
    sigma, remarks = auto_sigma(problem.cloud, problem.space, problem.degree)
    return Choice(Bandwidth(sigma), remarks=tuple(remarks))


def _diagonal(criterion: MeanCriterion, problem: Problem) -> Choice:
    sigma = diagonal_sigma(criterion, problem.cloud, problem.space, problem.degree)
    return Choice(Bandwidth(sigma))


def _full(problem: Problem) -> Choice:
    return Choice(Bandwidth(full_matrix(problem.cloud, problem.space, problem.degree)))


def _joint(problem: Problem) -> Choice:
    search = DensitySearch(problem.cloud, problem.degree, problem.fixed_sigma_t)
    sigma, sigma_t = search.best(problem.space)
    return Choice(Bandwidth(sigma), sigma_t)


def _per_row(criterion: MeanCriterion, problem: Problem, chosen: Bandwidth) -> Score:
    """A criterion of the mean per row, with the logarithm of its error in t's own units."""
    cloud = problem.cloud
    finest = chosen.sigmas / (8 if len(cloud.x) == 1 else 1)
    if chosen.is_full:
        finest = 1 / np.linalg.norm(np.linalg.inv(chosen.value), axis=0)
    groups = affordable(cloud, finest)
    wider = problem.space.rescaled(chosen.sigmas, cloud.size / groups.rows, problem.degree)
    groups = groups.scored(stretches(groups, problem.degree))
    log_variance = math.log((groups.total_squares or 1) / groups.cloud.total_weight)

    def score(bandwidth: Bandwidth) -> float:
        aligned = groups.moved_to(bandwidth.aligned(groups.cloud))
        sigma = bandwidth.aligned_sigma * wider / chosen.sigmas
        return criterion(aligned, sigma, problem.degree) / groups.rows + log_variance

    return score


def _squared_error(problem: Problem, chosen: Bandwidth) -> Score:
    logarithm = _per_row(cross_validation, problem, chosen)
    return lambda bandwidth: math.exp(logarithm(bandwidth))


def _log_loss(problem: Problem, _: Bandwidth) -> Score:
    search = DensitySearch(problem.cloud, problem.degree, None)
    return lambda bandwidth: search.criterion(bandwidth.value)


class Chart(NamedTuple):
    """How a criterion is drawn against σ."""

    name: str
    scorer: Callable[[Problem, Bandwidth], Score]  # for bandwidths around the given one
    is_error: bool = False
    points: int = 60  # with one predictor


class Rule(NamedTuple):
    method: str
    search: Callable[[Problem], Choice]
    chart: Chart = Chart("leave-one-out mean squared error", _squared_error, is_error=True)
    fewest_rows: int = 3
    fewest_predictors: int = 1


RULES = {
    "auto": Rule("least estimated error", _auto),
    "cv": Rule("leave-one-out least squares", partial(_diagonal, cross_validation)),
    "aicc": Rule(
        "corrected AIC",
        partial(_diagonal, corrected_aic),
        Chart("corrected AIC", partial(_per_row, corrected_aic)),
        fewest_rows=5,
    ),
    "density-cv": Rule(
        "leave-one-out likelihood", _joint, Chart("leave-one-out −log p(t|x)", _log_loss, points=20)
    ),
    "cv-full": Rule("leave-one-out least squares over a full matrix", _full, fewest_predictors=2),
}


def choose(name: str, problem: Problem, sample: Sample) -> Choice:
    rule = RULES[name]
    group = "" if sample.group is None else f"{sample.group_name} {sample.group}: "
    if obstacle := obstacle_to(rule, sample):
        remedy = f"give {spelled('sigma')} as a number"
        raise NwplotError(f"{group}{obstacle}, so {name} cannot choose sigma; {remedy}")
    choice = rule.search(problem)
    bandwidth, method = choice.bandwidth, ", ".join([rule.method, *choice.remarks])
    limits = "" if bandwidth.is_full else _limits_reached(bandwidth.value, problem, sample)
    log.info("%ssigma=%s by %s (%s)%s", group, bandwidth.describe(sample), name, method, limits)
    return choice


def obstacle_to(rule: Rule, sample: Sample) -> str | None:
    if sample.size < rule.fewest_rows:
        return f"there are fewer than {rule.fewest_rows} rows"
    limits = [*sample.x_limits, sample.t_limits]
    for name, (low, high) in zip((*sample.x_names, sample.t_name), limits, strict=True):
        if low == high:
            return f"column {name} has only one distinct value"
    return None


def _limits_reached(sigma: Floats, problem: Problem, sample: Sample) -> str:
    effect = ("no clear", "at most a straight-line", "at most a quadratic")[problem.degree]
    said = ""
    for value, extent, name in zip(sigma, problem.space.extents, sample.x_names, strict=True):
        low, high = extent.bounds
        if value < low * 1.01:
            said += f"; at the search's lower bound for {name}, where the fit interpolates"
        elif value > extent.span:
            bound = " (the search's upper bound)" if value > high * 0.99 else ""
            said += f"; {name} is smoothed away{bound}: it shows {effect} effect on {sample.t_name}"
    return said


def criterion_of(name: str, problem: Problem, choice: Choice) -> Criterion:
    """The rule's criterion along each predictor's σ. A σ that no rule chose gets `cv`'s."""
    chart, cloud = RULES.get(name, RULES["cv"]).chart, problem.cloud
    score, value, curves = chart.scorer(problem, choice.bandwidth), choice.bandwidth.value, []
    for axis, sigma in enumerate(choice.bandwidth.sigmas):
        bulk, count = problem.space.unit[axis] or sigma, chart.points if len(value) == 1 else 20
        sigmas = np.geomspace(min(sigma / 12, bulk / 30), max(sigma * 3, bulk), count)
        sigmas = np.sort(np.r_[sigmas, sigma])
        factors = np.where(np.arange(len(value)) == axis, sigmas[:, None] / sigma, 1)
        scores = np.array(
            [score(Bandwidth((value.T * f).T)) if cloud.size > 1 else math.nan for f in factors]
        )
        curves.append((sigmas, np.where(np.isfinite(scores), scores, np.nan)))
    return Criterion(chart.name, curves, choice.remarks, chart.is_error)


def settle_sigma_t(rule: str, choice: Choice, smoother: Smoother, sample: Sample) -> float:
    sigmas = choice.bandwidth.sigmas
    x_span, t_span = float(np.ptp(sample.x_limits[0])), float(np.ptp(sample.t_limits))
    if rule == "auto" and t_span:
        return choice.sigma_t or likeliest_sigma_t(smoother)
    if rule == "auto":
        log.info("%s has only one distinct value, so sigma_t is set to sigma", sample.t_name)
    elif not np.allclose(sigmas / sigmas[0], 1):
        complaint = f"{rule} needs one sigma for all predictors; use a number or auto"
        raise OptionError("sigma_t", complaint)
    elif rule == "page" and x_span and t_span:
        ratio = t_span / x_span
        if sample.x_scales[0].is_calendar or not 1 / _LIKE_RANGES <= ratio <= _LIKE_RANGES:
            log.info(
                "%s and %s differ in scale, so sigma_t = %.4g × sigma, the ratio of their ranges",
                *(sample.x_names[0], sample.t_name, ratio),
            )
            return float(sigmas[0] * ratio)
    return float(sigmas[0])
