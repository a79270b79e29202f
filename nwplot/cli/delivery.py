"""A figure's way out: the output file and the baseline check."""

import locale
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import nwplot
from nwplot.cli.console import STDERR, STDOUT, CheckFailed
from nwplot.cli.output import opened, vet, write_lines
from nwplot.cli.parser import Keywords, refuse
from nwplot.cli.process import unwinding_on_stop
from nwplot.draw.figure_options import FORMATS, Format, Look
from nwplot.errors import NwplotError
from nwplot.progress import log

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Delivery:
    """Creating one refuses all that can be known before reading the data."""

    def __init__(self, default: str, source: Keywords, look: Keywords, to: Keywords) -> None:
        Look(**look)
        data, self._baseline, self._update = source.get("data"), to.get("check"), "update" in to
        # A check leaves no picture behind unless one is asked for.
        self._output = to.get("output", default if self._baseline is None else None)
        if self._output is not None:
            self._format = _format(self._output)
            vet(self._output, data)
        if self._baseline is None:
            refuse("update", because="without --check BASELINE.png")
        else:
            self._vet_baseline(self._baseline, data)

    def _vet_baseline(self, name: str, data: str | None) -> None:
        from nwplot import baseline

        path = baseline.baseline_path(name)
        # Many disks are blind to letter case.
        taken = [os.path.realpath(file).casefold() for file in (path, baseline.diff_path(path))]
        if self._output and os.path.realpath(self._output).casefold() in taken:
            raise NwplotError(f"-o {self._output} is a file that --check uses; name another")
        if self._update:
            vet(name, data)
        else:
            with _failing_the_check():
                baseline.load(path)

    def send(self, figure: "Figure", text: Sequence[str] = ()) -> None:
        """Write the figure, print the `text` that goes with it, and check it if asked to."""
        from nwplot.draw.page.figure import render

        if self._output is not None:
            image = render(figure, self._format)
            with opened(self._output) as stream:
                stream.write(image)
            if self._output != "-":
                log.info("wrote %s", self._output)
        try:
            if self._baseline is not None:
                with unwinding_on_stop(), _failing_the_check():
                    nwplot.check(figure, self._baseline, self._update)
                log.info("stored %s" if self._update else "the figure matches %s", self._baseline)
        finally:
            write_lines(STDERR if self._output == "-" else STDOUT, text)


@contextmanager
def while_matplotlib_loads(source: Keywords) -> Iterator[None]:
    """For reading and fitting, which mostly leave the interpreter free for a second thread.

    The block must not import matplotlib: its circular imports are only safe on one thread.
    """
    with ThreadPoolExecutor(1) as thread:
        if "data" in source:
            import_module("nwplot.io.read")  # first, so that the two threads share no imports
            # Whatever fails here, the main thread tries again below, and reports.
            with suppress(RuntimeError):
                thread.submit(import_module, "matplotlib.figure")
        yield
    import_module("matplotlib")
    locale.setlocale(locale.LC_TIME, "C")  # Windows takes no notice of LC_ALL


@contextmanager
def _failing_the_check() -> Iterator[None]:
    from nwplot.baseline import BaselineMismatch

    try:
        yield
    except BaselineMismatch as mismatch:
        raise CheckFailed(mismatch) from None


def _format(output: str) -> Format:
    suffix = ".png" if output == "-" else Path(output).suffix.lower()
    if output == "-" and os.isatty(STDOUT):
        raise NwplotError("-o - would print a PNG on the terminal; redirect it or name a file")
    for name in FORMATS:
        if suffix == f".{name}":
            return name
    raise NwplotError(f"-o {output}: a figure's name must end in .png, .svg or .pdf")
