"""Tables as agencies, instruments and tools publish them. The numbers are made up."""

import csv
import io
import json
import shlex

import pytest
from numpy.testing import assert_allclose
from support import INPUTS

from nwplot.cli import run

CASES = json.loads((INPUTS / "tables" / "cases.json").read_text(encoding="utf-8"))
# cases.json says what each error must tell; these are our words for it.
ERROR_WORDS = {
    "missing_code.csv": ["line 7", "-99.99 looks like a code", "--missing -99.99", "missing none"],
    "text_x.csv": ["column 'week'", "holds text"],
    "seasons.csv": ["'2001-02' may be a month or a season", "--date-format %Y-%m"],
    "short_years.csv": ["--date-format %y.%m.%d if the year comes first", "%d.%m.%y"],
    "other_columns_mark.csv": ["line 2", "'3,100' is ambiguous", "--decimal , if it means 3.1"],
    "ditto.csv": ["line 3", "a quote"],
    "joined.csv": ["line 8", "second table", "--lines"],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["run"][4:50])
def test_cases(case, capfd, monkeypatch):
    monkeypatch.chdir(INPUTS / "tables")
    arguments = shlex.split(case["run"])
    status, (out, err) = run(arguments), capfd.readouterr()
    if "error_names" in case or (case.get("or_refused") and arguments[1] in ERROR_WORDS):
        assert (status, out) == (2, "")
        assert [word for word in ERROR_WORDS[arguments[1]] if word not in err] == []
    else:
        means = [float(row["mean"]) for row in csv.DictReader(io.StringIO(out))]
        assert_allclose(means, case["mean"], rtol=0, atol=1e-9)
