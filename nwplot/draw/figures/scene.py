"""Fits of one predictor on a common frame: what `fig` and `plot` both draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Patch

from nwplot import datasets
from nwplot.draw import labels, windows
from nwplot.draw.curves import Curves, fixed_grid, trace
from nwplot.draw.figure_options import Layers, Look, limits_on
from nwplot.draw.marks import heatmap, points, regions
from nwplot.draw.marks.contrasts import draw_breaks
from nwplot.draw.marks.lines import Strokes, add_curve, caveat
from nwplot.draw.page.figure import Panel, add_colour_bar, set_axes
from nwplot.draw.page.legend import Key
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import MUTED, Pen, Style, line_look, style_of, swatch
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

Pens = dict[Fit, Pen]
_CLASSIC_WINDOW = Window(-1.5, 1.5)
_PROBABILITIES = Window(-0.02, 1.02)
_X_MARGIN, _TEXTBOOK_X_MARGIN, _T_MARGIN = 0.025, 0.1, 0.05
_FEW_FITS = 6


@dataclass
class Scene:
    """Draws panels, and gathers the one legend that they share."""

    curves: dict[Fit, Curves]  # none for a group that is too small to fit
    frame: Frame
    layers: Layers
    style: Style

    def __post_init__(self) -> None:
        self._named: Key = {}
        self._explained: Key = {}
        self._played_down: set[str] = set()
        self._outliers: dict[Sample, int] = {}

    @property
    def keys(self) -> list[Key]:
        """Which fit is which, what each kind of mark means, and what to beware of."""
        outliers = points.outlier_key(sum(self._outliers.values()))
        colour = MUTED if self._named else self.style.pen.mean
        caveats = caveat(self._played_down, self.layers.graded, colour)
        if self.layers.textbook:
            return [self._named, self._explained | caveats | outliers]
        return [self._named, self._explained, caveats | outliers]

    def explain(self, key: Key) -> None:
        self._explained |= key

    def draw(
        self, panels: dict[Panel, Pens], cells: tuple[int, int], barred: Sequence[Panel]
    ) -> None:
        """Every layer. Heatmaps have so many `cells`, and one scale, which the `barred` show."""
        for panel, pens in panels.items():
            set_axes(panel.ax, (self.frame.x, self.frame.t), self.frame.rulers)
            markers = self._draw_points(panel.ax, pens) if self.layers.points else {}
            for fit, pen in pens.items():
                self._draw_fit(panel, fit, pen, len(pens), markers.get(fit.sample, "none"))
            first = next(iter(pens))
            draw_breaks(panel.ax, first.breaks, self.frame)
            if self.style.ellipses and is_built_in(first.sample):
                self.explain(_draw_truth(panel.ax, self.frame))
        if self.layers.density:
            fitted = {panel: fit for panel, [fit] in panels.items() if fit in self.curves}
            self._draw_heatmaps(fitted, cells, barred)

    def _draw_heatmaps(
        self, panels: dict[Panel, Fit], cells: tuple[int, int], barred: Sequence[Panel]
    ) -> None:
        absolute = self.layers.textbook
        heats = [
            heatmap.measure(self.curves[f], self.frame.t, cells, self.layers)
            for f in panels.values()
        ]
        scale, exceeded = heatmap.colour_scale(heats) if absolute else (Normalize(0, 1), False)
        for panel, heat in zip(panels, heats, strict=True):
            image = heatmap.draw(panel.ax, heat, self.frame, scale, self.style)
            if self.style.fades and not panels[panel].is_adaptive and heat.visibly_fades(scale):
                self._played_down.add("faded")
            if self.style.pale:
                self.explain({"density at each x": Patch(facecolor=image.cmap(0.75), lw=0)})
            elif panel in barred:
                t_scale = panels[panel].sample.t_scale
                label = labels.DENSITY + (" per decade" if t_scale.logarithmic else "")
                label = label if absolute else "relative density at each x"
                add_colour_bar(panel, image, label, "max" if exceeded else "neither", Scale())

    def _draw_points(self, ax: Axes, pens: Pens) -> dict[Sample, str]:
        """Returns the marker of each sample that has one."""
        clouds: dict[Sample, Pen] = {}
        for fit, pen in pens.items():
            clouds.setdefault(fit.sample, pen)
        if len(clouds) == 1:  # several σ share one set of points, which is none of their colours
            clouds = dict.fromkeys(clouds, self.style.pen)
        if self.layers.outcomes:
            self.explain(points.draw_outcomes(ax, clouds, self.frame))
            return {}
        for sample, pen in clouds.items():
            self._outliers[sample] = points.mark_outliers(ax, sample, pen, self.frame)
        apart = [fit.sample for fit in pens if not fit.is_fitted]
        if sum(len(sample) for sample in clouds if sample not in apart) > points.MOST_MARKERS:
            many = {sample: clouds.pop(sample) for sample in list(clouds) if sample not in apart}
            self.explain(points.draw_binned(ax, many, self.frame))
        self.explain(points.draw_markers(ax, clouds, self.frame, self.style, apart))
        for fit, pen in pens.items():
            if self.style.ellipses and fit.is_fitted and fit.sample in clouds:
                self.explain(points.draw_ellipses(ax, fit, pen, self.frame))
        return {
            sample: pen.marker if points.masses_of(sample) is None else "o"
            for sample, pen in clouds.items()
            if pen.name
        }

    def _draw_fit(self, panel: Panel, fit: Fit, pen: Pen, crowd: int, marker: str) -> None:
        layers = self.layers
        if pen.name:
            self._named[pen.name] = points.group_swatch(pen, marker, fit.is_fitted)
        if fit not in self.curves:
            return
        curves = self.curves[fit]
        strokes = Strokes(panel, curves, pen, self.frame, layers, self.style, crowd)
        if layers.mean:
            self.explain(strokes.mean(labels.of_mean(fit.sample, layers.textbook)))
        self.explain(strokes.band() | strokes.quantiles())
        self.explain(regions.draw_regions(panel.ax, curves, pen, self.frame, layers))
        if layers.modes:
            self.explain(regions.draw_modes(panel.ax, curves, pen, self.frame, layers))
        self._played_down |= strokes.played_down


def compose(fits: Sequence[Fit], layers: Layers, look: Look) -> Scene:
    """The curves are traced across the x window, and then set the t window."""
    samples = list(dict.fromkeys(fit.sample for fit in fits))
    x_scale, t_scale = samples[0].x_scales[0], samples[0].t_scale
    margin = _TEXTBOOK_X_MARGIN if layers.textbook else _X_MARGIN
    x = windows.predictor_window(fits, 0, look.xlim, margin)
    t = None
    if look.tlim:
        t = windows.drawable(limits_on(t_scale, "tlim", look.tlim))
    elif layers.outcomes:
        t = _PROBABILITIES
    elif look.style == "classic" and all(map(is_built_in, samples)):
        t = _CLASSIC_WINDOW
    columns = windows.t_columns(samples, x if look.xlim else None)
    core = windows.middle(columns)
    height = (t or windows.fenced(columns, core)[0]).span or np.inf
    curves = {}
    for fit in (fit for fit in fits if fit.is_fitted):
        data = Window(*np.clip(fit.sample.x_limits[0], *x))
        ends_with_data = data.span > 0 and not (look.xlim or layers.textbook or x_scale.cycle)
        curves[fit] = trace(fit, layers, data if ends_with_data else x, height)
    t = t or _t_window(columns, core, list(curves.values()), layers)
    rulers = Ruler.native(x_scale), Ruler.native(t_scale)
    frame = Frame(x, t, rulers, not look.xlim, not look.tlim)
    return Scene(curves, frame, layers, style_of(look, layers.textbook))


def _t_window(
    columns: list[windows.Values], core: Window, curves: list[Curves], layers: Layers
) -> Window:
    """The curves and the bulk of the points."""
    means = np.concatenate([[], *(c.mean[c.firm(layers)] for c in curves)])
    heights = np.concatenate([[], *(c.heights(layers) for c in curves)])
    if means.size:
        # The points that a curve runs among belong to the bulk, however few: a narrow peak's do.
        reach = windows.extent(means)
        core = windows.hull([core, *windows.extents_within(columns, reach.padded(reach.span / 4))])
    data, left_out = windows.fenced(columns, core)
    sigma_t = max((c.fit.sigma_t for c in curves), default=0) if layers.textbook else 0.0
    if left_out == "strays" or (len(curves) > _FEW_FITS and not layers.textbook):
        # Neither curves that chase an outlier nor one wide band among many may squeeze the rest.
        sigma_t = min(sigma_t, data.span / 2 or sigma_t)
        heights = heights.clip(*data.padded(0.15 * data.span + 2 * sigma_t))
    held = [windows.extent(heights)] if heights.size else []
    if layers.points or layers.density or not held:
        held.append(data.padded(sigma_t * (1 if data.span else 3)))
        everything = windows.hull([*held, *(windows.extent(column.values) for column in columns)])
        if everything.span < 1.25 * windows.hull(held).span:  # too little to gain by cutting
            held = [everything]
    # A band that is cut looks unfinished, so it may cost some more room.
    bands = np.concatenate([windows.hull(held), *(c.band[c.firm(layers)].ravel() for c in curves)])
    with_bands = windows.extent(bands[np.isfinite(bands)])
    if layers.claims_coverage and with_bands.span < 1.6 * data.span:
        held = [with_bands]
    return windows.framed(windows.hull(held), _T_MARGIN)


def is_built_in(sample: Sample) -> bool:
    built_in = datasets.ten_points()
    if sample.x.shape != built_in.x.shape:
        return False
    order = np.argsort(sample.x[:, 0])
    return np.allclose(sample.x[order], built_in.x) and np.allclose(sample.t[order], built_in.t)


def _draw_truth(ax: Axes, frame: Frame) -> Key:
    at, look = fixed_grid(frame.x), line_look("#00b000", 1.0, zorder=3.5)
    add_curve(ax, frame, "true curve", at, np.sin(2 * np.pi * at), look)
    return {"true curve, sin(2πx)": swatch(look)}
