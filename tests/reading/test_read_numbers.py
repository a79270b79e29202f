"""Spellings of numbers, missing values and bad cells."""

import re

import pytest
from samples_from_files import read_samples

from nwplot import NwplotError
from nwplot.parse.numbers import parse_number


def table(cells, sep=",", x="{}"):
    rows = (f'{x.format(n)}{sep}"{cell}"\n' for n, cell in enumerate(cells))
    return f"x{sep}t\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,345,678", "9"], [1234.5, 12345678, 9]),
        (["1.234,5", "12.345.678", "9"], [1234.5, 12345678, 9]),
        (["1\u00a0234,5", "2\u202f000", "3 000"], [1234.5, 2000, 3000]),
        (["1'234.5", "1’000"], [1234.5, 1000]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["−1.5", "+2", "3.5-", "(4.25)", "1e−3"], [-1.5, 2, -3.5, -4.25, 0.001]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "6"], [1200.5, -3, -4, -5, 6]),
        (["1,5 €", "-2 €"], [1.5, -2]),
        (["12.5%", "0", "-3 %"], [12.5, 0, -3]),
        (["１２．５", ".5", "5.", "007", "1E+02"], [12.5, 0.5, 5, 7, 100]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1", "99999999999999999999999"], [1, 1e23]),
    ],
)
@pytest.mark.parametrize("sep", ",;")
def test_spellings(read, cells, values, sep):
    options = {"missing": "none"} if 1e23 in values else {}  # it would pass for a fill value
    assert read(table(cells, sep), **options).t.tolist() == values


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        (table(["1,234", "9,870"]), 1234, 1.234),
        (table(["1.234", "987"]), 1.234, 1234),
        (table(["1,234", "987"], "\t"), 1234, 1.234),
        (table(["1.234", "987"], "\t"), 1.234, 1234),
        (table(["1,234", "987"], ";"), 1234, 1.234),
        (table(["1.234", "2.345"], ";"), 1.234, 1234),
    ],
)
def test_thousands_or_decimals_is_never_guessed(read, text, point, comma):
    with pytest.raises(NwplotError, match=r"line 2, column 't': '1.234' is ambiguous.*--decimal"):
        read(text)
    assert (read(text, decimal=".").t[0], read(text, decimal=",").t[0]) == (point, comma)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (table(["1,234", "987"], x="{}.5"), 1234),
        (table(["1.234", "987"], ";", x="{},5"), 1234),
        (table(["1,234", "9,870"], ";"), 1.234),
        (table(["1.234", "9.870"], "\t"), 1.234),
        (table(["1.234", "9.870", "0"]), 1.234),
        (table(["1,234", "987"]), 1234),
        (table(["$1,234", "$9,870"]), 1234),
        (table(["1,234", "9,870"], ";", x="1{}.01.2024"), 1.234),
        ('x,t\n"1,000","1,234"\n980,"2,345"\n', 1234),
        ("x,t\n0.5,1.234\n2,987\n", 1.234),
        (table(["1.234"] * 900 + ["2,5"], ";"), 1234),
        (table(["1.234"] * 900 + ["2.5"], ";"), 1.234),
        (table(["1.234"] * 900, ";") + "0,5;1\n", 1234),
    ],
    ids=range(13),
)
def test_the_separator_or_a_column_in_use_settles_the_mark(read, text, first):
    assert read(text).t[0] == first


def test_a_doubt_may_arise_late(read):
    text = "x;t\n" + "1;500\n" * 900 + "2;1.000\n"
    with pytest.raises(NwplotError, match=r"line 902.*ambiguous"):
        read(text)
    with pytest.raises(NwplotError, match=r"line 902.*ambiguous"):
        read(text.replace(";", ","))


@pytest.mark.parametrize(
    "text",
    [
        *(table(["1.200 €", "2.980 €"], sep) for sep in ",\t|"),
        *(table(["1.200", "2.980"], sep, x="1{}.01.2024") for sep in ",\t"),
        table(["$1.200", "$2.980"]),
        table(["$1,200", "$2,980"], ";"),
        table(["1,799 €", "1,819 €"]),
        table(["1,200", "980"], x="1{}.01.2024"),
        "firmware\tx\tt\n2.1\t1\t3.301\n2.1\t2\t987\n",
        "x\tUmsatz (€)\n1\t1.200\n2\t2.980\n",
    ],
)
def test_signs_against_the_separator_leave_the_mark_open(read, text):
    with pytest.raises(NwplotError, match=r"line 2.*is ambiguous.*--decimal"):
        read(text)


def test_a_whole_number_far_down_leaves_the_mark_open(save):
    with pytest.raises(NwplotError, match="ambiguous"):
        read_samples(save(table(["1.200"] * 900 + ["980"])))


