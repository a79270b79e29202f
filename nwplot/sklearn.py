"""Kernel regression as a scikit-learn estimator. It needs the extra `sklearn`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from nwplot import limits
from nwplot.api.prepare import Preparation, prepare
from nwplot.arrays import Floats
from nwplot.columns import Observations
from nwplot.convert import as_numbers
from nwplot.errors import NwplotError
from nwplot.stats.bounds import is_whole
from nwplot.stats.fit import Fit
from nwplot.stats.model_options import ADAPTIVE, SigmaLike
from nwplot.stats.pool import Pool

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("nwplot.sklearn needs: pip install 'nwplot[sklearn]'") from error


class KernelRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are those of `nwplot.fit`, and the `Fit` is kept as `fit_`.

    >>> model = KernelRegressor(sigma=1, degree=1).fit([[0], [1], [2]], [0, 3, 6])
    >>> model.predict([[0.5]]).round(6)
    array([1.5])
    """

    def __init__(
        self,
        sigma: SigmaLike = ADAPTIVE,
        *,
        sigma_t: float | str = "auto",
        degree: int | None = None,
        smooth: float = 1,
        bounds: tuple[float, float] | None = None,
        logx: bool = False,
        logt: bool = False,
        period: float | None = None,
        breaks: tuple[float, ...] = (),
    ) -> None:
        self.sigma = sigma
        self.sigma_t = sigma_t
        self.degree = degree
        self.smooth = smooth
        self.bounds = bounds
        self.logx = logx
        self.logt = logt
        self.period = period
        self.breaks = breaks

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Whole weights stand for repeated rows, as scikit-learn requires; others are relative."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        limits.FEATURES.check(X.shape[1], f"X, with {X.shape[1]} columns,")
        names = getattr(self, "feature_names_in_", [f"x{i + 1}" for i in range(X.shape[1])])
        raw = Observations(tuple(map(as_numbers, X.T, names)), as_numbers(y, "y"))
        if sample_weight is not None:
            weights = as_numbers(sample_weight, "sample_weight")
            if np.shape(np.asarray(sample_weight)) != y.shape or not weights.values.any():
                raise NwplotError("sample_weight needs a weight for each row, and not all zero")
            are_counts = is_whole(weights.values)
            raw = replace(raw, counts=weights) if are_counts else replace(raw, weights=weights)
        (sample,) = prepare(
            raw, Preparation(logx=self.logx, logt=self.logt, period=self.period)
        ).values()
        pool = Pool([sample], self.bounds, self.breaks)
        self.fit_ = Fit(sample, self.sigma, self.sigma_t, self.degree, self.smooth, pool)
        self.sigma_ = self.fit_.sigma  # a Fit is lazy, but an estimator does its work here
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        points: Floats = validate_data(self, X, dtype=float, reset=False)
        return np.asarray(self.fit_.mean(points))
