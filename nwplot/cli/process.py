"""How the process starts, and how it ends when it is told to stop."""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

_BLAS_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def start() -> None:
    # The last bits of a matrix product depend on how many threads share it.
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    # No window opens, and a backend that is not installed would stop matplotlib's import.
    os.environ.pop("MPLBACKEND", None)
    # A matplotlibrc can make matplotlib adopt the locale on import, and fail if it is unknown.
    os.environ["LC_ALL"] = "C"
    if sys.stderr is None:  # it is closed, and numpy 2.0 would fail to load
        sys.stderr = io.StringIO()
    # The system's own reaction to Ctrl-C is immediate, even inside a long call into C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports create many objects that all stay alive; searching them for cycles is wasted.
    gc.set_threshold(200_000)
    # A thread that returns from numpy waits this long for one that is importing matplotlib.
    sys.setswitchinterval(1e-4)


def finish(status: int) -> NoReturn:
    with suppress(OSError, AttributeError):  # or a failed write of the help is reported twice
        sys.stdout.close()
    gc.freeze()  # spares the interpreter a last search of all objects
    sys.exit(status)


@contextmanager
def unwinding_on_stop() -> Iterator[None]:
    """Let the block clean up before Ctrl-C or `kill` ends the process."""
    received: list[int] = []

    def unwind(stop: int, _frame: object) -> None:
        received.append(stop)
        if len(received) == 1:  # an impatient second Ctrl-C must not cut the clean-up short
            raise SystemExit(128 + stop)

    fatal = [stop for stop in _STOPS if signal.getsignal(stop) is signal.SIG_DFL]
    try:
        for stop in fatal:
            signal.signal(stop, unwind)
        yield
    finally:
        for stop in fatal:
            signal.signal(stop, signal.SIG_DFL)
        if received:
            # A shell ends a loop only if its child died of the signal.
            signal.raise_signal(received[0])
