"""Least squares through matrix derivatives: the code that the book calls.

Start with model.py, solvers.py and descent/loops.py, which the chapters print. The book's API page
has the parameters, the result and an example for each name.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from olsbook.calculus.check import GradientCheck, check_gradient
from olsbook.calculus.differences import central_difference, forward_difference
from olsbook.calculus.sweep import numerical_gradient, numerical_jacobian
from olsbook.descent.batches import batch_gradient
from olsbook.descent.fast import Run, gradient_descent
from olsbook.descent.loops import line_search_descent, momentum_step, plain_descent
from olsbook.descent.rates import best_learning_rate, best_momentum, max_learning_rate
from olsbook.inputs import Array, Matrix, Vector
from olsbook.model import design_matrix, gradient, loss
from olsbook.solvers import (
    back_substitute,
    compact_svd,
    gram_schmidt,
    pseudoinverse,
    solve_cholesky,
    solve_inverse,
    solve_qr,
    solve_svd,
)

if TYPE_CHECKING:
    from olsbook import datasets
    from olsbook import figures as figures
    from olsbook.nonlinear import gauss_newton
    from olsbook.regression import Fit, RankWarning, fit
    from olsbook.ridge import solve_ridge
    from olsbook.source import show_source
    from olsbook.symbolic import Answer, Derivative, Step, derive
    from olsbook.weighted import solve_weighted

__all__ = [
    "Array", "Matrix", "Vector", "datasets", "show_source", "design_matrix", "loss", "gradient",
    "solve_inverse", "solve_cholesky", "solve_qr", "back_substitute", "gram_schmidt",
    "solve_svd", "compact_svd", "pseudoinverse", "solve_weighted", "solve_ridge", "gauss_newton",
    "gradient_descent", "Run", "max_learning_rate", "best_learning_rate", "best_momentum",
    "plain_descent", "line_search_descent", "momentum_step", "batch_gradient",
    "forward_difference", "central_difference", "numerical_gradient", "numerical_jacobian",
    "check_gradient", "GradientCheck", "derive", "Derivative", "Step", "Answer",
    "fit", "Fit", "RankWarning",
]  # fmt: skip

# These are slow to load, or need more than NumPy, so they wait until someone asks for them.
_HOMES = {"gauss_newton": "nonlinear", "solve_ridge": "ridge", "solve_weighted": "weighted"}
_HOMES |= dict.fromkeys(["Fit", "RankWarning", "fit"], "regression") | {"show_source": "source"}
_HOMES |= dict.fromkeys(["Answer", "Derivative", "Step", "derive"], "symbolic")


def __getattr__(name: str) -> Any:
    if name in ("datasets", "figures"):
        return import_module(f"olsbook.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'olsbook' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"olsbook.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return [*__all__, "figures"]
