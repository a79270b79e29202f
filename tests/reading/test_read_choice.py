"""Which columns are used, and weights, groups and evaluation points."""

import pytest

from nwplot import NwplotError
from nwplot.io import read as reading
from nwplot.io.dialect import Dialect
from nwplot.limits import Limit


def read_points(path, like):
    return reading.read_points(path, Dialect(), like.x_names, like.x_scales)


def table(header):
    return header + "\n" + ",".join(f"{n}.5" for n in range(header.count(",") + 1)) + "\n"


@pytest.mark.parametrize(
    ("header", "options", "x", "t"),
    [
        ("a,T,X", {}, [2], 1),
        ("y,a,x", {}, [2], 0),
        ("x,y,t", {}, [0], 2),
        ("t,y", {}, [0], 1),
        ("t,x2,x1", {"predictors": None}, [2, 1], 0),
        ("x1,x2,x3,t", {"predictors": 2}, [0, 1, 2], 3),
        ("x,y,z", {"predictors": 2}, [0, 1], 2),
        ("a,b", {"t": "a"}, [1], 0),
        ("a,b,t", {"x": ["b"]}, [1], 2),
        ("w,a,b", {"weights": "w"}, [1], 2),
        ("a, Big Name ,c", {"x": [" big name"], "t": "1"}, [1], 0),
        ("a,A,b", {"x": ["A"], "t": "a"}, [1], 0),
        ("a,a,b,c", {"x": ["b"], "t": "c"}, [2], 3),
        ("a,a,b", {"x": ["2"], "t": "b"}, [1], 2),
        ("a,b,1", {"x": ["1"], "t": "2"}, [2], 1),
        ("e\u0301,b,c", {"x": ["é"], "t": "c"}, [0], 2),
    ],
)
def test_choice(read, header, options, x, t):
    sample = read(table(header), **options)
    assert (sample.x[0].tolist(), sample.t[0]) == ([n + 0.5 for n in x], t + 0.5)


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("a,b,c", {}, "with -x and -t; its columns are 1 'a', 2 'b', 3 'c'"),
        ("x1,x2,t", {}, "with -x and -t"),
        ("a,b,c", {"t": "c"}, "with -x;"),
        ("a,b", {"x": ["c"]}, "no column 'c'; its columns are 1 'a', 2 'b'"),
        ("a,b", {"x": ["0"]}, "no column '0'"),
        ("x,t,t", {}, "duplicated column name: 't' is columns 2 and 3; choose by position"),
        ("a,b,c", {"x": ["a", "1"], "t": "c"}, "same column twice"),
        ("a,b", {"x": ["a"], "t": "b", "group": "a"}, "both the group"),
        ("a,b", {"x": ["a"] * 21}, "20 predictors"),
        (",".join(f"x{n + 1}" for n in range(21)) + ",t", {"predictors": None}, "20 predictors"),
    ],
)
def test_no_choice(read, header, options, message):
    with pytest.raises(NwplotError, match=message):
        read(table(header), **options)


@pytest.mark.parametrize("text", ["v,day\n5,1970-01-03\n", ",v\n1970-01-03,5\n"])
def test_dates_are_the_predictor_wherever_they_stand(read, text):
    sample = read(text)
    assert (sample.x[0, 0], sample.t[0]) == (2, 5)


def test_predictors_of_one_name_get_distinct_names(read):
    assert read(table("a,a,t"), x=["1", "2"]).x_names == ("a_1", "a_2")


def test_rows_of_weight_zero_are_dropped(read, caplog):
    sample = read("x,t,w\n1,2,0\n3,4,2\n5,6,\n", weights="w")
    assert (sample.t.tolist(), sample.weights.tolist()) == ([4], [2])
    assert "weight 0" in caplog.text


@pytest.mark.parametrize(
    ("weight", "message"), [("-1", "line 3, column 'w'.*negative"), ("0", "every weight")]
)
def test_bad_weights(read, weight, message):
    with pytest.raises(NwplotError, match=message):
        read(f"x,t,w\n1,2,0\n3,4,{weight}\n", weights="w")


def test_labels_stay_as_typed_and_sort_naturally(read_groups):
    labels = ["007", "7", "7.0", "10", "=A1", "Na", "site 2", "site 10", "True", "東京"]
    rows = [f"{n},{n + 1},{label}\n" for n, label in enumerate(labels)]
    groups = read_groups("x,t,g\n1,1,\n" + "".join(reversed(rows)) * 40, group="g")
    assert [sample.group for sample in groups] == labels
    assert [sample.x[:, 0].tolist() for sample in groups] == [[n] * 40 for n in range(10)]
    assert groups[0].group_name == "g"


def test_the_number_of_groups_is_limited(read_groups):
    rows = [f"1,2,g{n}\n" for n in range(51)]
    assert len(read_groups("x,t,g\n" + "".join(rows[:50]), group="g")) == 50
    with pytest.raises(NwplotError, match="50 groups"):
        read_groups("x,t,g\n" + "".join(rows), group="g")


@pytest.mark.parametrize(
    ("data", "points", "expected"),
    [
        ("x1,x2,t\n1,2,3\n", "note,X2,x1\na,5,6\n", [[6, 5]]),
        ("x1,x2,t\n1,2,3\n", "5,6\n", [[5, 6]]),
        ("x,t\n1,2\n", "0.5\n7\n", [[0.5], [7]]),
        ("x,t\n1,2\n", "x\n0,5\n7,5\n", [[0.5], [7.5]]),
        ("day,t\n2024-01-31,2\n", "day\n1970-01-02 12:00\n", [[1.5]]),
    ],
)
def test_points(read, save, data, points, expected):
    like = read(data, predictors=None)
    assert read_points(save(points), like).tolist() == expected


def test_points_need_every_predictor(read, save):
    like = read("x1,x2,t\n1,2,3\n", predictors=None)
    with pytest.raises(NwplotError, match="a column for each of 'x1', 'x2'"):
        read_points(save("x2,other\n1,2\n"), like)


def test_the_number_of_points_is_limited(read, save, monkeypatch):
    monkeypatch.setattr(reading, "POINTS", Limit(2, "2 points"))
    like = read("x,t\n1,2\n")
    with pytest.raises(NwplotError, match="limit of 2 points"):
        read_points(save("1\n2\n3\n"), like)


def test_none_is_a_group_like_any_other(read_groups):
    groups = read_groups("x,t,g\n1,2,None\n3,4,none\n5,6,..\n", group="g", missing=["none"])
    assert [sample.group for sample in groups] == ["None", "none"]


def test_points_without_an_offset_are_in_the_zone_of_the_data(read, save):
    like = read("when,t\n2024-01-31T10:00+06:00,2\n")
    assert read_points(save("when\n1970-01-02 12:00\n"), like).tolist() == [[1.25]]


def test_points_with_no_date_suit_only_data_with_none(read, save):
    dated, clock = read("when,t\n2024-01-31T10:00,2\n"), read("when,t\n10:00,2\n")
    assert read_points(save("when\n12:00\n"), clock).tolist() == [[0.5]]
    with pytest.raises(NwplotError, match=r"data.csv: .*no date"):
        read_points(save("when\n12:00\n"), dated)


def test_an_accent_is_one_letter_however_it_is_stored(read_groups, caplog):
    groups = read_groups("x,t,g\n1,2,é\n3,4,e\u0301\n5,6,É\n", group="g")
    assert {sample.group: len(sample) for sample in groups} == {"é": 2, "É": 1}
    assert "'é' and 'É' look alike" in caplog.text
