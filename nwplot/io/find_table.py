"""Where the table lies among a file's lines.

The rows of data are found first: they are the lines with numbers or dates in the same columns.
Names come from the lines above them, and whatever follows the last one is a footer.
"""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from nwplot.categories import name_key
from nwplot.io.dialect import is_separator
from nwplot.io.records import BLANKS, REMARK, Record, delimited, loose_records
from nwplot.io.source import Block
from nwplot.io.survey import LIKELY_TOTAL, STATISTIC, Pattern, Row, Survey, is_summary, usual_width

_SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t]* *(?=\n)', re.IGNORECASE)
_YEAR = re.compile(r"(1[89]|20)\d\d|2100")
_UNIT = re.compile(
    r"[-–=:_+ ]*|[(\[<].*[)\]>]|[%$€£¥]|°.?|[Dd]eg ?[CF]?|pp[mb]|sec|min|h|days?|years?|USD|EUR|JPY"
    r"|[kcmµμn]?(m|g|s|V|A|W|N|J|Pa|Hz|L)(/\w+)?[²³]?|TS|RN|Avg|Smp|Tot|\d+[sdn]"
)


class Layout(NamedTuple):
    sep: str
    headers: list[Row]  # the main one comes first
    rows: list[Record]  # the first rows of data
    pattern: Pattern
    above: list[Record]  # what is left out above the data


def find_layout(head: Block, survey: Survey, sep: str | None) -> Layout:
    declared = _SEP_LINE.match(head.text)
    if declared and is_separator(declared[1].decode()):
        sep, head = sep or declared[1].decode(), Block(head.line, head.text[declared.end() :])
    # An earlier one wins a tie. An absent one stands for a single column.
    spaced = head.text + head.text.replace(b"\t", b"  ")
    present = [each for each in (*"\t;|,", *BLANKS) if each.encode() in spaced]
    if survey.least == 1 or not present:
        present.insert(0 if survey.dialect.decimal == "," else len(present), ";")
    return max((_layout(head, survey, each) for each in ([sep] if sep else present)), key=_merit)


def find_footer(tail: list[Record], layout: Layout) -> list[Record]:
    """The records after the last row of data."""
    pattern, rows = layout.pattern, list(dict(layout.rows + tail).values())
    end = len(tail)
    for _, row in reversed(tail):
        if pattern.is_full(row) and not is_summary(row, rows, LIKELY_TOTAL, STATISTIC):
            break
        end -= 1
    # Max alone may be a person, but not beside Min, or below an empty line.
    has_several = sum(is_summary(row, rows, STATISTIC) for _, row in tail[end:]) > 1
    for number, (line, row) in enumerate(tail[end:] if pattern.kinds else [], end):
        is_apart = number > 0 and line > tail[number - 1].line + 1
        also = (LIKELY_TOTAL, STATISTIC) if is_apart else (STATISTIC,) if has_several else ()
        if is_summary(row, rows, *also) or not pattern.is_data(row, is_apart):
            return tail[number:]
    return []


def _merit(layout: Layout) -> tuple[int, ...]:
    """The right separator gives columns of values, under a header, in rows of one length."""
    survey, kinds = layout.pattern.survey, layout.pattern.kinds
    rows = [fields for _, fields in layout.rows[:20]]
    usual = usual_width(rows)
    even = [row for row in rows if len(row) == usual]
    is_even, is_table = len(even) >= 0.8 * len(rows), bool(kinds) and usual >= survey.least
    is_named = any(
        not any(names[usual:]) and not any(any(row[len(names) :]) for row in even)
        for names in layout.headers[:1]
    )
    is_mark = layout.sep not in BLANKS  # blanks also occur within text, so they need more proof
    found = survey.sought.intersection(name_key(name) for row in layout.headers for name in row)
    return (
        is_table * max(sum(not name.isdigit() for name in found), 0 if survey.wanted else 1),
        is_table and is_mark and is_named and (is_even or layout.sep != "\t"),  # tabs may align
        is_table and is_even and (is_mark or is_named or len(kinds) == usual),
        min(len(kinds), survey.least),
        is_named and usual >= survey.least,
        is_even,
        sum(
            c.isdigit() for row in rows for cell in row if survey.kind(cell) != "text" for c in cell
        ),
    )


def _layout(head: Block, survey: Survey, sep: str) -> Layout:
    head = delimited(head, sep)
    records = loose_records(head, sep)
    # The last lines with values show what data look like here, whatever stands above them.
    later = filter(survey.count_values, (row for _, row in records[:-100:-1]))
    pattern = Pattern(survey, list(islice(later, 20)))
    named, start = _above_the_data(records, pattern) if pattern.kinds else (records[:1], 1)
    rows = [row for _, row in records[start:]]
    if len(rows) > 1 and is_summary(rows[0], rows):
        start, rows = start + 1, rows[1:]
    lines = head.text.splitlines(True)[: records[start].line - head.line + 1] if rows else [b""]
    # numpy.savetxt and many agencies put the names in a comment.
    remarks = [line.lstrip(b"#\t ") for line in lines if REMARK.match(line) and line.strip(b"#\n ")]
    in_remarks = loose_records(Block(1, b"".join(remarks[-3:])), sep)
    candidates = [
        row for _, row in in_remarks if len(row) == pattern.width and pattern.is_names(row)
    ]
    candidates += [_names(row, rows, sep, lines[-1]) for _, row in named]
    plain = candidates[len(candidates) - len(named) :]
    is_adjacent = bool(named) and named[-1] == records[start - 1]
    # A long list of properties that stops short of the data, as the ONS's, opens with the title.
    ordered = candidates[::-1] if len(named) > 4 and not is_adjacent else candidates
    lowest = plain[-1:] * is_adjacent
    headers = sorted(ordered, key=lambda row: _rank(row, pattern, row in plain, row in lowest))
    headers.reverse()
    width = len(headers[0]) if headers else pattern.width
    main = [record for record, row in zip(named, plain, strict=True) if row is headers[0]]
    above = [record for record in records[:start] if record not in main]
    headers += [row for _, row in above[:-6:-1] if headers]
    headers = [(row + [""] * width)[:width] for row in headers if not any(row[width:])]
    pattern = Pattern(survey, [row[:width] for row in rows], width)
    return Layout(sep, headers, records[start:], pattern, above)


