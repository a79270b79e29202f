"""Which decimal mark a column has when its own cells leave that open."""

import re
from collections.abc import Sequence

from nwplot.io.columns import Numbers
from nwplot.io.layout import Layout
from nwplot.io.numerals import MARKS, marks_that_read

_CONTINENTAL = re.compile(r"€|^\d\d?\. ?\d\d?\. ?\d\d")
_THREE_DECIMALS = re.compile(r"-?\d+\.\d{3}")


def possible_marks(layout: Layout, index: int, is_large: bool) -> Sequence[str]:
    """The mark that the column's first cells call for, else the other columns', else both."""
    for indices in ([index], layout.valued):
        cells = [cell for each in indices for cell in layout.cells(each)[:60]]
        shown = [marks.pop() for marks in map(marks_that_read, cells) if len(marks) == 1]
        if shown:
            return [max(MARKS, key=shown.count)]
    # A program's %.3f. Two open readings would make a large file several times slower.
    if is_large and layout.sep == "," and not _is_continental(layout):
        columns = map(layout.cells, layout.valued)
        if any(all(map(_THREE_DECIMALS.fullmatch, column)) for column in columns):
            return ["."]
    return MARKS


def settle_marks(columns: Sequence[Numbers], layout: Layout) -> None:
    """At the end of the file, let the other columns or the separator decide what is still open."""
    shown = {mark for column in columns if len(column.readings) == 1 for mark in column.readings}
    doubts = [(column, doubt[1]) for column in columns if (doubt := column.doubt())]
    if not doubts:
        return
    usual = "," if layout.sep == ";" else "."
    if usual == "." and _is_continental(layout):
        usual = ""
    quotes_thousands = any("," in cell and _suggests_thousands(column) for column, cell in doubts)
    if usual and layout.sep == "," and quotes_thousands:
        shown = shown or {usual}
    for column, cell in doubts:
        if len(shown) == 1:
            column.prefer(*shown)
        elif usual and usual in cell and not _suggests_thousands(column):
            column.prefer(usual)


def _is_continental(layout: Layout) -> bool:
    """Euros and dates such as 31.01.2024 come from where a point may group thousands."""
    cells = (cell for index in layout.valued for cell in layout.cells(index)[:60])
    return any(map(_CONTINENTAL.search, [*(layout.names or []), *cells]))


def _suggests_thousands(column: Numbers) -> bool:
    """Money seldom has three decimals, and three fixed decimals would have made 987 987,000."""
    blocks = zip(*column.readings.values(), strict=True)
    is_money = column.unit not in (None, "", "%")
    return is_money or any(((one == other) & (one != 0)).any() for one, other in blocks)
