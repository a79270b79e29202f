import nwplot
from nwplot.cli import options
from nwplot.cli.parser import Keywords, command, refuse
from nwplot.progress import log

_EXAMPLES = """
  nwplot fig --sigma 0.02 0.06 0.1
  nwplot fig data.csv -x income -t spending -o spending.pdf
  nwplot fig --sweep 0.01 0.3 -o sweep.html
  nwplot fig data.csv --sigma 50 150 --check baseline.png
"""
_BUILT_IN_SIGMAS = (0.02, 0.06, 0.1)
_TIMES_AUTO = (1 / 3, 1, 3)


@command(
    _EXAMPLES,
    source=(*options.ROLES, *options.DIALECT),
    model=(
        *options.model("1/3, 1 and 3 times auto; for the built-in data 0.02 0.06 0.1"),
        options.SIGMA_T,
    ),
    look=(*options.LOOK, options.COLORS),
    to=(
        *options.destination("Default: fig.png."),
        options.option(
            "--sweep",
            "LOW HIGH",
            "Move sigma from LOW to HIGH: -o is a .html page with a slider (fig.html), or a .gif.",
            nargs=2,
        ),
    ),
)
def fig(source: Keywords, model: Keywords, look: Keywords, to: Keywords) -> None:
    """Draw the kernels and p(t|x), one row per sigma.

    Also prints the integral of p(t|x) over t at 11 values of x, and exits 1 unless each is 1.
    Without a FILE it draws ten built-in points; - reads standard input.
    """
    from nwplot.cli import load
    from nwplot.cli.delivery import Delivery, while_matplotlib_loads
    from nwplot.cli.reports.integrals import Integrals
    from nwplot.draw.figure_options import curve_fits

    if "sweep" in to:
        _sweep(source, model, look, to)
        return
    delivery = Delivery("fig.png", source, look, to)
    is_book = look.get("style") == "book"
    default = ("auto",) if "data" in source else _BUILT_IN_SIGMAS
    if "sigma" in model:  # a row has one width
        model["sigma"] = ["auto" if sigma == "adaptive" else sigma for sigma in model["sigma"]]
    with while_matplotlib_loads(source):
        kernels = "always" if is_book else "if fixed"
        rows = load.fits(source, model, default, predictors=1, round_kernels=kernels)
        if "data" in source and not model.keys() & {"sigma", "sigma_matrix"}:
            sigma_t = model.get("sigma_t", "page" if is_book else "auto")
            [auto] = curve_fits(rows, "fig")
            rows = [auto.with_bandwidth(k * auto.sigmas[0], sigma_t) for k in _TIMES_AUTO]
    figure, integrals = nwplot.fig(rows, **look), Integrals(rows)
    delivery.send(figure, integrals.lines())
    integrals.verify()


def _sweep(source: Keywords, model: Keywords, look: Keywords, to: Keywords) -> None:
    from nwplot.cli import load, output
    from nwplot.cli.delivery import while_matplotlib_loads
    from nwplot.cli.process import unwinding_on_stop
    from nwplot.draw.figure_options import Look
    from nwplot.draw.page.player import player_suffix

    refuse("sigma", "sigma_matrix", "check", "update", because="beside --sweep")
    Look(**look)
    path = to.get("output", "fig.html")
    player_suffix(path)
    output.vet(path, source.get("data"))
    with while_matplotlib_loads(source):
        [fit] = load.fits(source, model, ["auto"], predictors=1)
    player = nwplot.sweep(fit, *to["sweep"], sigma_t=model.get("sigma_t", "page"), **look)
    with unwinding_on_stop():
        player.save(path)
    log.info("wrote %s", path)
