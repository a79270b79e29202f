"""Spellings of dates and times."""

import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

from nwplot import NwplotError
from nwplot.parse.dates import parse_date, parse_dates


def days(*fields):
    return (datetime(*fields) - datetime(1970, 1, 1)) / timedelta(days=1)


def table(*cells):
    return "when,t\n" + "".join(f'"{cell}",1.5\n' for cell in cells)


SPELLINGS = {
    (2024, 1, 31): [
        *("2024-01-31", "2024/1/31", "2024.01.31", "20240131", "2024年1月31日", "２０２４/1/31"),
        *("31/01/2024", "1/31/2024", "01-31-2024", "31.1.2024", "31. 1. 2024"),
        *("1/31/24", "31 Jan 2024", "31-Jan-24", "31JAN2024", "January 31, 2024", "2024-Jan-31"),
        "Wednesday, January 31, 2024",
    ],
    (2024, 5, 1): ["2024-05", "5/2024", "May 2024", "2024年5月", "01.05.2024"],
    (2020, 1, 1): ["2020Q1", "2020-Q1", "Q1 2020"],
    (2020, 10, 1): ["2020q4", "2020 Q4", "Q4/2020"],
    (2024, 1, 31, 14, 5): [
        *("2024-01-31T14:05", "2024-01-31 14:05:00", "2024-01-31T14:05:00Z", "31.01.2024, 14:05"),
        *("2024-01-31T23:05+09:00", "2024-01-31 09:05:00 -0500", "2024-01-31 14:05:00 UTC"),
        *("1/31/2024 2:05 PM", "31/01/2024 15:05+01:00", "Wed, 31 Jan 2024 14:05:00 GMT"),
        *("2024-01-31 15:05:00+01", "2024-01-31 14:05:00.000000000"),
    ],
    (2024, 1, 31, 0, 0, 1, 250000): ["2024-01-31 00:00:01.25", "31.01.2024 0:00:01,250"],
    (1970, 1, 1, 14, 5): ["14:05", "14:05:00", "2:05 pm"],
    (1500, 2, 28): ["1500-02-28", "28 Feb 1500"],
}


@pytest.mark.parametrize(
    ("cell", "moment"), [(cell, moment) for moment, cells in SPELLINGS.items() for cell in cells]
)
def test_spellings(read, cell, moment):
    sample = read(table(cell, "NA", cell))
    assert sample.x_scales[0].is_calendar
    assert sample.x[:, 0].tolist() == [days(*moment)] * 2
    assert parse_date(cell) == days(*moment)


def test_spellings_may_vary_down_a_column(read):
    sample = read(table(*["1/9/2024"] * 300, "12/31/2024 6:00", "2024-02-29T01:02:03.5"))
    expected = [days(2024, 1, 9), days(2024, 12, 31, 6), days(2024, 2, 29, 1, 2, 3, 500000)]
    assert sample.x[-3:, 0].tolist() == expected


def test_a_clock_change_leaves_no_gap(read):
    x = read(table("2024-03-31T01:30+01:00", "2024-03-31T03:30+02:00")).x[:, 0]
    assert x.tolist() == [days(2024, 3, 31, 0, 30), days(2024, 3, 31, 1, 30)]


def test_day_or_month_first_is_never_guessed(read):
    text = table("01/01/2020", "03/04/2020")
    with pytest.raises(NwplotError, match=r"line 3.*%d/%m/%Y if the day.*%m/%d/%Y if the month"):
        read(text)
    assert read(text, date_format="%d/%m/%Y").x[1] == days(2020, 4, 3)
    assert read(text, date_format="%m/%d/%Y").x[1] == days(2020, 3, 4)


@pytest.mark.parametrize(("last", "month", "day"), [("13/04/2020", 4, 3), ("04/13/2020", 3, 4)])
def test_the_last_row_may_settle_the_order(read, last, month, day):
    assert read(table(*["03/04/2020"] * 400, last)).x[0] == days(2020, month, day)


def test_any_format_can_be_given(read):
    assert read(table("2024 day 060"), date_format="%Y day %j").x[0] == days(2024, 2, 29)
    assert read("year,t\n1871,2\n", date_format="%Y").x[0] == days(1871, 1, 1)


@pytest.mark.parametrize(
    "cell", ["2023-02-29", "2024-13-01", "2024-01-01 25:00", "now", "2024", "2024-01-01" + "0" * 80]
)
def test_a_bad_date_is_refused_with_its_line(read, cell):
    with pytest.raises(NwplotError, match=r"line 602, column 'when'.*not a valid date"):
        read(table(*["2024-01-31"] * 600, cell))


@pytest.mark.parametrize(
    ("cells", "date_format", "message"),
    [
        (["13/01/2024", "01/13/2024"], None, "line 3.*not a valid date"),
        (["2020Q4", "2020Q5"], None, "line 3.*not a valid date"),
        (["2020Q4", "2020Q0"], None, "line 3.*not a valid date"),
        (["24/01/31"], None, "ambiguous.*if the year comes first"),
        (["3/29/98", "3/29/58"], None, "line 3.*century"),
        (["2024-01-31 10:00Z", "2024-01-31 11:00"], None, "line 3.*no time zone"),
        (["2024-01-31"], "%d/%m/%Y", "line 2.*does not match --date-format"),
        (["31/01/2024", "today"], "%d/%m/%Y", "line 3.*does not match --date-format"),
        (["2024-01-31"], "%Q", "--date-format %Q is not valid"),
        (["2024-01-31"], "%d%d", "--date-format %d%d is not valid"),
        (["1.5"], "%d/%m/%Y", "matches no predictor"),
    ],
)
def test_refusals(read, cells, date_format, message):
    with pytest.raises(NwplotError, match=message):
        read(table(*cells), date_format=date_format)


