"""Which decimal mark a column has when its own cells leave that open."""

from collections.abc import Sequence

from nwplot.io.columns import Numbers
from nwplot.io.layout import Layout
from nwplot.io.numerals import MARKS, marks_that_read
from nwplot.io.records import SPACES, WIDE_SPACES


def possible_marks(layout: Layout, index: int) -> Sequence[str]:
    """The mark that the column's first cells call for, else the other columns', else both."""
    for indices in ([index], layout.valued):
        cells = [cell for each in indices for cell in layout.cells(each)]
        shown = [marks.pop() for marks in map(marks_that_read, cells) if len(marks) == 1]
        if shown:
            return [max(MARKS, key=shown.count)]
    # Where thousands take points, files take semicolons or tabs.
    has_points = any("." in cell and marks_that_read(cell) for cell in cells)
    return ["."] if has_points and layout.sep in (",", SPACES, WIDE_SPACES) else MARKS


def settle_marks(columns: Sequence[Numbers], layout: Layout) -> None:
    """At the end of the file, let the columns that never showed their mark follow the others."""
    shown = {mark for column in columns if len(column.readings) == 1 for mark in column.readings}
    for column in columns:
        if (doubt := column.doubt()) is None:
            continue
        if len(shown) == 1:
            column.prefer(*shown)
        elif (layout.sep, "," in doubt[1]) == (";", True):
            column.prefer(",")  # the very reason for semicolons
        elif layout.sep in (",", SPACES, WIDE_SPACES) and "." in doubt[1]:
            column.prefer(".")
