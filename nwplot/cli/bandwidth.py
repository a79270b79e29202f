"""`nwplot bandwidth`."""

from pathlib import Path

import click

from nwplot.cli import options
from nwplot.cli.arguments import Command
from nwplot.cli.options import Data, Model, Picture, choice, refuse

_EXAMPLES = """\b
Examples:
  nwplot bandwidth data.csv
  nwplot bandwidth data.csv --sigma auto cv aicc --format json
  nwplot bandwidth data.csv --sigma cv -o curve.png
"""
_OUTPUT = (
    "Also draw the criterion against sigma: a .png, .svg or .pdf file, or - for a PNG on stdout. "
    "A .json or .txt file takes the report instead."
)


@click.command(cls=Command, epilog=_EXAMPLES)
@options.data_options(groups=True)
@options.model_options()
@choice("--format", "text|json", "Default: json for a .json file, else text.")
@options.picture_options(_OUTPUT)
def bandwidth(data: Data, model: Model, picture: Picture, format: str | None) -> None:
    """Choose the bandwidth and say how well it fits.

    Prints sigma, sigma_t, the rule, the leave-one-out error and R-squared, and the effective
    degrees of freedom. Without a CSV it uses ten built-in points; - reads standard input.
    """
    from nwplot.cli import fits, outputs, summary

    suffix = Path(picture.output or "").suffix.lower()
    describe = summary.as_json if (format or suffix[1:]) == "json" else summary.as_text
    if suffix in (".json", ".txt") or (picture.output is None and picture.check is None):
        figure_only = (name for name in Picture._fields if name != "output")
        refuse(*figure_only, because="without a figure; add -o curve.png")
        output = picture.output or "-"
        outputs.vet(output, data.csv)
        lines = describe(fits.fit_each(fits.load(data, model, predictors=None), model))
        outputs.write_lines(output, lines)
        return

    from nwplot.cli.figures import Delivery
    from nwplot.draw.figures.criterion import criterion_figure

    delivery = Delivery(picture, data, "bandwidth.png")
    chosen = fits.fit_each(fits.load(data, model, predictors=None), model)
    delivery.send(criterion_figure(chosen, **delivery.look(x_is_time=False)), describe(chosen))
