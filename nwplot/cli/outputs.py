"""Where results go: standard output or a file, vetted before the work starts."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nwplot.cli.process import unwinding_on_stop
from nwplot.errors import NwplotError
from nwplot.io.files import atomic_output

STDOUT, STDERR = 1, 2
_CLOSED_PIPE = 141  # as a shell reports a program that SIGPIPE ended


def vet(path: str | Path, *inputs: str | None) -> None:
    """Refuse a destination that cannot be written, or that is one of the inputs."""
    if path == "-":
        return
    keep_inputs(path, *inputs)
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir() or str(path).endswith(os.sep):
            raise NwplotError(f"cannot write {path}: it is a folder; name a file")
        if not Path(path).exists() or target.is_file():
            tempfile.TemporaryFile(dir=target.parent).close()
        if target.exists() and not os.access(target, os.W_OK):
            raise NwplotError(f"cannot write {path}: it is read-only; name another file")
    except FileNotFoundError:
        raise NwplotError(
            f"cannot write {path}: there is no folder {Path(path).parent}; create it first"
        ) from None
    except OSError as error:
        raise NwplotError(f"cannot write {path}: {error.strerror}; name another file") from None


def keep_inputs(path: str | Path, *inputs: str | None) -> None:
    if any(_is_input(Path(path), source) for source in inputs if source):
        raise NwplotError(f"{path} is an input of this command; write to another file")


def _is_input(path: Path, source: str) -> bool:
    with suppress(OSError):  # a file that is not there cannot be lost
        read = os.fstat(0) if source == "-" else Path(source).stat()
        return path.is_file() and os.path.samestat(path.stat(), read)
    return False


@contextmanager
def opened(path: str | int) -> Iterator[BinaryIO]:
    """A standard stream (`-` is stdout), or a file that appears only once it is complete."""
    if path == "-" or isinstance(path, int):
        with _standard(STDERR if path == STDERR else STDOUT) as stream:
            yield stream
    else:
        with unwinding_on_stop(), atomic_output(path) as stream:
            yield stream


def write_lines(path: str | int, lines: Iterable[str]) -> None:
    with opened(path) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)


@contextmanager
def _standard(descriptor: int) -> Iterator[BinaryIO]:
    # Unlike sys.stdout, a stream of our own reports a failed write here rather than at exit.
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    except BrokenPipeError:
        raise SystemExit(_CLOSED_PIPE) from None
    except OSError as error:
        raise NwplotError(f"cannot write standard output: {error.strerror}") from None
