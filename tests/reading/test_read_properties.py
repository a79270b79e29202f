"""Seeded tables in random dialects read back equal; damaged ones never crash or mislead."""

import csv
import gzip
import io
import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from samples_from_files import read_samples

from nwplot import NwplotError
from nwplot.io import records, rows, source

DATE_FORMATS = ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d %b %Y %X"]
ENCODINGS = {
    "utf-8": "é東",
    "utf-8-sig": "é",
    "utf-16": "東",
    "cp932": "東京都",
    "cp1252": "Zürich",
}
NOTES = ["ok", "", "a, b; c", 'say "hi"', "two\nlines", "1 2", "#5", "NA"]


def spell(value, rng, mark, grouping):
    if np.isnan(value):
        return rng.choice(["", "NA", "NaN", "null", "#N/A"])
    text = f"{value:,}" if grouping else repr(value)
    return text.translate({ord("."): mark, ord(","): grouping})


def random_file(seed):
    """The bytes of a table, and the complete rows that it holds."""
    rng = random.Random(seed)
    sep, mark = rng.choice(",;\t| "), rng.choice(".,")
    grouping = rng.choice(["", "", " ", "," if mark == "." else "."])
    encoding = rng.choice(list(ENCODINGS))
    date_format = rng.choice([None] * 4 + DATE_FORMATS)
    scale, digits = 10.0 ** rng.randint(-2, 7), rng.choice([0, 2, 3, 17])
    order = rng.sample(["x", "t", "g", "note"], 4)
    count = rng.choice([1, 3, 30, 200])
    settling = rng.randrange(count)  # one row leaves no doubt about the mark or the date order
    rows, expected = [], []
    for number in range(count):
        x, t = (round(rng.gauss(0, scale), digits) for _ in "xt")
        moment = datetime(1960, 1, 1) + timedelta(seconds=rng.randrange(2 * 10**9))
        if number == settling:
            t, moment = 0.5, moment.replace(day=25)
        elif rng.random() < 0.1:
            t = np.nan
        cells = {"x": spell(x, rng, mark, grouping), "t": spell(t, rng, mark, grouping)}
        if date_format:
            cells["x"] = moment.strftime(date_format)
            x = (moment - datetime(1970, 1, 1)) / timedelta(days=1)
        cells |= {"g": rng.choice(["007", "7", ENCODINGS[encoding]]), "note": rng.choice(NOTES)}
        rows += [[cells[name] for name in order]] + [[]] * (rng.random() < 0.03)
        if not np.isnan(t):
            expected.append((cells["g"], x, t))
    rows.insert(0, [rng.choice([name, name.upper()]) for name in order])
    if sep != " " and rng.random() < 0.3:
        rows = [row and [str(number or ""), *row, ""] for number, row in enumerate(rows)]
    if sep == " ":
        rows = [[cell or "NA" for cell in row] for row in rows]
    end = rng.choice(["\n", "\r\n", "\r"])
    text = io.StringIO(newline="")
    text.write(rng.choice(["", "", f"Results, 2024{end}{end}", f"# a;b{end}", f"sep={sep}{end}"]))
    for row in rows:
        # The writer quotes a cell with a line end only if that end is part of its own.
        quoting = csv.QUOTE_ALL if seed % 4 == 0 or NOTES[4] in row else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=sep, lineterminator=end, quoting=quoting).writerow(row)
    return text.getvalue().encode(encoding), sorted(expected)


def rows_of(path):
    groups = read_samples(path, group="g")
    return sorted((s.group, x, t) for s in groups for x, t in zip(s.x[:, 0], s.t, strict=True))


def damaged(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data) + 1)
        pieces = [b"", b'"', b",", b";", b".", b"\n", b"\r", b"\t", b" ", b"\n# ", rng.randbytes(1)]
        data[at : at + rng.choice([0, 1, 1, 20])] = rng.choice(pieces)
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data)


def outcome(path):
    try:
        return rows_of(path)
    except NwplotError as error:
        assert "\n" not in str(error)
        return None


@pytest.mark.usefixtures("either_way")
def test_any_dialect_reads_back_equal(save, seeds=range(150)):
    for seed in seeds:
        content, expected = random_file(seed)
        assert rows_of(save(gzip.compress(content) if seed % 5 == 0 else content)) == expected, seed


