"""Where the true mean lies, in the textbook model.

The band is centred on a local quadratic fit at the same σ, which removes the smoothing bias.
That fit is linear in t, so its variance follows from its weights and the noise model.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats, Mask
from nwplot.progress import log, progress
from nwplot.stats.bands.estimate import Estimate, simultaneous_tail
from nwplot.stats.leave_one_out import Merged, Residuals
from nwplot.stats.local import Smoother, equivalent_kernel
from nwplot.stats.noise.cell_noise import CELLS, Noise
from nwplot.stats.pooling import pooled
from nwplot.stats.sums.cloud import Columns
from nwplot.stats.sums.neighbours import Neighbours, shared_neighbours
from nwplot.stats.sums.region import regions
from nwplot.stats.sums.terms import monomials

# A band is left empty where a kernel this much wider has less support than this.
_WIDENING, _LEAST_SUPPORT = 1.5, 0.25
# In noise sds. A curve that is less certain than this is extrapolating from stray points.
_LARGEST_ERROR = 2.0


def out_of_reach(smoother: Smoother, at: Columns) -> Mask:
    wider = replace(smoother, sigma=_WIDENING * smoother.sigma)
    return np.asarray(wider.log_support(at) < np.log(_LEAST_SUPPORT))


@dataclass(frozen=True, eq=False)
class Confidence:
    residuals: Residuals

    @cached_property
    def noise(self) -> Noise:
        residuals, cloud = self.residuals, self.residuals.smoother.cloud
        if len(cloud.x) == 1:
            return Noise.along(pooled(cloud, CELLS))
        return Noise.of_residuals(residuals.groups, residuals.values[0])

    @cached_property
    def _points(self) -> Merged:
        residuals = self.residuals
        return (
            Merged.of_rows(residuals.smoother.cloud) if residuals.is_sampled else residuals.groups
        )

    def estimate(self, at: Columns) -> Estimate:
        noise, sigma = self.noise, _WIDENING * self.residuals.smoother.sigma
        centre, error, points_in_reach = self._quadratic(at)
        cells = noise.cells
        row_variance = replace(cells.cloud, t=noise.variance / cells.independent)
        variance = Smoother(row_variance, sigma, 0).local_fit(at).mean.clip(0)
        inflation = noise.serial.inflation(points_in_reach * len(cells) / len(self._points))
        se = error * np.sqrt(variance * inflation)
        is_far = out_of_reach(replace(self.residuals.smoother, cloud=self._points.cloud), at)
        se[is_far | (error > _LARGEST_ERROR)] = np.nan
        se *= np.sign(noise.freedom)
        if np.isnan(se).any():
            log.warning("the confidence band is left empty where too few observations are in reach")
        return Estimate(centre, se, np.full(len(se), noise.freedom))

    def simultaneous_tail(self, level: float) -> float:
        smoother = self.residuals.smoother
        p, freedom = len(smoother.sigma), self.residuals.diagnostics().degrees_of_freedom
        if smoother.degree < 2:  # a quadratic has about this many more
            freedom = (freedom + 1) * (1 + p / 2)
        return simultaneous_tail(level, freedom, p, smoother.cloud.size)

    def _quadratic(self, at: Columns) -> Floats:
        """Its value, its standard error for noise of sd 1, and how many points it rests on."""
        points, cloud, smoother = self._points, self._points.cloud, self.residuals.smoother
        independent, t = points.independent, cloud.t - cloud.t_centre
        found = np.empty((3, len(at[0])))
        with progress("confidence band", len(at[0])) as advance:
            for region in regions(cloud, smoother.sigma, at, share=1e-5) if len(at[0]) else ():
                for near in shared_neighbours(region):
                    rows = near.region.cloud.rows(near.index[0])
                    weights = _quadratic_weights(near, smoother.scale(near.region.at))
                    found[:, near.region.targets] = (
                        weights @ t[rows] + cloud.t_centre,
                        np.sqrt(weights**2 @ independent[rows]),
                        1 / np.vecdot(weights, weights),
                    )
                    advance(len(weights))
        return found


def _quadratic_weights(near: Neighbours, scale: Floats) -> Floats:
    """The weights of the neighbours' t in the local quadratic's value at each target."""
    z = [offset / unit[..., None] for offset, unit in zip(near.offsets(), scale.T, strict=True)]
    # Cross terms cause no bias away from the edges, and there are too many of them past p = 4.
    terms = [term for term in monomials(len(z), 2) if len(z) <= 4 or len(set(term)) == 1]
    return equivalent_kernel(near.k, z, terms)
