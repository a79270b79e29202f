"""The blend over several predictors."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.adaptive.blend import (
    Blend,
    Local,
    Settings,
    between_steps,
    blended,
    without_extrapolation,
)
from nwplot.stats.adaptive.ladder import Ladder, rungs
from nwplot.stats.adaptive.risk import Cells
from nwplot.stats.adaptive.warp import Warp
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.local import Smoother
from nwplot.stats.noise.cell_noise import Noise
from nwplot.stats.select.criteria import SEARCH_TOLERANCE
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.thinning import narrowing, some_of
from nwplot.stats.walk import in_steps, step_centres, walk

_PILOT_CELLS, _PILOT_SHARE = 500, 0.4
_UNEQUAL_RISK = 2.5  # for each √2 by which the widths differ, up to four
_STEPS = 16
_CHECKING_WIDTH = 1 / 7  # of the ranges
_MOST_PREDICTORS_OF_A_QUADRATIC = 5
_FARTHER = 2.0  # than any cell lies outside the others, in `_outside`'s terms
_NEGLIGIBLE = 2e-3  # a rung whose weight is nowhere above this is left out
_PLAIN_MISFIT = 1.5  # of the narrowest plane, in variances of a cell
_MOST_NARROWINGS = 6
_WIDER, _NARROWER = 8, 3  # rungs on either side of the pilot's


def pilot_widths(cells: Merged, warp: Warp) -> Floats:
    """One σ per predictor, to within √2, by cross-validating a local plane on some of the cells."""
    count = max(_PILOT_CELLS, int(_PILOT_SHARE * len(cells)))
    some = cells.cloud.renumbered(some_of(len(cells), count))
    points = Merged.of_rows(replace(some, x=warp(some.x)))
    unit = _ranges(points.cloud)
    scores: dict[tuple[int, ...], float] = {}

    def widths(exponents: tuple[int, ...]) -> Floats:
        return np.asarray(unit * 2.0 ** (np.array(exponents) / 2))

    def score(exponents: tuple[int, ...]) -> float:
        if exponents not in scores:
            # Absolute errors keep a few cells in a sparse corner from deciding.
            residuals = points.left_out(widths(exponents), 1, SEARCH_TOLERANCE)[0]
            misfit = len(points) * np.log(points.weight @ np.abs(residuals) + 1e-300)
            scores[exponents] = misfit + _UNEQUAL_RISK * min(np.ptp(exponents), 4)
        return scores[exponents]

    # Fine detail shows at no wider σ, so the search starts from every width down to the spacing.
    spacing = round(2 * np.log2(_spacing(np.column_stack(points.cloud.x)[:_PILOT_CELLS] / unit)))
    best = min(((level,) * len(unit) for level in range(-2, min(spacing, -8) - 1, -2)), key=score)
    finest = min(spacing - 2, -13)
    for moves in ((-2, 2, 6), (-2, 2), (-1, 1)):
        for axis in range(len(unit)):
            levels = (int(np.clip(best[axis] + move, finest, 2)) for move in (0, *moves))
            best = min(((*best[:axis], level, *best[axis + 1 :]) for level in levels), key=score)
    return widths(best) * narrowing(len(points) / len(cells), len(unit))


def _spacing(points: Floats) -> float:
    """The median distance to the nearest other point."""
    squares = sum(np.subtract.outer(x, x) ** 2 for x in points.T)
    return float(np.sqrt(np.median(np.where(squares > 1e-24, squares, 1).min(axis=1))))


def pilot_noise(cells: Merged, warp: Warp, widths: Floats) -> Noise:
    cloud = replace(cells.cloud, x=warp(cells.cloud.x))
    local = Smoother(cloud, widths, 1).local_fit(cloud.x, tolerance=SEARCH_TOLERANCE)
    # A residual's variance falls short of the noise's by about 1.4 times its leverage.
    spare = np.maximum(1 - cells.weight * local.influence, 0.05) ** 1.4
    return Noise.of_residuals(cells, (cloud.t - local.mean) / np.sqrt(spare))


def _ranges(cloud: Cloud) -> Floats:
    spans = np.ptp(cloud.limits, axis=0)
    return np.where(spans > 0, spans, 1.0)


def _outside(influences: Floats) -> Floats:
    """A polynomial's influence over a constant's: it grows as a point leaves the rows behind."""
    return np.asarray(np.abs(influences[:, :-1]) / influences[:, -1:])


_Candidates = tuple[
    Columns, Floats, Floats, Floats
]  # at warped points: weights, values, influences


class _Route(NamedTuple):
    """A walk along one guide."""

    guide: int
    steps: Floats
    weights: Floats
    risk: float


class SurfaceBlend(Blend):
    """The widths keep the pilot's proportions, and change along a predictor or outwards."""

    _last: tuple[Floats, _Candidates] | None = None

    def __init__(
        self, noise: Noise, warp: Warp, settings: Settings, pilot: Floats, rows: Cloud | None
    ) -> None:
        """If the cells are only a sample, the fit is of all the `rows`."""
        self.warp, self.cells = warp, Cells.of(noise)
        self._pilot = pilot = self._narrowed(pilot)
        cloud, degree = self._warped, settings.degree
        if degree is None and len(pilot) > _MOST_PREDICTORS_OF_A_QUADRATIC:
            degree = 1
        self._centre = np.median(cloud.x, axis=1)
        widths = np.outer(rungs(2 ** (_WIDER / 2), _WIDER + _NARROWER + 1), pilot)
        ladder = Ladder(cloud, widths, degree, SEARCH_TOLERANCE, with_constant=True)
        values, influences = ladder.candidates(cloud.x)
        routes = self._routes_for(self._risks(ladder, values[:, :-1], influences[:, :-1], settings))
        self.risk = -float(np.logaddexp.reduce([-route.risk for route in routes]))
        self._routes = [(np.exp(self.risk - route.risk), route) for route in routes]
        most = sum(chance * route.weights.max(axis=(0, 1)) for chance, route in self._routes)
        used = np.flatnonzero(most > _NEGLIGIBLE)
        self._rungs = slice(max(used[0] - 1, 0), used[-1] + 2)
        widths = widths[self._rungs] * settings.smooth
        # A fit as wide as the data has no constant nearby to fall back on.
        is_local = (widths < _ranges(cloud) / 6).any(axis=1)
        farthest = _outside(influences[..., self._rungs]).max(axis=0)
        self._farthest = np.where(is_local, _FARTHER * farthest, np.inf)
        if rows is not None:
            share = noise.cells.rows / rows.size
            widths *= narrowing(share, len(pilot), 2 if degree is None else degree)
            # A row weighs what it would in the sample.
            unit = cloud.total_weight / noise.cells.cloud.total_weight
            warped = replace(rows, x=warp(rows.x))
            sides = np.minimum(np.median(widths, axis=0) / 3, _ranges(warped) / 8)
            # In many dimensions hardly any rows share a cell.
            few = np.prod(_ranges(warped) / sides) < len(rows)
            self.all_rows = Merged.of_cells(warped, sides) if few else Merged.of_rows(warped)
            cloud = replace(self.all_rows.cloud, weights=unit * self.all_rows.weight)
        self.ladder = Ladder(cloud, widths, degree, with_constant=True)

    def _narrowed(self, pilot: Floats) -> Floats:
        """Cross-validation is blind to what no neighbour predicts, as a peak on a grid's line."""
        cloud = self._warped

        def misfit(widths: Floats) -> float:
            narrowest = Smoother(cloud, widths * 2 ** (-_NARROWER / 2), 1)
            fitted = narrowest.local_fit(cloud.x, tolerance=SEARCH_TOLERANCE).mean
            return float(np.mean((fitted - cloud.t) ** 2 / self.cells.variance))

        least = misfit(pilot)
        for _ in range(_MOST_NARROWINGS):
            if least < _PLAIN_MISFIT:
                break
            trials = pilot / (1 + 2 * np.eye(len(pilot)))
            least, axis = min((misfit(trial), axis) for axis, trial in enumerate(trials))
            pilot = trials[axis]
        return pilot

    def _guides(self, at: Columns) -> list[Floats]:
        """What the widths may follow: each predictor but a cyclic one, and the way outwards."""
        first = int(self._warped.domain.wraps)
        offsets = (np.column_stack(at) - self._centre) / self._pilot
        return [*at[first:], np.linalg.norm(offsets[:, first:], axis=1)]

    def _routes_for(self, risks: Floats) -> list[_Route]:
        routes, count = [], min(_STEPS, len(risks))
        for guide, position in enumerate(self._guides(self._warped.x)):
            order = np.argsort(position, kind="stable")
            steps = step_centres(position[order], count)
            routes.append(_Route(guide, steps, *walk(in_steps(risks[order], count))))
        return routes

    def _inside(self, at: Columns) -> Columns:
        """Warped points, drawn in to within a little of the data's box: the blend levels off."""
        cloud = self.ladder.cloud
        inside: list[Floats] = []
        for u, limits, span in zip(self.warp(at), cloud.limits.T, _ranges(cloud), strict=True):
            near = u if cloud.domain.wraps and not inside else u.clip(*limits)
            inside.append(near + span / 4 * np.tanh((u - near) / (span / 4)))
        return tuple(inside)

    def _candidates(self, at: Columns) -> _Candidates:
        """Reused while calls stay on the same points."""
        if (last := self._last) is None or not np.array_equal(last[0], at):
            last = self._last = np.array(at), self._weighed(at)
        return last[1]

    def _weighed(self, at: Columns) -> _Candidates:
        inside = self._inside(at)
        guides, (values, influences) = self._guides(inside), self.ladder.candidates(inside)
        weights = np.zeros_like(values[:, :-1])
        for chance, (guide, steps, found, _) in self._routes:
            weights += chance * between_steps(found[..., self._rungs] + 1e-12, steps, guides[guide])
        # Well outside its own rows, as in an empty corner, a polynomial gives way to a constant.
        kept = weights / (_outside(influences) / self._farthest).clip(1, 1e30) ** 2
        weights = np.concatenate([kept, (weights - kept).sum(axis=1, keepdims=True)], axis=1)
        leverage = influences * np.median(self.cells.merged.weight / self.cells.rows)
        return inside, without_extrapolation(weights, leverage / 2), values, influences

    def mean(self, at: Columns) -> Floats:
        _, weights, values, _ = self._candidates(at)
        return blended(weights, values)

    def local(self, at: Columns) -> Local:
        _, weights, _, influences = self._candidates(at)
        return Local(self._width(weights), blended(weights, influences))

    def standard_error(self, at: Columns) -> Floats:
        inside, weights, values, influences = self._candidates(at)
        own, allowance = self._variance(inside, weights, values, influences)
        # Halving a width that spans the data shows no bias, so such fits are held to a local plane.
        cloud = self.ladder.cloud
        spanning = weights.sum(axis=1) @ (self.ladder.widths > _ranges(cloud) / 2).all(axis=1)
        if spanning.max() > _NEGLIGIBLE:
            local = Smoother(cloud, _ranges(cloud) * _CHECKING_WIDTH, 1).local_fit(inside).mean
            allowance += spanning * (local - blended(weights, values)) ** 2
        return np.asarray(np.sqrt(own + allowance))

    def kernel(self, at: Columns) -> Floats:
        return self.ladder.kernel(*self._candidates(at)[:2])
