"""The rows and columns that `fit` prints."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nwplot.cli.reports import fit_table

STANDARD = ["sigma", "sigma_t", "mean", "sd", "lower", "upper", "support"]
EVERYTHING = "--band ci prediction --quantiles 0.05 --density 0 1 --slope --hdr 0.9 --modes"


def test_default_is_200_points_across_the_range(cli):
    result = cli("fit")
    assert result.header == ["x", *STANDARD]
    assert_allclose(result.numbers("x"), np.linspace(0, 1, 200))


def test_columns_on_request(cli):
    extra = "pi_lower pi_upper ci_lower ci_upper se q_0.05 p_0 p_1 slope hdr_0.9 modes"
    assert cli(f"fit --at 0.5 {EVERYTHING}").header == ["x", *STANDARD, *extra.split()]


def test_one_observation_gives_the_normal_distribution(cli, folder):
    (folder / "one.csv").write_text("x,t\n0,3\n")
    options = "--quantiles 0.975 --density 3 --hdr 0.95 --modes --slope"
    cli(f"fit one.csv --sigma 1 --sigma-t 2 --at 1 {options} -o one.json")
    [row] = json.loads((folder / "one.json").read_text())
    reach = 2 * 1.959963985
    expected = {"mean": 3, "sd": 2, "lower": -1, "upper": 7, "support": np.exp(-0.5), "slope": 0}
    expected |= {"q_0.975": 3 + reach, "p_3": (8 * np.pi) ** -0.5, "modes": [3]}
    for name, value in (expected | {"hdr_0.95": [[3 - reach, 3 + reach]]}).items():
        assert_allclose(row[name], value, atol=1e-3, err_msg=name)


def test_level_and_band_kind_reach_the_fit(cli):
    def width(options, band):
        result = cli(f"fit data/nile.csv --sigma 5 --at 1920 {options}")
        return result.numbers(f"{band}_upper")[0] - result.numbers(f"{band}_lower")[0]

    assert width("--band prediction --level 0.5", "pi") < width("--band prediction", "pi")
    assert width("--band ci --level 0.5", "ci") < width("--band ci", "ci")
    assert width("--band ci", "ci") < width("--band simultaneous", "ci")


def test_rows_go_by_sigma_then_group_then_point(cli, folder):
    (folder / "g.csv").write_text("x,t,shop\n0,5,b\n1,5,b\n0,2,a\n1,2,a\n")
    result = cli("fit g.csv --group shop --sigma 1 2 --sigma-t 1 --at 0 1")
    assert result.header[:2] == ["shop", "x"]
    assert "".join(result.texts("shop")) == "aabbaabb"
    assert_allclose(result.numbers("sigma"), np.repeat([1, 2], 4))
    assert_allclose(result.numbers("mean"), [2, 2, 5, 5] * 2)


def test_two_predictors_have_a_grid_per_axis(cli):
    result = cli("fit data/grid.csv --sigma 0.1,0.2 --grid 3 --slope")
    assert result.header[:4] == ["x1", "x2", "sigma_x1", "sigma_x2"]
    assert result.header[-2:] == ["slope_x1", "slope_x2"]
    assert_allclose(result.numbers("x1"), np.repeat([0, 0.5, 1], 3))
    assert_allclose(result.numbers("x2"), np.tile([0, 0.5, 1], 3))


def test_full_matrix_follows_the_formula(cli):
    *x, t = np.loadtxt("data/grid.csv", delimiter=",", skiprows=1).T
    scaled = np.linalg.solve([[0.1, -0.05], [-0.05, 0.2]], np.array(x) - [[0.3], [0.6]])
    mean = np.average(t, weights=np.exp(-0.5 * (scaled**2).sum(0)))
    result = cli("fit --sigma-matrix 0.1,-0.05 -0.05,0.2 data/grid.csv --at 0.3,0.6")
    assert result.numbers("mean") == pytest.approx([mean])


def test_at_data_and_at_file_keep_their_order(cli, folder):
    (folder / "d.csv").write_text("x,t\n3,30\n1,10\n2,20\n")
    for at in ("--at data", "--at-file d.csv"):
        assert_allclose(cli(f"fit d.csv --sigma 0.01 {at}").numbers("mean"), [30, 10, 20])


def test_users_columns_give_way_to_ours(cli, folder):
    (folder / "d.csv").write_text("mean,t,mean_1,y\n0,0,a,7\n1,1,a,7\n")
    result = cli("fit d.csv -x mean t -t y --group mean_1 --sigma 1,2 --sigma-t 3 --at 0,1")
    assert result.header[:7] == "mean_1 mean_2 t sigma_mean sigma_t_1 sigma_t mean".split()  # noqa: SIM905
    assert [result.numbers(name)[0] for name in ("sigma_t_1", "sigma_t", "mean")] == [2, 3, 7]


@pytest.mark.parametrize(
    "line",
    [
        "fit data/nile.csv --sigma 4 --grid 23 --band simultaneous prediction --quantiles 0.5",
        "fit data/co2.csv --sigma 90d --at 1970-01-01 1971-01-01 1972-01-01 1972-06-01T06:00",
    ],
)
def test_chunks_change_nothing(line, cli, monkeypatch):
    whole = cli(line)
    monkeypatch.setattr(fit_table, "_CELLS_A_CHUNK", 35)
    chunked = cli(line)
    assert chunked.texts(whole.header[0]) == whole.texts(whole.header[0])
    for name in whole.header[1:]:
        assert_allclose(chunked.numbers(name), whole.numbers(name), rtol=1e-7, err_msg=name)


def test_notes_go_to_stderr_unless_quiet(cli):
    loud, quiet = (cli(f"fit data/co2.csv --sigma auto --grid 2 {flag}") for flag in ("", "-q"))
    assert "auto" in loud.err
    assert "59" in loud.err  # rows with no reading
    assert (quiet.out, quiet.err) == (loud.out, "")
