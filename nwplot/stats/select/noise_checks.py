"""Telling correlated noise from the residuals that a fast or sharp signal leaves."""

import math

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.serial import Serial


def looks_like(noise: Serial, t: Floats, residual: Floats) -> bool:
    steps = np.diff(residual)
    spiky = _is_spiky(steps) or _is_spiky(np.diff(t))
    return not (spiky or _has_a_cycle(residual, noise) or _turns_wrongly(steps, noise))


def _is_spiky(steps: Floats) -> bool:
    """Whether a few jumps or peaks make up the roughness. In normal noise, 5% make 28%."""
    squares = np.sort(steps**2)
    return bool(squares[-len(squares) // 20 :].sum() > 0.55 * squares.sum())


def _turns_wrongly(steps: Floats, noise: Serial) -> bool:
    """Whether the residuals change direction more or less often than the noise would.

    Unlike a variance, this count gives quiet stretches of x the same say as loud ones.
    """
    correlation = (2 * noise.rho - 1 - noise.rho * noise.decay) / (2 * (1 - noise.rho))
    excess = (steps[1:] * steps[:-1] < 0) - math.acos(correlation) / math.pi
    for count in (1, int(np.clip(len(steps) / 40, 1, 12))):
        means = np.array([stretch.mean() for stretch in np.array_split(excess, count)])
        # The second term allows for noise that is only roughly AR(1).
        variance = 0.22 * count / len(excess) + 0.02**2
        if np.sum(means**2) / variance > count + 3.5 * math.sqrt(2 * count):
            return True
    return False


def _has_a_cycle(residual: Floats, noise: Serial) -> bool:
    """Whether the residuals hold a cycle, such as a season, too regular to be noise."""
    power = np.abs(np.fft.rfft(residual, 2 * len(residual))) ** 2
    turns = np.exp(1j * np.linspace(0, np.pi, len(power)))
    whitened = power * np.abs(1 - noise.rho * turns) ** 2
    peak, usual = int(whitened.argmax()), np.median(whitened) / math.log(2)
    # Fisher's test, with room for noise that is only roughly AR(1).
    stands_out = whitened[peak] > (2 * math.log(len(residual) / 2) + 3) * usual
    return bool(stands_out and power[peak] > power.sum() / 20)
