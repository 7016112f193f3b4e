"""Weights, ridge and Gauss–Newton, against their definitions and on awkward input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares

import olsbook as ob

x, y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
X = ob.design_matrix(x)
seeds, sizes = st.integers(0, 2**32 - 1), st.integers(1, 6)
penalties = st.floats(1e-3, 1e3)
WITHOUT_EFFECT = [
    lambda X, y: ob.solve_weighted(X, y, np.full(len(y), 7)),
    lambda X, y: ob.solve_ridge(X, y, 0),
    lambda X, y: ob.gauss_newton(lambda t: X @ t, lambda t: X, y, [0, 0], 1)[-1],
]


def problem(seed, m, n):
    rng = np.random.default_rng(seed)
    return rng.normal(1, 1, (m, n)), rng.normal(2, 1, m), rng


def growth(t):
    return t[0] * np.exp(t[1] * x)


def growth_jacobian(t):
    return np.column_stack([np.exp(t[1] * x), x * growth(t)])


@given(seeds, sizes)
def test_the_weighted_gradient_vanishes(seed, n):
    A, b, rng = problem(seed, n + 5, n)
    w = rng.uniform(0.01, 10, n + 5)
    assert_allclose(A.T @ (w * (b - A @ ob.solve_weighted(A, b, w))), 0, atol=1e-9)


@given(seeds, sizes)
def test_whole_weights_repeat_rows_and_zero_drops_them(seed, n):
    A, b, rng = problem(seed, n + 5, n)
    w = np.append(0, rng.integers(1, 5, n + 4))
    repeated = ob.solve_qr(A.repeat(w, axis=0), b.repeat(w))
    assert_allclose(ob.solve_weighted(A, b, w), repeated, atol=1e-9)


def test_weights_that_leave_too_few_rows_give_a_warning():
    with pytest.warns(UserWarning, match="(?i)rank|depend"):
        theta = ob.solve_weighted(X, y, [1, 0, 0, 0, 0])
    assert_allclose(theta, [1, 1])


@given(seeds, sizes, sizes, penalties)
def test_ridge_without_ones_penalises_every_coefficient(seed, m, n, alpha):
    A, b, _ = problem(seed, m, n)
    expected = np.linalg.solve(A.T @ A + alpha * np.eye(n), A.T @ b)
    assert_allclose(ob.solve_ridge(A, b, alpha), expected, atol=1e-8)


@given(seeds, sizes, sizes, penalties)
def test_ridge_leaves_the_intercept_free_wherever_it_stands(seed, m, n, alpha):
    A, b, _ = problem(seed, m, n)
    slopes = ob.solve_ridge(A - A.mean(axis=0), b, alpha)
    expected = np.append(b.mean() + 100 - A.mean(axis=0) @ slopes, slopes)
    A = ob.design_matrix(A)
    assert_allclose(ob.solve_ridge(A, b + 100, alpha), expected, atol=1e-8)
    assert_allclose(ob.solve_ridge(A[:, ::-1], b + 100, alpha), expected[::-1], atol=1e-8)


@pytest.mark.filterwarnings("error")
def test_ridge_has_one_minimiser_when_a_feature_is_all_ones():
    intercept, slope = ob.solve_ridge(X, y, 2)
    theta = ob.solve_ridge(ob.design_matrix(np.column_stack([np.ones(5), x])), y, 2)
    assert_allclose(theta, [intercept, 0, slope], atol=1e-12)


def test_ridge_runs_from_the_pseudoinverse_to_the_mean():
    twins = np.column_stack([x, x])
    assert_allclose(ob.solve_ridge(twins, y, 1e-12), ob.solve_svd(twins, y))
    assert_allclose(ob.solve_ridge(X, y, 1e300), [4, 0], atol=1e-12)


@pytest.mark.parametrize("solve", WITHOUT_EFFECT)
@pytest.mark.parametrize("scale", [1, 1e15, 1e-15])
def test_each_reduces_to_least_squares_in_any_units(solve, scale):
    A, b = ob.design_matrix(scale * x), y[:, None].copy()
    A.flags.writeable = b.flags.writeable = False
    assert_allclose(solve(A, b), [2.2, 0.6 / scale])


@pytest.mark.parametrize("solve", WITHOUT_EFFECT)
def test_missing_values_and_unequal_lengths_are_refused(solve):
    with pytest.raises(ValueError, match="y at row 2"):
        solve(X, [2, 4, np.nan, 4, 5])
    with pytest.raises(ValueError, match="same number of rows"):
        solve(X, y[:4])


@given(seeds)
def test_gauss_newton_agrees_with_scipy_and_never_climbs(seed):
    rng = np.random.default_rng(seed)
    truth = rng.uniform([1, 0.2], [3, 0.6])
    b = growth(truth) + rng.normal(0, 0.1, 5)
    path = ob.gauss_newton(growth, growth_jacobian, b, [1, 0], 25)
    expected = least_squares(lambda t: growth(t) - b, truth, growth_jacobian, ftol=1e-14).x
    assert path.shape == (26, 2)
    assert_allclose(path[-1], expected, rtol=1e-6)
    assert np.all(np.diff([np.sum((growth(t) - b) ** 2) for t in path]) < 1e-12)


@pytest.mark.filterwarnings("error")
def test_a_step_out_of_the_domain_or_into_overflow_is_shortened():
    assert_allclose(ob.gauss_newton(np.log, np.reciprocal, [1], [100], 12)[-1], np.e)
    assert_allclose(ob.gauss_newton(np.exp, np.exp, [1], [-20], 12)[-1], 0, atol=1e-9)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, -2, 1, 1], "row 2 is -2"),
        ([0] * 5, "Every weight is zero"),
        ([1, 1], "same number of rows"),
        ([1, np.inf, 1, 1, 1], "weights at row 1"),
        (np.eye(5), r"shape \(5, 5\)"),
        (pd.Series(x)[::-1], "indexes of y and weights"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        ob.solve_weighted(X, pd.Series(y), weights)


@pytest.mark.parametrize("penalty", [-1, np.nan, np.inf, "1", None, [1, 2]])
def test_bad_penalty(penalty):
    with pytest.raises(ValueError, match="penalty must be"):
        ob.solve_ridge(X, y, penalty)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"f": y}, "f must be a function"),
        ({"f": lambda t: 1.0}, r"f\(theta\) has shape \(\)"),
        ({"jacobian": lambda t: growth_jacobian(t).T}, r"must be \(5, 2\)"),
        ({"jacobian": lambda t: X * np.nan}, r"jacobian\(theta\) at row 0"),
        ({"start": [1, 1000]}, r"f\(start\) at row 0"),
        ({"steps": -1}, "steps must be"),
        ({"steps": 10**9}, "the limit is"),
    ],
)
def test_bad_model(change, message):
    given = {"f": growth, "jacobian": growth_jacobian, "y": y, "start": [1, 0], "steps": 3}
    with pytest.raises(ValueError, match=message):
        ob.gauss_newton(**given | change)


def test_a_model_that_writes_to_theta_harms_nothing():
    def careless(t):
        t *= 2
        return X @ t

    start = np.ones(2)
    assert_allclose(ob.gauss_newton(careless, lambda t: 2 * X, y, start, 2)[-1], [1.1, 0.3])
    assert_array_equal(start, 1)
