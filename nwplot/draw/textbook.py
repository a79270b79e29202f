"""`fig`: the kernels beside the conditional density, a row for each σ."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from matplotlib.figure import Figure

from nwplot import limits
from nwplot.draw import wording
from nwplot.draw.arguments import axis_labels, curve_fits, group_title
from nwplot.draw.kernels import chosen_rows, draw_kernels
from nwplot.draw.layers import Layers
from nwplot.draw.layout import arrange
from nwplot.draw.look import Look, LookOptions
from nwplot.draw.scene import Scene, compose
from nwplot.draw.sheet import Panel, add_panel, new_sheet
from nwplot.draw.styles import style_of
from nwplot.errors import NwplotError
from nwplot.stats.fit import Fit

_X_MARGIN = 0.1
_HEATMAP_SHAPE = (360, 240)
_KERNEL = "k(x, xₙ)"


def fig(
    fits: Fit | Sequence[Fit], *, sigma: Sequence[float] | None = None, **look: Unpack[LookOptions]
) -> Figure:
    """Each observation's kernel (left) and p(t|x) with its mean and spread (right).

    There is a row for each fit or, given `sigma`, for each of those bandwidths of one fit.
    The other keywords are the fields of `nwplot.draw.look.Look`.
    """
    options = Look(**look)
    rows = _rows(curve_fits(fits, "fig"), sigma)
    layers = Layers("spread", density=style_of(options).heatmap, graded=False)
    if not layers.density:
        options.refuse(["cmap"], "without a heatmap")
    size = 9.6, max(0.4 + 2.7 * len(rows), 3.7)
    with new_sheet(options, size, (3.3, 0.7 + 1.0 * len(rows))) as sheet:
        scene = compose(rows, layers, options, _X_MARGIN)
        shown = {sample: chosen_rows(sample) for sample in {fit.sample for fit in rows}}
        panels = []
        for number, fit in enumerate(rows, 1):
            left, right = (
                add_panel(sheet, f"row {number} {side}", options) for side in ("left", "right")
            )
            cut = draw_kernels(left.ax, fit, shown[fit.sample], scene.frame.x, scene.style)
            left.ax.set_ylabel(_KERNEL + ", tallest cut off" * cut)
            _draw_density(right, fit, scene)
            _label_row(left, right, fit, len(shown[fit.sample]), options)
            panels += [left, right]
        for panel in panels[-2:]:
            panel.ax.set_xlabel(axis_labels(rows[-1].sample, options)[0])
        arrange(sheet, panels, 2, scene.keys, options)
    return sheet


def _rows(fits: list[Fit], sigma: Sequence[float] | None) -> list[Fit]:
    if sigma is None:
        return fits
    sigmas = [sigma] if np.ndim(sigma) == 0 else list(sigma)
    if len(fits) > 1 or not sigmas:
        raise NwplotError("give fig one fit and at least one sigma, or several fits and no sigma")
    limits.SIGMAS.check(len(sigmas), f"a figure of {len(sigmas)} rows")
    return [fits[0].with_bandwidth(value, "page") for value in sigmas]


def _draw_density(panel: Panel, fit: Fit, scene: Scene) -> None:
    if scene.layers.density:
        scene.draw_heatmaps({fit: panel}, [panel], _HEATMAP_SHAPE)
    scene.draw(panel.ax, {fit: scene.style.pen})


def _label_row(left: Panel, right: Panel, fit: Fit, kernels: int, look: Look) -> None:
    sample = fit.sample
    group = f"{group_title(sample)}: " if sample.group is not None else ""
    which = f"{kernels} of {len(sample):,} kernels" if kernels < len(sample) else "Kernels"
    left.ax.set_title(f"{group}{which}, σ = {wording.sigma(fit)}")
    right.ax.set_title(f"{wording.DENSITY}, {wording.bandwidth(fit, with_sigma_t=True)}")
    right.ax.set_ylabel(axis_labels(sample, look)[1])
