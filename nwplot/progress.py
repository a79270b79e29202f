"""Notes and progress. The library only announces them; the command line decides what to show."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

# INFO says what was chosen; WARNING says what was dropped or left empty.
log = logging.getLogger("nwplot")

Advance = Callable[[int], object]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def progress(task: str, total: int | None = None) -> Iterator[Advance]:
    """Yield a function to call with each amount of work done. Only the outermost task shows."""
    show = display.get()
    if show is None:
        yield lambda _amount: None
        return
    token = display.set(None)
    try:
        with show(task, total) as advance:
            yield advance
    finally:
        display.reset(token)
