"""Tables as agencies, instruments and tools publish them. The numbers are made up."""

import csv
import io
import json
import shlex
from datetime import date

import pytest
from numpy.testing import assert_allclose
from support import INPUTS

from nwplot import NwplotError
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


T = [3.5, 4.25, 2.5, 6.75]
DAYS = [(date(2024, 3, day) - date(1970, 1, 1)).days for day in (11, 12, 13, 14)]
YEARS = [2001, 2002, 2003, 2004]
OTHER = [11.5, 12.5, 13.5, 14.5]


def rows(template):
    """Four lines. In `template`, n counts from 1, d from 11, y from 2001, and t is from T."""
    return "".join(
        template.format(n=n, d=n + 10, y=n + 2000, t=t) + "\n" for n, t in enumerate(T, 1)
    )


# The text, the options, and the values of x.
PUBLISHED = {
    "FRED": ("observation_date,DGS10\n2024-03-10,.\n" + rows("2024-03-{d},{t}"), {}, DAYS),
    "FRED text": (
        "Title:       10-Year Rate, Constant Maturity\nSeries ID:   DGS10\n"
        "Date Range:  2024-03-11 to 2024-03-14\nLast Updated: 2024-03-15 3:18 PM CDT\n"
        "Notes:       See release H.15\n\nDATE        VALUE\n" + rows("2024-03-{d}  {t}"),
        {},
        DAYS,
    ),
    "NOAA CO2": (
        "# Free to use\n#\n#  (-99.99 is missing)\n# year  month  mean  days\n"
        + "  2000  3  -99.99  -1\n"
        + rows("  {y}  3   {t}  -1"),
        {"x": ["year"], "t": "mean", "missing": [-99.99]},
        YEARS,
    ),
    "NOAA buoy": (
        "#YY  MM DD hh mm WDIR WVHT  VIS\n#yr  mo dy hr mn degT    m  nmi\n"
        + "2000 07 14 21 40   MM   MM   MM\n"
        + rows("{y} 07 14 21 40   MM  {t}   MM"),
        {"x": ["YY"], "t": "WVHT", "missing": "MM"},
        YEARS,
    ),
    "NOAA climate": (
        "Global Land and Ocean, May\nUnits: Degrees Celsius\nBase Period: 1901-2000\n"
        "Missing: -999\nYear,Anomaly\n" + rows("{y},{t}"),
        {},
        YEARS,
    ),
    "NOAA daily": (
        '"STATION","NAME","DATE","PRCP","TMAX"\n'
        + rows('"US01","A TOWN, WA US","2024-03-{d}",,"  {t}"'),
        {"x": ["DATE"], "t": "TMAX"},
        DAYS,
    ),
    "NASA GISS": (
        "Land-Ocean: Global Means\nYear,Jan,Feb,J-D,DJF\n"
        + rows("{y},-.19,.26,{t},***")
        + "2005,1.09,***,***,***\n",
        {"x": ["Year"], "t": "J-D"},
        YEARS,
    ),
    "NASA GISS text": (
        "Land-Ocean Temperature Index (C)\n---------\n\nYear No_Smoothing  Lowess(5)\n---------\n"
        + rows("{y}     {t}     -0.09")
        + "\nDivide by 100 to get changes in degrees.\nExample --   Table Value :   40\n",
        {"x": ["Year"], "t": "No_Smoothing"},
        YEARS,
    ),
    "NASA POWER": (
        "-BEGIN HEADER-\nDates (month/day/year): 01/01/2001 through 12/31/2005\n"
        "Location: Latitude  31.5587   Longitude 74.3507\nT2M   Temperature, at 2 Meters (C)\n"
        "-END HEADER-\nYEAR,DOY,T2M\n" + rows("{y},1,{t}") + "2005,1,-999.0\n",
        {"x": ["YEAR"], "t": "T2M", "missing": ["-999"]},
        YEARS,
    ),
    "Eurostat": (
        "freq,unit,geo\\TIME_PERIOD\t2021 \t2022 \t2023 \nA,PC,AL\t: \t: c\t: \n"
        + rows("A,PC,C{n}\t: \t{d}.5 \t{t} ep"),
        {"x": ["2022"], "t": "2023"},
        OTHER,
    ),
    "Eurostat sheet": (
        "Data extracted on 15/03/2024 from [ESTAT],,\nDataset:,Rate [une_rt],\n,,\n"
        "TIME,2022,2023\nGEO (Labels),,\n" + rows("C{n},{d}.5,{t}") + "C5,:,:\n,,\n"
        "Special value,,\n:,not available,\n",
        {},
        OTHER,
    ),
    "USGS": (
        "# U.S. Geological Survey\n#\n#   TS  parameter  Description\n#\n"
        "agency_cd\tsite_no\tdatetime\t18_00060\t18_00060_cd\n5s\t15s\t20d\t14n\t10s\n"
        + rows("USGS\t08220000\t2024-03-{d}\t{t}\tA:e"),
        {"x": ["datetime"], "t": "18_00060"},
        DAYS,
    ),
    "World Bank": (
        '\ufeff"Data Source","World Development Indicators",\n\n"Last Updated Date","2024-07-01",\n'
        '\n"Country Name","Country Code","1960","2021","2022","2023",\n"A, Rep.","A","","","","",\n'
        + rows('"C{n}","C","","{d}.5","{t}","",'),
        {"x": ["2021"], "t": "2022"},
        OTHER,
    ),
    "World Bank DataBank": (
        "Country Name,2021 [YR2021],2022 [YR2022]\nA,..,..\n"
        + rows("C{n},{d}.5,{t}")
        + ",,\n,,\nData from database: World Development Indicators,,\n"
        "Last Updated: 07/01/2024,,\n",
        {},
        OTHER,
    ),
    "Campbell logger": (
        '"TOA5","site","CR1000","12"\n"TIMESTAMP","RECORD","BattV","AirT"\n'
        '"TS","RN","Volts","Deg C"\n"","","Min","Avg"\n"2024-03-10 00:00:00",0,12.5,"NAN"\n'
        + rows('"2024-03-{d} 00:00:00",{n},12.5,{t}'),
        {"x": ["1"], "t": "4"},
        DAYS,
    ),
    "HOBO logger": (
        '"Plot Title: pond"\n"#","Date Time, GMT-05:00","Temp, °C (LGR S/N: 1)","Stopped"\n'
        + rows("{n},03/{d}/24 12:00:00 AM,{t},")
        + "5,03/15/24 12:00:00 AM,,Logged\n",
        {"x": ["2"], "t": "3"},
        DAYS,
    ),
    "Open-Meteo": (
        "latitude,longitude,elevation,timezone\n52.5,13.4,38.0,GMT\n\ntime,temperature (°C)\n"
        + rows("2024-03-{d}T00:00,{t}"),
        {},
        DAYS,
    ),
    "MySQL": (
        "+------+------+\n| year | rate |\n+------+------+\n"
        + rows("| {y} | {t} |")
        + "| 2005 | NULL |\n+------+------+\n5 rows in set (0.00 sec)\n",
        {},
        YEARS,
    ),
    "a sheet with summaries": (
        "Site,Year,Rate\n"
        + rows("s{n},{y},{t}")
        + "Min,2001,2.5\nMax,2004,6.75\nAverage,2002.5,4.25\n,,\nChecked by,me,2024-03-15\n",
        {},
        YEARS,
    ),
    "a total on top": ("Area,a,b\nTotal,50,17\n" + rows("s{n},{d}.5,{t}"), {}, OTHER),
    "a total under x": ("year,rate\n" + rows("{y},{t}") + "Sum,17\n", {}, YEARS),
    "a total by any name": ("Area,a,b\n" + rows("s{n},{d}.5,{t}") + "World,52,17\n", {}, OTHER),
    "subtotals": (
        "Area,a,b\nN,11.5,3.5\nN,12.5,4.25\nN Total,24,7.75\nS,13.5,2.5\nS,14.5,6.75\n"
        "Subtotal,28,9.25\nGrand Total,52,17\n",
        {},
        OTHER,
    ),
    "years below the names": ("Area,a,b\nYear,2020,2020\n" + rows("s{n},{d}.5,{t}"), {}, OTHER),
    "years under any label": ("Area,a,b\nName,2010,2020\n" + rows("s{n},{d}.5,{t}"), {}, OTHER),
    "properties above the dates": (
        "Date,a,b\nLatitude,52.1,53.2\nStation ID,10382,10147\n" + rows("2024-03-{d},{d}.5,{t}"),
        {"x": ["a"], "t": "b"},
        OTHER,
    ),
    "ONS": (
        '"Title","Prices"\n"CDID","AB12"\n"Source dataset ID","MM23"\n"PreUnit",""\n"Unit","%"\n'
        '"Release date","14-02-2024"\n"Next release","20 March 2024"\n"Important notes",\n'
        + rows('"{y}","{t}"'),
        {},
        YEARS,
    ),
    "LabVIEW": (
        "LabVIEW Measurement\t\nDecimal_Separator\t.\nOperator\tme\n***End_of_Header***\t\t\n"
        "X_Value\tVoltage\tComment\n" + rows("{d}.5\t{t}"),
        {},
        OTHER,
    ),
    "numbered columns": ("year,rate\n(1),(2)\n" + rows("{y},{t}"), {}, YEARS),
    "a total labelled last": ("a,b,c\n" + rows("{y},{t},s{n}") + "8,17,Total\n", {}, YEARS),
    "a source with its year": ("year,rate\n" + rows("{y},{t}") + "Source: me,2024\n", {}, YEARS),
    "Subtotal as a name": ("Bills\nSubtotal,tip\n" + rows("{d}.5,{t}"), {"x": ["Subtotal"]}, OTHER),
    "dates as names": ("Area,2024-01,2024-02\n" + rows("s{n},{d}.5,{t}"), {}, OTHER),
    "falling years as names": ("Area,2020,2010\n" + rows("s{n},{d}.5,{t}"), {}, OTHER),
    "a second table, by its lines": (
        "a,b\n1,2\n3,4\n5,6\n\nyear,rate\n" + rows("{y},{t}") + "\nc,d\n1,2\n",
        {"lines": (6, 10)},
        YEARS,
    ),
}


