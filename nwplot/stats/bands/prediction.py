"""Where a new observation falls."""

import math

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.bands.noise import Noise, half_width
from nwplot.stats.kernel.cloud import Cloud, Columns
from nwplot.stats.local import Smoother

# A variance takes more rows to estimate than a mean does, so its window is wider.
_WIDENING = 1.5


def prediction_half_width(noise: Noise, at: Columns, level: float) -> Floats:
    groups, sigma = noise.groups, noise.smoother.sigma * _WIDENING
    x, weight = groups.cloud.x, groups.weight
    # Scaling keeps the squares of residuals, which are themselves summed, well inside a float.
    scale = noise.variance.max() or 1
    local = Smoother(Cloud(x, noise.variance / scale, weight), sigma, 0).local_fit(at)
    log_support = local.moments.log_support
    squared = Smoother(Cloud(x, weight, weight * groups.row_weight), sigma / math.sqrt(2), 0)
    effective_rows = np.exp(np.minimum(2 * log_support - squared.log_support(at), 50))
    support = np.exp(np.maximum(log_support, -100))
    return half_width(local.mean * scale, effective_rows, support, (1 - level) / 2, "prediction")
