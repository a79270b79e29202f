"""The command line, the only layer that prints or exits."""

from collections.abc import Sequence
from typing import NoReturn

import click

from nwplot import __version__
from nwplot.cli import console, process
from nwplot.cli.commands import bandwidth, fig, fit, plot, surface

_EXAMPLES = """\b
Examples:
  nwplot plot data.csv -x income -t spending
  nwplot fig --sigma 0.02 0.06 0.1
  nwplot fit data.csv --at 500 1000 --band ci

`nwplot COMMAND --help` lists a command's options. Exit status: 0 done, 1 a check failed,
2 bad input or usage.
"""


@click.group(
    commands=[fig.fig, plot.plot, surface.surface, fit.fit, bandwidth.bandwidth],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_EXAMPLES,
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def program() -> None:
    """Kernel regression: a table in, a figure or numbers out."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Carry out one command line and return its exit status."""
    try:
        # On Windows click would expand ~, $ and * even in a title or a column's name.
        status = program.main(arguments, "nwplot", standalone_mode=False, windows_expand_args=False)
        return int(status or 0)
    except Exception as error:
        return console.explain(error)


def main() -> NoReturn:
    process.start()
    process.finish(run())