@pytest.mark.parametrize(("text", "options", "x"), PUBLISHED.values(), ids=PUBLISHED)
def test_published_layouts(read, text, options, x):
    sample = read(text, **options)
    assert (sample.x[:, 0].tolist(), sample.t.tolist()) == (x, T)


@pytest.mark.parametrize(
    ("layout", "x", "t"),
    [
        ("FRED text", "DATE", "VALUE"),
        ("NOAA buoy", "YY", "WVHT"),
        ("NOAA climate", "Year", "Anomaly"),
        ("Eurostat sheet", "2022", "2023"),
        ("Campbell logger", "TIMESTAMP", "AirT"),
        ("Open-Meteo", "time", "temperature (°C)"),
        ("MySQL", "year", "rate"),
        ("ONS", "Title", "Prices"),
        ("LabVIEW", "X_Value", "Voltage"),
    ],
)
def test_the_main_header_gives_the_names(read, layout, x, t):
    text, options, _ = PUBLISHED[layout]
    sample = read(text, **options)
    assert (sample.x_names, sample.t_name) == ((x,), t)


def test_the_lower_of_two_header_lines_is_the_main_one(read):
    assert read("When,What\nyear,rate\n" + rows("{y},{t}")).x_names == ("year",)


def test_a_column_answers_to_its_name_on_any_header_line(read):
    sample = read("In,Out,Out\nyear,a,b\n,rate,error\n" + rows("{y},{t},1"), x=["In"], t="rate")
    assert (sample.x_names, sample.t_name, sample.t.tolist()) == (("In",), "rate", T)


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        ("NOAA climate", "left out 4 of lines 1 to 4"),
        ("a total under x", "left out line 6 of"),
        ("a total on top", "'Total 50 17'"),
        ("a total by any name", "line 6, which adds up the others: 'World'"),
        ("subtotals", "subtotals among the data: 2"),
    ],
)
def test_what_is_left_out_is_said(read, caplog, layout, words):
    read(PUBLISHED[layout][0])
    assert words in caplog.text


