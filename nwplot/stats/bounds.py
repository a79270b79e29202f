"""The values that t cannot pass, and limits for a t of whole numbers."""

import math
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats

# An extreme is a bound once this many rows, and this share of all, sit on it.
_MANY_ROWS = 10
_MANY_SHARE = 0.02
# A tail grows faster inward than it shrinks outward, so a limit near a whole number keeps it.
_LENIENCE = 0.1


class Bounds(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def clip(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high)


def find_bounds(t: Floats, counts: Floats | None = None, *, zero_is_a_floor: bool = True) -> Bounds:
    """The two values of a two-valued t; else any crowded extreme; else 0 if nothing is below it."""
    low, high = float(t.min()), float(t.max())
    floor = 0.0 if zero_is_a_floor and low >= 0 else -math.inf
    if low == high:
        return Bounds(floor)

    def rows_on(value: float) -> float:
        return float(np.count_nonzero(t == value) if counts is None else counts[t == value].sum())

    rows, on_low, on_high = len(t) if counts is None else counts.sum(), rows_on(low), rows_on(high)
    if on_low + on_high == rows > 2:
        return Bounds(low, high)
    many = max(_MANY_ROWS, _MANY_SHARE * rows)
    return Bounds(low if on_low >= many else floor, high if on_high >= many else math.inf)


def is_whole(t: Floats) -> bool:
    # The first rows settle it for most data.
    return all(np.array_equal(some, np.rint(some)) for some in (t[:100], t))


def whole_limits(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The first and last whole numbers of a band.

    A smooth distribution spreads the mass of k over k ± ½, so the limit k leaves out what lies
    beyond k ± ½. Rounding inward therefore picks the limit whose tail is nearest the one asked for.
    """
    first, last = np.ceil(lower - _LENIENCE), np.floor(upper + _LENIENCE)
    # Adding 0 turns −0 into 0.
    return np.minimum(first, last) + 0.0, np.maximum(first, last) + 0.0
