"""What must hold of the textbook model on any data."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import Literal, hat_matrix

import nwplot
from nwplot.stats.local import equivalent_kernel
from nwplot.stats.sums.terms import monomials

quickly = settings(derandomize=True, database=None, deadline=None, max_examples=40)
degrees = st.sampled_from([0, 1, 2])
sigmas = st.floats(-2, 1).map(lambda exponent: 10**exponent)
AT = np.linspace(-0.5, 1.5, 41)


@st.composite
def tables(draw):
    """Few enough distinct values that ties, gaps and constant columns are common."""
    row = st.tuples(st.integers(0, 40), st.integers(-50, 50), st.integers(1, 4))
    x, t, counts = np.array(draw(st.lists(row, min_size=1, max_size=30))).T
    return x / 40, t / 7, counts


@quickly
@given(tables(), sigmas)
def test_degree_0_averages_the_rows(table, sigma):
    x, t, weights = table
    fit = nwplot.fit(x, t, sigma, 0.1, weights=weights)
    kernel = fit.kernel(AT)
    assert (kernel >= 0).all()
    assert kernel.sum(axis=1) == pytest.approx(1)
    assert fit.mean(AT) == pytest.approx(kernel @ t, abs=1e-9)


@quickly
@given(tables(), sigmas, degrees, st.tuples(*[st.integers(-9, 9)] * 3))
def test_a_polynomial_of_the_degree_is_reproduced(table, sigma, degree, coefficients):
    x, curve = table[0], np.poly1d(coefficients[: degree + 1])
    at = [point for point in AT[::4] if Literal(x, x, point, sigma, degree=degree).determined]
    assume(at)
    fit = nwplot.fit(x, curve(x), sigma, 0.1, degree)
    assert fit.mean(at) == pytest.approx(curve(at), abs=1e-6)
    assert fit.slope(at) == pytest.approx(curve.deriv()(at), abs=1e-4)
    assert fit.sd(at) == pytest.approx(0.1, abs=1e-6)


@quickly
@given(tables(), sigmas, degrees, st.sampled_from([-1e-9, 3.0, 1e12]))
def test_counts_units_and_order_change_nothing(table, sigma, degree, unit):
    x, t, counts = table
    rows = np.repeat(np.arange(len(x)), counts)[::-1]
    counted = nwplot.fit(x, t, sigma, 0.1, degree, counts=counts)
    repeated = nwplot.fit(x[rows] * unit, t[rows] * 5, sigma * abs(unit), 0.5, degree)
    assert repeated.mean(AT * unit) / 5 == pytest.approx(counted.mean(AT), rel=1e-6, abs=1e-6)
    assert repeated.sd(AT * unit) / 5 == pytest.approx(counted.sd(AT), rel=1e-6, abs=1e-6)


@quickly
@given(tables(), sigmas, degrees, st.floats(-3, 3))
def test_a_cycle_has_no_start(table, sigma, degree, turn):
    x, t, _ = table
    fit, turned = (nwplot.fit(x + shift, t, sigma, 0.1, degree, period=1) for shift in (0, turn))
    assert turned.mean(AT + turn) == pytest.approx(fit.mean(AT), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("degree", [1, 2])
def test_the_equivalent_kernel_is_a_row_of_the_hat_matrix(degree):
    x = np.random.default_rng(0).random(30)
    z = (x - x[:, None]) / 0.2
    k = np.exp(-(z**2) / 2)
    weights = equivalent_kernel(k / k.sum(axis=1, keepdims=True), [z], monomials(1, degree))
    assert weights == pytest.approx(hat_matrix(x, 0.2, degree), abs=1e-10)
