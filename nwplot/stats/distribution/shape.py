"""The distribution of the standardised residuals z, as it changes with x."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.borrowing import Borrowing
from nwplot.stats.distribution.knots import Interpolated, Knots
from nwplot.stats.distribution.mixture import gaussian
from nwplot.stats.distribution.tabulated import NO_HEIGHT, Tabulated
from nwplot.stats.sums.cloud import Cloud, Columns

ROWS_PER_KNOT = 5
# Smoothing is done on y = squeezed(z), so that kernels widen in the tails, where rows are few.
_KNEE = 3.0
_STEP = 0.01
_FARTHEST = 16.0  # z = 310
_MARGIN = 3.0

_NORMAL_ROWS = 3.0  # imaginary ones, which steady a small sample
_WIDTH_ALONG_Y = 1.3  # for one row
_REFINEMENTS = 2 ** -np.arange(0, 3.6, 0.5)
_REFINED_REACH = 6.005  # farther out, rows are too few to repay the time
_FINEST = 0.4  # in steps of rounding
_FEWEST_ROWS = 15  # about how many must lie under a refinement's kernel, at the centre
_EVIDENCE = 3.0  # in standard errors
_TRACE = 1e-13  # a mass above the Fourier transform's rounding errors


def squeezed(z: Floats) -> Floats:
    return _KNEE * np.arcsinh(z / _KNEE)


def unsqueezed(y: Floats) -> Floats:
    return _KNEE * np.sinh(y / _KNEE)


def dz_dy(y: Floats) -> Floats:
    return np.cosh(y / _KNEE)


@dataclass(frozen=True, eq=False)
class Shape:
    knots: Knots
    nodes: Floats  # of y
    masses: Floats  # (knots, nodes)
    widths: Floats  # (knots, 1), of the kernel along y

    @classmethod
    def fit(cls, cloud: Cloud, knots: Knots, edges: Floats, widths: Floats | None) -> "Shape":
        """Each point's weight is shared equally by the stretches of z between its `edges`.

        `edges` is (stretches + 1, points). Given `widths` are used as they are.
        """
        nearest = knots.nearest(cloud.x)
        nodes, histograms = _histograms(edges, cloud.point_weights, nearest, len(knots))
        row_weights = 1 if cloud.row_weights is None else cloud.row_weights
        squares = np.bincount(nearest, cloud.point_weights * row_weights, len(knots)).astype(float)
        local, rows = Borrowing(histograms, squares, knots).local_histograms()
        if widths is None:
            rounding = float(np.average(edges[-1] - edges[0], weights=cloud.weights))
            masses, widths = _smoothed(local, nodes, rows, _FINEST * rounding)
        else:
            masses = _Kernels(widths, len(nodes))(local)
        masses[:, [0, -1]] = 0
        return cls(knots, nodes, masses / masses.sum(axis=1, keepdims=True), widths)

    @cached_property
    def _below(self) -> Floats:
        """By the trapezoid rule, which makes the density linear between nodes."""
        return np.pad((self.masses[:, 1:] + self.masses[:, :-1]) / 2, [(0, 0), (1, 0)]).cumsum(1)

    def table(self, at: Columns) -> Tabulated:
        corners = self.knots.corners(at)
        masses, below = Interpolated(self.masses, corners), Interpolated(self._below, corners)
        return Tabulated(self.nodes, _STEP, masses, below)


def _histograms(
    edges: Floats, weights: Floats, nearest: Indices, knots: int
) -> tuple[Floats, Floats]:
    """Nodes of y, and at each the weight of the rows nearest to each knot."""
    y = squeezed(edges).clip(-_FARTHEST, _FARTHEST)
    first = math.floor((min(y.min(), -1) - _MARGIN) / _STEP)
    count = math.ceil((max(y.max(), 1) + _MARGIN) / _STEP) - first + 1
    # Spread over one step, a value is shared between two nodes as by linear interpolation.
    middle, length = (y[1:] + y[:-1]) / (2 * _STEP), np.maximum(np.diff(y, axis=0) / _STEP, 1)
    # The histogram steps up where a stretch begins, and down where it ends.
    changes = np.zeros(knots * count)
    for side in (-1, 1):
        node, part = np.divmod(middle + side * length / 2 - first + 0.5, 1)
        place = (nearest * count + node.astype(np.intp)).ravel()
        change = -side * weights / (length * len(length))
        changes += np.bincount(place, (change * (1 - part)).ravel(), len(changes))
        changes += np.bincount(place + 1, (change * part).ravel(), len(changes))
    histograms = changes.reshape(-1, count).cumsum(axis=1)
    return (first + np.arange(count)) * _STEP, np.maximum(histograms, 0)


class _Kernels:
    """A Gaussian K along y for each knot."""

    def __init__(self, widths: Floats, nodes: int) -> None:
        self._nodes, self._length = nodes, 64 * (nodes // 64 + 2)
        frequency = 2 * np.pi * np.fft.rfftfreq(self._length, _STEP)
        self._turns = frequency * np.maximum(widths, 2 * _STEP)
        self._response = np.exp(-np.minimum(self._turns**2 / 2, 100))

    def __call__(self, masses: Floats) -> Floats:
        return np.maximum(self.derivative(masses, 0), 0) + _TRACE

    def derivative(self, masses: Floats, order: int) -> Floats:
        """Of K * masses, per width."""
        spectrum = np.fft.rfft(masses, self._length) * self._response
        if order:
            spectrum *= 1j**order * self._turns**order
        return np.fft.irfft(spectrum, self._length)[:, : self._nodes]


def _smoothed(local: Floats, nodes: Floats, rows: Floats, finest: float) -> tuple[Floats, Floats]:
    """Smooth masses from histograms that rest on so many `rows`, and the main kernels' widths."""
    normal = gaussian(unsqueezed(nodes)) * dz_dy(nodes) * _STEP
    local = local + (normal - local) * _NORMAL_ROWS / (rows + _NORMAL_ROWS)
    widths = np.maximum(_WIDTH_ALONG_Y * rows ** (-1 / 7), finest)
    # That width suits a normal shape. A fork or a sharp edge has finer detail.
    detail = _negentropy(_locally_normal(local, widths, rows), nodes)
    widths = np.maximum(widths * np.maximum(np.exp(-3 * detail), 0.5), finest)
    masses = _locally_normal(local, widths, rows)
    floor = np.clip(_FEWEST_ROWS / rows, finest, widths)
    near = np.s_[:, slice(*np.searchsorted(nodes, [-_REFINED_REACH, _REFINED_REACH]))]
    for finer in _REFINEMENTS:
        masses[near] = _refined(masses[near], local[near], np.maximum(widths * finer, floor), rows)
    return masses, widths


