"""Numerical derivatives and the gradient check."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import olsbook as ob

X, y = ob.design_matrix([1, 2, 3, 4, 5]), np.array([2, 4, 5, 4, 5])
seeds = st.integers(0, 2**32 - 1)


def J(theta):
    return ob.loss(X, y, theta)


def dJ(theta):
    return ob.gradient(X, y, theta)


def test_an_integer_point_is_not_truncated():
    assert_allclose(ob.numerical_gradient(J, [1, 2]), [15, 59], rtol=1e-9)


@pytest.mark.parametrize(
    ("f", "grad", "theta"),
    [
        (lambda t: np.log(t).sum(), lambda t: 1 / t, [1e-9, 1.0, 1e9]),
        (lambda t: math.log(t[0]), lambda t: 1 / t, [1e-100]),
        (lambda t: np.sin(1e6 * t[0]), lambda t: 1e6 * np.cos(1e6 * t), [0.0]),
        (lambda t: np.exp(t).sum(), np.exp, [1e-17, 0.0, -3.0]),
        (lambda t: np.tanh(t).sum(), lambda t: np.cosh(t) ** -2, [0.3, 4.0]),
        (lambda t: (1e-9 * t[0] - 1) ** 2, lambda t: 2e-9 * (1e-9 * t - 1), [0.0]),
        (J, dJ, [1e-14, 3.0]),
    ],
)
def test_steps_suit_each_coordinate(f, grad, theta):
    assert_allclose(ob.numerical_gradient(f, theta), grad(np.array(theta)), rtol=1e-6)
    assert ob.check_gradient(f, grad, theta).ok
    assert not ob.check_gradient(f, lambda t: 1.001 * grad(t), theta).ok


@pytest.mark.parametrize(
    ("difference", "order"), [(ob.forward_difference, 1), (ob.central_difference, 2)]
)
def test_order_of_accuracy(difference, order):
    theta = np.array([0.3, -1.2])
    errors = [difference(lambda t: np.exp(t).sum(), theta, h) - np.exp(theta) for h in (1e-2, 1e-3)]
    assert_allclose(np.log10(errors[0] / errors[1]), order, atol=0.01)


@given(seeds)
def test_jacobian_has_one_row_for_each_output(seed):
    rng = np.random.default_rng(seed)
    A, x = rng.normal(size=(4, 3)), rng.normal(size=3)
    expected = np.cos(A @ x)[:, None] * A
    assert_allclose(ob.numerical_jacobian(lambda v: np.sin(A @ v), x), expected, atol=1e-7)


@given(seeds, st.sampled_from([0, 1e-6, 1]), st.booleans())
def test_right_gradients_pass_at_any_scale_and_at_the_minimum(seed, noise, expanded):
    rng = np.random.default_rng(seed)
    A = rng.normal(1, 1, (12, 3)) * 10.0 ** rng.integers(-4, 5, 3)
    b = A @ rng.normal(size=3) + noise * rng.normal(size=12)

    def f(t):
        return t @ A.T @ A @ t / 2 - b @ A @ t + b @ b / 2 if expanded else ob.loss(A, b, t)

    for theta in (rng.normal(size=3), np.zeros(3), ob.solve_qr(A, b)):
        assert ob.check_gradient(f, lambda t: ob.gradient(A, b, t), theta)


def test_the_size_of_the_loss_does_not_matter():
    tiny = ob.check_gradient(lambda t: 1e-10 * J(t), lambda t: 0.5e-10 * dJ(t), [1, 2])
    assert not tiny.ok
    assert tiny.error == pytest.approx(0.5)
    assert "too small by a factor of 2" in tiny.hint
    assert ob.check_gradient(lambda t: 1e10 * J(t), lambda t: 1e10 * dJ(t), [1, 2]).ok


def test_at_the_minimum_zero_passes_and_nothing_else():
    assert ob.check_gradient(J, dJ, [2.2, 0.6]).ok
    assert not ob.check_gradient(J, lambda t: dJ(t) + 1e-8, [2.2, 0.6]).ok


def test_a_large_entry_cannot_hide_a_wrong_small_one():
    def f(t):
        return 1e8 * t[0] ** 2 + 1e-3 * t[1] ** 2

    assert ob.check_gradient(f, lambda t: [2e8 * t[0], 2e-3 * t[1]], [1, 1]).ok
    assert "entry [1]" in ob.check_gradient(f, lambda t: [2e8 * t[0], 3e-3 * t[1]], [1, 1]).hint


@pytest.mark.parametrize(
    ("grad", "words"),
    [
        (lambda t: -dJ(t), "sign"),
        (lambda t: 2 * dJ(t), "too large by a factor of 2"),
        (lambda t: dJ(t) / 5, "too small by a factor of 5"),
        (lambda t: -2 * dJ(t), "wrong sign"),
        (lambda t: dJ(t)[None, :], "shape is (1, 2)"),
        (lambda t: dJ(t) * np.nan, "NaN"),
        (lambda t: 0 * t, "2 of 2 entries"),
    ],
)
def test_the_hint_names_the_slip(grad, words):
    check = ob.check_gradient(J, grad, [1, 2])
    assert not check
    assert words in check.hint


@pytest.mark.parametrize("factor", [0, 0.95, 1.05, 2])
def test_round_off_never_lets_a_wrong_gradient_pass(factor):
    for c in 10.0 ** np.arange(17):
        assert not ob.check_gradient(lambda t, c=c: np.exp(t) + c, lambda t: factor * np.exp(t), 1)


def test_a_variable_that_f_ignores_has_a_zero_gradient():
    assert ob.check_gradient(lambda t: np.exp(t[0]), lambda t: [np.exp(t[0]), 0], [1, 2])


def test_a_check_that_sees_nothing_says_so():
    assert "inconclusive" in ob.check_gradient(lambda t: np.exp(t[0]) + 1e16, np.exp, [1]).hint
    assert ob.check_gradient(lambda t: np.cosh(t[0] - 1), lambda t: np.sinh(t - 1), [1 + 1e-11])


def test_a_transposed_matrix_gradient_is_named():
    A = np.array([[1.0, 2], [5, 3]])
    assert "transpose" in ob.check_gradient(lambda B: np.trace(A @ B), lambda B: A, A).hint


def test_a_function_that_writes_to_its_argument_does_no_harm():
    def f(t):
        t *= 2
        return t @ t

    theta = np.array([1.0, 2.0])
    assert ob.check_gradient(f, lambda t: 8 * t, theta).ok
    assert theta.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ob.numerical_gradient(lambda t: t, [1, 2]), "one number"),
        (lambda: ob.numerical_gradient(np.sqrt, [0]), "not finite"),
        (lambda: ob.numerical_gradient(J, [1, np.nan]), "row 1"),
        (lambda: ob.numerical_gradient(J, []), "at least one"),
        (lambda: ob.central_difference(J, [1, 2], h=0), "h must"),
        (lambda: ob.check_gradient(J, [15, 59], [1, 2]), "must be functions"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
