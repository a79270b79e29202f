"""`KernelRegressor` inside scikit-learn."""

import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from oracle import Literal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import nwplot.sklearn
from nwplot.sklearn import KernelRegressor

RANDOM = np.random.RandomState(0)
X = RANDOM.uniform(0, 100, (200, 1))
Y = np.sin(X[:, 0] / 8) + RANDOM.normal(0, 0.3, 200)


@pytest.mark.parametrize("sigma", ["adaptive", 1.0])
def test_passes_the_checks_of_scikit_learn(sigma):
    results = check_estimator(KernelRegressor(sigma), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_grid_search_finds_the_width_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), KernelRegressor())
    search = GridSearchCV(pipeline, {"kernelregressor__sigma": [0.001, 0.1, 3]}).fit(X, Y)
    assert search.best_params_ == {"kernelregressor__sigma": 0.1}
    assert search.predict([[40]]) == pytest.approx([Literal(X, Y, 40, 0.1 * X.std()).mean])


def test_weights_names_and_pickling():
    weights, frame = RANDOM.uniform(0.1, 2, 200), pd.DataFrame({"age": X[:, 0]})
    model = pickle.loads(pickle.dumps(KernelRegressor(3).fit(frame, Y, weights)))
    assert model.fit_.sample.x_names == ("age",)
    assert model.predict(frame[:1]) == pytest.approx([Literal(X, Y, X[0], 3, weights=weights).mean])


def test_docstring_example():
    assert doctest.testmod(nwplot.sklearn) == (0, 2)
