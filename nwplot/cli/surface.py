"""`nwplot surface`."""

from typing import Literal

import click

from nwplot.cli import options, values
from nwplot.cli.arguments import Command
from nwplot.cli.options import Data, Model, Picture, choice, option
from nwplot.errors import NwplotError

_EXAMPLES = """\b
Examples:
  nwplot surface
  nwplot surface data.csv -x speed load -t fuel --view contour
  nwplot surface data.csv -x speed load age -t fuel --hold age=5 --sigma 4,50,2
"""
_BUILT_IN_SIGMA = 0.1


@click.command(cls=Command, epilog=_EXAMPLES)
@options.data_options(groups=False)
@options.model_options("auto; for the built-in data 0.1", sigma_t=False)
@choice("--view", "3d|contour", "In perspective (default) or from above.", default="3d")
@option(
    "--hold",
    "COL=VALUE...",
    "Where to hold predictors after the first two. Default: their medians.",
    type=values.held_value,
)
@options.picture_options(options.figure_file("surface.png"))
def surface(
    data: Data,
    model: Model,
    picture: Picture,
    view: Literal["3d", "contour"],
    hold: tuple[tuple[str, str], ...],
) -> None:
    """Draw the mean over two predictors, beside the data.

    Without a CSV it draws a built-in noisy grid; - reads standard input.
    """
    import nwplot
    from nwplot.cli import figures, fits, points

    if len(model.sigmas) > 1:
        raise NwplotError(
            "a surface has one bandwidth, but --sigma gives several; "
            "for one value per predictor use commas, as in --sigma 0.05,0.2"
        )
    delivery = figures.Delivery(picture, data, "surface.png")
    [sample] = fits.load(data, model, predictors=2)
    look = delivery.look(sample.x_is_time[0])
    held = points.held(hold, sample, fits.dialect(data))
    [fitted] = fits.fit_each([sample], model, ["auto" if data.csv else _BUILT_IN_SIGMA])
    delivery.send(nwplot.surface(fitted, view=view, hold=held, **look))
