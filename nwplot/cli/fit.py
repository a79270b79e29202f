"""`nwplot fit`."""

from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import click

from nwplot import limits
from nwplot.cli import options, values
from nwplot.cli.arguments import Command
from nwplot.cli.options import FILE, Data, Model, choice, option, refuse
from nwplot.errors import NwplotError

_EXAMPLES = """\b
Examples:
  nwplot fit data.csv --at 500 1000 --band prediction
  nwplot fit data.csv --at data --slope -o fitted.csv
  nwplot fit data.csv -x speed load -t fuel --at 80,200 100,200 --format json
"""
_MISLEADING = (".png", ".svg", ".pdf", ".gz", ".zip", ".xlsx", ".xls", ".parquet", ".tsv")


@click.command(cls=Command, epilog=_EXAMPLES)
@options.data_options(groups=True)
@options.model_options()
@option("--at", "X...", "Where to evaluate: 0.5, a value per predictor (0.1,0.2), or data.")
@option("--at-file", "FILE", "Evaluate at the rows of this table.", type=FILE)
@option(
    "--grid",
    "N",
    "Evaluate at N even steps across each predictor's range. Default: 200.",
    type=click.IntRange(min=1),
)
@choice(
    "--band bands",
    "prediction|ci|simultaneous...",
    "Add pi_lower and pi_upper for a new observation, or ci_lower and ci_upper for the mean.",
)
@options.level_option
@options.quantiles_option
@option("--density", "T...", "p(t|x) at these values of t.", type=values.finite)
@option("--slope", None, "The slope of the mean.")
@options.hdr_option
@options.modes_option
@choice("--format", "csv|json", "Default: json for a .json file, else csv.")
@option("-o --output", "FILE", "Default: standard output.", type=FILE, default="-")
def fit(
    data: Data,
    model: Model,
    at: tuple[str, ...],
    at_file: str | None,
    grid: int | None,
    format: Literal["csv", "json"] | None,
    output: str,
    **wanted: Any,
) -> None:
    """Print the numbers: mean, sd, bands, quantiles and more.

    One row per sigma, group and point. lower and upper are the mean -/+ 2 sd; support says how
    much data lies near. Without a CSV it fits ten built-in points; - reads standard input.
    """
    from nwplot.cli import columns, fits, outputs, points
    from nwplot.io.writing import write_table

    _check_places(data, at, at_file, grid)
    extras = columns.Extras(**wanted)
    suffix = Path(output).suffix.lower()
    if suffix in _MISLEADING:
        raise NwplotError(f"-o {output}: `fit` writes CSV or JSON; name a .csv or .json file")
    outputs.vet(output, data.csv, at_file)
    samples = fits.load(data, model, predictors=None, reads_points=at_file is not None)
    places = points.choose(samples, at, at_file, grid, fits.dialect(data))
    with closing(columns.chunks(fits.fit_each(samples, model), places, extras)) as chunks:
        first = next(chunks)  # most failures come here, before anything is written
        with outputs.opened(output) as stream:
            format = format or ("json" if suffix == ".json" else "csv")
            write_table(stream, chain([first], chunks), format)


def _check_places(data: Data, at: tuple[str, ...], at_file: str | None, grid: int | None) -> None:
    if at:
        refuse("at_file", "grid", because="beside --at; give one of the two")
    if at_file is not None:
        refuse("grid", because="beside --at-file; give one of the two")
    if at_file == data.csv == "-":
        raise NwplotError("standard input can be the CSV or --at-file, but not both")
    if grid:
        limits.POINTS.check(grid ** max(1, len(data.x)), f"--grid {grid}")
