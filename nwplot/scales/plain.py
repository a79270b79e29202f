"""The scale of plain numbers, from which the others differ."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.parse.numbers import parse_number

Printer = Callable[[Floats], NDArray[Any]]


class Ticks(NamedTuple):
    places: list[float]  # in the model's coordinates
    labels: list[str]
    shared: str = ""  # what all the labels leave out, such as the year


@dataclass(frozen=True)
class Scale:
    """Values are in the data's own units. Coordinates, and widths, are the model's."""

    decimal: str | None = field(default=None, compare=False, kw_only=True)  # in typed numbers

    reach: ClassVar[tuple[float, float]] = (-math.inf, math.inf)  # what an axis can show
    logarithmic: ClassVar[bool] = False
    is_calendar: ClassVar[bool] = False  # its values are dates

    @property
    def cycle(self) -> tuple[float, float] | None:
        """The two coordinates that meet, if the axis is cyclic."""
        return None

    @property
    def period(self) -> float | None:
        return None if self.cycle is None else self.cycle[1] - self.cycle[0]

    def forward(self, values: Floats) -> Floats:
        return values

    def inverse(self, coordinates: Floats) -> Floats:
        return coordinates

    def stretch(self, values: Floats) -> Floats:
        """The derivative of `forward`."""
        return np.ones_like(values)

    def parse(self, typed: Any) -> float:
        """One finite value, from text or from a Python object."""
        if isinstance(typed, str):
            return parse_number(typed, self.decimal)
        if not (isinstance(typed, Real | Decimal) and math.isfinite(typed)):
            raise NwplotError(f"{typed!r} is not a finite number")
        return float(typed)

    def adopt(self, values: Floats, own: "Scale") -> Floats:
        """Values that were read on their `own` scale, as values of this one."""
        if type(own) is not Scale:
            raise NwplotError("it holds dates or durations, where the data hold numbers")
        return values

    def coordinate(self, typed: Any) -> float:
        return float(self.forward(np.array([self.parse(typed)]))[0])

    def format(self, value: float) -> str:
        """One value, for a title or a message."""
        return f"{value:g}"

    def printer(self, values: Floats) -> Printer:
        """What turns any part of `values` into a table's cells, all spelled alike."""
        return lambda part: part

    def parse_width(self, typed: Any) -> float:
        """Raises TypeError or ValueError if `typed` is no width on this scale."""
        return float(typed)

    def format_width(self, width: float, digits: int = 4) -> str:
        """A spelling that `parse_width` reads."""
        return f"{width:.{digits}g}"

    def grid(self, low: float, high: float, steps: int) -> Floats:
        """The values at even steps between two coordinates."""
        return self.inverse(np.linspace(low, high, steps))

    def label(self, name: str) -> str:
        return name

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        """About `most` round places at the most, between two coordinates."""
        from matplotlib.ticker import MaxNLocator

        places = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        places = within(places, low, high)
        return Ticks(places, whole_values(places))


def within(places: Any, low: float, high: float) -> list[float]:
    slack = 1e-9 * (high - low)
    return [float(place) for place in places if low - slack <= place <= high + slack]


def whole_values(values: list[float]) -> list[str]:
    """Evenly spaced values, each with the digits that tell it from its neighbours."""
    if len(values) < 2:
        return [signed(f"{value:.15g}") for value in values]
    step = abs(values[1] - values[0])
    place = math.floor(math.log10(step) + 0.01)
    if abs(step / 10.0**place - 2.5) < 0.1:
        place -= 1
    return [down_to(0.0 if abs(value) < step / 100 else value, place) for value in values]


def down_to(value: float, place: int) -> str:
    """`value` down to the digit worth 10^place."""
    if -6 <= place < 6 and abs(value) < 1e15:
        text = f"{value:.{max(-place, 0)}f}"
    elif value == 0:
        text = "0"
    else:
        decimals = max(math.floor(math.log10(abs(value)) + 1e-13) - place, 0)
        text = scientific(value, decimals)
    return signed(text)


def scientific(value: float, decimals: int | None = None) -> str:
    text = np.format_float_scientific(value, decimals, trim="-", exp_digits=1)
    return text.replace("+", "").replace(".e", "e")


def signed(text: str) -> str:
    return text.replace("-", "\N{MINUS SIGN}")
