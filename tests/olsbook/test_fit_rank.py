"""Dependent columns, wide data and exact fits."""

import numpy as np
import pandas as pd
import pytest
from exact_arithmetic import design, exact_shortest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from olsbook.regression import RankWarning, fit

A = np.array([1, 1, 1, 0, 0, 0])


def deficient_fit(*data, match="Dependent columns"):
    with pytest.warns(RankWarning, match=match):
        return fit(*data)


@pytest.fixture
def trap():
    x = pd.DataFrame({"A": A, "B": 1 - A})
    return deficient_fit(x, [1, 2, 3, 7, 8, 9], match="'intercept', 'A', 'B'")


def test_dummy_trap(trap):
    assert (trap.rank, trap.df_residual, trap.condition_number) == (2, 4, np.inf)
    assert_allclose(trap.coef, [10 / 3, -4 / 3, 14 / 3], rtol=1e-14)
    assert_allclose(trap.fitted, [2, 2, 2, 8, 8, 8], rtol=1e-15)
    assert np.isnan([trap.stderr, trap.pvalues, *trap.covariance, *trap.conf_int().T]).all()
    assert "Dependent columns" in repr(trap) and "Dependent columns" in trap._repr_html_()


def test_only_rows_that_keep_the_dependence_get_an_interval(trap):
    reduced = fit(A, [1, 2, 3, 7, 8, 9])
    assert_allclose(trap.predict([1, 0], "prediction"), reduced.predict(1, "prediction"))
    with pytest.warns(RankWarning, match="1 of these rows .first at row 1"):
        result = trap.predict([[0.3, 0.7], [1, 1]], "confidence")
    assert_allclose(result[1], [trap.coef.sum(), np.nan, np.nan])
    assert_allclose(trap.leverage([[1, 0], [1, 1]]), [1 / 3, np.inf])


@given(st.integers(0, 2**32), st.integers(1, 12), st.booleans(), st.sampled_from([0, 50, 400]))
def test_shortest_solution_in_any_units_matches_exact_arithmetic(seed, m, intercept, powers):
    rng = np.random.default_rng(seed)
    free = rng.integers(-9, 9, (m, 3))
    x = np.column_stack([free, free @ rng.integers(-1, 2, (3, 2))])
    x = np.ldexp(rng.permutation(x, axis=1).astype(float), rng.integers(-powers, powers + 1, 5))
    y = rng.normal(size=m)
    model, (coef, rank) = deficient_fit(x, y, intercept), exact_shortest(x, y, intercept)
    sizes = np.abs(design(x, intercept)).max(axis=0)
    assert model.rank == rank
    assert_allclose(model.coef * sizes, coef * sizes, rtol=1e-11, atol=1e-13)
    assert_allclose(model.leverage(x).sum(), rank)


@pytest.mark.parametrize("m", [30, 3000, 70_000])
def test_a_column_outside_the_dependence_keeps_its_standard_error(m):
    rng = np.random.default_rng(m)
    x = np.column_stack([1.7e9 + 60 * np.arange(m), np.eye(3)[np.arange(m) % 3]])
    y = rng.normal(size=m)
    model, reduced = deficient_fit(x, y, match="'intercept', 'x2', 'x3', 'x4'"), fit(x[:, :3], y)
    assert_array_equal(model.identified, [False, True, False, False, False])
    assert_allclose(
        [model.coef[1], model.stderr[1], model.f_statistic],
        [reduced.coef[1], reduced.stderr[1], reduced.f_statistic],
    )
    assert_allclose(model.predict(x), reduced.fitted, atol=1e-12)


@pytest.mark.parametrize("m", [20, 70_000])
@pytest.mark.parametrize("offset", [0, 273.15, 1.7e9, 1e13])
def test_a_rounded_affine_copy_is_dependent_at_any_offset(m, offset):
    rng = np.random.default_rng(0)
    t, other, y = rng.normal(size=(3, m))
    x = np.column_stack([t + offset, other, 1.8 * (t + offset) + 32])
    model = deficient_fit(x, y)
    assert model.rank == 3
    assert_array_equal(model.identified[1:], [False, True, False])
    assert np.isfinite(model.leverage(x)).all()


def test_a_noisy_copy_of_two_nearly_equal_columns_still_gives_the_fitted_values():
    a, wobble, y = np.random.default_rng(0).normal(size=(3, 30))
    x = np.column_stack([a, a + 1e-8 * wobble, 2 * a + 1e-8 * wobble + 1e9])
    model = deficient_fit(x, y + 1e9)
    assert not model.identified[1:].any()
    assert_allclose(design(x) @ model.coef, model.fitted, rtol=0, atol=1e-3)


@pytest.mark.parametrize("constant", [0.0, 0.1, -1e300, [0.3, 0.1 + 0.2] * 3])
def test_constant_column(constant):
    x, y = np.column_stack([np.arange(6), np.broadcast_to(constant, 6)]), [1, 3, 2, 5, 4, 6]
    model, reduced = deficient_fit(x, y, match="'x2'"), fit(x[:, 0], y)
    assert_allclose([model.coef[1], model.stderr[1]], [reduced.coef[1], reduced.stderr[1]])
    assert_allclose(design(x) @ model.coef, reduced.fitted)
    assert model.identified[0] == (constant == 0)


def test_huge_constant_columns_share_the_intercept_in_proportion():
    x = np.column_stack([np.arange(6), 2 * np.arange(6) + 5, np.full((6, 2), [3.5e6, 5.6e4])])
    y = [1, 3, 2, 5, 4, 7]
    assert_allclose(deficient_fit(x, y).coef, exact_shortest(x, y)[0], rtol=1e-12)


def test_rank_zero():
    model = deficient_fit(np.zeros(3), [1, 2, 3], False)
    assert (model.rank, model.coef.tolist(), model.residuals.tolist()) == (0, [0], [1, 2, 3])


@pytest.mark.parametrize("shape", [(1, 1), (8, 30), (10, 30_000)])
def test_wide_data_gets_the_pseudoinverse(shape):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=shape), rng.normal(size=shape[0])
    model = deficient_fit(x, y, match="more coefficients than rows")
    assert_allclose(model.coef, np.linalg.pinv(design(x)) @ y, atol=1e-13)
    assert (model.rank, model.df_residual) == (shape[0], 0)
    assert_array_equal(model.fitted, y)
    assert len(repr(model).splitlines()) < 80


def test_an_exact_fit_has_exact_zeros():
    x = np.arange(1.0, 8)[:, None] ** [1, 2, 3]
    model = fit(x, 3 * x[:, 1])
    assert model.coef.tolist() == [0, 0, 3, 0]
    assert (model.sigma, model.r2) == (0, 1)
    assert_array_equal(model.pvalues, [np.nan, np.nan, 0, np.nan])


@pytest.mark.parametrize("m", [6, 100_000])
def test_constant_y(m):
    model = fit(np.arange(1, m + 1), np.full(m, 0.1))
    assert model.coef.tolist() == [0.1, 0]
    assert np.isnan([model.r2, model.r2_adjusted, model.f_statistic]).all()


def test_two_points():
    model = fit([2, 6], [7, 5])
    assert model.coef.tolist() == [8, -0.5]
    assert np.isnan([*model.stderr, model.sigma]).all()
    assert_array_equal(model.predict(4, "prediction"), [[6, np.nan, np.nan]])
    assert "cannot be estimated" in repr(model)
