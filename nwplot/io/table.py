"""What every kind of file offers: names, a look at its first rows, and then its cells."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nwplot.arrays import Indices
from nwplot.io.arrow import Array
from nwplot.scales import Scale


class Batch(NamedTuple):
    lines: range | Indices  # each row's
    cells: dict[int, Array]  # by column index


@dataclass
class Table(ABC):
    name: str
    headers: list[list[str]]  # each as wide as the table; the main one comes first
    width: int
    first_rows: list[list[str]]
    kinds: dict[int, str]  # "number" or "date", for the columns that start with mostly those
    sep: str = ""
    first_line: int = 1
    is_sheet: bool = False  # the points of its numbers are ours, and say nothing of its text
    outer_rows: Sequence[list[str]] = ()  # once all are read, those at both ends of a text
    scales: dict[int, Scale] = field(default_factory=dict)  # of times whose cells are days
    indexes: Collection[int] = ()  # the columns that were a data frame's index
    taken_for_empty: Collection[int] = ()  # from the first rows, in choosing x and t

    @abstractmethod
    def batches(self, indices: Collection[int]) -> Iterator[Batch]: ...

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def names(self, index: int) -> list[str]:
        return [header[index] for header in self.headers if header[index]]

    def column_name(self, index: int) -> str:
        return next(iter(self.names(index)), f"column {index + 1}")

    def first_cells(self, index: int) -> list[str]:
        return [row[index] for row in self.first_rows if index < len(row) and row[index]]
