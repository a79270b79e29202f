"""The names of columns and the labels of groups: finding, ordering and listing them."""

import math
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import islice
from typing import TypeVar
from unicodedata import normalize

from nwplot.errors import OptionError

Code = TypeVar("Code")

_MOST_LISTED = 12


def name_key(name: str) -> str:
    """What is compared when a column is asked for by name."""
    return normalize("NFKC", name).strip().casefold().lstrip("# ") or name.strip()


def columns_named(wanted: Hashable, names: Sequence[Hashable]) -> list[int]:
    """Letter case and spaces around a name matter only between names that differ in no more."""
    key = name_key(str(wanted))
    alike = [index for index, name in enumerate(names) if name_key(str(name)) == key]
    return [index for index in alike if names[index] == wanted] or alike


def find_label(wanted: Hashable, labels: Mapping[Code, Hashable], option: str, column: str) -> Code:
    """The key of the one label that is `wanted`: as typed, but for letter case, or as a number."""
    for form in (str, lambda label: str(label).casefold(), _as_number):
        keys = [key for key, label in labels.items() if form(label) == form(wanted)]
        if len(keys) == 1:
            return keys[0]
    raise OptionError(option, f"names {wanted!r}, but {column!r} holds {listing(labels.values())}")


def label_order(label: Hashable) -> tuple[float, str, str]:
    """Numbers by value, then words with `site 2` before `site 10`."""
    value, text = _as_number(label), str(label)
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
    return math.inf if math.isnan(value) else value, padded, text


def listing(labels: Collection[Hashable]) -> str:
    shown = ", ".join(repr(str(label)[:40]) for label in islice(labels, _MOST_LISTED))
    return shown if len(labels) <= _MOST_LISTED else f"{shown}, …"


def _as_number(label: Hashable) -> float:
    return float(str(label)) if re.fullmatch(r"[-+]?[0-9]+\.?[0-9]*", str(label)) else math.nan
