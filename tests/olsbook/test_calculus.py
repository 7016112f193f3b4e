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
    blind = ob.check_gradient(lambda t: np.exp(t[0]) + 1e16, np.exp, [1])
    assert blind.verdict == "cannot tell" and "round-off" in blind.reason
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
        (lambda: ob.check_gradient(J, [15, 59], [1, 2]), "must be a function"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def bump(t):
    return np.exp(-(((t - 1.7e9) / 3600) ** 2) / 2)


def soft_threshold(t):
    return np.sign(t) * np.maximum(abs(t) - 1, 0)


@pytest.mark.parametrize(
    ("f", "theta", "expected", "rtol"),
    [
        (lambda t: np.float32(t @ t + 100), [1, 2, 3], [2, 4, 6], 1e-5),
        (lambda t: float(np.float32(t @ t + 1e5)), [1, 2, 3], [2, 4, 6], 1e-5),
        (lambda t: float(np.sin(np.float32(t[0]))) + t[0] ** 2, [1], np.cos(1) + 2, 1e-3),
        (lambda t: np.log(1 + t[0]), [1e-10], 1, 1e-7),
        (lambda t: np.log(1 + t[0]) + t[0], [1e-14], 2, 1e-7),
        (lambda t: math.log(1 - t[0]), [1 - 2**-30], -(2**30), 1e-6),
        (lambda t: np.float32(1 + t * np.exp(-(t**2))), [0], 1, 1e-3),
        (np.sin, [1e6], np.cos(1e6), 1e-7),
        (lambda t: np.sin(t) + t, [1e6], np.cos(1e6) + 1, 1e-5),
        (bump, [1.7e9 + 3600], -np.exp(-0.5) / 3600, 1e-7),
        (lambda t: bump(t) + t / 3600, [1.7e9 + 3600], (1 - np.exp(-0.5)) / 3600, 1e-5),
        (lambda t: abs(t - 1) + t**2, [1 + 1e-6], 3 + 2e-6, 1e-7),
        (lambda t: np.maximum(t, 0), [-1e-4], 0, 0),
        (lambda t: 5 + soft_threshold(t), [0.5], 0, 0),
    ],
)
def test_the_step_holds_near_zero_far_from_it_and_in_float32(f, theta, expected, rtol):
    assert_allclose(ob.numerical_gradient(f, theta), expected, rtol=rtol)
    right = np.broadcast_to(expected, len(theta)).astype(float)
    assert ob.check_gradient(f, lambda t: right, theta).verdict == "right"
    assert ob.check_gradient(f, lambda t: 0 * t + (not right.any()), theta).verdict == "wrong"


@pytest.mark.parametrize(
    ("f", "x", "expected"),
    [
        (lambda p: p[0] + p[1] * X[:3, 1] - [1000, 2000, 3001], [0, 1000], X[:3]),
        (lambda t: [t[0], math.exp(t[1])], [1, 2], np.diag([1, np.exp(2)])),
        (lambda t: [t[0], math.log(t[1])], [1, 2], np.diag([1, 0.5])),
        (lambda t: np.diag(np.linalg.cholesky(np.diag(t))), [1, 4], np.diag([0.5, 0.25])),
        (lambda t: (t + t[::-1]) - t[::-1], [0.3, 1.7], np.eye(2)),
        (lambda t: ob.central_difference(lambda z: z @ z, t, 1), [0.3, -1.7], 2 * np.eye(2)),
        (lambda t: [t[0] ** 3, 1 + t[0] ** 4, (1 + t[0] ** 3) - 1], [0], np.zeros((3, 1))),
    ],
)
def test_a_jacobian_survives_cancellation_and_the_edge_of_a_domain(f, x, expected):
    assert_allclose(ob.numerical_jacobian(f, x), expected, rtol=1e-7, atol=1e-8)


def test_a_right_gradient_is_not_called_wrong_for_round_off():
    A, b = X[:3], 1e6 * X[:3, 1] + [1, 2, 4]
    assert ob.check_gradient(lambda t: ob.loss(A, b, t), lambda t: ob.gradient(A, b, t), [0, 1e6])

    def softmax(z):
        return np.exp(z) / np.exp(z).sum()

    for top in range(20, 45):
        check = ob.check_gradient(
            lambda z: -np.log(softmax(z)[0]), lambda z: softmax(z) - [1, 0, 0], [top, 2, 1]
        )
        assert check.verdict != "wrong"


@pytest.mark.parametrize("f", [lambda t: np.maximum(t, 0), lambda t: (t - 3) ** 2 + abs(t)])
def test_a_kink_is_named(f):
    check = ob.check_gradient(f, lambda t: (f(t + 1e-6) - f(t)) / 1e-6, [0])
    assert check.verdict == "cannot tell" and "kink" in check.reason
    with pytest.raises(ValueError, match="kink"):
        ob.numerical_gradient(f, [0])


COUNT = 48
SMOOTH = [
    (np.sin, np.cos),
    (np.exp, np.exp),
    (np.log, np.reciprocal),
    (np.square, lambda u: 2 * u),
    (np.tanh, lambda u: np.cosh(u) ** -2),
    (lambda u: np.exp(-(u**2)), lambda u: -2 * u * np.exp(-(u**2))),
]


@pytest.mark.parametrize(("kind", "rtol"), [(np.float64, 1e-4), (np.float32, 0.05)])
def test_shifted_scaled_and_retyped_functions_are_right_or_refused(kind, rtol):
    rng, answered, wrong = np.random.default_rng(0), 0, []
    for case in range(COUNT):
        g, slope = SMOOTH[case % len(SMOOTH)]
        width, height = 10.0 ** rng.integers(-9, 10, 2)
        centre, floor = rng.choice([0, 1, 1e3, 1e6]) * width, rng.choice([0, 1, 100]) * height
        theta = centre + rng.uniform(0.2, 1.4) * width

        def f(t, g=g, width=width, height=height, centre=centre, floor=floor):
            return kind(floor + height * g((t - centre) / width))

        exact = height * slope((theta - centre) / width) / width
        assert ob.check_gradient(f, lambda t, exact=exact: exact, theta).verdict != "wrong"
        assert not ob.check_gradient(f, lambda t, exact=exact: 1.1 * exact, theta)
        try:
            estimate = ob.numerical_gradient(f, theta)
        except ValueError:
            continue
        answered += 1
        if not np.isclose(estimate, exact, rtol=rtol, atol=0):
            wrong.append((case, width, height, centre, floor, estimate, exact))
    assert wrong == []
    assert answered > 0.95 * COUNT


@pytest.mark.parametrize("g", [np.exp, np.log, np.sqrt, np.tanh])
@pytest.mark.parametrize("centre", [1e6, 1e7, 3e-3])
def test_a_feature_a_few_float32_steps_wide_is_not_taken_for_flat(g, centre):
    width = 4 * np.spacing(np.float32(centre))

    def f(t):
        return g((np.float32(t) - np.float32(centre)) / width).item()

    with pytest.raises(ValueError, match="coordinate"):
        ob.numerical_gradient(f, [float(np.float32(centre) + width)])


@pytest.mark.parametrize("theta", [[1, 1], [0.7, 1.3]])
@pytest.mark.parametrize(
    "rounded", [lambda u: float(np.float32(1e6 + u)) / 7, lambda u: (1e15 + u) - 1e15]
)
def test_a_term_that_is_rounded_inside_f_is_not_taken_for_flat(rounded, theta):
    with pytest.raises(ValueError, match="round-off"):
        ob.numerical_gradient(lambda t: rounded(np.sin(t[0])) + t[1] ** 2, theta)


@pytest.mark.parametrize(
    "f", [np.sign, lambda t: soft_threshold(10 * t), lambda t: t.clip(0.1, 0.2)]
)
def test_a_flat_stretch_that_is_no_stair_has_a_slope_of_zero(f):
    assert ob.numerical_gradient(f, [0.05]) == 0


def test_a_steep_input_does_not_turn_a_blurred_one_into_zero():
    def f(t):
        return np.float32(100 + t[0] + 1e-4 * np.tanh(t[1] / 1e6)).item()

    with pytest.raises(ValueError, match=r"coordinate \[1\].*round-off"):
        ob.numerical_gradient(f, [1, 1e6])


def test_a_true_gradient_is_not_called_wrong_where_float32_makes_f_constant():
    check = ob.check_gradient(lambda t: np.float32(1e8 + np.sin(t[0])), np.cos, [1.0])
    assert check.verdict == "cannot tell"
    with pytest.raises(ValueError, match="round-off"):
        ob.numerical_gradient(lambda t: np.float32(1e8 + np.sin(t[0])), [1.0])
    assert ob.numerical_gradient(lambda t: np.float32(t[0] ** 2 + 100), [3, 1])[1] == 0
    assert ob.check_gradient(lambda t: t[0] ** 2, lambda t: 2 * t, [3, 1]).verdict == "wrong"
