"""A coarse grid over the predictors, on which the shape of p(t|x) is tabulated."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from nwplot.arrays import Floats, Indices, shares_of_span
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.sums.domain import Domain

_MOST_KNOTS = 220
_MOST_PER_AXIS = 64
_ACROSS_A_BREAK = 1e4  # a distance that no kernel bridges


@dataclass(frozen=True, eq=False)
class _Axis:
    knots: Floats
    positions: Floats  # half the rank and half the share of x's range, so from 0 to 1
    domain: Domain

    @classmethod
    def of(cls, x: Floats, rows: Floats, count: int, domain: Domain) -> "_Axis":
        x = domain.fold(x)
        low, span = x.min(), np.ptp(x)
        if not span:
            return cls(x[:1], np.zeros(1), Domain())
        shares, value = np.unique(shares_of_span(x, low, span), return_inverse=True)
        values, tied = low + span * shares, np.bincount(value, rows)
        rank = (tied.cumsum() - tied / 2) / tied.sum()
        positions = (rank + (values - low) / (domain.period or span)) / 2
        knots = values
        if len(values) > count:
            knots = np.interp(np.linspace(positions[0], positions[-1], count), positions, values)
        breaks = domain.fold(np.array(domain.breaks, dtype=float))
        knots = np.union1d(knots, [breaks, np.nextafter(breaks, -np.inf)])
        apart = _ACROSS_A_BREAK * np.searchsorted(np.sort(breaks), knots, "right")
        return cls(knots, np.interp(knots, values, positions) + apart, domain)

    def index(self, x: Floats) -> Floats:
        """Where x falls among the knots. On a cycle, the last is followed by the first."""
        knots, x = self.knots, self.domain.fold(x)
        if self.domain.period is None or self.domain.breaks or len(knots) == 1:
            return np.interp(x, knots, np.arange(len(knots)))
        turn = np.r_[knots, knots[0] + self.domain.period]
        x = np.where(x < knots[0], x + self.domain.period, x)
        return np.interp(x, turn, np.arange(len(turn)))

    @property
    def distances(self) -> Floats:
        """Between the knots' positions."""
        apart = np.abs(self.positions[:, None] - self.positions)
        return np.asarray(np.minimum(apart, np.abs(1 - apart)) if self.domain.wraps else apart)


@dataclass(frozen=True, eq=False)
class Interpolated:
    """An array of (points, nodes), of which only the entries that are read are worked out."""

    at_knots: Floats
    corners: list[tuple[Indices, Floats]]  # for each point, a knot beside it and that knot's share

    def __len__(self) -> int:
        return len(self.corners[0][0])

    def __getitem__(self, entries: tuple[Indices, Indices]) -> Floats:
        (point, node), nodes = entries, self.at_knots.shape[1]
        terms = (
            share[point] * self.at_knots.take(knot[point] * nodes + node)
            for knot, share in self.corners
        )
        return np.asarray(reduce(np.add, terms))


class Knots:
    def __init__(self, cloud: Cloud, rows_each: int) -> None:
        wanted = min(_MOST_KNOTS, cloud.size / rows_each) ** (1 / len(cloud.x))
        count = int(np.clip(wanted + 1e-9, 1, _MOST_PER_AXIS))
        rows = np.ones(len(cloud)) if cloud.counts is None else cloud.counts
        domains = [cloud.domain] + [Domain()] * (len(cloud.x) - 1)
        self._axes = [_Axis.of(x, rows, count, d) for x, d in zip(cloud.x, domains, strict=True)]

    def __len__(self) -> int:
        return len(self.points[0])

    @cached_property
    def points(self) -> Columns:
        return tuple(x.ravel() for x in np.meshgrid(*(a.knots for a in self._axes), indexing="ij"))

    def nearest(self, at: Columns) -> Indices:
        label = np.zeros(len(at[0]), dtype=np.intp)
        for axis, x in zip(self._axes, at, strict=True):
            # The nudge keeps rounding errors from deciding for a point halfway between two knots.
            index = np.rint(axis.index(x) + 1e-6).astype(np.intp)
            label = label * len(axis.knots) + index % len(axis.knots)
        return label

    def corners(self, at: Columns) -> list[tuple[Indices, Floats]]:
        """The knots round each point, with their shares in linear interpolation."""
        corners = [(np.zeros(len(at[0]), dtype=np.intp), np.ones(len(at[0])))]
        for axis, x in zip(self._axes, at, strict=True):
            count, (before, part) = len(axis.knots), np.divmod(axis.index(x), 1)
            sides = [(before, 1 - part), (before + 1, part)][:count]
            corners = [
                (knot * count + index.astype(np.intp) % count, share * own)
                for knot, share in corners
                for index, own in sides
            ]
        return corners

    @cached_property
    def square_distances(self) -> Floats:
        """Between the knots' positions."""
        total = np.zeros((1, 1))
        for axis in self._axes:
            squares = axis.distances**2
            total = np.kron(total, np.ones_like(squares)) + np.kron(np.ones_like(total), squares)
        return total
