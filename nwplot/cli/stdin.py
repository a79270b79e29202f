"""Whether data are waiting on standard input."""

import os
import select
import stat
import sys
import time
from contextlib import suppress

from nwplot.cli.console import say
from nwplot.cli.parser import Keywords

# Long enough for a program to start and print, and short enough to sit out on an idle pipe.
PATIENCE = 3.0


def or_waiting_data(source: Keywords) -> Keywords:
    """`source`, with standard input as its data if it names no file and some are waiting."""
    return source if "data" in source or not _has_data() else source | {"data": "-"}


def _has_data() -> bool:
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):  # it is closed
        return False
    if stat.S_ISCHR(mode):  # a terminal, or the null device
        return False
    has_spoken = stat.S_ISREG(mode) or _becomes_readable()
    with suppress(OSError):
        if has_spoken and sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            return True
    # Not even -q hides this, as the data may have been on their way.
    if has_spoken:
        say("standard input is empty, which leaves the built-in data")
    else:
        say(
            f"nothing came on standard input in {PATIENCE:g} s, which leaves the built-in data; "
            "give - to wait for it"
        )
    return False


def _becomes_readable() -> bool:
    if sys.platform != "win32":
        return bool(select.select([sys.stdin], [], [], PATIENCE)[0])
    import _winapi  # select takes only sockets there
    import msvcrt

    deadline = time.monotonic() + PATIENCE
    with suppress(OSError):  # the writer has gone, so a read returns at once
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(sys.stdin.fileno()))[0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    return True
