"""Mixtures tabulated on nodes that follow the data, and what is read from such a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.mixture import STEPS_PER_SD, TAIL_STEPS, Mixture, gaussian
from nwplot.stats.sums.cloud import blocks

# Every distant observation makes a tiny bump of its own; a mode is at least this share of the peak.
LOWEST_MODE = 0.05

_Z = np.arange(-TAIL_STEPS, TAIL_STEPS + 1) / STEPS_PER_SD
_CDF_LESS_STEP = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z]) - (_Z >= 0)


def tables(mixture: Mixture) -> Iterator[tuple[slice, "Table"]]:
    """Tables of bounded size that cover the mixture's targets."""
    count = len(mixture.weights)
    for rows in blocks(count, int(count * (1 << 19) / mixture.lattice_size())):
        yield rows, Table(mixture.rows(rows).on_lattice())


@dataclass(frozen=True, eq=False)
class Table:
    lattice: Mixture

    @property
    def nodes(self) -> Floats:
        return self.lattice.centres.ravel()

    @property
    def _step(self) -> float:
        return self.lattice.sd / STEPS_PER_SD

    def _smoothed(self, stencil: Floats) -> Floats:
        count = len(self.nodes)
        grain = 1 << max(0, count.bit_length() - 3)
        length = -(-count // grain) * grain
        wrapped = np.roll(np.pad(stencil, (0, length - len(stencil))), -TAIL_STEPS)
        spectrum = np.fft.rfft(self.lattice.weights, length) * np.fft.rfft(wrapped)
        return np.fft.irfft(spectrum, length)[:, :count]

    @cached_property
    def _pdf(self) -> Floats:
        """Probability per step, kept positive so that it has a logarithm."""
        return np.maximum(self._smoothed(gaussian(_Z) / STEPS_PER_SD), 1e-300)

    @cached_property
    def _cdf(self) -> Floats:
        cdf = self.lattice.weights.cumsum(axis=1) + self._smoothed(_CDF_LESS_STEP)
        return np.maximum.accumulate(np.clip(cdf, 0, 1), axis=1)

    def _cubic(self, row: Indices, node: Indices) -> tuple[Floats, Floats, Floats, Floats]:
        """The Hermite cubic of the cdf between a node and the next, lowest power first."""
        low, rise = self._cdf[row, node], self._cdf[row, node + 1] - self._cdf[row, node]
        left, right = self._pdf[row, node], self._pdf[row, node + 1]
        return low, left, 3 * rise - 2 * left - right, left + right - 2 * rise

    @staticmethod
    def _evaluate(cubic: tuple[Floats, Floats, Floats, Floats], fraction: Floats) -> Floats:
        return cubic[0] + fraction * (cubic[1] + fraction * (cubic[2] + fraction * cubic[3]))

    @property
    def _each_row(self) -> Indices:
        return np.arange(len(self._pdf))[:, None]

    def cdf(self, t: Floats) -> Floats:
        node = np.clip(np.searchsorted(self.nodes, t) - 1, 0, len(self.nodes) - 2)
        fraction = np.clip(t - self.nodes[node], 0, self._step) / self._step
        return np.clip(self._evaluate(self._cubic(self._each_row, node), fraction), 0, 1)

    def quantile(self, q: Floats) -> Floats:
        below = np.array([(self._cdf < level).sum(axis=1) for level in q]).T
        node = np.clip(below - 1, 0, len(self.nodes) - 2)
        cubic = self._cubic(self._each_row, node)
        # Bisection is monotone in q whatever the rounding, so quantiles cannot cross.
        fraction = np.zeros(node.shape)
        for width in 0.5 ** np.arange(1, 25):
            fraction += width * (self._evaluate(cubic, fraction + width) < q)
        return np.asarray(self.nodes[node] + fraction * self._step)

    def _crossings(self, log_height: Floats) -> tuple[Indices, Indices, Floats]:
        """Where each row's density passes its height: upward and downward in turn."""
        above = self._pdf > np.exp(log_height)[:, None]
        above[:, [0, -1]] = False
        row, node = np.nonzero(above[:, 1:] != above[:, :-1])
        # Near one bell the log density is a parabola; a line between nodes misses narrow regions.
        before, here, after = np.log(self._pdf[row, node + np.arange(-1, 2)[:, None]])
        bend, rising = (before - 2 * here + after) / 2, above[row, node + 1]
        tilt, gap = after - here - bend, log_height[row] - here
        root = np.sqrt(np.maximum(tilt**2 + 4 * bend * gap, 0))
        divisor = tilt + np.where(rising, root, -root)
        fraction = np.divide(2 * gap, divisor, out=np.zeros_like(gap), where=divisor != 0)
        return row, node, np.clip(fraction, 0, 1)

    def hdr(self, level: float) -> list[Floats]:
        """Per target, the (intervals, 2) where the density is highest and holds `level`."""
        log_height = np.log(self._pdf.max(axis=1))
        for drop in 25 * 0.5 ** np.arange(1, 23):
            row, node, fraction = self._crossings(log_height - drop)
            ends = self._evaluate(self._cubic(row, node), fraction)
            mass = np.bincount(row[::2], ends[1::2] - ends[::2], len(log_height))
            log_height -= drop * (mass < level)
        row, node, fraction = self._crossings(log_height - drop)
        return self._by_row(row[::2], (self.nodes[node] + fraction * self._step).reshape(-1, 2))

    def modes(self) -> list[Floats]:
        middle = self._pdf[:, 1:-1]
        tall = middle >= LOWEST_MODE * middle.max(axis=1, keepdims=True)
        row, node = np.nonzero(tall & (middle > self._pdf[:, :-2]) & (middle >= self._pdf[:, 2:]))
        before, here, after = self._pdf[row, node + np.arange(3)[:, None]]
        rise, fall = np.log1p((here - before) / before), np.log1p((here - after) / after)
        shift = (rise - fall) / (2 * (rise + fall))
        return self._by_row(row, self.nodes[node + 1] + shift * self._step)

    def _by_row(self, row: Indices, values: Floats) -> list[Floats]:
        return np.split(values, np.searchsorted(row, np.arange(1, len(self._pdf))))
