"""The blend over several predictors."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.adaptive.blend import Blend, Local, Settings, between_steps
from nwplot.stats.adaptive.ladder import Ladder, rungs
from nwplot.stats.adaptive.risk import Cells
from nwplot.stats.adaptive.warp import Warp
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.local import Smoother
from nwplot.stats.noise.model import Noise
from nwplot.stats.select.criteria import SEARCH_TOLERANCE
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.thinning import narrowing, some_of
from nwplot.stats.walk import in_steps, walk

_PILOT_CELLS = 500
_STEPS = 12
_MOST_PREDICTORS_OF_A_QUADRATIC = 5
_NEGLIGIBLE = 2e-3  # a rung whose weight is nowhere above this is left out
_WIDER, _NARROWER = 8, 3  # rungs on either side of the pilot's


def pilot_widths(cells: Merged, warp: Warp) -> Floats:
    """One σ per predictor, to within √2, by cross-validating a local plane on some of the cells."""
    some = cells.cloud.renumbered(some_of(len(cells), _PILOT_CELLS))
    points = Merged.of_rows(replace(some, x=warp(some.x)))
    unit = _ranges(points.cloud)
    scores: dict[tuple[int, ...], float] = {}

    def widths(exponents: tuple[int, ...]) -> Floats:
        return np.asarray(unit * 2.0 ** (np.array(exponents) / 2))

    def score(exponents: tuple[int, ...]) -> float:
        if exponents not in scores:
            # Absolute errors keep a few cells in a sparse corner from deciding.
            residuals = points.left_out(widths(exponents), 1, SEARCH_TOLERANCE)[0]
            scores[exponents] = float(points.weight @ np.abs(residuals))
        return scores[exponents]

    best = min(((level,) * len(unit) for level in (-2, -4, -6, -8)), key=score)
    for moves in ((-2, 2, 6), (-2, 2), (-1, 1)):
        for axis in range(len(unit)):
            levels = (int(np.clip(best[axis] + move, -13, 2)) for move in (0, *moves))
            best = min(((*best[:axis], level, *best[axis + 1 :]) for level in levels), key=score)
    return widths(best) * narrowing(len(points) / len(cells), len(unit))


def pilot_noise(cells: Merged, warp: Warp, widths: Floats) -> Noise:
    cloud = replace(cells.cloud, x=warp(cells.cloud.x))
    local = Smoother(cloud, widths, 1).local_fit(cloud.x, tolerance=SEARCH_TOLERANCE)
    # A residual's variance falls short of the noise's by about 1.4 times its leverage.
    spare = np.maximum(1 - cells.weight * local.influence, 0.05) ** 1.4
    return Noise.of_residuals(cells, (cloud.t - local.mean) / np.sqrt(spare))


def _ranges(cloud: Cloud) -> Floats:
    spans = np.ptp(cloud.limits, axis=0)
    return np.where(spans > 0, spans, 1.0)


class Surface(Blend):
    """The widths keep the pilot's proportions, and change along one predictor or outwards."""

    def __init__(
        self, noise: Noise, warp: Warp, settings: Settings, pilot: Floats, rows: Cloud | None
    ) -> None:
        """If the cells are only a sample, the fit is of all the `rows`."""
        self.warp, self.cells = warp, Cells.of(noise)
        cloud, degree = self._warped, settings.degree
        if degree is None and len(pilot) > _MOST_PREDICTORS_OF_A_QUADRATIC:
            degree = 1
        widths = np.outer(rungs(2 ** (_WIDER / 2), _WIDER + _NARROWER + 1), pilot)
        ladder = Ladder(cloud, widths, degree, SEARCH_TOLERANCE)
        risks = self._risks(ladder, *ladder.candidates(cloud.x), settings)
        centre, count = np.median(cloud.x, axis=1), min(_STEPS, len(cloud))
        guides: list[Callable[[Columns], Floats]] = [
            *(lambda at, axis=axis: at[axis] for axis in range(cloud.domain.wraps, len(pilot))),  # type: ignore[misc]
            lambda at: np.linalg.norm(
                ((np.column_stack(at) - centre) / pilot)[:, cloud.domain.wraps :], axis=1
            ),
        ]
        self._walks = []
        for guide in guides:
            position = guide(cloud.x)
            order = np.argsort(position, kind="stable")
            steps = in_steps(position[order], count) / in_steps(np.ones(len(order)), count)
            self._walks.append((guide, steps, walk(in_steps(risks[order], count))))
        evidence = -np.array([found.risk for _, _, found in self._walks])
        self.risk = -float(np.logaddexp.reduce(evidence))
        self._chances = np.exp(evidence + self.risk)
        most = sum(
            c * found.weights.max(axis=(0, 1))
            for c, (_, _, found) in zip(self._chances, self._walks, strict=True)
        )
        used = np.flatnonzero(most > _NEGLIGIBLE)
        self._rungs = slice(max(used[0] - 1, 0), used[-1] + 1)
        widths = widths[self._rungs] * settings.smooth
        if rows is not None:
            widths *= narrowing(
                noise.cells.rows / rows.size, len(pilot), 2 if degree is None else degree
            )
            scale = np.average(noise.precision / noise.cells.weight) / noise.precision.mean()
            weights = np.ones(len(rows)) if rows.weights is None else rows.weights
            cloud = replace(rows, x=warp(rows.x), weights=weights * scale)
        self.ladder = Ladder(cloud, widths, degree)

    def _inside(self, at: Columns) -> Columns:
        """Warped points, drawn in to within a little of the data's box: the blend levels off."""
        cloud = self.ladder.cloud
        margins = _ranges(cloud) / 8
        inside = []
        for axis, (u, limits) in enumerate(zip(self.warp(at), cloud.limits.T, strict=True)):
            near = u if axis == 0 and cloud.domain.wraps else u.clip(*limits)
            inside.append(near + margins[axis] * np.tanh((u - near) / margins[axis]))
        return tuple(inside)

    def _weights(self, at: Columns) -> Floats:
        weights = sum(
            chance * between_steps(found.weights[..., self._rungs] + 1e-12, steps, guide(at))
            for chance, (guide, steps, found) in zip(self._chances, self._walks, strict=True)
        )
        return np.asarray(weights)

    def _candidates(self, at: Columns) -> tuple[Columns, Floats, Floats, Floats]:
        inside = self._inside(at)
        values, influences = self.ladder.candidates(inside)
        # Far from the rows a narrow fit is mere extrapolation, and its variance tells against it.
        leverage = np.abs(influences) * np.median(self.cells.merged.weight / self.cells.rows)
        weights = self._weights(inside) / (1 + np.minimum(leverage, 1e30) ** 2)
        return inside, weights / weights.sum(axis=(1, 2), keepdims=True), values, influences

    def mean(self, at: Columns) -> Floats:
        return self.local(at).mean

    def local(self, at: Columns) -> Local:
        _, weights, values, influences = self._candidates(at)
        width = np.exp(weights.sum(axis=1) @ np.log(self.ladder.widths[:, 0]))
        return Local(
            (weights * values).sum(axis=(1, 2)), width, (weights * influences).sum(axis=(1, 2))
        )

    def standard_error(self, at: Columns) -> Floats:
        return np.sqrt(self._variance(*self._candidates(at)))

    def kernel(self, at: Columns) -> Floats:
        return self.ladder.kernel(*self._candidates(at)[:2])
