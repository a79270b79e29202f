"""The bandwidth in t."""

import numpy as np

from nwplot.errors import NwplotError
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.stats.bandwidth import SIGMA_T_RULES, positive
from nwplot.stats.local import Smoother
from nwplot.stats.select.choice import Choice
from nwplot.stats.select.extent import Extent
from nwplot.stats.select.likelihood import SCORED_ROWS, Likelihood, sigma_t_bounds
from nwplot.stats.thinning import thinned

_ENOUGH_SUPPORT = 100.0  # a subsample needs about this many rows near each x
_LIKE_RANGES = 5.0


def read_sigma_t(sigma_t: float | str, sample: Sample) -> float | str:
    if isinstance(sigma_t, str) and sigma_t in SIGMA_T_RULES:
        return sigma_t
    return positive(sigma_t, "sigma_t", float(np.ptp(sample.t_limits)), SIGMA_T_RULES[:2])


def settle_sigma_t(rule: str, choice: Choice, smoother: Smoother, sample: Sample) -> float:
    sigmas = choice.bandwidth.sigmas
    x_span, t_span = float(np.ptp(sample.x_limits[0])), float(np.ptp(sample.t_limits))
    if rule == "auto" and t_span:
        return choice.sigma_t or _by_likelihood(smoother)
    if rule == "auto":
        log.info("%s has only one distinct value, so sigma_t is set to sigma", sample.t_name)
    elif not np.allclose(sigmas / sigmas[0], 1):
        raise NwplotError(
            f"sigma_t {rule} needs one sigma for all predictors; use a number or auto"
        )
    elif rule == "page" and x_span and t_span:
        ratio = t_span / x_span
        if sample.x_is_time[0] or not 1 / _LIKE_RANGES <= ratio <= _LIKE_RANGES:
            log.info(
                "%s and %s differ in scale, so sigma_t = %.4g × sigma, the ratio of their ranges",
                *(sample.x_names[0], sample.t_name, ratio),
            )
            return float(sigmas[0] * ratio)
    return float(sigmas[0])


def _by_likelihood(smoother: Smoother) -> float:
    cloud = smoother.cloud
    t, some = Extent.of(cloud.t), thinned(cloud, SCORED_ROWS)
    if len(some) < len(cloud):
        sparse = Smoother(some, smoother.sigma, 0).log_support(some.x)
        others = max(np.exp(np.median(sparse)) * len(some) / some.total_weight - 1, 0.1)
        most = 200_000 if len(cloud.x) == 1 else 6000
        some = thinned(cloud, int(np.clip(len(some) * _ENOUGH_SUPPORT / others, len(some), most)))
    low, high = sigma_t_bounds(t)
    likelihood = Likelihood(Smoother(some, smoother.sigma, smoother.degree), (low, high), 0.04)
    # Without a floor under the density, one wild t would set σₜ for all the others.
    floor = 1e-3 / (min(len(some), SCORED_ROWS) * t.bulk)
    sigma_t = likelihood.best(floor=floor)
    if likelihood.tied_share(sigma_t) > 0.25:
        # Ties have pulled it down. If t is merely rounded, the lower bound has dealt with that.
        untied = likelihood.best(ties=False, floor=floor)
        sigma_t = untied if untied > 2.5 * t.gap else sigma_t
    return float(max(sigma_t * (len(some) / len(cloud)) ** 0.2, low))
