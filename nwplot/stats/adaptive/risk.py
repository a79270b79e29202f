"""The cells that the candidates are fitted to, and each candidate's risk at each of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.model import Noise
from nwplot.stats.pooling import pooled
from nwplot.stats.sums.cloud import Cloud

# Mallows' Cp charges 2 for a degree of freedom. Choosing among many candidates costs more.
PENALTY = 3.2
INTERPOLATION_PENALTY = 3.0
TEMPERATURE = 1.6


@dataclass(frozen=True, eq=False)
class Cells:
    """The noise model's cells, weighted by their precision and perhaps pooled further."""

    noise: Noise
    merged: Merged  # whose rows are the noise model's cells
    share: Floats  # of each of those, in the mean of the cell that it joined

    @classmethod
    def of(cls, noise: Noise, count: int | None = None) -> "Cells":
        precision = noise.precision / noise.precision.mean()
        cloud = replace(noise.cells.cloud, weights=precision)
        merged = Merged.of_rows(cloud) if count is None else pooled(cloud, count)
        return cls(noise, merged, precision / merged.weight[merged.label])

    @property
    def cloud(self) -> Cloud:
        return self.merged.cloud

    @cached_property
    def rows(self) -> Floats:
        return np.asarray(np.bincount(self.merged.label, self.noise.cells.count))

    @cached_property
    def variance(self) -> Floats:
        return np.asarray(np.bincount(self.merged.label, self.share**2 * self.noise.variance))

    def risks(self, values: Floats, influences: Floats) -> Floats:
        """From the candidates' values and influences at the cells, all (cells, degrees, rungs).

        With h a cell's leverage, g that of one of its rows, and φ the serial inflation:

            weight · (residual² / (1 − g)² + variance · (3.2 h φ − 2 g (1 − g) + 3 g²))

        Part of the charge for h is thus in the row's own residual, as in leave-one-out, so that
        no candidate gains by chasing an outlier.
        """
        serial = self.noise.serial
        t, weight, variance, rows, parts = (
            column[:, None, None]
            for column in (
                self.cloud.t,
                self.merged.weight,
                self.variance,
                self.rows,
                self.merged.count,
            )
        )
        h = (weight * influences).clip(1e-12, 1)
        g = h / rows
        charge = PENALTY * h * serial.inflation(parts / h) - 2 * g * (1 - g)
        charge += INTERPOLATION_PENALTY * g**2
        risks = weight * (((t - values) / (1 - np.minimum(g, 0.5))) ** 2 + variance * charge)
        usual = np.mean(weight * variance) * self.noise.broad_inflation
        return np.asarray(risks / (TEMPERATURE * usual))
