"""Mixtures for one predictor and many rows, from cell moments in x and t together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.mixture import Mixture
from nwplot.stats.sums.cells import Axis, Placement, node_charges, to_nodes
from nwplot.stats.sums.cloud import Rows, blocks
from nwplot.stats.sums.neighbours import normalise
from nwplot.stats.sums.region import Region

_ORDER = 14
_T_CELL = 3.0  # in σₜ
_FOURIER_STEP = 0.4  # in σₜ


@dataclass(frozen=True, eq=False)
class Binned:
    """A region's observations as charges on a lattice of nodes.

    Above degree 0, the slope that the targets have in common is taken out of t beforehand.
    """

    region: Region
    sigma_t: float
    t: Floats
    x_axis: Axis
    t_axis: Axis
    t_origin: float
    polynomial: Floats | None  # (M, degree): what is left of each target's, in z
    level: Floats | None  # the height at each target of the line that was taken out

    @classmethod
    def plan(
        cls,
        region: Region,
        steepness: float,
        sigma_t: float,
        t_origin: float,
        polynomial: Floats | None,
    ) -> "Binned":
        """Lay out the lattice, with cells of 2σ / `steepness`; nothing is summed yet."""
        (x,), t, sigma, level = region.cloud.x, region.cloud.t, region.sigma[0], None
        if polynomial is not None:
            common, start = (polynomial[:, 0].min() + polynomial[:, 0].max()) / 2, region.box[0, 0]
            t, t_origin = t - t_origin - common * (x - start) / sigma, 0.0
            polynomial = np.c_[polynomial[:, 0] - common, polynomial[:, 1:]]
            level = common * (region.at[0] - start) / sigma
            # A slope makes t's Gaussian vary along x too. A parabola's is taken where k fades.
            bend = np.abs(polynomial[:, 1:]).sum(axis=1)
            slope = np.abs(polynomial[:, 0]) + 2 * bend * np.hypot(region.nearest, 3)
            steepness *= max(1, math.hypot(1, slope.max() / sigma_t) / 1.2)
        x_axis = Axis.covering(x, 2 * sigma / steepness, _ORDER)
        t_axis = Axis.covering(t, _T_CELL * sigma_t, _ORDER)
        return cls(region, sigma_t, t, x_axis, t_axis, t_origin, polynomial, level)

    @classmethod
    def rough(cls, region: Region, sigma_t: float, t_origin: float) -> "Binned | None":
        """A lattice good for densities but not quantiles, where that is the faster to fill."""
        cloud = region.cloud
        (low,), (high,) = cloud.limits
        x_axis = Axis.spanning(low, high, region.sigma[0] / 6.5, 4)
        t_axis = Axis.spanning(cloud.t.min(), cloud.t.max(), sigma_t / 2.4, 4)
        binned = cls(region, sigma_t, cloud.t, x_axis, t_axis, t_origin, None, None)
        return binned if binned.size < min(2 * len(cloud), 1 << 21) else None

    @property
    def size(self) -> int:
        return self.x_axis.count * self.t_axis.count * self.x_axis.order**2

    @cached_property
    def cost(self) -> float:
        """Rough nanoseconds."""
        per_target = 60.0 * self.t_axis.count * _ORDER
        if self.polynomial is not None:
            padding = 2 * self.region.largest_rise(self.polynomial) + 12 * self.sigma_t
            span = np.minimum(np.diff(self.t_axis.node_positions()), padding).sum() + padding
            cells = min(self.x_axis.count, 16 * self.region.sigma[0] / self.x_axis.width)
            per_target += 2e4 + 8 * cells * _ORDER * span / self.sigma_t
        return 5e5 + 60 * len(self.t) + 8 * self.size + per_target * len(self.region)

    def _charges(self) -> Floats:
        cloud = self.region.cloud

        def weights(rows: Rows) -> Floats:
            count = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
            return np.ones((1, count)) if cloud.weights is None else cloud.weights[None, rows]

        axes, points = (self.x_axis, self.t_axis), (cloud.x[0], self.t)
        if self.x_axis.order < _ORDER:
            return np.asarray(node_charges(axes, points, weights, 1)[0])
        placement = Placement(axes, points)
        moments = placement.spread(weights, 1).reshape(self.x_axis.count, -1, _ORDER, _ORDER)
        # Each column of cells turns into rows of nodes in the memory that it already has.
        charges = moments.reshape(self.x_axis.count, _ORDER, -1, _ORDER)
        for column, out in zip(moments, charges, strict=True):
            out[:] = (to_nodes(_ORDER).T @ column @ to_nodes(_ORDER)).transpose(1, 0, 2)
        return charges.reshape(self.x_axis.count * _ORDER, -1)

    def _kernel(self, targets: Indices) -> tuple[Floats, Floats]:
        """The nodes' distances from some targets in σ, and their Gaussian weights."""
        region, order = self.region, self.x_axis.order
        at = region.at[0][targets, None] - self.x_axis.start
        z = (self.x_axis.node_positions() - at) / region.sigma[0]
        k = -0.5 * z**2
        # Whole cells stay or go together, since their nodes' charges partly cancel.
        near = k >= k.max(axis=1, keepdims=True) - region.reach**2 / 2
        k[~near.reshape(len(z), -1, order).any(axis=2).repeat(order, axis=1)] = -np.inf
        normalise(k)
        return z, k

    def mixtures(self) -> Iterator[tuple[Indices, Mixture]]:
        charges, order = self._charges(), np.argsort(self.region.at[0])
        t = self.t_axis.node_positions() + (self.t_axis.start - self.t_origin)
        if self.polynomial is not None:
            sheared = _Sheared(charges, t, self.sigma_t, self.region.largest_rise(self.polynomial))
        for rows in blocks(len(order), 32):
            chosen = order[rows]
            z, k = self._kernel(chosen)
            if self.polynomial is None or self.level is None:
                first, last = np.flatnonzero(k.any(axis=0))[[0, -1]]
                weights = k[:, first : last + 1] @ charges[first : last + 1]
                centres, sd = t[None], self.sigma_t
            else:
                rise = sum(b[:, None] * z**n for n, b in enumerate(self.polynomial[chosen].T, 1))
                weights = sheared.weights(k, np.asarray(rise))
                centres, sd = (
                    sheared.centres + self.level[chosen, None],
                    self.sigma_t / math.sqrt(2),
                )
            weights /= weights.sum(axis=1, keepdims=True)
            yield self.region.targets[chosen], Mixture(weights, centres, sd)


