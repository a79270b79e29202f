"""Finishes a panel in the user's own figure, in their fonts and the room that it was given."""

from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from nwplot.draw import legend, lettering, record
from nwplot.draw.layout import fit_lettering, lettered
from nwplot.draw.look import Look
from nwplot.draw.sheet import Panel
from nwplot.draw.theme import points


def settle_in(panel: Panel, keys: list[legend.Key], look: Look) -> Figure:
    """Put the legend between the panel and its title, and return the figure."""
    ax = panel.ax
    figure = ax.get_figure(root=True)
    assert figure is not None
    record.ledger(ax).options["style"] = look.style
    width, height = ax.bbox.width * 72 / figure.dpi, ax.bbox.height * 72 / figure.dpi
    plan = legend.plan(keys[0] | keys[1], width, 0.3 * height)
    gap = points(4)
    above = offset_copy(ax.transAxes, figure, y=gap, units="points")
    plan.draw(ax, loc="lower center", bbox_to_anchor=(0.5, 1), bbox_transform=above)
    taken = plan.height + gap
    ax.set_title(ax.get_title() if look.title is None else look.title, pad=taken + gap, y=1)
    texts = lettered(panel)
    lettering.make_literal(texts)
    fit_lettering(panel, {text: text.get_text() for text in texts}, width, height - taken)
    # A layout engine makes this room by itself.
    if figure.get_layout_engine() is None:
        _shrink(panel, 1 - (taken + lettering.height(ax.title)) / height)
    return figure


def _shrink(panel: Panel, share: float) -> None:
    for ax in [panel.ax, panel.bar.ax] if panel.bar else [panel.ax]:
        ax.set_position(ax.get_position(original=True).shrunk(1, max(share, 0.3)))
        ax.set_in_layout(True)
