"""The reference numbers and the awkward inputs, through the command line."""

import json
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import INPUTS, REFERENCE, columns

from nwplot.stats.fit import Fit

CASES = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8"))
# cases.json says what each error must tell; these are our words for it.
ERROR_WORDS = {
    "column x has only one distinct value": [r"\bx\b", "one distinct value"],
    "column w, negative value, line 5": [r"\bw\b", "negative", "line 5"],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["run"][:60])
def test_awkward_input(case, cli, monkeypatch):
    monkeypatch.chdir(INPUTS)
    result = cli(case["run"])
    if "mean" in case:
        assert_allclose(result.numbers("mean"), case["mean"], rtol=0, atol=1e-7)
    elif "sigma_between" in case:
        low, high = case["sigma_between"]
        assert low <= json.loads(result.out)[0]["sigma"][0] <= (high or np.inf)
    else:
        result.assert_refused()
        for pattern in ERROR_WORDS[case["error_names"]]:
            assert re.search(pattern, result.err)


@pytest.mark.parametrize("source", ["", "data/ten_points.csv"])
def test_ten_points_match_r(source, cli):
    expected = columns(REFERENCE / "ten_points_expected.csv")
    sigmas = " ".join(map(str, dict.fromkeys(expected["sigma"])))
    at = " ".join(map(str, dict.fromkeys(expected["x"])))
    result = cli(f"fit --sigma {sigmas} --sigma-t same --at {at} --density -0.55 0 1 {source}")
    for name in ("sigma", "x", "mean", "p_-0.55", "p_0", "p_1"):
        assert_allclose(result.numbers(name), expected[name], rtol=0, atol=1e-10)
    sd = np.sqrt(expected["variance"])
    assert_allclose(result.numbers("sd"), sd, rtol=0, atol=1e-10)
    assert_allclose(result.numbers("lower"), expected["mean"] - 2 * sd, rtol=0, atol=1e-10)
    assert_allclose(result.numbers("upper"), expected["mean"] + 2 * sd, rtol=0, atol=1e-10)


def test_grid_matches_r(cli):
    shutil.copy(REFERENCE / "grid_900.csv", ".")
    expected = columns(REFERENCE / "grid_900_expected.csv")
    sigmas, at = (
        " ".join(dict.fromkeys(f"{a},{b}" for a, b in expected[names]))
        for names in (["sigma_x1", "sigma_x2"], ["x1", "x2"])
    )
    result = cli(f"fit grid_900.csv --sigma {sigmas} --at {at}")
    for name in expected.dtype.names:
        assert_allclose(result.numbers(name), expected[name], rtol=0, atol=1e-10)


def test_bandwidth_matches_np(cli):
    [report] = json.loads(cli("bandwidth data/nile.csv --sigma cv --format json").out)
    assert report["sigma"] == pytest.approx([1.65557], rel=0.01)


def test_fig_prints_eleven_integrals_for_each_sigma(cli, folder):
    places = "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1".split()  # noqa: SIM905
    integrals = [f"integral(p(t|x={x})dt)=1.000000000000" for x in places]
    expected = [line for s in (0.02, 0.06, 0.1) for line in (f"sigma={s}", *integrals)]
    assert cli("fig --dpi 30").out.splitlines() == expected
    assert (folder / "fig.png").read_bytes().startswith(b"\x89PNG")


def test_an_integral_that_is_off_fails_the_run(cli, monkeypatch):
    monkeypatch.setattr(Fit, "integral", lambda _fit, at: np.where(at > 0.95, 1 + 2e-6, 1))
    result = cli("fig --sigma 0.1 --dpi 30")
    assert result.status == 1
    assert b"x=1)dt)=1.000002" in result.stdout
    assert "p(t|x=1) integrates to 1.000002" in result.err


def test_fig_brackets_the_automatic_sigma(cli):
    [auto] = json.loads(cli("bandwidth data/nile.csv --format json").out)[0]["sigma"]
    sigmas = re.findall(r"^sigma=(\S+) sigma_t=", cli("fig data/nile.csv --dpi 30").out, re.M)
    assert_allclose(np.array(sigmas, float), [auto / 3, auto, 3 * auto], rtol=1e-5)


def test_fig_is_isotropic_on_the_page_and_tells_far_places_apart(cli, folder):
    (folder / "far.csv").write_text("x,t\n1000000000,0\n1000000004,300\n1000000010,1000\n")
    lines = cli("fig far.csv --sigma 2 --dpi 30").out.splitlines()
    assert lines[0] == "sigma=2 sigma_t=200"
    assert lines[4].startswith("integral(p(t|x=1000000003)dt)=")


def test_bandwidth_reports_the_leave_one_out_error(cli):
    data = columns("data/ten_points.csv")
    kernel = np.exp(-0.5 * (np.subtract.outer(data["x"], data["x"]) / 0.1) ** 2)
    others = kernel - np.eye(10)
    error = np.mean((data["t"] - others @ data["t"] / others.sum(1)) ** 2)
    [report] = json.loads(cli("bandwidth --sigma 0.1 --format json").out)
    assert report["method"] == "fixed"
    assert report["loo_mse"] == pytest.approx(error)
    assert report["loo_r2"] == pytest.approx(1 - error / data["t"].var())
    assert report["degrees_of_freedom"] == pytest.approx(np.sum(1 / kernel.sum(1)))
    assert re.search(rf"leave-one-out MSE +{error:g}\n", cli("bandwidth --sigma 0.1").out)


def test_bandwidth_reports_each_rule_and_draws_its_curve(cli, folder):
    report = json.loads(cli("bandwidth --sigma cv aicc --format json -o curve.svg").out)
    assert [entry["method"] for entry in report] == ["cv", "aicc"]
    assert "<svg" in (folder / "curve.svg").read_text(encoding="utf-8")
    assert cli("bandwidth --sigma cv aicc -o report.json").out == ""
    assert json.loads((folder / "report.json").read_text()) == report
