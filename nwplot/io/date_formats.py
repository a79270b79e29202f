"""The strptime format of a date or time in one of the usual spellings.

The format follows from a cell's shape, which is the cell with every digit made 9.
The code %q, for a quarter, is our own.
"""

import re
from datetime import datetime
from functools import lru_cache

from nwplot.io.numerals import to_ascii

ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_WORDS = {
    word: code
    for names, full, short in ((_MONTHS, "%B", "%b"), (_WEEKDAYS, "%A", "%a"))
    for name in names.split()
    for word, code in ((name, full), (name[:3], short))
}
_TO_SHAPE = bytes.maketrans(b"012345678", b"9" * 9)
_CLOCK = re.compile(
    r"(?<!9)99?:99(?:(?P<seconds>:99)(?P<fraction>[.,]9+)?)?(?P<half> ?[AaPp][Mm])?"
    r"(?P<zone> ?(?:Z|(?:UTC|GMT)?[-+]99(?::?99)?|UTC|GMT))?$"
)
_GAP = r"[-/., ]+"
# Each spelling of a day, with the codes of its numbers, which may depend on the order.
_DAYS: list[tuple[str, str | dict[str, str]]] = [
    (r"9999([-/.])99?\1(99?)|9999年99?月99?日|99999999", "Ymd"),
    (r"9999[-/]99?|9999年99?月", "Ym"),
    (r"99?[-/]9999", "mY"),
    (r"9999[-/ ]?[Qq]9", "Yq"),
    (r"[Qq]9[-/ ]9999", "qY"),
    (r"99?\. ?99?\. ?9999", "dmY"),
    (r"99?\.99?\.99", "dmy"),
    (r"99?([-/])99?\1(9999)", {"dmy": "dmY", "mdy": "mdY"}),
    (r"99([-/])99?\1(99)", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}),
    (r"9([-/])99?\1(99)", {"dmy": "dmy", "mdy": "mdy"}),
    (rf"99?({_GAP})?%[bB]({_GAP})?9999|%[bB]{_GAP}99?{_GAP}9999", "dY"),
    (rf"99?{_GAP}%[bB]{_GAP}99|%[bB]{_GAP}99?{_GAP}99", "dy"),
    (rf"9999{_GAP}%[bB]{_GAP}99?", "Yd"),
    (rf"%[bB]{_GAP}9999|9999{_GAP}%[bB]", "Y"),
]
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")


def shape_of(text: bytes) -> bytes:
    return text.translate(_TO_SHAPE)


def format_of(cell: str, order: str) -> str | None:
    """The format that reads `cell` with day, month and year in that order, where order is open."""
    return _format_of_shape(_shape(cell), order) if len(cell) < 60 else None


def is_date(cell: str) -> bool:
    """Whether `cell` is spelled like a date or time. Eight bare digits count as a number."""
    return not cell.isdigit() and format_of(cell, "dmy") is not None


def is_compact_date(cell: str) -> bool:
    return _COMPACT.fullmatch(cell) is not None


def names_a_month(cell: str) -> bool:
    return any(_WORDS.get(word) in ("%b", "%B") for word in re.findall("[a-z]+", cell.lower()))


def has_zone(cell: str) -> bool:
    clock = _CLOCK.search(_shape(cell))
    return bool(clock and clock["zone"])


def matches_format(cell: str, given_format: str | None) -> bool:
    if given_format is None:
        return False
    try:
        datetime.strptime(cell, given_format)
    except (ValueError, re.error):
        return False
    return True


def _shape(cell: str) -> str:
    return shape_of(to_ascii(cell).encode(errors="replace")).decode()


@lru_cache(maxsize=4096)
def _format_of_shape(shape: str, order: str) -> str | None:
    clock = _CLOCK.search(shape)
    if clock is None:
        return _day_format(shape, order)
    before = shape[: clock.start()]
    day = before.rstrip("T_, ")
    day_format = _day_format(day, order) if day else ""
    return None if day_format is None else day_format + before[len(day) :] + _clock_format(clock)


def _clock_format(clock: re.Match[str]) -> str:
    format = "%I:%M" if clock["half"] else "%H:%M"
    if clock["seconds"]:
        format += ":%S"
    if clock["fraction"]:
        format += clock["fraction"][0] + "%f"
    if clock["half"]:
        format += clock["half"][:-2] + "%p"
    return format + re.sub("Z|[-+].*", "%z", clock["zone"] or "")


def _day_format(shape: str, order: str) -> str | None:
    if "%" in shape:
        return None
    shape = re.sub("[A-Za-z]{2,}", lambda word: _WORDS.get(word[0].lower(), "?"), shape)
    without_weekday = re.sub(r"^%[aA],? ", "", shape)
    for spelling, codes in _DAYS:
        if re.fullmatch(spelling, without_weekday):
            letters = codes if isinstance(codes, str) else codes.get(order, "")
            for letter in letters:
                shape = re.sub("9999" if letter == "Y" else "99?", f"%{letter}", shape, count=1)
            return shape if letters else None
    return None
