"""Serial correlation of the noise along x, as an AR(1) process."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats

FEWEST_POINTS = 30
_LAGS = 12


@dataclass(frozen=True)
class Serial:
    variance: float
    rho: float

    def overlap(self, width: Floats | float) -> Floats:
        """Σₖ ρ^|k| exp(−½ (k / width)²): how many neighbours' worth of noise a point shares."""
        lags = np.arange(1, 2 + int(8 / (1 - self.rho)))
        widths = np.geomspace(0.1, 10 * len(lags), 64)
        sums = 1 + 2 * np.exp(-0.5 * (lags / widths[:, None]) ** 2) @ self.rho**lags
        return np.asarray(np.interp(np.log(width), np.log(widths), sums))


def serial_noise(residual: Floats, width: float) -> Serial | None:
    """The correlation in residuals from a smoother `width` points wide; None if there is none.

    It is read from the variogram, which a smoother leaves almost intact at lags within its width.
    """
    count = len(residual)
    if count < FEWEST_POINTS or width < 1.5:
        return None
    lags = np.arange(1, int(np.clip(width, 2, _LAGS)) + 1)
    variogram = np.array([np.mean((residual[lag:] - residual[:-lag]) ** 2) / 2 for lag in lags])
    # A variogram that grows faster than a random walk's is a smooth signal's, not noise's.
    if not variogram.all() or variogram[1] > 2.1 * variogram[0]:
        return None
    rhos = np.linspace(0, min(0.98, 1 - 8 / count), 99)
    levels = np.log(variogram / (1 - rhos[:, None] ** lags))
    level = np.average(levels, axis=1, weights=1 / lags)
    best = int(np.argmin((levels - level[:, None]) ** 2 @ (1 / lags)))
    # Where the noise level changes, the loud stretches alone carry the evidence.
    squares = (residual / np.abs(residual).max()) ** 2
    evidence = count * min(1, squares.mean() ** 2 / (np.mean(squares[1:] * squares[:-1]) + 1e-300))
    # The bar is low because a correlation found by chance is small, and so does little harm.
    if rhos[best] * np.sqrt(evidence) < 1.5:
        return None
    return Serial(float(np.exp(level[best])), float(rhos[best]))
