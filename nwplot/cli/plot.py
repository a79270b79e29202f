"""`nwplot plot`."""

from typing import Any

import click

from nwplot.cli import options
from nwplot.cli.arguments import Command
from nwplot.cli.options import Data, Model, Picture, choice, option, refuse

_EXAMPLES = """\b
Examples:
  nwplot plot data.csv -x income -t spending
  nwplot plot data.csv --quantiles 0.05 0.5 0.95 --band none -o quantiles.svg
  nwplot plot sales.csv -x date -t units --group shop --sigma 30d --band ci
  nwplot plot --style book
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@options.data_options(groups=True)
@options.model_options()
@choice(
    "--band",
    "prediction|spread|ci|simultaneous|none",
    "Where a new observation falls (default), the mean +/- 2 sd of p(t|x), or a pointwise or "
    "simultaneous confidence band for the mean.",
)
@options.level_option
@options.quantiles_option
@options.hdr_option
@options.modes_option
@option("--no-density", None, "Leave out the heatmap.")
@option("--no-points", None, "Leave out the observations.")
@option("--facet", None, "With --group: a panel for each group.")
@options.picture_options(options.figure_file("plot.png"))
def plot(
    data: Data, model: Model, picture: Picture, no_density: bool, no_points: bool, **layers: Any
) -> None:
    """Draw one finished panel: points, p(t|x), mean and band.

    Without a CSV it draws ten built-in points; - reads standard input.
    """
    import nwplot
    from nwplot.cli import figures, fits

    delivery = figures.Delivery(picture, data, "plot.png")
    layers |= {"density": not no_density, "points": not no_points}
    _refuse_idle_options(data, model, picture.style, **layers)
    samples = fits.load(data, model, predictors=1)
    look = delivery.look(samples[0].x_is_time[0])
    curves = fits.fit_each(samples, model, book=picture.style == "book")
    figure = nwplot.plot(curves, **layers, **look)
    if layers["band"] is None and not no_density:
        fits.note_two_values(samples)
    delivery.send(figure)


def _refuse_idle_options(
    data: Data, model: Model, style: str, band: str | None, facet: bool, density: bool, **rest: Any
) -> None:
    from nwplot.draw.curves import Layers
    from nwplot.draw.options import Look
    from nwplot.draw.style import style_of

    band = band or style_of(Look(style=style)).band
    if band in ("spread", "none"):
        refuse("level", because="without --band prediction, ci or simultaneous")
    if data.group is None:
        refuse("facet", because="without --group COL")
    one_fit_a_panel = len(model.sigmas) <= 1 and (facet or data.group is None)
    shows_sigma_t = Layers(band, density=density and one_fit_a_panel, **rest).need_sigma_t
    if not (shows_sigma_t or style == "book" or "density-cv" in model.sigmas):
        refuse("sigma_t", because="without a heatmap, --band spread, --quantiles, --hdr or --modes")
