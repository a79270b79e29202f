"""The best single σ: for the mean, or narrower if the rest of p(t|x) changes much faster."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.cell_noise import CELLS, Noise
from nwplot.stats.noise.outliers import wildness
from nwplot.stats.pooling import pooled
from nwplot.stats.select.criteria import SEARCH_TOLERANCE, cross_validation
from nwplot.stats.select.minimise import global_minimum
from nwplot.stats.select.search import Extent, Space, diagonal_sigma, subsample
from nwplot.stats.sums.cloud import Cloud

_CLEAR_GAIN = 10.0  # in −2 log-likelihood
_FORGONE_SHARE = 0.01


class _Search(NamedTuple):
    score: Callable[[Floats], float]  # on the scale of a −2 log-likelihood
    best: Callable[[], Floats]
    remarks: list[str]
    points: Merged  # on which `score` is worked out


def auto_sigma(cloud: Cloud, space: Space, degree: int) -> tuple[Floats, list[str]]:
    """σ per predictor, and why it may differ from plain cross-validation's."""
    if len(cloud.x) == 1:
        cells = pooled(cloud, CELLS)
        search = _along(cells, degree)
    else:
        search = _across(cloud, space, degree)
        cloud = search.points.cloud
        cells = Merged.of_rows(cloud)
    sigma = search.best()
    is_flat = bool((sigma > space.unit / 8).any())
    if len(cloud.x) > 1 and not is_flat:
        return sigma, search.remarks
    fitted = cells.cloud.t - search.points.left_out(sigma, degree, SEARCH_TOLERANCE)[0]
    for name, values in _features(cloud.t - fitted[cells.label], is_flat and len(cloud.x) == 1):
        feature = replace(cloud, t=values)
        if len(cloud.x) == 1:
            other = _along(Merged.of_labels(feature, cells.label), 0)
        else:
            other = _across(feature, space, 0)
        if (narrower := _narrowed(sigma, other, space)) is not None:
            return narrower, [*search.remarks, f"narrowed to follow the changing {name}"]
    return sigma, search.remarks


def _along(cells: Merged, degree: int) -> _Search:
    """Mallows' Cp under the noise model: Σ w (residual² + 2 · leverage · variance · inflation)."""
    noise = Noise.along(cells)
    weight = cells.row_weight * noise.level / noise.variance
    points = Merged.of_rows(replace(cells.cloud, weights=weight))
    usual = np.mean(weight * noise.variance) * noise.broad_inflation

    def score(sigma: Floats) -> float:
        residual, leverage = points.fitted(sigma, degree, SEARCH_TOLERANCE)
        optimism = 2 * leverage * noise.serial.inflation(1 / leverage.clip(1e-12, 1))
        return float(weight @ (residual**2 + optimism * noise.variance) / usual)

    def best() -> Floats:
        extent = Extent.of(cells.cloud.x[0])
        # A short series keeps half a gap, or its curve would be a visible staircase.
        grid = extent.grid(extent.gap / (2 if len(cells) < 30 else 4), 1.5)
        return np.array([global_minimum(lambda sigma: score(np.array([sigma])), grid)])

    remarks = {
        "allowing for errors that tied rows share": noise.shared > 0,
        "corrected for serially correlated noise": noise.dependence > 1.5,
    }
    return _Search(score, best, [remark for remark, holds in remarks.items() if holds], points)


def _across(cloud: Cloud, space: Space, degree: int) -> _Search:
    """Cross-validation, then smoothing away each predictor whose gain fails Schwarz's test."""
    cloud, remarks = _without_strays(cloud, space)
    some = subsample(cloud)
    points = Merged.exact(some)

    def score(sigma: Floats) -> float:
        return cross_validation(
            points, space.rescaled(sigma, cloud.size / some.size, degree), degree
        )

    def best() -> Floats:
        sigma = diagonal_sigma(cross_validation, cloud, space, degree)
        least = score(sigma)
        for axis in np.argsort(-sigma / space.unit):
            without = np.where(np.arange(len(sigma)) == axis, space.bounds[1], sigma)
            if score(without) < least + np.log(cloud.size) * some.size / cloud.size:
                sigma = without
        return sigma

    return _Search(score, best, remarks, points)


def _without_strays(cloud: Cloud, space: Space) -> tuple[Cloud, list[str]]:
    """Copies of a row predict each other, and a far-away row's error drowns the rest."""
    remarks = []
    if space.extents[0].distinct < cloud.size:
        ties = Merged.of_ties(cloud)
        if 5 <= len(ties) < 0.98 * cloud.size and not ties.scatter.any():
            cloud = replace(ties.cloud, weights=ties.row_weight)
            remarks.append("duplicated rows counted once")
    squares = (cloud.t - np.median(cloud.t)) ** 2
    stray = wildness(squares, squares) > 1
    for x, extent in zip(cloud.x, space.extents, strict=True):
        low, high = extent.inner(0.05)
        stray |= (x < 2 * low - high) | (x > 2 * high - low)
    if stray.any() and np.count_nonzero(~stray) >= 5:
        return cloud.renumbered(~stray), [*remarks, "outliers set aside"]
    return cloud, remarks


def _features(residual: Floats, thorough: bool) -> Iterator[tuple[str, Floats]]:
    """Functions of the residuals whose mean changes along x if their distribution does."""
    size = np.abs(residual)
    yield "spread", size
    if thorough:
        yield "shape", np.sign(residual)
        yield "shape", np.abs(size - size.mean())


def _narrowed(sigma: Floats, feature: _Search, space: Space) -> Floats | None:
    """The feature's σ, on the axes where that is under half as wide, if it is clearly better."""
    now = feature.score(sigma)
    # A second search doubles the time, so it runs only if some one axis shows promise.
    trials = np.where(np.eye(len(sigma)), np.minimum(sigma / 2, space.unit / 8), sigma)
    if all(feature.score(trial) > now for trial in trials):
        return None
    wanted = feature.best()
    narrower = np.where(wanted < sigma / 2, wanted, sigma)
    least = feature.score(narrower)
    if now - least < _CLEAR_GAIN:
        return None
    # The mean pays for every bit of narrowing, so it goes only as far as most of the gain.
    allowed = least + 1 + _FORGONE_SHARE * (now - least)
    while feature.score(wider := np.minimum(narrower * 1.2, sigma)) <= allowed:
        narrower = wider
    return narrower
