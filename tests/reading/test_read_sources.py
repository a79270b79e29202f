"""Encodings, gzip, pipes, files that are no table, and the limits on size."""

import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from PIL import Image
from samples_from_files import read_samples

from nwplot import NwplotError
from nwplot.io import source
from nwplot.io.dialect import Dialect
from nwplot.limits import Limit

ROWS = "1.5,2.5\n" * 300


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((each, "気温 °C") for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        *(("cp932", name) for name in ("売上①", "気温", "温度", "データ", "表示", "ポイント")),
        *(("cp1252", name) for name in ("Größe", "°C", "µm", "année", "€", "m²", "Höhe")),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(read, encoding, name, pack):
    sample = read(pack(f"x,{name}\n{ROWS}".encode(encoding)))
    assert (sample.t_name, len(sample)) == (name, 300)


def test_any_encoding_can_be_given(read):
    assert read(f"x,цена\n{ROWS}".encode("koi8-r"), encoding="koi8-r").t_name == "цена"


@pytest.mark.parametrize(
    ("encoding", "label"), [("utf-8", "Zürich"), ("cp1252", "Zürich"), ("cp932", "東京都")]
)
def test_the_first_non_ascii_byte_may_come_late(save, encoding, label):
    text = "x,t,g\n" + "1.5,2.5,a\n" * 400_000 + f"3,4,{label}\n"
    groups = read_samples(save(text.encode(encoding)), group="g")
    assert [(each.group, len(each)) for each in groups] == [("a", 400_000), (label, 1)]


def test_text_that_is_not_in_its_encoding(read):
    with pytest.raises(NwplotError, match=r"line 302: the text is not valid utf-8.*--encoding"):
        read(f"x,t\n{ROWS}".encode() + b"1,\xff\n", encoding="utf-8")


def png():
    Image.new("RGB", (9, 9)).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def workbook():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", ROWS)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png(), "not a text table.*png.*save it as CSV"),
        (workbook(), "damaged or incomplete workbook"),
        (f"x,t\n{ROWS}1\0002,3\n".encode(), "not a text table"),
        (gzip.compress(f"x,t\n{ROWS}".encode())[:-9], "incomplete gzip"),
        (b"\x1f\x8bnot really", "damaged"),
    ],
    ids=["png", "xlsx", "NUL", "cut gzip", "false gzip"],
)
def test_files_that_are_no_table(read, content, message):
    with pytest.raises(NwplotError, match=message):
        read(content)


def test_paths_that_cannot_be_read(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(NwplotError, match=f"cannot read .*{path.name}"):
            read_samples(str(path))


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_small_table_comes_through_a_pipe_without_pandas(name):
    script = (
        "import sys; from nwplot.io.read import Dialect, read_columns;"
        f"print(read_columns({name!r}, Dialect()).x[0].values[0], 'pandas' in sys.modules)"
    )
    packed = gzip.compress(b"day,t\n1970-01-03,2\n")
    done = subprocess.run([sys.executable, "-c", script], input=packed, capture_output=True)
    assert done.stdout.split() == [b"2.0", b"False"]


@pytest.mark.parametrize(
    "options", [{"sep": "ab"}, {"decimal": ";"}, {"encoding": "zlib"}, {"date_format": "YYYY"}]
)
def test_bad_dialects(options):
    with pytest.raises(NwplotError, match=f"--{next(iter(options)).replace('_', '-')}"):
        Dialect(**options)


def test_a_separator_can_be_given(read):
    assert read("x~t\n1~2\n", sep="~").t[0] == read("x\tt\n1\t2\n", sep="tab").t[0] == 2


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_length_of_a_line_is_limited(save, end, pack):
    def text(length):
        return pack(end.join(["x,t,c", "1,2,a", "3,4," + "a" * (length - 4), "5,6,a"]).encode())

    assert len(read_samples(save(text(1 << 20)))[0]) == 3
    for length in (2**20 + 1, 4 << 20):
        with pytest.raises(NwplotError, match=r"line 3: .*1 MiB a line"):
            read_samples(save(text(length)))


def test_the_number_of_columns_is_limited(save):
    assert len(read_samples(save("x,t" + ",c" * 9998 + "\n1,2" + ",3" * 9998))[0]) == 1
    with pytest.raises(NwplotError, match="10,000 columns"):
        read_samples(save("x,t" + ",c" * 9999 + "\n1,2" + ",3" * 9999))


def test_a_huge_file_is_refused_unread(save):
    with open(path := save("x,t\n1,oops\n"), "r+b") as stream:  # noqa: PTH123
        stream.truncate((8 << 30) + 1)
    with pytest.raises(NwplotError, match="8 GiB"):
        read_samples(path)


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_gzip_bomb_is_refused_before_its_rows_are_kept(save, monkeypatch):
    monkeypatch.setattr(source, "INPUT_BYTES", Limit(60 << 20, "60 MiB"))
    path = save(gzip.compress(b"1.5,2.5\n" * 2**17) * 64)

    def attempt():
        with pytest.raises(NwplotError, match="60 MiB"):
            read_samples(path)

    assert peak_bytes(attempt) < 40e6  # the rows would take 130 MB


def test_a_large_gzip_file_under_the_limit_is_read_whole(save, monkeypatch):
    monkeypatch.setattr(source, "INPUT_BYTES", Limit(5 << 20, "5 MiB"))
    text = "".join(f"{n},1\n" for n in range(400_000))
    (sample,) = read_samples(save(gzip.compress(text.encode(), 1)))
    assert np.array_equal(sample.x[:, 0], np.arange(400_000))


def test_unused_columns_take_no_memory(save):
    rows = "".join(f"{n},1.5,{f'note {n},' * 40}z\n" for n in range(100_000))
    path = save("x,t" + ",c" * 41 + "\n" + rows)
    read_samples(path)
    assert peak_bytes(lambda: read_samples(path)) < len(rows) / 2
