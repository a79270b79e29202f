"""The candidates: local polynomials on a ladder of widths, each √2 below the one before."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwplot.arrays import Floats
from nwplot.stats.local import Design, Smoother, equivalent_kernel, stacked
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.sums.moments import EXACT, kernel_moments
from nwplot.stats.sums.neighbours import shared_neighbours
from nwplot.stats.sums.pyramid import ladder_moments
from nwplot.stats.sums.region import regions
from nwplot.stats.sums.terms import T, Term, monomials

_SHARPENING = 0.6


def rungs(widest: float, count: int) -> Floats:
    return widest * 2.0 ** (-np.arange(count) / 2)


@dataclass(frozen=True, eq=False)
class Ladder:
    cloud: Cloud
    widths: Floats  # (rungs, p), the widest first
    degree: int | None  # None for lines and sharpened quadratics
    tolerance: float = EXACT
    with_constant: bool = False  # whether degree 0 comes last, whatever the others

    @property
    def degrees(self) -> tuple[int, ...]:
        degrees = (1, 2) if self.degree is None else (self.degree,)
        return (*degrees, 0) if self.with_constant else degrees

    @cached_property
    def _mixing(self) -> Floats:
        """(degrees, rungs, rungs): each candidate in terms of the plain fits.

        A local quadratic's bias grows as σ⁴ at first, and more slowly later. Most of it therefore
        cancels in the sharpened m(σ) + 0.6 (m(σ) − m(√2 σ)), which acts like a higher degree.
        """
        same = np.eye(len(self.widths))
        wider = same[np.maximum(np.arange(len(same)) - 1, 0)]
        sharp = same + _SHARPENING * (same - wider) if self.degree is None else same
        return np.array([sharp if degree == 2 else same for degree in self.degrees])

    def plain_weights(self, weights: Floats) -> Floats:
        """From (M, degrees, rungs) weights of the candidates, those of the plain fits."""
        return np.asarray(np.einsum("mdc,dcr->mdr", weights, self._mixing))

    def candidates(self, at: Columns) -> tuple[Floats, Floats]:
        """Their values and influences, each as (M, degrees, rungs)."""
        values, influences = (
            (v.swapaxes(0, 1) @ self._mixing.mT).swapaxes(0, 1) for v in self.fits(at)
        )
        return values, influences

    def fits(self, at: Columns) -> tuple[Floats, Floats]:
        """The plain fits' values, and the share in them of a point of unit weight at the target."""
        p, top = len(at), max(self.degrees)
        terms = [(T,), *monomials(p, 2 * top), *((*term, T) for term in monomials(p, top))]
        log_support, *moments = self._moments(at, terms)
        of = dict(zip(terms, moments, strict=True))
        scale = np.array([Smoother(self.cloud, sigma, 0).scale(at) for sigma in self.widths])
        values, leverages = [], []
        for degree in self.degrees:
            value, leverage = of[T,], np.ones_like(log_support)
            if degree:
                design = Design.of_moments(monomials(p, degree), of, scale)
                cross = stacked([of[*term, T] for term in design.terms])
                value = design.value(value, design.coefficients(cross))
                leverage = design.leverage()
            values.append(value)
            leverages.append(leverage * np.exp(-np.maximum(log_support, -100)))
        return np.stack(values, axis=1), np.stack(leverages, axis=1)

    def kernel(self, at: Columns, weights: Floats) -> Floats:
        """(M, points): the points' shares in the blend with these weights of the candidates."""
        plain = self.plain_weights(weights)
        kernel = np.zeros((len(plain), len(self.cloud)))
        for rung, sigma in enumerate(self.widths):
            used = np.flatnonzero(np.abs(plain[..., rung]).sum(axis=1))
            smoother, some = Smoother(self.cloud, sigma, 0), tuple(x[used] for x in at)
            for region in regions(self.cloud, smoother.sigma, some) if len(used) else ():
                for near in shared_neighbours(region):
                    targets = used[near.region.targets]
                    z = [o / s for o, s in zip(near.offsets(), smoother.scale(at), strict=True)]
                    shares = sum(
                        weight[:, None]
                        * (equivalent_kernel(near.k, z, monomials(len(z), d)) if d else near.k)
                        for d, weight in zip(self.degrees, plain[targets, :, rung].T, strict=True)
                    )
                    places = targets[:, None] * len(self.cloud) + near.region.cloud.rows(near.index)
                    np.add.at(kernel.reshape(-1), places.ravel(), np.ravel(shares))
        return kernel

    def _moments(self, at: Columns, terms: list[Term]) -> Floats:
        """(1 + terms, M, rungs), with the log of the support first."""
        cloud = self.cloud
        if len(at) == 1:
            return ladder_moments(
                cloud, np.array([*map(cloud.domain.capped, self.widths)])[:, 0], at[0], terms
            )
        each = (
            kernel_moments(cloud, cloud.domain.capped(s), at, terms, tolerance=self.tolerance)
            for s in self.widths
        )
        return np.stack([[m.log_support, *m.of.values()] for m in each], axis=-1)
