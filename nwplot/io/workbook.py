"""A sheet of an .xlsx workbook, as the text of a CSV file with a line for each row."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook
from python_calamine import SheetTypeEnum as Type
from python_calamine import SheetVisibleEnum as Visibility

from nwplot.categories import name_key
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.io.rows import TextTable
from nwplot.io.source import Source, whole_lines
from nwplot.io.survey import Survey
from nwplot.limits import SHEET_CELLS, WORKBOOK_BYTES
from nwplot.parse.cells import quoted
from nwplot.parse.numbers import marks_that_read
from nwplot.progress import log

# The address of a cell that has content.
_ADDRESS = re.compile(rb"""c(?: [^<>]*?)? r=["']([A-Z]+)(\d{1,9})["'][^<>/]*>""")
_NO_ADDRESS = re.compile(rb"<(?:\w+:)?c(?: (?!r=)[^<> ]+)*>")
_ROW = re.compile(rb"""row r=["'](\d{1,18})""")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError)


def open_sheet(source: Source, survey: Survey) -> TextTable:
    """The sheet asked for, else the first with a table, else the longest."""
    stream, wanted = source.seekable(), survey.dialect.sheet
    try:
        _check_size(stream, source.name)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == Type.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == Visibility.Visible]
        if wanted is not None:
            names = [
                sheet.name for sheet in sheets if name_key(sheet.name) == name_key(str(wanted))
            ]
        tables = []
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            blocks = whole_lines(_text(sheet, survey.dialect.decimal))
            tables.append(TextTable(f"{source.name}, sheet {quoted(name)}", blocks, survey, "\t"))
            if _is_sought(tables[-1], survey):
                tables = tables[-1:]
                break
    except (CalamineError, *_ZIP_ERRORS) as error:
        cause = quoted(str(error))
        raise NwplotError(f"{source.name} is a damaged or incomplete workbook: {cause}") from error
    if not tables:
        listed = ", ".join(quoted(sheet.name) for sheet in sheets[:20])
        raise OptionError("sheet", f"must name a sheet of {source.name}: {listed}")
    table = max(tables, key=lambda table: len(table.first_rows))
    table.is_sheet = True
    if wanted is None and len(names) > 1:
        log.info("reading %s; choose another with %s", table.name, spelled("sheet"))
    return table


def _is_sought(table: TextTable, survey: Survey) -> bool:
    asked = {name for name in survey.wanted if not name.isdigit()}
    if asked:
        return asked <= {name_key(name) for header in table.headers for name in header}
    return len(table.first_rows) > 1 and len(table.kinds) >= survey.least


def _check_size(stream: IO[bytes], name: str) -> None:
    """A sheet is held as a full rectangle, so two far cells could take all the memory."""
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise NwplotError(
                f"{name} is a zip file but no .xlsx workbook; unpack it, or save it as CSV"
            )
        WORKBOOK_BYTES.check(sum(member.file_size for member in archive.infolist()), name)
        for member in archive.infolist():
            rows = columns = 0
            with archive.open(member) as part:  # reading it to its end also proves its size
                while chunk := part.read(1 << 20) + part.readline(1 << 10):
                    if addresses := _ADDRESS.findall(chunk):
                        letters, numbers = zip(*addresses, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        columns = max(columns, *map(_column_number, set(letters)))
                    if _NO_ADDRESS.search(chunk):  # such a cell follows the one before it
                        counts = [len(_NO_ADDRESS.findall(row)) for row in chunk.split(b"row>")]
                        rows = max([rows + len(counts), *map(int, _ROW.findall(chunk))])
                        columns = max(columns, *counts)
                    SHEET_CELLS.check(rows * columns, f"a sheet of {name}")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(letters[:9][::-1]))


def _text(sheet: CalamineSheet, decimal: str | None) -> Iterator[bytes]:
    def spell(cell: object) -> object:
        if isinstance(cell, float):
            text = repr(cell).removesuffix(".0")
            # A fourth decimal shows that 1.234 is not a thousand.
            text += "0" * bool(text[-4:-3] == "." and "," in marks_that_read(text))
            return text.replace(".", decimal or ".")
        if isinstance(cell, timedelta):
            return spell(cell / timedelta(days=1))
        return " ".join(cell.splitlines()) if isinstance(cell, str) else cell

    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # so that positions are the sheet's own
    rows = sheet.iter_rows()
    while batch := list(islice(rows, 1 + 50_000 // sheet.width)):
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerows([*margin, *map(spell, row)] for row in batch)
        yield text.getvalue().encode(errors="replace")
