"""What the user says about a file where the file cannot say it itself."""

import io
from dataclasses import dataclass

from nwplot.errors import NwplotError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMAL_NAMES = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Dialect:
    """None leaves the choice to the reader."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        for field, names in (("sep", _SEPARATOR_NAMES), ("decimal", _DECIMAL_NAMES)):
            given = getattr(self, field)
            object.__setattr__(self, field, names.get(given, given))
        if self.sep is not None and not is_separator(self.sep):
            raise NwplotError(
                f"--sep takes one ASCII punctuation mark, 'tab' or 'space', not {self.sep!r}"
            )
        if self.decimal not in (None, ".", ","):
            raise NwplotError(f"--decimal takes '.' or ',', not {self.decimal!r}")
        if self.date_format is not None and "%" not in self.date_format:
            raise NwplotError(
                f"--date-format takes strptime codes such as %d/%m/%Y, not {self.date_format!r}"
            )
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except (LookupError, ValueError):
                raise NwplotError(
                    f"--encoding {self.encoding!r} is unknown; try utf-8, utf-16, cp932 or cp1252"
                ) from None


def is_separator(text: str) -> bool:
    return len(text) == 1 and text.isascii() and not text.isalnum() and text not in '"\r\n\0'


AUTOMATIC = Dialect()
