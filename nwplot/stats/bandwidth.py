"""A bandwidth: reading the user's, and the coordinates in which its kernel is axis-aligned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.sample import Sample
from nwplot.stats.sums.cloud import Cloud, Columns
from nwplot.stats.validate import in_order
from nwplot.times import format_duration, parse_duration

RULES = ("auto", "cv", "aicc", "density-cv", "cv-full")
SIGMA_T_RULES = ("auto", "same", "page")

SigmaLike = ArrayLike | str | timedelta | Sequence[float | str | timedelta]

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
        return ",".join(
            format_duration(sigma) if is_time else f"{sigma:.4g}"
            for sigma, is_time in zip(self.value, sample.x_is_time, strict=True)
        )


def positive(value: Any, name: str, span: float, rules: Sequence[str]) -> float:
    """`value` as a width for data that cover `span`."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        choices = f" or one of {', '.join(rules)}"
        raise NwplotError(f"{name} must be a positive number{choices}, not {value!r}") from None
    if not 0 < number < np.inf:
        raise NwplotError(f"{name} must be a positive number, not {number:g}")
    if span and not 1 / LARGEST_RATIO < number / span < LARGEST_RATIO:
        raise NwplotError(f"{name} = {number:g} is out of all scale with data that span {span:g}")
    return number


def _one_sigma(value: Any, sample: Sample, axis: int) -> float:
    days = None
    if isinstance(value, str):
        days = parse_duration(value)
    elif isinstance(value, timedelta):
        days = value / timedelta(days=1)
    elif isinstance(value, np.timedelta64):
        days = float(value / np.timedelta64(1, "D"))
    if days is not None and not sample.x_is_time[axis]:
        raise NwplotError(
            f"sigma {value} is a duration, but {sample.x_names[axis]} holds no dates; "
            "give a number in that column's units"
        )
    low, high = sample.x_limits[axis]
    return positive(value if days is None else days, "sigma", high - low, RULES)


def _matrix(entries: Any, sample: Sample) -> Floats:
    p = sample.predictors
    try:
        matrix = entries.astype(float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (p, p) or not np.isfinite(matrix).all():
        raise NwplotError(f"the sigma matrix needs {p} rows of {p} numbers, one for each predictor")
    # Rows are scaled first, because predictors may differ in units by any factor.
    lengths = np.linalg.norm(matrix, axis=1)
    if not lengths.all() or np.linalg.matrix_rank(matrix / lengths[:, None], tol=1e-12) < p:
        raise NwplotError("the sigma matrix is singular; its rows must be linearly independent")
    for axis, length in enumerate(lengths):
        _one_sigma(length, sample, axis)
    return lengths if p == 1 else np.array(matrix)


def read_sigma(sigma: SigmaLike, sample: Sample) -> Bandwidth | str:
    """A checked bandwidth, or the name of the rule that is to choose one."""
    p = sample.predictors
    if isinstance(sigma, str) and sigma in RULES:
        if sigma == "cv-full" and p == 1:
            raise NwplotError("sigma cv-full needs two or more predictors; with one, use cv")
        return sigma
    sigma = sigma if hasattr(sigma, "columns") else in_order(sigma, sample) or sigma
    entries = np.array([sigma] if isinstance(sigma, np.timedelta64) else sigma, dtype=object)
    if entries.ndim >= 2 or any(np.ndim(entry) for entry in entries.flat):
        return Bandwidth(_matrix(entries, sample))
    if entries.size not in (1, p):
        raise NwplotError(
            f"sigma has {entries.size} values for {p} predictor{'s' * (p > 1)} "
            f"({', '.join(sample.x_names)}); give one for each, or one for all"
        )
    each = np.broadcast_to(entries, p)
    return Bandwidth(np.array([_one_sigma(value, sample, axis) for axis, value in enumerate(each)]))
