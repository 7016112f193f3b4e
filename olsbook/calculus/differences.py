"""Derivatives from function values: with a given step, and with a step found by search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsbook.inputs import Array, Matrix, as_finite, as_floats, as_positive

Function = Callable[[Array], Any]
Indices = NDArray[np.intp]
EPS = float(np.finfo(float).eps)


def scalar_valued(f: Function) -> Callable[[Array], float]:
    """Wrap f so that it returns one float, or says that it cannot."""

    def value(theta: Array) -> float:
        if isinstance(result := f(theta.copy()), float):
            return result
        result = as_floats(result, "f(theta)")
        if result.size != 1:
            raise ValueError(
                f"f must return one number, but it returned shape {result.shape}. "
                "Sum the entries, or use numerical_jacobian."
            )
        return float(result.item())

    return value


def _prepare(f: Function, theta: ArrayLike, h: float) -> tuple[Function, Array]:
    as_positive(h, "h")
    return scalar_valued(f), as_finite(theta, "theta")


def forward_difference(f: Function, theta: ArrayLike, h: float) -> Array:
    """Estimate ∇f(θ), in the shape of θ, with an error of order h.

    >>> ob.forward_difference(lambda t: t @ t, [1, 2], h=0.5)
    array([2.5, 4.5])
    """
    f, theta = _prepare(f, theta, h)
    estimate, here = np.zeros(theta.shape), f(theta)
    for i in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[i] = h
        estimate[i] = (f(theta + step) - here) / h
    return estimate


def central_difference(f: Function, theta: ArrayLike, h: float) -> Array:
    """Estimate ∇f(θ), in the shape of θ, with an error of order h².

    >>> ob.central_difference(lambda t: t @ t, [1, 2], h=0.5)
    array([2., 4.])
    """
    f, theta = _prepare(f, theta, h)
    estimate = np.zeros(theta.shape)
    for i in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[i] = h
        estimate[i] = (f(theta + step) - f(theta - step)) / (2 * h)
    return estimate


def _slopes(f: Function, theta: Array, h: Array, which: Indices) -> tuple[Matrix, Matrix]:
    """Central differences, a row for each chosen coordinate, and the round-off in each."""
    ends = theta.ravel()[which, None] + h[which, None] * [1, -1]
    values = []
    for i, pair in zip(which.tolist(), ends.tolist(), strict=True):
        for end in pair:
            point = theta.copy()
            point.flat[i] = end
            values.append(f(point))
    above, below = np.reshape(values, (len(which), 2, -1)).swapaxes(0, 1)
    width = ends[:, :1] - ends[:, 1:]
    return (above - below) / width, EPS * (abs(above) + abs(below)) / width


@np.errstate(all="ignore")  # a trial step may leave the domain of f
def partials(f: Function, theta: Array) -> tuple[Matrix, Matrix]:
    """Every ∂f/∂θᵢ, a row for each i, and a bound on its error: the bottom of the V-shaped curve.

    Each step starts far below the size of θᵢ and grows while successive estimates agree better.
    """
    if theta.size == 0:
        raise ValueError(f"theta has shape {theta.shape}; it needs at least one entry.")
    size = np.where(theta, np.maximum(abs(theta), 1e-150), 1e-6).ravel()
    share, i = 1e-9, np.arange(theta.size)
    best, _ = _slopes(f, theta, share * size, i)
    last, last_change = best.copy(), np.full(best.shape, np.inf)
    doubt, searching = last_change.copy(), np.full(best.shape, True)
    while (i := np.flatnonzero(searching.any(axis=1) & (share < 1e9 / np.minimum(size, 1)))).size:
        share *= 9.7  # not a round factor, so that rounding errors do not repeat from step to step
        slope, roundoff = _slopes(f, theta, share * size, i)
        change = abs(slope - last[i])
        error = np.maximum(change, last_change[i] / 10) + roundoff
        better = searching[i] & (error < doubt[i])
        best[i], doubt[i] = np.where(better, slope, best[i]), np.where(better, error, doubt[i])
        # While the step is tiny, a rise in the error is luck. Later it is truncation taking over.
        rising = ~(error <= 1000 * doubt[i]) & (share > 1e-5)
        searching[i] &= ~rising & ((doubt[i] > 1e-8 * abs(best[i])) | (share < 1e-6))
        last[i], last_change[i] = slope, change
    if not (found := np.isfinite(doubt).all(axis=1)).all():
        place = [int(k) for k in np.unravel_index(found.argmin(), theta.shape)]
        raise ValueError(f"f is not finite on both sides of theta along coordinate {place}.")
    return best, doubt


def numerical_gradient(f: Function, theta: ArrayLike) -> Array:
    """∇f(θ) by central differences, in the shape of θ, which may be a vector or a matrix.

    Each coordinate gets its own step, which scales with that coordinate.

    >>> ob.numerical_gradient(lambda t: t[0] ** 2 * t[1], [3, 2]).round(6)
    array([12.,  9.])
    """
    point = as_finite(theta, "theta")
    return partials(scalar_valued(f), point)[0].reshape(point.shape)


def numerical_jacobian(f: Function, x: ArrayLike) -> Matrix:
    """The m × n Jacobian of f: Rⁿ → Rᵐ at x, by central differences. Matrices are flattened.

    >>> ob.numerical_jacobian(lambda x: [x[0] * x[1], x[0], 3 * x[1]], [2, 5]).round(6)
    array([[5., 2.],
           [1., 0.],
           [0., 3.]])
    """
    return partials(lambda v: as_floats(f(v), "f(x)").flatten(), as_finite(x, "x"))[0].T
