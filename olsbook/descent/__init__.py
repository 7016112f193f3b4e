"""Gradient descent: the textbook loops, the theory of the step size, and the fast version."""

from olsbook.descent.fast import gradient_descent
from olsbook.descent.loops import line_search_descent, momentum_step, plain_descent
from olsbook.descent.rates import best_learning_rate, best_momentum, max_learning_rate
from olsbook.descent.result import Run

__all__ = [
    "Run",
    "best_learning_rate",
    "best_momentum",
    "gradient_descent",
    "line_search_descent",
    "max_learning_rate",
    "momentum_step",
    "plain_descent",
]
