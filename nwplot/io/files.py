"""Output files that appear whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nwplot.errors import NwplotError

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def atomic_output(path: str | Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only if the block ends without an error.

    Devices and pipes cannot be replaced, so they are written directly.
    """
    target = Path(path)
    try:
        if str(target).startswith(_DESCRIPTORS) or (target.exists() and not target.is_file()):
            # Appending keeps what a shell's `>> log` already holds.
            with target.open("ab") as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(target))) as stream:
                yield stream
    except BrokenPipeError:
        raise  # the reader has seen enough, which is not the user's mistake
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cause = "its folder does not exist" if missing else error.strerror or error
        raise NwplotError(f"cannot write {path}: {cause}") from error


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".nwplot-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            _inherit_access(draft, target)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _inherit_access(draft: Path, target: Path) -> None:
    try:
        # A rename ignores the target's write protection; opening it does not.
        with target.open("r+b"):
            earlier = target.stat()
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        with suppress(OSError):  # anyone may keep a group of theirs, only root the owner
            os.chown(draft, -1, earlier.st_gid)
            os.chown(draft, earlier.st_uid, -1)
    with suppress(OSError):  # some disks have no permissions
        draft.chmod(stat.S_IMODE(earlier.st_mode))
