"""The scale on which t has a centre and a spread: its own, or a logarithm when a bound is near."""

import math
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.bounds import Bounds
from nwplot.stats.distribution.residual_rows import ResidualRows

# How far beyond a bound the logarithm starts, in mean distances of t from that bound.
_OFFSETS = (1.0, 0.3, 0.1, 0.03, 0.01, 0.001)
# A stronger link must raise the log-likelihood by this much, and by this much a row.
_LEAST_GAIN = 2.0
_LEAST_GAIN_PER_ROW = 0.005


@dataclass(frozen=True)
class Link:
    """g(t) = log(t − low) − log(high − t), without any infinite term; t if both are."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def is_identity(self) -> bool:
        return math.isinf(self.low) and math.isinf(self.high)

    def forward(self, t: Floats) -> Floats:
        if self.is_identity:
            return t
        above = np.log(t - self.low) if math.isfinite(self.low) else 0.0
        below = np.log(self.high - t) if math.isfinite(self.high) else 0.0
        return np.asarray(above - below)

    def inverse(self, g: Floats) -> Floats:
        if self.is_identity:
            return g
        odds = np.exp(np.clip(g, -300, 300))
        if math.isinf(self.low):
            return self.high - 1 / odds
        if math.isinf(self.high):
            return self.low + odds
        return self.low + (self.high - self.low) / (1 + 1 / odds)

    def slope(self, t: Floats) -> Floats:
        return np.ones_like(t) if self.is_identity else 1 / (t - self.low) + 1 / (self.high - t)


def choose_link(rows: ResidualRows, block: Indices, bounds: Bounds) -> Link:
    """The link under which the residuals are most nearly normal in each `block`."""
    cloud, t, weights = rows.cloud, rows.cloud.t, rows.cloud.point_weights
    fitted, mass = np.clip(t - rows.residuals, t.min(), t.max()), np.bincount(block, weights)
    typical = float(np.average(t, weights=weights))
    reach = min(typical - bounds.low, bounds.high - typical)
    if not 0 < reach < math.inf:
        return Link()

    def log_likelihood(link: Link) -> float:
        # Only skew calls for a link, unless rows are too few for the scale to follow the spread.
        slope = link.slope(fitted) if block.any() else 1
        residuals = (link.forward(t) - link.forward(fitted)) / slope
        residuals -= np.bincount(block, weights * residuals)[block] / mass[block]
        squares = np.bincount(block, weights * residuals**2)[block] / mass[block]
        # A block with no scatter says nothing, so all links share a floor under the variance.
        variance = squares * (slope / link.slope(t)) ** 2 + (1e-9 * reach) ** 2
        return float(-weights @ np.log(variance) / 2)

    # Of links that fit about equally well, the first is the mildest.
    least = max(rows.rounding / 2, float(np.spacing(np.abs(t).max())))
    offsets = [max(share * reach, least) for share in _OFFSETS]
    links = [Link(), *(Link(bounds.low - offset, bounds.high + offset) for offset in offsets)]
    scores = np.array([log_likelihood(link) for link in links])
    return links[np.argmax(scores > scores.max() - _LEAST_GAIN - _LEAST_GAIN_PER_ROW * cloud.size)]
