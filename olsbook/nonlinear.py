"""Nonlinear least squares."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from olsbook import inputs
from olsbook.inputs import Array, Matrix, Vector, require_path_fits
from olsbook.regression import fit

Model = Callable[[Vector], ArrayLike]
CheckedModel = Callable[[Vector], Array]


def gauss_newton(
    f: Model,
    jacobian: Model,
    y: ArrayLike,
    start: ArrayLike,
    steps: int,
) -> Matrix:
    """Reduce ½‖f(θ) − y‖² from `start`. Return every θ, of shape (steps + 1, n).

    f(θ) has shape (m,), and jacobian(θ) has shape (m, n). The loss never rises, but
    the last θ may be unfinished, or a minimum that is only local. With a wrong
    Jacobian it need not be a minimum at all, so test yours with `check_gradient`.

    >>> path = ob.gauss_newton(lambda t: t**2, lambda t: 2 * t, [9], start=[2], steps=2)
    >>> path.ravel().round(2)
    array([2.  , 3.25, 3.01])
    """
    f, jacobian, y, theta = _nonlinear_problem(f, jacobian, y, start, steps)
    path = [theta]
    for _ in range(steps):
        e = y - f(theta)
        delta = fit(jacobian(theta), e, intercept=False).coef
        # Written with "not" so that a NaN also counts as worse.
        while delta.any() and not _length(y - f(theta + delta)) <= _length(e):
            delta = delta / 2
        theta = theta + delta
        path.append(theta)
    return np.array(path)


def _length(v: Vector) -> float:
    """‖v‖, with no overflow in the squares."""
    return float(np.hypot.reduce(v, initial=0))


def _nonlinear_problem(
    f: Model, jacobian: Model, y: ArrayLike, start: ArrayLike, steps: int
) -> tuple[CheckedModel, CheckedModel, Vector, Vector]:
    """Check the arguments, and wrap the two functions so that their results are checked too."""
    target, first = inputs.as_vector(y), inputs.as_vector(start, "start")
    m, n = len(target), len(first)
    require_path_fits(inputs.as_count(steps, "steps"), n)
    for name, function in [("f", f), ("jacobian", jacobian)]:
        if not callable(function):
            raise ValueError(f"{name} must be a function of θ, not a {type(function).__name__}.")

    def predictions(theta: Vector) -> Vector:
        with np.errstate(all="ignore"):  # a trial step may overflow or leave the domain of f
            values = f(theta.copy())
        vector = inputs.shapes.shape_vector(inputs.as_floats(values, "f(theta)"), "f(theta)")
        inputs.require_paired(values, y, ("f(theta)", "y"))
        return vector

    def slopes(theta: Vector) -> Matrix:
        matrix = inputs.as_matrix(jacobian(theta.copy()), "jacobian(theta)")
        if matrix.shape != (m, n):
            raise ValueError(
                f"jacobian(theta) has shape {matrix.shape}; it must be {(m, n)}, with a row for "
                "each observation and a column for each coefficient."
            )
        return matrix

    inputs.as_finite(predictions(first), "f(start)")
    return predictions, slopes, target, first
