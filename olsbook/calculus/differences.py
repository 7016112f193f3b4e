"""Derivatives from function values: with a given step, and with a step found by search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsbook.inputs import Array, Matrix, as_finite, as_floats, as_positive

Function = Callable[[Array], Any]
EPS = float(np.finfo(float).eps)


def scalar_valued(f: Function) -> Callable[[Array], float]:
    """Wrap f so that it returns one float, or says that it cannot."""

    def value(theta: Array) -> float:
        result = as_floats(f(theta.copy()), "f(theta)")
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


def _slope(f: Function, theta: Array, i: tuple[int, ...], h: float) -> tuple[Array, Array]:
    """One central difference along coordinate i, and the round-off that f's size puts in it."""
    ahead, behind = theta.copy(), theta.copy()
    ahead[i] += h
    behind[i] -= h
    width = ahead[i] - behind[i]
    above, below = f(ahead), f(behind)
    return (above - below) / width, EPS * (abs(above) + abs(below)) / width


def _partial(f: Function, theta: Array, i: tuple[int, ...]) -> tuple[Array, Array]:
    """∂f/∂θᵢ and a bound on its error, from the bottom of the V-shaped error curve.

    The step starts far below the size of θᵢ and grows while successive estimates agree better.
    """
    size = max(abs(float(theta[i])), 1e-150) if theta[i] else 1e-6
    h = 1e-9 * size
    best, _ = _slope(f, theta, i, h)
    last, last_change = best, np.array(np.inf)
    doubt, searching = np.full(np.shape(best), np.inf), np.full(np.shape(best), True)
    while searching.any() and h < 1e9 * max(size, 1):
        h *= 9.7  # not a round factor, so that rounding errors do not repeat from step to step
        slope, roundoff = _slope(f, theta, i, h)
        change = abs(slope - last)
        error = np.maximum(change, last_change / 10) + roundoff
        better = searching & (error < doubt)
        best, doubt = np.where(better, slope, best), np.where(better, error, doubt)
        # While h is tiny, a rise in the error is luck. Later it is truncation taking over.
        rising = ~(error <= 1000 * doubt) & (h > 1e-5 * size)
        searching &= ~rising & ((doubt > 1e-8 * abs(best)) | (h < 1e-6 * size))
        last, last_change = slope, change
    if not np.isfinite(doubt).all():
        raise ValueError(f"f is not finite on both sides of theta along coordinate {list(i)}.")
    return best, doubt


def partials(f: Function, theta: Array) -> tuple[Array, Array]:
    """Every ∂f/∂θᵢ and its error bound, with i along the first axis."""
    if theta.size == 0:
        raise ValueError(f"theta has shape {theta.shape}; it needs at least one entry.")
    with np.errstate(all="ignore"):  # a trial step may leave the domain of f
        slopes, doubts = zip(*(_partial(f, theta, i) for i in np.ndindex(theta.shape)), strict=True)
    return np.array(slopes), np.array(doubts)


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
