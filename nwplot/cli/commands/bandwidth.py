from pathlib import Path

from nwplot.cli import options, stdin
from nwplot.cli.parser import Keywords, command, refuse

_EXAMPLES = """
  nwplot bandwidth data.csv
  nwplot bandwidth data.csv --sigma auto cv aicc --format json
  nwplot bandwidth data.csv --sigma cv -o curve.png
"""


@command(
    _EXAMPLES,
    source=(*options.ROLES, *options.GROUPING, *options.DIALECT),
    model=(*options.model("auto"), options.SMOOTH, options.SIGMA_T),
    report=[options.choice("--format", "text|json", "Default: json for a .json file, else text.")],
    look=options.LOOK,
    to=options.destination(
        "It shows the criterion against sigma. A .json or .txt file takes the report instead."
    ),
)
def bandwidth(
    source: Keywords, model: Keywords, report: Keywords, look: Keywords, to: Keywords
) -> None:
    """Choose the bandwidth and say how well it fits.

    Prints sigma, sigma_t, the rule, the leave-one-out error and R-squared, and the effective
    degrees of freedom. Without a FILE it reads data that wait on standard input, or else uses ten
    built-in points.
    """
    from nwplot.cli import load, output
    from nwplot.cli.reports import summary

    source = stdin.or_waiting_data(source)
    path = to.get("output", "-")
    suffix = Path(path).suffix.lower()
    describe = summary.as_json if report.get("format", suffix[1:]) == "json" else summary.as_text
    if suffix in (".json", ".txt") or not to.keys() & {"output", "check"}:
        refuse(*look, "check", "update", because="without a figure (-o curve.png)")
        output.vet(path, source.get("data"))
        output.write_lines(path, describe(load.fits(source, model, ["auto"])))
        return

    from nwplot.cli.delivery import Delivery
    from nwplot.draw.figures.criterion import criterion_figure

    delivery = Delivery("bandwidth.png", source, look, to)
    fits = load.fits(source, model, ["auto"])
    delivery.send(criterion_figure(fits, **look), describe(fits))
