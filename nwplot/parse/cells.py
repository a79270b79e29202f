"""What the readers of numbers, dates and labels share."""

from collections.abc import Callable, Iterable
from itertools import combinations

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError

MISSING = frozenset(
    {"", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaT", "NaN", "nan", "NAN", "-nan"}
    | {"null", "NULL", "Null", "None", "\\N", "#NULL!", ".", "..", ":", "***", "****"}
)

_TO_ASCII = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
    | dict.fromkeys("−–", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | {"’": "'", "￥": "¥"}
)


class CellError(NwplotError):
    """A fault in a row of a column, found by code that does not know the row's line."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def to_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_TO_ASCII)


def quoted(text: str) -> str:
    """Text from a file, made short and safe for a terminal."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


class Readings:
    """A column's values under each way of reading it, gathered a batch of cells at a time.

    1,234 and 03/04/2020 have two readings. Each is kept until a cell rules it out, so every
    cell has its say, and where the batches are cut makes no difference.
    """

    def __init__(self, ways: Iterable[str]) -> None:
        self.open = dict.fromkeys(ways, bytearray())  # ways share their floats until they differ
        self.rows = 0
        self._differences: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, read: Callable[[str], Floats], text: Callable[[int], str]) -> Floats:
        """Read the next batch in each open way. `read` and `text` count rows within it."""
        results, faults = {}, []
        for way in self.open:
            try:
                results[way] = read(way)
            except CellError as fault:
                faults.append((fault.row, str(fault)))
        if not results:
            row, cause = max(faults, key=lambda fault: fault[0])
            raise CellError(self.rows + row, cause)
        self._keep(results)
        for (one, these), (other, those) in combinations(results.items(), 2):
            if these is not those and (one, other) not in self._differences:
                for row in np.flatnonzero((these < those) | (these > those))[:1].tolist():
                    self._differences[one, other] = self.rows + row, text(row)
        values = next(iter(results.values()))
        self.rows += len(values)
        return values

    def doubt(self) -> tuple[int, str] | None:
        """The row and text of a cell on which two open readings differ."""
        left = (cell for pair, cell in self._differences.items() if set(pair) <= set(self.open))
        return next(left, None)

    def values(self, way: str | None = None) -> Floats:
        return np.frombuffer(self.open[way or next(iter(self.open))])

    def _keep(self, results: dict[str, Floats]) -> None:
        """A bytearray grows in place, where joining arrays would take twice the memory."""
        floats = {way: self.open[way] for way in results}
        for (one, these), (other, those) in combinations(results.items(), 2):
            if floats[one] is floats[other] and these is not those:
                floats[other] = floats[other].copy()
        for way, store in floats.items():
            store[8 * self.rows :] = results[way].tobytes()
        self.open = floats
