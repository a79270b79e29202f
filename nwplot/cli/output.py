"""Where results go: standard output or a file, vetted before the work starts."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nwplot.cli.console import STDERR, STDOUT, standard_stream
from nwplot.cli.process import unwinding_on_stop
from nwplot.errors import NwplotError
from nwplot.io.files import atomic_output

_CLOSED_PIPE = 141  # as a shell reports a program that SIGPIPE ended


class _Rehearsal(Exception):
    """Abandons an output that was opened only to see whether it can be."""


def vet(path: str, *inputs: str | None) -> None:
    """Refuse a destination that cannot be written, or that is one of the inputs."""
    if path.endswith(("/", os.sep)):
        raise NwplotError(f"cannot write {path}: it names a folder; add a file's name")
    # A named pipe's reader would take the rehearsal for the whole output.
    if path != "-" and not Path(path).is_fifo():
        _keep_inputs(Path(path), *inputs)
        with suppress(_Rehearsal), opened(path):
            raise _Rehearsal


def _keep_inputs(path: Path, *inputs: str | None) -> None:
    for source in filter(None, inputs):
        with suppress(OSError):  # a file that is not there cannot be lost
            read = os.fstat(0) if source == "-" else Path(source).stat()
            if path.is_file() and _identity(path.stat()) == _identity(read):
                raise NwplotError(f"{path} is an input of this command; write to another file")


def _identity(file: os.stat_result) -> tuple[int, ...]:
    """Network and FAT disks may give every file the inode 0."""
    return file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns


@contextmanager
def opened(path: str | int) -> Iterator[BinaryIO]:
    """A standard stream (`-` is stdout), or a file that appears only once it is complete."""
    try:
        if path == "-" or isinstance(path, int):
            with standard_stream(STDERR if path == STDERR else STDOUT) as stream:
                yield stream
        else:
            with unwinding_on_stop(), atomic_output(path) as stream:
                yield stream
    except OSError as error:
        if error.errno == errno.EPIPE or (error.errno, sys.platform) == (errno.EINVAL, "win32"):
            raise SystemExit(_CLOSED_PIPE) from None
        raise NwplotError(f"cannot write standard output: {error.strerror}") from None


def write_lines(path: str | int, lines: Iterable[str]) -> None:
    with opened(path) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)
