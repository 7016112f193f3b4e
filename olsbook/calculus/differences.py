"""Derivatives from function values: with a step that the caller chooses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from olsbook.inputs import RULES, Array, as_finite, as_numbers, checked

Function = Callable[[Array], Any]


def as_scalar_function(f: Function, name: str) -> Function:
    """Wrap f so that it returns one float, or says that it cannot. A float32 stays one."""
    RULES["f"](f, name)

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


@checked(f=as_scalar_function, theta=as_finite)
def forward_difference(f: Function, theta: Array, h: float) -> Array:
    """Estimate ∇f(θ), in the shape of θ, with an error of order h."""
    estimate, here = np.zeros(theta.shape), f(theta)
    for i in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[i] = h
        estimate[i] = (f(theta + step) - here) / h
    return estimate


@checked(f=as_scalar_function, theta=as_finite)
def central_difference(f: Function, theta: Array, h: float) -> Array:
    """Estimate ∇f(θ), in the shape of θ, with an error of order h²."""
    estimate = np.zeros(theta.shape)
    for i in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[i] = h
        estimate[i] = (f(theta + step) - f(theta - step)) / (2 * h)
    return estimate
