"""Fits of one predictor on a common frame: what `fig` and `plot` both draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from nwplot.draw import heatmap, observations, record, regions, tracing, wording
from nwplot.draw.binning import draw_binned
from nwplot.draw.framing import frame_and_trace, is_built_in
from nwplot.draw.layers import Curves, Layers
from nwplot.draw.legend import Key
from nwplot.draw.look import Look
from nwplot.draw.sheet import Panel, add_colour_bar, set_axes
from nwplot.draw.strokes import Manner, Strokes, caveat, line_look, swatch
from nwplot.draw.styles import Pen, Style, style_of
from nwplot.draw.theme import MUTED
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample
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
        outliers = observations.outlier_key(sum(self._outliers.values()))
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
                add_colour_bar(panel, image, wording.DENSITY, "max" if exceeded else "neither")

    def draw(self, ax: Axes, pens: dict[Fit, Pen]) -> None:
        """Every layer but the heatmap."""
        sample = next(iter(pens)).sample
        if self.layers.points:
            self._draw_points(ax, pens)
        for fit, pen in pens.items():
            self._draw_curves(ax, self.curves[fit], pen, len(pens))
        if self.style.ellipses and is_built_in(sample):
            self._explained |= _draw_truth(ax, self.frame.x)
        set_axes(ax, (self.frame.x, self.frame.t), (sample.x_is_time[0], False))

    def _draw_points(self, ax: Axes, pens: dict[Fit, Pen]) -> None:
        clouds: dict[Sample, Pen] = {}
        for fit, pen in pens.items():
            clouds.setdefault(fit.sample, pen)
        if len(clouds) == 1:  # several σ share one set of points, which is none of their colours
            clouds = dict.fromkeys(clouds, self.style.pen)
        count = sum(map(len, clouds))
        for sample, pen in clouds.items():
            self._outliers[sample] = observations.mark_outliers(ax, sample, pen, self.frame)
        if count > observations.MOST_MARKERS:
            self._explained |= draw_binned(ax, clouds, self.frame, self.layers.density)
            return
        for sample, pen in clouds.items():
            look = observations.marker_look(pen, count, self.style.hollow_points)
            self._markers[sample] = pen.marker if pen.name else "none"
            self._explained |= observations.draw_markers(ax, sample, pen, self.frame, look)
        if self.style.ellipses:
            for fit, pen in pens.items():
                self._explained |= observations.draw_ellipses(ax, fit, pen, self.frame)

    def _draw_curves(self, ax: Axes, curves: Curves, pen: Pen, crowd: int) -> None:
        layers, bare = self.layers, not self.layers.density
        cased = self.style.cased and layers.density
        manner = Manner(self.frame.t, crowd, cased, self.style.fades, layers.graded)
        strokes = Strokes(ax, curves, pen, manner)
        mean = strokes.mean(self._markers.get(curves.fit.sample, "none"))
        (self._named if pen.name else self._explained).update(mean)
        if layers.band != "none":
            shaded = bare or layers.band in ("ci", "simultaneous")
            # Two deviations out, a map that starts from white is too pale to hide the band.
            clear = layers.band == "spread" and self.style.cmap(0.0) == (1, 1, 1, 1)
            label = wording.band(layers.band, layers.level)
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
    at = tracing.fixed_grid(window)
    truth, look = np.sin(2 * np.pi * at), line_look("#00b000", 1.0, zorder=3.5)
    record.note_heights(ax, "true curve", ax.add_line(Line2D(at, truth, **look)), at, truth)
    return {"true curve, sin(2πx)": swatch(look)}
