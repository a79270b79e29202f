"""p(t|x) as colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from nwplot.arrays import Floats
from nwplot.draw import record
from nwplot.draw.layers import LEAST_SUPPORT, Curves
from nwplot.draw.strokes import FADED
from nwplot.draw.styles import Style
from nwplot.draw.windows import Frame


@dataclass(frozen=True, eq=False)
class Heat:
    density: Floats  # [x, t], each the average over its cell's height
    support: Floats  # of each column


def measure(curves: Curves, frame: Frame, shape: tuple[int, int]) -> Heat:
    """Differences of the cdf, so that a ridge thinner than a cell keeps its mass."""
    at = frame.x.centres(shape[0])
    mass = np.diff(curves.fit.cdf(at, frame.t.grid(shape[1] + 1)), axis=1)
    return Heat(mass.clip(0) * (shape[1] / frame.t.span), np.interp(at, curves.at, curves.support))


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
    image = cover(ax, heat.density, frame, "bilinear", zorder=0)
    image.set(cmap=style.cmap, norm=scale)
    if style.fades and heat.support.min() < LEAST_SUPPORT:
        # The colour drains over one decade of support, as a sudden edge would read as a feature.
        strength = np.log10(np.clip(heat.support / LEAST_SUPPORT, 0.1, 1)) + 1
        image.set_alpha(np.broadcast_to(FADED + (1 - FADED) * strength, heat.density.T.shape))

    def series() -> record.Series:
        top = image.get_clim()[1]
        return record.coarsened(heat.density.clip(0, top), ax, top)

    record.note(ax, "heatmap", image, series)
    record.ledger(ax).options["colour map"] = style.cmap.name
    return image


def cover(
    ax: Axes, cells: NDArray[Any], frame: Frame, interpolation: str, zorder: float
) -> AxesImage:
    """Fill the frame with `cells`, indexed [x, t]: values, or colours along a third axis."""
    return ax.imshow(
        cells.swapaxes(0, 1),
        extent=(*frame.x, *frame.t),
        origin="lower",
        aspect="auto",
        interpolation=interpolation,
        interpolation_stage="data",
        zorder=zorder,
    )
