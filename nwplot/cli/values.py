"""The kinds of value that options take."""

import math
from collections.abc import Callable

import click

Sigma = float | str | tuple[float | str, ...]


class Typed(float):
    """A number that remembers its spelling, so that a column can be named after it."""

    text: str


def _number(text: str, accepts: Callable[[float], bool], wanted: str) -> Typed:
    try:
        value = Typed(text)
    except ValueError:
        value = Typed("nan")
    if not (math.isfinite(value) and accepts(value)):
        raise click.BadParameter(f"{text!r} is not {wanted}.")
    value.text = text.strip()
    return value


def finite(text: str) -> Typed:
    return _number(text, lambda _value: True, "a finite number")


def probability(text: str) -> Typed:
    return _number(text, lambda value: 0 < value < 1, "a number between 0 and 1, such as 0.95")


def positive(text: str, alternatives: str = "") -> float:
    return float(_number(text, lambda value: value > 0, f"a positive number{alternatives}"))


def sigma(text: str) -> Sigma:
    """A rule's name, one width, or a width per predictor with commas between."""
    from nwplot.stats.fit import RULES
    from nwplot.times import parse_duration

    if text in RULES:
        return text
    alternatives = f", a duration such as 30d, or one of {', '.join(RULES)}"
    widths = tuple(
        part if (parse_duration(part) or 0) > 0 else positive(part, alternatives)
        for part in text.split(",")
    )
    return widths if len(widths) > 1 else widths[0]


def sigma_t(text: str) -> float | str:
    return text if text in ("auto", "same") else positive(text, ", auto or same")


def matrix_row(text: str) -> tuple[float, ...]:
    return tuple(float(finite(part)) for part in text.split(","))


def held_value(text: str) -> tuple[str, str]:
    column, equals, value = text.rpartition("=")
    if not (column and equals and value):
        raise click.BadParameter(f"{text!r} is not COL=VALUE.")
    return column, value
