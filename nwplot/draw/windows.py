"""Which stretch of x and t a figure shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats, Mask
from nwplot.draw.options import limits_on
from nwplot.draw.page.ticks import Ruler
from nwplot.stats.fit import Fit

_SQUEEZED = 1 / 5


class Window(NamedTuple):
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    def padded(self, amount: float) -> "Window":
        return Window(self.low - amount, self.high + amount)

    def holds(self, values: Floats) -> Mask:
        return (values >= self.low) & (values <= self.high)

    def grid(self, count: int) -> Floats:
        return np.linspace(self.low, self.high, count)

    def centres(self, count: int) -> Floats:
        """The middles of `count` equal cells."""
        return self.grid(2 * count + 1)[1::2]


@dataclass(frozen=True)
class Frame:
    """Both windows. What a window that we chose leaves out is marked at its edge."""

    x: Window
    t: Window
    rulers: tuple[Ruler, Ruler]
    x_chosen: bool = True
    t_chosen: bool = True

    def place(self, x: ArrayLike, t: ArrayLike) -> tuple[Floats, Floats]:
        """The model's coordinates as the Axes hold them."""
        return self.rulers[0].place(x), self.rulers[1].place(t)


def hull(windows: Iterable[Window]) -> Window:
    lows, highs = zip(*windows, strict=True)
    return Window(min(lows), max(highs))


def extent(values: Floats) -> Window:
    return Window(float(values.min()), float(values.max()))


def bulk(columns: Sequence[Floats]) -> Window:
    """The extent of all the values, less a few that would squeeze the rest into a fifth of it."""
    whole = hull(map(extent, columns))
    cores = [_core(column) for column in columns]
    for reach in (1.0, 0.25):
        fences = [core.padded(reach * core.span) for core in cores]
        if hull(cores).span >= _SQUEEZED * whole.span:
            break
        rest = hull(extent(c[fence.holds(c)]) for c, fence in zip(columns, fences, strict=True))
        if 0 < rest.span < _SQUEEZED * whole.span:
            return rest
    return whole


def _core(values: Floats) -> Window:
    count = len(values)
    few = min(max(count // 8, int(count >= 5)), max(5, count // 100))
    # One partition for each end is several times faster than one for both.
    ordered = np.partition(values, few)
    low = float(ordered[few])
    ordered.partition(count - 1 - few)
    return Window(low, float(ordered[count - 1 - few]))


def predictor_window(
    fits: Sequence[Fit], predictor: int, limits: Sequence[Any] | None, margin: float
) -> Window:
    """The user's `limits`, or else the bulk of the data with a `margin`."""
    scale = fits[0].sample.x_scales[predictor]
    if limits:
        return given(limits_on(scale, "xlim", limits))
    content = bulk([sample.x[:, predictor] for sample in {fit.sample for fit in fits}])
    window = framed(content, margin, 2.5 * max(fit.sigmas[predictor] for fit in fits))
    return given(np.clip(window, *scale.reach).tolist())


def framed(content: Window, margin: float, fallback: float = 0) -> Window:
    """`content` with a share of itself on each side, or `fallback` there if it is a point."""
    fallback = fallback or 0.05 * abs(content.low) or 1.0
    return given(content.padded(margin * content.span if content.span else fallback))


def given(limits: Sequence[float]) -> Window:
    """A window with these ends, widened if float64 has too few numbers in it to draw with."""
    window = Window(*limits)
    least = max(2e-13 * max(map(abs, window)), 1e-280)
    return window.padded(max(least - window.span, 0) / 2)
