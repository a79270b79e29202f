"""fig --sweep and nwplot.sweep, short of a browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

import nwplot
from nwplot.datasets import ten_points
from nwplot.draw.figures import sweep
from nwplot.draw.page import player

X, T = ten_points().x[:, 0], ten_points().t


@pytest.fixture(autouse=True)
def few_frames(monkeypatch):
    monkeypatch.setattr(sweep, "_FRAMES", 5)


def loo_error(sigma):
    kernel = np.exp(-0.5 * (np.subtract.outer(X, X) / sigma) ** 2) * (1 - np.eye(len(X)))
    return np.mean((T - kernel @ T / kernel.sum(1)) ** 2)


def test_the_page_has_the_errors_of_the_formula_and_opens_on_the_least(cli, folder):
    assert cli("fig --sweep 0.02 0.32 --dpi 30 --title '<i>&'").status == 0
    page = (folder / "fig.html").read_text(encoding="utf-8")
    frames = re.findall(r'alt="σ = (\S+), leave-one-out error (\S+)"[^>]*?( hidden)?>', page)
    sigmas, errors = np.array([frame[:2] for frame in frames], float).T
    assert (len(frames), sigmas[0], sigmas[-1]) == (5, 0.02, 0.32)
    assert errors == pytest.approx(list(map(loo_error, sigmas)), rel=2e-3)
    [shown] = [number for number, frame in enumerate(frames) if not frame[2]]
    assert errors[shown] == pytest.approx(min(map(loo_error, np.geomspace(0.02, 0.32, 999))), 2e-3)
    assert "<title>&lt;i&gt;&amp;</title>" in page
    assert not re.search(r"https?:|src=\"(?!data:)", page)


def test_an_animation_of_dates(cli):
    assert cli("fig data/co2.csv --sweep 30d 300d --dpi 30 -o moving.gif").status == 0
    with Image.open("moving.gif") as gif:
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
        assert len({frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(gif)}) == 5


def test_a_page_of_noisy_pictures_shrinks_to_fit(monkeypatch):
    moving = nwplot.fig(nwplot.fit(X, T), sweep=(0.02, 0.3), dpi=30)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 400, 3), np.uint8))
    moving = replace(moving, frames=[frame._replace(image=noise) for frame in moving.frames])
    assert len(moving.html()) > 200_000
    monkeypatch.setattr(player, "_MOST_PAGE_BYTES", 100_000)
    assert 50_000 < len(moving.html()) < 110_000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("0.3 0.1", "--sweep must go from a low"),
        ("0 1", "--sweep takes two positive widths"),
        ("auto 1", "--sweep takes two positive widths"),
        ("0.1 1 --dpi 500", "4,000 pixels"),
        ("0.1 1 -o a.png", ".html or .gif"),
        ("0.1 1 --sigma 0.1", "--sigma has no effect"),
        ("0.1 1 --check a.png", "--check has no effect"),
    ],
)
def test_refusals(options, words, cli):
    cli(f"fig --sweep {options}").assert_refused(words)
