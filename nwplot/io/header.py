"""Which of a file's first records is the header, and where the data start."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

from nwplot.io.numerals import MISSING
from nwplot.io.records import Record

_UNIT = re.compile(
    r"[-–=:_ ]*|[(\[<].*[)\]>]|[%$€£¥]|°.?|deg ?[CF]?|pp[mb]|sec|min|h|days?|years?|USD|EUR|JPY"
    r"|[kcmµμn]?(m|g|s|V|A|W|N|J|Pa|Hz|L)(/\w+)?[²³]?"
)

Header = tuple[list[str] | None, int]  # the names, if any, and the line where the data start


def name_key(name: str) -> str:
    """What is compared when a column is asked for by name."""
    return normalize("NFKC", name).strip().casefold().lstrip("# ") or name.strip()


@dataclass(frozen=True)
class HeaderSearch:
    is_value: Callable[[str], bool]
    valued: list[int]  # the columns that hold numbers or dates further down
    wanted: Collection[str]  # keys of the names that the caller will look for

    def find(self, records: list[Record]) -> Header:
        """Only what stands above the first fullest row of data can be a title or a header."""
        if not self.valued:
            return (records[0][1], records[0][0] + 1) if records else (None, 0)
        records = records[self._wanted_row(records) :]
        later = records[len(records) // 2 :]
        most = max(map(self._count_values, later[-20:])) or max(map(self._count_values, records))
        first_full = next(
            n for n, record in enumerate(records) if self._count_values(record) >= most
        )
        above = records[:first_full]
        named = [record for record in above if self._is_names(record[1])]
        if not named:
            return self._with_numbers(records[: first_full + 1])
        line, names = max(reversed(named), key=lambda record: self._rank(record[1]))
        for below, fields in above[above.index((line, names)) + 1 :]:
            if not _is_units(fields):
                return names, below
        return names, records[first_full][0]

    def _wanted_row(self, records: list[Record]) -> int:
        """A row with two of the wanted names is the header, whatever numbers stand above it."""
        for number, (_, fields) in enumerate(records[:100]):
            if self._is_names(fields) and self._rank(fields)[0] > 1:
                return number if any(map(self._count_values, records[number:])) else 0
        return 0

    def _count_values(self, record: Record) -> int:
        return len(self._values(record[1]))

    def _cells(self, row: list[str]) -> list[str]:
        return [row[index] for index in self.valued if index < len(row)]

    def _values(self, row: list[str]) -> list[str]:
        return list(filter(self.is_value, self._cells(row)))

    def _is_names(self, row: list[str]) -> bool:
        """Words, and no values, over the columns of values. A title covers only the first."""
        named = [index for index in self.valued if index < len(row) and row[index] not in MISSING]
        return not self._values(row) and (len(named) > 1 or self.valued[-1] in named)

    def _rank(self, names: list[str]) -> tuple[int, bool, int]:
        keys = set(map(name_key, names)) - {""}
        words = [key for key in keys if any(map(str.isalpha, key))]
        return len(keys.intersection(self.wanted)), not _is_units(names), len(words)

    def _with_numbers(self, records: list[Record]) -> Header:
        """The first row with a value is either a header such as `dose,10,20`, or data."""
        line, fields = next(record for record in records if self._values(record[1]))
        values = self._values(fields)
        words = set(self._cells(fields)).difference(values, MISSING)
        if any(name_key(word) in self.wanted for word in words):
            return fields, line + 1
        if not all(value.isascii() and value.isdigit() and len(value) < 9 for value in values):
            return None, line
        numbers = list(map(int, values))
        counting = len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))
        # pandas numbers the columns that have no names from 0.
        by_pandas = counting and numbers[0] == 0 and (not fields[0] or "0" in self.wanted)
        years = counting and 1800 < numbers[0] < 2100 and not self.is_value(fields[0])
        is_header = by_pandas or years or (words and not re.search(r"\d", "".join(words)))
        return (fields, line + 1) if is_header else (None, line)


def has_row_names(names: list[str], rows: list[list[str]], sep: str, first_line: str) -> bool:
    """R's write.table puts a name before each row, and nothing above those names."""
    if any(len(row) != len(names) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    labels = [row[0] for row in rows]
    counting = any(labels == [str(first + n) for n in range(len(rows))] for first in (0, 1))
    is_quoted = first_line.startswith('"')
    # With commas, the extra field may well be half of a number with a decimal comma.
    return (counting and is_quoted) if sep == "," else (counting or is_quoted)


def _is_units(row: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row)
