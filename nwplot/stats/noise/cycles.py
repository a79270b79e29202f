"""Regular cycles, such as seasons, which are signal however fast they are."""

import numpy as np

from nwplot.arrays import Floats

_MOST_CYCLES = 3
_FEWEST_TURNS = 5
_PADDING = 8  # frequencies tried for each that the range of x can resolve
# A cycle's power over the median of the frequencies around it. Noise of any smooth spectrum
# reaches this at one frequency in several thousand.
_STANDS_OUT = 20.0


def without_cycles(x: Floats, t: Floats, residual: Floats, root: Floats) -> Floats | None:
    """t less its strongest sinusoids; None if it has none.

    `residual` is t about its trend, times `root`, the square root of each point's weight.
    """
    count, position = len(x), (x - x[0]) / (x[-1] - x[0])
    slots = 2 << (count - 1).bit_length()  # a length with a large prime factor is ten times slower
    slot, found = np.rint(position * slots + 1e-6).astype(np.intp), None
    taper = np.sin(np.pi * position) ** 0.5  # keeps a trend from spilling over all frequencies
    for _ in range(_MOST_CYCLES):
        series = np.bincount(slot, taper * residual)
        power = np.abs(np.fft.rfft(series, slots * _PADDING)[: count * _PADDING // 3]) ** 2
        power_around = _running_median(power)
        peak = int(
            np.argmax(power / power_around * (np.arange(len(power)) >= _FEWEST_TURNS * _PADDING))
        )
        if power[peak] < _STANDS_OUT * power_around[peak] or peak < _FEWEST_TURNS * _PADDING:
            break
        phase = 2 * np.pi * peak / _PADDING * position
        # The terms in position allow for a slight error in the frequency, or a drift in the size.
        waves = np.column_stack([f(phase) * position**k for f in (np.sin, np.cos) for k in (0, 1)])
        cycle = waves @ np.linalg.lstsq(waves * root[:, None], residual)[0]
        t, residual = t - cycle, residual - cycle * root
        found = t
    return found


def _running_median(power: Floats) -> Floats:
    """Over an octave about each frequency."""
    centres = np.geomspace(_FEWEST_TURNS * _PADDING, max(len(power), 1), 16)
    medians = [np.median(power[int(min(c / 1.6, len(power) - 1)) : int(c * 1.6)]) for c in centres]
    return np.exp(np.interp(np.arange(len(power)), centres, np.log(np.add(medians, 1e-300))))
