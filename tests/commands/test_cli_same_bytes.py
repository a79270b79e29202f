"""The same command writes the same bytes anywhere, and they say nothing about where."""

import os
import re
import socket
import subprocess
import sys
from io import BytesIO

import pytest
from command_line import spawn
from PIL import Image

MATPLOTLIBRC = """
font.family: serif
font.size: 20
lines.linewidth: 9
axes.facecolor: black
image.cmap: jet
savefig.bbox: tight
savefig.dpi: 17
savefig.transparent: True
svg.fonttype: none
pdf.compression: 0
text.usetex: True
timezone: Asia/Tokyo
date.epoch: 2000-01-01T00:00:00
axes.formatter.use_locale: True
no.such.key: 1
"""
ELSEWHERE = {
    "TZ": "Pacific/Auckland",
    "OPENBLAS_NUM_THREADS": "2",
    "PYTHONHASHSEED": "5",
    "SOURCE_DATE_EPOCH": "1000000000",
    "MPLBACKEND": "no-such-backend",
}


@pytest.mark.parametrize(
    "line",
    [
        "plot {data}/co2.csv --sigma 90d --sigma-t 1 --title 気温 -o out.pdf",
        "fig --sigma 0.1 -o out.svg",
        "surface {data}/grid.csv --view contour -o out.png",
        "plot {data}/engel.csv -o out.png",
    ],
)
def test_same_bytes_in_any_surroundings(line, folder):
    line = line.format(data=(folder / "data").as_posix()) + " --dpi 40"
    other = folder / "other"
    other.mkdir()
    (other / "matplotlibrc").write_text(MATPLOTLIBRC)
    here, there = spawn(line), spawn(line, cwd=other, env=ELSEWHERE)
    assert (there.out, there.err) == (here.out, here.err)
    [image] = folder.glob("out.*")
    assert (other / image.name).read_bytes() == image.read_bytes()


def test_the_users_locale_is_never_adopted(folder):
    """Few machines have a locale with other month names, so ask which one is in force."""
    (folder / "matplotlibrc").write_text("axes.formatter.use_locale: True")
    report = """
import atexit, locale, pathlib
atexit.register(lambda: pathlib.Path("in-force").write_text(locale.setlocale(locale.LC_TIME)))
"""

    def in_force_after(code):
        command = [sys.executable, "-c", report + code, "plot", "--sigma=1", "--dpi=20"]
        environment = os.environ | {"LC_ALL": "C.UTF-8"}
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)
        return (folder / "in-force").read_text()

    assert in_force_after("import matplotlib") != "C"
    assert in_force_after("from nwplot.cli import main; main()") == "C"


def test_png_metadata_is_only_the_resolution(cli):
    image = Image.open(BytesIO(cli("plot data/nile.csv --dpi 30 -o -").stdout))
    image.load()
    assert set(image.info) == {"dpi"}


@pytest.mark.parametrize("name", ["out.svg", "out.pdf"])
def test_vector_files_name_no_origin(name, cli, folder):
    assert cli(f"plot {folder.as_posix()}/data/nile.csv --dpi 30 -o {name}").status == 0
    text = (folder / name).read_text("latin-1")
    words = re.sub(r'(?s)stream\n.*?endstream|base64,[^"]*', "", text)
    assert not re.search(rf"Date|dc:|[Mm]atplotlib\.org|Producer|nile|{folder.name}", words)
    assert socket.gethostname() not in words.split()
