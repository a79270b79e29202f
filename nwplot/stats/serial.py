"""Serial correlation of the noise along x: AR(1), possibly smoothed by averaging."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats

FEWEST_POINTS = 30
_LAGS = 12


@dataclass(frozen=True)
class Serial:
    """Noise whose correlation at lag k is rho · decay^(k − 1)."""

    variance: float
    rho: float
    decay: float

    def overlap(self, width: Floats | float) -> Floats:
        """Σₖ correlation · exp(−½ (k / width)²): how many neighbours' noise a point shares."""
        lags = np.arange(1, 2 + int(8 / (1 - self.decay)))
        widths = np.geomspace(0.1, 10 * len(lags), 64)
        bells = np.exp(-0.5 * (lags / widths[:, None]) ** 2)
        sums = 1 + 2 * self.rho * bells @ self.decay ** (lags - 1)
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
    # A smooth signal's variogram grows as the square of the lag, faster than any such noise's.
    if not variogram.all() or variogram[1] > (2.9 if len(lags) == _LAGS else 2.1) * variogram[0]:
        return None
    decays = np.linspace(0, min(0.98, 1 - 8 / count), 99)
    misfit, noise = _closest(variogram, decays, decays)
    if len(lags) == _LAGS:
        smoothed = [decays + share * decays * (1 - decays) for share in (0.25, 0.5)]
        fits = [_closest(variogram, rhos, decays) for rhos in [*smoothed, (1 + decays) / 2]]
        least, other = min(fits, key=lambda fit: fit[0])
        noise = other if least < misfit / 2 else noise
    # Where the noise level changes, the loud stretches alone carry the evidence.
    squares = (residual / np.abs(residual).max()) ** 2
    evidence = count * min(1, squares.mean() ** 2 / (np.mean(squares[1:] * squares[:-1]) + 1e-300))
    # The bar is low because a correlation found by chance is small, and so does little harm.
    return noise if noise.rho * np.sqrt(evidence) >= 1.5 else None


def _closest(variogram: Floats, rhos: Floats, decays: Floats) -> tuple[float, Serial]:
    """The candidate whose variogram has the most similar shape, and how far off it is."""
    lags = np.arange(1, len(variogram) + 1)
    levels = np.log(variogram / (1 - rhos[:, None] * decays[:, None] ** (lags - 1)))
    level = np.average(levels, axis=1, weights=1 / lags)
    misfits = (levels - level[:, None]) ** 2 @ (1 / lags)
    best = int(np.argmin(misfits))
    return misfits[best], Serial(float(np.exp(level[best])), rhos[best], decays[best])
