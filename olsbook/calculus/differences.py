"""Derivatives from function values: with a step that the caller chooses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from olsbook.inputs import Array, as_finite, as_numbers, as_positive, checked

Function = Callable[[Array], Any]


def as_function(f: object, name: str) -> Function:
    """Something that can be called."""
    if not callable(f):
        raise ValueError(f"{name} must be a function of theta, such as lambda t: t @ t.")
    return f


def as_scalar_function(f: Function, name: str) -> Function:
    """Wrap f so that it returns one float, or says that it cannot. A float32 stays one."""
    as_function(f, name)

    def value(theta: Array) -> Any:
        if isinstance(result := f(theta.copy()), float):
            return result
        result = as_numbers(result, "f(theta)")
        if result.size != 1:
            raise ValueError(
                f"f must return one number, but it returned shape {result.shape}. "
                "Sum the entries, or use numerical_jacobian."
            )
        return result.flat[0] if result.dtype == np.float32 else float(result.item())

    return value


@checked(f=as_scalar_function, theta=as_finite, h=as_positive)
def forward_difference(f: Function, theta: Array, h: float) -> Array:
    """Estimate ∇f(θ), in the shape of θ, with an error of order h.

    Parameters
    ----------
    f
        A function of θ that returns one number.
    theta
        The point, of any shape.
    h
        The step.

    Returns
    -------
    ndarray
        The estimate, in the shape of θ.

    Examples
    --------
    >>> ob.forward_difference(lambda t: t @ t, [1, 2], h=0.5)
    array([2.5, 4.5])
    """
    estimate, here = np.zeros(theta.shape), f(theta)
    for i in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[i] = h
        estimate[i] = (f(theta + step) - here) / h
    return estimate


@checked(f=as_scalar_function, theta=as_finite, h=as_positive)
def central_difference(f: Function, theta: Array, h: float) -> Array:
    """Estimate ∇f(θ), in the shape of θ, with an error of order h².

    Parameters
    ----------
    f
        A function of θ that returns one number.
    theta
        The point, of any shape.
    h
        The step.

    Returns
    -------
    ndarray
        The estimate, in the shape of θ.

    Examples
    --------
    >>> ob.central_difference(lambda t: t @ t, [1, 2], h=0.5)
    array([2., 4.])
    """
    estimate = np.zeros(theta.shape)
    for i in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[i] = h
        estimate[i] = (f(theta + step) - f(theta - step)) / (2 * h)
    return estimate
