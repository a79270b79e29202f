"""Where the table lies among a file's lines.

The rows of data are found first: they are the lines with numbers or dates in the same columns.
Names come from the lines above them, and whatever follows the last one is a footer.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, pairwise, zip_longest

from nwplot.errors import spelled
from nwplot.io.dialect import Dialect, is_separator
from nwplot.io.records import (
    REMARK,
    SPACES,
    WIDE_SPACES,
    Record,
    delimited,
    delimiter_of,
    lines_of,
    loose_records,
)
from nwplot.io.source import Block, LineError
from nwplot.io.table import name_key
from nwplot.limits import COLUMNS
from nwplot.parse.cells import MISSING
from nwplot.parse.date_formats import is_date
from nwplot.parse.numbers import marks_that_read

USUAL_NAMES = ("x", "x1", "t", "y")
_SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t]* *(?=\n)', re.IGNORECASE)
_YEAR = re.compile(r"(1[89]|20)\d\d|2100")
_UNIT = re.compile(
    r"[-–=:_+ ]*|[(\[<].*[)\]>]|[%$€£¥]|°.?|deg ?[CF]?|pp[mb]|sec|min|h|days?|years?|USD|EUR|JPY"
    r"|[kcmµμn]?(m|g|s|V|A|W|N|J|Pa|Hz|L)(/\w+)?[²³]?|TS|RN|Avg|Smp|Tot|\d+[sdn]"
)
_SUMMARY = re.compile(
    r"\W*((grand |sub)?totals?|totale|totaal|sum|summe|(ins)?gesamt|合計|総計|平均|mean|average"
    r"|avg|median|mittelwert|moyenne|minimum|maximum|std\.? ?dev|(?P<vague>min|max|sd|std|count|n))"
    r"\W*(\(.*\))?",
    re.IGNORECASE,
)


@dataclass
class Layout:
    sep: str
    headers: list[list[str]] = field(default_factory=list)  # the main one comes first
    rows: list[Record] = field(default_factory=list)  # the first rows of data
    width: int = 0
    kinds: dict[int, str] = field(default_factory=dict)
    above: list[Record] = field(default_factory=list)  # what is left out, but for the main header


class Survey:
    """Judges lines. The caller will look for the `wanted` names among `least` columns."""

    def __init__(self, dialect: Dialect, wanted: Collection[str], least: int) -> None:
        self.dialect, self.least = dialect, least
        self.wanted = set(map(name_key, wanted))
        self._sought = self.wanted or set(USUAL_NAMES)
        self._missing = MISSING | dialect.missing_tokens
        self.kind = cache(self._kind)

    def layout(self, head: Block, sep: str | None) -> Layout:
        declared = _SEP_LINE.match(head.text)
        if declared and is_separator(declared[1].decode(errors="replace")):
            sep, head = sep or declared[1].decode(), Block(head.line, head.text[declared.end() :])
        candidates = [sep] if sep else self._separators(head.text)
        return max((self._layout(head, sep) for sep in candidates), key=self._merit)

    def check_above(self, layout: Layout) -> None:
        """Rows of numbers above the header are more than a title."""
        tallies = [(line, Counter(map(self.kind, fields))) for line, fields in layout.above]
        rows = [line for line, n in tallies if n["number"] + n["date"] > max(n["text"], 1)]
        if len(rows) > 2:
            raise LineError(
                rows[0],
                f"there are rows of numbers here, above the table at line {layout.rows[0].line}; "
                f"give the first and the last line to read with {spelled('lines')}",
            )

    def footer(self, tail: list[Record], layout: Layout) -> list[Record]:
        """The records after the last row of data."""
        rows = _Rows(self, layout.kinds, layout.width)
        labels = Counter(cell for _, row in dict(layout.rows + tail).items() for cell in row)
        end = len(tail)
        while end and (not rows.is_full(tail[end - 1].fields) or _summary(tail[end - 1], labels)):
            end -= 1
        summaries = [label for record in tail[end:] if (label := _summary(record, labels))]
        has_totals = len(summaries) > 1 or any(not label["vague"] for label in summaries)
        for number, record in enumerate(tail[end:], end):
            is_apart = number > 0 and record.line > tail[number - 1].line + 1
            if not rows.is_data(record.fields, is_apart) or (
                has_totals and _summary(record, labels)
            ):
                return tail[number:] if layout.kinds else []
        return []

    def _kind(self, cell: str) -> str:
        if cell in self._missing:
            return ""
        if marks_that_read(cell):
            return "number"
        return "date" if is_date(cell, self.dialect.date_format) else "text"

    def _separators(self, text: bytes) -> list[str]:
        """An earlier one wins a tie. An absent one stands for a single column."""
        present = [sep for sep in "\t;|," if sep.encode() in text]
        if b"\t" in text or b" " in text:
            present += [SPACES, WIDE_SPACES] if b"\t" in text or b"  " in text else [SPACES]
        if self.least == 1 or not present:
            present.insert(0 if self.dialect.decimal == "," else len(present), ";")
        return present

    def _merit(self, layout: Layout) -> tuple[int, ...]:
        """The right separator gives columns of values, under a header, in rows of one length."""
        rows = [fields for _, fields in layout.rows[:20]]
        usual = _usual_width(rows)
        fits = bool(layout.headers) and _is_as_wide(layout.headers[0], rows, usual)
        is_even = sum(len(row) == usual for row in rows) >= 0.8 * len(rows)
        is_table = bool(layout.kinds) and usual >= self.least
        # Blanks also occur within text, so they need more to speak for them.
        is_mark = layout.sep not in (SPACES, WIDE_SPACES)
        values = "".join(cell for row in rows for cell in row if self.kind(cell) != "text")
        return (
            is_table and is_mark and fits and (is_even or layout.sep != "\t"),  # tabs may align
            is_table and is_even and (is_mark or fits or len(layout.kinds) == usual),
            min(len(layout.kinds), self.least),
            fits and usual >= self.least,
            is_even,
            sum(map(str.isdigit, values)),
        )

    def _layout(self, head: Block, sep: str) -> Layout:
        head = delimited(head, sep)
        records = loose_records(head, delimiter_of(sep))
        # The last lines with values show what data look like here, whatever stands above them.
        later = (fields for _, fields in records[:-100:-1] if self._has_values(fields))
        examples = list(islice(later, 20))
        rows = _Rows(self, self.kinds(examples), _usual_width(examples))
        names, start = self._header(records, rows) if rows.kinds else (records[:1], 1)
        labels = Counter(cell for record in records for cell in record.fields[:3])
        if len(records) > start + 1 and (label := _summary(records[start], labels)):
            start += not label["vague"]
        above, data = records[:start], records[start:]
        remarks = _remarks(head, data[0].line if data else 0, sep)
        lines = [self._names(fields, rows, sep, head, data) for _, fields in remarks + names]
        ranked = sorted(
            (
                (self._rank(fields, rows, record in names), record, fields)
                for record, fields in zip(remarks + names, lines, strict=True)
                if record in names or (len(fields) == rows.width and rows.is_names(fields))
            ),
            reverse=True,
        )
        width = len(ranked[0][2]) if ranked and any(ranked[0][2]) else rows.width
        headers = [fields for *_, fields in ranked]
        headers += [fields for _, fields in above[::-1][:5] if fields not in headers and headers]
        headers = [(row + [""] * width)[:width] for row in headers if not any(row[width:])]
        kinds = self.kinds([fields[:width] for _, fields in data])
        left_out = [record for record in above if not ranked or record != ranked[0][1]]
        return Layout(sep, headers, data, width, kinds, left_out)

    def _has_values(self, row: list[str]) -> bool:
        return any(self.kind(cell) in ("number", "date") for cell in row)

    def kinds(self, rows: list[list[str]]) -> dict[int, str]:
        """The columns that hold mostly numbers or mostly dates."""
        kinds = {}
        for index, column in enumerate(islice(zip_longest(*rows, fillvalue=""), COLUMNS.most)):
            cells = [cell for cell in column if cell not in self._missing]
            tally = Counter(map(self.kind, cells[:: len(cells) // 20 + 1]))
            kind = max(("number", "date"), key=tally.__getitem__)
            if 5 * tally[kind] > 2 * tally.total():
                kinds[index] = kind
        return kinds

    def _header(self, records: list[Record], rows: "_Rows") -> tuple[list[Record], int]:
        """The lines of names, and the position of the first row of data."""
        full = [n for n, (_, fields) in enumerate(records[:200]) if rows.is_full(fields)]
        # A line with two of the wanted names is a header, whatever numbers stand above it.
        sought = (n for n, (_, row) in enumerate(records[:200]) if self._count_sought(row) > 1)
        top = next((n for n in sought if full and n < full[-1] and rows.is_names(records[n][1])), 0)
        first = next((n for n in range(top, len(records)) if rows.is_full(records[n].fields)), top)
        named = [n for n in range(first) if rows.is_names(records[n].fields)]
        start = first
        for n in reversed(range(named[-1] + 1 if named else 0, first)):
            is_apart = not named and records[n].line + 1 < records[start].line
            start = n if rows.is_data(records[n].fields, is_apart) else start
        names = [records[n] for n in named]
        is_named = any(len(set(fields) - {""}) >= rows.width for _, fields in names[-3:])
        below = [fields for _, fields in records[start + 1 : start + 21]]
        if not is_named and below and self._are_numbered(records[start].fields, below, rows):
            return [*names, records[start]], start + 1
        return names, start

    def _are_numbered(self, row: list[str], below: list[list[str]], rows: "_Rows") -> bool:
        """Whether a first row of numbers is a header, such as `dose,10,20` or `land,1990,2000`."""
        cells = {index: row[index] for index in rows.kinds if index < len(row) and row[index]}
        positions = {str(index + 1) for index in range(len(row))}
        if set(map(name_key, cells.values())) & self._sought - positions:
            return True
        words = [cell for cell in cells.values() if self.kind(cell) == "text"]
        numbered = {index: cell for index, cell in cells.items() if cell not in words}
        if not numbered or not all(re.fullmatch("[0-9]{1,8}", cell) for cell in numbered.values()):
            return False
        if words:
            return not re.search(r"\d", "".join(words))
        numbers = list(map(int, numbered.values()))
        steps = {b - a for a, b in pairwise(numbers)}
        if all(map(_YEAR.fullmatch, numbered.values())):
            under = [other[index] for other in below for index in numbered if index < len(other)]
            is_ordered = bool(steps) and (min(steps) > 0 or max(steps) < 0)
            return is_ordered and 4 * sum(bool(_YEAR.fullmatch(c)) for c in under) < len(under)
        # pandas numbers the columns that have no names from 0.
        return steps == {1} and numbers[0] == 0 and not row[0]

    def _names(
        self, fields: list[str], rows: "_Rows", sep: str, head: Block, data: list[Record]
    ) -> list[str]:
        """A line of names without a mark that opens it, and with a place for row names."""
        if (
            sep in (SPACES, WIDE_SPACES)
            and len(fields) == rows.width + 1
            and fields[0][-1:] in ":%#/"
        ):
            return fields[1:]
        if data and all(len(row) == len(fields) + 1 for _, row in data) and data[0].fields[-1]:
            # R's write.table puts a name before each row, and nothing above those names.
            labels = [row[0] for _, row in data]
            counts = any(labels == [str(first + n) for n in range(len(data))] for first in (0, 1))
            is_quoted = head.text.split(b"\n")[data[0].line - head.line].startswith(b'"')
            # With commas, the extra field may well be half of a number with a decimal comma.
            if (counts and is_quoted) if sep == "," else (counts or is_quoted):
                return ["", *fields]
        return [re.sub(r"^#(?=[^\W\d])", "", fields[0]), *fields[1:]]

    def _count_sought(self, row: list[str]) -> int:
        return len(self._sought.intersection(name_key(c) for c in row if self.kind(c) == "text"))

    def _rank(self, names: list[str], rows: "_Rows", is_plain: bool) -> tuple[int, ...]:
        keys = set(map(name_key, names)) - {""}
        return (
            len(keys & self._sought),
            not all(map(_UNIT.fullmatch, names)),
            is_plain,
            len(names) >= rows.width and not any(names[rows.width :]),
            len(keys),
            sum(any(map(str.isalpha, key)) for key in keys),
        )


@dataclass(frozen=True)
class _Rows:
    """Compares a line with the rows of data, in the columns where those hold values."""

    survey: Survey
    kinds: dict[int, str]
    width: int

    def is_full(self, row: list[str]) -> bool:
        values, others = self._tally(row)
        return values >= min(2, len(self.kinds)) and values > others and not any(row[self.width :])

    def is_data(self, row: list[str], is_apart: bool = False) -> bool:
        """A row with gaps or bad cells counts too, less readily if an empty line sets it apart."""
        values, others = self._tally(row)
        if not others:
            return any(row[index] for index in self.kinds if index < len(row))
        first = min(self.kinds)
        is_led_by_value = first < len(row) and self.survey.kind(row[first]) == self.kinds[first]
        if is_apart:
            return is_led_by_value and len(row) == self.width
        return is_led_by_value or values >= others

    def is_names(self, row: list[str]) -> bool:
        """A title has one cell, in the first column."""
        is_title = not any(row[1:]) and self.width > 1
        return self._tally(row)[1] > 0 and not is_title and not self.is_data(row)

    def _tally(self, row: list[str]) -> tuple[int, int]:
        """How many cells are of their column's kind, and how many are of another."""
        pairs = [(self.survey.kind(row[i]), kind) for i, kind in self.kinds.items() if i < len(row)]
        values = sum(own == kind for own, kind in pairs)
        return values, sum(bool(own) for own, _ in pairs) - values


def _remarks(head: Block, before: int, sep: str) -> list[Record]:
    """The last comments above the data. numpy.savetxt and many agencies put the names there."""
    lines = enumerate(lines_of(head.text)[: max(before - head.line, 0)], head.line)
    texts = [(number, line.lstrip("#\t ")) for number, line in lines if REMARK.match(line)]
    blocks = [Block(number, text.encode()) for number, text in texts if text.strip()][-3:]
    return [record for block in blocks for record in loose_records(block, delimiter_of(sep))]


def _summary(record: Record, labels: Counter[str]) -> re.Match[str] | None:
    """The label of a row that sums up the others. A label that recurs is a category."""
    cells = [cell for cell in record.fields[:3] if cell][:1]
    return next((_SUMMARY.fullmatch(cell) for cell in cells if labels[cell] <= 1), None)


def _usual_width(rows: Sequence[list[str]]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0,))[0]


def _is_as_wide(names: list[str], rows: list[list[str]], width: int) -> bool:
    """Whether the header is as wide as the rows, give or take trailing separators."""
    beyond = [names[width:], *(row[len(names) :] for row in rows if len(row) == width)]
    return not any(map(any, beyond))
