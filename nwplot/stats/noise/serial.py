"""Noise that neighbouring cells share, told from signal by how it spreads over the scales.

Noise gives every block of a scale the same expected energy, set by its spectrum. Signal is
confined to the coarse scales, to a few blocks (a peak, a step), or to a few frequencies.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.noise.cycles import without_cycles
from nwplot.stats.noise.differences import ORDER
from nwplot.stats.noise.energies import TERMS, Energies, by_frequency, by_position

SMALLEST_BLOCK = 7
_TEMPERING = 0.6
_HARDLY_SHARED = 1.1  # the inflation of a broad average
_PLAIN_ENERGY = 40.0  # of one block, in noise variances

# Priors.
_INDEPENDENT = 19.0  # the odds that no noise is shared
_FEATURES = 0.1  # the share of a scale's blocks that hold sharp features, if any do
_SIGNAL = 0.85  # that a scale holds signal, if a finer one does

_FREQUENCY_EDGES = np.r_[0, np.pi * 2.0 ** np.linspace(-14, 0, 113)]
_FREQUENCIES = (_FREQUENCY_EDGES[1:] + _FREQUENCY_EDGES[:-1]) / 2
_LOG_VARIANCES = np.arange(-1.5, 14, 0.125)  # relative to what the finest differences show
# No real noise follows one of the spectra exactly: each scale may be off by about 15%.
_LEEWAY = np.exp(-0.5 * np.clip((_LOG_VARIANCES[:, None] - _LOG_VARIANCES) / 0.15, -15, 15) ** 2)
_LEEWAY /= _LEEWAY.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Serial:
    spectrum: Floats  # at `_FREQUENCIES`, over the variance that the finest differences show
    detail: Floats | float = np.inf  # per cell: the size of the smallest block there with signal

    def inflation(self, cells: Floats | float) -> Floats:
        """The variance of an average over so many cells, over what independence would give."""
        below = np.cumsum(self.spectrum * np.diff(_FREQUENCY_EDGES)) / _FREQUENCY_EDGES[1:]
        return np.asarray(np.interp(-np.log(cells), np.log(_FREQUENCY_EDGES[1:] / np.pi), below))


INDEPENDENT = Serial(np.ones(len(_FREQUENCIES)))


def serial_noise(x: Floats, t: Floats, variance: Floats) -> Serial:
    """The posterior mean of the spectrum. `variance` is what the finest differences show."""
    if len(x) < 2 * SMALLEST_BLOCK:
        return INDEPENDENT
    blocks = 2 ** np.arange(int(np.log2(len(x) / SMALLEST_BLOCK)), -1, -1)
    sizes = len(x) / blocks
    spectra, reach = _spectra()
    # Noise that reaches over much of the data cannot be told from their trend.
    spectra = spectra[reach <= len(x) / 16]
    bands = _bands(sizes)
    residual, cubics = by_position(x, t, 1 / variance, blocks)

    def posterior(energies: Energies) -> Floats:
        evidence = _evidence(energies, blocks, np.log(spectra @ bands).T)
        evidence[0] += np.log(_INDEPENDENT * max(len(spectra) - 1, 1))
        chances = np.exp(evidence - np.logaddexp.reduce(evidence))
        return np.asarray(np.exp(chances @ np.log(spectra)))

    def inflation(spectrum: Floats) -> float:
        return float(Serial(spectrum).inflation(len(x) / 16))

    spectrum = posterior(cubics)
    if blocks[0] > 1 and inflation(spectrum) > _HARDLY_SHARED:
        if (rest := without_cycles(x, t, residual, variance**-0.5)) is not None:
            rest_spectrum = posterior(by_position(x, rest, 1 / variance, blocks)[1])
            spectrum = min(spectrum, rest_spectrum, key=inflation)
        # A chirp fills several scales, but few of the frequencies in each.
        sums, freedom = by_frequency(residual, cubics)
        # A spectrum's slope scatters a scale's energies, as fewer degrees of freedom would.
        scattered = Energies(sums * _TEMPERING, freedom * _TEMPERING)
        spectrum = min(spectrum, posterior(scattered), key=inflation)
    return Serial(spectrum, _detail(cubics, blocks, spectrum @ bands, len(x)))


def _detail(energies: Energies, blocks: Indices, expected: Floats, count: int) -> Floats:
    """Per cell, the smallest block around it whose energy, or whose scale's, is plainly signal."""
    detail = np.full(count, np.inf)
    scales = (np.split(column, blocks.cumsum()[:-1]) for column in energies)
    for sums, freedom, noise in zip(*scales, expected, strict=True):
        plain = sums > noise * (_PLAIN_ENERGY + 2 * freedom)
        total = freedom[~plain].sum()
        everywhere = sums[~plain].sum() > noise * (1.5 * total + 3 * np.sqrt(2 * total))
        found = everywhere | (np.convolve(plain, [1, 1, 1])[1:-1] > 0)
        inside = found[np.arange(count) * len(sums) // count]
        detail[inside] = np.minimum(detail[inside], count / len(sums))
    return detail


def _evidence(energies: Energies, blocks: Indices, expected: Floats) -> Floats:
    """Each spectrum's log-likelihood, from the (scales, spectra) log variances that it expects."""
    ratio = (energies.sums / energies.freedom).clip(0.05, np.exp(_LOG_VARIANCES[-1]))
    half, starts = energies.freedom[:, None] / 2, blocks.cumsum() - blocks
    excess = np.log(ratio)[:, None] - _LOG_VARIANCES
    chi_square = half * (excess + 1 - np.exp(excess))  # below its maximum
    # Signal raises a variance by any factor, each e-fold of the first eight being as likely.
    step = (_LOG_VARIANCES[1] - _LOG_VARIANCES[0]) / 8
    density = np.exp(np.maximum(chi_square, -100))
    raised = step * density[:, ::-1].cumsum(axis=1)[:, ::-1]
    sparse = np.add.reduceat(np.log((1 - _FEATURES) * density + _FEATURES * raised), starts)
    # The finer a scale, the less likely a signal that fills it.
    dense = (
        np.log(step / np.sqrt(blocks[:, None]))
        + np.logaddexp.accumulate(sparse[:, ::-1], axis=1)[:, ::-1]
    )
    plain = np.add.reduceat(chi_square, starts)
    best = plain.max(axis=1, keepdims=True)
    plain = best + np.log(np.exp(np.maximum(plain - best, -500)) @ _LEEWAY)
    noise, signal = (
        np.array(
            [np.interp(at, _LOG_VARIANCES, row) for at, row in zip(expected, table, strict=True)]
        )
        for table in (plain, np.logaddexp(sparse, dense) - np.log(2))
    )
    # The scales below the finest with signal are noise, and those above it are either.
    either = np.logaddexp(signal + np.log(_SIGNAL), noise + np.log(1 - _SIGNAL))
    below, above = noise.cumsum(axis=0) - noise, either[::-1].cumsum(axis=0)[::-1] - either
    return np.asarray(np.logaddexp.reduce([*(below + signal + above), noise.sum(axis=0)]))


def _bands(sizes: Floats) -> Floats:
    """(frequencies, scales): the weights that average a spectrum over what each scale sees."""
    low = TERMS * np.pi / sizes
    high = np.r_[np.pi, low[:-1]]
    return np.asarray(np.diff(_FREQUENCY_EDGES[:, None].clip(low, high), axis=0) / (high - low))


@cache
def _spectra() -> tuple[Floats, Floats]:
    """White noise and its mixtures with several kinds of serial noise; their reach in cells."""
    reach, cosine = 2 ** np.arange(-0.5, 8.1, 0.5)[:, None], np.cos(_FREQUENCIES)
    rho = np.exp(-1 / reach)
    ar1 = (1 - rho**2) / (1 - 2 * rho * cosine + rho**2)
    # Averaging over a cell or an instrument's own smoothing takes out the fastest part.
    kinds = [ar1 * (1 + a * cosine) / (1 + a * rho) for a in (0, 0.5, 1)]
    window = np.ceil(2 * reach)
    kinds.append((1 - np.cos(window * _FREQUENCIES)) / (window * (1 - cosine)))  # a running mean
    mixtures = [1 - share + share * kind for share in (1, 0.85, 0.6, 0.35, 0.15) for kind in kinds]
    spectra = np.vstack([np.ones_like(cosine), *mixtures])
    differences = (1 - cosine) ** ORDER * np.diff(_FREQUENCY_EDGES)
    spectra /= (spectra @ differences / differences.sum())[:, None]
    return np.maximum(spectra, 1e-3), np.r_[0, np.tile(reach.ravel(), len(mixtures))]
