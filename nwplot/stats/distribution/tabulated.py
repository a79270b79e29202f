"""Distributions tabulated on even nodes, and what is read from such a table."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.mixture import STEPS_PER_SD, TAIL_STEPS, Mixture, gaussian
from nwplot.stats.sums.cloud import blocks

# Every distant observation makes a tiny bump of its own; a mode is at least this share of the peak.
LOWEST_MODE = 0.05
NO_HEIGHT = 1e-300  # stands for 0, but has a logarithm

_Z = np.arange(-TAIL_STEPS, TAIL_STEPS + 1) / STEPS_PER_SD
_CDF_LESS_STEP = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z]) - (_Z >= 0)


def tables(mixture: Mixture) -> Iterator[tuple[slice, "DensityTable"]]:
    """Tables of bounded size that cover the mixture's targets."""
    count = len(mixture.weights)
    for rows in blocks(count, int(count * (1 << 19) / mixture.lattice_size())):
        yield rows, DensityTable.of(mixture.rows(rows))


class Entries(Protocol):
    """An array of (rows, nodes), or something that works out its entries when they are read."""

    def __len__(self) -> int: ...

    def __getitem__(self, entries: tuple[Indices, Indices], /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Tabulated:
    """One distribution a row. Nodes are a step apart, except across stretches with no mass."""

    nodes: Floats
    step: float
    masses: Entries  # the density times the step
    below: Entries  # the cdf

    def _cubic(self, row: Indices, node: Indices) -> tuple[Floats, Floats, Floats, Floats]:
        """The Hermite cubic of the cdf between a node and the next, lowest power first."""
        low, rise = self.below[row, node], self.below[row, node + 1] - self.below[row, node]
        left, right = self.masses[row, node], self.masses[row, node + 1]
        return low, left, 3 * rise - 2 * left - right, left + right - 2 * rise

    @staticmethod
    def _evaluate(cubic: tuple[Floats, Floats, Floats, Floats], fraction: Floats) -> Floats:
        return cubic[0] + fraction * (cubic[1] + fraction * (cubic[2] + fraction * cubic[3]))

    @property
    def each_row(self) -> Indices:
        return np.arange(len(self.masses))[:, None]

    def _place(self, t: Floats) -> tuple[Indices, Floats]:
        node = np.clip(np.searchsorted(self.nodes, t) - 1, 0, len(self.nodes) - 2)
        return node, np.clip(t - self.nodes[node], 0, self.step) / self.step

    def cdf(self, t: Floats) -> Floats:
        """`t` is one list for all rows or a list for each, and so are the arguments below."""
        node, fraction = self._place(t)
        return self._evaluate(self._cubic(self.each_row, node), fraction)

    def density(self, t: Floats) -> Floats:
        node, fraction = self._place(t)
        _, linear, square, cube = self._cubic(self.each_row, node)
        return np.maximum(linear + fraction * (2 * square + 3 * cube * fraction), 0) / self.step

    def quantile(self, q: Floats) -> Floats:
        node, last = np.zeros((len(self.below), q.shape[-1]), dtype=np.intp), len(self.nodes) - 2
        for leap in 1 << np.arange(last.bit_length())[::-1]:
            farther = np.minimum(node + leap, last)
            node = np.where(self.below[self.each_row, farther] < q, farther, node)
        cubic = self._cubic(self.each_row, node)
        # Bisection is monotone in q whatever the rounding, so quantiles cannot cross.
        fraction = np.zeros(node.shape)
        for width in 0.5 ** np.arange(1, 25):
            fraction += width * (self._evaluate(cubic, fraction + width) < q)
        return np.asarray(self.nodes[node] + fraction * self.step)


@dataclass(frozen=True, eq=False)
class DensityTable(Tabulated):
    """With regions and modes."""

    heights: Floats  # the density in t, to which the nodes need not be linear

    @classmethod
    def of(cls, mixture: Mixture) -> "DensityTable":
        lattice = mixture.on_lattice()
        masses = np.maximum(_convolved(lattice.weights, gaussian(_Z) / STEPS_PER_SD), NO_HEIGHT)
        below = lattice.weights.cumsum(axis=1) + _convolved(lattice.weights, _CDF_LESS_STEP)
        below = np.maximum.accumulate(np.clip(below, 0, 1), axis=1)
        return cls(lattice.centres.ravel(), lattice.sd / STEPS_PER_SD, masses, below, masses)

    def _crossings(self, log_height: Floats) -> tuple[Indices, Indices, Floats]:
        """Where each row's density passes its height: upward and downward in turn."""
        above = self.heights > np.exp(log_height)[:, None]
        above[:, [0, -1]] = False
        row, node = np.nonzero(above[:, 1:] != above[:, :-1])
        # Near one bell the log density is a parabola; a line between nodes misses narrow regions.
        before, here, after = np.log(self.heights[row, node + np.arange(-1, 2)[:, None]])
        bend, rising = (before - 2 * here + after) / 2, above[row, node + 1]
        tilt, gap = after - here - bend, log_height[row] - here
        root = np.sqrt(np.maximum(tilt**2 + 4 * bend * gap, 0))
        divisor = tilt + np.where(rising, root, -root)
        fraction = np.divide(2 * gap, divisor, out=np.zeros_like(gap), where=divisor != 0)
        return row, node, np.clip(fraction, 0, 1)

    def mass_above(self, log_height: Floats) -> Floats:
        row, node, fraction = self._crossings(log_height)
        ends = self._evaluate(self._cubic(row, node), fraction)
        return np.bincount(row[::2], ends[1::2] - ends[::2], len(log_height)).astype(float)

    def region_above(self, log_height: Floats) -> list[Floats]:
        row, node, fraction = self._crossings(log_height)
        return self._by_row(row[::2], (self.nodes[node] + fraction * self.step).reshape(-1, 2))

    def hdr(self, level: float) -> list[Floats]:
        """Per target, the (intervals, 2) where the density is highest and holds `level`."""
        return self.region_above(height_holding(level, self.heights.max(axis=1), self.mass_above))

    def modes(self, rival: Floats | float = 0.0) -> list[Floats]:
        """`rival` is the height of any peak that is not in the table."""
        middle = self.heights[:, 1:-1]
        tall = middle >= LOWEST_MODE * np.maximum(middle.max(axis=1), rival)[:, None]
        row, node = np.nonzero(
            tall & (middle > self.heights[:, :-2]) & (middle >= self.heights[:, 2:])
        )
        before, here, after = self.heights[row, node + np.arange(3)[:, None]]
        rise, fall = -np.log1p((np.maximum([before, after], 1e-9 * here) - here) / here)
        shift = (rise - fall) / (2 * (rise + fall))
        return self._by_row(row, self.nodes[node + 1] + shift * self.step)

    def _by_row(self, row: Indices, values: Floats) -> list[Floats]:
        return np.split(values, np.searchsorted(row, np.arange(1, len(self.heights))))


def height_holding(level: float, peak: Floats, mass_above: Callable[[Floats], Floats]) -> Floats:
    """The logarithm of the greatest height above which lies `level` of the mass, by bisection."""
    log_height = np.log(peak)
    for drop in 25 * 0.5 ** np.arange(1, 23):
        log_height -= drop * (mass_above(log_height - drop) < level)
    return np.asarray(log_height - drop)


def _convolved(weights: Floats, stencil: Floats) -> Floats:
    count = weights.shape[1]
    grain = 1 << max(0, count.bit_length() - 3)
    length = -(-count // grain) * grain
    wrapped = np.roll(np.pad(stencil, (0, length - len(stencil))), -TAIL_STEPS)
    return np.fft.irfft(np.fft.rfft(weights, length) * np.fft.rfft(wrapped), length)[:, :count]