TWO_READINGS = {
    "two tables": ("x,t\n1,2\n3,4\n\nx,t\n5,6\n7,8\n", "line 5.*second table.*--lines"),
    "two tables of two widths": (
        "a,b,c\n1,2,3\n4,5,6\n7,8,9\n\nx,t\n" + rows("{y},{t}") * 3,
        "line 2.*rows of numbers.*--lines",
    ),
    "a second table with other names": (
        "a,b\n" + rows("{y},{t}") + "\nc,d\n5,6\n7,8\n",
        "line 7.*--lines",
    ),
    "a sorted header": (rows("{y},{t}") + "x,t\n5,6\n", "line 1.*rows of numbers"),
    "years as names, twice": (("Area,2010,2020\n" + rows("s{n},{n},{t}")) * 2, "line 6.*second"),
    "a total without a label": ("a,b\n" + rows("{d}.5,{t}") + "52,17\n", "line 6.*may be a total"),
    "a total beside a rate": (
        "g,a,b\nWorld,13,17\n" + rows("s,{d}.5,{t}"),
        "line 2.*may be a total",
    ),
    "a mean of all": ("g,a,b\n" + rows("s{n},{d},{t}") + "All areas,12.5,4\n", "line 6.*a total"),
    "other years as names": (
        "".join(f"Area,{y},{y + 10}\n" + rows("s{n},{n},{t}") for y in (2010, 2011)),
        "line 6.*second",
    ),
    "subtotals in any language": (
        "g,a,b\n" + (rows("N,{d}.5,{t}") + "N Ergebnis,52,17\n") * 2,
        "line 6.*may be a total",
    ),
    "subtotals above their rows": (
        "g,a,b\n" + ("North,52,17\n" + rows("s,{d}.5,{t}")) * 2,
        "line 2.*may be a total",
    ),
    "a column that starts late": (
        "id,a,b\n" + rows("{n},,{t}") * 400 + rows("{n},{d},{t}"),
        "choose the columns",
    ),
    **{
        f"the code {code}": ("x,t\n" + rows("{n},{t}") + f"5,{code}\n", "line 6.*looks like a code")
        for code in (-6999, -2147483648, "-3.402823e+38", "9.9E+37", "1e20")
    },
    "nothing but a fill value": (
        "x,t\n1,-3.4028235e38\n2,-3.4028235e38\n",
        "line 2.*looks like a code",
    ),
    "nothing but a code": ("x,t\n1,-999\n2,-999\n", "line 2.*--missing -999"),
    "ditto marks at the end": ('x,t,g\n1,2,a\n3,4,"\n5,6,"\n7,8,b\n', "line 3: a quote"),
    "a bad last row": ("x,t\n1,2\n3,4\n5,offline\n", "line 4.*--missing"),
}


