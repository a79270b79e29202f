"""The differences between two records, in words."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.baseline.stored import span
from nwplot.draw.appearance import AXIS, SLACK, Appearance
from nwplot.draw.record import Drawn, Series

# Of the axis or colour bar that a value is read on. Above the fit's own error, 1e-7 of t's range.
TOLERANCE = 1e-6


class _Change(NamedTuple):
    size: float  # as a share of the scale
    words: str


def changes(before: Drawn, after: Drawn) -> list[str]:
    """Labels and options, then layers that came or went, then the rest from the largest down.

    The artists' appearance only has a say if all their numbers agree, or it would repeat them.
    """
    found = [
        _Change(change.size, f"{name} {change.words}")
        for name in {**before.series, **after.series}
        if (change := _change(before.series.get(name), after.series.get(name)))
    ]
    # One changed window rescales every layer in it, which is only news if nothing else changed.
    found = [change for change in found if change.size] or found
    found.sort(key=lambda change: -change.size)
    layers = [change.words for change in found]
    for old, new in ((before.artists, after.artists), (before.details, after.details)):
        if not layers and old is not None and new is not None:
            layers = list(_artist_changes(old, new))
    return [*_text_changes(before.texts, after.texts), *layers]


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
    change = _series_change(old, new)
    return change if change and _series_change(_untied(old), _untied(new)) else None


def _untied(series: Series) -> Series:
    """Points that share an x up to its last bits, each once and in the order of their values."""
    if series.x is None or series.x.shape != series.values.shape:
        return series
    place = np.cumsum(
        abs(np.diff(series.x, prepend=-np.inf)) > _allowance(series.x, span(series.x))
    )
    order = np.lexsort((series.values, place))
    values, place = series.values[order], place[order]
    repeated = np.diff(values, prepend=np.nan) <= _allowance(values, series.scale)
    kept = order[~repeated | (np.diff(place, prepend=0) > 0)]
    return replace(series, values=series.values[kept], x=series.x[kept])


def _series_change(old: Series, new: Series) -> _Change | None:
    if old.values.shape != new.values.shape:
        return _Change(np.inf, f"went from {old.values.size} to {new.values.size} values")
    found = [*_value_changes(old, new), *_place_changes(old.x, new.x)]
    if abs(new.scale - old.scale) > _allowance(new.values, old.scale):
        found.append(_Change(0, f"changed scale {_step(old.scale, new.scale)}"))
    return max(found, default=None)


def _allowance(values: Floats, scale: float) -> float:
    """The tolerance, plus the rounding error of values far from 0, such as timestamps."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    return TOLERANCE * scale + 4 * float(np.spacing(largest))


def _largest_move(old: Floats, new: Floats, scale: float) -> tuple[int, float] | None:
    """The flat index of the largest move past the tolerance, and its share of `scale`."""
    both = np.isfinite(old) & np.isfinite(new)
    moves = np.abs(np.subtract(new, old, out=np.zeros(old.shape), where=both))
    if moves.max(initial=0) <= _allowance(old, scale):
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
    if series.x_scale.is_calendar:
        step = 1 if span(series.x) > 300 else 1 / 86_400  # to the day, or to the second
        return f" at {series.x_scale.format(round(x / step) * step)}"
    return f" at x = {x:.{_digits(x, span(series.x) / 10)}g}"


def _step(old: float, new: float) -> str:
    digits = _digits(old, new - old)
    return f"from {old:.{digits}g} to {new:.{digits}g}"


def _digits(value: float, difference: float) -> int:
    """Enough significant digits of `value` to show two of `difference`."""
    if not (value and difference):
        return 4
    return int(np.clip(np.ceil(np.log10(abs(value / difference))) + 2, 4, 17))


def _artist_changes(before: dict[str, Appearance], after: dict[str, Appearance]) -> Iterator[str]:
    for name in {**before, **after}:
        if name not in before or name not in after:
            yield f"{name} {'appeared' if name in after else 'disappeared'}"
            continue
        for trait in {**before[name], **after[name]}:
            old, new = before[name].get(trait, ""), after[name].get(trait, "")
            if isinstance(old, str) or isinstance(new, str):
                if str(old) != str(new):
                    yield f"{name} changed its {trait}"
            elif trait == "outline":
                if (place := _stray(new, old) or _stray(old, new)) is not None:
                    yield f"{name} changed shape at {place}"
            elif old.shape != new.shape or abs(new - old).max(initial=0) > SLACK:
                yield f"{name} changed its {trait}"


def _stray(outline: Indices, other: Indices) -> str | None:
    """Where an end or the middle of a segment lies off all of the other's, if anywhere."""
    segments, others = outline.reshape(-1, 4).tolist(), other.reshape(-1, 4)
    starts, steps = others[:, :2], others[:, 2:] - others[:, :2]
    squares = np.maximum((steps**2).sum(axis=1), 1)
    shared = set(map(tuple, others.tolist()))
    for segment in (each for each in segments if tuple(each) not in shared):
        for point in np.linspace(segment[:2], segment[2:], 3):
            along = (((point - starts) * steps).sum(axis=1) / squares).clip(0, 1)
            if np.hypot(*(starts + along[:, None] * steps - point).T).min(initial=np.inf) > SLACK:
                return "{:.0%} of the panel's width and {:.0%} of its height".format(*point / AXIS)
    return None
