"""--check and --update, and the same from Python."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import nwplot
from nwplot.baseline import load

PLOT = "plot forty.csv --dpi 30 --check base.png"
CHANGES = {
    "--sigma 0.05005": "mean changed by",
    "--sigma 0.05 --cmap magma": "magma",
    "--sigma 0.05 --xlabel time": "x label was 'x' and is now 'time'",
    "--sigma 0.05 --title New": "title",
    "--sigma 0.05 --no-points": "observations disappeared",
    "--sigma 0.05 --no-density": "heatmap disappeared",
    "--sigma 0.05 --band none": "edge disappeared",
    "--sigma 0.05 --style classic": "classic",
    "--sigma 0.05 --size 5 5": "size",
}


def write_forty(moved=0.0):
    random = np.random.default_rng(7)
    x = random.random(40)
    t = np.sin(6 * x) + random.normal(0, 0.2, 40)
    t[11] += moved * np.ptp(t)
    np.savetxt("forty.csv", np.c_[x, t], delimiter=",", header="x,t", comments="")
    return x, t


def test_each_change_fails_and_is_named(cli):
    write_forty()
    assert cli(f"{PLOT} --sigma 0.05 --update").status == 0
    baseline = Path("base.png").read_bytes()
    for options, words in CHANGES.items():
        result = cli(f"{PLOT} {options}")
        assert result.status == 1, options
        assert words in result.err
    x, _ = write_forty(moved=0.005)
    result = cli(f"{PLOT} --sigma 0.05")
    assert result.status == 1
    assert f"at x = {x[11]:.4g}" in result.err
    assert Path("base.png").read_bytes() == baseline


@pytest.mark.parametrize("command", ["fig", "surface", "surface --view contour"])
def test_every_figure_notices_a_thousandth_of_sigma(command, cli, folder):
    check = f"{command} --dpi 30 --check base.png --sigma"
    assert cli(f"{check} 0.1 --update").status == 0
    assert cli(f"{check} 0.1001").status == 1
    with Image.open("base.png") as base, Image.open("base-diff.png") as diff:
        assert diff.width == 3 * base.width
        assert diff.height > base.height
    assert cli(f"{check} 0.1").status == 0
    assert sorted(path.name for path in folder.iterdir()) == ["base.png", "data"]


def test_the_criterion_curve_can_be_checked(cli):
    check = "bandwidth --dpi 30 --check base.png --sigma cv"
    assert cli(f"{check} --update").status == 0
    assert cli(check).status == 0
    assert cli(f"{check} --degree 1").status == 1


def test_a_missing_baseline_fails_and_names_update(cli, folder):
    result = cli("fig --check base.png")
    assert result.status == 1
    assert "--update" in result.err
    assert not (folder / "base.png").exists()


def test_ordinary_output_is_no_baseline(cli):
    cli("plot --dpi 30")
    cli("plot --dpi 30 --check plot.png").assert_refused("plain PNG", "--update")


@pytest.mark.parametrize("hiding", ["--no-points", "--xlim 0.5 1", "--tlim -2 -1"])
def test_the_record_omits_observations_that_do_not_show(hiding, cli):
    x, t = write_forty()
    hidden = (x < 0.5) & (t > -1)
    assert cli(f"{PLOT} --sigma 0.05 {hiding} --update").status == 0
    numbers = [
        part.ravel()
        for series in load(Path("base.png")).series.values()
        for part in (series.values, series.x)
        if part is not None
    ]
    assert not np.isclose(np.concatenate(numbers)[:, None], t[hidden], rtol=0, atol=2e-8).any()


def test_check_from_python():
    fit = nwplot.fit(*write_forty(), sigma=0.05, sigma_t=0.2)
    Image.new("RGB", (1, 1)).save("base-diff.png")
    nwplot.check(nwplot.plot(fit, dpi=30), "base.png", update=True)
    assert Path("base-diff.png").exists()  # not ours, so not ours to remove

    figure = nwplot.plot(fit, dpi=40)
    nwplot.check(figure, Path("base.png"))
    figure.axes[0].set_ylabel("height")
    with pytest.raises(AssertionError, match="'t' and is now 'height'"):
        nwplot.check(figure, "base.png")
