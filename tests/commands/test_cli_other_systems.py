"""What Windows and unusual disks do differently, imitated here."""

import errno
import io
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from nwplot.cli import output, run


def test_arguments_are_not_expanded_on_windows(folder, monkeypatch, capfd):
    (folder / "d.csv").write_text("d*,$HOME\n0,1\n1,3\n")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    line = ["nwplot", "fit", "d.csv", "-x", "d*", "-t", "$HOME", "--sigma", "1"]
    monkeypatch.setattr(sys, "argv", line)
    assert run() == 0
    assert capfd.readouterr().out.startswith("d*,")


def test_messages_are_not_written_as_raw_bytes(cli, monkeypatch):
    """A Windows console reads those in its code page; a stream from `open` converts them."""
    write = os.write
    monkeypatch.setattr(os, "write", lambda to, raw: write(to, raw.decode("cp437").encode()))
    cli("fit σ.csv").assert_refused("σ.csv")


class Invalid(io.BytesIO):
    def writelines(self, lines):
        raise OSError(errno.EINVAL, "Invalid argument")


def test_a_closed_pipe_is_an_invalid_argument_on_windows_only(cli, monkeypatch):
    monkeypatch.setattr(output, "standard_stream", lambda descriptor: Invalid())
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform="linux"))
    cli("bandwidth --sigma 1").assert_refused("Invalid argument")
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(SystemExit, match="141"):
        cli("bandwidth --sigma 1")


def test_a_disk_without_inodes(cli, folder, monkeypatch):
    def without_inode(*arguments, stat=Path.stat, **keywords):
        found = stat(*arguments, **keywords)
        fields = {name: getattr(found, name) for name in dir(found) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ino": 0})

    monkeypatch.setattr(Path, "stat", without_inode)
    shutil.copy("data/nile.csv", "in.csv")
    (folder / "out.csv").write_text("earlier")
    assert cli("fit in.csv --sigma 5 -o out.csv").status == 0
    cli("fit in.csv --sigma 5 -o in.csv").assert_refused("is an input")


@pytest.mark.parametrize("name", ["Fig.png", "FIG-diff.png"])
def test_an_output_that_differs_from_the_baseline_only_in_case(name, cli):
    cli(f"fig -o {name} --check fig.png --update").assert_refused("--check uses")
