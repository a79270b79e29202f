"""A bandwidth, and the coordinates in which its kernel is axis-aligned."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.sample import Sample
from nwplot.stats.sums.cloud import Cloud, Columns

# Squares of distances in σ must stay far inside the range of a float64.
LARGEST_RATIO = 1e60


@dataclass(frozen=True, eq=False)
class Bandwidth:
    value: Floats  # (p,) for one σ per predictor, or the matrix H

    @property
    def is_full(self) -> bool:
        return self.value.ndim == 2

    @property
    def sigmas(self) -> Floats:
        """The kernel's standard deviation along each predictor."""
        return np.linalg.norm(self.value, axis=1) if self.is_full else self.value

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """A shear S and widths s with S H Hᵀ Sᵀ = diag(s²). S leaves the first axis as it is."""
        lower = np.linalg.qr(self.value.T / self.sigmas).R.T
        unit = np.tril(np.linalg.inv(lower / np.diag(lower)), -1) + np.eye(len(lower))
        return unit * self.sigmas[:, None] / self.sigmas, np.abs(np.diag(lower)) * self.sigmas

    @property
    def aligned_sigma(self) -> Floats:
        return self._factors[1] if self.is_full else self.value

    def align(self, x: Columns, cloud: Cloud) -> Columns:
        """`x` in coordinates where the kernel has the axis-aligned width `aligned_sigma`."""
        if not self.is_full:
            return x
        return x[0], *self._factors[0][1:] @ (np.array(x) - cloud.limits[0][:, None])

    def aligned(self, cloud: Cloud) -> Cloud:
        return replace(cloud, x=self.align(cloud.x, cloud)) if self.is_full else cloud

    def per_unit(self, slope: Floats) -> Floats:
        """Slopes in the data's units, from slopes per σ in the aligned coordinates."""
        slope = slope / self.aligned_sigma
        return slope @ self._factors[0] if self.is_full else slope

    def describe(self, sample: Sample) -> str:
        if self.is_full:
            return " ".join(",".join(f"{entry:.4g}" for entry in row) for row in self.value)
        widths = zip(sample.x_scales, self.value, strict=True)
        return ",".join(scale.format_width(sigma) for scale, sigma in widths)
