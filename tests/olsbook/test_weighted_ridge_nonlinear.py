"""Weights, ridge and Gauss–Newton, against their definitions and on awkward input."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from exact_arithmetic import echelon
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
    assert_allclose(ob.gauss_newton(np.exp, np.exp, [1], [-20], 15)[-1], 0, atol=1e-9)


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
        ({"f": lambda t: 1.0}, r"f\(start\) has shape \(\)"),
        ({"jacobian": lambda t: growth_jacobian(t).T}, r"must be \(5, 2\)"),
        ({"jacobian": lambda t: X * np.nan}, r"jacobian\(theta\) at row 0"),
        ({"start": [1, 1000]}, r"f\(start\) at row 0"),
        ({"f": lambda t: pd.Series(growth(t))[::-1], "y": pd.Series(y)}, "indexes"),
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


def exact(A, b, weights, diagonal):
    """Solve (AᵀWA + diag)θ = AᵀWb in fractions."""
    A, b, w, d = (
        np.frompyfunc(Fraction, 1, 1)(np.asarray(v, dtype=float)) for v in (A, b, weights, diagonal)
    )
    system = np.column_stack([A.T * w @ A + np.diag(d), A.T * w @ b])
    return echelon(system)[:, -1].astype(float)


def awkward(seed, m, n):
    """A design matrix whose features are shifted, scaled and retyped, with its target."""
    rng = np.random.default_rng(seed)
    features = rng.integers(-99, 99, (m, n)) + rng.choice([0, 2000, 10**6], n)
    if (kind := rng.choice(["int64", "float32", "float64"])) != "int64":
        features = features * 10.0 ** rng.integers(-6, 9, n)
    return ob.design_matrix(features).astype(kind), rng.normal(size=m) + rng.choice([0, 1e4]), rng


@pytest.mark.parametrize("seed", range(30))
def test_weighted_agrees_with_exact_arithmetic(seed):
    A, b, rng = awkward(seed, 9, 3)
    w = rng.uniform(0.01, 10, 9) * 10.0 ** rng.integers(-100, 100)
    assert_allclose(ob.solve_weighted(A, b, w), exact(A, b, w, np.zeros(4)), rtol=1e-7)


def test_weights_that_fade_to_nothing_are_accepted():
    A, b, _ = problem(0, 30, 2)
    w = np.exp(-((np.arange(30) - 9.0) ** 2))
    assert_allclose(ob.solve_weighted(A, b, w), exact(A, b, w, [0, 0]))


@pytest.mark.filterwarnings("ignore::olsbook.RankWarning")
def test_weights_too_far_apart_are_refused():
    assert_allclose(ob.solve_weighted(X, y, [1e18, 1, 1, 1, 1]), [2 - 26 / 30, 26 / 30], 1e-6)
    with pytest.raises(ValueError, match="rows are lost in.* round-off"):
        ob.solve_weighted(X, y, [1, 1, 1e60, 1, 1])


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(("m", "n"), [(9, 3), (4, 7)])
def test_ridge_agrees_with_exact_arithmetic(seed, m, n):
    A, b, rng = awkward(seed, m, n)
    alpha, free = 10.0 ** rng.integers(-3, 4), seed % 2
    A = A if free else A[:, 1:]
    expected = exact(A, b, np.ones(m), [0] * free + [alpha] * n)
    assert_allclose(ob.solve_ridge(A, b, alpha), expected, rtol=1e-7)


def test_wide_ridge_builds_nothing_of_size_n_by_n():
    A, b, _ = problem(0, 50, 20_000)
    A[:, 7] = 1
    tracemalloc.start()
    theta = ob.solve_ridge(A, b, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * A.nbytes
    assert_allclose(A.T @ (b - A @ theta), 3 * theta * (np.arange(20_000) != 7), atol=1e-11)


def test_one_wide_row_is_not_taken_for_an_intercept():
    for row in ([1 / 2] * 4, [-1 / 2] * 4):
        assert_allclose(ob.solve_ridge([row], [2], 1), row)


def complex_step(f):
    return lambda t: np.column_stack([f(t + 1e-100j * u).imag * 1e100 for u in np.eye(len(t))])


s = np.arange(7.0)
CURVES = {
    "logistic": (lambda t: t[0] / (1 + np.exp(t[1] - t[2] * s)), [10, 3, 1], [10, 10, 0.1]),
    "saturation": (lambda t: t[0] * (1 - np.exp(-t[1] * (s + 1))), [200, 0.5], [1, 1]),
    "curved valley": (lambda t: t[0] * (t[1] + s) ** (-1 / t[2]), [-50, 9, 0.9], [-20, 12, 0.8]),
    "rational": (lambda t: t[0] * s / (t[1] + s), [3, 2], [100, 50]),
    "no amplitude": (lambda t: t[0] * np.exp(t[1] * s), [2, -0.5], [0, 0]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("power", [0, -150, 150])
def test_hard_starts_reach_the_truth_in_any_units(name, power):
    curve, truth, start = CURVES[name]
    unit = np.resize([2.0**30, 2.0**-30], len(truth)) ** np.sign(power)

    def f(t):
        return 10.0**power * curve(t * unit)

    def jacobian(t):
        return 10.0**power * complex_step(curve)(t * unit) * unit

    path = ob.gauss_newton(f, jacobian, f(truth / unit), start / unit, 100)
    assert_allclose(path[-1] * unit, truth, rtol=1e-8)


@pytest.mark.filterwarnings("ignore::olsbook.RankWarning")
@pytest.mark.parametrize("seed", range(20))
def test_a_path_that_has_stopped_is_stationary(seed):
    rng = np.random.default_rng(seed)
    f, truth, _ = CURVES["logistic"]
    b = f(truth) + rng.normal(0, 0.3, 7)
    try:
        path = ob.gauss_newton(f, complex_step(f), b, rng.uniform([1, 0, 0], [20, 12, 3]), 150)
    except ValueError as error:
        assert "another start" in str(error)
    else:
        e, Df = b - f(path[-1]), complex_step(f)(path[-1])
        assert np.all(abs(e @ Df) <= 1e-5 * np.linalg.norm(e) * np.linalg.norm(Df, axis=0))


def test_a_peak_among_timestamps_on_a_large_baseline():
    clock = 1.7e9 + 600 * np.arange(-20, 21)

    def f(t):
        return t[0] + t[1] * np.exp(-(((clock - t[2]) / t[3]) ** 2))

    truth = np.array([1e8, 5, 1.7e9 + 900, 3600])
    path = ob.gauss_newton(f, complex_step(f), f(truth), [1e8, 1, 1.7e9, 2000], 30)
    assert_allclose(path[-1], truth, rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("f", "slope", "target", "start", "end"),
    [
        (lambda t: [math.log(t[0])], np.reciprocal, 0, 10, 1),
        (lambda t: [math.exp(t[0])], np.exp, 1, -10, 0),
        (lambda t: [float(t[0]) ** 0.5], lambda t: 0.5 / np.sqrt(t), 1, 100, 1),
        (np.square, lambda t: 2 * t, -1, 3, 0),  # the Jacobian vanishes at the minimum
        (lambda t: np.float32(t**3), lambda t: 3 * t**2, 2, 5, 2 ** (1 / 3)),
        (lambda t: np.round(t**3, 7), lambda t: 3 * t**2, np.pi, 5, np.pi ** (1 / 3)),
    ],
)
def test_models_that_raise_or_round(f, slope, target, start, end):
    assert_allclose(ob.gauss_newton(f, slope, [target], [start], 99)[-1], end, atol=1e-6)


@pytest.mark.parametrize(
    ("f", "jacobian", "target", "start"),
    [
        (growth, lambda t: -growth_jacobian(t), y, [1, 0]),
        (lambda t: 1e9 + growth(t), lambda t: -growth_jacobian(t), 1e9 + y, [1, 0]),
        (np.sqrt, lambda t: 0.5 / np.sqrt(t), [-1], [4]),  # the least loss is at the edge
        (np.exp, np.exp, [1], [-300]),  # a plateau
    ],
)
def test_a_stall_is_not_passed_off_as_a_minimum(f, jacobian, target, start):
    with pytest.raises(ValueError, match="not at a minimum.*check_gradient.*another start"):
        ob.gauss_newton(f, jacobian, target, start, 200)


def test_coefficients_that_the_data_cannot_separate_give_a_warning():
    with pytest.warns(ob.RankWarning, match="rank 1"):
        path = ob.gauss_newton(
            lambda t: t.prod() * x, lambda t: np.outer(x, t[::-1]), y, [1, 2], 30
        )
    assert_allclose(path[-1].prod(), x @ y / (x @ x))


@pytest.mark.filterwarnings("ignore::olsbook.RankWarning")
def test_a_start_at_which_one_row_swamps_the_rest():
    def f(t):
        return np.exp(t[0] + t[1] * x)

    path = ob.gauss_newton(f, complex_step(f), f([1, 0.3]), [0, 40], 60)
    assert abs(f(path[-1])).max() < 1e-20 * abs(f(path[0])).max()
