"""Gaussian sums along one predictor at a whole ladder of widths, at a cost of N for each octave.

Going up the ladder, the points that crowd within 2σ give way to a few Chebyshev nodes, as sources
and as targets. No window then holds over about a hundred. Coming down, the sums are interpolated.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nwplot.arrays import Floats, Indices
from nwplot.stats.sums.cloud import Cloud, blocks
from nwplot.stats.sums.lattice import CELL
from nwplot.stats.sums.placement import nodes, powers_of, to_nodes
from nwplot.stats.sums.region import Region
from nwplot.stats.sums.terms import T, Term, centre

_ORDER = 14
_CROWD = 18  # fewer points in a cell are not worth its nodes
_FEW_POINTS = 150  # up to here, all pairs at all widths cost less than the climb
_SHARE = 1e-11  # of the weight, left outside a window


def ladder_moments(cloud: Cloud, sigma: Floats, at: Floats, terms: Sequence[Term]) -> Floats:
    """(1 + terms, M, widths), the log of the support first. `sigma` falls, and the cloud's x rises.

    It is fast for targets that are points of the cloud. On a cycle, all of them must be.
    """
    (x,), charges = cloud.x, np.array([cloud.point_weights, cloud.point_weights * cloud.t])
    sums = np.empty((len(at), len(sigma), 1 + len(terms)))
    place = np.searchsorted(x, at).clip(max=len(x) - 1)
    is_point = (x[place] == at) & (len(x) > _FEW_POINTS or cloud.domain.wraps)
    if is_point.any():
        sums[is_point] = _climb(cloud, x, charges, sigma, terms)[place[is_point]]
    # Far from every point, the Gaussians are measured against the nearest one's.
    nearest = np.minimum(np.abs(x[place] - at), np.abs(x[np.maximum(place - 1, 0)] - at))
    rest = np.flatnonzero(~is_point)
    everything = np.tile([[0], [len(x)]], len(rest))
    sums[rest] = _direct(np.vstack([x, charges]), everything, at[rest], sigma, terms, nearest[rest])
    moments = np.moveaxis(sums, -1, 0).copy()
    moments[1:] /= moments[0] * sigma ** np.array([term.count(0) for term in terms])[:, None, None]
    moments[0] = np.log(moments[0]) - 0.5 * (nearest[:, None] / sigma) ** 2
    centre(moments[1:].reshape(len(terms), -1), terms, [0.0, 0.0])
    return moments


def _climb(
    cloud: Cloud, x: Floats, charges: Floats, sigma: Floats, terms: Sequence[Term]
) -> Floats:
    """The sums at `x`, with `charges` there that stand in for the cloud's at these widths."""
    if not len(sigma):
        return np.empty((len(x), 0, 1 + len(terms)))
    runs = _runs(x, CELL * sigma[-1])
    few = np.concatenate([places for _, places, _ in runs])
    charges = np.hstack(
        [charges[:, own] if to is None else charges[:, own] @ to for own, _, to in runs]
    )
    wider, octave = sigma[:-2], sigma[-2:]
    reach = octave[0] * Region.whole(cloud, octave, (few,), share=_SHARE).reach
    shifts = cloud.domain.shifts(reach + (cloud.domain.period or 0))
    sources = np.vstack([np.add.outer(shifts, few).ravel(), np.tile(charges, len(shifts))])
    windows = np.searchsorted(
        sources[0], [np.nextafter(few - reach, -np.inf), few + reach], "right"
    )
    here = _direct(sources, windows, few, octave, terms, np.zeros(len(few)))
    sums = np.hstack([_climb(cloud, few, charges, wider, terms), here]).reshape(len(few), -1)
    parts = np.split(sums, np.cumsum([len(places) for _, places, _ in runs[:-1]], dtype=int))
    parts = [
        part if to is None else to @ part for part, (_, _, to) in zip(parts, runs, strict=True)
    ]
    return np.concatenate(parts).reshape(len(x), len(sigma), -1)


def _runs(x: Floats, width: float) -> list[tuple[slice, Floats, Floats | None]]:
    """Stretches of x, the places that stand for each, and any matrix to interpolate with."""
    cells = np.flatnonzero(np.diff(np.floor((x - x[0]) / width), prepend=-1, append=np.inf))
    is_crowded = np.diff(cells) >= _CROWD
    crowds = dict(zip(cells[:-1][is_crowded].tolist(), cells[1:][is_crowded].tolist(), strict=True))
    cell = np.repeat(np.arange(len(cells) - 1), np.diff(cells))
    middle, half = (x[cells[1:] - 1] + x[cells[:-1]]) / 2, (x[cells[1:] - 1] - x[cells[:-1]]) / 2
    if not crowds:
        return [(slice(None), x, None)]
    matrix = powers_of((x - middle[cell]) / (half[cell] + 1e-300), _ORDER).T @ to_nodes(_ORDER)
    places = middle[:, None] + half[:, None] * nodes(_ORDER)
    return [
        (slice(a, b), places[cell[a]], matrix[a:b]) if a in crowds else (slice(a, b), x[a:b], None)
        for a, b in pairwise(sorted({0, len(x), *crowds, *crowds.values()}))
    ]


def _direct(
    sources: Floats,
    windows: Indices,
    at: Floats,
    sigma: Floats,
    terms: Sequence[Term],
    nearest: Floats,
) -> Floats:
    """Σ Gaussian × charge × distanceʲ, as (M, widths, 1 + terms).

    `sources` has the rows x, w and w t, and `windows` each target's start and stop among them.
    """
    (start, stop), kinds = windows, [(), *terms]
    longest, count = int((stop - start).max(initial=1)), sources.shape[1]
    sums = np.empty((len(at), len(sigma), len(kinds)))
    for rows in blocks(len(at), (1 << 17) // (longest * (len(sigma) + len(kinds)))):
        length = (stop[rows] - start[rows]).max()
        near = sliding_window_view(sources, length, axis=1)[
            :, np.minimum(start[rows], count - length)
        ]
        distance, products = near[0] - at[rows, None], np.empty((len(kinds), *near.shape[1:]))
        for term, product in zip(kinds, products, strict=True):
            if 0 in term:
                np.multiply(products[kinds.index(term[1:])], distance, out=product)
            else:
                product[:] = near[1 + (T in term)]
        exponent = (-0.5 / sigma**2)[:, None, None] * (distance**2 - nearest[rows, None] ** 2)
        gaussian = np.exp(np.maximum(exponent, -300, out=exponent), out=exponent)
        sums[rows] = gaussian.transpose(1, 0, 2) @ products.transpose(1, 2, 0)
    return sums
