"""Faults found by code that knows the cause but not yet the whole place."""

from nwplot.errors import NwplotError


class LineError(NwplotError):
    """A fault at a line, counted from 0 within the block being read."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class CellError(NwplotError):
    """A fault in one of a list of cells."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def quoted(text: str) -> str:
    """Text from a file, made short and safe for a terminal."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
