"""One column's values, gathered block by block.

A column may have several readings (1,234 or 03/04/2020). Each is kept until a cell rules it
out, so the whole file gets its say, and what is still open at the end is never guessed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations
from typing import Any, Literal

import numpy as np

from nwplot.arrays import Floats
from nwplot.io.date_formats import ORDERS, format_of
from nwplot.io.dates import DateCells, Texts
from nwplot.io.faults import CellError, quoted
from nwplot.io.numerals import CURRENCIES, MISSING, read_numbers, to_ascii
from nwplot.limits import GROUPS

Cells = list[str] | Texts | Floats
Role = Literal["predictor", "response", "weights"]
Reader = Callable[[str], Floats]  # from a reading to the cells' values


class Column(ABC):
    def __init__(self, index: int, name: str, readings: Iterable[str]) -> None:
        self.index = index
        self.name = name
        self.readings: dict[str, list[Floats]] = {reading: [] for reading in readings}
        # The line and text of the first cell on which two readings disagree.
        self._doubts: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, cells: Cells, line_of: Callable[[int], int]) -> Floats:
        """Take the next cells, and return their values in one of the readings left."""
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
            if (one, other) not in self._doubts:
                for row in np.flatnonzero(np.abs(results[one] - results[other]) > 0)[:1]:
                    cell = cells[row]
                    text = cell.decode() if isinstance(cell, bytes) else str(cell)
                    self._doubts[one, other] = line_of(int(row)), text
        return next(iter(results.values()))

    def doubt(self) -> tuple[int, str] | None:
        """The line and text of a cell that can still be read in two ways."""
        return next(
            (doubt for pair, doubt in self._doubts.items() if set(pair) <= set(self.readings)), None
        )

    def ambiguity(self, cell: str) -> str:
        return f"{quoted(cell)} is ambiguous"

    def take_values(self) -> Floats:
        """All the values, NaN where missing. The blocks are let go."""
        parts = next(iter(self.readings.values()))
        self.readings = {}
        return np.concatenate(parts) if parts else np.empty(0)

    @abstractmethod
    def _reader(self, cells: Any) -> Reader: ...


class Numbers(Column):
    """Its readings are the decimal marks."""

    def __init__(self, index: int, name: str, marks: Iterable[str], role: Role) -> None:
        super().__init__(index, name, marks)
        self.unit: str | None = None  # "" once a bare number is seen, "%", or a currency sign
        self.role = role

    def add(self, cells: Cells, line_of: Callable[[int], int]) -> Floats:
        # Differences between infinities are refused below, and need no warning.
        with np.errstate(invalid="ignore", over="ignore"):
            values = super().add(cells, line_of)
        if (infinite := np.isinf(values)).any():
            cause = "the value is infinite; correct it, or empty the cell to drop its row"
            raise CellError(int(infinite.argmax()), cause)
        if self.role == "weights" and (negative := values < 0).any():
            row = int(negative.argmax())
            raise CellError(row, f"the weight {values[row]:g} is negative; use 0 or more")
        self._check_units(cells if isinstance(cells, list) else [], values)
        return values

    def prefer(self, mark: str) -> None:
        if mark in self.readings:
            self.readings = {mark: self.readings[mark]}

    def ambiguity(self, cell: str) -> str:
        return f"{super().ambiguity(cell)}: pass " + ", or ".join(
            f"--decimal '{mark}' if it means {read_numbers([cell], mark)[0]:.15g}"
            for mark in self.readings
        )

    def _reader(self, cells: list[str] | Floats) -> Reader:
        return partial(read_numbers, cells) if isinstance(cells, list) else lambda _: cells

    def _check_units(self, cells: list[str], values: Floats) -> None:
        """Accounts put the currency on some rows only, but 12% beside 0.12 has no one scale."""
        text = to_ascii("".join(cells))
        signs = [sign for sign in CURRENCIES + "%" if sign in text]
        if not signs and self.unit not in (None, "%"):
            return
        # Zero is the same in every unit, and a missing value has none.
        for row in np.flatnonzero(np.abs(values) > 0)[: None if signs else 1].tolist():
            cell = to_ascii(cells[row]) if signs else ""
            if self.unit and self.unit in cell:
                continue
            unit = next((sign for sign in signs if sign in cell), "")
            if self.unit is not None and ("%" in (self.unit, unit) or (self.unit and unit)):
                here, before = unit or "no sign", self.unit or "no sign"
                raise CellError(row, f"this value has {here}, those above {before}; use one unit")
            self.unit = self.unit or unit


class Dates(Column):
    """Its readings are the orders of day, month and year, or the one format given."""

    def __init__(self, index: int, name: str, given_format: str | None) -> None:
        super().__init__(index, name, [given_format] if given_format else ORDERS)
        self._zoned: bool | None = None
        self.is_shifted = False  # whether an offset has moved a time to UTC

    def ambiguity(self, cell: str) -> str:
        first = {"d": "day", "m": "month", "y": "year"}
        return f"the date {super().ambiguity(cell)}: pass " + ", or ".join(
            f"--date-format '{format_of(cell, order)}' if the {first[order[0]]} comes first"
            for order in self.readings
        )

    def _reader(self, cells: list[str] | Texts) -> Reader:
        dates = DateCells(cells)
        for row, zoned in dates.zones():
            if self._zoned not in (None, zoned):
                raise CellError(
                    row,
                    f"{quoted(dates.text(row))} has {'a' if zoned else 'no'} time zone, unlike "
                    "the times above it; give one to all of them or to none",
                )
            self._zoned = zoned
        if self._zoned or any("%z" in reading for reading in self.readings):
            self.is_shifted = self.is_shifted or dates.has_nonzero_offset()
        return dates.read


class Labels(Column):
    """Its values are positions in `labels`."""

    def __init__(self, index: int, name: str) -> None:
        super().__init__(index, name, ["as typed"])
        self.labels: list[str] = []

    def _reader(self, cells: list[str]) -> Reader:
        self.labels += set(cells).difference(MISSING, self.labels)
        GROUPS.check(len(self.labels), f"the number of values in column {quoted(self.name)}")
        codes = dict.fromkeys(MISSING, np.nan) | {text: i for i, text in enumerate(self.labels)}
        return lambda _: np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells))
