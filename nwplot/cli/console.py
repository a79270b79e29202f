"""Standard error: notes, progress and what went wrong."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

import click

from nwplot import progress
from nwplot.errors import NwplotError

STDOUT, STDERR = 1, 2
CHECK_FAILED = 1
BAD_INPUT = 2
INTERNAL_FAULT = 70

# Names and cells from a file must not be able to steer the terminal.
_ESCAPED = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class CheckFailed(Exception):
    """The command ran, and what it was to verify does not hold."""


def standard_stream(descriptor: int) -> BinaryIO:
    """Takes UTF-8, also on a Windows console, and reports a failed write at once, not at exit."""
    return open(descriptor, "wb", closefd=False)


def say(message: str) -> None:
    """One message, in UTF-8 whatever the locale. With nowhere to say it, the work goes on."""
    if sys.__stderr__ is None:  # closed from the start, so its descriptor may now be an output's
        return
    over_bar = "\r\x1b[K" if os.isatty(STDERR) and "tqdm" in sys.modules else ""
    line = f"{over_bar}nwplot: {message.translate(_ESCAPED)}\n"
    with suppress(OSError), standard_stream(STDERR) as stream:
        stream.write(line.encode(errors="backslashreplace"))


def explain(error: Exception) -> int:
    """Tell the user what went wrong and return the exit status for it."""
    status, message = BAD_INPUT, str(error)
    match error:
        case click.exceptions.NoArgsIsHelpError():
            error.show()
            return status
        case CheckFailed():
            say(message)
            return CHECK_FAILED
        case click.UsageError():
            command = error.ctx.command_path if error.ctx else "nwplot"
            message = f"{error.format_message()}\nSee `{command} --help`."
        case MemoryError():
            error.__traceback__ = None  # its frames hold the memory
            message = "out of memory; use fewer rows, points or pixels, or free some memory"
        case ImportError():
            cause = str(error).strip().rpartition("\n")[2]
            message = f"cannot load a library ({cause}); free some memory, or reinstall nwplot"
        case OSError():
            message = f"{error.filename or 'input or output'}: {error.strerror or error}"
        case NwplotError():
            pass
        case _ if sys.flags.dev_mode:
            raise error
        case _:
            status = INTERNAL_FAULT
            message = (
                f"unexpected {error!r}\n"
                "Please report it, with the traceback that `python -X dev -m nwplot ...` prints."
            )
    say(f"error: {message}")
    return status


class _Notes(logging.Handler):
    """Says each note once, however many fits or chunks raise it."""

    def __init__(self, quiet: bool) -> None:
        super().__init__()
        self.addFilter(lambda record: not quiet and record.name == progress.log.name)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        note = record.getMessage()
        if note not in self._said:
            self._said.add(note)
            say(note)


@contextmanager
def _progress_bar(task: str, total: int | None) -> Iterator[progress.Advance]:
    from tqdm import tqdm

    shape = _BAR if total else "{desc}: {elapsed}"
    with tqdm(desc=task, total=total, delay=1, leave=False, bar_format=shape) as bar:
        yield bar.update


@contextmanager
def reporting(quiet: bool) -> Iterator[None]:
    """Show the library's notes and progress, and keep other libraries' logs out of them."""
    notes = _Notes(quiet)
    with ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        warnings.showwarning = lambda message, *_, **__: progress.log.warning("%s", message)
        undo.callback(progress.log.setLevel, progress.log.level)
        progress.log.setLevel(logging.INFO)
        undo.callback(logging.root.removeHandler, notes)
        logging.root.addHandler(notes)
        if not quiet and os.isatty(STDERR):
            undo.callback(progress.display.reset, progress.display.set(_progress_bar))
        yield
