"""Which layers a panel has, and their coordinates for one fit."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from nwplot.arrays import Floats, Indices, Mask
from nwplot.draw import tracing
from nwplot.draw.windows import Window
from nwplot.stats.fit import Fit

BANDS = ("prediction", "spread", "ci", "simultaneous", "none")
LEAST_SUPPORT = 0.01
_WELL_SUPPORTED = 5
_MOST_LANDMARKS = 1000


@dataclass(frozen=True)
class Layers:
    band: str
    level: float = 0.95
    quantiles: tuple[float, ...] = ()
    hdr: tuple[float, ...] = ()
    modes: bool = False
    density: bool = True
    points: bool = True
    graded: bool = True  # play down whatever rests on an observation or two

    @property
    def need_sigma_t(self) -> bool:
        return (
            bool(self.density or self.band == "spread" or self.quantiles or self.hdr) or self.modes
        )


@dataclass(frozen=True, eq=False)
class Curves:
    """A fit's curves across the x window."""

    fit: Fit
    at: Floats
    fixed: Indices  # where the fixed grid's points are in `at`
    support: Floats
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
        """The support at a typical observation, or 0 if the data are sparse everywhere."""
        typical = self._among_data(self.support, 0.5, self.supported)
        return typical if typical >= _WELL_SUPPORTED else 0.0

    @property
    def shaky(self) -> Mask:
        """Where the curves rest on far less than the bulk does, or run away from the data."""
        astray = ~Window(*self.fit.sample.t_limits).holds(self.mean)
        return (self.support < min(self.bulk_support / 5, 2)) | (astray & (self.support < 1))

    def heights(self, layers: Layers) -> Floats:
        """Every t that the window should hold."""
        firm = (self.support >= 1) & ~self.shaky if layers.graded else self.supported
        lines = np.column_stack([self.mean, self.quantiles])[firm]
        band = self.band[firm if layers.band == "spread" else self._usual_band(firm)]
        shapes = [
            column.ravel()
            for columns in (*self.regions.values(), self.modes)
            for column in compress(columns, firm[self.fixed])
        ]
        heights: Floats = np.concatenate([lines.ravel(), band.ravel(), *shapes])
        return heights[np.isfinite(heights)]

    def _usual_band(self, firm: Mask) -> Mask:
        """`firm`, less where the band balloons."""
        widths = self.band @ np.array([-1.0, 1.0])[: self.band.shape[1]]
        known: Mask = np.isfinite(widths) & firm
        usual: Mask = known & (widths <= 2.5 * self._among_data(widths, 0.9, known))
        return usual

    def _among_data(self, values: Floats, share: float, where: Mask) -> float:
        """A quantile of `values`, each counted by how much data lies near it."""
        if not where.any():
            return 0.0
        data_near = (self.support * np.gradient(self.at))[where]
        return float(np.quantile(values[where], share, weights=data_near, method="inverted_cdf"))


def trace(fit: Fit, layers: Layers, window: Window, t_span: float) -> Curves:
    """Evaluate `layers` finely enough for a t axis that is `t_span` high."""

    def guides(at: Floats) -> Floats:
        # The spread goes first, as its pass over the data serves the other two.
        spread = fit.spread(at) if layers.band == "spread" else ()
        return np.column_stack([fit.support(at), fit.mean(at), *spread])

    start = tracing.starting_grid(window, fit.sigmas[0], _landmarks(fit, window))
    # Support rides along without a say in the grid.
    spans = np.array([np.inf] + [t_span] * (3 if layers.band == "spread" else 1))
    at, values = tracing.refine(guides, start, spans, len(fit.sample))
    supported = values[:, 0] >= LEAST_SUPPORT
    estimated = layers.band not in ("spread", "none")
    fixed = np.searchsorted(at, tracing.fixed_grid(window))
    columns, shown = at[fixed], supported[fixed]
    return Curves(
        fit,
        at,
        fixed,
        support=values[:, 0],
        mean=values[:, 1],
        band=_estimated_band(fit, layers, at, supported) if estimated else values[:, 2:],
        quantiles=fit.quantile(at, layers.quantiles) if layers.quantiles else values[:, :0],
        regions={level: _only(fit.hdr(columns, level), shown) for level in layers.hdr},
        modes=_only(fit.modes(columns), shown) if layers.modes else [],
    )


def _landmarks(fit: Fit, window: Window) -> Floats:
    """The data's ends and, if σ is so small that the grid could miss them, the observations."""
    sample, sigma = fit.sample, fit.sigmas[0]
    if len(sample) > _MOST_LANDMARKS or sigma > window.span / tracing.FIXED_POINTS:
        ends: Floats = sample.x_limits[0]
        return ends
    return np.ravel(sample.x + sigma * np.array([-3, 0, 3]))


def _estimated_band(fit: Fit, layers: Layers, at: Floats, supported: Mask) -> Floats:
    """These bands make a claim about the truth, so they stop where the data do."""
    data = Window(*fit.sample.x_limits[0])
    claimed = supported & data.holds(at) if data.span else supported
    band = np.full((len(at), 2), np.nan)
    if claimed.any():
        band[claimed] = np.column_stack(
            fit.prediction(at[claimed], layers.level)
            if layers.band == "prediction"
            else fit.confidence(at[claimed], layers.level, layers.band == "simultaneous")
        )
    return band


def _only(columns: list[Floats], shown: Mask) -> list[Floats]:
    return [column if keep else column[:0] for column, keep in zip(columns, shown, strict=True)]