def _above_the_data(records: list[Record], pattern: Pattern) -> tuple[list[Record], int]:
    """The lines of names, and the position of the first row of data."""
    rows, sought = [row for _, row in records], pattern.survey.sought
    # A line with two of the wanted names is a header, whatever numbers stand above it.
    wanted = (n for n, row in enumerate(rows[:-1][:200]) if len(sought & {*map(name_key, row)}) > 1)
    tops = (n for n in wanted if pattern.is_names(rows[n]) and any(map(pattern.is_full, rows[n:])))
    start = next(
        (n for n in range(next(tops, 0), len(rows)) if pattern.is_full(rows[n])), len(rows)
    )
    named = [n for n in range(start) if pattern.is_names(rows[n])]
    for n in reversed(range(named[-1] + 1 if named else 0, start)):
        is_apart = not named and start < len(rows) and records[n].line + 1 < records[start].line
        start = n if pattern.is_data(rows[n], is_apart) else start
    is_named = any(len(set(rows[n]) - {""}) >= pattern.width for n in named[-3:])
    # Words in place of a first date label a property of the columns, such as their latitude.
    while is_named and pattern.kinds.get(0) == "date" and _is_property(rows[start:], pattern):
        start += 1
    below = rows[start + 1 : start + 21]
    if below and _are_numbered(rows[start], below, pattern, is_named):
        named, start = [*named, start], start + 1
    return [records[n] for n in named], start


def _is_property(rows: list[Row], pattern: Pattern) -> bool:
    label = rows[0][0] if len(rows) > 1 else ""
    return (
        pattern.survey.kind(label) == "text" and label[0].isalpha() and not re.search(r"\d", label)
    )


def _are_numbered(row: Row, below: list[Row], pattern: Pattern, is_named: bool) -> bool:
    """Whether a first row of numbers is a header, such as `dose,10,20` or `land,1990,2000`."""
    cells = {index: row[index] for index in pattern.kinds if index < len(row) and row[index]}
    positions = [str(index + 1) for index in range(len(row))]
    if is_named and row == [f"({position})" for position in positions]:
        return True
    are_years = [bool(_YEAR.fullmatch(r[i])) for r in below for i in cells if i < len(r)]
    if is_named and (0 in pattern.kinds or not re.fullmatch(r"(?i)|1|years?|time", row[0])):
        is_of_years = len(cells) > 1 and all(map(_YEAR.fullmatch, cells.values()))
        return is_of_years and 0 not in pattern.kinds and not any(are_years)
    if set(map(name_key, cells.values())) & pattern.survey.sought.difference(positions):
        return True
    words = [cell for cell in cells.values() if pattern.survey.kind(cell) == "text"]
    numbers = [cell for cell in cells.values() if cell not in words]
    if not numbers or not all(re.fullmatch("[0-9]{1,8}", cell) for cell in numbers):
        return False
    if words:
        return not re.search(r"\d", "".join(words))
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    if steps and all(map(_YEAR.fullmatch, numbers)):
        is_ordered = min(steps) > 0 or max(steps) < 0
        return 4 * sum(are_years) < len(are_years) if is_ordered else not any(are_years)
    is_from_pandas = steps == {1} and numbers[0] == "0" and not row[0]
    return row == positions if is_named else is_from_pandas


def _names(names: Row, rows: list[Row], sep: str, first_line: bytes) -> Row:
    """A line of names without a mark that opens it, and with a place for row names."""
    if sep in BLANKS and len(names) == usual_width(rows[:20]) + 1 and names[0][-1:] in ":%#/":
        return names[1:]
    if rows and all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows):
        # R's write.table puts a name before each row, and nothing above those names.
        counts = any(all(row[0] == str(n) for n, row in enumerate(rows, k)) for k in (0, 1))
        # With commas, the extra field may well be half of a number with a decimal comma.
        if counts + first_line.startswith(b'"') > (1 if sep == "," else 0):
            return ["", *names]
    return [re.sub(r"^#(?=[^\W\d])", "", names[0]), *names[1:]]


def _rank(
    names: Row, pattern: Pattern, is_outside_comments: bool, is_next_to_data: bool
) -> tuple[int, ...]:
    """How well a line would serve as the main header. The lowest wins a tie."""
    keys = set(map(name_key, names)) - {""}
    words = [name for name in names if not _UNIT.fullmatch(name)]
    return (
        len(keys & pattern.survey.sought),
        3 * len(words) > len(keys),
        is_outside_comments,
        len(names) >= pattern.width and (is_next_to_data or not any(names[pattern.width :])),
        len(keys),
        sum(any(map(str.isalpha, key)) for key in keys),
    )
