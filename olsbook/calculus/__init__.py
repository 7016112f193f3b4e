"""Numerical derivatives, and a check of a gradient against them."""

from olsbook.calculus.check import GradientCheck, check_gradient
from olsbook.calculus.differences import central_difference, forward_difference
from olsbook.calculus.sweep import numerical_gradient, numerical_jacobian

__all__ = [
    "GradientCheck",
    "central_difference",
    "check_gradient",
    "forward_difference",
    "numerical_gradient",
    "numerical_jacobian",
]