def _negentropy(masses: Floats, nodes: Floats) -> Floats:
    """By how much each row's entropy falls short of a normal distribution's with its variance."""
    shares = masses / masses.sum(axis=1, keepdims=True)
    variance = shares @ nodes**2 - (shares @ nodes) ** 2
    entropy = -np.vecdot(shares, np.log(shares / _STEP + NO_HEIGHT))
    return np.asarray(np.log(2 * np.pi * math.e * variance) / 2 - entropy)[:, None]


def _rows_in_reach(masses: Floats, widths: Floats, rows: Floats) -> Floats:
    """A blurred mass is as noisy as a count of the rows in a stretch of 2√π widths."""
    return masses * rows * (2 * math.sqrt(math.pi) * widths / _STEP)


def _locally_normal(local: Floats, widths: Floats, rows: Floats) -> Floats:
    """Local likelihood with a quadratic log density, which does not widen a normal distribution.

    f = (K h / √v) exp(−d² / 2v), where d and v are the mean offset and the variance of the mass
    under the kernel, in widths.
    """
    blur = _Kernels(widths, local.shape[1])
    plain, slope, bend = blur(local), blur.derivative(local, 1), blur.derivative(local, 2)
    offset = slope / plain
    variance = np.maximum(1 + bend / plain - offset**2, 0)
    # Two imaginary rows as wide as the kernel keep a lone row from becoming a spike.
    near = _rows_in_reach(plain, widths, rows)
    variance = (near * variance + 2) / (near + 2)
    return plain * np.sqrt(2 * np.pi / variance) * gaussian(offset / np.sqrt(variance))


def _refined(masses: Floats, local: Floats, widths: Floats, rows: Floats) -> Floats:
    """Correct the masses f by the factor K h / K f, wherever that is more than chance."""
    blur = _Kernels(widths, local.shape[1])
    seen, expected = blur(local), blur(masses)
    # Anscombe's 2√(count + ⅜) has a standard error of 1.
    roots = 2 * np.sqrt(_rows_in_reach(np.array([seen, expected]), widths, rows) + 3 / 8)
    trust = np.clip(np.abs(roots[0] - roots[1]) - _EVIDENCE, 0, 1)
    some, refined = trust.any(axis=1), masses.copy()
    if some.any():
        # The factor is itself blurred, or its noise would show as ripples.
        blur, factor = _Kernels(widths[some] / 2, local.shape[1]), 1 + trust * (seen / expected - 1)
        refined[some] *= blur((masses * factor)[some]) / blur(masses[some])
    return refined
