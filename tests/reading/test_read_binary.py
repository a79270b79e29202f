"""Parquet files and workbooks."""

import io
import random
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from samples_from_files import read_samples

from nwplot import NwplotError
from nwplot.io import parquet as parquet_reader
from nwplot.io import workbook as workbook_reader
from nwplot.limits import Limit
from nwplot.scales import DurationScale

TABLE = [["a", "b"], [1, 1.234], [2, 987], [3, None], [4, 0.1 + 0.2]]


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), stream := io.BytesIO(), row_group_size=1000)
    return stream.getvalue()


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def edited(workbook, old, new):
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as source,
        zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return stream.getvalue()


@pytest.fixture
def read(save):
    return lambda content, **options: read_samples(save(content), **options)[0]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (pa.array([1.234, None, 987]), [1.234, 987]),
        (pa.array([1.5, float("nan"), 2], pa.float32()), [1.5, 2]),
        (pa.array([2**60 + 1, None, 3]), [2.0**60, 3]),
        (pa.array([Decimal("1.234"), None, Decimal("987.000")]), [1.234, 987]),
        (pa.array(["1,5", "NA", "2"], pa.large_string()), [1.5, 2]),
        (pa.array(["1.5", None, "2"]).dictionary_encode(), [1.5, 2]),
        (pa.array([date(1970, 1, 3), None, date(1969, 12, 31)]), [2, -1]),
        (pa.array([19700103, None, 19691231]), [2, -1]),
        (pa.array([time(6), None, time(18)]), [0.25, 0.75]),
        (pa.array([timedelta(hours=6), None, timedelta(days=2)]), [0.25, 2]),
        *(
            (pa.array([datetime(1970, 1, 2, 6), None, datetime(1970, 1, 3)], kind), [1.25, 2])
            for kind in map(pa.timestamp, ("ms", "us", "ns"))
        ),
    ],
    ids=lambda column: str(getattr(column, "type", "")),
)
def test_parquet_types(read, column, values):
    sample = read(as_parquet(x=column, t=[5, 6, 7], unused=[[1], [], None]))
    assert (sample.x[:, 0].tolist(), sample.t.tolist()) == (values, [5, 7])
    assert isinstance(sample.x_scales[0], DurationScale) == pa.types.is_duration(column.type)


def test_parquet_keeps_zones_labels_and_outcomes(save):
    zone = ZoneInfo("Asia/Tokyo")
    when = [datetime(1970, 1, 2, 9, tzinfo=zone)] * 4
    content = as_parquet(x=when, t=[True, False] * 2, g=[7, 7, 10, 10], __index_level_0__=range(4))
    first, second = read_samples(save(content), group="g")
    assert (first.group, second.group, first.t.tolist()) == ("7", "10", [1, 0])
    assert (first.x[0, 0], first.x_scales[0].zone) == (1, zone)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"t": [1.0] * 70_000 + [float("inf")]}, {}, "row 70001, column 't'.*infinite"),
        ({"t": pa.array([1, -99.99, 2], pa.float32())}, {}, "row 2.*--missing -99.99 "),
        ({"t": ["1", "one"]}, {}, "row 2, column 't': 'one' is not a number"),
        ({"t": [[1], [2]]}, {}, "'t' is nested"),
        ({"t": [b"\xff", b"\xfe"]}, {}, "'t' is nested, binary"),
        ({"t": [datetime(2024, 1, 1)]}, {"t": "t"}, "can be x but not t"),
        ({"t": []}, {}, "no rows"),
        ({"t": [1]}, {"lines": (1, 2)}, "--lines has no effect on a Parquet file"),
    ],
)
def test_parquet_refusals(read, columns, options, message):
    with pytest.raises(NwplotError, match=message):
        read(as_parquet(x=range(len(columns["t"])), **columns), **options)


def test_a_code_in_single_precision_can_be_named(read):
    content = as_parquet(x=[1, 2, 3], t=pa.array([1, -99.99, 2], pa.float32()))
    assert read(content, missing=["-99.99"]).t.tolist() == [1, 2]


def test_parquet_that_would_unpack_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(parquet_reader, "INPUT_BYTES", Limit(1 << 20, "1 MiB"))
    with pytest.raises(NwplotError, match="limit of 1 MiB"):
        read(as_parquet(x=[1] * 50_000, t=[2] * 50_000))


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_sheet_s_numbers_are_never_in_doubt(read, decimal):
    sample = read(as_workbook(data=TABLE[:3]), decimal=decimal)
    assert (sample.t_name, sample.t.tolist()) == ("b", [1.234, 987])


def test_a_sheet_is_read_like_csv(read):
    rows = [[], [None, "Report"], [], [None, "day", "air\ntemp", "note"]]
    rows += [[None, datetime(1970, 1, 2, 6), "1,200.5", '"'], [None, date(1970, 1, 3), 2, '"']]
    rows += [[None, "Total", 1202.5], [], ["Source: me"]]
    sample = read(as_workbook(data=rows), x=["2"], t="air temp")
    assert (sample.x[:, 0].tolist(), sample.t.tolist()) == ([1.25, 2], [1200.5, 2])
    rows[5][2] = "two"
    with pytest.raises(NwplotError, match="sheet 'data', line 6, column 'air temp'"):
        read(as_workbook(data=rows))


