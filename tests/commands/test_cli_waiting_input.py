"""With no file named, a command reads the data that wait on standard input, and never hangs."""

import os
import sys
import threading
from pathlib import Path
from subprocess import PIPE

import pytest
from command_line import finish, spawn, start

from nwplot.cli import stdin

TABLE = b"age,height\n0,1\n1,3\n2,2\n"
FIT = "fit --sigma 1 --at 1"


@pytest.fixture
def pipe(monkeypatch):
    """The end to write to, of a pipe that is standard input."""
    read_end, write_end = os.pipe()
    with os.fdopen(read_end) as reader, os.fdopen(write_end, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", reader)
        yield writer


def test_a_pipe_and_a_redirected_file_are_read():
    result = finish(start(FIT, stdin=PIPE), TABLE)
    assert result.header[0] == "age"
    assert "built-in" not in result.err
    with Path("data/nile.csv").open() as file:
        assert spawn(FIT, stdin=file).header[0] == "year"


@pytest.mark.parametrize("command", ["plot", "surface", "bandwidth"])
def test_the_other_commands_read_it_too(command, pipe, cli):
    pipe.write(b"a,b,c\n0,0,1\n0,1,2\n1,0,4\n1,1,5\n")
    pipe.close()
    x = "a b" if command == "surface" else "a"
    assert cli(f"{command} -x {x} -t c --sigma 1 -o out.svg").status == 0


def test_a_late_producer_is_waited_for(pipe, cli):
    threading.Timer(0.2, lambda: (pipe.write(TABLE), pipe.close())).start()
    assert cli(FIT).header[0] == "age"


def test_an_idle_pipe_gives_the_built_in_data_and_says_so_even_when_quiet(pipe, cli, monkeypatch):
    monkeypatch.setattr(stdin, "PATIENCE", 0.01)
    result = cli(f"{FIT} -q")
    assert result.header[0] == "x"
    assert "built-in" in result.err
    assert "give - to wait" in result.err
    cli(f"{FIT} -x age").assert_refused("-x has no effect on the built-in data")


def test_a_producer_that_failed_is_not_passed_over_in_silence(pipe, cli):
    pipe.close()
    assert "standard input is empty" in cli(f"{FIT} -q").err


def test_fig_leaves_it_alone(pipe, cli):
    pipe.write(TABLE)
    result = cli("fig --sigma 0.1 --dpi 30")
    assert "p(t|x=0.1)" in result.out
    assert "built-in" in result.err


def test_points_on_standard_input_are_not_the_data(pipe, cli):
    pipe.write(b"x\n0.25\n")
    pipe.close()
    assert cli("fit --sigma 1 --at-file -").texts("x") == ["0.25"]


def test_waiting_data_are_never_overwritten():
    with Path("data/nile.csv").open() as file:
        spawn("fit -o data/nile.csv", stdin=file).assert_refused("is an input")
