"""p(t|x) as colour."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from nwplot.arrays import Floats
from nwplot.draw import record
from nwplot.draw.curves import LEAST_SUPPORT, Curves
from nwplot.draw.figure_options import Layers
from nwplot.draw.marks.lines import FADED, NOTICEABLE
from nwplot.draw.style import Style
from nwplot.draw.windows import Frame, Window
from nwplot.stats.bounds import is_whole
from nwplot.stats.fit import Fit

_MOST_WHOLE_VALUES = 100


@dataclass(frozen=True, eq=False)
class Heat:
    x: Window
    density: Floats  # [x, t], each the average over its cell's height
    support: Floats  # of each column
    opacity: Floats  # of each column, in a style that fades

    def visibly_fades(self, scale: Normalize) -> bool:
        lost = (1 - self.opacity) * np.minimum(self.density.max(axis=1) / scale.vmax, 1)
        return bool(np.mean(lost > 0.3) >= NOTICEABLE)


def measure(curves: Curves, t: Window, shape: tuple[int, int], layers: Layers) -> Heat:
    """Differences of the cdf, so that a ridge thinner than a cell keeps its mass."""
    x = Window(curves.at[0], curves.at[-1])
    at = x.centres(shape[0])
    mass = np.diff(_cdf(curves.fit, at, t.grid(shape[1] + 1)), axis=1).clip(0)
    support = np.interp(at, curves.at, curves.nearby)
    bulk = curves.bulk_support if layers.graded else 0
    if curves.fit.is_adaptive:  # it borrows from further off, so it only loses some emphasis
        opacity = np.interp(np.log(support), np.log([0.5, np.clip(bulk / 2, 1, 50)]), [0.4, 1])
    else:
        opacity = _opacity(support, bulk)
    density = mass * (shape[1] / t.span) if layers.textbook else _relative(mass)
    return Heat(x, density, support, opacity)


def _cdf(fit: Fit, at: Floats, edges: Floats) -> Floats:
    """Where t takes a few whole values, each one's share is spread evenly around it."""
    sample = fit.sample
    few = np.ptp(edges) < _MOST_WHOLE_VALUES and not sample.t_scale.logarithmic
    if not (fit.is_adaptive and few and is_whole(sample.t)):
        return fit.cdf(at, edges)
    halves = np.arange(np.floor(edges[0]) - 0.5, edges[-1] + 1.5)
    # A bound cuts its value's cell short. Squeezing the share into the rest would double its shade.
    shown = edges.clip(*fit.bounds)
    return np.array([np.interp(shown, halves, column) for column in fit.cdf(at, halves)])


def _relative(mass: Floats) -> Floats:
    """Each column against its own typical density, exp ∫ p log p, and levelling off at 1.

    A wide distribution then shows as well as a narrow one. Its peak would serve less well: a pile
    of zeros would blank the rest.
    """
    density = mass * mass.shape[1]
    typical = np.exp((mass * np.log(density + 1e-300)).sum(axis=1, keepdims=True))
    relative: Floats = np.tanh(0.75 * density / typical)
    return relative


def _opacity(support: Floats, bulk: float) -> Floats:
    """The colour drains gradually, as a sudden edge would read as a feature."""
    if bulk:
        # A lone point's density is the tallest of all, so it must lose most of its colour.
        return np.interp(support, [0, min(bulk / 2, 12)], [FADED / 3, 1])
    decades = np.log10(np.clip(support / LEAST_SUPPORT, 0.1, 1))
    return np.interp(decades, [-1, 0], [FADED, 1])


def colour_scale(heats: Sequence[Heat]) -> tuple[Normalize, bool]:
    """A scale for the density where the data are, and whether stray points' spikes go past it."""
    peaks = np.concatenate([heat.density.max(axis=1) for heat in heats])
    support = np.concatenate([heat.support for heat in heats]) + 1e-12
    usual = np.quantile(peaks, 0.9, weights=support, method="inverted_cdf")
    highest = float(peaks.max())
    if highest <= 1.5 * usual or usual == 0:
        return Normalize(0, highest or 1), False
    return Normalize(0, 1.2 * usual), True


def draw(ax: Axes, heat: Heat, frame: Frame, scale: Normalize, style: Style) -> ScalarMappable:
    image = cover(ax, heat.density, replace(frame, x=heat.x), zorder=0)
    image.set(cmap=style.cmap, norm=scale)
    if style.fades and heat.opacity.min() < 1:
        image.set_alpha(np.broadcast_to(heat.opacity, heat.density.T.shape))

    def series() -> record.Series:
        top = image.get_clim()[1]
        return record.coarsened(heat.density.clip(0, top), ax, top)

    record.note(ax, "heatmap", image, series)
    record.ledger(ax).options["colour map"] = style.cmap.name
    return image


def cover(ax: Axes, cells: NDArray[Any], frame: Frame, zorder: float) -> AxesImage:
    """Fill the frame with `cells`, indexed [x, t]: values, or colours along a third axis."""
    across, up = frame.rulers
    image = ax.imshow(
        cells.swapaxes(0, 1),
        extent=(*np.add(frame.x, across.shift), *np.add(frame.t, up.shift)),
        origin="lower",
        aspect="auto",
        interpolation="bilinear",
        interpolation_stage="data",
        zorder=zorder,
    )
    if across.is_log or up.is_log:
        # The cells are even in the logarithms, so they skip the step that takes those.
        image.set_transform(ax.transLimits + ax.transAxes)
    return image
