"""The stored record, and the comparison of two records."""

import base64
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from nwplot import NwplotError
from nwplot.baseline import stored
from nwplot.baseline.compare import changes
from nwplot.draw.record import Drawn, Series
from nwplot.scales import TimeScale

FROZEN = Path(__file__).with_name("version-1.png")
X = np.array([0, 0.5, 1])
VERSION_1 = Drawn(
    {"panel: title": "気温 σ = 0.1", "panel: colour map": "viridis"},
    {
        "panel: mean": Series(np.array([0.25, np.nan, -1.5]), 4.0, X),
        "panel: band": Series(np.array([[0, 0.5], [-1, 1], [-2, -1.0]]), 4.0, X),
        "panel: x window": Series(np.array([1e9, 1e9 + 2]), 2.0),
    },
)
VERSION_2 = replace(
    VERSION_1,
    artists={
        "panel: mean": {
            "outline": np.array([0, 0, 2000, 1000, 2000, 1000, 4000, 2000]),
            "colour": np.array([217, 72, 15, 255]),
            "style": "- None",
        }
    },
)
VERSION_3 = replace(
    VERSION_2, details={"panel: x axis": {"ticks": "ours", "size": np.array([833])}}
)


def png_with(text, path):
    info = PngInfo()
    info.add_text(stored.KEY, text)
    Image.new("RGB", (4, 4)).save(path, pnginfo=info)
    return path


def curve(values, scale=4.0, x=X):
    return Drawn({}, {"mean": Series(np.array(values, float), scale, x)})


def test_version_1_stays_readable():
    record = stored.read(FROZEN)
    assert record.texts == VERSION_1.texts
    assert_allclose(record.series["panel: band"].values, [[0, 0.5], [-1, 1], [-2, -1]])
    assert changes(record, VERSION_1) == []
    assert changes(record, VERSION_2) == []  # it cannot object to what it never recorded


def test_version_2_stays_readable():
    record = stored.read(FROZEN.with_name("version-2.png"))
    assert record.artists["panel: mean"]["colour"].tolist() == [217, 72, 15, 255]
    assert changes(record, VERSION_2) == changes(record, VERSION_3) == []


def test_version_3_stays_readable():
    record = stored.read(FROZEN.with_name("version-3.png"))
    assert record.details["panel: x axis"]["size"].tolist() == [833]
    assert changes(record, VERSION_3) == []


@pytest.mark.parametrize(
    ("outline", "is_same"),
    [
        ([0, 0, 4000, 2000], True),
        ([0, 0, 1000, 503, 1000, 503, 4000, 2000], True),
        ([0, 0, 1000, 506, 1000, 506, 4000, 2000], False),
        ([0, 0, 2000, 1000], False),
        ([0, 0, 100, 50, 1900, 950, 4000, 2000], False),
        ([], False),
    ],
)
def test_outlines_are_compared_as_shapes_not_as_vertices(outline, is_same):
    mean = VERSION_2.artists["panel: mean"] | {"outline": np.array(outline, int)}
    assert (changes(VERSION_2, replace(VERSION_2, artists={"panel: mean": mean})) == []) == is_same


@pytest.mark.parametrize("seed", range(20))
def test_any_series_reads_back_and_a_move_past_the_tolerance_shows(seed, tmp_path):
    random = np.random.default_rng(seed)
    scale = 10 ** random.uniform(-12, 12)
    values = scale * (random.choice([0, 1e6]) + random.random((30, random.integers(1, 4))))
    values[3] = np.nan
    x = np.sort(random.random(30)) * 10 ** random.uniform(-12, 12)
    text = stored.encode(curve(values, scale, x))[stored.KEY]
    record = stored.read(png_with(text, tmp_path / "a.png"))
    assert changes(record, curve(values + 0.9e-6 * scale, scale, x)) == []
    values[7, 0] += 1.1e-6 * scale
    assert len(changes(record, curve(values, scale, x))) == 1


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (curve([1, 2.1, 3]), "mean changed by 2.5% of its scale at x = 0.5: from 2 to 2.1"),
        (curve([1, 2, np.nan]), "mean became blank at x = 1"),
        (curve([1, 2]), "mean went from 3 to 2 values"),
        (curve([1, 2, 3], x=np.array([0, 0.6, 1])), "mean moved along x: from 0.5 to 0.6"),
        (curve([1, 2, 3], scale=5), "mean changed scale from 4 to 5"),
        (Drawn({}, {}), "mean disappeared"),
        (Drawn({"title": "A"}, curve([1, 2, 3]).series), "title appeared: 'A'"),
    ],
)
def test_changes_in_words(after, words):
    assert changes(curve([1, 2, 3]), after) == [words]


def test_places_on_a_date_axis_are_dates():
    days = np.array([0, 365.2, 730])
    after = Drawn({}, {"mean": Series(np.array([1.0, 0, 3]), 4.0, days, TimeScale())})
    [words] = changes(curve([1, 2, 3], x=days), after)
    assert "at 1971-01-01:" in words


def packed(json):
    return "1:" + base64.b64encode(zlib.compress(json.encode())).decode()


GOOD = stored.encode(VERSION_1)[stored.KEY]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("4" + GOOD[1:], "upgrade nwplot"),
        ("", "damaged"),
        (GOOD[:-8], "damaged"),
        (GOOD[:40] + GOOD[40:60].swapcase() + GOOD[60:], "damaged"),
        (packed("[]"), "damaged"),
        (packed('{"texts":{},"series":{"a":{"scale":1}}}'), "damaged"),
        (
            packed('{"texts":{},"series":{"a":{"scale":NaN,"shape":[1],"values":[1],"x":null}}}'),
            "damaged",
        ),
    ],
    ids=range(7),
)
def test_a_record_that_cannot_be_trusted_is_refused(text, words, tmp_path):
    with pytest.raises(NwplotError, match=words):
        stored.read(png_with(text, tmp_path / "a.png"))


@pytest.mark.parametrize("length", [0, 20, 100, -30])
def test_a_cut_file_is_refused(length, tmp_path):
    (tmp_path / "a.png").write_bytes(FROZEN.read_bytes()[:length])
    with pytest.raises(NwplotError, match="damaged or not a PNG"):
        stored.read(tmp_path / "a.png")
