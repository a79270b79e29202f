"""The array types used throughout, and the range of some columns."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def limits_of(columns: Iterable[Floats]) -> Floats:
    """The smallest and largest entry of each column, as (2, columns)."""
    return np.array([(column.min(), column.max()) for column in columns]).T