def test_day_counts_under_the_name_date_are_pointed_out(read, caplog):
    assert not read("Date,t\n45322,1\n").x_scales[0].is_calendar
    assert "day counts" in caplog.text


@pytest.mark.parametrize(
    ("zone", "notes"),
    [("+01:00", 1), ("+10:00", 1), ("-0030", 1), ("+00:00", 0), ("Z", 0), (" UTC", 0)],
)
def test_a_shift_to_utc_is_said_once(read, caplog, zone, notes):
    caplog.set_level("INFO")
    sample = read(table(*["2024-01-31 10:15+00:00"] * 99, "NA", *[f"2024-06-01 10:15{zone}"] * 99))
    assert caplog.text.count("converted to UTC") == notes
    assert sample.x_scales[0].zone == UTC


def test_one_offset_is_the_column_s_zone(read):
    tokyo = timezone(timedelta(hours=9))
    assert read(table("2024-01-31 10:15+09:00", "2024-06-01 10:15 JST")).x_scales[0].zone == tokyo
    assert parse_dates(["2024-01-31 10:15"])[1:3] == (None, False)
    assert parse_dates(["10:15+09:00", "10:15+09:30"])[1:3] == (UTC, True)
    assert parse_date("2024-01-31 09:00", zone=tokyo) == days(2024, 1, 31)
    assert parse_date("2024-01-31 09:00Z", zone=tokyo) == days(2024, 1, 31, 9)


@pytest.mark.parametrize(
    "format",
    [
        *("%Y%m%d%H%M%S", "%y%j %X", "%A %B %d %Y %I.%M.%S %p", "%c", "%G-W%V-%u %T"),
        *("%Y %W %a %H:%M:%S", "%Y %U %w %X", "%x %X", "%S:%M:%H %d%b%Y"),
    ],
)
def test_formats_read_what_strftime_writes(format):
    rng = random.Random(0)
    moments = [
        datetime(1969, 1, 1) + timedelta(seconds=rng.randrange(3 * 10**9)) for _ in range(200)
    ]
    expected = [days(*moment.timetuple()[:6]) for moment in moments]
    assert (
        parse_dates([each.strftime(format) for each in moments], format).days.tolist() == expected
    )


@pytest.mark.parametrize(
    ("cell", "format", "moment"),
    [
        ("31/01", "%d/%m", (1970, 1, 31)),
        ("2020-W01", "%G-W%V", (2019, 12, 30)),
        ("2001-02", "%Y-%y", (2001, 1, 1)),
        ("1.3.69", "%d.%m.%y", (1969, 3, 1)),
        ("2024M03", None, (2024, 3, 1)),
        ("2024-01-31 24:00", None, (2024, 2, 1)),
        ("2024-07-01 12:00 CEST", "%Y-%m-%d %H:%M %Z", (2024, 7, 1, 10)),
        ("2024-07-01 12:00 Europe/Paris", "%Y-%m-%d %H:%M %Z", (2024, 7, 1, 10)),
    ],
)
def test_what_strptime_would_not_read_alike_everywhere(cell, format, moment):
    assert parse_dates([cell], format).days.tolist() == [days(*moment)]


def test_one_impossible_day_does_not_turn_dates_into_numbers(read):
    with pytest.raises(NwplotError, match=r"line 4.*'20240231' is not a valid date"):
        read(table("20240130", "20240131", "20240231"))
    assert not read(table("20240130", "20245555", "20246666")).x_scales[0].is_calendar


def test_year_months_are_pointed_out(read, caplog):
    text = table("194912", "195001")
    assert read(text, date_format="%Y%m").x[:, 0].tolist() == [days(1949, 12, 1), days(1950, 1, 1)]
    read(table("194912", "194913"))
    read(text, x=["t"], t="when")
    assert "%Y%m" not in caplog.text
    assert read(text).x[0] == 194912
    assert "--date-format %Y%m" in caplog.text


def test_typed_dates():
    assert parse_date("1990") == days(1990, 1, 1)
    day_first = "%d/%m/%Y"
    assert parse_date("03/04/2020", day_first) == days(2020, 4, 3)
    assert parse_date("2020-03-04", day_first) == days(2020, 3, 4)
    for text, message in [
        ("03/04/2020", "ambiguous"),
        ("5", "not a date"),
        ("2023-02-29", "valid"),
    ]:
        with pytest.raises(NwplotError, match=message):
            parse_date(text)


@pytest.mark.parametrize(
    "cells", [("31.01.24", "01.02.24"), ("24.01.01", "24.02.01"), ("20.03.01", "21.03.01")]
)
def test_a_short_year_that_could_come_first_is_never_guessed(read, cells):
    text = "day,t\n{},1\n{},2\n".format(*cells)
    with pytest.raises(NwplotError, match=r"line 2.*%d.%m.%y if the day.*%y.%m.%d if the year"):
        read(text)
    for format in ("%d.%m.%y", "%y.%m.%d"):
        days = [(datetime.strptime(cell, format) - datetime(1970, 1, 1)).days for cell in cells]
        assert read(text, date_format=format).x[:, 0].tolist() == days


def test_a_time_with_no_date_among_dated_ones_is_refused(read):
    with pytest.raises(NwplotError, match=r"line 3.*'13:00' has no date"):
        read("when,t\n2024-01-31 12:00,1\n13:00,2\n")
