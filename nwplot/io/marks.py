"""Which decimal mark a column has when its own cells leave that open."""

from collections.abc import Sequence

from nwplot.io.columns import Numbers
from nwplot.io.layout import Layout
from nwplot.io.numerals import MARKS, marks_that_read


def possible_marks(layout: Layout, index: int) -> Sequence[str]:
    """The mark that the column's first cells call for, else the other columns', else both."""
    for indices in ([index], layout.valued):
        cells = [cell for each in indices for cell in layout.cells(each)[:60]]
        shown = [marks.pop() for marks in map(marks_that_read, cells) if len(marks) == 1]
        if shown:
            return [max(MARKS, key=shown.count)]
    has_points = any("." in cell and marks_that_read(cell) for cell in cells)
    return ["."] if has_points and layout.sep == "," else MARKS


def settle_marks(columns: Sequence[Numbers], sep: str) -> None:
    """At the end of the file, let the other columns or the separator decide what is still open."""
    shown = {mark for column in columns if len(column.readings) == 1 for mark in column.readings}
    usual = "," if sep == ";" else "."
    for column in columns:
        if (doubt := column.doubt()) is None:
            continue
        if len(shown) == 1:
            column.prefer(*shown)
        elif usual in doubt[1] and (sep == "," or not _has_bare_numbers(column)):
            column.prefer(usual)


def _has_bare_numbers(column: Numbers) -> bool:
    """987 beside 1,234 looks like thousands; three fixed decimals would have made it 987,000."""
    blocks = zip(*column.readings.values(), strict=True)
    return any(((one == other) & (one != 0)).any() for one, other in blocks)
