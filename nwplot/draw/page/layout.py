"""Places panels by measuring their lettering, which is cheaper than a layout engine's trial draw.

All lengths are in points.
"""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from nwplot.arrays import Floats
from nwplot.draw import record
from nwplot.draw.figure_options import Look
from nwplot.draw.page import legend, lettering, ticks
from nwplot.draw.page.figure import Panel, Sheet
from nwplot.draw.style import points
from nwplot.errors import NwplotError

_LABEL_GAP = 3.0
_EDGE, _GUTTER, _BAR_GAP, _BAR_WIDTH = 7.0, 10.0, 6.0, 9.0


def arrange(
    sheet: Sheet, panels: Sequence[Panel], columns: int, keys: list[legend.Key], look: Look
) -> None:
    """Fill the sheet with its title, `panels` row by row, and the legend."""
    bottom = _place_legends(sheet, keys if look.legend else [], look)
    width, height = 72 * sheet.get_size_inches()
    top = height - _place_title(sheet, look.title)
    rows = -(-len(panels) // columns)
    texts = [text for panel in panels for text in lettered(panel)]
    lettering.make_literal(texts)
    typed = {text: text.get_text() for text in texts}
    room = np.array([width - 2 * points(_EDGE), top - bottom])
    size = 0.75 * room / (columns, rows)
    # Margins depend on how labels fold, and that on the room the margins leave: settle it twice.
    for _ in range(2):
        margins = np.zeros((rows * columns, 4))
        for margin, panel in zip(margins, panels, strict=False):
            fit_lettering(panel, typed, *size)
            margin[:] = _margins(panel)
        grid = margins.reshape(rows, columns, 4)
        lefts, across = _track(grid[..., 0].max(axis=0), grid[..., 1].max(axis=0), room[0])
        tops, down = _track(grid[..., 2].max(axis=1), grid[..., 3].max(axis=1), room[1])
        size = np.array([across, down])
    if size.min() < points(12):
        raise NwplotError("the labels leave no room for the panels; give a larger size")
    for i, panel in enumerate(panels):
        corner = points(_EDGE) + lefts[i % columns], top - tops[i // columns] - down
        _place_panel(panel, np.array([*corner, across, down]), np.array([width, height] * 2))
        _part_end_labels(panel)


def _part_end_labels(panel: Panel) -> None:
    """Move the labels at the curves' ends up and down, as little as keeps them apart."""
    ax, labels = panel.ax, sorted(panel.end_labels, key=lambda label: label.xy[1])
    if not labels:
        return
    to_points = 72 / ax.figure.dpi
    across, wanted = ax.transData.transform([label.xy for label in labels]).T * to_points
    # A label that would cross the panel's box goes outside it.
    room = ax.bbox.x1 * to_points - across
    crosses = (room < _end_labels_width(panel)) & ax.spines["right"].get_visible()
    stack = 1.05 * lettering.font_size(labels[0]) * np.arange(len(labels))
    # With the stack taken off, the heights only have to be in order.
    rising = np.maximum.accumulate(wanted - stack)
    falling = np.minimum.accumulate((wanted - stack)[::-1])[::-1]
    lowest, highest = ax.bbox.intervaly * to_points + (points(4), -stack[-1])
    heights = ((rising + falling) / 2).clip(lowest, highest) + stack
    for label, right, up in zip(labels, np.where(crosses, room, 0), heights - wanted, strict=True):
        label.xyann = right + points(_LABEL_GAP), up


def lettered(panel: Panel) -> list[Text]:
    """The texts that may hold users' words."""
    return list(_rooms(panel, 1, 1))


def fit_lettering(panel: Panel, typed: dict[Text, str], width: float, height: float) -> None:
    """Fold the labels and thin the ticks of a panel of this size."""
    width, height = _to_scale(panel, width, height)
    for text, room in _rooms(panel, width, height).items():
        text.set_text(lettering.folded(typed[text], lettering.font_size(text), room))
    for axis, (length, upright) in _axis_lengths(panel, width, height).items():
        ticks.thin(axis, length, upright)


def _to_scale(panel: Panel, width: float, height: float) -> tuple[float, float]:
    """As much of its room as a panel fills, which is less if its axes share one scale."""
    if panel.ax.name == "3d" or panel.ax.get_aspect() == "auto":
        return width, height
    ratio = panel.ax.get_data_ratio()
    return min(width, height / ratio), min(height, width * ratio)


def _axis_lengths(panel: Panel, width: float, height: float) -> dict[Axis, tuple[float, bool]]:
    """How much room each axis has for its ticks, and whether it stands upright."""
    ax: Any = panel.ax
    lengths = {ax.xaxis: (width, False), ax.yaxis: (height, True)}
    if ax.name == "3d":
        height = min(width, height)
        sides = 0.58 * height * np.array(panel.ground)
        lengths = {ax.xaxis: (sides[0], False), ax.yaxis: (sides[1], False)}
        lengths[ax.zaxis] = 0.5 * height, True
    return lengths | ({panel.bar.ax.yaxis: (0.7 * height, True)} if panel.bar else {})


def _rooms(panel: Panel, width: float, height: float) -> dict[Text, float]:
    """How long each text's lines may be."""
    ax: Any = panel.ax
    rooms = {ax.title: width, ax.xaxis.label: width, ax.yaxis.label: height}
    if ax.name == "3d":
        height = min(width, height)
        rooms |= dict.fromkeys([ax.xaxis.label, ax.yaxis.label], 0.55 * height)
        rooms[ax.zaxis.label] = 0.8 * height
    return rooms | ({panel.bar.ax.yaxis.label: height} if panel.bar else {})


def _place_legends(sheet: Sheet, keys: list[legend.Key], look: Look) -> float:
    """Stack them at the foot and return their height. A sheet of no set size grows for them."""
    edge, gap = points(_EDGE), points(3)
    width, height = 72 * sheet.get_size_inches()
    most = height * (0.3 if look.size else 1)
    plans = legend.plans(keys, width - 2 * edge, most)
    taken = sum(plan.height + gap for plan in plans)
    if look.size is None:
        height += 7.2 * round(taken / 7.2)
        look.check_pixels((width / 72, height / 72))
        sheet.set_size_inches(width / 72, height / 72)
    foot = taken
    for plan in plans:
        foot -= plan.height
        plan.draw(sheet, loc="lower center", bbox_to_anchor=(0.5, foot / height))
        foot -= gap
    return taken + edge


def _place_title(sheet: Sheet, title: str | None) -> float:
    edge = points(_EDGE)
    if not title:
        return edge
    width, height = 72 * sheet.get_size_inches()
    size = points(12.5)
    text = sheet.suptitle(lettering.folded(title, size, width - 4 * edge), size=size)
    text.set_y(1 - edge / height)
    lettering.make_literal([text])
    return lettering.height(text) + 1.6 * edge


def _margins(panel: Panel) -> tuple[float, float, float, float]:
    """The room needed to the left of, to the right of, above and below a panel."""
    ax = panel.ax
    above = max(_padded_height(ax.title, mpl.rcParams["axes.titlepad"]), points(4))
    bar = _end_labels_width(panel) + panel.spare
    bar += points(_BAR_GAP + _BAR_WIDTH) + _beside(panel.bar.ax.yaxis) if panel.bar else 0
    if ax.name == "3d":
        return _margins_in_3d(ax, bar, above)
    below = _tick_reach(ax.xaxis, lettering.LINE_HEIGHT * ticks.label_size(ax.xaxis))
    # A date axis puts the part that its ticks share on the label's line.
    shared = points(12) if ax.xaxis.get_major_formatter().get_offset() else 0
    below += max(_padded_height(ax.xaxis.label, ax.xaxis.labelpad), shared)
    overhang = ticks.widest_label(ax.xaxis) / 2 - points(_EDGE - 2)
    return max(_beside(ax.yaxis), overhang), max(bar, overhang, 0), above, below


def _end_labels_width(panel: Panel) -> float:
    widths = (lettering.width(t.get_text(), lettering.font_size(t)) for t in panel.end_labels)
    return max((width + points(_LABEL_GAP) for width in widths), default=0)


def _margins_in_3d(ax: Any, bar: float, above: float) -> tuple[float, float, float, float]:
    """Generous, since where the labels fall depends on the perspective."""
    left = 1.15 * ticks.widest_label(ax.zaxis) + lettering.height(ax.zaxis.label) + points(4)
    right = bar + ticks.widest_label(ax.xaxis) / 2 + points(4)
    below = max(
        1.3 * lettering.height(axis.label) + 0.6 * ticks.widest_label(axis) - points(14)
        for axis in (ax.xaxis, ax.yaxis)
    )
    return left, right, above, max(below, 0)


def _beside(axis: Axis) -> float:
    return _tick_reach(axis, ticks.widest_label(axis)) + _padded_height(axis.label, axis.labelpad)


def _tick_reach(axis: Axis, label_depth: float) -> float:
    tick = axis.majorTicks[0]
    labelled = tick.label1.get_visible() or tick.label2.get_visible()
    pad: float = mpl.rcParams["xtick.major.pad"]
    return tick.get_tick_padding() + (pad + label_depth if labelled else 0)


def _padded_height(text: Text, pad: float) -> float:
    return lettering.height(text) + pad if text.get_text() else 0


def _track(before: Floats, after: Floats, room: float) -> tuple[Floats, float]:
    """Where each of a line of equal panels starts, and their length, given their margins."""
    gutter = points(_GUTTER)
    length = float(room - before.sum() - after.sum() - gutter * (len(before) - 1)) / len(before)
    strides = before + length + after + gutter
    return np.cumsum(strides) - strides + before, length


def _place_panel(panel: Panel, box: Floats, sheet_box: Floats) -> None:
    size = np.array(_to_scale(panel, *box[2:]))
    box = np.concatenate([box[:2] + (box[2:] - size) / 2, size])
    panel.ax.set_position(tuple(box / sheet_box))
    if panel.bar:
        left, bottom, width, height = box
        left, length = left + width + _end_labels_width(panel) + points(_BAR_GAP), height
        if panel.ax.name == "3d":  # a square in the middle of its room, with ticks that stick out
            left += ticks.widest_label(panel.ax.xaxis) / 2 + points(4)
            length = 0.75 * min(width, height)
        bar = [left, bottom + (height - length) / 2, points(_BAR_WIDTH), length]
        panel.bar.ax.set_position(tuple(bar / sheet_box))


def settle_in(panel: Panel, keys: list[legend.Key], look: Look) -> Figure:
    """Put the legend between the panel and its title, and return the figure."""
    ax = panel.ax
    figure = ax.get_figure(root=True)
    assert figure is not None
    record.ledger(ax).options["style"] = look.style
    width, height = ax.bbox.width * 72 / figure.dpi, ax.bbox.height * 72 / figure.dpi
    gap, taken = points(4), 0.0
    if look.legend and any(keys):
        plan = legend.plan(
            {label: mark for key in keys for label, mark in key.items()}, width, 0.3 * height
        )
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
    _part_end_labels(panel)
    return figure


def _shrink(panel: Panel, share: float) -> None:
    for ax in [panel.ax, panel.bar.ax] if panel.bar else [panel.ax]:
        ax.set_position(ax.get_position(original=True).shrunk(1, max(share, 0.3)))
        ax.set_in_layout(True)
