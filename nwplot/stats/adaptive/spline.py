"""A smooth curve through values at some nodes, which does not swing in a gap."""

from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Spline:
    """Between two nodes, at the share u of the way, the curve is their straight line plus

        gap · (e₀ u (1 − u)^n₀ − e₁ (1 − u) u^n₁),

    where e is by how much a node's slope exceeds the line's. With n = 2 this is Hermite's cubic.
    In a gap, n = gap / reach, so that a slope carries on for only `reach`. It does the same past
    the ends, where the curve levels off.
    """

    nodes: Floats  # at least two, rising
    reach: Floats  # per node
    period: float | None = None

    def __call__(self, values: Floats, at: Floats) -> Floats:
        index, shares = self.shares(at)
        return np.asarray(np.vecdot(shares, values[index]))

    def shares(self, at: Floats) -> tuple[Indices, Floats]:
        """For each point, four nodes and their weights."""
        nodes, count = self.nodes, len(self.nodes)
        if self.period is None:
            for end, side in ((0, np.minimum), (-1, np.maximum)):
                beyond = side(at - nodes[end], 0)
                at = at - beyond + self.reach[end] * np.tanh(beyond / self.reach[end])
            start = np.clip(np.searchsorted(nodes, at) - 1, 0, count - 2)
            gaps = np.r_[np.inf, np.diff(nodes), np.inf]
            index = np.clip(start[:, None] + np.arange(-1, 3), 0, count - 1)
        else:
            at = nodes[0] + (at - nodes[0]) % self.period
            start = np.searchsorted(nodes, at, "right") - 1
            gaps = np.pad(np.diff(nodes, append=nodes[0] + self.period), 1, "wrap")
            index = (start[:, None] + np.arange(-1, 3)) % count
        before, gap, after = gaps[start], gaps[start + 1], gaps[start + 2]
        u = (at - nodes[start]) / gap
        inside = u.clip(0, 1)
        n0, n1 = np.maximum(gap / self.reach[index[:, 1:3].T], 2)
        # A node's slope is that of the parabola through it and its neighbours.
        left = inside * (1 - inside) ** n0 * gap / (before + gap)
        right = (1 - inside) * inside**n1 * gap / (gap + after)
        first, middle, last = left * gap / before, u - left + right, -right * gap / after
        return index, np.stack([-first, 1 + first - middle, middle - last, last], axis=1)
