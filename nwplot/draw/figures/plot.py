"""`plot`: the conditional distribution in one finished panel, or in one for each group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nwplot.draw.curves import Layers
from nwplot.draw.figures.scene import Scene, compose
from nwplot.draw.labels import caption, pens_for
from nwplot.draw.options import Look, axis_labels, curve_fits, group_title
from nwplot.draw.page.figure import Panel, add_panel, new_sheet
from nwplot.draw.page.layout import arrange, settle_in
from nwplot.draw.style import SMALL, small_type, style_of
from nwplot.errors import NwplotError, OptionError, no_effect, spelled
from nwplot.stats.bands.kinds import band_named
from nwplot.stats.fit import Fit

_X_MARGIN = 0.03
_FEW_FACETS = 9
_HEATMAP_SHAPE = (480, 300)
_FACET_HEATMAP_SHAPE = (200, 160)


def plot(
    fits: Fit | Sequence[Fit],
    ax: Axes | None = None,
    *,
    band: str | None = None,
    level: float | None = None,
    quantiles: Sequence[float] = (),
    hdr: Sequence[float] = (),
    modes: bool = False,
    density: bool = True,
    points: bool = True,
    facet: bool = False,
    **look: Any,
) -> Figure:
    """The observations, p(t|x), its mean and a band, in a new figure or in your `ax`.

    `band` is "prediction" (the default), "spread", "ci", "simultaneous" or "none", at `level`.
    `quantiles` and `hdr` are probabilities. Several fits get a colour each and no heatmap; with
    `facet`, each group gets a panel. The other keywords are those of `nwplot.draw.options.Look`.
    `title=""` removes the heading that states the bandwidths.
    A fit is drawn as it is, so for the book's own model make it with `sigma_t="same"`.
    """
    options = Look(**look)
    listed = curve_fits(fits, "plot")
    facets = _facets(listed, ax) if facet else [listed]
    band = style_of(options).band if band is None else band
    if (
        level not in (None, 0.95)
        and _shares("level", level)
        and (band == "none" or not band_named(band).takes_level)
    ):
        raise no_effect("level", f"with {spelled('band', band)}")
    layers = Layers(
        None if band == "none" else band,
        level or 0.95,
        _shares("quantiles", quantiles),
        _shares("hdr", hdr),
        modes,
        density,
        points,
    )
    layers = _checked(layers, options, one_fit_each=all(len(members) == 1 for members in facets))
    x_margin = 0.1 if options.style == "book" else _X_MARGIN
    if ax is not None:
        options.refuse(["size", "dpi"], "on an Axes of your own")
        scene, panel = compose(listed, layers, options, x_margin), Panel(ax)
        _fill(scene, [panel], facets, 1, options)
        return settle_in(panel, scene.keys, options)
    columns = len(facets) if len(facets) <= 3 else math.ceil(math.sqrt(len(facets)))
    rows = math.ceil(len(facets) / columns)
    tight = 1.2 + 1.0 * columns, 0.9 + 1.0 * rows
    with new_sheet(options, _natural_size(len(facets), columns, rows), tight) as sheet:
        scene = compose(listed, layers, options, x_margin)
        names = [f"panel {i + 1}" for i in range(len(facets))] if facet else ["plot"]
        panels = [add_panel(sheet, name, options) for name in names]
        _fill(scene, panels, facets, columns, options, facet)
        arrange(sheet, panels, columns, scene.keys, options)
    return sheet


def shows_sigma_t(fits: Sequence[Fit], **options: Any) -> bool:
    """Whether σₜ would make any difference to `plot(fits, **options)`."""
    alone = len(fits) == (len({fit.sample.group for fit in fits}) if options.get("facet") else 1)
    layers = {name: options[name] for name in ("quantiles", "hdr", "modes") if name in options}
    density = alone and options.get("density", True)
    return (
        options.get("style") == "book"
        or Layers(options.get("band"), density=density, **layers).need_sigma_t
    )


def _facets(fits: list[Fit], ax: Axes | None) -> list[list[Fit]]:
    groups = dict.fromkeys(fit.sample.group for fit in fits)
    if list(groups) == [None]:
        raise no_effect("facet", f"without {spelled('group')}")
    if ax is not None:
        raise NwplotError("facet needs a panel for each group; leave out ax")
    return [[fit for fit in fits if fit.sample.group == group] for group in groups]


def _shares(name: str, given: Sequence[float] | float) -> tuple[float, ...]:
    try:
        shares = np.unique(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise OptionError(name, f"must be numbers between 0 and 1, not {given!r}") from None
    for share in shares:
        if not 0 < share < 1:
            raise OptionError(name, f"must lie between 0 and 1, such as 0.9, not {share:g}")
    return tuple(shares.tolist())


def _checked(layers: Layers, look: Look, one_fit_each: bool) -> Layers:
    """`layers` as they can be drawn; an option that would change nothing is refused."""
    if layers.band:
        band_named(layers.band)
    possible = one_fit_each and style_of(look).heatmap
    if not possible and not layers.density:
        where = "in the book style" if one_fit_each else "where several fits share a panel"
        raise no_effect("turning the density off", f"{where}, as no heatmap is drawn")
    if not (possible and layers.density):
        look.refuse(["cmap"], "without a heatmap")
    return replace(layers, density=possible and layers.density)


def _natural_size(count: int, columns: int, rows: int) -> tuple[float, float]:
    if count == 1:
        return 7.2, 4.5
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
    if scene.layers.density:
        shape = _HEATMAP_SHAPE if len(panels) <= 2 else _FACET_HEATMAP_SHAPE
        owners = {members[0]: panel for members, panel in zip(facets, panels, strict=True)}
        scene.draw_heatmaps(owners, panels[columns - 1 :: columns], shape)
    for i, (panel, members) in enumerate(zip(panels, facets, strict=True)):
        scene.draw(panel.ax, pens_for(members, scene.style.pen, by_group))
        lines = [group_title(members[0].sample)] * by_group
        if look.title != "":
            lines.append(caption(members, scene.layers.need_sigma_t))
        panel.ax.set_title("\n".join(filter(None, lines)))
        if len(panels) > _FEW_FACETS:
            panel.ax.title.set_fontsize(small_type(SMALL))
        x_label, t_label = axis_labels(members[0].sample, look)
        if i % columns == 0:
            panel.ax.set_ylabel(t_label)
        else:
            panel.ax.tick_params(labelleft=False)
        if i + columns >= len(panels):
            panel.ax.set_xlabel(x_label)
        else:
            panel.ax.tick_params(labelbottom=False)
