"""Result tables and atomic output files."""

import csv
import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nwplot import NwplotError
from nwplot.io.files import atomic_output
from nwplot.io.write import write_table


def written(chunks, format):
    write_table(stream := io.BytesIO(), chunks, format)
    text = stream.getvalue().decode()
    return json.loads(text) if format == "json" else list(csv.DictReader(io.StringIO(text, "")))


@pytest.mark.parametrize("format", ["csv", "json"])
def test_floats_read_back_exactly(format):
    values = np.frombuffer(np.random.default_rng(0).bytes(8 * 45_000))
    values = values[np.isfinite(values)]
    chunks = ([("v", part), ("σ 5%", np.full(len(part), 0.1))] for part in np.split(values, [9, 9]))
    rows = written(chunks, format)
    assert [float(row["v"]) for row in rows] == values.tolist()
    assert {float(row["σ 5%"]) for row in rows} == {0.1}


def test_missing_values_texts_and_lists():
    chunk = [
        ("g", np.array(['a,"b"', "東\r\n京"])),
        ("v", np.array([np.nan, -1.5])),
        ("hdr", [np.array([[-1.0, 2.0], [3.0, np.nan]]), np.empty((0, 2))]),
    ]
    assert written([chunk], "json") == [
        {"g": 'a,"b"', "v": None, "hdr": [[-1, 2], [3, None]]},
        {"g": "東\r\n京", "v": -1.5, "hdr": []},
    ]
    assert written([chunk], "csv") == [
        {"g": 'a,"b"', "v": "", "hdr": "[[-1.0, 2.0], [3.0, null]]"},
        {"g": "東\r\n京", "v": "-1.5", "hdr": "[]"},
    ]


def test_no_rows_is_still_json():
    assert written([], "json") == []


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =A1", "\t=A1", "-"])
def test_text_cannot_become_a_formula(text):
    assert written([[(text, [text])]], "csv") == [{"'" + text: "'" + text}]
    assert written([[(text, [text])]], "json") == [{text: text}]


@pytest.mark.parametrize("text", ["-1.5", "+3", "-2e-3", "007", "a=b", "2024-01-31"])
def test_harmless_text_is_left_alone(text):
    assert written([[("g", [text])]], "csv") == [{"g": text}]


def put(path, content):
    with atomic_output(path) as stream:
        stream.write(content)


def test_a_link_and_its_target_s_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to("target")
    put(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_disk_that_refuses_chmod_can_still_be_overwritten(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    (path := tmp_path / "out.csv").write_bytes(b"old")
    monkeypatch.setattr(Path, "chmod", refuse)
    put(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    put(tmp_path / "new", b"")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), NwplotError)],
)
def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path, failure, raised):
    (path := tmp_path / "out.csv").write_bytes(b"old")
    with pytest.raises(raised), atomic_output(path) as stream:
        stream.write(b"half")
        raise failure
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_places_that_cannot_be_written(tmp_path):
    with pytest.raises(NwplotError, match="folder does not exist"):
        put(tmp_path / "absent" / "out.csv", b"")
    with pytest.raises(NwplotError, match="cannot write"):
        put(tmp_path, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and /dev/stdout")
def test_pipes_and_standard_output_are_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as end:
        put(pipe, b"new")
        assert (end.read(), pipe.is_fifo()) == (b"new", True)
    (log := Path(tmp_path, "log")).write_bytes(b"old ")
    script = (
        "from nwplot.io.files import *\nwith atomic_output('/dev/stdout') as f: f.write(b'new')"
    )
    with log.open("ab") as stream:
        subprocess.run([sys.executable, "-c", script], stdout=stream, check=True)
    assert log.read_bytes() == b"old new"


def test_numbers_and_dates_are_spelled_plainly():
    values = np.array([1.0, -0.25, 123456789012.5, np.inf])
    days = np.datetime_as_string(np.arange(4).astype("M8[D]"))
    write_table(stream := io.BytesIO(), [[("d", days), ("v", values)]], "csv")
    assert stream.getvalue() == (
        b"d,v\n1970-01-01,1.0\n1970-01-02,-0.25\n1970-01-03,123456789012.5\n1970-01-04,\n"
    )
    assert written([[("d", days)]], "json")[3] == {"d": "1970-01-04"}
