"""Arguments in any order, and clear refusals."""

import random
import re
import shutil

import click
import pytest
from support import ROOT

import nwplot
from nwplot.cli import program
from nwplot.stats.fit import Fit

REFUSALS = {
    "plto": "No such command 'plto'",
    "fit --sigam 1": "--sigma",
    "fit --sigma": "--sigma needs a value",
    "fit -o --slope": "-o needs a value",
    "fit --slope=1": "takes no value",
    "fit --sigma 0": "positive",
    "fit --sigma 0.1 -1": "not -1",
    "fit --sigma nan": "positive",
    "fit --sigma best": "aicc",
    "fit --sigma 30d": "date",
    "fit --sigma 0.02,0.06": "--sigma 0.02 0.06",
    "fit --sigma-t inf": "--sigma-t",
    "fit --degree 3": "--degree",
    "fit --density nan": "'--density': 'nan' is not",
    "fit nowhere.csv --hdr 90": "--hdr must lie",
    "fit --jumps": "--break",
    "fit --difference a b": "--group",
    "fit --logx": "--logx needs values above 0",
    "fit --bounds 1 0": "--bounds must",
    "fit --quantiles 5": "between 0 and 1",
    "fit --quantiles 0.5 0.50": "repeats",
    "fit --at soon": "soon",
    "fit --at 0.1,0.2": "spaces",
    "fit --at data 1": "either",
    "fit --band ci simultaneous": "same columns",
    "fit -o t.png": "CSV or JSON",
    "fit - --at-file -": "not both",
    "fit nowhere.csv": "nowhere.csv",
    "fit data/nile.csv data/engel.csv": "one file",
    "fit data/nile.csv -x month -t volume": "month",
    "fit data/grid.csv --sigma 0.1 --at 0.5": "2 values",
    "fit data/grid.csv --sigma 1,2,3": "3 values for 2",
    "fit data/grid.csv --sigma-matrix 1,1 1,1": "singular",
    "fit data/grid.csv --sigma-matrix 1,1 1": "2 rows of 2",
    "fig data/grid.csv -x x1 x2": "use surface",
    "fig -o fig.jpg": ".svg",
    "fig --xlim 1": "2 values",
    "fig --xlim 0 end": "--xlim cannot be used: 'end'",
    "fig --xlim 1 0": "--xlim must",
    "plot --no-density --cmap magma": "--cmap has no effect",
    "plot data/nile.csv --band ci prediction": "--band takes one value",
    "plot --band ci prediction": "--band takes one value",
    "plot --title Nile flow data/nile.csv": "quote a value",
    "plot --xlim 1 2 3": "--xlim takes 2 values",
    "fit data/nile.csv --degree 1 data/engel.csv": "one file",
    "fig --cmap virdis": "viridis",
    "fig --check base.svg": ".png",
    "fig --check a.png --update -o a.png": "--check uses",
    "surface --sigma 0.1 0.2": "commas",
    "surface data/grid.csv -x x1": "two or more",
    "surface --hold x3": "COL=VALUE",
    # Limits and outputs are refused before the file is even looked for.
    f"fit nowhere.csv --sigma {' 1' * 25}": "24 sigma",
    f"fit nowhere.csv -x {' a' * 21}": "20 predictors",
    "fit nowhere.csv --grid 10000001": "10 million",
    "fit nowhere.csv -x a b --grid 3163": "10 million",
    "fit data/grid.csv --grid 3163": "10 million",
    "fig nowhere.csv --size 100 100 --dpi 101": "100 megapixels",
    "fig --dpi 5000": "100 megapixels",
    "fig nowhere.csv -o missing/fig.png": "folder does not exist",
    "fig nowhere.csv --check missing/fig.png --update": "folder does not exist",
    "fit nowhere.csv -o data": "is a directory",
    "fit nowhere.csv -o data/nile.csv/out.csv": "cannot write",
    "fit --degree 0 --degree 1": "twice",
    "fit data/nile.csv -t year -y volume": "twice",
}
WITHOUT_EFFECT = [
    "fig --group a",
    "fig --update",
    "fig -x a",
    "fit --sep ;",
    "fit --level 0.9",
    "fit --sigma 0.1 --smooth 2",
    "fit --break 0.5 --jumps --slope",
    "fit --break 0.5 --jumps --grid 5",
    "fit data/nile.csv --group year --difference 1 2 --band prediction",
    "fit data/nile.csv --groups a",
    "fit --sheet a",
    "fit --title a",
    "fit --at 1 --grid 5",
    "fit --at 1 --at-file a.csv",
    "fit --sigma-matrix 1 --sigma 1",
    "fit --date-format %Y%m",
    "plot --facet",
    "plot --band spread --level 0.9",
    "plot --style book --level 0.9",
    "plot --no-density --cmap magma",
    "plot --no-density --sigma-t 0.1",
    "surface --sigma-t 1",
    "surface --hold x1=1",
    "bandwidth --dpi 100",
]


