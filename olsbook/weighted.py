"""Weighted least squares."""

import numpy as np
from numpy.typing import ArrayLike

from olsbook import inputs
from olsbook.inputs import Matrix, Vector
from olsbook.regression import fit


def solve_weighted(X: ArrayLike, y: ArrayLike, weights: ArrayLike) -> Vector:
    """Minimise ½ Σ wᵢeᵢ², where e = y − Xθ, for X of shape (m, n) and m weights.

    >>> ob.solve_weighted([[1, 0], [1, 1], [1, 2]], [1, 2, 6], weights=[2, 1, 2])
    array([0.7, 2.5])
    """
    X, y, w = _weighted_problem(X, y, weights)
    root = np.sqrt(w)
    return fit(root[:, None] * X, root * y, intercept=False).coef.copy()


def _weighted_problem(
    X: ArrayLike, y: ArrayLike, weights: ArrayLike
) -> tuple[Matrix, Vector, Vector]:
    matrix, vector = inputs.as_problem(X, y)
    w = inputs.as_vector(weights, "weights")
    inputs.require_paired(X, weights, ("X", "weights"))
    inputs.require_paired(y, weights, ("y", "weights"))
    if w.min() < 0:
        raise ValueError(f"weights at row {w.argmin()} is {w.min():g}; no weight may be negative.")
    if not w.any():
        raise ValueError("Every weight is zero, so there is nothing to fit.")
    return matrix, vector, w
