"""The legend: always outside the panels, in as few rows as fit."""

import math
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from nwplot.draw.page import lettering
from nwplot.draw.style import small_type

Key = dict[str, Artist]  # the sample that stands beside each label

# In font sizes.
_HANDLE, _HANDLE_GAP, _COLUMN_GAP, _ROW_GAP = 1.8, 0.5, 1.3, 0.3


@dataclass(frozen=True)
class Plan:
    """A legend's folded labels, and its measures in points."""

    labels: list[str]
    handles: list[Artist]
    columns: int
    font_size: float

    @property
    def width(self) -> float:
        texts = sum(lettering.width("\n".join(column), 1) for column in self._split())
        gaps = self.columns * (_HANDLE + _HANDLE_GAP + _COLUMN_GAP) - _COLUMN_GAP
        return (texts + gaps) * self.font_size

    @property
    def height(self) -> float:
        return self.font_size * max(
            sum((label.count("\n") + 1) * lettering.LINE_HEIGHT + _ROW_GAP / 2 for label in column)
            for column in self._split()
        )

    @property
    def is_one_line(self) -> bool:
        return self.columns == len(self.labels) and "\n" not in "".join(self.labels)

    def _split(self) -> list[list[str]]:
        """matplotlib fills column by column, the longer ones first."""
        rows, longer = divmod(len(self.labels), self.columns)
        starts = [i * rows + min(i, longer) for i in range(self.columns + 1)]
        return [self.labels[starts[i] : starts[i + 1]] for i in range(self.columns)]

    def draw(self, owner: Figure | Axes, **place: Any) -> Legend:
        legend = owner.legend(
            self.handles,
            self.labels,
            ncols=self.columns,
            fontsize=self.font_size,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=_HANDLE,
            handletextpad=_HANDLE_GAP,
            columnspacing=_COLUMN_GAP,
            labelspacing=_ROW_GAP,
            **place,
        )
        lettering.make_literal(legend.get_texts())
        return legend


def plans(keys: list[Key], width: float, height: float) -> list[Plan]:
    """A legend for each key, but one for neighbours that fit on one row together."""
    joined: list[Key] = []
    for key in filter(None, keys):
        if joined and plan(both := joined[-1] | key, width, math.inf).is_one_line:
            joined[-1] = both
        else:
            joined.append(key)
    return [plan(key, width, height) for key in joined]


def plan(key: Key, width: float, height: float) -> Plan:
    """The shallowest legend within `width` points, in smaller type if it exceeds `height`."""
    size = small_type(9)
    while True:
        # Folding the long labels further may let another column in.
        rooms = min(width - (_HANDLE + _HANDLE_GAP) * size, 30 * size), max(width / 2, 16 * size)
        plans = [_shallowest(key, width, size, min(room, rooms[0])) for room in rooms]
        best = min(plans, key=lambda plan: ("…" in "".join(plan.labels), plan.height))
        if best.height <= height or size <= 2:
            return best
        size *= 0.9


def _shallowest(key: Key, width: float, size: float, room: float) -> Plan:
    labels = [lettering.folded(label, size, room) for label in key]
    counts = sorted({math.ceil(len(key) / rows) for rows in range(1, len(key) + 1)}, reverse=True)
    plans = [Plan(labels, list(key.values()), columns, size) for columns in counts]
    return next((plan for plan in plans if plan.width <= width), plans[-1])
