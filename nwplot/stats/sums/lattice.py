"""Gaussian sums in one or two dimensions at a cost of N + M, with a bound on each one's error.

The Gaussian between two cells is a small matrix between their polynomials. Sources are spread
to cell moments, the matrices are applied along each axis, and the series are read at the targets.
"""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.chebyshev import cheb2poly, chebvander

from nwplot.arrays import Floats
from nwplot.stats.sums.cloud import Cloud, Columns, blocks
from nwplot.stats.sums.placement import Axis, Charges, Placement, node_charges, nodes
from nwplot.stats.sums.region import Region

CELL = 2.0  # a cell's width, in σ
_SPAN = 5  # cells on either side that are summed: 10σ at the least


def order_for(tolerance: float) -> int:
    return 16 if tolerance < 1e-6 else 11


def bounds(region: Region) -> Floats:
    """The corners of the lattice: the targets, and the observations near enough to be summed."""
    margin = CELL * (_SPAN + 1) * region.sigma
    low, high = region.box
    return np.array(
        [
            np.clip(region.cloud.limits[0], low - margin, low),
            np.clip(region.cloud.limits[1], high, high + margin),
        ]
    )


def covered(region: Region) -> Cloud:
    """The observations that lie on the region's lattice."""
    cloud, (low, high) = region.cloud, bounds(region)
    if (cloud.limits[0] >= low).all() and (cloud.limits[1] <= high).all():
        return cloud
    inside = [(x >= a) & (x <= b) for x, a, b in zip(cloud.x, low, high, strict=True)]
    return cloud.take(np.flatnonzero(np.logical_and.reduce(inside)))


@cache
def _translation(order: int) -> tuple[Floats, Floats]:
    """The matrix from a window of cells' moments to the middle cell's series; each cell's error."""

    def gaussian(offsets: Floats) -> Floats:
        distance = np.arange(-_SPAN, _SPAN + 1)[:, None, None] + (offsets[:, None] - offsets) / 2
        values: Floats = np.exp(-0.5 * (CELL * distance) ** 2)
        return values

    # Interpolating straight into powers would lose ten digits; going by Chebyshev series, none.
    to_series = np.linalg.inv(chebvander(nodes(order), order - 1))
    to_powers = np.array(
        [np.pad(p := cheb2poly(unit), (0, order - len(p))) for unit in np.eye(order)]
    ).T
    matrices = to_powers @ (to_series @ gaussian(nodes(order)) @ to_series.T) @ to_powers.T
    probes = np.linspace(-1, 1, 4 * order)
    basis = np.vander(probes, order, increasing=True)
    error = np.abs(basis @ matrices @ basis.T - gaussian(probes)).max(axis=(1, 2))
    return matrices.reshape(-1, order), error


def _along(values: Floats, matrix: Floats, cell_axis: int, order_axis: int) -> Floats:
    """Apply `matrix` to the window of cells around each cell of one axis."""
    moved = np.moveaxis(values, (cell_axis, order_axis), (-2, -1))
    *outer, cells, order = moved.shape
    padded = np.zeros((*outer, cells + 2 * _SPAN, order))
    padded[..., _SPAN:-_SPAN, :] = moved
    lines = padded.reshape(-1, (cells + 2 * _SPAN) * order)
    windows = sliding_window_view(lines, len(matrix), axis=1)[:, ::order]
    if len(lines) > cells:
        result = (windows.transpose(1, 0, 2) @ matrix).transpose(1, 0, 2)
    else:
        # The windows overlap, so a copy of them all would be 11 times the lattice.
        parts = (windows[:, some] for some in blocks(cells, max(1024 // len(lines), 64)))
        result = np.hstack([np.ascontiguousarray(part) @ matrix for part in parts])
    return np.moveaxis(np.asarray(result).reshape(moved.shape), (-2, -1), (cell_axis, order_axis))


def _error_bound(mass: Floats, error: Floats) -> Floats:
    """Per cell, the most by which a sum of the weights can be off."""
    peak = np.exp(-0.5 * (CELL * np.maximum(np.abs(np.arange(-_SPAN, _SPAN + 1)) - 1, 0)) ** 2)
    bound = np.zeros_like(mass)
    for inexact in range(mass.ndim):
        term = mass[..., None]
        for axis in range(mass.ndim):
            term = _along(term, (error if axis == inexact else peak)[:, None], axis, -1)
        bound += term[..., 0]
    return bound


def _by_narrow_cells(
    axis: Axis, x: Columns, charges: Charges, kinds: int, tolerance: float
) -> Floats | None:
    """`Placement.spread` without its sort, by way of a few nodes in each of many narrow cells.

    None where there are too few points for that to pay.
    """
    for order in range(3, 8):
        # Interpolating exp(4δ), the Gaussian 4σ from its centre, over a half-width δ.
        half_width = (tolerance * math.factorial(order) / 2) ** (1 / order) / 2
        parts = math.ceil(CELL / 2 / half_width)
        if axis.count * parts * order * 8 < len(x[0]):
            narrow = Axis(axis.start, axis.width / parts, axis.count * parts, order)
            table = node_charges((narrow,), x, charges, kinds).reshape(kinds, axis.count, -1)
            offsets = Axis(0, 2 / parts, parts, order).node_positions() - 1
            return (table @ np.vander(offsets, axis.order, increasing=True)).transpose(1, 2, 0)
    return None


def lattice_sums(
    region: Region, cloud: Cloud, charges: Charges, kinds: int, tolerance: float
) -> tuple[Floats, Floats]:
    """Σ Gaussian × charge at the targets, as (kinds, M), and the most that the first can be off.

    `cloud` is `covered(region)`, and the first kind of charge is its weights.
    """
    order = order_for(tolerance)
    axes = tuple(
        Axis.spanning(low, high, CELL * sigma, order)
        for low, high, sigma in zip(*bounds(region), region.sigma, strict=True)
    )
    targets, shape = Placement(axes, region.at), tuple(axis.count for axis in axes)
    moments = None
    if len(axes) == 1:
        moments = _by_narrow_cells(axes[0], cloud.x, charges, kinds, tolerance)
    if moments is None:
        sources = targets if cloud.x is region.at else Placement(axes, cloud.x)
        moments = sources.spread(charges, kinds)
    matrix, error = _translation(order)
    series = moments.reshape(*shape, order, kinds, -1)
    for cell_axis, order_axis in zip(range(len(axes)), (-3, -1), strict=False):
        series = _along(series, matrix, cell_axis, order_axis)
    bound = _error_bound(np.abs(moments[:, 0, 0]).reshape(shape), error)
    beyond = region.cloud.total_weight * math.exp(-0.5 * (CELL * _SPAN) ** 2)
    sums = targets.gather(series.reshape(moments.shape), kinds)
    return sums, bound.ravel()[targets.cell] + beyond
