"""What the user says about a file where the file cannot say it itself."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from nwplot.errors import OptionError
from nwplot.parse.cells import MISSING

_SEPARATORS = {c for c in map(chr, range(1, 128)) if not c.isalnum()} - set('"\r\n')
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMAL_NAMES = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Dialect:
    """None leaves the choice to the reader."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    missing: Sequence[str | float] | str | float = ()
    lines: Sequence[int] | None = None  # the first and the last, from 1
    sheet: str | None = None

    def __post_init__(self) -> None:
        for field, names in (("sep", _SEPARATOR_NAMES), ("decimal", _DECIMAL_NAMES)):
            given = getattr(self, field)
            object.__setattr__(self, field, names.get(given, given))
        if self.sep is not None and not is_separator(self.sep):
            raise OptionError(
                "sep", f"takes one ASCII punctuation mark, 'tab' or 'space', not {self.sep!r}"
            )
        if self.decimal not in (None, ".", ","):
            raise OptionError("decimal", f"takes '.' or ',', not {self.decimal!r}")
        if self.date_format is not None and "%" not in str(self.date_format):
            raise OptionError(
                "date_format", f"takes strptime codes such as %d/%m/%Y, not {self.date_format!r}"
            )
        if self.lines is not None and not _is_span(self.lines):
            raise OptionError("lines", "takes a first and a last line number, counting from 1")
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except (LookupError, TypeError, ValueError):
                raise OptionError(
                    "encoding", f"{self.encoding!r} is unknown; try utf-8, utf-16, cp932 or cp1252"
                ) from None

    @property
    def missing_tokens(self) -> frozenset[str]:
        """Those of `missing`, which may be one token or several."""
        given = self.missing
        tokens = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        return frozenset(str(token).strip() for token in tokens)

    @property
    def missing_cells(self) -> frozenset[str]:
        return MISSING | self.missing_tokens


def is_separator(text: object) -> bool:
    return isinstance(text, str) and len(text) == 1 and text in _SEPARATORS


def _is_span(lines: object) -> bool:
    match lines:
        case [Integral() as first, Integral() as last]:
            return 1 <= int(first) <= int(last)
    return False
