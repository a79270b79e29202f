"""The part of p(t|x) that has a density: all but the heaps on single values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.centre_and_scale import CentreAndScale, FitMean, Function
from nwplot.stats.distribution.knots import Knots
from nwplot.stats.distribution.link import Link, choose_link
from nwplot.stats.distribution.residual_rows import ResidualRows, typical_size
from nwplot.stats.distribution.shape import ROWS_PER_KNOT, Shape
from nwplot.stats.sums.cloud import Columns

_ROWS_PER_BLOCK = 25
_REACH = 10.0  # in ranges of t: how far beyond the data the body may go


@dataclass(frozen=True, eq=False)
class Body:
    """g(t) = c(x) + s(x)·z, with z of a local shape, cut off at the `limits` of t."""

    link: Link
    centre: Function
    scale: Function
    shape: Shape
    limits: Bounds
    rounding: float

    @classmethod
    def fit(
        cls,
        rows: ResidualRows,
        mean: Function | None,
        bounds: Bounds,
        fit_curve: FitMean,
        sigma_t: float | None,
        widening: float,
    ) -> "Body":
        """`mean` is that of these rows, if known. It is the centre unless another is steadier."""
        cloud, residuals, link = rows.cloud, rows.residuals, Link()
        fitter = CentreAndScale(rows, Knots(cloud, _ROWS_PER_BLOCK).nearest(cloud.x), fit_curve)
        if sigma_t is None:
            link = choose_link(rows, fitter.block, bounds)
        g = link.forward(cloud.t)
        if mean is None or not link.is_identity:
            mean, residuals = fitter.centre(g, robust=False)
        if fitter.needs_robust_centre(residuals):
            mean, residuals = fitter.centre(g, robust=True)

        residuals = residuals * widening
        spans = np.hypot(rows.rounding, rows.spans)
        rounding = spans * link.slope(cloud.t)
        # The last term gives data with no noise a width that floats can still resolve.
        least = 1e-9 * typical_size(g - np.median(g), None) + 1e-12 * typical_size(g, None)
        scale, unseen = fitter.scale(np.sqrt(residuals**2 + rounding**2 / 12 + least**2))
        knots, widths = Knots(cloud, ROWS_PER_KNOT), None
        if sigma_t is not None:
            residuals = _shrunk(residuals / unseen, cloud.weights, sigma_t / unseen) * unseen
            # Measured in a scale that includes σₜ, the kernel is never wider than 1.
            scale, unseen = _including(sigma_t, scale), np.hypot(unseen, sigma_t)
            widths = sigma_t / scale(knots.points)[:, None]
        # A rounded or merged value stands for an interval, in quarters where a link may bend it.
        shares = np.linspace(-0.5, 0.5, 5 if rows.rounding else 2)[:, None]
        offsets = link.forward(bounds.clip(cloud.t + shares * spans)) - g
        shape = Shape.fit(cloud, knots, (residuals + offsets) / unseen, widths)
        reach = _REACH * np.ptp(cloud.t) + 10 * (sigma_t or least)
        limits = bounds.clip(np.array([cloud.t.min() - reach, cloud.t.max() + reach]))
        return cls(link, mean, scale, shape, Bounds(*limits), rows.rounding)

    def frames(self, at: Columns) -> Floats:
        """(M, 2): the centre and the scale."""
        centre = np.clip(self.centre(at), *self.link.forward(np.array(self.limits)))
        return np.column_stack([centre, self.scale(at)])

    @cached_property
    def sigma_t(self) -> float:
        """The width of the smoothing along t at the centre, as a median over x."""
        centre, scale = self.frames(self.shape.knots.points).T
        slope = self.link.slope(self.limits.clip(self.link.inverse(centre)))
        return float(np.median(self.shape.widths[:, 0] * scale / slope))


def _shrunk(z: Floats, weights: Floats | None, widths: Floats) -> Floats:
    """Drawn towards their mean by as much as kernels of these widths will spread them."""
    mean = np.average(z, weights=weights)
    variance = np.average((z - mean) ** 2, weights=weights)
    return np.asarray(mean + (z - mean) * np.sqrt(1 - widths**2 / np.maximum(variance, widths**2)))


def _including(sigma_t: float, scale: Function) -> Function:
    return lambda at: np.hypot(scale(at), sigma_t)
