"""Numbers as people write them. The patterns suit both Python's `re` and Arrow's RE2."""

import math
import re
from collections.abc import Iterator

from nwplot.errors import NwplotError, spelled
from nwplot.parse.cells import quoted, to_ascii

MARKS = (".", ",")
CURRENCIES = "$€£¥₹₩₽₺₪฿円\\"  # Shift-JIS stores ¥ as a backslash
INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
# 5- and, once its closing bracket is gone, (5): pattern and replacement.
TRAILING_MINUS = ("^(.*)-$", r"-\1")


def _grammar(mark: str) -> str:
    if mark == ".":
        # Groups of two digits are the Indian way: 12,34,567.
        whole = r"(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})"
        bare = rf"(?:{whole}(?:\.\d*)?|\.\d+)"
    else:
        bare = r"(?:(?:\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d*)?|,\d+)"
    bare += r"(?:[eE][-+]?\d+)?"
    money = f"[{re.escape(CURRENCIES)}]"
    amount = rf"(?:{bare}(?: ?(?:%|{money}))?|{money} *{bare})"
    return rf"^(?:[-+]?{amount}|{money} *[-+]{bare}|{amount}-|\({amount}\)|{money} *\({bare}\))$"


GRAMMAR = {mark: _grammar(mark) for mark in MARKS}
_NUMBER = {mark: re.compile(GRAMMAR[mark], re.ASCII) for mark in MARKS}


def marks_that_read(cell: str) -> set[str]:
    """The decimal marks with which `cell` is a number: both for 12 and for 1,234."""
    cell = to_ascii(cell)
    return {mark for mark in MARKS if len(cell) < 400 and _NUMBER[mark].fullmatch(cell)}


def replacements(mark: str) -> Iterator[tuple[str, str]]:
    """What turns a number of the grammar into a plain one, but for a trailing minus."""
    yield from ((sign, "") for sign in CURRENCIES + "%) '.," if sign != mark)
    yield from (("(", "-"), (",", "."))


def value_of(cell: str, mark: str) -> float:
    """For a cell that `mark` reads."""
    cell = to_ascii(cell)
    for old, new in replacements(mark):
        cell = cell.replace(old, new)
    return float(re.sub(*TRAILING_MINUS, cell))


def why_no_number(cell: str, mark: str) -> str:
    if INFINITY.fullmatch(to_ascii(cell)):
        return "the value is infinite; correct it, or empty the cell to drop its row"
    if marks_that_read(cell):
        return (
            f"{quoted(cell)} is not a number with the decimal mark '{mark}'; "
            f"correct it, or name the file's mark with {spelled('decimal')}"
        )
    return (
        f"{quoted(cell)} is not a number; correct it, or to drop its row, "
        f"empty the cell or name it after {spelled('missing')}"
    )


def parse_number(text: str, decimal: str | None = None) -> float:
    """A typed, finite number. A point works whatever the file's `decimal` mark."""
    text = text.strip()
    mark = "," if "," in text else "."
    if mark in marks_that_read(text) & {".", decimal} and math.isfinite(value_of(text, mark)):
        return value_of(text, mark)
    raise NwplotError(f"{quoted(text)} is not a finite number such as 0.5 or 1e-3")
