import shlex
import shutil

import pytest
from command_line import Result
from support import SAMPLE_DATA

from nwplot.cli import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, with the sample data in data/."""
    shutil.copytree(SAMPLE_DATA, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capfdbinary):
    def call(line):
        status = run(shlex.split(line))
        out, err = capfdbinary.readouterr()
        return Result(status, out, err.decode())

    return call
