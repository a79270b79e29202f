"""Densities, probabilities, quantiles, regions and modes, read from a model's mixtures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nwplot.arrays import Floats
from nwplot.progress import progress
from nwplot.stats.distribution.conditional import Part
from nwplot.stats.distribution.tabulated import DensityTable, tables
from nwplot.stats.sums.cloud import Columns


@dataclass(frozen=True, eq=False)
class Distribution:
    """p(t|x)."""

    # From some points, and the range of t in which they will be read, to their mixtures.
    mixtures: Callable[[Columns, tuple[float, float]], Iterator[Part]]
    origin: float  # mixtures measure t from here, so that a large offset costs no digits

    def density(self, at: Columns, t: Floats) -> Floats:
        density = np.empty((len(at[0]), len(t)))
        for rows, mixture in self._parts(at, t):
            density[rows] = mixture.density(t - self.origin)
        return density

    def integral(self, at: Columns) -> Floats:
        integral = np.empty(len(at[0]))
        for rows, mixture in self._parts(at):
            closed = mixture.without_gaps()
            for part, table in tables(closed):
                density = closed.rows(part).density(table.nodes)
                integral[rows[part]] = np.trapezoid(density, table.nodes)
        return integral

    def cdf(self, at: Columns, t: Floats) -> Floats:
        cdf, offsets = np.empty((len(at[0]), len(t))), t - self.origin
        for rows, mixture in self._parts(at, t):
            if (sharp := mixture.sharp_cdf(offsets)) is not None:
                cdf[rows] = sharp
                continue
            for part, table in tables(mixture.for_cdf_at(offsets)):
                cdf[rows[part]] = table.cdf(offsets).clip(0, 1)
        return cdf

    def quantile(self, at: Columns, q: Floats) -> Floats:
        quantiles = np.empty((len(at[0]), len(q)))
        for rows, mixture in self._parts(at) if len(q) else ():
            for part, table in tables(mixture.for_quantiles(q)):
                quantiles[rows[part]] = table.quantile(q) + self.origin
        return quantiles

    def hdr(self, at: Columns, level: float) -> list[Floats]:
        return self._values_of_t(at, lambda table: table.hdr(level))

    def modes(self, at: Columns) -> list[Floats]:
        return self._values_of_t(at, DensityTable.modes)

    def _parts(self, at: Columns, t: Floats | None = None) -> Iterator[Part]:
        window = (t.min(), t.max()) if t is not None and len(t) else (-np.inf, np.inf)
        with progress("p(t|x)", len(at[0])) as advance:
            for rows, mixture in self.mixtures(at, window) if len(at[0]) else ():
                yield rows, mixture
                advance(len(rows))

    def _values_of_t(
        self, at: Columns, read: Callable[[DensityTable], list[Floats]]
    ) -> list[Floats]:
        found: dict[int, Floats] = {}
        for rows, mixture in self._parts(at):
            for part, table in tables(mixture):
                found.update(zip(rows[part].tolist(), read(table), strict=True))
        return [found[row] + self.origin for row in range(len(found))]
