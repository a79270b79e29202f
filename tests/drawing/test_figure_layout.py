"""Lettering fits and stays literal, and figures keep to themselves."""

import io
import pickle
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from drawing_support import groups, layers, layout_faults, sample_of, ten, wave, wave_fit
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import nwplot
from nwplot import Fit
from nwplot.draw.figure_options import Look
from nwplot.draw.page import lettering
from nwplot.draw.style import style_of
from nwplot.scales import TimeScale
from nwplot.scales.plain import whole_values

LONG = "household expenditure on food and non-alcoholic drink, in francs a year " * 3
X, T = wave(80)


def dated(days):
    return Fit(sample_of(19_000 + days * X, T, x_scales=(TimeScale(),)), days / 20, 0.1)


FIGURES = {
    "main": lambda: nwplot.fig(ten(), sigma=[0.02, 0.06, 0.1]),
    "small": lambda: nwplot.fig(ten(), sigma=[0.02, 0.1], size=(3.3, 2.5)),
    "long labels": lambda: nwplot.plot(ten(), title=LONG, xlabel=LONG, tlabel=LONG),
    "japanese": lambda: nwplot.plot(wave_fit(x_names=("気温" * 40,), t_name="売上（円）" * 9)),
    "offsets": lambda: nwplot.fig(nwplot.fit(X + 1e9, T + 1e7, 0.05, 0.1)),
    "tiny": lambda: nwplot.plot(nwplot.fit(X * 1e-12, T * 1e-20, 5e-14, 1e-21)),
    "timestamps": lambda: nwplot.fig(nwplot.fit(1e18 + 1e5 * X, T, 1e4, 0.1), size=(3, 2)),
    "one row": lambda: nwplot.fig(nwplot.fit([3], [4], 1, 1)),
    "constant x": lambda: nwplot.plot(nwplot.fit(0 * X, T, 1, 0.1)),
    "constant t": lambda: nwplot.plot(nwplot.fit(X, 0 * T, 0.1, 0.1), density=False),
    "years": lambda: nwplot.plot(dated(9000)),
    "hours": lambda: nwplot.plot(dated(0.3), size=(4, 3)),
    "many groups": lambda: nwplot.plot(groups(30, 10), band="none", size=(6, 4)),
    "facets": lambda: nwplot.plot(groups(5), facet=True, quantiles=[0.1, 0.9]),
}


@pytest.mark.parametrize("name", FIGURES)
def test_nothing_overlaps_or_is_clipped(name):
    assert layout_faults(FIGURES[name]()) == []


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_a_users_axes_keep_to_their_own_room(layout):
    figure = Figure(figsize=(9, 8), layout=layout)
    FigureCanvasAgg(figure)
    above, below = figure.subplots(2)
    assert nwplot.plot(wave_fit(), below, title="mine") is figure
    assert "mean" in layers(below) and not above.lines
    assert below.get_title() == "mine"
    assert layout_faults(figure) == []
    with pytest.raises(nwplot.NwplotError, match="size has no effect"):
        nwplot.plot(ten(), above, size=(4, 3))


def test_a_grid_of_the_users_axes_has_no_overlaps():
    figure = Figure(figsize=(11, 8))
    FigureCanvasAgg(figure)
    for ax in figure.subplots(2, 2).flat:
        nwplot.plot(wave_fit(40), ax)
    assert layout_faults(figure) == []


def saved(figure, format):
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure.savefig(file, format=format)
    return file.getvalue()


@pytest.mark.parametrize("text", [r"$\nope{$ _a_ <b> & --> c", "_気温 $5 to $6"])
def test_users_text_is_drawn_as_typed(text, caplog):
    fits = [wave_fit(20, i, group=f"{text}{i}", x_names=(text,)) for i in range(2)]
    figure = nwplot.plot(fits, title=text, tlabel="a\x00b", band="none")
    for label in (figure.axes[0].xaxis.label, figure.legends[0].get_texts()[0], *figure.texts):
        assert label.get_text().startswith(text) and not label.get_parse_math()
    ElementTree.fromstring(saved(figure, "svg"))
    assert (b"IPAexGothic" in saved(figure, "pdf")) == ("気" in text)
    assert not caplog.records


