from contextlib import closing
from itertools import chain
from pathlib import Path

import click

from nwplot import limits
from nwplot.cli import options, stdin
from nwplot.cli.options import FILE, choice, number, option
from nwplot.cli.parser import Keywords, command, given, refuse
from nwplot.errors import NwplotError, spelled
from nwplot.stats.bands.kinds import BANDS

_EXAMPLES = """
  nwplot fit data.csv --at 500 1000 --band prediction
  nwplot fit data.csv --at data --slope -o fitted.csv
  nwplot fit data.csv -x speed load -t fuel --at 80,200 100,200 --format json
"""
_MISLEADING = (".png", ".svg", ".pdf", ".gz", ".zip", ".xlsx", ".xls", ".parquet", ".tsv")
_WHERE = (
    option("--at", "X...", "Where to evaluate: 0.5, a value per predictor (0.1,0.2), or data."),
    option("--at-file", "FILE", "Evaluate at the rows of this table.", type=FILE),
    option(
        "--grid",
        "N",
        "Evaluate at N even steps across each predictor's range. Default: 200.",
        type=click.IntRange(min=1),
    ),
)
_COLUMNS = (
    choice(
        "--band",
        "|".join(name for name, band in BANDS.items() if band.takes_level) + "...",
        "Add pi_lower and pi_upper for a new observation, or ci_lower and ci_upper for the mean, "
        "with its standard error se.",
    ),
    options.LEVEL,
    *options.DISTRIBUTION,
    option("--density", "T...", "p(t|x) at these values of t.", type=number),
    option("--slope", None, "The slope of the mean."),
    options.DIFFERENCE,
    option("--jumps", None, "In place of the curve, its jump at each --break."),
)


@command(
    _EXAMPLES,
    source=(*options.ROLES, *options.GROUPING, *options.DIALECT),
    model=(*options.model("adaptive"), options.SMOOTH, options.SIGMA_T, options.BOUNDS),
    where=_WHERE,
    columns=_COLUMNS,
    to=(
        choice("--format", "csv|json", "Default: json for a .json file, else csv."),
        option("-o --output", "FILE", "Default: standard output.", type=FILE),
    ),
)
def fit(
    source: Keywords, model: Keywords, where: Keywords, columns: Keywords, to: Keywords
) -> None:
    """Print the numbers: mean, sd, bands, quantiles and more.

    One row per sigma, group and point. lower and upper are the mean -/+ 2 sd; support says how
    much data lies near. Without a FILE it reads data that wait on standard input, or else fits ten
    built-in points.
    """
    from nwplot.cli import load, output
    from nwplot.cli.reports import fit_table, places
    from nwplot.io.write import write_table

    if where.get("at_file") != "-":
        source = stdin.or_waiting_data(source)
    _check_places(source, where)
    extras = fit_table.Extras(**columns)
    path = to.get("output", "-")
    suffix = Path(path).suffix.lower()
    if suffix in _MISLEADING:
        raise NwplotError(f"-o {path}: `fit` writes CSV or JSON; name a .csv or .json file")
    output.vet(path, source.get("data"), where.get("at_file"))
    dialect = {name: source[name] for name in given("sep", "decimal", "encoding", "date_format")}
    if "data" not in source and "at_file" in where:  # then they are about the points alone
        source = {name: value for name, value in source.items() if name not in dialect}
    results = load.per_sigma(source, model, ["adaptive"])
    with closing(fit_table.chunks(results, places.Places(dialect, **where), extras)) as chunks:
        first = next(chunks)  # most failures come here, before anything is written
        with output.opened(path) as stream:
            format = to.get("format", "json" if suffix == ".json" else "csv")
            write_table(stream, chain([first], chunks), format)


def _check_places(source: Keywords, where: Keywords) -> None:
    if len(where) > 1:
        first, *others = where
        refuse(*others, because=f"beside {spelled(first)}")
    if where.get("at_file") == source.get("data") == "-":
        raise NwplotError("standard input can be the data or --at-file, but not both")
    if grid := where.get("grid"):
        limits.POINTS.check(grid ** len(source.get("x", [None])), f"--grid {grid}")
