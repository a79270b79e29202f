"""The options that commands share. Each has the name of the library's keyword, which checks it."""

import math
from contextlib import suppress
from typing import Any

import click

FILE = click.Path(dir_okay=False, readable=False, allow_dash=True)


def option(flags: str, metavar: str | None, text: str, **settings: Any) -> click.Option:
    """A metavar that ends in dots takes several values, and none makes a flag."""
    if metavar is None:
        settings |= {"is_flag": True, "flag_value": not flags.startswith("--no-")}
    else:
        settings |= {"metavar": metavar, "multiple": metavar.endswith("...")}
    return click.Option(flags.split(), help=text, **settings)


def choice(flags: str, choices: str, text: str) -> click.Option:
    return option(flags, choices, text, type=click.Choice(choices.removesuffix("...").split("|")))


class Typed(float):
    """A number that remembers its spelling, so that a column can be named after it."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()


def number(text: str) -> Typed:
    with suppress(ValueError):
        if not math.isnan(value := Typed(text)):
            return value
    raise click.BadParameter(f"{text!r} is not a number.")


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _per_predictor(text: str) -> float | str | tuple[float | str, ...]:
    return tuple(map(_number_or_word, text.split(","))) if "," in text else _number_or_word(text)


ROLES = (
    click.Argument(["data"], metavar="[FILE]", required=False, type=FILE),
    option("-x", "COL...", "Predictor columns, by name or by position from 1."),
    option("-t -y t", "COL", "The response column."),
    option("--weights", "COL", "A column of relative weights."),
    option("--counts", "COL", "A column that says how many observations each row stands for."),
    option("--event", "LABEL", "Of a two-valued t, the value whose probability is fitted."),
)
GROUPING = (
    option("--group", "COL", "Fit each value of this column separately."),
    option("--groups", "LABEL...", "Only these groups, in this order."),
)
DIALECT = (
    option("--sep", "CHAR", "Field separator, if the file is ambiguous."),
    option("--decimal", "CHAR", "Decimal mark, if the file is ambiguous."),
    option("--encoding", "NAME", "Text encoding, if the file is ambiguous."),
    option("--date-format", "FORMAT", "Such as %d/%m/%Y, if the dates are ambiguous."),
    option(
        "--missing", "TOKEN...", "More spellings of a missing value; none keeps codes like -999."
    ),
    option("--lines", "FIRST LAST", "Read only these lines, header included.", nargs=2, type=int),
    option("--sheet", "NAME", "The sheet of a workbook. Default: the first with a table."),
)


def model(default: str) -> tuple[click.Option, ...]:
    return (
        option(
            "--sigma",
            "SIGMA...",
            "The kernel's standard deviation: 0.06, one per predictor (0.05,0.2), a duration "
            "(30d), a rule for one width (auto, cv, aicc, density-cv, cv-full), or adaptive, which "
            f"follows the data. Default: {default}.",
            type=_per_predictor,
        ),
        option(
            "--sigma-matrix",
            "ROW...",
            "A full bandwidth matrix, such as 0.1,0.05 0.05,0.1.",
            type=lambda row: [float(number(entry)) for entry in row.split(",")],
        ),
        option(
            "--degree",
            "0|1|2",
            "Local constant (Nadaraya-Watson), linear or quadratic. Default: 0, or if adaptive, a "
            "blend.",
            type=int,
        ),
        option("--logx", None, "Fit on the logarithm of x; sigma is then in decades."),
        option("--logt --logy logt", None, "Fit on the logarithm of t: the geometric mean."),
        option("--period", "P", "x is cyclic: a number such as 360, or day, week or year."),
        option("--break breaks", "X...", "Let the curve jump at these values of x."),
    )


SMOOTH = option("--smooth", "F", "Multiply the adaptive widths by F.", type=number)
BOUNDS = option(
    "--bounds",
    "LOW HIGH",
    "The limits of t; -inf and inf for none. Default: those that the data suggest.",
    nargs=2,
    type=number,
)
DIFFERENCE = option("--difference", "A B", "The mean of group A less that of B.", nargs=2)
SIGMA_T = option(
    "--sigma-t",
    "SIGMA",
    "The kernel's width along t: a number, same (as sigma) or auto.",
    type=_number_or_word,
)
LEVEL = option("--level", "P", "The band's coverage. Default: 0.95.", type=number)
DISTRIBUTION = (
    option("--quantiles", "P...", "Quantiles of p(t|x).", type=number),
    option("--hdr", "P...", "Highest-density regions that hold these shares.", type=number),
    option("--modes", None, "The modes of p(t|x)."),
)
LOOK = (
    option("--xlim", "A B", "The x window.", nargs=2),
    option("--tlim --ylim tlim", "A B", "The t window.", nargs=2, type=number),
    option("--size", "W H", "Width and height in inches.", nargs=2, type=number),
    option("--dpi", "N", "Pixels per inch.", type=float),
    option("--title", "TEXT", "The figure's title."),
    option("--xlabel", "TEXT", "The x axis's label."),
    option("--tlabel --ylabel tlabel", "TEXT", "The t axis's label."),
    option("--cmap", "NAME", "A matplotlib colour map."),
    option("--no-legend legend", None, "Leave out the legend."),
    choice("--style", "default|classic|book", "The overall look."),
)
COLORS = option("--colors", "COLOR...", "The curves' colours: names such as navy, or #1f77b4.")


def destination(default: str) -> tuple[click.Option, ...]:
    text = f"A .png, .svg or .pdf file, or - for a PNG on stdout. {default}"
    return (
        option("-o --output", "FILE", text, type=FILE),
        option("--check", "BASELINE.png", "Exit 1 if the figure differs from this.", type=FILE),
        option("--update", None, "With --check: store the figure as the baseline."),
    )
