"""One column's values, gathered block by block.

A column may have several readings (1,234 or 03/04/2020). Each is kept until a cell rules it
out, so the whole file gets its say, and what is still open at the end is never guessed.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np

from nwplot.arrays import Floats
from nwplot.io.dates import ORDERS, DateCells, example_format, is_date
from nwplot.io.faults import CellError, quoted
from nwplot.io.numbers import CURRENCIES, MISSING, read_numbers, to_ascii
from nwplot.limits import GROUPS

Cells = list[str] | Floats


class Column:
    def __init__(self, index: int, name: str, readings: Iterable[str] = ("",)) -> None:
        self.index = index
        self.name = name
        self.readings: dict[str, list[Floats]] = {reading: [] for reading in readings}
        # The line and text of the first cell on which two readings disagree.
        self._doubts: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, cells: Cells, lines: Sequence[int]) -> None:
        """Take the next cells, which stand on `lines` of the file."""
        if isinstance(cells, list):
            self._add_texts(cells, lines)
        else:
            for parts in self.readings.values():
                parts.append(cells)
        self._check(self.latest)

    @property
    def latest(self) -> Floats:
        return next(iter(self.readings.values()))[-1]

    def finish(self) -> Floats:
        """All the values, NaN where missing. A doubt that is left is a CellError at its line."""
        for (one, other), (line, cell) in self._doubts.items():
            if one in self.readings and other in self.readings:
                raise CellError(line, self._ambiguity(cell, one, other))
        parts = next(iter(self.readings.values()))
        values = np.concatenate(parts) if parts else np.empty(0)
        parts.clear()
        return values

    def _add_texts(self, cells: list[str], lines: Sequence[int]) -> None:
        read = self._reader(cells)
        results, faults = {}, []
        for reading in self.readings:
            try:
                results[reading] = read(reading)
            except CellError as fault:
                faults.append(fault)
        if not results:
            raise max(faults, key=lambda fault: fault.row)
        self.readings = {name: [*self.readings[name], values] for name, values in results.items()}
        for one, other in combinations(results, 2):
            differ = np.abs(results[one] - results[other]) > 0
            if differ.any():
                row = int(differ.argmax())
                self._doubts.setdefault((one, other), (lines[row], cells[row]))

    def _reader(self, cells: list[str]) -> Callable[[str], Floats]:
        raise NotImplementedError

    def _ambiguity(self, cell: str, one: str, other: str) -> str:
        raise NotImplementedError

    def _check(self, values: Floats) -> None:
        """Refuse values that this kind of column cannot hold."""


class Numbers(Column):
    """Its readings are the decimal marks."""

    def __init__(self, index: int, name: str, marks: Iterable[str], weights: bool = False) -> None:
        super().__init__(index, name, marks)
        self.unit: str | None = None  # "" once a bare number is seen, "%", or a currency sign
        self._weights = weights

    def add(self, cells: Cells, lines: Sequence[int]) -> None:
        super().add(cells, lines)
        text = to_ascii("".join(cells)) if isinstance(cells, list) else ""
        # Zero is the same in every unit, and a missing value has none.
        rows = np.abs(self.latest) > 0 if text or self.unit in (None, "%") else None
        if rows is None or not rows.any():
            return
        signs = [sign for sign in CURRENCIES + "%" if sign in text]
        if not signs:
            self._meet_unit("", int(rows.argmax()))
            return
        for row in np.flatnonzero(rows).tolist():
            cell = to_ascii(str(cells[row]))
            if not (self.unit and self.unit in cell):
                self._meet_unit(next((sign for sign in signs if sign in cell), ""), row)

    def prefer(self, mark: str) -> None:
        if mark in self.readings:
            self.readings = {mark: self.readings[mark]}

    def _meet_unit(self, unit: str, row: int) -> None:
        """Accounts put the currency on some rows only, but 12% beside 0.12 has no one scale."""
        if self.unit not in (None, unit) and ("%" in (self.unit, unit) or (self.unit and unit)):
            before, here = (sign or "no sign" for sign in (self.unit, unit))
            raise CellError(
                row, f"this value has {here} and earlier ones have {before}; use one unit"
            )
        self.unit = self.unit or unit

    def _reader(self, cells: list[str]) -> Callable[[str], Floats]:
        return lambda mark: read_numbers(cells, mark)

    def _ambiguity(self, cell: str, one: str, other: str) -> str:
        first, second = (read_numbers([cell], mark)[0] for mark in (one, other))
        return (
            f"{quoted(cell)} is ambiguous: pass --decimal '{one}' if it means {first:.15g}, "
            f"or --decimal '{other}' if it means {second:.15g}"
        )

    def _check(self, values: Floats) -> None:
        if (infinite := np.isinf(values)).any():
            cause = "the value is infinite; correct it, or empty the cell to drop its row"
            raise CellError(int(infinite.argmax()), cause)
        if self._weights and (negative := values < 0).any():
            row = int(negative.argmax())
            raise CellError(
                row, f"the weight {values[row]:g} is negative; weights must be 0 or more"
            )


class Dates(Column):
    """Its readings are the orders of day, month and year, or the one format given."""

    def __init__(self, index: int, name: str, given_format: str | None) -> None:
        super().__init__(index, name, [given_format] if given_format else ORDERS)
        self._zoned: bool | None = None

    def _reader(self, cells: list[str]) -> Callable[[str], Floats]:
        dates = DateCells(cells)
        for zoned, row in dates.zones().items():
            if self._zoned is None:
                self._zoned = zoned
            elif zoned != self._zoned and is_date(cells[row]):
                raise CellError(
                    row,
                    f"{quoted(cells[row])} has {'a' if zoned else 'no'} time zone, unlike the "
                    "times above it; give one to all of them or to none",
                )
        return dates.read

    def _ambiguity(self, cell: str, one: str, other: str) -> str:
        first = {"d": "day", "m": "month", "y": "year"}
        return f"the date {quoted(cell)} is ambiguous: pass " + ", or ".join(
            f"--date-format '{example_format(cell, order)}' if the {first[order[0]]} comes first"
            for order in self.readings
        )


class Labels(Column):
    """Its values are positions in `labels`."""

    def __init__(self, index: int, name: str) -> None:
        super().__init__(index, name)
        self.labels: list[str] = []

    def _reader(self, cells: list[str]) -> Callable[[str], Floats]:
        self.labels += set(cells).difference(MISSING, self.labels)
        GROUPS.check(len(self.labels), f"the number of values in column {quoted(self.name)}")
        codes = dict.fromkeys(MISSING, np.nan) | {text: i for i, text in enumerate(self.labels)}
        return lambda _: np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells))
