"""The cells that the candidates are fitted to, and each candidate's risk at each of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.stats.leave_one_out import Merged
from nwplot.stats.noise.cell_noise import Noise
from nwplot.stats.sums.cloud import Cloud

# Mallows' Cp charges 2 for a degree of freedom. Choosing among many candidates costs more, but
# less so if the variance is known, or for a surface, whose many degrees of freedom average out.
_PENALTY = 2.7
_STEADY_PENALTY = 2.2
_INTERPOLATION_PENALTY = 2.0
_TEMPERATURE = 1.8
_TAILS = 8.0  # the degrees of freedom of a Student's t for one row


@dataclass(frozen=True, eq=False)
class Cells:
    """The noise model's cells, weighted by their precision and perhaps pooled further."""

    noise: Noise
    merged: Merged  # whose rows are the noise model's cells
    share: Floats  # of each of those, in the mean of the cell that it joined

    @classmethod
    def of(cls, noise: Noise, label: Indices | None = None) -> "Cells":
        precision = noise.precision / noise.precision.mean()
        cloud = replace(noise.cells.cloud, weights=precision)
        merged = Merged.of_rows(cloud) if label is None else Merged.of_labels(cloud, label)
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

        With z a cell's standardised residual, n its rows, h its leverage, φ the serial inflation:

            (ν + 1) log(1 + z² / ν) + 2.7 h φ + 2 h²,    ν = 8 n

        The first term is z² unless a lone row is far off, which no candidate should chase.
        """
        serial, merged = self.noise.serial, self.merged
        t, weight, variance, rows, parts = (
            column[:, None, None]
            for column in (self.cloud.t, merged.weight, self.variance, self.rows, merged.count)
        )
        h, tails = (weight * influences).clip(1e-12, 1), _TAILS * rows * serial.inflation(parts)
        misfit = (tails + 1) * np.log1p((t - values) ** 2 / (variance * tails))
        is_steady = self.noise.freedom == np.inf or len(self.cloud.x) > 1
        penalty = _STEADY_PENALTY if is_steady else _PENALTY
        charge = penalty * h * serial.inflation(parts / h) + _INTERPOLATION_PENALTY * h**2
        # A light row has little say. A heavy one is no less noisy, so it has no more than most.
        row_weight = np.bincount(merged.label, self.share * self.noise.cells.row_weight)[
            :, None, None
        ]
        say = np.minimum(row_weight / row_weight.mean(), 1)
        temperature = _TEMPERATURE * self.noise.broad_inflation
        return np.asarray(say / say.mean() * (misfit + charge) / temperature)