def test_a_letter_that_no_font_has_is_reported(caplog):
    saved(nwplot.plot(ten(), title="한", band="none"), "png")
    assert "no glyph for 한" in caplog.text


def current_settings():
    return {name: mpl.rcParams[name] for name in mpl.rcParams if name != "backend"}


def test_threads_draw_the_same_figures_and_leave_the_settings_alone():
    def draw(width):
        return saved(nwplot.plot(ten(), size=(width, 3), dpi=40, band="none"), "raw")

    before, widths = current_settings(), [3, 7, 4, 6]
    with ThreadPoolExecutor(2) as pool, warnings.catch_warnings():
        together = list(pool.map(draw, widths))
    assert current_settings() == before
    assert together == [draw(width) for width in widths]


def test_a_pdf_has_no_type_3_font():
    pdf = saved(nwplot.plot(ten(), band="none"), "pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_the_users_settings_neither_change_the_figure_nor_are_changed():
    plain = saved(nwplot.plot(ten(), title="気温"), "png")
    theirs = {"font.family": "serif", "font.size": 20, "axes.grid": True, "xtick.major.size": 9}
    with mpl.rc_context(theirs | {"lines.marker": "x", "image.origin": "lower"}):
        before = current_settings()
        assert saved(nwplot.plot(ten(), title="気温"), "png") == plain
        assert current_settings() == before


def test_figures_show_in_a_notebook_and_can_be_pickled():
    figure = nwplot.plot(ten())
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert saved(pickle.loads(pickle.dumps(figure)), "png") == saved(figure, "png")


def test_drawing_loads_neither_pyplot_nor_the_japanese_fonts_package():
    script = (
        "import sys, nwplot;"
        "nwplot.fig(nwplot.fit([0, 1], [0, 1], 1, 1), title='\\u6c17')._repr_png_();"
        "print({'matplotlib.pyplot', 'matplotlib_fontja', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("seed", range(40))
def test_tick_labels_read_back_as_their_values(seed):
    rng = np.random.default_rng(seed)
    step = rng.choice([1, 2, 2.5, 5]) * 10.0 ** rng.integers(-20, 20)
    ticks = step * (rng.choice([-3, 0, 7, 10**9]) + np.arange(6))
    read = [float(label.replace("−", "-")) for label in whole_values(list(ticks))]
    np.testing.assert_allclose(read, ticks, atol=step / 1000, rtol=0)


def test_folding_loses_no_word_until_the_lines_run_out():
    assert lettering.folded(LONG, 10, 200, most_lines=20).split() == LONG.split()
    assert lettering.folded("kernels, σ = 0.1", 10, 65) == "kernels,\nσ = 0.1"
    assert lettering.folded(LONG * 1000, 10, 200).endswith("…")


def test_the_default_colour_map_darkens_in_even_steps():
    rgb = style_of(Look()).cmap(np.linspace(0, 1, 9))[:, :3]
    luminance = ((rgb + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    steps = np.diff(116 * np.cbrt(luminance))  # of CIE lightness
    np.testing.assert_allclose(steps, steps.mean(), rtol=0.15)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: nwplot.plot(wave_fit(), size=(3.3, 2.5)),
        lambda: nwplot.plot(groups(4), facet=True, size=(3.5, 3.5)),
        lambda: nwplot.fig(ten(), sigma=[0.02, 0.06, 0.1], size=(3.5, 5)),
    ],
)
def test_lettering_is_seven_points_in_a_journals_column(draw):
    figure = draw()
    assert layout_faults(figure) == []
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 6.99


def tick_labels(fit):
    axis = nwplot.plot(fit, band="none").axes[0].xaxis
    return [label.get_text() for label in axis.get_ticklabels()], axis.major.formatter.get_offset()


@pytest.mark.parametrize("days", [1, 0.3, 0.01])
def test_times_of_day_have_no_date(days):
    labels, shared = tick_labels(
        Fit(sample_of(days * X, T, x_scales=(TimeScale(),)), days / 20, 0.1)
    )
    assert len(labels) >= 3 and shared == ""
    assert all(re.fullmatch(r"\d\d:\d\d", label) for label in labels)


def test_two_days_get_hours():
    assert "12:00" in tick_labels(dated(2))[0]
