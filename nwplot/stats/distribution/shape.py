"""The distribution of the standardised residuals z, as it changes with x."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.distribution.borrowing import Borrowing
from nwplot.stats.distribution.knots import Knots
from nwplot.stats.distribution.mixture import gaussian
from nwplot.stats.distribution.table import NO_HEIGHT, Table
from nwplot.stats.sums.cloud import Cloud, Columns

ROWS_PER_KNOT = 8
# Smoothing is done on y = squeezed(z), so that kernels widen in the tails, where rows are few.
_KNEE = 3.0
_STEP = 0.02
_FARTHEST = 20.0  # z = 1,200
_MARGIN = 4.0

_NORMAL_ROWS = 3.0  # imaginary ones, which steady a small sample
_WIDTH_ALONG_Y = 1.25  # for one row
_REFINEMENTS = 2 ** -np.arange(0, 4.6, 0.5)
_FINEST = 0.4  # in steps of rounding
_EVIDENCE = 3.0  # in standard errors
_TRACE = 1e-13  # a mass above the Fourier transform's rounding errors


def squeezed(z: Floats) -> Floats:
    return _KNEE * np.arcsinh(z / _KNEE)


def stretched(y: Floats) -> Floats:
    return _KNEE * np.sinh(y / _KNEE)


def stretch(y: Floats) -> Floats:
    """dz/dy."""
    return np.cosh(y / _KNEE)


@dataclass(frozen=True, eq=False)
class Shape:
    knots: Knots
    nodes: Floats  # of y
    masses: Floats  # (knots, nodes)
    widths: Floats  # (knots, 1), of the kernel along y

    @classmethod
    def fit(cls, z: Cloud, knots: Knots, rounding: Floats, widths: Floats | None) -> "Shape":
        """Each z stands for z ± `rounding`/2. Given `widths` are used as they are."""
        nodes, histograms = _histograms(z, knots, rounding)
        row_weights = 1 if z.row_weights is None else z.row_weights
        squares = np.bincount(knots.nearest(z.x), z.point_weights * row_weights, len(knots))
        local, rows = Borrowing(histograms, squares, knots).local_histograms()
        if widths is None:
            normal = gaussian(stretched(nodes)) * stretch(nodes) * _STEP
            local += (normal - local) * _NORMAL_ROWS / (rows + _NORMAL_ROWS)
            finest = _FINEST * np.average(rounding, weights=z.weights)
            widths = np.maximum(_WIDTH_ALONG_Y * rows ** (-1 / 7), finest)
            masses = _locally_normal(local, widths, rows)
            for finer in _REFINEMENTS:
                masses = _refined(masses, local, np.maximum(widths * finer, finest), rows)
        else:
            masses = _blurred(local, widths)
        masses[:, [0, -1]] = 0
        return cls(knots, nodes, masses / masses.sum(axis=1, keepdims=True), widths)

    def table(self, at: Columns) -> Table:
        masses = np.maximum(self.knots.shares(at) @ self.masses, NO_HEIGHT)
        return Table(self.nodes, _STEP, masses, masses.cumsum(axis=1) - masses / 2, masses)


def _histograms(z: Cloud, knots: Knots, rounding: Floats) -> tuple[Floats, Floats]:
    """Nodes of y, and at each the weight of the rows nearest to each knot."""
    low, high = (np.clip(squeezed(z.t + s * rounding), -_FARTHEST, _FARTHEST) for s in (-0.5, 0.5))
    # Spread over one step, a value is shared between two nodes as by linear interpolation.
    middle, half = (low + high) / (2 * _STEP), np.maximum((high - low) / (2 * _STEP), 0.5)
    first = np.floor(min(low.min(), 0) - _MARGIN) / _STEP
    count = round(np.ceil(max(high.max(), 0) + _MARGIN) / _STEP - first) + 1
    row = knots.nearest(z.x) * count
    # The histogram steps up where a row's stretch begins, and down where it ends.
    changes = np.zeros(len(knots) * count)
    for side in (-1, 1):
        node, part = np.divmod(middle + side * half - first + 0.5, 1)
        change = -side * z.point_weights / (2 * half)
        changes += np.bincount(row + node.astype(np.intp), change * (1 - part), len(changes))
        changes += np.bincount(row + node.astype(np.intp) + 1, change * part, len(changes))
    histograms = changes.reshape(-1, count).cumsum(axis=1)
    return (first + np.arange(count)) * _STEP, np.maximum(histograms, 0)


def _blurred(masses: Floats, widths: Floats, derivative: int = 0) -> Floats:
    """Each row under a Gaussian K of its own width, or a derivative of that, per width."""
    count = masses.shape[1]
    length = 128 * (count // 128 + 2)
    frequency = 2 * np.pi * np.fft.rfftfreq(length, _STEP) * np.maximum(widths, 2 * _STEP)
    response = gaussian(frequency) * np.sqrt(2 * np.pi) * (1j * frequency) ** derivative
    blurred = np.fft.irfft(np.fft.rfft(masses, length) * response, length)[:, :count]
    return blurred if derivative else np.maximum(blurred, 0) + _TRACE


def _rows_in_reach(masses: Floats, widths: Floats, rows: Floats) -> Floats:
    """A blurred mass is as noisy as a count of the rows in a stretch of 2√π widths."""
    return masses * rows * 2 * np.sqrt(np.pi) * widths / _STEP


def _locally_normal(local: Floats, widths: Floats, rows: Floats) -> Floats:
    """Local likelihood with a quadratic log density, which does not widen a normal distribution.

    f = (K h / √v) exp(−d² / 2v), where d and v are the mean offset and the variance of the mass
    under the kernel, in widths.
    """
    plain, slope, bend = (_blurred(local, widths, derivative) for derivative in range(3))
    offset = slope / plain
    variance = np.maximum(1 + bend / plain - offset**2, 0)
    # Two imaginary rows as wide as the kernel keep a lone row from becoming a spike.
    near = _rows_in_reach(plain, widths, rows)
    variance = (near * variance + 2) / (near + 2)
    return plain * np.sqrt(2 * np.pi / variance) * gaussian(offset / np.sqrt(variance))


def _refined(masses: Floats, local: Floats, widths: Floats, rows: Floats) -> Floats:
    """Correct the masses f by the factor K h / K f, wherever that is more than chance."""
    seen, expected = _blurred(local, widths), _blurred(masses, widths)
    # Anscombe's 2√(count + ⅜) has a standard error of 1.
    roots = 2 * np.sqrt(_rows_in_reach(np.array([seen, expected]), widths, rows) + 3 / 8)
    trust = np.clip(np.abs(roots[0] - roots[1]) - _EVIDENCE, 0, 1)
    corrected = masses * (1 + trust * (seen / expected - 1))
    return masses * _blurred(corrected, widths / 2) / _blurred(masses, widths / 2)
