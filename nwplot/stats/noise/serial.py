"""Noise that neighbouring cells share, told from signal by how it spreads over the scales.

The cells are cut into blocks of about 8, 16, 32, … At each scale, a block's energy is what two
cubics on its halves explain beyond one cubic on the whole. Noise gives every block of a scale the
same expected energy, set by its spectrum. Signal is confined to the coarse scales, to a few
blocks (a peak, a step), or to a few frequencies (a cycle). To see the last, the same energy
is also cut up by frequency, and only what looks like noise both ways counts as noise.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.noise.differences import ORDER

_TERMS = 4  # of a cubic
SMALLEST_BLOCK = 7
_HARDLY_SHARED = 1.1

# Priors.
_INDEPENDENT = 0.95  # that no noise is shared
_FEATURES = 0.1  # the share of a scale's blocks that hold sharp features, if any do
_SIGNAL = 0.85  # that a scale holds signal, if a finer one does

_FREQUENCY_EDGES = np.r_[0, np.pi * 2.0 ** np.linspace(-14, 0, 113)]
_FREQUENCIES = (_FREQUENCY_EDGES[1:] + _FREQUENCY_EDGES[:-1]) / 2
_LOG_VARIANCES = np.arange(-1.5, 14, 0.125)  # relative to what the finest differences show


@dataclass(frozen=True, eq=False)
class Serial:
    spectrum: Floats  # at `_FREQUENCIES`, over the variance that the finest differences show
    finest_signal: float  # the cells in a block of the finest scale that holds signal

    def inflation(self, cells: Floats | float) -> Floats:
        """The variance of an average over so many cells, over what independence would give."""
        below = np.cumsum(self.spectrum * np.diff(_FREQUENCY_EDGES)) / _FREQUENCY_EDGES[1:]
        return np.asarray(np.interp(-np.log(cells), np.log(_FREQUENCY_EDGES[1:] / np.pi), below))


INDEPENDENT = Serial(np.ones(len(_FREQUENCIES)), np.inf)


class _Energies(NamedTuple):
    """Per block, from the finest scale to the coarsest."""

    sums: Floats
    freedom: Indices


def serial_noise(x: Floats, t: Floats, variance: Floats) -> Serial:
    """The posterior mean of the spectrum. `variance` is what the finest differences show."""
    if len(x) < 2 * SMALLEST_BLOCK:
        return INDEPENDENT
    blocks = 2 ** np.arange(int(np.log2(len(x) / SMALLEST_BLOCK)), -1, -1)
    sizes = len(x) / blocks
    spectra, reach = _spectra()
    # Noise that reaches over much of the data cannot be told from their trend.
    spectra = spectra[reach <= len(x) / 16]
    expected = np.log(spectra @ _bands(sizes)).T
    residual, cubics = _cubics(x, t, 1 / variance, blocks)

    def posterior(energies: _Energies) -> Serial:
        joint = _evidence(energies, blocks, expected)
        joint[:, 0] += np.log(_INDEPENDENT / (1 - _INDEPENDENT) * max(len(spectra) - 1, 1))
        chance = np.exp(joint - np.logaddexp.reduce(joint, axis=None))
        finest = np.searchsorted(chance.sum(axis=1).cumsum(), 0.5)
        spectrum = np.exp(chance.sum(axis=0) @ np.log(spectra))
        return Serial(spectrum, float(np.r_[sizes, np.inf][finest]))

    found = posterior(cubics)
    if blocks[0] == 1 or found.inflation(len(x) / 16) < _HARDLY_SHARED:
        return found
    by_frequency = posterior(_cosines(residual, cubics))
    return min(found, by_frequency, key=lambda each: float(each.inflation(len(x) / 16)))


def _cubics(x: Floats, t: Floats, weight: Floats, blocks: Indices) -> tuple[Floats, _Energies]:
    """The standardised residuals about one cubic, and the blocks' energies."""
    count, root = len(x), np.sqrt(weight)
    # All the scales lie end to end, so that each operation serves every block.
    firsts = np.concatenate([i * count + np.arange(n) * count // n for i, n in enumerate(blocks)])
    lengths = np.diff(firsts, append=count * len(blocks))
    x, residual, root = (np.tile(column, len(blocks)) for column in (x, t * root, root))

    def dot(a: Floats, b: Floats) -> Floats:
        return np.add.reduceat(a * b, firsts).repeat(lengths)

    x -= x[firsts + lengths // 2].repeat(lengths)
    basis: list[Floats] = []
    for _ in range(_TERMS):  # Gram-Schmidt on 1, x, x², x³
        term = basis[-1] * x if basis else root
        for earlier in basis:
            term = term - earlier * dot(earlier, term)
        basis.append(term / np.sqrt(dot(term, term) + 1e-300))
        residual -= basis[-1] * dot(basis[-1], residual)
    unexplained, finest = np.add.reduceat(residual**2, firsts), blocks[0]
    halves = unexplained[:-1].reshape(-1, 2).sum(axis=1)
    sums = np.maximum(unexplained - np.r_[np.zeros(finest), halves], 0)
    freedom = np.r_[lengths[:finest] - _TERMS, np.full(finest - 1, _TERMS)]
    return residual[-count:], _Energies(sums, freedom)


def _cosines(residual: Floats, like: _Energies) -> _Energies:
    """The same energy in as many parts, cut up by frequency in place of by position."""
    count = len(residual)
    power = np.abs(np.fft.rfft(np.r_[residual, residual[::-1]])[:count]) ** 2 / (2 * count)
    power[_TERMS] += power[:_TERMS].sum()  # the cubic took nearly all of these
    firsts = like.freedom.cumsum() - like.freedom
    return _Energies(np.add.reduceat(power[: _TERMS - 1 : -1], firsts), like.freedom)


def _evidence(energies: _Energies, blocks: Indices, expected: Floats) -> Floats:
    """(finest scale with signal, spectrum): the log-likelihood. In the last row there is none."""
    ratio = (energies.sums / energies.freedom).clip(0.05, np.exp(_LOG_VARIANCES[-1]))
    half, starts = energies.freedom[:, None] / 2, blocks.cumsum() - blocks
    excess = np.log(ratio)[:, None] - _LOG_VARIANCES
    chi_square = half * (excess + 1 - np.exp(excess))  # below its maximum
    # Signal raises a variance by any factor, each e-fold of the first eight being as likely.
    step = (_LOG_VARIANCES[1] - _LOG_VARIANCES[0]) / 8
    density = np.exp(np.maximum(chi_square, -100))
    raised = step * density[:, ::-1].cumsum(axis=1)[:, ::-1]
    sparse = np.add.reduceat(np.log((1 - _FEATURES) * density + _FEATURES * raised), starts)
    dense = np.log(step) + np.logaddexp.accumulate(sparse[:, ::-1], axis=1)[:, ::-1]
    noise, signal = (
        np.array(
            [np.interp(at, _LOG_VARIANCES, row) for at, row in zip(expected, table, strict=True)]
        )
        for table in (np.add.reduceat(chi_square, starts), np.logaddexp(sparse, dense) - np.log(2))
    )
    # The scales below the finest with signal are noise, and those above it are either.
    either = np.logaddexp(signal + np.log(_SIGNAL), noise + np.log(1 - _SIGNAL))
    below, above = noise.cumsum(axis=0) - noise, either[::-1].cumsum(axis=0)[::-1] - either
    return np.vstack([below + signal + above, noise.sum(axis=0)])


def _bands(sizes: Floats) -> Floats:
    """(frequencies, scales): the weights that average a spectrum over what each scale sees."""
    low = _TERMS * np.pi / sizes
    high = np.r_[np.pi, low[:-1]]
    return np.diff(_FREQUENCY_EDGES[:, None].clip(low, high), axis=0) / (high - low)


@cache
def _spectra() -> tuple[Floats, Floats]:
    """White noise, then mixtures of it with AR(1) noise, plain or averaged; and their reach."""
    reach, share, averaged = (
        grid.reshape(-1, 1)
        for grid in np.meshgrid(2 ** np.arange(-0.5, 8.1, 0.5), [1, 0.85, 0.6, 0.35, 0.15], [0, 1])
    )
    rho, cosine = np.exp(-1 / reach), np.cos(_FREQUENCIES)
    shared = (1 - rho**2) / (1 - 2 * rho * cosine + rho**2) * ((1 + cosine) / (1 + rho)) ** averaged
    spectra = np.vstack([np.ones_like(cosine), 1 - share + share * shared])
    differences = (1 - cosine) ** ORDER * np.diff(_FREQUENCY_EDGES)
    return spectra / (spectra @ differences / differences.sum())[:, None], np.r_[0, reach.ravel()]