@pytest.mark.parametrize("line", REFUSALS, ids=lambda line: line[:50])
def test_refusal(line, cli, folder):
    cli(line).assert_refused(REFUSALS[line])
    assert [path.name for path in folder.iterdir()] == ["data"]


@pytest.mark.parametrize("line", WITHOUT_EFFECT)
def test_an_option_without_effect_is_refused(line, cli):
    cli(line).assert_refused(re.findall(r" -+([a-z-]+)", line)[-1], "no effect")


@pytest.mark.parametrize("name", ["nile.csv", "NILE.TXT", "readings"])
def test_arguments_work_in_any_order(name, cli):
    shutil.copy("data/nile.csv", name)
    parts = ["--sigma 5 9", "--at -1e3 -.5 1900", "-x year", "-t volume", "--slope", name]
    expected = cli(f"fit {name} --sigma 5 --sigma=9 --at -1e3 --at -.5 --at 1900 --slope").out
    shuffler = random.Random(name)
    for _ in range(12):
        shuffler.shuffle(parts)
        assert cli(f"fit {' '.join(parts)}").out == expected, parts


def test_a_file_that_shares_a_values_name_is_not_the_csv(cli, folder):
    for name in ("1", "x2"):
        (folder / name).touch()
    assert list(cli("fit --at 0 1").numbers("x")) == [0, 1]
    assert cli("fit -x x1 x2 data/grid.csv --sigma 1 --grid 1").header[:2] == ["x1", "x2"]


def test_a_file_may_start_with_a_dash(cli):
    shutil.copy("data/nile.csv", "./-n.csv")
    assert cli("fit --sigma 5 -- -n.csv").header[0] == "year"


@pytest.mark.parametrize(
    "line", ["in.csv -o in.csv", "in.csv -o link.csv", "--at-file in.csv -o in.csv"]
)
def test_an_input_is_never_overwritten(line, cli, folder):
    (folder / "in.csv").write_text("x,t\n0,1\n1,2\n")
    (folder / "link.csv").symlink_to("in.csv")
    cli(f"fit {line} --sigma 1").assert_refused("is an input")
    assert (folder / "in.csv").read_text() == "x,t\n0,1\n1,2\n"


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (MemoryError, 2, "out of memory"),
        (ImportError, 2, "cannot load"),
        (ZeroDivisionError, 70, "report it"),
    ],
)
def test_a_failure_in_mid_table_keeps_the_earlier_file(
    error, status, words, cli, folder, monkeypatch
):
    def fail_on_second_sigma(fit, at):
        if fit.sigma == 2:
            raise error
        return at

    monkeypatch.setattr(Fit, "slope", fail_on_second_sigma)
    (folder / "out.csv").write_text("earlier")
    result = cli("fit --sigma 1 2 --slope -o out.csv -q")
    assert result.status == status
    assert words in result.err
    assert (folder / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in folder.iterdir()) == ["data", "out.csv"]


def test_hold_reaches_the_figure(cli, folder):
    rows = (f"{i % 3},{i // 3 % 3},{i // 9},{i}\n" for i in range(27))
    (folder / "d.csv").write_text("a,b,Age,t\n" + "".join(rows))
    line = "surface d.csv -x a b age -t t --sigma 1 --view contour --dpi 30 -o s.svg --hold"
    assert cli(f"{line} age=1.75").status == 0
    assert "Age = 1.75" in (folder / "s.svg").read_text(encoding="utf-8")
    cli(f"{line} a=1").assert_refused("choose from Age")
    cli(f"{line} age=1 age=2").assert_refused("twice")


def test_version(cli):
    assert cli("--version").out == f"nwplot {nwplot.__version__}\n"


@pytest.mark.parametrize("name", program.commands)
def test_command_and_options_are_documented(name, cli):
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert f"## {name}\n" in page
    help = cli(f"{name} --help").out
    assert f"  nwplot {name} " in help
    for option in program.commands[name].params:
        if isinstance(option, click.Option):
            for flag in option.opts:
                assert re.search(f"`{flag}[ `]", page), flag
                assert re.search(f"(?m)^  (-\\S+, )?{flag}[ ,]", help), flag