def test_damage_gives_a_clean_error_or_finite_rows(save, seeds=range(300)):
    results = [outcome(save(damaged(random_file(s)[0], random.Random(s)))) for s in seeds]
    assert np.isfinite([row[1:] for rows in filter(None, results) for row in rows]).all()
    assert 0.1 < results.count(None) / len(results) < 0.9


def test_ragged_records_are_split_as_the_csv_module_splits_them(seeds=range(300)):
    cells = ["1", "", " 2 ", 'a"b', '"c,d"', ' "e, f"', '"g\nh"', '"i ""j"""', '"k\n\n# l"', '""']
    for seed in seeds:
        rng = random.Random(seed)
        lines = (",".join(rng.choices(cells, k=rng.randrange(5))) + "\n" for _ in range(8))
        text, expected, line = "".join(lines), [], 7
        reader = csv.reader(io.StringIO(text), skipinitialspace=True)
        for fields in reader:
            expected.append((line, [field.strip() for field in fields]))
            line = 7 + reader.line_num
        found = records.loose_records(source.Block(7, text.encode()), ",")
        assert found == [record for record in expected if any(record[1])], seed


CELLS = [
    *(["1.200", "2.345"], ["1.200", "980"], ["1,200", "2,345"], ["1,200", "980"], ["1.200", "2.5"]),
    *(["1.200", "2,5"], ["7", "8", "NA"], ["1.5", "2.5", "-999"], ["5%", "6%", "7"], ["$1,200"]),
    *(["03/04/2020"], ["03/04/2020", "13/04/2020"], ["20240131", "12345678"], ["Yes", "No"]),
    *(["1.5", "Nan"], ["1.5", " 2.5", "+3"], ["24.03.01", "24.03.02"], ["NA", "2001-02"]),
]


def test_repeating_rows_never_changes_how_cells_are_read(save, monkeypatch, seeds=range(80)):
    """Each row in place and the table as a whole, past every size at which the reader turns."""

    def distinct_rows(lines):
        try:
            (sample,) = read_samples(save(sep.join("xtu") + "\n" + "".join(lines)))
        except NwplotError:
            return None
        return set(zip(sample.x[:, 0], sample.t, strict=True)), sample.x_scales

    monkeypatch.setattr(source, "BLOCK_BYTES", 500)
    for name, size in (("HEAD_LINES", 40), ("HEAD_BYTES", 1000), ("TAIL_BYTES", 200)):
        monkeypatch.setattr(rows, name, size)
    refusals = 0
    for seed in seeds:
        rng = random.Random(seed)
        sep, columns = rng.choice(",;\t"), rng.choices(CELLS, k=3)
        cells = [[column[min(row, len(column) - 1)] for column in columns] for row in range(3)]
        lines = [sep.join(f'"{c}"' if sep in c else c for c in row) + "\n" for row in cells]
        once = distinct_rows(lines)
        for repeated in (lines * 50, [line for line in lines for _ in range(50)]):
            assert distinct_rows(repeated) == once, seed
        refusals += once is None
    assert 0.1 < refusals / len(seeds) < 0.9


@pytest.mark.parametrize("last", ["980", "2.345"])
def test_a_large_file_is_judged_like_a_small_one(save, last):
    small, large = ("x,t,g\n" + "1,1.200,a\n" * count + f"2,{last},a\n" for count in (1, 200_000))
    assert (outcome(save(small)) is None) == (outcome(save(large)) is None) == (last == "980")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_fault_has_its_line_wherever_the_blocks_are_cut(save, monkeypatch, end):
    monkeypatch.setattr(rows, "TAIL_BYTES", 20)
    monkeypatch.setattr(rows, "HEAD_BYTES", 40)
    rng = random.Random(0)
    for _ in range(25):
        monkeypatch.setattr(source, "BLOCK_BYTES", rng.randrange(5, 90))
        body = rng.choices(["1.5,2,a", "", f'3,4,"b{end}c"', "# note", ",,"], [9, 1, 1, 1, 1], k=30)
        above = end.join(["", "x,t,c", *["1,2,a"] * 5, *body, ""])
        with pytest.raises(NwplotError, match=f"line {above.count(end) + 1}, column 't'"):
            read_samples(save(f"{above}5,oops,a{end}6,7,a"))
