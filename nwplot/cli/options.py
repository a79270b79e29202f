"""The options that commands share, each declared once and handed over in bundles."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from nwplot.cli import values
from nwplot.errors import NwplotError

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]
FILE = click.Path(dir_okay=False, readable=False, allow_dash=True)


class Data(NamedTuple):
    """Which observations to read."""

    csv: str | None
    x: tuple[str, ...]
    t: str | None
    weights: str | None
    sep: str | None
    decimal: str | None
    encoding: str | None
    date_format: str | None
    group: str | None = None


class Model(NamedTuple):
    """What to fit to them."""

    sigmas: tuple[values.Sigma, ...]
    sigma_matrix: tuple[tuple[float, ...], ...]
    degree: int
    sigma_t: float | str | None = None


class Picture(NamedTuple):
    """How a figure looks and where it goes."""

    output: str | None
    check: str | None
    update: bool
    xlim: tuple[str, str] | None
    tlim: tuple[float, float] | None
    size: tuple[float, float] | None
    dpi: float | None
    title: str | None
    xlabel: str | None
    tlabel: str | None
    cmap: str | None
    style: str


def option(flags: str, metavar: str | None, text: str, **settings: Any) -> Decorator:
    """A click option; a metavar that ends in dots takes several values, and none makes a flag."""
    if metavar is None:
        return click.option(*flags.split(), is_flag=True, help=text, **settings)
    several = metavar.endswith("...")
    return click.option(*flags.split(), metavar=metavar, multiple=several, help=text, **settings)


def choice(flags: str, choices: str, text: str, **settings: Any) -> Decorator:
    kind = click.Choice(choices.removesuffix("...").split("|"))
    return option(flags, choices, text, type=kind, **settings)


def _bundle(kind: type[Data | Model | Picture], *options: Decorator) -> Decorator:
    """Add `options`, and pass their values as one argument named after `kind`."""

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def bundled(**given: Any) -> Any:
            fields = {name: given.pop(name) for name in kind._fields if name in given}
            return command(**{kind.__name__.lower(): kind(**fields)}, **given)

        decorated: Callback = bundled
        for add in reversed(options):
            decorated = add(decorated)
        return decorated

    return decorate


def data_options(*, groups: bool) -> Decorator:
    return _bundle(
        Data,
        click.argument("csv", required=False, type=FILE),
        option("-x", "COL...", "Predictor columns, by name or by position from 1."),
        option("-t -y t", "COL", "The response column."),
        option("--weights", "COL", "A column of observation weights."),
        *[option("--group", "COL", "Fit each value of this column separately.")] * groups,
        option("--sep", "CHAR", "Field separator, if the file is ambiguous."),
        option("--decimal", "CHAR", "Decimal mark, if the file is ambiguous."),
        option("--encoding", "NAME", "Text encoding, if the file is ambiguous."),
        option("--date-format", "FORMAT", "Such as %d/%m/%Y, if the dates are ambiguous."),
    )


def model_options(default: str = "auto", *, sigma_t: bool = True) -> Decorator:
    sigma_help = (
        "The kernel's standard deviation: 0.06, one per predictor (0.05,0.2), a duration (30d), "
        f"or a rule (auto, cv, aicc, density-cv, cv-full). Default: {default}."
    )
    sigma_t_help = "The kernel's width along t: a number, same (as sigma) or auto."
    return _bundle(
        Model,
        option("--sigma sigmas", "SIGMA...", sigma_help, type=values.sigma),
        *[option("--sigma-t", "SIGMA", sigma_t_help, type=values.sigma_t)] * sigma_t,
        option(
            "--sigma-matrix",
            "ROW...",
            "A full bandwidth matrix, such as 0.1,0.05 0.05,0.1.",
            type=values.matrix_row,
        ),
        option(
            "--degree",
            "0|1",
            "0 is Nadaraya-Watson (default); 1 is local linear, less biased at the edges.",
            type=click.Choice([0, 1]),
            default=0,
        ),
    )


def picture_options(output: str) -> Decorator:
    return _bundle(
        Picture,
        option("-o --output", "FILE", output, type=FILE),
        option("--xlim", "A B", "The x window.", nargs=2),
        option("--tlim", "A B", "The t window.", nargs=2, type=values.finite),
        option("--size", "W H", "Width and height in inches.", nargs=2, type=values.positive),
        option("--dpi", "N", "Pixels per inch.", type=values.positive),
        option("--title", "TEXT", "The figure's title."),
        option("--xlabel", "TEXT", "The x axis's label."),
        option("--tlabel", "TEXT", "The t axis's label."),
        option("--cmap", "NAME", "A matplotlib colour map."),
        choice("--style", "default|classic|book", "The overall look.", default="default"),
        option("--check", "BASELINE.png", "Exit 1 if the figure differs from this.", type=FILE),
        option("--update", None, "With --check: store the figure as the baseline."),
    )


def figure_file(default: str) -> str:
    return f"A .png, .svg or .pdf file, or - for a PNG on stdout. Default: {default}."


level_option = option(
    "--level", "P", "The band's coverage. Default: 0.95.", type=values.probability, default="0.95"
)
quantiles_option = option("--quantiles", "P...", "Quantiles of p(t|x).", type=values.probability)
hdr_option = option(
    "--hdr", "P...", "Highest-density regions that hold these shares.", type=values.probability
)
modes_option = option("--modes", None, "The modes of p(t|x).")


def refuse(*names: str, because: str) -> None:
    """Stop if the user gave one of these parameters, which would change nothing."""
    ctx = click.get_current_context()
    for param in ctx.command.params:
        name = param.name or ""
        if name in names and ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise NwplotError(f"{param.opts[0]} has no effect {because}")
