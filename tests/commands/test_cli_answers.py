"""Made-up data whose right answers are known, through the commands with their defaults."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROOT, columns

from nwplot.baseline import load

LIMITS = "--band prediction ci --quantiles 0.01 0.99"


@pytest.fixture(autouse=True)
def answers(folder):
    shutil.copytree(ROOT / "tests" / "data" / "answers", folder, dirs_exist_ok=True)


@pytest.fixture
def plotted(cli, folder):
    def layers(arguments):
        result = cli(f"plot {arguments} --dpi 30 --check base.png --update")
        assert result.status == 0, result.err
        return {name[6:]: series for name, series in load(folder / "base.png").series.items()}

    return layers


def test_far_points_leave_the_middle_alone(cli):
    data = columns("stray.csv")
    middle = data[(data["x"] > 0) & (data["x"] < 10)]
    line = np.polyval(np.polyfit(middle["x"], middle["t"], 1), [3.5, 6.5])
    assert_allclose(cli("fit stray.csv --at 3.5 6.5").numbers("mean"), line, atol=0.2)


@pytest.mark.parametrize(("name", "top"), [("binary", 1), ("cover", 100), ("positive", np.inf)])
def test_bands_and_quantiles_stay_within_the_bounds(name, top, cli):
    result = cli(f"fit {name}.csv {LIMITS}")
    for column in ("mean", "pi_lower", "pi_upper", "ci_lower", "ci_upper", "q_0.01", "q_0.99"):
        values = result.numbers(column)
        assert np.isfinite(values).mean() > 0.9, column
        assert 0 <= np.nanmin(values) <= np.nanmax(values) <= top, column


def test_bounds_can_be_lifted(cli):
    held, free = (cli(f"fit cover.csv {bounds}") for bounds in ("", "--bounds -inf inf"))
    assert held.numbers("upper").max() == 100 < free.numbers("upper").max()


@pytest.mark.parametrize("model", ["", "--sigma auto", "--sigma 1.5 --degree 2"])
def test_counts_are_repeated_rows(model, cli):
    options = f"-x x -t t --grid 9 --slope {LIMITS} {model}"
    short, long = cli(f"fit counts.csv --counts n {options}"), cli(f"fit counts_long.csv {options}")
    for name in long.header:
        assert_allclose(short.numbers(name), long.numbers(name), 1e-4, 1e-6, err_msg=name)


def test_a_dose_response_is_an_s_on_a_log_axis(cli):
    result = cli("fit dose.csv --logx")
    x = result.numbers("x")
    assert_allclose(np.diff(np.log(x)), np.log(x[1] / x[0]))
    errors = result.numbers("mean") - 100 * x / (x + 1)
    assert np.sqrt(np.mean(errors**2)) < 1.5  # the noise has an sd of 4


@pytest.mark.parametrize("model", ["", "--sigma auto"])
def test_the_ends_of_a_cycle_meet(model, cli):
    north, again = cli(f"fit compass.csv --period 360 --at 0 360 {model}").numbers("mean")
    assert north == pytest.approx(again)
    assert north == pytest.approx(10, abs=0.5)


def test_the_peak_is_at_local_noon(cli):
    result = cli("fit local_time.csv --grid 96")
    peak = result.texts("time")[result.numbers("mean").argmax()]
    assert "2024-05-01T11:30" <= peak <= "2024-05-01T12:30"
    assert peak.endswith("+09:00")


def test_small_groups_are_points_and_stop_nothing(cli, plotted):
    result = cli("fit small_group.csv -x x -t t --group g --at 5")
    assert result.texts("g") == ["a", "b"]
    assert result.err.count("not fitted") == 2
    report = json.loads(cli("bandwidth small_group.csv -x x -t t --group g --format json").out)
    assert [entry["group"] for entry in report] == ["a", "b"]
    layers = plotted("small_group.csv -x x -t t --group g")
    assert sum(name.startswith("mean") for name in layers) == 2
    assert sum(name.startswith("observations") for name in layers) == 4


def test_each_curve_ends_with_its_groups_data(plotted):
    layers = plotted("group_ranges.csv -x x -t t --group g")
    means = [series for name, series in layers.items() if name.startswith("mean")]
    ends = sorted(tuple(mean.x[np.isfinite(mean.values)][[0, -1]]) for mean in means)
    assert_allclose(ends, [(0.015, 3.982), (6.021, 9.922)], atol=0.05)


def test_a_log_response_gives_the_geometric_mean(cli):
    data = columns("positive.csv")
    kernel = np.exp(-0.5 * ((data["x"] - 2) / 0.5) ** 2)
    expected = np.exp(np.average(np.log(data["t"]), weights=kernel))
    for flag in ("--logt", "--logy"):
        result = cli(f"fit positive.csv --sigma 0.5 --at 2 {flag}")
        assert result.numbers("mean") == pytest.approx([expected])


def test_the_event_is_the_label_whose_share_is_fitted(cli, folder):
    (folder / "d.csv").write_text("x,t\n" + "0,won\n0,lost\n0,lost\n0,lost\n1,won\n" * 3)
    line = "fit d.csv -x x -t t --sigma 0.01 --at 0"
    assert cli(f"{line} --event won").numbers("mean") == pytest.approx([0.25])
    assert cli(f"{line} --event lost").numbers("mean") == pytest.approx([0.75])
    cli(line).assert_refused("--event won")


def test_smooth_scales_the_local_width(cli):
    usual, double = (cli(f"fit stray.csv --grid 9 --smooth {f}").numbers("sigma") for f in (1, 2))
    assert np.ptp(usual) > 0
    assert_allclose(double, 2 * usual, rtol=0.05)


def test_degree_two_is_exact_on_a_parabola(cli, folder):
    (folder / "d.csv").write_text("x,t\n" + "".join(f"{x},{x * x}\n" for x in range(9)))
    assert cli("fit d.csv --sigma 2 --degree 2 --at 0.5").numbers("mean") == pytest.approx([0.25])


@pytest.fixture
def steps(folder):
    """Group b lies 2 above a, and both step up by 3 at x = 0.5."""
    random = np.random.default_rng(0)
    x, is_b = random.random(600), np.arange(600) % 2
    t = x + 2 * is_b + 3 * (x >= 0.5) + random.normal(0, 0.1, 600)
    rows = (f"{a},{b},{'ab'[c]}\n" for a, b, c in zip(x, t, is_b, strict=True))
    (folder / "steps.csv").write_text("x,t,g\n" + "".join(rows))
    return "steps.csv -x x -t t --group g --break 0.5"


@pytest.mark.parametrize("model", ["", "--sigma 0.1 --degree 1"])
def test_difference(model, steps, cli):
    line = f"fit {steps} {model} --difference b a --grid 7"
    result, whole = cli(line), cli(f"{line} --band simultaneous")
    assert result.header == ["x", "difference", "se", "ci_lower", "ci_upper"]
    assert_allclose(result.numbers("difference"), 2, atol=0.15)
    assert (whole.numbers("ci_lower") < result.numbers("ci_lower")).all()
    assert (whole.numbers("ci_lower") < 2).all() and (whole.numbers("ci_upper") > 2).all()


@pytest.mark.parametrize("model", ["", "--sigma 0.1 --degree 1"])
def test_jumps(model, steps, cli):
    result = cli(f"fit {steps} {model} --jumps --level 0.999 --groups b a")
    assert result.header == ["g", "x", "jump", "se", "ci_lower", "ci_upper"]
    assert (result.texts("g"), result.texts("x")) == (["b", "a"], ["0.5", "0.5"])
    assert (result.numbers("ci_lower") < 3).all() and (result.numbers("ci_upper") > 3).all()
    assert_allclose(result.numbers("jump"), 3, atol=0.15)


def test_reading_options_reach_the_reader(cli, folder):
    (folder / "d.csv").write_text("x,t\n0,100\n1,100\n\nx,t\n0,1\n1,lost\n2,3\n")
    result = cli("fit d.csv --lines 5 8 --missing lost --sigma 1 --at 1")
    assert result.numbers("mean") == pytest.approx([2])
