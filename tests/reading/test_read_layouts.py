"""Separators, headers and the things that stand around a table."""

import pytest

from nwplot import NwplotError

X, T = [1.5, 2.0, 3.25], [10.0, -20.5, 30.0]
BODY = "1.5,10\n2,-20.5\n3.25,30\n"
FILLER = "1.5,2.5\n" * 500

SAME_TABLE = {
    "semicolons": "a;b\n1.5;10\n2;-20.5\n3.25;30\n",
    "decimal commas": "a;b\n1,5;10\n2;-20,5\n3,25;30\n",
    "quoted decimal commas": 'a,b\n"1,5",10\n2,"-20,5"\n"3,25",30\n',
    "tabs and decimal commas": "a\tb\n1,5\t10\n2\t-20,5\n3,25\t30\n",
    "spaces and decimal commas": "a b\n1,5 10\n2 -20,5\n3,25 30\n",
    "aligned": "    a      b\n  1.5     10\n    2  -20.5\n 3.25     30\n",
    "aligned with tabs": "a\t\tb\n1.5\t\t10\n2\t\t-20.5\n3.25\t30\n",
    "markdown": "| a | b |\n|---|--:|\n| 1.5 | 10 |\n| 2 | -20.5 |\n| 3.25 | 30 |\n",
    "blanks after commas": 'a , b\n1.5, 10\n2, "-20.5"\n3.25 , 30 \n',
    "all quoted": '"a","b"\n"1.5","10"\n"2","-20.5"\n"3.25","30"\n',
    "CRLF": ("a,b\n" + BODY).replace("\n", "\r\n"),
    "CR": ("a,b\n" + BODY).replace("\n", "\r"),
    "doubled CR": ("a,b\n" + BODY).replace("\n", "\r\r\n"),
    "mixed line ends": "a,b\r\n1.5,10\r2,-20.5\n3.25,30",
    "DOS end mark": "a,b\n" + BODY + "\x1a",
    "sep line": "sep=:\na:b\n1.5:10\n2:-20.5\n3.25:30\n",
    "title": "Sales, by month\n\na,b\n" + BODY,
    "title with an open quote": '"Sales\na,b\n' + BODY,
    "padded title": "Report 2024,\n,\na,b\n" + BODY,
    "export details": "Exported,2024-01-31\nRows,3\nBy,me\n\na,b\n" + BODY,
    "comments": "# made by; me\n# 1,2\na,b\n1.5,10\n# 7,7\n2,-20.5\n3.25,30\n",
    "comments with a quote": '# a,"b\na,b\n1.5,10\n# c,"d\n2,-20.5\n# e"\n3.25,30\n# f,"\n',
    "rows of many lengths": "a,b,c,d\n1.5,10,n,o\n2,-20.5\n3.25,30,p\n",
    "numpy header": "# a b\n" + BODY.replace(",", " "),
    "fenced": "```csv\na,b\n" + BODY + "```\n",
    "units": "a,b\n[m],kg\n" + BODY,
    "two header rows": "Input,Output\na,b\n" + BODY,
    "empty rows": "\n\na,b\n\n1.5,10\n,\n  \n2,-20.5\n3.25,30\n,\n\n",
    "empty columns": ",a,,b,\n,1.5,,10,\n,2,,-20.5,\n,3.25,,30,\n",
    "trailing separators": "a,b\n1.5,10,\n2,-20.5,\n3.25,30,\n",
    "some trailing separators": "a,b\n1.5,10\n2,-20.5,,,\n3.25,30,\n",
    "pandas index": ",a,b\n0,1.5,10\n1,2,-20.5\n2,3.25,30\n",
    "pandas index saved twice": "Unnamed: 0,a,b\n0,1.5,10\n1,2,-20.5\n2,3.25,30\n",
    "write.csv": '"","a","b"\n"1",1.5,10\n"2",2,-20.5\n"3",3.25,30\n',
    "write.table": '"a" "b"\n"1" 1.5 10\n"4" 2 -20.5\n"9" 3.25 30\n',
    "text column": 'a,note,b\n1.5,"x, y; z",10\n2,5" pipe,-20.5\n3.25,,30\n',
    "numbers in a note": "a,b,c\n1.5,10,n 1 2 3 45678\n2,-20.5,n 1 2 3 45678\n3.25,30,n 1 2 3 4\n",
    "cell of several lines": 'a,b,note\n1.5,10,"one\n7,7\n# two"\n2,-20.5,\n3.25,30,\n',
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_layout_gives_the_same_table(read, caplog, text):
    sample = read(text)
    assert (sample.x[:, 0].tolist(), sample.t.tolist()) == (X, T)
    assert (sample.x_names, sample.t_name) == (("a",), "b")
    assert "dropped" not in caplog.text


@pytest.mark.parametrize("above", ["", "My data\n", "# from the logger, raw, unchecked\n"])
def test_without_a_header_the_first_row_is_data(read, above):
    sample = read(above + BODY)
    assert (sample.x[:, 0].tolist(), sample.x_names, sample.t_name) == (X, ("x",), "t")


@pytest.mark.parametrize(
    "text", ["1990,1991\n1991,7\n1992,8\n", "n,1990,\ns,1991,7\ns,1992,8\ns,1990,1\n"]
)
def test_whole_numbers_in_a_first_row_are_not_names(read, caplog, text):
    assert len(read(text)) == 3
    assert ("dropped 1 of 4" in caplog.text) == text.startswith("n")


@pytest.mark.parametrize(
    ("header", "label", "names"),
    [(",0,1", "7", "01"), ("country,2019,2020", "a", ("2019", "2020")), ("id,5,9", "7", "59")],
)
def test_numbers_can_be_names(read, header, label, names):
    rows = "".join(f"{label},{row}\n" for row in BODY.split())
    assert read(f"{header}\n{rows}", x=[names[0]], t=names[1]).t.tolist() == T


def test_aligned_columns_may_hold_single_spaces(read):
    sample = read("start time        air temp\n1970-01-02 12:00  3.5\n1970-01-03 06:00  4\n")
    assert (sample.x[:, 0].tolist(), sample.t_name) == ([1.5, 2.25], "air temp")


def test_a_long_preamble(read):
    sample = read("".join(f"key {n},{n}\n" for n in range(70)) + "a,b\n" + FILLER)
    assert (len(sample), sample.t_name) == (500, "b")


def test_the_wanted_names_mark_the_header(read):
    assert read("Range,0,10\nsite,x,t\na,1,2\nb,3,4\n").t.tolist() == [2, 4]


def test_a_wanted_name_marks_a_header_that_holds_decimals(read):
    assert read("dose,0.5,1.5\n1,2,3\n4,5,6\n", x=["dose"], t="1.5").t.tolist() == [3, 6]


def test_column_numbers_or_data_is_never_guessed(read):
    text = "0,1\n0.5,0.25\n1.5,2.5\n"
    with pytest.raises(NwplotError, match=r"line 1: .*-x 0 -t 1 .*-x 1 -t 2"):
        read(text)
    assert read(text, x=["0"], t="1").t.tolist() == [0.25, 2.5]
    assert read(text, x=["1"], t="2").t.tolist() == [1, 0.25, 2.5]
    assert len(read("0,1\n1,0.25\n")) == 2


def test_one_row_under_many_titles(read):
    assert read("A\nB\nC\nD\nx,t\n1,2").t.tolist() == [2]


def test_a_column_may_start_late(read):
    sample = read("a,b\n" + "1,\n" * 150 + "2,3\n")
    assert (sample.x.tolist(), sample.t.tolist()) == ([[2]], [3])


def test_comments_among_the_data_are_counted(read, caplog):
    assert len(read("x,t\n1,2\n# 3,4\n5,6\n")) == 2
    assert "comment lines (#) among the data: 1" in caplog.text


def test_a_recurring_total_is_a_category(read):
    assert len(read("sex,x,t\nTotal,1,2\nMale,1,1\nTotal,2,3\n")) == 3


REFUSED = {
    "extra field": ("x,t\n1,2\n3,4,5\n6,7\n", "line 3: too many fields from column 3"),
    "extra field in the first row": ("x,t\n1,2,3\n4,5\n6,7\n", "line 2: too many fields"),
    "late extra field": (f"x,t\n{FILLER}\n1,2,3\n{FILLER}", "line 503: too many fields"),
    "bare decimal commas": ("x,t\n1,2,5\n2,3,5\n3,4,5\n", "line 2: too many fields"),
    "two bare decimal commas": ("x,t\n1,5,2,5\n2,5,3,5\n", "line 2: too many fields"),
    "gap in aligned columns": ("x  w  t\n1  2  3\n4     6\n7  8  9\n", "line 3: too few fields"),
    "open quote": ('x,t,c\n1,2,a\n3,4,"b\n5,6,c\n', "line 3: a quote"),
    "late open quote": (f'x,t\n{FILLER}1,"2\n{FILLER}', "line 502: a quote"),
    "two open quotes": ('x,t,c\n1,2,"a\n3,4,b\n5,6,"c\n7,8,d\n', "line 2: a quote"),
    "repeated header": ("x,t\n1,2\nx,t\n3,4\n", "line 3, column 'x': 'x' is not a number"),
    "bad first row, no header": ("about 1,2.5\n3,4\n5,6\n7,8\n", "line 1, column 1"),
    "line after titles and gaps": ('T\n\nx,t,c\n1,2,"a\nb"\n\n3,?,c\n', "line 7, column 't'"),
    "header only": ("x,t\n", "no rows of data"),
    "empty": ("", "is empty"),
    "blank": (" \n\n", "is empty"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_a_broken_table_is_refused_with_its_place(read, text, message):
    with pytest.raises(NwplotError, match=message):
        read(text)
