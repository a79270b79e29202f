"""What to tell the user about a column that is not quite what it is used for."""

import re
import shlex

from nwplot.io.columns import Column, Dates, Numbers
from nwplot.io.date_formats import matches_format, names_a_month
from nwplot.io.faults import quoted
from nwplot.io.header import name_key
from nwplot.io.numerals import marks_that_read
from nwplot.progress import log

_YEAR_MONTH = re.compile(r"(18|19|20)\d\d(0[1-9]|1[0-2])")
_DATE_LIKE = re.compile(r"\d[-/:]\d|\d[-/ ]?[QWM]\d|Q\d\W\d|\d[年月]|\d\.\d+\.\d")
_AMOUNT = re.compile(r"\W*\d|[A-Z]{3} \d")
_MONTH_AND_YEAR = [f"%{month}{gap}%y" for month in "bB" for gap in ("-", " ", "/", "")]


def why_not_numbers(cells: list[str], index: int, is_predictor: bool) -> str | None:
    """If a column's first `cells` are all text, mending one of them would not help."""
    if len(cells) < 2 or any(map(marks_that_read, cells)) or not any(map(str.isalnum, cells[0])):
        return None
    first = cells[0]
    if names_a_month(first) or _DATE_LIKE.search(first):
        remedy = _date_remedy(first) if is_predictor else "only a predictor can hold dates"
    elif _AMOUNT.match(first):
        remedy = "remove the units or other text around the numbers"
    elif is_predictor:
        remedy = f"for a curve per category, give --group {index + 1} and another column as -x"
    else:
        remedy = "choose another column, or code the categories as numbers such as 0 and 1"
    return f"{quoted(first)} is not a number, nor are the cells below it; {remedy}"


def _date_remedy(cell: str) -> str:
    for format in _MONTH_AND_YEAR:
        if matches_format(cell, format):
            return f"if it is a month and a year, give --date-format {shlex.quote(format)}"
    return "if they are dates, give --date-format in strptime codes such as %Y, %m, %b and %d"


def note_reading(column: Column, cells: list[str]) -> None:
    """Point out where the values may not be what the user takes them for."""
    name = quoted(column.name)
    if isinstance(column, Dates) and column.is_shifted:
        log.info(
            "times with an offset are converted to UTC; the output is in UTC, "
            "and so is an --at or --xlim without an offset"
        )
    if not isinstance(column, Numbers):
        return
    if column.unit == "%":
        log.info("%s is in percent: 12%% is read as 12", name)
    if name_key(column.name) == "date" and re.match(r"\d{5}\b", "".join(cells[:1])):
        log.warning(
            "%s holds day counts, read as plain numbers; save them as dates to get a date axis",
            name,
        )
    if column.role == "predictor" and cells and all(map(_YEAR_MONTH.fullmatch, cells)):
        log.warning(
            "%s is read as plain numbers; if %s is a year and a month, give --date-format %%Y%%m",
            name,
            cells[0],
        )
