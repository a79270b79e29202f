"""The textbook model: one bandwidth for all of x."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.errors import NwplotError
from nwplot.sample import Sample
from nwplot.stats.bands.confidence import Confidence
from nwplot.stats.bands.estimate import Estimate
from nwplot.stats.bands.prediction import PredictionBand
from nwplot.stats.bandwidth import LARGEST_RATIO, Bandwidth
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.conditional import Conditional, Part
from nwplot.stats.distribution.readings import Distribution
from nwplot.stats.leave_one_out import Diagnostics, Residuals
from nwplot.stats.local import LocalFit, Smoother
from nwplot.stats.select.rules import (
    Choice,
    Criterion,
    Problem,
    choose,
    criterion_of,
    settle_sigma_t,
)
from nwplot.stats.sums.cloud import Cloud, Columns, blocks
from nwplot.stats.sums.neighbours import BLOCK_PAIRS, weigh
from nwplot.stats.sums.region import regions


class Textbook:
    """A `Model`. `sigma` and `sigma_t` are checked values, or the rules that choose them."""

    def __init__(
        self,
        sample: Sample,
        cloud: Cloud,
        sigma: Bandwidth | str,
        sigma_t: float | str,
        degree: int,
        bounds: Callable[[], Bounds],
    ) -> None:
        self._sample = sample
        self._cloud = cloud
        self._sigma = sigma
        self._sigma_t = sigma_t
        self._degree = degree
        self._bounds = bounds
        self._last: tuple[Floats, set[str], LocalFit] | None = None

    @property
    def method(self) -> str:
        return self._sigma if isinstance(self._sigma, str) else "fixed"

    @property
    def sigma(self) -> Floats:
        return self._bandwidth.value

    @cached_property
    def sigma_t(self) -> float:
        if not isinstance(self._sigma_t, str):
            return self._sigma_t
        return settle_sigma_t(self._sigma_t, self._choice, self._smoother, self._sample)

    def mean(self, at: Columns) -> Floats:
        return self._local(at).mean.copy()

    def sd(self, at: Columns) -> Floats:
        return np.hypot(self.sigma_t, np.sqrt(self._local(at, "variance").variance))

    def slope(self, at: Columns) -> Floats:
        return self._bandwidth.per_unit(self._local(at, "slope").slope)

    def sigma_at(self, at: Columns) -> Floats:
        return np.tile(self._bandwidth.sigmas, (len(at[0]), 1))

    def support(self, at: Columns) -> Floats:
        # On a cycle the smoother caps σ, past which the support only grows in proportion.
        growth = self._bandwidth.aligned_sigma[0] / self._smoother.sigma[0]
        with np.errstate(under="ignore"):
            return np.asarray(np.exp(self._local(at).moments.log_support) * growth)

    def kernel(self, at: Columns, rows: Indices | None) -> Floats:
        smoother, count = self._smoother, len(self._cloud)
        wanted = np.arange(count) if rows is None else np.unique(rows)
        column = np.full(count, -1)
        column[wanted] = np.arange(len(wanted))
        kernel = np.zeros((len(at[0]), len(wanted)))
        for region in regions(smoother.cloud, smoother.sigma, self._targets(at)):
            columns = column[region.cloud.rows(slice(None))]
            index = np.flatnonzero(columns >= 0)
            # With many rows to normalise over, the wanted ones are rescaled by the fast sums.
            rescale = rows is not None and region.pairs > 16 * BLOCK_PAIRS
            among = index if rescale else np.arange(len(columns))
            for part in blocks(len(region), BLOCK_PAIRS // len(among)) if len(index) else ():
                near, targets = weigh(region.only(part), among[None]), region.targets[part]
                if rescale:
                    share = near.log_support - self._local(at).moments.log_support[targets]
                    k = near.k * np.exp(np.clip(share, -700, 0))[:, None]
                else:
                    k = near.k[:, index]
                # A row's images add up in its column.
                places = targets[:, None] * len(wanted) + columns[index]
                np.add.at(kernel.reshape(-1), places.ravel(), k.ravel())
        return kernel if rows is None else kernel[:, column[rows]]

    @property
    def distribution(self) -> Distribution:
        return Distribution(self._mixtures, self._smoother.cloud.t_centre)

    def prediction(self, at: Columns, level: float) -> tuple[Floats, Floats]:
        return self._prediction.limits(self._targets(at), level)

    def estimate(self, at: Columns) -> Estimate:
        return self._confidence.estimate(self._targets(at))

    def confidence(self, at: Columns, tail: float) -> tuple[Floats, Floats]:
        return self.estimate(at).limits(tail)

    def simultaneous_tail(self, level: float) -> float:
        return self._confidence.simultaneous_tail(level)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return self._residuals.diagnostics()

    def criterion(self) -> Criterion:
        return criterion_of(self.method, self._problem, self._choice)

    @cached_property
    def _choice(self) -> Choice:
        if isinstance(self._sigma, Bandwidth):
            return Choice(self._sigma)
        return choose(self._sigma, self._problem, self._sample)

    @property
    def _problem(self) -> Problem:
        fixed_sigma_t = None if isinstance(self._sigma_t, str) else self._sigma_t
        return Problem(self._cloud, self._degree, fixed_sigma_t)

    @property
    def _bandwidth(self) -> Bandwidth:
        return self._choice.bandwidth

    @cached_property
    def _smoother(self) -> Smoother:
        bandwidth = self._bandwidth
        return Smoother(bandwidth.aligned(self._cloud), bandwidth.aligned_sigma, self._degree)

    @cached_property
    def _prediction(self) -> PredictionBand:
        return PredictionBand(self._residuals, self._confidence.noise.dependence, self._bounds())

    @cached_property
    def _confidence(self) -> Confidence:
        return Confidence(self._residuals)

    @cached_property
    def _residuals(self) -> Residuals:
        return Residuals(self._smoother)

    def _targets(self, at: Columns) -> Columns:
        distance = np.abs(np.array(at) - self._sample.x_limits[:, :1]).max(axis=1, initial=0)
        if (distance > LARGEST_RATIO * self._bandwidth.sigmas).any():
            raise NwplotError("a point to evaluate lies more than 1e60 sigma from the data")
        return self._bandwidth.align(at, self._cloud)

    def _local(self, at: Columns, *needs: str) -> LocalFit:
        """The local fit, reused while calls stay on the same points."""
        targets, last = self._targets(at), self._last
        if last is None or not last[1].issuperset(needs) or not np.array_equal(last[0], targets):
            local = self._smoother.local_fit(
                targets, variance="variance" in needs, slope="slope" in needs
            )
            last = self._last = np.array(targets), set(needs), local
        return last[2]

    def _mixtures(self, at: Columns, window: tuple[float, float]) -> Iterator[Part]:
        targets = self._targets(at)
        polynomial = self._smoother.local_fit(targets).polynomial if self._degree else None
        return Conditional(self._smoother, self.sigma_t, targets, polynomial, window).mixtures()
