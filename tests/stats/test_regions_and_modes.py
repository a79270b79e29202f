"""Highest-density regions, modes and the cdf against the literal mixture."""

import numpy as np
import pytest
from oracle import Literal

import nwplot


@pytest.fixture(params=[300, 50_000])
def branches(request):
    random = np.random.default_rng(0)
    x = random.random(request.param)
    t = random.choice([-1, 1], len(x)) * np.maximum(x - 0.3, 0) * 3 + random.normal(0, 0.1, len(x))
    at = np.linspace(0.1, 0.9, 17)
    return nwplot.fit(x, t, 0.03, 0.1), at, [Literal(x, t, point, 0.03, 0.1) for point in at[::4]]


@pytest.mark.parametrize("level", [0.1, 0.9])
def test_a_region_holds_its_level_and_has_ends_of_equal_density(branches, level):
    fit, at, literals = branches
    for region, exact in zip(fit.hdr(at, level)[::4], literals, strict=True):
        assert np.sum(exact.cdf(region[:, 1]) - exact.cdf(region[:, 0])) == pytest.approx(
            level, abs=1e-4
        )
        heights = exact.density(region.ravel())
        assert heights == pytest.approx(heights[0], rel=2e-3)


def test_regions_and_modes_split_where_the_data_do(branches):
    fit, at, literals = branches
    regions, modes = fit.hdr(at, 0.9), fit.modes(at)
    assert [len(regions[0]), len(regions[-1]), len(modes[0]), len(modes[-1])] == [1, 2, 1, 2]
    for found, exact in zip(modes[::4], literals, strict=True):
        assert (exact.density(found) > exact.density(found - 1e-3)).all()
        assert (exact.density(found) > exact.density(found + 1e-3)).all()


def test_cdf(branches):
    fit, at, literals = branches
    t = np.linspace(-3, 3, 50)
    assert fit.cdf(at, t)[::4] == pytest.approx(np.array([e.cdf(t) for e in literals]), abs=3e-6)


@pytest.mark.parametrize("degree", [0, 1])
@pytest.mark.parametrize("wild", [1e12, -1e15])
def test_a_wild_value_costs_the_integral_no_digits(wild, degree):
    x = np.linspace(0, 1, 10)
    fit = nwplot.fit(x, np.r_[np.sin(6 * x[:-1]), wild], 0.06, "same", degree)
    assert fit.integral(np.linspace(0, 1, 11)) == pytest.approx(1, abs=1e-6)
