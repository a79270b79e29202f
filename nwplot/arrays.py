"""The array types used throughout, and small summaries of arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def limits_of(columns: Iterable[Floats]) -> Floats:
    """The smallest and largest entry of each column, as (2, columns)."""
    return np.array([(column.min(), column.max()) for column in columns]).T


def median(values: Floats, counts: Floats | None) -> Floats:
    """Along the first axis, as if each row were repeated so many times."""
    if counts is None:
        return np.asarray(np.median(values, axis=0))
    low, high = (
        sign * np.quantile(sign * values, 0.5, axis=0, weights=counts, method="inverted_cdf")
        for sign in (1, -1)
    )
    return np.asarray((low + high) / 2)


def shares_of_span(values: Floats, low: float, span: float) -> Floats:
    """Rounded, so that values which differ only in their last bits are tied."""
    return np.rint((values - low) * (2**33 / (span or 1))) / 2**33
