"""nwplot as a process: pipes, signals, full disks, terminals and start-up."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from command_line import finish, spawn, start

resource = pytest.importorskip("resource", reason="these tests need POSIX")
LONG = "fit --sigma 0.1 --sigma-t 0.1 --grid 10000000"
BUILT_IN = "nwplot: using the built-in data; name a file, or - for standard input\n"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_standard_input_after_a_list_option_in_an_ascii_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = start("fit --sigma 1 --at 0.5 -", stdin=subprocess.PIPE, env=ascii_only)
    result = finish(process, "気温,売上\n0,1\n1,3\n".encode())
    assert result.header[0] == "気温"
    assert result.numbers("mean") == pytest.approx([2])


def test_redirected_input_is_never_overwritten():
    with Path("data/nile.csv").open() as stdin:
        spawn("fit - -o data/nile.csv", stdin=stdin).assert_refused("is an input")


def test_png_on_stdout_moves_the_text_to_stderr(cli, folder):
    result = cli("fig --sigma 0.1 --dpi 30 -o - -q")
    assert result.stdout.startswith(b"\x89PNG")
    assert result.stdout.endswith(b"IEND\xaeB`\x82")
    assert result.err.startswith("sigma=0.1\nintegral(")
    assert names(folder) == ["data"]


def test_closed_pipe_ends_quietly():
    process = start(LONG)
    assert process.stdout.readline().startswith(b"x,sigma")
    process.stdout.close()
    result = finish(process)
    assert (result.status, result.err) == (141, BUILT_IN)


def test_notes_stay_out_of_the_output_when_stderr_is_closed(folder):
    # Only the second σ is narrow enough to leave its band empty, and to say so.
    spawn("fit --sigma 0.5 0.001 --at 0.5 --band ci -o out.csv", preexec_fn=lambda: os.close(2))
    lines = (folder / "out.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["x", "0.5", "0.5"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_full_standard_output():
    with Path("/dev/full").open("wb") as full:
        spawn("fit --sigma 1 --at 0", stdout=full).assert_refused("No space left")


@pytest.mark.parametrize("line", ["fit --sigma 0.1 -o out.csv", "fig --sigma 0.1 -o out.png"])
def test_a_disk_that_fills_keeps_the_earlier_file(line, folder):
    import matplotlib.font_manager  # noqa: F401  (so that the child has no font cache to write)

    output = folder / line.split()[-1]
    output.write_text("earlier")
    result = spawn(line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    result.assert_refused(output.name)
    assert output.read_text() == "earlier"
    assert names(folder) == ["data", output.name]


def sizes(folder):
    for path in folder.glob(".*"):
        with suppress(FileNotFoundError):
            yield path.stat().st_size


def as_in_the_foreground():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_in_mid_table_keeps_the_earlier_file(stop, folder):
    (folder / "out.csv").write_text("earlier")
    process = start(f"{LONG} -o out.csv", preexec_fn=as_in_the_foreground)
    while process.poll() is None and not any(size > 1000 for size in sizes(folder)):
        time.sleep(0.01)
    process.send_signal(stop)
    result = finish(process)
    assert (result.status, result.err) == (-stop, BUILT_IN)
    assert (folder / "out.csv").read_text() == "earlier"
    assert names(folder) == ["data", "out.csv"]


def test_ctrl_c_while_reading():
    process = start("fit -", stdin=subprocess.PIPE, preexec_fn=as_in_the_foreground)
    process.stdin.write(b"x,t\n" + b"1,2\n" * 100_000)  # returns once nwplot is reading
    process.send_signal(signal.SIGINT)
    assert finish(process) == (-signal.SIGINT, b"", "")


def test_long_work_shows_progress_on_a_terminal():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    process = start(LONG, stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    shown = b""
    try:
        while b"%|" not in shown:
            shown += os.read(screen, 999)
    finally:
        process.kill()
        process.wait()
        os.close(screen)
    assert b"fitting" in shown


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("fit --help", {"numpy", "matplotlib"}),
        ("fit --sigma 0.1 --at 0.5", {"pandas", "matplotlib", "tqdm"}),
        ("fit data/co2.csv --grid 2", {"pandas", "matplotlib", "tqdm"}),
        ("fig --dpi 30", {"pandas", "scipy", "tqdm", "matplotlib.pyplot"}),
    ],
)
def test_start_up_imports_only_what_it_needs(line, unwanted):
    result = spawn(line, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\S+)$", result.err, re.M))
    assert result.status == 0
    assert "click" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("words", "offer"),
    [
        ("su", "surface"),
        ("plot --sigma 1 2 --qua", "--quantiles"),
        ("plot --band si", "simultaneous"),
    ],
)
def test_shell_completion(words, offer):
    env = {"_NWPLOT_COMPLETE": "bash_complete", "COMP_WORDS": f"nwplot {words}"}
    result = spawn("", env=env | {"COMP_CWORD": str(len(words.split()))})
    assert result.out.split() == [f"plain,{offer}"]
