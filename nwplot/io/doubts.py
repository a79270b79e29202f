"""What only a whole column, or all the columns in use, can show."""

import re
from collections.abc import Sequence

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import spelled
from nwplot.io.column_readers import Numbers
from nwplot.io.dialect import Dialect
from nwplot.io.table import Table
from nwplot.parse.cells import CellError
from nwplot.parse.numbers import MARKS, marks_that_read, value_of

_CONTINENTAL = re.compile(r"€|^\d\d?\. ?\d\d?\. ?\d\d")
_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 11) for part in range(5)]
_HUGE = 1e19  # fill values such as 1e20, 9.9e37 and the ends of single precision lie beyond
_SIGNED = [*_NINES, 8888, 7777, 6999, 2**15 - 1, 2**31 - 1, 1e20, 1e30]
_OTHERS = [-9.9, -9.99, -9.999, -888, -777, -999.25, -(2**15), 2**16 - 1, -(2**31), 2**32 - 1]
_FILLS = [9.96921e36, -3.4028235e38]  # known without far smaller values beside them
_CODES = np.r_[_SIGNED, np.negative(_SIGNED), _OTHERS, _FILLS]


def settle_marks(columns: Sequence[Numbers], table: Table) -> None:
    """Give a mark to each column like 1,234, or leave it open to be refused.

    The separator sets the mark: a comma between semicolons, a point elsewhere. Only a column in use
    can prove it to be the other. Anything else can only cast doubt.
    """
    doubts = [(column, doubt[1]) for column in columns if (doubt := column.readings.doubt())]
    if not doubts:
        return
    proven = {m for each in columns if len(each.readings.open) == 1 for m in each.readings.open}
    usual = "," if table.sep == ";" else "."
    firsts = [cell for index in range(table.width) for cell in table.first_cells(index)[:1]]
    firsts += table.headers[0] if table.headers else []
    is_foreign = {*MARKS} - {usual} in map(marks_that_read, firsts)
    is_foreign |= usual == "." and any(map(_CONTINENTAL.search, firsts))
    # Between commas, 1,234 needs quotes, which is how thousands are written there.
    has_thousands = any("," in cell and column.suggests_thousands() for column, cell in doubts)
    if table.sep == "," and has_thousands and not is_foreign:
        proven = proven or {"."}
    for column, cell in doubts:
        own = "," if "," in cell else "."
        if proven == {own} or (proven == {usual} and not table.is_sheet):
            (column.mark,) = proven
        elif own == usual and not (proven or is_foreign or column.suggests_thousands()):
            column.mark = usual


def without_codes(values: Floats, dialect: Dialect) -> Floats:
    """Empty the numbers given as missing, and refuse a customary code that was not."""
    for token in dialect.missing_tokens:
        if marks := marks_that_read(token):
            code = value_of(token, dialect.decimal if dialect.decimal in marks else max(marks))
            values[np.isin(values, _as_stored(np.array([code])))] = np.nan
    if "none" in dialect.missing_tokens or np.isnan(values).all():
        return values
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    codes = _as_stored(_CODES)
    for end in ends[np.abs(ends) >= _HUGE]:
        smaller = np.abs(values[np.abs(values) < abs(end) / 2])
        if len(smaller) and smaller.max() < 1e-12 * abs(end):
            codes = np.append(codes, end)
    if not np.isin(ends, codes).any():
        return values
    distinct = np.unique(values[~np.isnan(values)])
    rest = distinct[~np.isin(distinct, codes)]
    rest = rest if len(rest) else np.abs(ends[1:])
    for code in ends[np.isin(ends, codes)]:
        gap = max(rest[0] - code, code - rest[-1])
        if code < 0 <= rest[0] or gap > max((rest[-1] - rest[0]) / 2, abs(code) / 4):
            usual = _CODES[np.abs(_CODES - code).argmin()]
            text = str(code) if abs(code) >= _HUGE else f"{usual:.15g}"
            raise CellError(
                int((values == code).argmax()),
                f"{text} looks like a code for a missing value, apart from the other values: "
                f"pass {spelled('missing', text)} to drop its "
                f"rows, or {spelled('missing', 'none')} to keep it",
            )
    return values


def is_sum_of_others(values: Floats, row: int, tolerance: float, fewest: int = 4) -> bool:
    """Among very few rows, or with signs that cancel, that happens by chance."""
    value = float(values[row])
    if not value >= np.fmax.reduce(values):
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        is_sum = abs(np.nansum(values) - 2 * value) < tolerance * value
    return bool(is_sum and len(np.unique(values[values > 0])) > fewest)


def inner_total(columns: Sequence[Floats]) -> int | None:
    """A row that in every column adds up the rows above it, or a first row those just below."""
    if len(columns) < 2:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        running = np.nancumsum(columns[0])
        below = np.flatnonzero(np.abs(running - 2 * columns[0]) < 1e-9 * columns[0])
        above = np.flatnonzero(np.abs(running - 2 * columns[0][0]) < 1e-9 * columns[0][0])
    for row, last in [*((n, n) for n in below[:9]), *((0, n) for n in above[:9])]:
        parts = np.array([values[: last + 1] for values in columns])
        if all(is_sum_of_others(values, row, 1e-9, fewest=3) for values in parts):
            # Where t is a multiple of x, as in a price list, one chance sum makes two.
            shares = parts / parts[:, row, None]
            if not np.allclose(shares, shares[0]):
                return int(row)
    return None


def _as_stored(codes: Floats) -> Floats:
    """A code may have passed through single precision, unless that made it a round number."""
    single = codes.clip(-3.4028235e38, 3.4028235e38).astype(np.float32)
    return np.append(codes, single[(single % 1 != 0) | (np.abs(single) > _HUGE)])
