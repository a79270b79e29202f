"""The options of a model: checked as far as they can be without data, then against a sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwplot.arrays import Floats
from nwplot.errors import NwplotError, OptionError, no_effect, spelled
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.scales.duration import parse_duration
from nwplot.stats.bandwidth import LARGEST_RATIO, Bandwidth
from nwplot.stats.select.rules import RULES
from nwplot.stats.validate import in_order

ADAPTIVE = "adaptive"
SIGMA_RULES = (ADAPTIVE, *RULES)
SIGMA_T_RULES = ("auto", "same", "page")

SigmaLike = ArrayLike | str | timedelta | Sequence[float | str | timedelta]


@dataclass(frozen=True, eq=False)
class ModelOptions:
    sigma: SigmaLike = ADAPTIVE
    sigma_t: float | str = "auto"
    degree: int | None = None
    smooth: float = 1

    def __post_init__(self) -> None:
        if not isinstance(self.degree, Real | None) or self.degree not in (None, 0, 1, 2):
            raise OptionError("degree", f"must be 0, 1 or 2, not {self.degree!r}")
        if not 1e-3 <= _positive(self.smooth, "smooth") <= 1e3:
            raise OptionError("smooth", f"must lie between 0.001 and 1000, not {self.smooth}")
        if float(self.smooth) != 1 and self.rule != ADAPTIVE:
            raise no_effect("smooth", f"unless {spelled('sigma')} is {ADAPTIVE}")
        if not _is_among(self.sigma_t, SIGMA_T_RULES):
            _positive(self.sigma_t, "sigma_t", ", auto or same")
        if self.rule is None:
            for entry in self.sigma if isinstance(self.sigma, tuple) else [self.sigma]:
                if isinstance(entry, str | int | float):
                    _sigma_number(entry)

    @property
    def rule(self) -> str | None:
        return str(self.sigma) if _is_among(self.sigma, SIGMA_RULES) else None

    def sigma_for(self, sample: Sample) -> Bandwidth | str:
        """A checked bandwidth, or the name of the rule that is to choose one."""
        p, sigma = sample.predictors, self.sigma
        if self.rule in RULES and p < RULES[self.rule].fewest_predictors:
            raise OptionError(
                "sigma", f"{self.rule} needs two or more predictors; with one, use cv"
            )
        if self.rule == "cv-full" and sample.x_scales[0].cycle:
            raise OptionError("sigma", f"cv-full cannot go with {spelled('period')}; use cv")
        if self.rule is not None:
            return self.rule
        sigma = sigma if hasattr(sigma, "columns") else in_order(sigma, sample.x_names) or sigma
        entries = np.array([sigma] if isinstance(sigma, np.timedelta64) else sigma, dtype=object)
        if entries.ndim >= 2 or any(np.ndim(entry) for entry in entries.flat):
            return Bandwidth(_matrix(entries, sample))
        if entries.size not in (1, p):
            raise OptionError(
                "sigma",
                f"has {entries.size} values for {p} {'predictor' if p == 1 else 'predictors'} "
                f"({', '.join(sample.x_names)}); give one for each, or one for all",
            )
        each = np.broadcast_to(entries, p)
        return Bandwidth(np.array([_one_sigma(each[axis], sample, axis) for axis in range(p)]))

    def sigma_t_for(self, sample: Sample) -> float | str:
        if self.sigma_t == "same" and self.rule == ADAPTIVE and sample.predictors > 1:
            raise OptionError("sigma_t", "same needs one sigma for all predictors; give a number")
        if _is_among(self.sigma_t, SIGMA_T_RULES):
            return self.sigma_t
        return _in_scale(float(self.sigma_t), "sigma_t", sample.t_limits)


def read_bounds(bounds: Any) -> tuple[float, float]:
    try:
        low, high = (
            absent if end is None else float(end)
            for end, absent in zip(bounds, (-math.inf, math.inf), strict=True)
        )
    except (TypeError, ValueError):
        raise OptionError("bounds", f"must be two numbers, not {bounds!r}") from None
    if not low < high:
        raise OptionError("bounds", f"must go from low to high, not {low:g} to {high:g}")
    return low, high


def read_breaks(breaks: Any, scale: Scale) -> Floats:
    """In the data's own units, in the order of their coordinates."""
    is_one = isinstance(breaks, str) or not hasattr(breaks, "__iter__")
    try:
        values = np.array([scale.parse(each) for each in ([breaks] if is_one else breaks)])
        return values[np.unique(scale.forward(values), return_index=True)[1]]
    except NwplotError as error:
        raise NwplotError(f"{spelled('breaks')}: {error}") from None


def _is_among(value: Any, names: Sequence[str]) -> bool:
    return isinstance(value, str) and value in names


def _positive(value: Any, option: str, alternatives: str = "") -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 < number < math.inf:
        shown = repr(value) if isinstance(value, str) else value
        raise OptionError(option, f"must be a positive number{alternatives}, not {shown}")
    return number


def _sigma_number(typed: Any) -> float:
    alternatives = f", a duration such as 30d, or one of {', '.join(SIGMA_RULES)}"
    days = parse_duration(typed)
    return _positive(days if days is not None and days > 0 else typed, "sigma", alternatives)


def _in_scale(width: float, option: str, limits: Any) -> float:
    span = limits[1] - limits[0]
    if span and not 1 / LARGEST_RATIO < width / span < LARGEST_RATIO:
        raise OptionError(option, f"is {width:g}, out of all scale with data that span {span:g}")
    return width


def _one_sigma(typed: Any, sample: Sample, axis: int) -> float:
    _sigma_number(typed)
    try:
        width = sample.x_scales[axis].parse_width(typed)
    except (TypeError, ValueError):
        cause = f"{typed} is a duration, but {sample.x_names[axis]} holds no dates"
        raise OptionError("sigma", f"{cause}; give a number in that column's units") from None
    return _in_scale(width, "sigma", sample.x_limits[axis])


def _matrix(entries: Any, sample: Sample) -> Floats:
    p = sample.predictors
    if p > 1 and sample.x_scales[0].cycle:
        raise NwplotError(f"a sigma matrix cannot go with {spelled('period')}; give p widths")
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
