"""Mixtures for one predictor and many rows, from cell moments in x and t together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.mixture import Mixture
from nwplot.stats.sums.cloud import Cloud, Rows, blocks
from nwplot.stats.sums.neighbours import normalise
from nwplot.stats.sums.placement import Axis, Placement, node_charges, to_nodes
from nwplot.stats.sums.region import Region

_ORDER = 14
_T_CELL = 3.0  # in σₜ
_FOURIER_STEP = 1 / 3  # in σₜ
_MANY_CELLS = 128


@dataclass(frozen=True, eq=False)
class Binned:
    """A region's observations as charges on a lattice of nodes.

    Above degree 0, the slope that the targets have in common is taken out of t beforehand.
    """

    region: Region
    sigma_t: float
    crowd: Cloud  # the rows on the lattice
    strays: Cloud  # the rows in a thin tail of t, which are fewer than their nodes would be
    x_axis: Axis
    t_axis: Axis
    t_origin: float
    polynomial: Floats | None = None  # (M, degree): what is left of each target's, in z
    level: Floats | None = None  # the height at each target of the line that was taken out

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
        cloud, sigma, level = region.cloud, region.sigma[0], None
        if polynomial is not None:
            common, start = (polynomial[:, 0].min() + polynomial[:, 0].max()) / 2, region.box[0, 0]
            cloud = replace(cloud, t=cloud.t - t_origin - common * (cloud.x[0] - start) / sigma)
            polynomial = np.c_[polynomial[:, 0] - common, polynomial[:, 1:]]
            t_origin, level = 0.0, common * (region.at[0] - start) / sigma
            # A slope makes t's Gaussian vary along x too. A parabola's is taken where k fades.
            bend = np.abs(polynomial[:, 1:]).sum(axis=1)
            slope = np.abs(polynomial[:, 0]) + 2 * bend * np.hypot(region.nearest, 3)
            steepness *= max(1, math.hypot(1, slope.max() / sigma_t) / 1.2)
        x_axis = Axis.covering(cloud.x[0], 2 * sigma / steepness, _ORDER)
        t_axis = Axis.covering(cloud.t, _T_CELL * sigma_t, _ORDER)
        crowd, strays = cloud, cloud.take(slice(0))
        if t_axis.count > _MANY_CELLS:
            cell = t_axis.locate(cloud.t)[0]
            sizes = np.bincount(cell)
            is_stray = (sizes < min(_ORDER * x_axis.count, sizes.max() / _MANY_CELLS))[cell]
            crowd, strays = cloud.renumbered(~is_stray), cloud.renumbered(is_stray)
            t_axis = Axis.covering(crowd.t, _T_CELL * sigma_t, _ORDER)
        return cls(region, sigma_t, crowd, strays, x_axis, t_axis, t_origin, polynomial, level)

    @classmethod
    def rough(
        cls, region: Region, distance: float, sigma_t: float, t_origin: float
    ) -> "Binned | None":
        """A lattice good for densities but not quantiles, where that is the faster to fill."""
        cloud = region.cloud
        (low,), (high,) = cloud.limits
        x_axis = Axis.spanning(low, high, region.sigma[0] / (1.25 * max(distance, 2.5)), 4)
        t_axis = Axis.spanning(cloud.t.min(), cloud.t.max(), sigma_t / 2.4, 4)
        binned = cls(region, sigma_t, cloud, cloud.take(slice(0)), x_axis, t_axis, t_origin)
        return binned if binned.size < min(2 * len(cloud), 1 << 21) else None

    @property
    def size(self) -> int:
        return self.x_axis.count * self.t_axis.count * self.x_axis.order**2

    @cached_property
    def cost(self) -> float:
        """Rough nanoseconds."""
        per_target = 60.0 * (self.t_axis.count * _ORDER + len(self.strays))
        if self.polynomial is not None:
            padding = 4 * self.region.largest_rise(self.polynomial) + 24 * self.sigma_t
            span = self.t_axis.count * self.t_axis.width
            cells = min(self.x_axis.count, 16 * self.region.sigma[0] / self.x_axis.width)
            per_target += 2e4 + (span + 4 * padding) * cells * _ORDER / self.sigma_t
            waves = self.t_axis.count * _ORDER * padding / self.sigma_t
            per_target += waves * (60 + 2 * self.x_axis.count) / len(self.region)
        return 5e5 + 60 * len(self.crowd) + 8 * self.size + per_target * len(self.region)

    def _charges(self) -> Floats:
        crowd = self.crowd
        axes, points = (self.x_axis, self.t_axis), (crowd.x[0], crowd.t)
        each = np.broadcast_to(1.0 if crowd.weights is None else crowd.weights, (1, len(crowd)))

        def weights(rows: Rows) -> Floats:
            return np.array(each[:, rows])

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
        """The distances in σ from some targets to the nodes and then the strays, and their k."""
        region, axis = self.region, self.x_axis
        places = np.r_[axis.node_positions(), self.strays.x[0] - axis.start]
        z = (places - (region.at[0][targets, None] - axis.start)) / region.sigma[0]
        k = -0.5 * z**2
        near = k >= k.max(axis=1, keepdims=True) - region.reach**2 / 2
        # Whole cells stay or go together, since their nodes' charges partly cancel.
        nodes = near[:, : axis.count * axis.order]
        nodes[:] = nodes.reshape(len(z), -1, axis.order).any(axis=2).repeat(axis.order, axis=1)
        k[~near] = -np.inf
        normalise(k)
        return z, k

    def mixtures(self) -> Iterator[tuple[Indices, Mixture]]:
        charges, order = self._charges(), np.argsort(self.region.at[0])
        t = self.t_axis.node_positions() + (self.t_axis.start - self.t_origin)
        if self.polynomial is not None:
            sheared = _Sheared(charges, t, self.sigma_t, self.region.largest_rise(self.polynomial))
        for rows in blocks(len(order), 100 if self.x_axis.order < _ORDER else 32):
            chosen = order[rows]
            z, k = self._kernel(chosen)
            used = np.flatnonzero(k.any(axis=0))
            nodes, strays = np.split(used, [used.searchsorted(len(charges))])
            some = self.strays.renumbered(strays - len(charges))
            stray_weights, stray_t = k[:, strays] * some.point_weights, some.t - self.t_origin
            if self.polynomial is None or self.level is None:
                weights = np.c_[k[:, nodes] @ charges[nodes], stray_weights]
                centres = np.r_[t, stray_t][None]
            else:
                powers = enumerate(self.polynomial[chosen].T, 1)
                rise = np.sum([b[:, None] * z**n for n, b in powers], axis=0)
                weights = np.c_[sheared.weights(nodes, k[:, nodes], rise[:, nodes]), stray_weights]
                centres = np.c_[np.tile(sheared.centres, (len(k), 1)), stray_t - rise[:, strays]]
                centres += self.level[chosen, None]
            weights /= weights.sum(axis=1, keepdims=True)
            yield self.region.targets[chosen], Mixture(weights, centres, self.sigma_t)


class _Sheared:
    """A polynomial slides each column of nodes along t by its own amount: a Fourier phase.

    The result is interpolated onto an even grid, by dropping the frequencies that σₜ erases.
    t is cut into blocks that are transformed one by one, so that a long range costs no more
    than its occupied parts. Each block has half its length on either side to slide into.
    """

    def __init__(self, charges: Floats, t: Floats, sigma_t: float, largest_shift: float) -> None:
        step = _FOURIER_STEP * sigma_t
        length = 32 * math.ceil((largest_shift + 11 * sigma_t) / step / 16)
        block = np.floor((t - t[0]) / (length * step))
        occupied, firsts = np.unique(block, return_index=True)
        omega = 2 * np.pi * np.fft.rfftfreq(2 * length, step)
        passed = np.exp(-((omega * sigma_t / 7.3) ** 12))
        place = t - t[0] - (block - 0.5) * length * step
        self._fundamental = omega[1]
        self._spectra = np.zeros((len(omega), len(charges), len(occupied)), dtype=complex)
        for number, run in enumerate(np.split(np.arange(len(t)), firsts[1:])):
            waves = (np.exp(-1j * np.outer(place[run], omega)) * passed).view(float)
            # Where t follows x closely, a few cells of x fill only a few of t.
            for nodes in blocks(len(charges), 2 * _ORDER):
                some = charges[nodes, run[0] : run[-1] + 1]
                filled = some.any(axis=0)
                spectra = some[:, filled] @ waves[filled]
                self._spectra[:, nodes, number] = spectra.view(complex).T
        halves = np.union1d(occupied, occupied + 1)
        self._slots = halves.searchsorted(occupied)
        self.centres = t[0] + ((halves[:, None] - 0.5) * length + np.arange(length)).ravel() * step

    def weights(self, nodes: Indices, k: Floats, shifts: Floats) -> Floats:
        """From some targets' k and shifts at some columns of nodes, their weights at `centres`."""
        phases, turn = k.astype(complex), np.exp(1j * self._fundamental * shifts)
        sums = np.empty((len(k), len(self._slots), len(self._spectra)), dtype=complex)
        for frequency, spectrum in enumerate(self._spectra):
            sums[..., frequency] = phases @ spectrum[nodes]
            phases *= turn
        first, second = np.split(np.fft.irfft(sums), 2, axis=-1)
        weights = np.zeros((len(k), self._slots[-1] + 2, first.shape[-1]))
        weights[:, self._slots] = first
        weights[:, self._slots + 1] += second
        return weights.reshape(len(k), -1)
