"""What the drawing commands share: the look, the output file and the baseline check."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from nwplot.cli import outputs
from nwplot.cli.console import CheckFailed
from nwplot.cli.fits import dialect
from nwplot.cli.options import Data, Picture, refuse
from nwplot.cli.points import value_of
from nwplot.cli.process import unwinding_on_stop
from nwplot.draw.options import Look
from nwplot.draw.page.figure import FORMATS, Format, render
from nwplot.errors import NwplotError
from nwplot.progress import log

# xlim waits for the data, which say whether it holds dates.
_LOOK = [field.name for field in fields(Look) if field.name != "xlim"]


class Delivery:
    """A figure's way out. Creating one refuses all that can be known before reading the data."""

    def __init__(self, picture: Picture, data: Data, default: str) -> None:
        self._picture, self._data = picture, data
        # A check leaves no picture behind unless one is asked for.
        self._output = default if picture.output is None and not picture.check else picture.output
        self._look = {name: getattr(picture, name) for name in _LOOK}
        Look(**self._look)
        if self._output is not None:
            self._format = _format(self._output)
            outputs.vet(self._output, data.csv)
        if picture.check is None:
            refuse("update", because="without --check BASELINE.png")
        else:
            self._vet_baseline(picture.check)

    def _vet_baseline(self, name: str) -> None:
        from nwplot import baseline

        path = baseline.baseline_path(name)
        ours = {os.path.realpath(path), os.path.realpath(baseline.diff_path(path))}
        if self._output and os.path.realpath(self._output) in ours:
            raise NwplotError(f"-o {self._output} is a file that --check uses; name another")
        outputs.keep_inputs(baseline.diff_path(path), self._data.csv)
        if self._picture.update:
            outputs.vet(name, self._data.csv)
        else:
            with _failing_the_check():
                baseline.load(path)

    def look(self, x_is_time: bool) -> dict[str, Any]:
        """The keyword arguments for a drawing function."""
        if self._picture.xlim is None:
            return self._look
        ends = (
            value_of(end, x_is_time, dialect(self._data), "--xlim") for end in self._picture.xlim
        )
        return {**self._look, "xlim": tuple(ends)}

    def send(self, figure: Figure, text: Sequence[str] = ()) -> None:
        """Write the figure, print the `text` that goes with it, and check it if asked to."""
        if self._output is not None:
            image = render(figure, self._format)
            with outputs.opened(self._output) as stream:
                stream.write(image)
            if self._output != "-":
                log.info("wrote %s", self._output)
        try:
            if self._picture.check is not None:
                self._check(figure, self._picture.check)
        finally:
            outputs.write_lines(outputs.STDERR if self._output == "-" else outputs.STDOUT, text)

    def _check(self, figure: Figure, path: str) -> None:
        from nwplot.baseline import check

        with unwinding_on_stop(), _failing_the_check():
            check(figure, path, update=self._picture.update)
        log.info("stored %s" if self._picture.update else "the figure matches %s", path)


@contextmanager
def _failing_the_check() -> Iterator[None]:
    from nwplot.baseline import BaselineMismatch

    try:
        yield
    except BaselineMismatch as mismatch:
        raise CheckFailed(mismatch) from None


def _format(output: str) -> Format:
    suffix = ".png" if output == "-" else Path(output).suffix.lower()
    if output == "-" and os.isatty(outputs.STDOUT):
        raise NwplotError("-o - would print a PNG on the terminal; redirect it or name a file")
    for name in FORMATS:
        if suffix == f".{name}":
            return name
    raise NwplotError(f"-o {output}: a figure's name must end in .png, .svg or .pdf")
