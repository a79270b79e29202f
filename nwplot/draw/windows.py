"""Which stretch of x and t a figure shows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats, Indices, Mask
from nwplot.draw.figure_options import limits_on
from nwplot.draw.page.ticks import Ruler
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

NUDGE = 1e-6  # of a cell: values that lie on its edge stay together, whatever their last bits
_SQUEEZED = 1 / 5
_CORE = 0.1  # the share of the observations on each side of the core
# In lengths of the core: how far the bulk may reach, and where a long tail is cut.
_FENCE, _CUT = 1.5, 0.35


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

    def cell(self, values: Floats, count: int) -> Indices:
        """Which of `count` equal cells each value is in; `count` for one outside."""
        scaled = (values - self.low) * (count / self.span) + NUDGE
        cells = scaled.clip(0, count - 1, out=scaled).astype(np.intp)
        cells[~self.holds(values)] = count
        return cells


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


class Values(NamedTuple):
    values: Floats
    counts: Floats | None = None


def t_columns(samples: Sequence[Sample], x: Window | None) -> list[Values]:
    """Each sample's t, within the window `x` if any lie there."""
    whole = [Values(sample.t, sample.counts) for sample in samples]
    if x is None:
        return whole
    rows = [x.holds(sample.x[:, 0]) for sample in samples]
    return [
        Values(t[inside], None if counts is None else counts[inside])
        for (t, counts), inside in zip(whole, rows, strict=True)
        if inside.any()
    ] or whole


def middle(columns: Sequence[Values], share: float = _CORE) -> Window:
    """What holds every column but for a `share` at each of its ends."""
    return hull(
        _inner(column, max(share, 0.2 if len(column.values) in range(5, 11) else 0))
        for column in columns
    )


def _inner(column: Values, share: float) -> Window:
    values, counts = column
    if counts is not None:
        return Window(
            *np.quantile(values, [share, 1 - share], weights=counts, method="inverted_cdf")
        )
    return _without_ends(values, max(math.ceil(share * len(values)) - 1, 0))


def extents_within(columns: Sequence[Values], window: Window) -> list[Window]:
    found = []
    for values, _ in columns:
        inside = values[window.holds(values)]
        found += [extent(inside)] if inside.size else []
    return found


def fenced(columns: Sequence[Values], core: Window) -> tuple[Window, str]:
    """The extent of the values near their `core`, and what is left out: "strays" or a "tail"."""
    whole = hull(extent(column.values) for column in columns)
    fence = core.padded(_FENCE * core.span)
    if core.span == 0 or hull([whole, fence]) == fence:
        return whole, ""
    beyond, total = np.sum(
        [_counted(column, ~fence.holds(column.values)) for column in columns], axis=0
    )
    near = hull(extents_within(columns, fence))
    # Strays stand apart, where a tail runs on through the fence.
    if beyond <= max(5, 0.003 * total) or near.span < (1 + _FENCE) * core.span:
        return near, "strays"
    # The short side gains nothing from room that hardly a row uses.
    cut = np.clip(hull([core, middle(columns, 0.001)]), *core.padded(_CUT * core.span))
    return Window(*cut.tolist()), "tail"


def _counted(column: Values, chosen: Mask) -> tuple[float, float]:
    if column.counts is None:
        return int(np.count_nonzero(chosen)), len(chosen)
    return column.counts[chosen].sum(), column.counts.sum()


def bulk(columns: Sequence[Floats]) -> Window:
    """The extent of all the values, less a few that would squeeze the rest into a fifth of it."""
    whole = hull(map(extent, columns))
    sizes = [len(column) for column in columns]
    few = [min(max(size // 8, int(size >= 5)), max(5, size // 100)) for size in sizes]
    cores = list(map(_without_ends, columns, few))
    for reach in (1.0, 0.25):
        fences = [each.padded(reach * each.span) for each in cores]
        if hull(cores).span >= _SQUEEZED * whole.span:
            break
        rest = hull(extent(c[fence.holds(c)]) for c, fence in zip(columns, fences, strict=True))
        if 0 < rest.span < _SQUEEZED * whole.span:
            return rest
    return whole


def _without_ends(values: Floats, few: int) -> Window:
    count = len(values)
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
        return drawable(limits_on(scale, "xlim", limits))
    if scale.cycle:
        return Window(*scale.cycle)
    samples = {fit.sample for fit in fits}
    if fits[0].sample.predictors == 1:
        content = bulk([sample.x[:, predictor] for sample in samples])
    else:  # two long tails would leave the data a mere corner of the ground
        columns = [Values(sample.x[:, predictor], sample.counts) for sample in samples]
        content = fenced(columns, middle(columns, _CORE / 2))[0]
    widths = (fit.sigmas[predictor] for fit in fits if fit.is_fitted and not content.span)
    window = framed(content, margin, 2.5 * max(widths, default=0))
    return drawable(np.clip(window, *scale.reach).tolist())


def framed(content: Window, margin: float, fallback: float = 0) -> Window:
    """`content` with a share of itself on each side, or `fallback` there if it is a point."""
    fallback = fallback or 0.05 * abs(content.low) or 1.0
    return drawable(content.padded(margin * content.span if content.span else fallback))


def drawable(limits: Sequence[float]) -> Window:
    """A window with these ends, widened if float64 has too few numbers in it to draw with."""
    window = Window(*limits)
    least = max(2e-13 * max(map(abs, window)), 1e-280)
    return window.padded(max(least - window.span, 0) / 2)
