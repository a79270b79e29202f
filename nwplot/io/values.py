"""Single values typed on the command line."""

import math
import re

from nwplot.errors import NwplotError
from nwplot.io.columns import Dates
from nwplot.io.date_formats import is_compact_date, is_date, matches_format
from nwplot.io.dialect import AUTOMATIC, Dialect
from nwplot.io.faults import quoted
from nwplot.io.numerals import marks_that_read, read_numbers


def parse_value(text: str, is_time: bool, dialect: Dialect = AUTOMATIC) -> float:
    """A finite number or, if `is_time`, a date as days since 1970."""
    text = text.strip()
    return _date(text, dialect.date_format) if is_time else _number(text, dialect.decimal)


def _number(text: str, decimal: str | None) -> float:
    # A comma separates values on the command line, so a point works whatever the file uses.
    mark = "," if "," in text else "."
    if mark in marks_that_read(text) and (mark == "." or decimal == ","):
        value = float(read_numbers([text], mark)[0])
        if math.isfinite(value):
            return value
    raise NwplotError(f"{quoted(text)} is not a finite number such as 0.5 or 1e-3")


def _date(text: str, given_format: str | None) -> float:
    if not matches_format(text, given_format):
        if re.fullmatch(r"[12][0-9]{3}", text):
            text += "-01-01"
        if not (is_date(text) or is_compact_date(text)):
            raise NwplotError(
                f"{quoted(text)} is not a date or time such as 2024-01-31 or 2024-01-31T12:00"
            )
        given_format = None
    column = Dates(0, "", given_format)
    days = column.add([text], line_of=int)
    if column.doubt():
        raise NwplotError(f"the date {quoted(text)} is ambiguous; write it as year-month-day")
    return float(days[0])
