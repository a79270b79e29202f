import nwplot
from nwplot.cli import options, stdin
from nwplot.cli.options import choice, option
from nwplot.cli.parser import Keywords, command, refuse
from nwplot.stats.bands.kinds import BANDS

_EXAMPLES = """
  nwplot plot data.csv -x income -t spending
  nwplot plot data.csv --quantiles 0.05 0.5 0.95 --logx -o quantiles.svg
  nwplot plot sales.csv -x date -t units --period year --group shop --band ci
  nwplot plot trial.csv -x age -t score --group arm --difference drug placebo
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
    options.DIFFERENCE,
    option("--no-mean mean", None, "Leave out the mean."),
    option("--no-density density", None, "Leave out the heatmap."),
    option("--no-points points", None, "Leave out the observations."),
    option("--facet", None, "With --group: a panel for each group."),
)


@command(
    _EXAMPLES,
    source=(*options.ROLES, *options.GROUPING, *options.DIALECT),
    model=(*options.model("adaptive"), options.SMOOTH, options.SIGMA_T, options.BOUNDS),
    layers=_LAYERS,
    look=(*options.LOOK, options.COLORS),
    to=options.destination("Default: plot.png."),
)
def plot(source: Keywords, model: Keywords, layers: Keywords, look: Keywords, to: Keywords) -> None:
    """Draw one finished panel: points, p(t|x), mean and band.

    Without a FILE it reads data that wait on standard input, or else draws ten built-in points.
    """
    from nwplot.cli import load
    from nwplot.cli.delivery import Delivery, while_matplotlib_loads
    from nwplot.draw.figure_options import shows_sigma_t

    source = stdin.or_waiting_data(source)
    delivery = Delivery("plot.png", source, look, to)
    is_book = look.get("style") == "book"
    with while_matplotlib_loads(source):
        default = ["auto" if is_book else "adaptive"]
        fits = load.fits(
            source, model, default, predictors=1, round_kernels="always" if is_book else "never"
        )
        is_shown = shows_sigma_t(fits, **layers, **look)
        if not is_shown and "density-cv" not in model.get("sigma", ()):
            refuse(
                "sigma_t", because="without a heatmap, --band spread, --quantiles, --hdr or --modes"
            )
        for fit in fits:
            _ = fit.sigma_t if is_shown else fit.sigma  # a fit is lazy
    delivery.send(nwplot.plot(fits, **layers, **look))
