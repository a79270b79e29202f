"""Positive values, fitted and drawn as their log₁₀."""

import math
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.scales.plain import Scale, Ticks, down_to, within


@dataclass(frozen=True)
class LogScale(Scale):
    reach = (-300.0, 300.0)
    logarithmic = True

    def forward(self, values: Floats) -> Floats:
        if (values <= 0).any():
            raise NwplotError(f"{np.nanmin(values):g} has no place on a logarithmic scale")
        return np.log10(values)

    def inverse(self, coordinates: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return 10.0**coordinates

    def stretch(self, values: Floats) -> Floats:
        return 1 / (values * math.log(10))

    def grid(self, low: float, high: float, steps: int) -> Floats:
        values = super().grid(low, high, steps)
        # The ends are observations, which should not come back changed in their last bits.
        values[[0, -1]] = [float(f"{end:.13g}") for end in values[[0, -1]]]
        return values

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        """The finest of 1 2 5, 1 3 and powers of ten that fits; even steps within a short range."""
        decades = np.arange(math.floor(low), math.floor(high) + 1)
        stride = math.ceil(len(decades) / (most + 1))
        choices = [np.add.outer(decades, np.log10(each)).ravel() for each in ((1, 2, 5), (1, 3))]
        choices += [decades, decades[decades % stride == 0]]
        fitting = [within(choice, low, high) for choice in choices]
        if len(fitting[0]) < 3:
            values, labels, _ = super().ticks(10**low, 10**high, min(most, 5))
            return Ticks(np.log10(values).tolist(), labels)
        places = next(places for places in fitting if len(places) <= most + 1)
        return Ticks(places, [down_to(10**place, math.floor(place)) for place in places])


def suits_a_logarithm(values: Floats) -> bool:
    """Whether values cover decades, crowd at the low end, and would not on a log scale."""
    if len(values) < 20 or values.min() <= 0:
        return False
    low, middle, high = np.quantile(values[:: len(values) // 5000 + 1], [0.01, 0.5, 0.99])
    if high < 20 * low or middle == low:
        return False
    lopsided = (high - middle) / (middle - low)
    return bool(lopsided > 4 and math.log(high / middle) > math.log(middle / low) / 2)
