"""The variation of t cut up by scale, and within each scale by position or by frequency.

The cells are cut into blocks of about 8, 16, 32, … A block's energy is what two cubics on its
halves explain beyond one cubic on the whole; at the finest scale, all that a cubic leaves. Under
independent noise the energies are independent χ² variables, however uneven x is.
"""

from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices

TERMS = 4  # of a cubic


class Energies(NamedTuple):
    """Per block, from the finest scale to the coarsest."""

    sums: Floats
    freedom: Floats


def by_position(x: Floats, t: Floats, weight: Floats, blocks: Indices) -> tuple[Floats, Energies]:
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
    for _ in range(TERMS):  # Gram-Schmidt on 1, x, x², x³
        term = basis[-1] * x if basis else root
        for earlier in basis:
            term = term - earlier * dot(earlier, term)
        basis.append(term / np.sqrt(dot(term, term) + 1e-300))
        residual -= basis[-1] * dot(basis[-1], residual)
    unexplained, finest = np.add.reduceat(residual**2, firsts), blocks[0]
    halves = unexplained[:-1].reshape(-1, 2).sum(axis=1)
    sums = np.maximum(unexplained - np.r_[np.zeros(finest), halves], 0)
    freedom = np.r_[lengths[:finest] - TERMS, np.full(finest - 1, TERMS)]
    return residual[-count:], Energies(sums, freedom)


def by_frequency(residual: Floats, like: Energies) -> Energies:
    """The same energy in as many parts, cut up by frequency in place of by position."""
    count = len(residual)
    power = np.abs(np.fft.rfft(np.r_[residual, residual[::-1]])[:count]) ** 2 / (2 * count)
    power[TERMS] += power[:TERMS].sum()  # the cubic took nearly all of these
    firsts = (like.freedom.cumsum() - like.freedom).astype(np.intp)
    return Energies(np.add.reduceat(power[: TERMS - 1 : -1], firsts), like.freedom)
