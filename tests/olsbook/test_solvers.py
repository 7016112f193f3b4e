"""The model, the short solvers, and awkward input to each of them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import olsbook as ob

x, y = np.arange(1, 6), np.array([2, 4, 5, 4, 5])
X = ob.design_matrix(x)
SOLVERS = [ob.solve_inverse, ob.solve_cholesky, ob.solve_qr, ob.solve_svd]
TAKE_A_PROBLEM = [
    *SOLVERS,
    lambda X, y: ob.loss(X, y, [1, 2]),
    lambda X, y: ob.gradient(X, y, [1, 2]),
    lambda X, y: ob.gradient_descent(X, y).theta,
    lambda X, y: ob.plain_descent(X, y, 0.01, 5)[0],
    lambda X, y: ob.line_search_descent(X, y, 5),
]
seeds, sizes = st.integers(0, 2**32 - 1), st.integers(1, 6)


@pytest.mark.parametrize("solve", SOLVERS)
@given(seeds, sizes)
def test_the_gradient_vanishes_at_the_solution(solve, seed, n):
    rng = np.random.default_rng(seed)
    A, b = rng.normal(1, 1, (n + 5, n)), rng.normal(2, 1, n + 5)
    assert_allclose(ob.gradient(A, b, solve(A, b)), 0, atol=1e-9)
    assert ob.check_gradient(lambda t: ob.loss(A, b, t), lambda t: ob.gradient(A, b, t), b[:n])


@given(seeds, sizes, sizes, st.integers(0, 6))
def test_penrose_conditions_for_any_shape_and_rank(seed, m, n, r):
    rng = np.random.default_rng(seed)
    A = rng.integers(-3, 4, (m, r)) @ rng.integers(-3, 4, (r, n))
    P = ob.pseudoinverse(A)
    for left, right in [(A @ P @ A, A), (P @ A @ P, P), (A @ P, (A @ P).T), (P @ A, (P @ A).T)]:
        assert_allclose(left, right, atol=1e-8)
    assert_allclose(ob.solve_svd(A, np.ones(m)), P.sum(axis=1), atol=1e-10)


@given(seeds, sizes)
def test_gram_schmidt_is_a_qr_factorisation(seed, n):
    A = np.random.default_rng(seed).normal(1, 1, (n + 2, n))
    Q, R = ob.gram_schmidt(A)
    assert_allclose(Q @ np.triu(R), A, atol=1e-12)
    assert_allclose(Q.T @ Q, np.eye(n), atol=1e-12)
    with pytest.raises(ValueError, match=f"dependent columns: 0.*{n}"):
        ob.gram_schmidt(np.column_stack([A, A.sum(axis=1)]))


@pytest.mark.parametrize("solve", SOLVERS)
def test_known_answers(solve):
    assert_allclose(solve(X, y), [2.2, 0.6])
    assert_allclose(solve(x, y), [1.2])
    assert_allclose(solve([[1, 2], [1, 6]], [7, 5]), [8, -0.5])
    assert_allclose(solve(ob.design_matrix((x + 10000).astype("float32")), y), [-5997.8, 0.6], 1e-6)


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(("dtype", "scale"), [("int32", 20_000), ("int64", 2_000_000_000)])
def test_integers_do_not_overflow(solve, dtype, scale):
    assert_allclose(solve((X * [1, scale]).astype(dtype), y), [2.2, 0.6 / scale], rtol=1e-6)


def test_the_dummy_trap_gets_the_shortest_solution():
    A = np.array([1, 1, 1, 0, 0, 0])
    trap = ob.design_matrix(np.column_stack([A, 1 - A]))
    assert_allclose(ob.pseudoinverse(trap) @ [1, 2, 3, 7, 8, 9], [10 / 3, -4 / 3, 14 / 3])


@pytest.mark.parametrize("column", [y[:, None], pd.DataFrame({"y": y})])
def test_a_column_does_not_broadcast(column):
    assert ob.loss(X, column, [[2.2], [0.6]]) == pytest.approx(1.2)
    for function in TAKE_A_PROBLEM:
        assert_allclose(function(X, column), function(X, y))


@pytest.mark.parametrize("function", TAKE_A_PROBLEM)
@pytest.mark.parametrize(
    ("A", "b", "words"),
    [
        (np.where(X == 3, np.nan, X), y, "row 2, column 1.*drop"),
        (X, np.where(y == 2, np.inf, y), "y at row 0"),
        (np.ma.masked_equal(X, 4), y, "row 3, column 1"),
        (X, pd.Series([2, pd.NA, 5, 4, 5], dtype="Int64"), "row 1"),
        (pd.DataFrame(X), pd.Series(y)[::-1], "indexes"),
        (pd.DataFrame({"a": 1, "b": ["1", "?", "3", "4", "5"]}), y, r"'b'.*'\?'"),
        (X + 1j, y, "complex"),
        (X[:0], y[:0], r"\(0, 2\)"),
        (X, y[:4], r"\(5, 2\).*\(4,\)"),
        (X[None], y, r"\(1, 5, 2\)"),
    ],
)
def test_bad_data_is_named(function, A, b, words):
    with pytest.raises(ValueError, match=words):
        function(A, b)


@pytest.mark.parametrize(
    "function", [ob.design_matrix, ob.pseudoinverse, ob.gram_schmidt, ob.best_learning_rate]
)
def test_functions_of_a_matrix_check_it_too(function):
    with pytest.raises(ValueError, match="row 1, column 0"):
        function([[1, 2], [np.nan, 3]])


@pytest.mark.parametrize("function", TAKE_A_PROBLEM)
def test_nothing_writes_to_its_input(function):
    A, b = X.copy(), y.astype(float)
    function(A, b)
    assert np.array_equal(A, X)
    assert np.array_equal(b, y)


def test_a_forgotten_design_matrix_and_wide_data_are_named():
    with pytest.raises(ValueError, match="design_matrix"):
        ob.loss(x, y, [1, 2])
    with pytest.raises(ValueError, match="pseudoinverse"):
        ob.solve_inverse(X.T, [1, 2])


def test_the_examples_follow_their_recipes():
    x, y = ob.datasets.line(200_000)
    assert_allclose(ob.solve_qr(ob.design_matrix(x), y), [1, 2], atol=0.02)
    x, y = ob.datasets.plane(200_000)
    assert_allclose(ob.solve_qr(ob.design_matrix(x), y), [5, 2 / 3, 1 / 3], atol=0.02)
