"""The differences between two records, in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats
from nwplot.baseline.stored import span
from nwplot.draw.record import Drawn, Series
from nwplot.scales import Scale

# Of the axis or colour bar that a value is read on. Above the fit's own error, 1e-7 of t's range.
TOLERANCE = 1e-6


class _Change(NamedTuple):
    size: float  # as a share of the scale
    words: str


def changes(before: Drawn, after: Drawn) -> list[str]:
    """Labels and options, then layers that came or went, then the rest from the largest down."""
    found = [
        _Change(change.size, f"{name} {change.words}")
        for name in {**before.series, **after.series}
        if (change := _change(before.series.get(name), after.series.get(name)))
    ]
    # One changed window rescales every layer in it, which is only news if nothing else changed.
    found = [change for change in found if change.size] or found
    found.sort(key=lambda change: -change.size)
    return [*_text_changes(before.texts, after.texts), *(change.words for change in found)]


def _text_changes(before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    for name in {**before, **after}:
        if name not in after:
            yield f"{name} disappeared; it was {before[name]!r}"
        elif name not in before:
            yield f"{name} appeared: {after[name]!r}"
        elif before[name] != after[name]:
            yield f"{name} was {before[name]!r} and is now {after[name]!r}"


def _change(old: Series | None, new: Series | None) -> _Change | None:
    if old is None or new is None:
        return _Change(np.inf, "appeared" if old is None else "disappeared")
    if old.values.shape != new.values.shape:
        return _Change(np.inf, f"went from {old.values.size} to {new.values.size} values")
    found = [*_value_changes(old, new), *_place_changes(old.x, new.x)]
    if abs(new.scale - old.scale) > TOLERANCE * old.scale + _last_bits(new.values):
        found.append(_Change(0, f"changed scale {_step(old.scale, new.scale)}"))
    return max(found, default=None)


def _last_bits(values: Floats) -> float:
    """The rounding error of values far from 0, such as timestamps."""
    return 4 * float(np.spacing(np.abs(values[np.isfinite(values)]).max(initial=0)))


def _largest_move(old: Floats, new: Floats, scale: float) -> tuple[int, float] | None:
    """The flat index of the largest move past the tolerance, and its share of `scale`."""
    both = np.isfinite(old) & np.isfinite(new)
    moves = np.abs(np.subtract(new, old, out=np.zeros(old.shape), where=both))
    if moves.max(initial=0) <= TOLERANCE * scale + _last_bits(old):
        return None
    return int(moves.argmax()), float(moves.max()) / scale if scale else 1.0


def _value_changes(old: Series, new: Series) -> Iterator[_Change]:
    flipped = np.isfinite(old.values) != np.isfinite(new.values)
    if flipped.any():
        index = int(flipped.argmax())
        now = "visible" if np.isfinite(new.values.flat[index]) else "blank"
        yield _Change(float(flipped.mean()), f"became {now}{_where(new, index)}")
    if move := _largest_move(old.values, new.values, old.scale):
        index, share = move
        step = _step(old.values.flat[index], new.values.flat[index])
        yield _Change(
            share, f"changed by {share * 100:.2g}% of its scale{_where(new, index)}: {step}"
        )


def _place_changes(old: Floats | None, new: Floats | None) -> Iterator[_Change]:
    if old is None or new is None or old.shape != new.shape:
        if old is not new:
            yield _Change(np.inf, "moved along x")
    elif move := _largest_move(old, new, span(old)):
        index, share = move
        yield _Change(share, f"moved along x: {_step(old[index], new[index])}")


def _where(series: Series, index: int) -> str:
    if series.x is None:
        return ""
    x = series.x[np.unravel_index(index, series.values.shape)[0]]
    if series.x_scale != Scale():
        step = 1 if span(series.x) > 300 else 1 / 86_400  # dates to the day, or to the second
        return f" at {series.x_scale.format(series.x_scale.inverse(np.round(x / step) * step))}"
    return f" at x = {x:.{_digits(x, span(series.x) / 10)}g}"


def _step(old: float, new: float) -> str:
    digits = _digits(old, new - old)
    return f"from {old:.{digits}g} to {new:.{digits}g}"


def _digits(value: float, difference: float) -> int:
    """Enough significant digits of `value` to show two of `difference`."""
    if not (value and difference):
        return 4
    return int(np.clip(np.ceil(np.log10(abs(value / difference))) + 2, 4, 17))
