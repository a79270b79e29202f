"""The products of x and t whose kernel-weighted means the model needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations_with_replacement

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.sums.cloud import Cloud, Rows

# A term lists variables, the target last: 0 … p−1 are the predictors in units of σ, and T is the
# target. (i,) stands for a mean and a longer term for a central moment, such as the covariance
# (i, j). Every part of a term must be among the terms, and its shorter parts before it.
Term = tuple[int, ...]
T = -1

# A monomial of x with less variance than this, in units of σ, has its coefficient damped.
FLAT_VARIANCE = 1e-3


def monomials(predictors: int, degree: int) -> list[Term]:
    """The products of up to `degree` predictors, the shortest first."""
    axes = range(predictors)
    return [term for n in range(degree) for term in combinations_with_replacement(axes, n + 1)]


def evaluate(terms: Sequence[Term], variables: Sequence[Floats]) -> list[Floats]:
    return [reduce(np.multiply, [variables[i] for i in term]) for term in terms]


@dataclass(frozen=True, eq=False)
class Basis:
    """Terms measured from one origin, which many targets can share."""

    terms: Sequence[Term]
    sigma: Floats
    x_origin: Floats
    t_origin: float

    @property
    def kinds(self) -> int:
        return 1 + len(self.terms)

    def charges(self, cloud: Cloud, rows: Rows) -> Floats:
        """The weights of some rows, then the weights times each term."""
        t = cloud.t[rows]
        charges = np.empty((self.kinds, len(t)))
        charges[0] = 1
        row_of = dict(zip(self.terms, charges[1:], strict=True))
        for term, row in row_of.items():
            if term == (T,):
                np.subtract(t, self.t_origin, out=row)
            elif len(term) == 1:
                (axis,) = term
                np.divide(cloud.x[axis][rows] - self.x_origin[axis], self.sigma[axis], out=row)
            else:
                np.multiply(row_of[term[:-1]], row_of[term[-1:]], out=row)
        if cloud.weights is not None:
            charges *= cloud.weights[rows]
        return charges


def centre(means: Floats, terms: Sequence[Term], origins: Sequence[Floats | float]) -> Mask:
    """In place, turn means about `origins` into plain means and central moments.

    Returns where no variance lost too many digits in the subtraction.
    """
    raw: dict[Term, Floats] = dict(zip(terms, means.copy(), strict=True))

    @cache
    def moment(centred: Term, plain: Term = ()) -> Floats | float:
        """E[(a − ā) rest] = E[a rest] − ā E[rest], for one centred variable after another."""
        if not centred:
            return raw[plain] if plain else 1.0
        rest, last = centred[:-1], centred[-1:]
        return moment(rest, last + plain) - raw[last] * moment(rest, plain)

    of = dict(zip(terms, means, strict=True))
    for term, row in of.items():
        row[:] = raw[term] + origins[term[0]] if len(term) == 1 else moment(term)
    moment.cache_clear()
    precise = np.ones(means.shape[1], dtype=bool)
    for term, variance in of.items():
        if term == (T, T):
            precise &= raw[term] * 1e-7 <= variance
        elif len(term) in (2, 4) and len(set(term)) == 1:
            if len(term) == 4:  # the variance of a square that the line leaves unexplained
                line = of[term[:2]]
                variance = variance - line**2 - of[term[:3]] ** 2 / np.maximum(line, FLAT_VARIANCE)
            # A coefficient's error grows with the distance over which it is extrapolated.
            lever = (1 + np.abs(of[term[:1]])) ** (len(term) // 2)
            precise &= raw[term] * lever * 1e-7 <= variance + FLAT_VARIANCE
    return precise