@pytest.mark.parametrize(
    ("cells", "x", "t", "remedy"),
    [
        (["Jan-15", "Feb-15"], "t", "x", "--date-format %b-%y"),
        (["2020-W01", "2020-W02"], "t", "x", "--date-format %G-W%V"),
        (["2020/1 a", "2020/2 a"], "t", "x", "--date-format in strptime"),
        (["North", "South"], "t", "x", "--group 2"),
        (["site 1", "site 2"], "t", "x", "--group 2"),
        (["5 kg", "6 kg"], "x", "t", "remove the units"),
        (["five", "6", "7"], "x", "t", "empty the cell"),
    ],
)
def test_the_remedy_fits_the_column(read, cells, x, t, remedy):
    with pytest.raises(NwplotError, match=f"line 2.*not a number.*{remedy}"):
        read(table(cells), x=[x], t=t)


@pytest.mark.parametrize("cell", ["", " ", "NA", " NA ", "NaN", "nan", "null", "#N/A", "n/a"])
def test_missing_values_are_dropped_and_counted(read, caplog, cell):
    sample = read(f"x,t,note\n1,2,\n{cell},3,a\n4,{cell},b\n{cell},{cell},c\n\n5,6,NA\n7\n")
    assert (sample.x[:, 0].tolist(), sample.t.tolist()) == ([1, 5], [2, 6])
    assert "dropped 4 of 6 rows" in caplog.text


@pytest.mark.parametrize(
    "cell",
    [
        *("abc", "#DIV/0!", "-", "<0.5", "1.2.3", "1,2,3", "12,5", "1_000", "0x10", "1e", "10²"),
        *("True", "inf", "-Infinity", "1e999", "1 2", "5 kg", "12%", "2024-01-31", "--1", "none"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line_and_column(read, cell):
    with pytest.raises(NwplotError, match="line 303, column 't'"):
        read("Title\n" + table(["1.5"] * 300 + [cell] + ["2"] * 9))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["True", "False", "Maybe"], "line 4.*two labels"),
        (["$1", "€2"], "line 3.*use one unit"),
        (["5%"] * 300 + ["0.05"] * 300, "line 302.*use one unit"),
        (["1,5"] * 300 + ["2.5"] * 300, "line 302.*--decimal"),
        (["1", "\x1b[2J" + "a" * 99], r"'\\x1b\[2Ja{35}…'"),
    ],
)
def test_columns_that_cannot_be_read_in_one_way(read, cells, message):
    with pytest.raises(NwplotError, match=message):
        read(table(cells, ";"))


def test_the_earliest_bad_cell_is_named(read):
    with pytest.raises(NwplotError, match="line 3, column 't'"):
        read("x,t\n1,2\n3,b\na,4\n5,6\n7,8\n")


def test_typed_numbers():
    assert [parse_number(text) for text in ("-1e3", " .5", "−2")] == [-1000, 0.5, -2]
    assert [parse_number(text, ",") for text in ("1,5", "1.500")] == [1.5, 1.5]


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1,234", "abc", "2024-01-31"])
def test_typed_non_numbers(text):
    with pytest.raises(NwplotError, match="not a finite number"):
        parse_number(text)


@pytest.mark.parametrize("cell", [".", "..", ":", "***", "None", "\\N", "#NULL!"])
def test_the_agencies_marks_are_missing(read, cell):
    assert read(f"x,t\n1,{cell}\n2,3\n{cell},4\n5,6\n7,{cell}\n").t.tolist() == [3, 6]


@pytest.mark.parametrize(
    ("others", "code"),
    [
        ([315.7, 420.1], "-99.99"),
        ([-20.5, 35.1], "-99.9"),
        ([0, 3000.5], "-999"),
        ([0.5, 14], "99"),
        ([990, 1030], "9999"),
        ([-3.5, 8], "1e+20"),
        ([-9999, 1.5, 2], "-9999"),
    ],
)
def test_a_code_far_from_its_column_is_ambiguous(read, others, code):
    text = table([*others, code])
    with pytest.raises(NwplotError, match=f"--missing {re.escape(code)} .*--missing none"):
        read(text)
    assert read(text, missing=["none"]).t.tolist() == [*others, float(code)]
    assert read(text, missing=[code]).t.tolist() == [v for v in others if v != float(code)]


@pytest.mark.parametrize(
    "values",
    [
        [1, 80, 99],
        [98, 99],
        [97.5, 98, 99],
        [-300, -99, 5],
        [-90, -99, 40],
        [999.9, 1020],
        [1, 2, 1e6],
    ],
)
def test_a_code_among_its_like_is_a_value(read, values):
    assert read(table(values)).t.tolist() == values


def test_naming_one_code_does_not_hide_another(read):
    with pytest.raises(NwplotError, match=r"line 4.* 9999 looks like"):
        read(table([1.5, "-999.0", 9999, 2]), missing=[-999])


def test_a_response_may_be_two_labels(read):
    sample = read(table(["NA"] * 300 + ["No", " yes", "Yes"]))
    assert sample.t.tolist() == [0, 1, 1]


@pytest.mark.parametrize("first", ["Firmware;x;t\n2.1;1;3,301\n", "x;t\n1.5;3,301\n"])
def test_another_column_s_mark_never_makes_thousands_against_custom(read, first):
    with pytest.raises(NwplotError, match="'3,301' is ambiguous"):
        read(first)
