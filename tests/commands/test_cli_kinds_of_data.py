"""Times of day, and years on a date axis."""


def test_times_of_day_are_printed_without_a_date(cli, folder):
    (folder / "d.csv").write_text("x,t\n00:00,1\n10:00,2\n20:00,4\n")
    fit = "fit d.csv --sigma 6h --at"
    assert cli(f"{fit} data").texts("x") == ["00:00:00", "10:00:00", "20:00:00"]
    assert cli(f"{fit} 0:00").texts("x") == ["00:00:00"]
    assert cli(f"{fit} 0:00 9:00:00.5").texts("x") == ["00:00:00.000", "09:00:00.500"]
    assert "p(t|x=02:00:00)" in cli("fig d.csv --sigma 6h --dpi 30").out


def test_a_date_that_happens_to_be_day_zero_stays_a_date(cli):
    assert "\n1970-01-01," in cli("fit data/co2.csv --sigma 30d --at 1970-01-01").out


def test_years_bound_a_date_axis(cli):
    plot = "plot data/co2.csv --sigma 300d --dpi 30 -o - --xlim"
    years = cli(f"{plot} 1990 2000")
    assert (years.status, years.stdout) == (0, cli(f"{plot} 1990-01-01 2000-01-01").stdout)