class _Sheared:
    """A polynomial slides each column of nodes along t by its own amount: a Fourier phase.

    Half of σₜ² is applied here. That keeps the result smooth enough to sample on an even grid.
    """

    def __init__(self, charges: Floats, t: Floats, sigma_t: float, largest_shift: float) -> None:
        margin, step = largest_shift + 6 * sigma_t, _FOURIER_STEP * sigma_t
        self._runs = []
        grids = []
        # Stretches of t far apart, as a wild value makes them, are transformed one by one.
        for run in np.split(np.arange(len(t)), np.flatnonzero(np.diff(t) > 2 * margin) + 1):
            start = t[run[0]] - margin
            count = 32 * math.ceil((t[run[-1]] + margin - start) / step / 32)
            omega = 2 * np.pi * np.fft.rfftfreq(count, step)
            waves = np.exp(-1j * np.outer(t[run] - start, omega) - (omega * sigma_t) ** 2 / 4)
            spectra = (charges[:, run[0] : run[-1] + 1] @ waves.view(float)).view(complex)
            self._runs.append((omega[1], spectra))
            grids.append(start + step * np.arange(count))
        self.centres = np.concatenate(grids)

    def weights(self, k: Floats, shifts: Floats) -> Floats:
        return np.array([self._one(*target) for target in zip(k, shifts, strict=True)])

    def _one(self, k: Floats, shift: Floats) -> Floats:
        used = np.flatnonzero(k)
        span = slice(used[0], used[-1] + 1)
        parts = []
        for fundamental, spectra in self._runs:
            phases = np.empty_like(spectra[span])
            phases[:] = np.exp(1j * fundamental * shift[span, None])
            phases[:, 0] = k[span]
            np.cumprod(phases, axis=1, out=phases)
            parts.append(np.fft.irfft(np.einsum("xf,xf->f", phases, spectra[span])))
        return np.concatenate(parts)
