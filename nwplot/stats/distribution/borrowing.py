"""How far along x each knot borrows rows for its shape."""

from statistics import NormalDist

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.distribution.knots import Knots

_WIDTHS = 2 ** -np.arange(-1, 5.1, 0.5)
_FEWEST_ROWS = 40  # a kernel with fewer under it is soon out of favour
# The nudge keeps rounding errors from deciding where exactly half the rows lie below.
_CLASS_ENDS = [NormalDist().cdf(z) - 1e-9 for z in np.linspace(-2, 2, 11)]
# Under Mallows' 2, since fitting the centre and the scale has used up some of the noise.
_PENALTY = 1.8
_TEMPERATURE = 3.5
_RISK_WIDTH = 0.1
_FAR_RISK = 0.1  # the weight of the risk at distant knots
_BLUR = 0.4  # in the widths that a knot trusts
_CLOSE = 0.04  # knots that are no farther apart have much the same shape


class Borrowing:
    """Blends Gaussian kernels, by how well each predicts the class of z that a row falls in.

    `histograms` hold the weight of the rows nearest to each knot, and `squares` the sums of their
    squared weights. Entry [k, j] of a kernel is the share at knot k of a unit weight at knot j.
    """

    def __init__(self, histograms: Floats, squares: Floats, knots: Knots) -> None:
        self._used = used = squares > 0
        self._histograms, self._squares = histograms[used], squares[used]
        self._between_knots = knots.square_distances
        self._square_distances = knots.square_distances[:, used]
        below = self._histograms.cumsum(axis=1)
        self._mass = mass = np.maximum(below[:, -1], 1e-150)
        ends = np.searchsorted(below.sum(axis=0) / mass.sum(), _CLASS_ENDS)
        self._classes = np.diff(below[:, ends], prepend=0, append=mass[:, None])

    def local_histograms(self) -> tuple[Floats, Floats]:
        """Per knot, a histogram that sums to 1, and as a column the rows that it rests on."""
        kernels = [self._kernel(self._square_distances, width) for width in _WIDTHS]
        dispersion = self._dispersion()
        risks = np.array([self._risk(kernel[self._used], dispersion) for kernel in kernels])
        near = np.exp(-self._square_distances / (2 * _RISK_WIDTH**2))
        risks = risks @ (_FAR_RISK + (1 - _FAR_RISK) * near).T
        # With very unequal weights, a narrow kernel may rest on more rows only by luck.
        rows = np.minimum.accumulate([self._rows(kernel) for kernel in kernels])
        risks = risks / _TEMPERATURE + (_FEWEST_ROWS / rows) ** 4
        trust = np.exp(risks.min(axis=0) - risks)
        trust /= trust.sum(axis=0)
        # Trust can pass abruptly from one width to the next, which would show as a zigzag.
        reach = _BLUR * np.exp(np.log(_WIDTHS) @ trust)
        blur = np.exp(-self._between_knots / (2 * reach[:, None] ** 2))
        blend = blur / blur.sum(axis=1, keepdims=True) @ np.einsum("wk,wkj->kj", trust, kernels)
        return blend @ self._histograms, self._rows(blend)[:, None] / dispersion

    def _kernel(self, square_distances: Floats, width: float) -> Floats:
        beyond_nearest = square_distances - square_distances.min(axis=1, keepdims=True)
        closeness = np.exp(-np.minimum(beyond_nearest / (2 * width**2), 300))
        return np.asarray(closeness / (closeness @ self._mass)[:, None])

    def _rows(self, kernel: Floats) -> Floats:
        return np.asarray(1 / (kernel**2 @ self._squares))

    def _misses(self, kernel: Floats) -> Floats:
        """Pearson's χ² for each knot's classes, per row."""
        usual = np.maximum(self._classes.sum(axis=0) / self._mass.sum(), 0.005)
        misses = self._classes / self._mass[:, None] - kernel @ self._classes
        return np.asarray(misses**2 @ (1 / usual))

    def _risk(self, kernel: Floats, dispersion: float) -> Floats:
        """Mallows' Cp at each knot."""
        penalty = _PENALTY * len(_CLASS_ENDS) * kernel.diagonal() * self._squares
        risk = self._mass * self._misses(kernel) / dispersion + penalty
        return np.asarray(risk * self._mass.sum() / self._squares.sum())

    def _dispersion(self) -> float:
        """How much more than by chance close knots differ, as when rows share their errors."""
        others = self._square_distances[self._used] + np.eye(len(self._mass))
        if np.median(others.min(axis=1)) > _CLOSE**2:
            return 1.0
        kernel = self._kernel(others, _CLOSE / 4)
        chance = len(_CLASS_ENDS) * (self._squares / self._mass**2 + 1 / self._rows(kernel))
        return max(1.0, float(np.median(self._misses(kernel) / chance)))
