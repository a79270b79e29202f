import click

import nwplot
from nwplot.cli import options, stdin
from nwplot.cli.options import choice, option
from nwplot.cli.parser import Keywords, command
from nwplot.errors import OptionError

_EXAMPLES = """
  nwplot surface
  nwplot surface data.csv -x speed load -t fuel --view contour
  nwplot surface data.csv -x speed load age -t fuel --hold age=5 --sigma 4,50,2
"""
_BUILT_IN_SIGMA = 0.1


def _as_mapping(_ctx: object, _option: object, pairs: tuple[str, ...]) -> dict[str, str]:
    held = {}
    for pair in pairs:
        column, _, value = pair.rpartition("=")
        if not (column and value):
            raise click.BadParameter(f"{pair!r} is not COL=VALUE.")
        if column in held:
            raise click.BadParameter(f"it names {column} twice; keep one.")
        held[column] = value
    return held


@command(
    _EXAMPLES,
    source=(*options.ROLES, *options.DIALECT),
    model=(*options.model("adaptive; for the built-in data 0.1"), options.SMOOTH, options.BOUNDS),
    view=(
        choice("--view", "3d|contour", "In perspective (default) or from above."),
        option("--equal", None, "Keep both predictors' axes on one scale."),
        option(
            "--hold",
            "COL=VALUE...",
            "Where to hold predictors after the first two. Default: their medians.",
            callback=_as_mapping,
        ),
    ),
    look=options.LOOK,
    to=options.destination("Default: surface.png."),
)
def surface(
    source: Keywords, model: Keywords, view: Keywords, look: Keywords, to: Keywords
) -> None:
    """Draw the mean over two predictors, beside the data.

    Without a FILE it reads data that wait on standard input, or else draws a built-in grid.
    """
    from nwplot.cli import load
    from nwplot.cli.delivery import Delivery, while_matplotlib_loads

    if len(model.get("sigma", ())) > 1:
        raise OptionError("sigma", "takes one value; for one per predictor use commas: 0.05,0.2")
    source = stdin.or_waiting_data(source)
    delivery = Delivery("surface.png", source, look, to)
    default = "adaptive" if "data" in source else _BUILT_IN_SIGMA
    with while_matplotlib_loads(source):
        [fit] = load.fits(source, model, [default], predictors=2)
    delivery.send(nwplot.surface(fit, **view, **look))
