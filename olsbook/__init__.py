"""Least squares through matrix derivatives: the code that the book calls."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from olsbook.calculus import (
    GradientCheck,
    central_difference,
    check_gradient,
    forward_difference,
    numerical_gradient,
    numerical_jacobian,
)
from olsbook.descent import (
    Run,
    best_learning_rate,
    best_momentum,
    gradient_descent,
    line_search_descent,
    max_learning_rate,
    momentum_step,
    plain_descent,
)
from olsbook.descent.batches import batch_gradient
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
    "Answer",
    "Array",
    "Derivative",
    "Fit",
    "GradientCheck",
    "Matrix",
    "RankWarning",
    "Run",
    "Step",
    "Vector",
    "back_substitute",
    "batch_gradient",
    "best_learning_rate",
    "best_momentum",
    "central_difference",
    "check_gradient",
    "compact_svd",
    "datasets",
    "derive",
    "design_matrix",
    "fit",
    "forward_difference",
    "gauss_newton",
    "gradient",
    "gradient_descent",
    "gram_schmidt",
    "line_search_descent",
    "loss",
    "max_learning_rate",
    "momentum_step",
    "numerical_gradient",
    "numerical_jacobian",
    "plain_descent",
    "pseudoinverse",
    "show_source",
    "solve_cholesky",
    "solve_inverse",
    "solve_qr",
    "solve_ridge",
    "solve_svd",
    "solve_weighted",
]

# These load SciPy or a plotting library, so they wait until someone asks for them.
_MODULES = ("datasets", "figures")
_HOMES = {
    "nonlinear": ("gauss_newton",),
    "regression": ("Fit", "RankWarning", "fit"),
    "ridge": ("solve_ridge",),
    "source": ("show_source",),
    "symbolic": ("Answer", "Derivative", "Step", "derive"),
    "weighted": ("solve_weighted",),
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"olsbook.{name}")
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"olsbook.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'olsbook' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "figures"]
