"""A fit's curves, on grids where straight segments follow them to a fraction of a pixel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from nwplot.arrays import Floats, Indices, Mask
from nwplot.draw.figure_options import Layers
from nwplot.draw.windows import Window
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

LEAST_SUPPORT = 0.01
_WELL_SUPPORTED = 5
_MOST_LANDMARKS = 1000
_FIXED_POINTS = 401
_TOLERANCE = 1 / 3000  # of the axis
_SPLIT = 4
_MOST_STEPS = 20  # of a band that keeps to whole numbers
_MOST_ADDED = 4000  # in one round


@dataclass(frozen=True, eq=False)
class Curves:
    """A fit's curves across some stretch of x; NaN in the gap at each break."""

    fit: Fit
    at: Floats
    fixed: Indices  # where the fixed grid's points are in `at`
    support: Floats
    nearby: Floats  # the support, or for an adaptive fit what it would be at one narrow width
    mean: Floats
    band: Floats  # (M, 2), or (M, 0) without one
    quantiles: Floats  # (M, Q)
    # These two follow the fixed grid, and are empty where there is no support.
    regions: dict[float, list[Floats]]
    modes: list[Floats]

    @property
    def supported(self) -> Mask:
        return self.support >= LEAST_SUPPORT

    @property
    def bulk_support(self) -> float:
        """What is nearby at a typical observation, or 0 if the data are sparse everywhere."""
        typical = self._among_data(self.nearby, 0.5, self.supported)
        return typical if typical >= _WELL_SUPPORTED else 0.0

    @property
    def shaky(self) -> Mask:
        """Where the curves rest on far less than the bulk does, or run away from the data."""
        astray = ~Window(*self.fit.sample.t_limits).holds(self.mean)
        return (self.support < min(self.bulk_support / 5, 2)) | (astray & (self.support < 1))

    def firm(self, layers: Layers) -> Mask:
        """Where the curves have a say in the t window."""
        firm = (self.support >= 1) & ~self.shaky if layers.graded else self.supported
        return firm & np.isfinite(self.mean)

    def heights(self, layers: Layers) -> Floats:
        """Every t that the window should hold."""
        firm = self.firm(layers)
        lines = np.column_stack([self.mean, self.quantiles])[firm]
        band = self.band[self._usual_band(firm) if layers.claims_coverage else firm]
        shapes = [
            column.ravel()
            for columns in (*self.regions.values(), self.modes)
            for column in compress(columns, firm[self.fixed])
        ]
        heights: Floats = np.concatenate([lines.ravel(), band.ravel(), *shapes])
        return heights[np.isfinite(heights)]

    def _usual_band(self, firm: Mask) -> Mask:
        """`firm`, less where the band balloons or reaches out to a few lone rows."""
        widths = self.band @ np.array([-1.0, 1.0])[: self.band.shape[1]]
        known: Mask = np.isfinite(widths) & firm & (self.nearby >= min(self.bulk_support / 5, 4))
        usual: Mask = known & (widths <= 2.5 * self._among_data(widths, 0.9, known))
        return usual

    def _among_data(self, values: Floats, share: float, where: Mask) -> float:
        """A quantile of `values`, each counted by how much data lies near it."""
        if not where.any():
            return 0.0
        data_near = (self.nearby * np.gradient(self.at))[where]
        return float(np.quantile(values[where], share, weights=data_near, method="inverted_cdf"))


def trace(fit: Fit, layers: Layers, window: Window, t_span: float) -> Curves:
    """Evaluate `layers` finely enough for a t axis that is `t_span` high."""

    plain_band = str(layers.band) if layers.kind and not layers.claims_coverage else None

    def guides(at: Floats) -> Floats:
        # The spread goes first, as its pass over the data serves the other two.
        spread = fit.band(plain_band, at) if plain_band else ()
        return np.column_stack([counter.support(at), fit.mean(at), *spread])

    counter = row_counter(fit)
    start = starting_grid(window, fit.sigmas[0], _landmarks(fit, window))
    # Support rides along without a say in the grid.
    spans = np.array([np.inf] + [t_span] * (3 if plain_band else 1))
    at, values = refine(guides, with_gaps(start, fit.breaks)[0], spans, len(fit.sample))
    support, gaps = values[:, 0], with_gaps(at, fit.breaks)[1]
    supported = support >= LEAST_SUPPORT
    band = _claimed_band(fit, layers, at, supported) if layers.claims_coverage else values[:, 2:]
    quantiles = fit.quantile(at, layers.quantiles) if layers.quantiles else values[:, :0]
    mean, band, quantiles = (np.where(gaps, np.nan, v.T).T for v in (values[:, 1], band, quantiles))
    nearby = _rows_nearby(fit.sample, at) if fit.is_adaptive else support
    fixed = np.searchsorted(at, fixed_grid(window))
    columns, shown = at[fixed], supported[fixed]
    regions = {level: _only(fit.hdr(columns, level), shown) for level in layers.hdr}
    modes = _only(fit.modes(columns), shown) if layers.modes else []
    return Curves(fit, at, fixed, support, nearby, mean, band, quantiles, regions, modes)


