"""Shifted, scaled and retyped data against exact arithmetic: each call is right, or it raises."""

import io
import math
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from exact_arithmetic import design, exact_fit, exact_gram
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import olsbook as ob

exactly = np.frompyfunc(Fraction, 1, 1)
SQUARING = [ob.solve_inverse, ob.solve_cholesky]
TYPES = [np.asarray, np.ndarray.tolist, pd.DataFrame, np.asfortranarray, exactly]
TIMES = 1.7e9 + 60 * np.arange(100)


@st.composite
def problems(draw, most_power=200):
    """Two features with their own offsets and units, and y with its own, in one of five types."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    u = rng.normal(size=(draw(st.sampled_from([5, 30])), 3))
    u[:, 2] = u[:, :2] @ [2, -3] + u[:, 2] * draw(st.sampled_from([1e-6, 1]))
    power = draw(st.sampled_from([0, 8, most_power]))
    u += 10 ** rng.uniform(-1, draw(st.sampled_from([0, 4, 8, 12])), 3)
    u *= 10 ** rng.uniform(-power / 2, power / 2, 3)
    return design(u[:, :2]), u[:, 2], draw(st.sampled_from(TYPES))


def worst_error(theta, X, y):
    return abs(theta / exact_fit(X[:, 1:], y).coef - 1).max()


def by_pseudoinverse(X, y):
    return ob.pseudoinverse(X) @ y


@pytest.mark.parametrize("solve", [*SQUARING, ob.solve_qr, ob.solve_svd, by_pseudoinverse])
@given(problems())
def test_a_textbook_solver_keeps_a_digit_or_refuses(solve, problem):
    X, y, retype = problem
    try:
        theta = solve(retype(X), y)
    except ValueError as error:
        assert "ob.fit" in str(error)
        assert not (np.linalg.cond(X) < 1e3 and 1e-90 < abs(y).max() < 1e90)
    else:
        sizes, best = abs(X).max(axis=0), exact_fit(X[:, 1:], y).coef
        assert abs((theta - best) * sizes).max() < 0.2 * abs(best * sizes).max()


@given(problems(most_power=400))
def test_gram_schmidt_gives_a_factorisation_or_refuses(problem):
    X, _, retype = problem
    with suppress(ValueError):
        Q, R = ob.gram_schmidt(retype(X))
        assert_allclose(Q.T @ Q, np.eye(3), atol=1e-3)
        assert_allclose(Q @ R / abs(X).max(axis=0), X / abs(X).max(axis=0), atol=1e-13)


@given(problems(), st.booleans())
def test_fit_is_exact_with_the_ones_added_or_given(problem, given_ones):
    X, y, retype = problem
    model = ob.fit(retype(X if given_ones else X[:, 1:]), y, intercept=not given_ones)
    exact = exact_fit(X[:, 1:], y)
    assert_allclose(model.coef, exact.coef, rtol=1e-13)
    assert_allclose([*model.stderr, model.r2], [*exact.stderr, exact.r2], rtol=1e-11)


@given(problems(most_power=60), st.sampled_from([0.0, 0.9]), st.sampled_from([0, 1e-3, 1e-9]))
def test_the_status_of_descent_is_true(problem, momentum, nearness):
    X, y, retype = problem
    start = exact_fit(X[:, 1:], y).coef * (1 + nearness) * (nearness > 0)
    run = ob.gradient_descent(retype(X), y, steps=300, start=start, momentum=momentum)
    if run.status == "converged":
        assert worst_error(run.theta, X, y) < 1e-2
    else:
        assert worst_error(run.theta, X, y) > 1e-7


@given(problems(most_power=60))
def test_the_model_the_loops_and_the_rates_match_exact_arithmetic(problem):
    X, y, retype = problem
    A, b, theta = exactly(X), exactly(y), np.array([1.0, -2, 3])
    e, data = A @ exactly(theta) - b, retype(X)
    assert_array_equal(ob.design_matrix(retype(X[:, 1:])), X)
    assert_allclose(ob.loss(data, y, theta), float(e @ e / 2), rtol=1e-9)
    sizes = abs(X).T @ (abs(X) @ abs(theta) + abs(y))
    whole = ob.batch_gradient(data, y, theta, len(y), np.random.default_rng(0))
    for g in (ob.gradient(data, y, theta), whole):
        assert (abs(g - (A.T @ e).astype(float)) < 1e-14 * sizes).all()
    top = np.linalg.eigvalsh(exact_gram(X).astype(float))[-1]
    assert_allclose(ob.max_learning_rate(data), 2 / top, rtol=1e-12)
    assert 1 - 1e-12 <= ob.best_learning_rate(data) * top <= 2 + 1e-12
    g = A.T @ b
    assert_allclose(ob.plain_descent(data, y, 1 / top, 1)[0][1], g.astype(float) / top, rtol=1e-9)
    searched = g * (g @ g) / ((A @ g) @ (A @ g))
    assert_allclose(ob.line_search_descent(data, y, 1)[1], searched.astype(float), rtol=1e-9)


@pytest.mark.parametrize("solve", [*SQUARING, ob.solve_qr])
@pytest.mark.parametrize("copies", [1, 1000])
def test_dependent_columns_are_named(solve, copies):
    trap = np.tile(
        [[1, 1, 0, 3], [1, 1, 0, 1], [1, 0, 1, 4], [1, 0, 1, 1], [1, 0, 1, 5]], (copies, 1)
    )
    with pytest.raises(ValueError, match=r"dependent columns: 0, 1, 2\. .*solve_svd"):
        solve(trap, np.tile([1, 2, 4, 5, 7], copies))
    with pytest.raises(ValueError, match="dependent columns: 0, 1, 2"):
        ob.gram_schmidt([[1, 2000 + i, i] for i in range(1, 7)])


@pytest.mark.parametrize("solve", [ob.solve_svd, by_pseudoinverse])
def test_a_cut_off_does_not_swallow_a_slope(solve):
    X, y = design(TIMES), 3 + 0.01 * (TIMES - TIMES[0])
    with pytest.raises(ValueError, match=r"ob.fit\(X, y, intercept=False\)"):
        solve(X, y)
    assert ob.fit(X, y, intercept=False).coef[1] == pytest.approx(0.01)


def test_a_large_coefficient_does_not_hide_a_wrong_one():
    x = np.linspace(-0.02, 0.02, 10)
    assert ob.gradient_descent(design(x), 1e7 + 2 * x, 0.1).status == "unfinished"
    assert ob.gradient_descent(design(x), 1e7 + 2 * x, 0.1, 100_000).status == "converged"
    u = np.random.default_rng(0).uniform(size=100_000)
    X = design(1.7e9 + 0.01 * u)
    assert ob.gradient_descent(X, 1000 + u).status == "unfinished"
    assert ob.fit(X, 1000 + u, intercept=False).coef[1] == pytest.approx(100, rel=1e-4)


@pytest.mark.parametrize("m", [6, 3000])
@pytest.mark.parametrize("theta", [(0, 0.1, 0), (0.3, 0, 0), (0, 0, 1e9)])
def test_descent_can_converge_to_a_coefficient_of_zero(m, theta):
    X = design(np.random.default_rng(m).normal(size=(m, 2)))
    assert ob.gradient_descent(X, X @ theta).status == "converged"
    assert ob.gradient_descent(X, X @ theta, steps=1).status == "unfinished"


@pytest.mark.parametrize("m", [50, 100_000])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_any_way_of_making_a_constant_is_an_intercept(m, offset):
    x, noise = np.random.default_rng(0).normal(size=(2, m))
    x, y, group = x + offset, 100 + noise, np.arange(m) % 2
    usual = ob.fit(np.column_stack([x, group]), y)
    for X in (
        np.column_stack([x, np.full(m, -0.3), group]),
        np.column_stack([x, 1 - group, group]),
    ):
        model = ob.fit(X, y, intercept=False)
        assert_allclose([model.r2, model.f_pvalue], [usual.r2, usual.f_pvalue], rtol=1e-4)
        assert_allclose(model.predict(2 * X[:3]), 2 * usual.fitted[:3])
    assert not ob.fit(x - offset + 1e6, y, intercept=False).centred


@pytest.mark.parametrize("m", [1000, 100_000])
@pytest.mark.parametrize(("intercept", "slope"), [(3, 2), (0.3, 0.1), (1e6, 0.1)])
@pytest.mark.parametrize("collinearity", [0, 1000])
def test_an_exact_fit_invents_no_significance(m, intercept, slope, collinearity):
    B = np.random.default_rng(0).integers(0, 10, (m, 4))
    B[:, 1] = B[:, 0] ** 2
    B[:, 2] += collinearity * B[:, 3]
    model = ob.fit(B, intercept + slope * B[:, 0])
    assert_allclose(model.coef, [intercept, slope, 0, 0, 0], atol=1e-9)
    assert_array_equal(model.pvalues, [0, 0, np.nan, np.nan, np.nan])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("m", [20, 70_000])
@pytest.mark.parametrize("fill", [-9999, 1e15, 1e20, 1e28, 9.97e36])
@pytest.mark.parametrize("columns", [[0], [0, 2], [0, 1], [0, 1, 2]])
def test_a_fill_value_gives_the_exact_fit_or_names_its_row(m, fill, columns):
    data = np.random.default_rng(0).normal(size=(m, 3)).round(2)
    data[:, 2] += 2 * data[:, 1]
    data[7, columns] = fill
    try:
        model = ob.fit(data[:, :2], data[:, 2])
    except ValueError as error:
        assert "Row 7" in str(error) and fill > 1e12
    else:
        exact = exact_fit(data[:, :2], data[:, 2])
        assert_allclose([model.coef, model.stderr], [exact.coef, exact.stderr], rtol=1e-6)
        assert np.isfinite(model.pvalues).all()


def test_polars_is_read_by_name_like_pandas():
    pl = pytest.importorskip("polars")
    P, y = pl.DataFrame({"a": [1, 2, 3, 4, 5], "b": [1.0, 0, 4, 2, 2]}), pl.Series([2, 4, 5, 4, 5])
    model = ob.fit(P, y)
    assert model.names == ("intercept", "a", "b")
    assert_allclose(model.predict(P.select("b", "a")), model.fitted)
    assert_allclose(
        model.predict(pd.DataFrame(P.to_dict(as_series=False))[["b", "a"]]), model.fitted
    )
    for column, words in [
        (pl.col("a").cast(pl.Date), "column 'a' is a date"),
        (pl.col("a").cast(pl.String).cast(pl.Categorical), "column 'a' is a category"),
        (pl.col("a").replace(3, None), "row 2, column 'a' is missing"),
    ]:
        with pytest.raises(ValueError, match=words):
            ob.fit(P.with_columns(column), y)


def test_a_row_of_means_is_one_row():
    df = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [9.0, 8, 4, 2, 2]})
    assert_allclose(ob.fit(df[["a"]], [2, 4, 5, 4, 5]).predict(df.mean()), [4])


def test_the_advice_works():
    with pytest.raises(ValueError, match=r"Give 2 coefficients, one for each column\.$"):
        ob.gradient_descent(design([1, 2, 3]), [1, 2, 4], start=[0, 0, 0])
    text = 'x\n"1,200"\n"2,400"\n"3,000"'
    with pytest.raises(ValueError, match="If it means 1200, pass thousands=','"):
        ob.fit(pd.read_csv(io.StringIO(text)), [2, 4, 5])
    assert ob.fit(pd.read_csv(io.StringIO(text), thousands=","), [2, 4, 5]).coef[1] == 1 / 600
    with pytest.raises(ValueError, match=r"sparse matrix. Pass X.toarray\(\)"):
        ob.solve_qr(sparse.eye(3), [1, 2, 3])


@pytest.mark.parametrize("offset", [1.7e9, 1.7e12, 1.7e15])
def test_weights_lose_no_digits_on_timestamps(offset):
    k = np.arange(100.0)
    near = ob.solve_weighted(design(k), np.sin(k), k + 1)
    far = ob.solve_weighted(design(offset + k), np.sin(k), k + 1)
    assert_allclose(far, [near[0] - offset * near[1], near[1]], rtol=1e-12)


@pytest.mark.parametrize("rows", [100, 200_000])
@pytest.mark.parametrize(
    "hold", [np.asarray, pd.Series, lambda t: pd.DataFrame({"t": t, "u": 0.5})]
)
def test_whole_numbers_that_float64_would_blur_are_refused(hold, rows):
    k = np.arange(rows)
    with pytest.raises(ValueError, match="Subtract the smallest"):
        ob.fit(hold(17 * 10**17 + 37 * k), k)
    assert_allclose(ob.fit(17 * 10**17 + 10**9 * k, k).coef[1], 1e-9)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_line_search_refuses_where_its_rate_would_overflow(scale):
    with pytest.raises(ValueError, match="Rescale"):
        ob.line_search_descent(scale * design(np.arange(3.0)), [1, 2, 4], 5)


def test_a_slope_that_round_off_hides_up_to_the_edge_of_the_domain_is_not_zero():
    with pytest.raises(ValueError, match="round-off"):
        ob.numerical_gradient(lambda t: t @ np.log(t), [1e-9, 1e9])
    slopes = ob.numerical_jacobian(lambda t: [t[0], math.log(t[1])], [1, 1e-12])
    assert_allclose(slopes, np.diag([1, 1e12]), rtol=1e-6)
