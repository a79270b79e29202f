"""What the smoothing has spilt past a bound is mirrored back, and so stays beside that bound."""

from dataclasses import dataclass, replace

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.distribution.tabulated import Entries, Tabulated

_NO_SPILL = 1e-9


@dataclass(frozen=True, eq=False)
class _Reflected:
    """a(y) + sign · Σ a(2 mirror − y) + offset, worked out only for the entries that are read."""

    plain: Entries
    mirrors: list[Floats]  # for each row, in nodes
    last_node: int
    sign: int
    offset: float

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, entries: tuple[Indices, Indices]) -> Floats:
        (row, node), total = entries, self.plain[entries] + self.offset
        for mirror in self.mirrors:
            image = np.clip(2 * mirror[row] - node, 0, self.last_node)
            before = np.minimum(image.astype(np.intp), self.last_node - 1)
            left, right = self.plain[row, before], self.plain[row, before + 1]
            total = total + self.sign * (left + (image - before) * (right - left))
        return total


def reflected(table: Tabulated, ends: Floats) -> Tabulated:
    """Between each row's two `ends`, F(y) − F(2 low − y) + 1 − F(2 high − y). Nodes are even."""
    spills = np.abs(table.cdf(ends) - [0, 1]).max(axis=0) > _NO_SPILL
    mirrors, last = list((ends.T[spills] - table.nodes[0]) / table.step), len(table.nodes) - 1
    return replace(
        table,
        masses=_Reflected(table.masses, mirrors, last, 1, 0),
        below=_Reflected(table.below, mirrors, last, -1, float(spills[1])),
    )
