"""Fits of one predictor on a common frame: what `fig` and `plot` both draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from nwplot import datasets
from nwplot.draw import heatmap, observations, record, regions, tracing, windows, wording
from nwplot.draw.layers import Curves, Layers, trace
from nwplot.draw.legend import Key
from nwplot.draw.look import Look
from nwplot.draw.sheet import Panel, add_colour_bar, set_axes
from nwplot.draw.strokes import Strokes, line_look, swatch
from nwplot.draw.styles import Pen, Style, style_of
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample
from nwplot.stats.model import Fit

_CLASSIC_WINDOW = (-1.5, 1.5)
_T_MARGIN = 0.05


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
        self._caveats: Key = {}
        self._outliers: dict[Sample, int] = {}

    @property
    def key(self) -> Key:
        outliers = observations.outlier_key(sum(self._outliers.values()))
        return self._named | self._explained | self._caveats | outliers

    def draw_heatmaps(
        self, panels: dict[Fit, Panel], barred: Sequence[Panel], shape: tuple[int, int]
    ) -> None:
        """Heatmaps on one colour scale, which the `barred` panels show."""
        heats = [heatmap.measure(self.curves[fit], self.frame, shape) for fit in panels]
        scale, exceeded = heatmap.colour_scale(heats)
        for panel, heat in zip(panels.values(), heats, strict=True):
            image = heatmap.draw(panel.ax, heat, self.frame, scale, self.style)
            if panel in barred:
                add_colour_bar(panel, image, wording.DENSITY, "max" if exceeded else "neither")

    def draw(self, ax: Axes, pens: dict[Fit, Pen]) -> None:
        """Every layer but the heatmap."""
        sample = next(iter(pens)).sample
        if self.layers.points:
            self._draw_points(ax, pens)
        for fit, pen in pens.items():
            self._draw_curves(ax, self.curves[fit], pen, len(pens))
        if self.style.ellipses and _is_built_in(sample):
            self._explained |= _draw_truth(ax, self.frame.x)
        set_axes(ax, (self.frame.x, self.frame.t), (sample.x_is_time[0], False))

    def _draw_points(self, ax: Axes, pens: dict[Fit, Pen]) -> None:
        clouds = {fit.sample: pen for fit, pen in reversed(pens.items())}
        clouds = (
            dict(reversed(clouds.items()))
            if len(clouds) > 1
            else dict.fromkeys(clouds, self.style.pen)
        )
        count = sum(map(len, clouds))
        for sample, pen in clouds.items():
            self._outliers[sample] = observations.mark_outliers(ax, sample, pen, self.frame)
        if count > observations.MOST_MARKERS:
            below = self.style if self.layers.density else None
            self._explained |= observations.draw_binned(ax, list(clouds.items()), self.frame, below)
            return
        for sample, pen in clouds.items():
            look = observations.marker_look(pen, count, self.style.hollow_points)
            self._explained |= observations.draw_markers(ax, sample, pen, self.frame, look)
        if self.style.ellipses:
            for fit, pen in pens.items():
                self._explained |= observations.draw_ellipses(ax, fit, pen)

    def _draw_curves(self, ax: Axes, curves: Curves, pen: Pen, crowd: int) -> None:
        layers, bare = self.layers, not self.layers.density
        cased = self.style.cased and layers.density
        strokes = Strokes(ax, curves, pen, cased, self.style.fades)
        (self._named if pen.name else self._explained).update(strokes.mean())
        if layers.band != "none":
            shaded = bare or layers.band in ("ci", "simultaneous")
            self._explained |= strokes.band(wording.band(layers.band, layers.level), shaded, crowd)
        self._explained |= strokes.quantiles(layers.quantiles)
        self._explained |= regions.draw_regions(ax, curves, pen, self.frame.t, bare)
        if layers.modes:
            self._explained |= regions.draw_modes(ax, curves, pen, self.frame.t, cased)
        self._caveats |= strokes.fading()


def compose(fits: Sequence[Fit], layers: Layers, look: Look, x_margin: float) -> Scene:
    """Trace the fits, and choose windows that hold their data and curves."""
    samples = list(dict.fromkeys(fit.sample for fit in fits))
    is_time = samples[0].x_is_time[0]
    if look.xlim:
        x = windows.given(look.xlim, is_time)
    else:
        content = windows.bulk([sample.x[:, 0] for sample in samples])
        x = windows.framed(content, x_margin, 2.5 * max(fit.sigmas[0] for fit in fits), is_time)
    tlim = look.tlim
    if tlim is None and look.style == "classic" and all(map(_is_built_in, samples)):
        tlim = _CLASSIC_WINDOW
    columns = [s.t[x.holds(s.x[:, 0])] if look.xlim else s.t for s in samples]
    columns = [column for column in columns if column.size] or [sample.t for sample in samples]
    data = windows.given(tlim) if tlim else windows.bulk(columns)
    curves = {fit: trace(fit, layers, x, data.span or np.inf) for fit in fits}
    t = (
        data
        if tlim
        else _t_window(data, windows.hull(map(windows.extent, columns)), curves, layers)
    )
    return Scene(curves, Frame(x, t, not look.xlim, not look.tlim), layers, style_of(look))


def _t_window(data: Window, whole: Window, curves: dict[Fit, Curves], layers: Layers) -> Window:
    sigma_t = max(fit.sigma_t for fit in curves) if layers.need_sigma_t else 0.0
    heights = np.concatenate([traced.heights() for traced in curves.values()])
    # Curves that chase an outlier, or a band estimated from a few points, must not undo the window.
    if data != whole:
        heights = heights.clip(*data.padded(0.15 * data.span + 2 * sigma_t))
    elif layers.band != "spread":
        heights = heights.clip(*data.padded(0.5 * data.span + 4 * sigma_t))
    held = [windows.extent(heights)] if heights.size else []
    if layers.points or layers.density or not held:
        held.append(data.padded(sigma_t * (1 if data.span else 3)))
    return windows.framed(windows.hull(held), _T_MARGIN)


def _is_built_in(sample: Sample) -> bool:
    built_in = datasets.ten_points()
    if sample.x.shape != built_in.x.shape:
        return False
    order = np.argsort(sample.x[:, 0])
    return np.allclose(sample.x[order], built_in.x) and np.allclose(sample.t[order], built_in.t)


def _draw_truth(ax: Axes, window: Window) -> Key:
    at = tracing.fixed_grid(window)
    truth, look = np.sin(2 * np.pi * at), line_look("#00a000", 1.3, zorder=3.5)
    record.note_heights(ax, "true curve", ax.add_line(Line2D(at, truth, **look)), at, truth)
    return {"true curve, sin(2πx)": swatch(look)}
