"""Which columns of a table are meant."""

import re
from collections.abc import Collection, Sequence

from nwplot.categories import columns_named
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.io.arrow import Array
from nwplot.io.rows import TextTable
from nwplot.io.table import Table
from nwplot.parse.cells import MISSING, quoted
from nwplot.parse.numbers import marks_that_read
from nwplot.progress import log

_INDEX_NAME = re.compile(r"|Unnamed: 0|\.\.\.1")


def find_column(table: Table, wanted: str) -> int:
    """The column of that name or, failing that, at that position from 1."""
    index = named(table, wanted)
    if index is not None:
        return index
    if re.fullmatch(r"\s*[0-9]{1,9}\s*", wanted) and 1 <= int(wanted) <= table.width:
        return int(wanted) - 1
    raise NwplotError(f"{table.name} has no column {quoted(wanted)}; {its_columns(table)}")


def named(table: Table, name: str) -> int | None:
    """The column of that name, on the main header line or else on another."""
    for names in table.headers if name.strip() else ():
        matches = columns_named(name.strip(), names)
        if len(matches) > 1:
            positions = " and ".join(str(index + 1) for index in matches[:5])
            raise NwplotError(
                f"{table.name} has a duplicated column name: {quoted(name)} is columns "
                f"{positions}; choose by position, as in {spelled('t', matches[1] + 1)}"
            )
        if matches:
            return matches[0]
    return None


def choose_columns(
    table: Table, x: Sequence[str], t: str | None, taken: Collection[int], predictors: int | None
) -> tuple[list[int], int]:
    """The predictors' and the target's columns; those not given are chosen outside `taken`."""
    xs = [find_column(table, name) for name in x]
    if len(set(xs)) < len(xs):
        raise OptionError("x", "names the same column twice")
    target = None if t is None else find_column(table, t)
    if xs and target is not None:
        return xs, target
    _check_first_row(table)
    taken = {*taken, *xs, *([] if target is None else [target])}
    usual_xs = xs or _usual_predictors(table, taken, predictors)
    usual_t = target if target is not None else _usual_target(table, taken)
    if usual_xs and usual_t is not None:
        return usual_xs, usual_t
    needed = (0 if xs else predictors or 1) + (target is None)
    free = usable(table, taken, needed)
    if len(free) != needed:
        raise _open_choice(table, [name for name, given in (("x", x), ("t", t)) if not given])
    if isinstance(table, TextTable):
        passed_over = {*range(table.width)} - {*free, *taken}
        table.taken_for_empty = [i for i in passed_over if table.names(i) and _is_empty(table, i)]
    if target is None:
        # Dates and an index are predictors, wherever they stand.
        target = max(free, key=lambda i: (table.kinds.get(i) != "date", i not in table.indexes, i))
    xs = xs or [index for index in free if index != target]
    x_names = ", ".join(quoted(table.column_name(index)) for index in xs)
    log.info("x is %s and t is %s", x_names, quoted(table.column_name(target)))
    return xs, target


def confirm_empty(table: Table, cells: dict[int, Array]) -> None:
    """Values further down leave the choice as open as it would be in a short file."""
    for index in table.taken_for_empty:
        if any(marks_that_read(cell.strip()) for cell in cells[index].unique().to_pylist()):
            raise _open_choice(table, ["x", "t"])


def _is_empty(table: Table, index: int) -> bool:
    return not set(table.first_cells(index)) - MISSING


def _open_choice(table: Table, options: Sequence[str]) -> NwplotError:
    listed = " and ".join(map(spelled, options))
    return NwplotError(f"choose the columns of {table.name} with {listed}; {its_columns(table)}")


def usable(table: Table, taken: Collection[int], needed: int) -> list[int]:
    """The columns of values. If they are too few, those with any content, to show what is wrong."""
    names = table.headers[0] if table.headers else ["no index"] * table.width
    indices = [index for index, name in enumerate(names) if name.startswith("__index_level_")]
    indices += [0] if _INDEX_NAME.fullmatch(names[0]) else []
    taken = {*taken, *(index for index in indices if table.kinds.get(index) != "date")}
    free = [index for index in range(table.width) if index not in taken]
    for candidates in (
        [index for index in free if index in table.kinds],
        [index for index in free if not _is_empty(table, index)],
    ):
        if len(candidates) >= needed:
            return candidates
    return [index for index in free if table.names(index)]


def its_columns(table: Table) -> str:
    if not table.headers:
        return f"it has no header, and its columns are numbered 1 to {table.width}"
    names = table.headers[0]
    shown = [f"{index} {quoted(name)}" for index, name in enumerate(names[:20], 1)]
    more = f" and {table.width - 20} more" if table.width > 20 else ""
    if table.width == 1 and re.search(r"\W", names[0]):
        more = f" (if that is several, name the separator with {spelled('sep')})"
    return f"its columns are {', '.join(shown)}{more}"


def _check_first_row(table: Table) -> None:
    first, *others = table.first_rows
    if table.headers or first != [str(number) for number in range(len(first))]:
        return
    if others and not any(cell.isdigit() for row in others for cell in row):
        raise NwplotError(
            f"{table.place(table.first_line)}: 0, 1 may be the column names that pandas writes, "
            f"or data; pass {spelled('x', '0')} {spelled('t', '1')} if they are names, "
            f"or {spelled('x', '1')} {spelled('t', '2')} if they are data"
        )


def _usual_predictors(table: Table, taken: Collection[int], predictors: int | None) -> list[int]:
    single = named(table, "x")
    if single is not None and single not in taken and predictors in (1, None):
        return [single]
    numbered: list[int] = []
    while (index := named(table, f"x{len(numbered) + 1}")) is not None:
        numbered.append(index)
    numbered = [index for index in numbered if index not in taken]
    # A surface holds further predictors fixed, but a curve cannot.
    enough = len(numbered) == 1 if predictors == 1 else len(numbered) >= (predictors or 1)
    return numbered if enough else []


def _usual_target(table: Table, taken: Collection[int]) -> int | None:
    found = (named(table, name) for name in ("t", "y"))
    free = (index for index in found if index is not None and index not in taken)
    return next((index for index in free if table.kinds.get(index) != "date"), None)
