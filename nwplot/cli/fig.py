"""`nwplot fig`."""

import click

from nwplot.cli import options
from nwplot.cli.arguments import Command
from nwplot.cli.options import Data, Model, Picture

_EXAMPLES = """\b
Examples:
  nwplot fig --sigma 0.02 0.06 0.1
  nwplot fig data.csv -x income -t spending -o spending.pdf
  nwplot fig data.csv --sigma 50 150 --check baseline.png
"""
_BUILT_IN_SIGMAS = (0.02, 0.06, 0.1)
_TIMES_AUTO = (1 / 3, 1, 3)


@click.command(cls=Command, epilog=_EXAMPLES)
@options.data_options(groups=False)
@options.model_options("1/3, 1 and 3 times auto; for the built-in data 0.02 0.06 0.1")
@options.picture_options(options.figure_file("fig.png"))
def fig(data: Data, model: Model, picture: Picture) -> None:
    """Draw the kernels and p(t|x), one row per sigma.

    Also prints the integral of p(t|x) over t at 11 values of x, and exits 1 unless each is 1.
    Without a CSV it draws ten built-in points; - reads standard input.
    """
    import nwplot
    from nwplot.cli import figures, fits, integrals

    delivery = figures.Delivery(picture, data, "fig.png")
    [sample] = fits.load(data, model, predictors=1)
    look = delivery.look(sample.x_is_time[0])
    book = picture.style == "book"
    if data.csv is None or model.sigmas or model.sigma_matrix:
        rows = fits.fit_each([sample], model, _BUILT_IN_SIGMAS, book=book, textbook_widths=True)
    else:
        [auto] = fits.fit_each([sample], model)
        sigma_t = model.sigma_t or ("page" if book else "auto")
        rows = [auto.with_bandwidth(k * float(auto.sigmas[0]), sigma_t) for k in _TIMES_AUTO]
    masses = integrals.Integrals(rows)
    delivery.send(nwplot.fig(rows, **look), masses.lines())
    masses.verify()
