"""What a line holds, judged against the rows of data: a row, names, a total or mere text."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice, zip_longest

from nwplot.categories import name_key
from nwplot.io.dialect import Dialect
from nwplot.limits import COLUMNS
from nwplot.parse.date_formats import is_date
from nwplot.parse.numbers import marks_that_read

Row = list[str]

_SUMMARY = r"totals?|totale|totaal|sum|summe|(ins)?gesamt|mean|average|avg|median|合計|総計|平均"
_SURE = re.compile(rf"\W*(grand |sub)?({_SUMMARY}|m..imum|std\.? ?dev)\W*(\(.*\))?", re.IGNORECASE)
LIKELY_TOTAL = re.compile(rf".*\b({_SUMMARY}|all|overall)\b", re.IGNORECASE)
STATISTIC = re.compile(r"(min|max|sd|std|count|n)\W*$", re.IGNORECASE)  # or a name, or a state
_NOTE = re.compile(r"[^\W\d][\w ]*:( |$)")


class Survey:
    """Judges cells. The caller will look for the `wanted` names among `least` columns."""

    def __init__(self, dialect: Dialect, wanted: Collection[str], least: int) -> None:
        self.dialect, self.least, self.wanted = dialect, least, set(map(name_key, wanted))
        self.sought = self.wanted or {"x", "x1", "t", "y"}
        self._missing = dialect.missing_cells
        self.kind = cache(self._kind)

    def kinds(self, rows: list[Row]) -> dict[int, str]:
        """The columns that hold mostly numbers or mostly dates."""
        kinds = {}
        for index, column in enumerate(islice(zip_longest(*rows, fillvalue=""), COLUMNS.most)):
            cells = [cell for cell in column if cell not in self._missing]
            tally = Counter(map(self.kind, cells[:: len(cells) // 20 + 1]))
            kind = max(("number", "date"), key=tally.__getitem__)
            if 5 * tally[kind] > 2 * tally.total():
                kinds[index] = kind
        return kinds

    def count_values(self, row: Row) -> int:
        return sum(self.kind(cell) in ("number", "date") for cell in row)

    def _kind(self, cell: str) -> str:
        if cell in self._missing:
            return ""
        if marks_that_read(cell):
            return "number"
        return "date" if is_date(cell, self.dialect.date_format) else "text"


class Pattern:
    """What some rows of data have in common: their width, and values in the same columns."""

    def __init__(self, survey: Survey, rows: list[Row], width: int = 0) -> None:
        self.survey, self.kinds, self.width = survey, survey.kinds(rows), width or usual_width(rows)

    def is_full(self, row: Row) -> bool:
        values, others = self._tally(row)
        return values >= min(2, len(self.kinds)) and values > others and not any(row[self.width :])

    def is_data(self, row: Row, is_apart: bool = False) -> bool:
        """A row with gaps or bad cells counts too, less readily if an empty line sets it apart."""
        values, others = self._tally(row)
        if not others:
            return any(row[index] for index in self.kinds if index < len(row))
        first = min(self.kinds)
        is_led_by_value = first < len(row) and self.survey.kind(row[first]) == self.kinds[first]
        if is_apart:
            return is_led_by_value and len(row) == self.width
        return is_led_by_value or (values >= min(others, 2) and not _NOTE.match(row[0]))

    def is_names(self, row: Row) -> bool:
        is_title = not any(row[1:]) and self.width > 1
        return self._tally(row)[1] > 0 and not is_title and not self.is_data(row)

    def _tally(self, row: Row) -> tuple[int, int]:
        """How many cells are of their column's kind, and how many are of another."""
        pairs = [(self.survey.kind(row[i]), kind) for i, kind in self.kinds.items() if i < len(row)]
        values = sum(own == kind for own, kind in pairs)
        return values, sum(bool(own) for own, _ in pairs) - values


def is_summary(row: Row, rows: list[Row], *also: re.Pattern[str]) -> bool:
    """Whether one of `rows` is labelled as summing up the rest. A recurring label is a category."""
    labels = [*filter(_SURE.fullmatch, row), *(row[0] for each in also if each.match(row[0]))]
    return any(sum(label in other for other in rows) == 1 for label in labels)


def usual_width(rows: Sequence[Row]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0,))[0]
