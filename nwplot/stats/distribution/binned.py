"""Mixtures for one predictor and many rows, from cell moments in x and t together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.mixture import Mixture
from nwplot.stats.kernel.cells import Axis, Placement, to_series
from nwplot.stats.kernel.cloud import Rows, blocks
from nwplot.stats.kernel.neighbours import normalise
from nwplot.stats.kernel.region import Region

_ORDER = 14
_T_CELL = 3.0  # in σₜ
_FOURIER_STEP = 0.4  # in σₜ


@dataclass(frozen=True, eq=False)
class Binned:
    """A region's observations as charges on a lattice of nodes. t is measured from `origin`."""

    region: Region
    x_axis: Axis
    t_axis: Axis
    sigma_t: float
    origin: float

    @classmethod
    def plan(cls, region: Region, x_cell: float, sigma_t: float, origin: float) -> "Binned":
        """Lay out the lattice, with cells `x_cell` σ wide; nothing is summed yet."""
        x_axis = Axis.covering(region.cloud.x[0], x_cell * region.sigma[0], _ORDER)
        t_axis = Axis.covering(region.cloud.t, _T_CELL * sigma_t, _ORDER)
        return cls(region, x_axis, t_axis, sigma_t, origin)

    @property
    def size(self) -> int:
        return self.x_axis.count * self.t_axis.count * _ORDER**2

    def _charges(self) -> Floats:
        cloud = self.region.cloud

        def weights(rows: Rows) -> Floats:
            return np.ones_like(rows, dtype=float) if cloud.weights is None else cloud.weights[rows]

        placement = Placement((self.x_axis, self.t_axis), (cloud.x[0], cloud.t))
        moments = placement.spread(weights, 1).reshape(self.x_axis.count, -1, _ORDER, _ORDER)
        charges = np.empty((self.x_axis.count, _ORDER, self.t_axis.count, _ORDER))
        for column, out in zip(moments, charges, strict=True):
            out[:] = (to_series(_ORDER).T @ column @ to_series(_ORDER)).transpose(1, 0, 2)
        return charges.reshape(self.x_axis.count * _ORDER, -1)

    def mixtures(self, slope: Floats | None) -> Iterator[tuple[Indices, Mixture]]:
        """`slope` is per σ, for each of the region's targets; None for degree 0."""
        region, charges = self.region, self._charges()
        x = self.x_axis.node_positions()
        t = self.t_axis.node_positions() + (self.t_axis.start - self.origin)
        order = np.argsort(region.at[0])
        sheared = None
        if slope is not None:
            sheared = _Sheared(charges, t, self.sigma_t, self._largest_shift(slope))
        for rows in blocks(len(order), 64):
            chosen = order[rows]
            z = (x - (region.at[0][chosen, None] - self.x_axis.start)) / region.sigma[0]
            k = -0.5 * z**2
            # Whole cells stay or go together, since their nodes' charges partly cancel.
            near = k >= k.max(axis=1, keepdims=True) - region.reach**2 / 2
            near = near.reshape(len(z), -1, _ORDER).any(axis=2).repeat(_ORDER, axis=1)
            k[~near] = -np.inf
            normalise(k)
            if sheared is None or slope is None:
                used = np.flatnonzero(near.any(axis=0))
                weights, centres, sd = k[:, used] @ charges[used], t, self.sigma_t
            else:
                weights = sheared.weights(k, slope[chosen, None] * z)
                centres, sd = sheared.centres, self.sigma_t / math.sqrt(2)
            weights /= weights.sum(axis=1, keepdims=True)
            yield region.targets[chosen], Mixture(weights, centres[None], sd)

    def _largest_shift(self, slope: Floats) -> float:
        return float(np.max(np.abs(slope) * np.hypot(self.region.nearest, self.region.reach)))

    def cost(self, slope: Floats | None) -> float:
        """Rough nanoseconds."""
        per_target = 60.0 * self.t_axis.count * _ORDER
        if slope is not None:
            t = self.t_axis.node_positions()
            span = np.minimum(np.diff(t), 2 * self._largest_shift(slope) + 12 * self.sigma_t).sum()
            span += 2 * self._largest_shift(slope)
            cells = min(self.x_axis.count, 16 * self.region.sigma[0] / self.x_axis.width)
            per_target += 8 * cells * _ORDER * span / self.sigma_t
        return 5e5 + 60 * len(self.region.cloud) + 8 * self.size + per_target * len(self.region)


class _Sheared:
    """Degree 1 slides each column of nodes along t by its own amount: a phase in Fourier space.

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
