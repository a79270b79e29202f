"""The blend along one predictor: worked out at the cells, and a spline between them."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.adaptive.blend import (
    Blend,
    Local,
    Settings,
    between_steps,
    blended,
    without_extrapolation,
)
from nwplot.stats.adaptive.ladder import Ladder, rungs
from nwplot.stats.adaptive.risk import Cells
from nwplot.stats.adaptive.spline import Spline
from nwplot.stats.adaptive.warp import Warp
from nwplot.stats.noise.cell_noise import Noise
from nwplot.stats.pooling import cell_of, edges_of
from nwplot.stats.sums.cloud import Columns, differ
from nwplot.stats.walk import in_steps, step_centres, walk

_CELLS_A_BLOCK = 20  # in a block of the finest scale at which the noise model sees signal
_WIDEST_IN_BLOCKS = 2.0  # the best width is about a sixth of one
_BLUR = 0.3  # a candidate's weight is smoothed over this share of its own width
_ALLOWANCE_BLUR = 0.3
_VARIANCE_PER_SKEW = 0.7
_VARIANCE_PER_INFLUENCE = 0.9  # between 0.7 and 1, by degree and nearness to an end


def _cells(noise: Noise, fineness: float) -> Cells:
    """A hundred or two, and more wherever the noise model sees fine detail."""
    (x,), count = noise.cells.cloud.x, 100 + noise.cells.rows ** (1 / 3)
    plain = cell_of(x, edges_of(x, int(min(fineness * count, len(x)))))
    wanted = fineness * _CELLS_A_BLOCK / noise.serial.detail  # for each of the noise model's
    fine = np.cumsum(np.where(wanted * np.bincount(plain)[plain] > 1, wanted, 0)).astype(int)
    return Cells.of(noise, np.cumsum(np.diff(plain + fine, prepend=0) > 0))


class CurveBlend(Blend):
    def __init__(self, noise: Noise, warp: Warp, settings: Settings, ends: Floats) -> None:
        """The curve is computed out to `ends`, and levels off beyond them."""
        self.warp, self.cells = warp, _cells(noise, 1)
        self._period = noise.cells.cloud.domain.period if len(noise.cells) > 1 else None
        (u,), (ends,) = self._warped.x, warp((ends,))
        widths = self._widths(u) if len(u) > 1 else np.diff(ends)
        self.ladder = Ladder(self._warped, widths[:, None], settings.degree)
        self._nodes, inner = self._nodes_between(ends)
        self._values, self._influences = self.ladder.candidates((self._nodes,))
        risks = self._risks(self.ladder, self._values[inner], self._influences[inner], settings)
        count = min(len(u), max(40, len(u) // 3), 200)
        found = walk(in_steps(risks, count))
        self._steps, self.risk = step_centres(u, count), found.risk
        if settings.smooth != 1:
            # Narrower kernels need narrower cells.
            self.cells = _cells(noise, max(1 / settings.smooth, 1))
            del self._warped
            self.ladder = Ladder(self._warped, settings.smooth * widths[:, None], settings.degree)
            self._nodes = self._nodes_between(ends)[0]
            self._values, self._influences = self.ladder.candidates((self._nodes,))
        self._weights = self._at_nodes(found.weights, widths)
        self._heights = blended(self._weights, self._values)
        self._log_width = np.log(self._width(self._weights))
        self._spline = Spline(self._nodes, self._reach(), self._period)

    def _reach(self) -> Floats:
        """How far each node's slope carries on: never so far as to swing beyond the curve."""
        secants = np.pad(np.abs(np.diff(self._heights) / np.diff(self._nodes)), 1)
        steepest = np.maximum(secants[:-1], secants[1:])
        width = np.minimum(np.exp(self._log_width), np.ptp(self._nodes) / 8)
        return np.asarray(
            width / np.maximum(2 * width * steepest / (np.ptp(self._heights) or 1), 1)
        )

    def _widths(self, u: Floats) -> Floats:
        """From twice the range down to about half the closest spacing of the cells."""
        run = min(8, len(u) - 1)
        widest = self._period or 2 * float(np.ptp(u))
        narrowest = max(0.6 * float(np.min(u[run:] - u[:-run])) / run, 1e-13 * widest)
        widths = rungs(widest, math.ceil(2 * math.log2(widest / narrowest) - 1e-6) + 1)
        # Where there is detail all along, far wider fits have no chance, and cost as much as any.
        return widths[widths <= max(_WIDEST_IN_BLOCKS * self._longest_block(), 8 * narrowest)]

    def _longest_block(self) -> float:
        """Of those in which the noise model sees signal; infinite if somewhere it sees none."""
        noise = self.cells.noise
        (u,), size = self.warp(noise.cells.cloud.x), np.max(noise.serial.detail)
        return float(np.max(u[int(size) :] - u[: -int(size)])) if size < len(u) / 8 else math.inf

    def _nodes_between(self, ends: Floats) -> tuple[Floats, slice]:
        """The cells and the ends, and where the cells are among them."""
        (u,) = self._warped.x
        wanted = differ(ends, u[[0, -1]]) & (self._period is None)
        nodes = np.r_[ends[:1][wanted[:1]], u, ends[1:][wanted[1:]]]
        return nodes, slice(int(wanted[0]), int(wanted[0]) + len(u))

    def _at_nodes(self, weights: Floats, widths: Floats) -> Floats:
        """From the candidates' weights at the steps."""
        # A change of width that is abrupt beside the width itself would show as a kink.
        blurred = self._blurred(
            weights.transpose(2, 0, 1), self._steps, _BLUR * widths[:, None, None]
        )
        weights = between_steps(blurred.transpose(1, 2, 0), self._steps, self._nodes, self._period)
        # So would a small share of a candidate that is far narrower than the rest.
        narrowness = self.ladder.widths[:, 0] / self._width(weights)[:, None, None]
        weights *= np.minimum(2 * narrowness**2, 1)
        return without_extrapolation(weights, self._weight_at_nodes * self._influences / 2)

    @property
    def _weight_at_nodes(self) -> Floats:
        return np.interp(self._nodes, self._warped.x[0], self.cells.merged.weight)[:, None, None]

    def _blurred(self, values: Floats, u: Floats, widths: Floats) -> Floats:
        """(..., len(u), K) values, averaged under Gaussians between the points `u`."""
        apart = np.abs(u[:, None] - u)
        if self._period is not None:
            apart = np.minimum(apart, self._period - apart)
        exponent = apart**2 * (-0.5 / widths**2)
        gaussians = np.exp(np.maximum(exponent, -312.5, out=exponent), out=exponent)
        return np.asarray(gaussians @ values / (gaussians @ np.ones((len(u), 1))))

    def _between_nodes(self, values: Floats, at: Columns) -> Floats:
        return np.interp(self.warp(at)[0], self._nodes, values, period=self._period)

    def mean(self, at: Columns) -> Floats:
        return self._spline(self._heights, self.warp(at)[0])

    def local(self, at: Columns) -> Local:
        # At an end, a narrow candidate extrapolates, and its influence is no row's share.
        influence = blended(self._weights, self._influences.clip(0, 1 / self._weight_at_nodes))
        width = np.exp(self._between_nodes(self._log_width, at))
        return Local(width, self._between_nodes(influence, at))

    @cached_property
    def _node_variance(self) -> Floats:
        merged, influences = self.cells.merged, self._influences
        weight_of_a_part = np.interp(self._nodes, self._warped.x[0], merged.weight / merged.count)
        parts_in_reach = 1 / (weight_of_a_part[:, None, None] * influences).clip(1e-12, 1)
        influences = influences * self.cells.noise.serial.inflation(parts_in_reach)
        own, allowance = self._variance((self._nodes,), self._weights, self._values, influences)
        # The allowance is noisy, and would make the band's edges ragged.
        count = len(self._steps)
        centres, shares = (step_centres(v, count) for v in (self._nodes, allowance / own))
        widths = np.exp(np.interp(centres, self._nodes, self._log_width))
        shares = self._blurred(shares[:, None], centres, _ALLOWANCE_BLUR * widths[:, None])[:, 0]
        shares = np.interp(self._nodes, centres, shares, period=self._period)
        # The noise level is robust, and so leaves out part of a long tail.
        tail = _VARIANCE_PER_SKEW * min(self.cells.noise.skew, 2)
        return np.asarray(own * (_VARIANCE_PER_INFLUENCE + tail + shares))

    def standard_error(self, at: Columns) -> Floats:
        # In a gap, and past the ends, the truth may as well carry on where the curve levels off.
        carried_on = replace(
            self._spline, reach=np.full(len(self._nodes), 1e3 * np.ptp(self._nodes))
        )
        doubt = carried_on(self._heights, self.warp(at)[0]) - self.mean(at)
        bounded = np.minimum(np.abs(doubt), np.ptp(self._heights))
        return np.asarray(np.sqrt(self._variance_at(at) + bounded**2))

    def _variance_at(self, at: Columns) -> Floats:
        (u,), logs = self.warp(at), np.log(self._node_variance)
        inside = u if self._period else u.clip(self._nodes[0], self._nodes[-1])
        # The spline only rounds the corners of the straight lines.
        straight = self._between_nodes(logs, at)
        return np.asarray(np.exp(self._spline(logs, inside).clip(straight - 0.5, straight + 0.5)))

    def kernel(self, at: Columns) -> Floats:
        index, shares = self._spline.shares(self.warp(at)[0])
        used, place = np.unique(index, return_inverse=True)
        at_nodes = self.ladder.kernel((self._nodes[used],), self._weights[used])
        return np.asarray(np.einsum("mn,mnk->mk", shares, at_nodes[place.reshape(index.shape)]))