@pytest.mark.parametrize(("text", "message"), TWO_READINGS.values(), ids=TWO_READINGS)
def test_what_has_two_readings_is_refused(read, text, message):
    with pytest.raises(NwplotError, match=message):
        read(text)


def test_lines_keep_a_row_that_only_looks_like_a_total(read):
    assert len(read(TWO_READINGS["a total without a label"][0], lines=(1, 6))) == 5


@pytest.mark.parametrize("label", ["Max", "SD", "Allen"])
def test_a_name_is_no_total(read, label):
    assert len(read("name,a,b\n" + rows("s{n},{d}.5,{t}") + f"{label},15.5,5\n")) == 5


@pytest.mark.parametrize("label", ["Total", "All ages"])
def test_a_category_at_either_end_of_a_long_table_is_kept(read, label):
    these, others = f"{label},1,2\n" * 2, "women,3,4\n" * 3000
    assert len(read("g,x,t\n" + these + others)) == len(read("g,x,t\n" + others + these)) == 3002


def test_a_price_list_has_no_total(read):
    assert len(read("months,price\n1,5\n2,10\n3,15\n6,30\n9,45\n")) == 5


def test_vast_values_among_their_like_are_no_codes(read):
    assert read("x,t\n1,3e23\n2,6e24\n3,2e30\n").t.tolist() == [3e23, 6e24, 2e30]


def test_a_gap_in_another_column_does_not_hide_its_mark(read):
    with pytest.raises(NwplotError, match="ambiguous"):
        read("y\tn\tq\n2000\t12.345\t\n2001\t13.346\t1,5\n", x=["y"], t="n")


def test_a_rounded_total_is_left_out_but_a_chance_sum_is_not(read):
    assert len(read("g,a,b\n" + rows("s{n},{d}.5,{t}") + "World,52.1,17.01\n")) == 4
    assert len(read("g,a,b\nu,1,2\nv,2,4\nw,3,6\n")) == 3
