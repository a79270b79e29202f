"""`plot`: the conditional distribution in one finished panel, or in one for each group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nwplot.draw import labels
from nwplot.draw.figure_options import Fits, Layers, Look, curve_fits, facets_of, settled
from nwplot.draw.figures.scene import Scene, compose
from nwplot.draw.marks.contrasts import draw_difference, jump_statements
from nwplot.draw.page.figure import Panel, add_panel, new_sheet
from nwplot.draw.page.layout import arrange, settle_in
from nwplot.draw.style import SETTINGS_LOCK, SMALL, distinct_pens, small_type
from nwplot.errors import OptionError
from nwplot.stats.fit import Fit

_FEW_FACETS = 9
_HEATMAP_SHAPE = (480, 300)
_FACET_HEATMAP_SHAPE = (200, 160)


def plot(
    fits: Fits,
    ax: Axes | None = None,
    *,
    band: str | None = None,
    level: float | None = None,
    quantiles: Sequence[float] = (),
    hdr: Sequence[float] = (),
    modes: bool = False,
    mean: bool = True,
    density: bool = True,
    points: bool = True,
    facet: bool = False,
    difference: Sequence[str] | None = None,
    **look: Any,
) -> Figure:
    """The observations, their distribution, its mean and a band, in a new figure or in your `ax`.

    `fits` is a fit, a list of fits, or a mapping from label to fit. Several get a colour each and
    no heatmap; with `facet`, each group gets a panel. `difference` names two groups, and adds a
    panel with the first's mean less the second's.

    `band` is "prediction", "spread", "ci", "simultaneous" or "none", at `level` (0.95).
    `quantiles` and `hdr` are probabilities. The other keywords are `xlim`, `tlim`, `size`, `dpi`,
    `title`, `xlabel`, `tlabel`, `cmap`, `colors`, `legend` and `style`.

    >>> import nwplot
    >>> fit = nwplot.fit([1, 2, 3, 4, 5, 6], [2, 3, 5, 4, 6, 8], sigma=1)
    >>> nwplot.plot(fit, band="ci", tlabel="height").axes[0].get_ylabel()
    'height'
    """
    options = Look.of(look)
    facets = facets_of(curve_fits(fits, "plot"), facet, difference)
    asked = Layers(band, level, quantiles, hdr, modes, mean, density, points)
    layers = settled(asked, options, facets, difference is not None)
    if ax is not None:
        options.refuse(["size", "dpi"], "on an Axes of your own")
        if facet:
            raise OptionError("facet", "needs a panel for each group; leave out ax")
    scene = compose([fit for members in facets for fit in members], layers, options)
    if ax is not None:
        panel = Panel(ax)
        with SETTINGS_LOCK:
            if difference is None:
                _fill(scene, [panel], facets, 1, options)
            else:
                _fill_difference(scene, panel, facets[0], options)
            return settle_in(panel, scene.keys, options)
    columns = len(facets) if len(facets) <= 3 else math.ceil(math.sqrt(len(facets)))
    rows = math.ceil(len(facets) / columns) + (difference is not None)
    tight = 1.2 + 1.0 * columns, 0.9 + 1.0 * rows
    with new_sheet(options, _natural_size(len(facets), columns, rows), tight) as sheet:
        names = [f"panel {i + 1}" for i in range(len(facets))] if facet else ["plot"]
        panels = [add_panel(sheet, name, options, scene.style.gridded) for name in names]
        if difference is not None:
            panels.append(add_panel(sheet, "difference", options, scene.style.gridded))
        _fill(scene, panels, facets, columns, options, facet)
        if difference is not None:
            _fill_difference(scene, panels[1], facets[0], replace(options, tlabel=None))
        arrange(sheet, panels, columns, scene.keys, options)
    return sheet


def _natural_size(count: int, columns: int, rows: int) -> tuple[float, float]:
    if count == 1:
        return 7.2, 3.0 + 1.5 * rows
    width, height = (3.2, 2.8) if count <= _FEW_FACETS else (2.3, 1.9)
    return 1.2 + width * columns, 0.5 + height * rows


def _fill(
    scene: Scene,
    panels: list[Panel],
    facets: list[list[Fit]],
    columns: int,
    look: Look,
    by_group: bool = False,
) -> None:
    shape = _HEATMAP_SHAPE if len(panels) <= 2 else _FACET_HEATMAP_SHAPE
    pens = [labels.pens_for(members, scene.style.pen, look.colors, by_group) for members in facets]
    if look.colors and len(facets) > 1 and all(len(members) == 1 for members in facets):
        own = distinct_pens(len(facets), look.colors)
        pens = [
            {fit: replace(scene.style.pen, mean=pen.mean)}
            for [fit], pen in zip(facets, own, strict=True)
        ]
    scene.draw(dict(zip(panels, pens, strict=False)), shape, panels[columns - 1 :: columns])
    for i, (panel, members) in enumerate(zip(panels, facets, strict=False)):
        lines = [labels.group_title(members[0].sample)] if by_group else []
        if look.title != "":
            lines.append(labels.caption(members, scene.layers.need_sigma_t))
        jumps = jump_statements(pens[i], scene.layers.coverage)
        if len(jumps) == 1 and not by_group:
            lines += jumps
        else:
            scene.explain(jumps)
        panel.ax.set_title("\n".join(filter(None, lines)))
        if len(panels) > _FEW_FACETS:
            panel.ax.title.set_fontsize(small_type(SMALL))
        x_label, t_label = labels.of_axes(members[0].sample, look)
        if i % columns == 0:
            panel.ax.set_ylabel(t_label)
        else:
            panel.ax.tick_params(labelleft=False)
        if i + columns >= len(panels):
            panel.ax.set_xlabel(x_label)
        else:
            panel.ax.tick_params(labelbottom=False)


def _fill_difference(scene: Scene, panel: Panel, pair: list[Fit], look: Look) -> None:
    first, second = (fit.sample for fit in pair)
    scene.explain(draw_difference(panel.ax, pair, scene.frame, scene.layers))
    x_label, t_label = labels.of_axes(first, look)
    noun, sign = ("ratio of", "÷") if first.t_scale.logarithmic else ("difference in", "−")
    t_label = f"{noun} {t_label}" if look.tlabel is None else t_label
    panel.ax.set(
        xlabel=x_label, ylabel=t_label, title=f" {sign} ".join(map(labels.operand, (first, second)))
    )
