"""Fits of one predictor on a common frame: what `fig` and `plot` both draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from nwplot import datasets
from nwplot.draw import labels, record, windows
from nwplot.draw.curves import Curves, Layers, fixed_grid, trace
from nwplot.draw.marks import heatmap, regions
from nwplot.draw.marks.lines import Manner, Strokes, caveat, line_look, swatch
from nwplot.draw.marks.points import (
    MOST_MARKERS,
    draw_binned,
    draw_ellipses,
    draw_markers,
    mark_outliers,
    marker_look,
    outlier_key,
)
from nwplot.draw.options import Look
from nwplot.draw.page.figure import Panel, add_colour_bar, set_axes
from nwplot.draw.page.legend import Key
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import MUTED, Pen, Style, style_of
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.bands.kinds import BANDS
from nwplot.stats.fit import Fit


@dataclass
class Scene:
    """Draws panels, and gathers the one legend that they share."""

    curves: dict[Fit, Curves]
    frame: Frame
    layers: Layers
    style: Style

    def __post_init__(self) -> None:
        self._named: Key = {}
        self._explained: Key = {}
        self._played_down: set[str] = set()
        self._markers: dict[Sample, str] = {}  # of the groups that the legend names
        self._outliers: dict[Sample, int] = {}

    @property
    def keys(self) -> list[Key]:
        """Which fit is which, then what each kind of mark means."""
        outliers = outlier_key(sum(self._outliers.values()))
        colour = MUTED if self._named else self.style.pen.mean
        caveats = caveat(self._played_down, self.layers.graded, colour)
        return [self._named, self._explained | caveats | outliers]

    def draw_heatmaps(
        self, panels: dict[Fit, Panel], barred: Sequence[Panel], shape: tuple[int, int]
    ) -> None:
        """Heatmaps on one colour scale, which the `barred` panels show."""
        graded = self.layers.graded
        heats = [heatmap.measure(self.curves[fit], self.frame, shape, graded) for fit in panels]
        scale, exceeded = heatmap.colour_scale(heats)
        for panel, heat in zip(panels.values(), heats, strict=True):
            image = heatmap.draw(panel.ax, heat, self.frame, scale, self.style)
            if self.style.fades and heat.visibly_fades(scale):
                self._played_down.add("faded")
            if panel in barred:
                add_colour_bar(
                    panel, image, labels.DENSITY, "max" if exceeded else "neither", Scale()
                )

    def draw(self, ax: Axes, pens: dict[Fit, Pen]) -> None:
        """Every layer but the heatmap."""
        sample = next(iter(pens)).sample
        set_axes(ax, (self.frame.x, self.frame.t), self.frame.rulers)
        if self.layers.points:
            self._draw_points(ax, pens)
        for fit, pen in pens.items():
            self._draw_curves(ax, self.curves[fit], pen, len(pens))
        if self.style.ellipses and is_built_in(sample):
            self._explained |= _draw_truth(ax, self.frame.x)

    def _draw_points(self, ax: Axes, pens: dict[Fit, Pen]) -> None:
        clouds: dict[Sample, Pen] = {}
        for fit, pen in pens.items():
            clouds.setdefault(fit.sample, pen)
        if len(clouds) == 1:  # several σ share one set of points, which is none of their colours
            clouds = dict.fromkeys(clouds, self.style.pen)
        count = sum(map(len, clouds))
        for sample, pen in clouds.items():
            self._outliers[sample] = mark_outliers(ax, sample, pen, self.frame)
        if count > MOST_MARKERS:
            self._explained |= draw_binned(ax, clouds, self.frame, self.layers.density)
            return
        for sample, pen in clouds.items():
            look = marker_look(pen, count, self.style.hollow_points)
            self._markers[sample] = pen.marker if pen.name else "none"
            self._explained |= draw_markers(ax, sample, pen, self.frame, look)
        if self.style.ellipses:
            for fit, pen in pens.items():
                self._explained |= draw_ellipses(ax, fit, pen, self.frame)

    def _draw_curves(self, ax: Axes, curves: Curves, pen: Pen, crowd: int) -> None:
        layers, bare = self.layers, not self.layers.density
        cased = self.style.cased and layers.density
        manner = Manner(self.frame.t, crowd, cased, self.style.fades, layers.graded)
        strokes = Strokes(ax, curves, pen, manner)
        mean = strokes.mean(self._markers.get(curves.fit.sample, "none"))
        (self._named if pen.name else self._explained).update(mean)
        if layers.band:
            band = BANDS[layers.band]
            shaded = bare or band.of_mean
            # Two deviations out, a map that starts from white is too pale to hide the band.
            clear = not band.takes_level and self.style.cmap(0.0) == (1, 1, 1, 1)
            label = band.textbook_label.format(level=labels.percent(layers.level))
            self._explained |= strokes.band(label, shaded, clear)
        self._explained |= strokes.quantiles(layers.quantiles)
        self._explained |= regions.draw_regions(ax, curves, pen, self.frame.t, bare)
        if layers.modes:
            self._explained |= regions.draw_modes(ax, curves, pen, self.frame.t, cased)
        self._played_down |= strokes.played_down


def compose(fits: Sequence[Fit], layers: Layers, look: Look, x_margin: float) -> Scene:
    frame, curves = frame_and_trace(fits, layers, look, x_margin)
    return Scene(curves, frame, layers, style_of(look))


def _draw_truth(ax: Axes, window: Window) -> Key:
    at = fixed_grid(window)
    truth, look = np.sin(2 * np.pi * at), line_look("#00b000", 1.0, zorder=3.5)
    record.note_heights(ax, "true curve", ax.add_line(Line2D(at, truth, **look)), at, truth)
    return {"true curve, sin(2πx)": swatch(look)}


_CLASSIC_WINDOW = (-1.5, 1.5)
_T_MARGIN = 0.05
_FEW_FITS = 6


def frame_and_trace(
    fits: Sequence[Fit], layers: Layers, look: Look, x_margin: float
) -> tuple[Frame, dict[Fit, Curves]]:
    """The curves are traced across the x window, and then set the t window."""
    samples = list(dict.fromkeys(fit.sample for fit in fits))
    x = windows.predictor_window(fits, 0, look.xlim, x_margin)
    tlim = look.tlim
    if tlim is None and look.style == "classic" and all(map(is_built_in, samples)):
        tlim = _CLASSIC_WINDOW
    columns = [s.t[x.holds(s.x[:, 0])] if look.xlim else s.t for s in samples]
    columns = [column for column in columns if column.size] or [sample.t for sample in samples]
    t = windows.given(tlim) if tlim else windows.bulk(columns)
    curves = {fit: trace(fit, layers, x, t.span or np.inf) for fit in fits}
    if not tlim:
        has_outliers = t != windows.hull(map(windows.extent, columns))
        t = _t_window(t, has_outliers, curves, layers)
    return Frame(
        x,
        t,
        (Ruler.native(samples[0].x_scales[0]), Ruler.native(samples[0].t_scale)),
        not look.xlim,
        not look.tlim,
    ), curves


def is_built_in(sample: Sample) -> bool:
    built_in = datasets.ten_points()
    if sample.x.shape != built_in.x.shape:
        return False
    order = np.argsort(sample.x[:, 0])
    return np.allclose(sample.x[order], built_in.x) and np.allclose(sample.t[order], built_in.t)


def _t_window(
    data: Window, has_outliers: bool, curves: dict[Fit, Curves], layers: Layers
) -> Window:
    sigma_t = max(fit.sigma_t for fit in curves) if layers.need_sigma_t else 0.0
    heights = np.concatenate([c.heights(layers) for c in curves.values()])
    if has_outliers or (len(curves) > _FEW_FITS and not (layers.band and layers.need_sigma_t)):
        # Neither curves that chase an outlier nor one wide band among many may squeeze the rest.
        sigma_t = min(sigma_t, data.span / 2 or sigma_t)
        heights = heights.clip(*data.padded(0.15 * data.span + 2 * sigma_t))
    held = [windows.extent(heights)] if heights.size else []
    if layers.points or layers.density or not held:
        held.append(data.padded(sigma_t * (1 if data.span else 3)))
    return windows.framed(windows.hull(held), _T_MARGIN)