def _rows_nearby(sample: Sample, at: Floats) -> Floats:
    """The rows under a Gaussian a twentieth as wide as the curve is long."""
    window = Window(at[0], at[-1])
    counts = np.bincount(window.cell(sample.x[:, 0], 100), sample.counts, 101)[:100]
    distances = (at[:, None] - window.centres(100)) / (window.span / 20)
    return np.asarray(np.exp(-0.5 * distances**2) @ counts + 1e-12, dtype=float)


def row_counter(fit: Fit) -> Fit:
    """A fit whose support counts rows, however unequal their weights."""
    if fit.sample.weights is None or fit.is_adaptive:
        return fit
    return Fit(replace(fit.sample, weights=None), fit.sigma).transformed


def with_gaps(at: Floats, breaks: Floats) -> tuple[Floats, Mask]:
    """`at` with a point on each side of each break and one between them, and which those are."""
    inside = np.array([place for place in breaks if at[0] < place <= at[-1]])
    step = _finest(at) / 4
    at = np.unique(np.concatenate([at, inside - 2 * step, inside - step, inside]))
    return at, np.isin(at, inside - step)


def _finest(at: Floats) -> float:
    return float(max((at[-1] - at[0]) * 1e-8, 16 * np.spacing(np.abs(at).max())))


def _landmarks(fit: Fit, window: Window) -> Floats:
    """The data's ends and, if σ is so small that the grid could miss them, the observations."""
    sample, sigma = fit.sample, fit.sigmas[0]
    if len(sample) > _MOST_LANDMARKS or sigma > window.span / _FIXED_POINTS:
        ends: Floats = sample.x_limits[0]
        return ends
    return np.ravel(sample.x + sigma * np.array([-3, 0, 3]))


def _claimed_band(fit: Fit, layers: Layers, at: Floats, supported: Mask) -> Floats:
    """These bands make a claim about the truth, so they stop where the data do."""
    data = Window(*fit.sample.x_limits[0])
    claimed = (
        supported & data.holds(at) if data.span and not fit.sample.x_scales[0].cycle else supported
    )
    band = np.full((len(at), 2), np.nan)
    if claimed.any():
        # Many small steps would look like a fault of the drawing.
        whole = np.ptp(fit.sample.t_scale.inverse(np.array(fit.sample.t_limits))) <= _MOST_STEPS
        limits = fit.band(str(layers.band), at[claimed], layers.coverage, whole=bool(whole))
        band[claimed] = np.column_stack(limits)
    return band


def _only(columns: list[Floats], shown: Mask) -> list[Floats]:
    return [column if keep else column[:0] for column, keep in zip(columns, shown, strict=True)]


def fixed_grid(window: Window) -> Floats:
    """The points that every curve passes through, and that the record keeps."""
    return window.grid(_FIXED_POINTS)


def starting_grid(window: Window, sigma: float, landmarks: Floats) -> Floats:
    """The fixed grid, finer for a small σ, plus `landmarks` that it might step over."""
    fixed = fixed_grid(window)
    parts = int(min(np.ceil(window.span / (_FIXED_POINTS - 1) / sigma), 8))
    between = _inside(fixed[:-1], np.diff(fixed), parts)
    return np.unique(np.concatenate([fixed, between, landmarks[window.holds(landmarks)]]))


def refine(
    curves: Callable[[Floats], Floats], at: Floats, spans: Floats | float, rows: int
) -> tuple[Floats, Floats]:
    """Split the steps of `at` where `curves`, (M,) → (M, K), bend; return points and values.

    `spans` is the height of each curve's axis. A round costs a pass over the `rows` of data, and
    large data have their sharp steps only in sparse tails, so they get fewer rounds.
    """
    values = curves(at)
    for _ in range(8 if rows <= 100_000 else 2):
        steps = np.diff(at)
        errors = _step_errors(at, values / spans)
        worst = np.argsort(-errors, kind="stable")[: _MOST_ADDED // _SPLIT]
        rough = np.sort(worst[errors[worst] > _TOLERANCE])
        if not rough.size:
            break
        added = _inside(at[rough], steps[rough], _SPLIT)
        at, order = np.unique(np.concatenate([at, added]), return_index=True)
        values = np.concatenate([values, curves(added)])[order]
    return at, values


def _inside(starts: Floats, steps: Floats, parts: int) -> Floats:
    return (starts[:, None] + steps[:, None] * np.arange(1, parts) / parts).ravel()


def _step_errors(at: Floats, values: Floats) -> Floats:
    """How far each segment may be from the curve, judged by the change of slope at its ends."""
    steps = np.diff(at)
    # Steps too short to split, such as those across a break, have no say.
    slopes = np.diff(values, axis=0) / np.where(steps > _finest(at), steps, np.nan)[:, None]
    turns = np.pad(np.nan_to_num(np.abs(np.diff(slopes, axis=0)).max(axis=1)), 1)
    errors: Floats = np.maximum(turns[:-1], turns[1:]) * steps / 4
    return errors
