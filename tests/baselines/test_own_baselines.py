"""Our own figures against their baselines. NWPLOT_RENEW_BASELINES=1 stores them afresh."""

import os
from pathlib import Path

import pytest
from support import ROOT

from nwplot.cli import run

FIGURES = {
    "fig": "fig",
    "book": "plot --style book --sigma 0.06",
    "surface": "surface",
    "plot": "plot sample_data/engel.csv --sigma 150 --sigma-t 40 --degree 1 "
    "--quantiles 0.1 0.9 --hdr 0.5 --modes",
}
NEVER_RENEWED = ("fig", "book", "surface")  # release 0.1.0 made them


@pytest.mark.parametrize("name", FIGURES)
def test_figure_matches_its_baseline(name, monkeypatch, capfd):
    monkeypatch.chdir(ROOT)
    baseline = Path(__file__).with_name(f"{name}.png")
    renew = (
        ["--update"] if "NWPLOT_RENEW_BASELINES" in os.environ and name not in NEVER_RENEWED else []
    )
    status = run([*FIGURES[name].split(), "--dpi", "50", "--check", str(baseline), *renew])
    assert status == 0, capfd.readouterr().err
