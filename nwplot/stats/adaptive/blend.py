"""What the blend along one predictor and that over several have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.adaptive.ladder import Ladder
from nwplot.stats.adaptive.risk import Cells
from nwplot.stats.adaptive.warp import Warp
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.local import Smoother
from nwplot.stats.sums.cloud import Cloud, Columns

# Risks that a candidate starts with, over the whole range.
_CURVATURE_RISK = 0.7  # for degree 2
_UNLIKE_RISK = 10.0  # for a width that is e times the other groups', or more

_BIAS_ALLOWANCE = 0.6
_NO_WEIGHT = 1e-10


@dataclass(frozen=True)
class Settings:
    degree: int | None = None
    smooth: float = 1.0
    # The width, as (M, p), that the groups of one figure have on average.
    usual_width: Callable[[Columns], Floats] | None = None


class Local(NamedTuple):
    """The blend at some points."""

    width: Floats  # the first predictor's, in the warped coordinates
    influence: Floats  # the mean's share in a cell of unit weight at the point


class Blend(ABC):
    """m(x) = Σ w(x) m_c(x) over the candidates c of a ladder."""

    cells: Cells  # those that the weights were chosen on
    warp: Warp
    ladder: Ladder
    risk: float
    all_rows: Merged | None = None  # the ladder's points, if the cells are only a sample

    @abstractmethod
    def local(self, at: Columns) -> Local: ...

    @abstractmethod
    def mean(self, at: Columns) -> Floats: ...

    @abstractmethod
    def standard_error(self, at: Columns) -> Floats: ...

    @abstractmethod
    def kernel(self, at: Columns) -> Floats:
        """(M, the ladder's points)."""

    def _width(self, weights: Floats) -> Floats:
        return np.asarray(np.exp(weights.sum(axis=1) @ np.log(self.ladder.widths[:, 0])))

    def sigma_at(self, at: Columns) -> Floats:
        shape = self.ladder.widths[0] / self.ladder.widths[0, 0]
        return np.asarray(self.local(at).width[:, None] * shape * self.warp.stretch(at))

    def support(self, at: Columns) -> Floats:
        """Σ rows · Gaussian at the local width, between its values at the two nearest rungs."""
        rows = self.cells.rows if self.all_rows is None else self.all_rows.count
        cloud, widths = replace(self.ladder.cloud, weights=rows), self.ladder.widths
        rung = 2 * np.log2(widths[0, 0] / self.local(at).width)
        log_support, warped = np.zeros(len(rung)), self.warp(at)
        for number, sigma in enumerate(widths):
            share = 1 - np.abs(rung - number)
            if (near := share > 0).any():
                some = tuple(u[near] for u in warped)
                log_support[near] += share[near] * Smoother(cloud, sigma, 0).log_support(some)
        return np.exp(np.maximum(log_support, -700))

    @cached_property
    def _warped(self) -> Cloud:
        return replace(self.cells.cloud, x=self.warp(self.cells.cloud.x))

    def _risks(
        self, ladder: Ladder, values: Floats, influences: Floats, settings: Settings
    ) -> Floats:
        """The cells' risks, with each candidate's starting risk spread over them."""
        x = self.cells.cloud.x
        start = (
            np.zeros(values.shape)
            + _CURVATURE_RISK * np.equal(ladder.degrees[: values.shape[1]], 2)[:, None]
        )
        if settings.usual_width is not None:
            usual = (settings.usual_width(x) / self.warp.stretch(x))[:, None, None]
            unlike = np.log(ladder.widths / usual).mean(axis=-1) ** 2
            start += _UNLIKE_RISK * np.minimum(unlike, 1)
        return self.cells.risks(values, influences) + start / len(values)

    def _variance(
        self, at: Columns, weights: Floats, values: Floats, influences: Floats
    ) -> tuple[Floats, Floats]:
        """The blend's variance at warped points, and an allowance on top of it.

            (Σ w sd)²,    Σ w (m_c − m)² + 0.6 (m at half the widths − m)²

        The allowance is for the choice among the candidates, and for their bias.
        """
        # A candidate's variance is at most its influence times the mean of weight × variance
        # under the squared kernel, which is a Gaussian √2 narrower.
        units = replace(self._warped, t=self.cells.merged.weight * self.cells.variance)
        first, last = np.flatnonzero(weights.max(axis=(0, 1)) > _NO_WEIGHT)[[0, -1]]
        used = np.s_[..., first : last + 1]
        local = Ladder(units, self.ladder.widths[first : last + 1] / np.sqrt(2), 0).fits(at)[0]
        sd = blended(weights[used], np.sqrt(np.abs(influences[used] * local)))
        narrower = np.minimum(np.arange(values.shape[2]) + 2, values.shape[2] - 1)
        apart = values - blended(weights, values)[:, None, None]
        choice, bias = blended(weights, apart**2), blended(weights, apart[..., narrower])
        return sd**2, choice + _BIAS_ALLOWANCE * bias**2


def blended(weights: Floats, values: Floats) -> Floats:
    return np.asarray(np.einsum("mdr,mdr->m", weights, values))


def normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=(1, 2), keepdims=True))


def without_extrapolation(weights: Floats, leverage: Floats) -> Floats:
    """Far from the cells a narrow fit is mere extrapolation, and its variance tells against it."""
    return normalised(weights / np.abs(leverage).clip(1, 1e50) ** 2)


def between_steps(
    weights: Floats, steps: Floats, at: Floats, period: float | None = None
) -> Floats:
    """The weights at some points, in proportion between those of the two nearest steps."""
    if period is not None:
        at = steps[0] + (at - steps[0]) % period
        steps, weights = np.r_[steps, steps[0] + period], np.concatenate([weights, weights[:1]])
    place = np.interp(at, steps, np.arange(len(steps)))
    before, share = place.astype(np.intp), (place % 1)[:, None, None]
    mixed = (1 - share) * weights[before] + share * weights[np.minimum(before + 1, len(steps) - 1)]
    return normalised(mixed)
