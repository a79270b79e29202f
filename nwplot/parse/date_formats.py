"""Formats in strptime's codes: the one that a date's spelling implies, and the text one matches.

Both go by a cell's shape, which is the cell with every digit made 9. The code %q, for a
quarter, is our own. Names are English, whatever the locale.
"""

import re
from functools import lru_cache

from nwplot.errors import OptionError
from nwplot.parse.cells import to_ascii

ORDERS = ("dmy", "mdy", "ymd")
LONGEST = 64  # bytes; a cell that fills them is no date
MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
# Hours east of UTC. CST, IST, BST and PST each name several zones.
ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
ZONES |= {"JST": 9, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PDT": -7}

_WORDS = {
    word: code
    for names, full, short in ((MONTHS, "%B", "%b"), (_WEEKDAYS, "%A", "%a"))
    for name in names.split()
    for word, code in ((name, full), (name[:3], short))
} | {"sept": "%b"}
_OFFSET = "(?:UTC|GMT)?[-+]99(?::?99)?"
_FIELDS = {
    **dict.fromkeys("mdHIMSUWV", "99?"),
    **dict.fromkeys("YG", "9999"),
    **dict.fromkeys("quw", "9"),
    **dict.fromkeys("bB", "|".join(word for word in _WORDS if _WORDS[word] in ("%b", "%B"))),
    **dict.fromkeys("aA", "|".join(word for word in _WORDS if _WORDS[word] in ("%a", "%A"))),
    **dict.fromkeys("zZ", "|".join([_OFFSET, *ZONES, r"[a-z]+(?:/[-a-z_]+)+"])),
    "y": "99",
    "j": "9{1,3}",
    "f": "9+",
    "p": "[ap]m",
}
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%X": "%H:%M:%S", "%R": "%H:%M", "%e": "%d"}
_SHORTHANDS |= {"%D": "%m/%d/%y", "%x": "%m/%d/%y", "%c": "%a %b %d %H:%M:%S %Y"}

_TO_SHAPE = bytes.maketrans(b"012345678", b"9" * 9)
_CLOCK = re.compile(
    r"(?<!9)99?:99(?:(?P<seconds>:99)(?P<fraction>[.,]9+)?)?(?P<half> ?[AaPp][Mm])?"
    rf"(?P<zone> ?(?:{_OFFSET}|{'|'.join(ZONES)}))?$"
)
_GAP = r"[-/., ]+"
# Each spelling of a day, with the codes of its numbers, which may depend on the order.
_DAYS: list[tuple[str, str | dict[str, str]]] = [
    (r"9999([-/.])99?\1(99?)|9999年99?月99?日|99999999", "Ymd"),
    (r"9999[-/]99?|9999-?M99|9999年99?月", "Ym"),
    (r"99?[-/]9999", "mY"),
    (r"9999[-/ ]?[Qq]9", "Yq"),
    (r"[Qq]9[-/ ]9999", "qY"),
    (r"99?\. ?99?\. ?9999", "dmY"),
    (r"99?\.99?\.99", {"dmy": "dmy", "ymd": "ymd"}),
    (r"99?([-/])99?\1(9999)", {"dmy": "dmY", "mdy": "mdY"}),
    (r"99([-/])99?\1(99)", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}),
    (r"9([-/])99?\1(99)", {"dmy": "dmy", "mdy": "mdy"}),
    (rf"99?({_GAP})?%[bB]({_GAP})?9999|%[bB]{_GAP}99?{_GAP}9999", "dY"),
    (rf"99?{_GAP}%[bB]{_GAP}99|%[bB]{_GAP}99?{_GAP}99", "dy"),
    (rf"9999{_GAP}%[bB]{_GAP}99?", "Yd"),
    (rf"%[bB]{_GAP}9999|9999{_GAP}%[bB]", "Y"),
]


def shape_of(text: bytes) -> bytes:
    return text.translate(_TO_SHAPE)


def format_of(cell: str, order: str) -> str | None:
    """The format that reads `cell` with day, month and year in that order, where order is open."""
    return _format_of_shape(_shape(cell).decode(), order) if len(cell) < LONGEST else None


def is_date(cell: str, date_format: str | None = None) -> bool:
    """Whether `cell` is spelled like a date or time. Eight bare digits count as a number."""
    return (not cell.isdigit() and format_of(cell, "dmy") is not None) or matches_format(
        cell, date_format
    )


def is_clock(format: str) -> bool:
    return set(pattern_of(format).groupindex) <= set("HIMSfpzZ")


def matches_format(cell: str, date_format: str | None) -> bool:
    return date_format is not None and pattern_of(date_format).fullmatch(_shape(cell)) is not None


@lru_cache(maxsize=4096)
def pattern_of(format: str) -> re.Pattern[bytes]:
    """Matches the shapes that `format` reads, with a group named for each of its codes."""
    pattern = ""
    spelled_out = re.sub("%.", lambda code: _SHORTHANDS.get(code[0], code[0]), format)
    for code, blanks, other in re.findall(r"%([^%])|(\s+)|%?(.)", spelled_out):
        if code and (code not in _FIELDS or f"<{code}>" in pattern):
            raise OptionError("date_format", f"{format} is not valid: check its %{code}")
        literal = " +" if blanks else re.escape(_shape(other).decode())
        pattern += f"(?P<{code}>{_FIELDS[code]})" if code else literal
    return re.compile(pattern.encode(), re.IGNORECASE)


def _shape(cell: str) -> bytes:
    return shape_of(to_ascii(cell).encode(errors="replace"))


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
    return format + re.sub(r"\S+", "%z", clock["zone"] or "")


def _day_format(shape: str, order: str) -> str | None:
    if "%" in shape or "9" not in shape:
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
