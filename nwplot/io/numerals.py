"""Numbers as people write them."""

import re
from collections.abc import Sequence

import numpy as np

from nwplot.arrays import Floats
from nwplot.io.faults import CellError, quoted

MISSING = frozenset(",NA,na,N/A,n/a,#N/A,<NA>,NaT,NaN,nan,NAN,-nan,null,NULL,Null".split(","))  # noqa: SIM905
MARKS = (".", ",")
CURRENCIES = "$€£¥₹₩₽₺₪฿円\\"  # Shift-JIS stores ¥ as a backslash

_TO_ASCII = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
    | dict.fromkeys("−–", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | {"’": "'", "￥": "¥"}
)
_INFINITY = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)


def _grammar(mark: str) -> str:
    if mark == ".":
        # Groups of two digits are the Indian way: 12,34,567.
        whole = r"(?:\d++|[1-9]\d{0,2}(?:[, ']\d{3})++|[1-9]\d?(?:,\d\d)+,\d{3})"
        bare = rf"(?:{whole}(?:\.\d*+)?|\.\d++)"
    else:
        bare = r"(?:(?:\d++|[1-9]\d{0,2}(?:[. ']\d{3})++)(?:,\d++)?|,\d++)"
    bare += r"(?:[eE][-+]?\d++)?"
    money = f"[{re.escape(CURRENCIES)}]"
    amount = rf"(?:{bare}(?: ?(?:%|{money}))?|{money} *{bare})"
    return rf"[-+]?{amount}|{money} *[-+]{bare}|{amount}-|\({amount}\)|{money} *\({bare}\)"


_NUMBER = {mark: re.compile(_grammar(mark), re.ASCII) for mark in MARKS}
# One match checks a whole column, and ends where the first bad cell starts.
_COLUMN = {mark: re.compile(rf"(?:(?:{_grammar(mark)}|nan)\0)*+", re.ASCII) for mark in MARKS}
_TO_FLOAT_SYNTAX = {
    mark: str.maketrans(dict.fromkeys(CURRENCIES + "%) '.,") | {mark: ".", "(": "-"})
    for mark in MARKS
}


def to_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_TO_ASCII)


def marks_that_read(cell: str) -> set[str]:
    """The decimal marks with which `cell` is a number: both for 12 and for 1,234."""
    cell = to_ascii(cell)
    return {mark for mark in MARKS if _NUMBER[mark].fullmatch(cell)}


def read_numbers(cells: Sequence[str], mark: str) -> Floats:
    """The cells' values, NaN where one is missing."""
    text = to_ascii("\0".join(["nan" if cell in MISSING else cell for cell in cells] + [""]))
    good = _COLUMN[mark].match(text)
    if good and good.end() < len(text):
        row = text.count("\0", 0, good.end())
        raise CellError(row, _why_not(cells[row], mark))
    text = text.translate(_TO_FLOAT_SYNTAX[mark])
    if "-\0" in text:
        text = re.sub(r"(?<![^\0])([^\0]+)-(?=\0)", r"-\1", text)
    return np.array(text.split("\0")[:-1], dtype=np.float64)


def _why_not(cell: str, mark: str) -> str:
    if _INFINITY.fullmatch(cell):
        return f"{quoted(cell)} is infinite; correct it, or empty the cell to drop its row"
    if marks_that_read(cell):
        return (
            f"{quoted(cell)} is not a number with the decimal mark '{mark}'; "
            "correct it, or name the file's mark with --decimal"
        )
    return f"{quoted(cell)} is not a number; correct it, or empty the cell to drop its row"