def test_the_first_sheet_with_a_table_is_the_default(read):
    other = [["c", "d"], [5, 6], [7, 8], [9, 10], [11, 12], [13, 14]]
    cover = [["About"], ["Version", 2], ["Year", 2024]]
    content = as_workbook(cover=cover, empty=[], hidden=other, first=TABLE, second=other)
    assert read(content).t_name == "b"
    assert read(content, sheet="SECOND").t_name == read(content, x=["c"], t="d").t_name == "d"
    assert read(content, sheet="first", lines=(1, 2)).t.tolist() == [1.234]
    with pytest.raises(NwplotError, match=r"--sheet must name.*'cover', 'empty'"):
        read(content, sheet="third")
    with pytest.raises(NwplotError, match="--sheet has no effect on a text file"):
        read("x,t\n1,2\n", sheet="first")


def test_oversized_workbooks_are_refused_unread(read, monkeypatch):
    without_addresses = b'<row r="1048576">' + b"<c><v>1</v></c>" * 30 + b"</row></sheetData>"
    for far in [(rb'r="B5"', b'r="XFD1048576"'), (rb"</sheetData>", without_addresses)]:
        with pytest.raises(NwplotError, match="20 million cells"):
            read(edited(as_workbook(data=TABLE), *far))
    monkeypatch.setattr(workbook_reader, "WORKBOOK_BYTES", Limit(1 << 20, "1 MiB"))
    with pytest.raises(NwplotError, match="limit of 1 MiB"):
        read(edited(as_workbook(data=TABLE), rb"<sheetData>", b"<sheetData>" + b" " * 2**20))


@pytest.mark.parametrize(
    "content",
    [as_workbook(data=TABLE), as_parquet(a=[1, 2, 4], b=[1.234, 987, 0.3], c=list("abc"))],
    ids=["xlsx", "Parquet"],
)
def test_damage_gives_a_clean_error(read, content):
    with pytest.raises(NwplotError, match="damaged or incomplete"):
        read(content[:-30])
    rng, refusals = random.Random(0), 0
    for _ in range(150):
        at = rng.randrange(4, len(content))
        try:
            read(content[:at] + rng.randbytes(2) + content[at + 2 :])
        except NwplotError as error:
            refusals += 1
            assert "\n" not in str(error)
    assert refusals > 20


def test_both_come_through_a_pipe_without_pandas():
    script = (
        "import sys; from nwplot.io.read import Dialect, read_columns;"
        "print(read_columns('-', Dialect(), group='g').x[0].values[0], 'pandas' in sys.modules)"
    )
    day = datetime(1970, 1, 3)
    for content in (
        as_parquet(a=[day], b=[1], g=["u"]),
        as_workbook(s=[["a", "b", "g"], [day, 1, "u"]]),
    ):
        done = subprocess.run([sys.executable, "-c", script], input=content, capture_output=True)
        assert done.stdout.split() == [b"2.0", b"False"], done.stderr


@pytest.mark.parametrize(
    "content",
    [as_workbook(s=[["x", "t"], [1.5, "3,301"]]), as_parquet(x=[1.5], t=["3,301"])],
    ids=["xlsx", "Parquet"],
)
def test_typed_numbers_say_nothing_of_the_mark_in_text(read, content):
    with pytest.raises(NwplotError, match="'3,301' is ambiguous"):
        read(content)
    assert read(content, decimal=",").t[0] == 3.301


def test_an_index_that_pandas_stores_by_its_ends_is_a_column(save):
    years = pd.RangeIndex(1900, 141_900, 2, name="year")  # more than one batch
    frame = pd.DataFrame({"flow": range(len(years))}, years)
    [sample] = read_samples(save(frame.to_parquet()), x=["year"], t="flow")
    assert (sample.x[:, 0] == 1900 + 2 * sample.t).all()
    assert len(sample) == len(years)


@pytest.mark.parametrize("text", ['[{"x": 1, "t": 2}]', '[\n  {"x": 1}\n]', '{"x":1}\n{"x":2}\n'])
def test_json_is_refused_by_name(read, text):
    with pytest.raises(NwplotError, match="is JSON"):
        read(text)


@pytest.mark.parametrize("freq", ["Y", "Q", "M", "D", "h"])
def test_periods_of_pandas_are_their_first_moments(read, freq):
    periods = pd.period_range("1969-01-01", periods=30, freq=freq).insert(30, pd.NaT)
    sample = read(pd.DataFrame({"v": 1.5, "p": periods}).to_parquet())
    days = (periods[:30].to_timestamp() - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert sample.x[:, 0].tolist() == days.tolist()


def test_fiscal_periods_and_totals_in_parquet_are_refused(read):
    with pytest.raises(NwplotError, match="to_timestamp"):
        read(
            pd.DataFrame(
                {"p": pd.period_range("2020", periods=3, freq="Q-MAR"), "v": 1}
            ).to_parquet()
        )
    with pytest.raises(NwplotError, match=r"row 5.*total"):
        read(as_parquet(a=[1, 2, 4, 5, 12], b=[3, 1, 2, 9, 15]))


@pytest.mark.parametrize("years", [range(2000, 2003), [2000, 2001, 2005]])
def test_a_named_index_is_the_predictor(read, years):
    sample = read(pd.DataFrame({"v": [3, 1, 2]}, pd.Index(years, name="year")).to_parquet())
    assert (sample.x[:, 0].tolist(), sample.t.tolist()) == (list(years), [3, 1, 2])
