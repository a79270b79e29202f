"""How well a bandwidth does, and how its neighbours would."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.bandwidth import Bandwidth
from nwplot.stats.merged import Merged
from nwplot.stats.residuals import Residuals
from nwplot.stats.select.choice import Choice
from nwplot.stats.select.criteria import corrected_aic, cross_validation
from nwplot.stats.select.density_cv import DensitySearch
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.several_predictors import sigma_ratio, subsample
from nwplot.stats.sums.cloud import Cloud


class Diagnostics(NamedTuple):
    loo_mse: float
    loo_r2: float
    degrees_of_freedom: float


class Criterion(NamedTuple):
    name: str
    curves: list[tuple[Floats, Floats]]  # per predictor: values of σ, and the criterion at each
    remarks: tuple[str, ...]  # why `auto` may lie away from the minimum


def diagnose(residuals: Residuals) -> Diagnostics:
    groups, freedom = residuals.groups, residuals.degrees_of_freedom()
    if groups.rows < 2:
        return Diagnostics(math.nan, math.nan, freedom)
    squares = groups.squares(*residuals.values)
    r2 = 1 - squares / groups.total_squares if groups.total_squares else math.nan
    return Diagnostics(squares / groups.cloud.total_weight, r2, freedom)


def _scorer(choice: Choice, cloud: Cloud, degree: int) -> tuple[str, Callable[[Bandwidth], float]]:
    if choice.rule == "density-cv":
        search = DensitySearch(cloud, degree, None)
        return "leave-one-out −log p(t|x)", lambda bandwidth: search.criterion(bandwidth.value)
    chosen = choice.bandwidth
    scale = chosen.sigmas / (8 if len(cloud.x) == 1 else 1)
    # With three or more predictors the curve, like the search, is that of a subsample.
    some = subsample(cloud) if len(cloud.x) > 2 else cloud
    widening = sigma_ratio(len(cloud) / len(some), scale < np.ptp(cloud.limits, axis=0))
    groups = Merged.at_scale(some, _narrowest(chosen) if chosen.is_full else scale)
    log_variance = math.log((groups.total_squares or 1) / groups.cloud.total_weight)

    def score(bandwidth: Bandwidth) -> float:
        aligned = groups.moved_to(bandwidth.aligned(groups.cloud))
        sigma = bandwidth.aligned_sigma * widening
        if choice.rule == "aicc":
            return corrected_aic(aligned, sigma, degree) / groups.rows + log_variance
        return math.exp(cross_validation(aligned, sigma, degree) / groups.rows + log_variance)

    return "corrected AIC" if choice.rule == "aicc" else "leave-one-out mean squared error", score


def _narrowest(bandwidth: Bandwidth) -> Floats:
    return np.asarray(1 / np.linalg.norm(np.linalg.inv(bandwidth.value), axis=0))


def criterion_of(choice: Choice, cloud: Cloud, degree: int) -> Criterion:
    name, score = _scorer(choice, cloud, degree)
    value, curves = choice.bandwidth.value, []
    for axis, sigma in enumerate(choice.bandwidth.sigmas):
        bulk = Extent.of(cloud.x[axis]).bulk or sigma
        count = 60 if len(cloud.x) == 1 and choice.rule != "density-cv" else 20
        sigmas = np.geomspace(min(sigma / 12, bulk / 30), max(sigma * 3, bulk), count)
        sigmas = np.sort(np.r_[sigmas, sigma])
        factors = np.where(np.arange(len(value)) == axis, sigmas[:, None] / sigma, 1)
        scores = np.array(
            [score(Bandwidth((value.T * f).T)) if len(cloud) > 1 else math.nan for f in factors]
        )
        curves.append((sigmas, np.where(np.isfinite(scores), scores, np.nan)))
    return Criterion(name, curves, choice.remarks)
