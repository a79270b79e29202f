import nwplot
from nwplot.cli import options
from nwplot.cli.options import choice, option
from nwplot.cli.parser import Keywords, command, refuse
from nwplot.stats.bands.kinds import BANDS

_EXAMPLES = """
  nwplot plot data.csv -x income -t spending
  nwplot plot data.csv --quantiles 0.05 0.5 0.95 --band none -o quantiles.svg
  nwplot plot sales.csv -x date -t units --group shop --sigma 30d --band ci
  nwplot plot --style book
"""
_LAYERS = (
    choice(
        "--band",
        "|".join([*BANDS, "none"]),
        "Where a new observation falls (default), the mean +/- 2 sd of p(t|x), or a pointwise or "
        "simultaneous confidence band for the mean.",
    ),
    options.LEVEL,
    *options.DISTRIBUTION,
    option("--no-density density", None, "Leave out the heatmap."),
    option("--no-points points", None, "Leave out the observations."),
    option("--facet", None, "With --group: a panel for each group."),
)


@command(
    _EXAMPLES,
    source=(*options.COLUMNS, *options.GROUPS, *options.DIALECT),
    model=(*options.model("auto"), options.SIGMA_T),
    layers=_LAYERS,
    look=options.LOOK,
    to=options.destination("Default: plot.png."),
)
def plot(source: Keywords, model: Keywords, layers: Keywords, look: Keywords, to: Keywords) -> None:
    """Draw one finished panel: points, p(t|x), mean and band.

    Without a FILE it draws ten built-in points; - reads standard input.
    """
    from nwplot.cli import load
    from nwplot.cli.delivery import Delivery
    from nwplot.draw.figures.plot import shows_sigma_t

    delivery = Delivery("plot.png", source, look, to)
    is_book = look.get("style") == "book"
    fits = load.fits(source, model, predictors=1, round_kernels="always" if is_book else "never")
    if "density-cv" not in model.get("sigma", ()) and not shows_sigma_t(fits, **layers, **look):
        refuse("sigma_t", because="without a heatmap, --band spread, --quantiles, --hdr or --modes")
    delivery.send(nwplot.plot(fits, **layers, **look))
