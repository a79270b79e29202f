"""The products of x and t whose kernel-weighted means the model needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.stats.sums.cloud import Cloud, Rows

# A term lists variables: 0 … p−1 are the predictors in units of σ, and T is the target.
# (i,) stands for a mean and (i, j) for a covariance, which needs both means among the terms.
Term = tuple[int, ...]
T = -1

# Below this variance of x, in σ², the slope of degree 1 is damped.
FLAT_VARIANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Frame:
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
                np.multiply(row_of[term[:1]], row_of[term[1:]], out=row)
        if cloud.weights is not None:
            charges *= cloud.weights[rows]
        return charges


def centre(means: Floats, terms: Sequence[Term], origins: Sequence[Floats | float]) -> Mask:
    """In place, turn means about `origins` into plain means and covariances.

    Returns where no variance lost too many digits in the subtraction.
    """
    row_of = dict(zip(terms, means, strict=True))
    precise = np.ones(means.shape[1], dtype=bool)
    for term, row in row_of.items():
        if len(term) == 2:
            product = row_of[term[:1]] * row_of[term[1:]]
            row -= product
            if term == (T, T):
                precise &= product * 1e-7 <= row
            elif term[0] == term[1]:
                # The slope's error grows with the distance over which it is extrapolated.
                lever = 1 + np.abs(row_of[term[:1]] + origins[term[0]])
                precise &= product * lever * 1e-7 <= row + FLAT_VARIANCE
    for term, row in row_of.items():
        if len(term) == 1:
            row += origins[term[0]]
    return precise
