"""Ridge regression."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from olsbook import inputs
from olsbook.inputs import Matrix, Vector
from olsbook.regression import fit


def solve_ridge(X: ArrayLike, y: ArrayLike, penalty: float) -> Vector:
    """Minimise ½‖Xθ − y‖² + ½α‖Pθ‖² for X of any shape (m, n) and α = `penalty`.

    The intercept is not penalised: P is the identity matrix, but with a zero for
    the first column of ones. If X has none, every coefficient is penalised.

    >>> ob.solve_ridge([[1, 0], [1, 1], [1, 2]], [1, 2, 6], penalty=3)
    array([2., 1.])
    """
    X, y, alpha = _ridge_problem(X, y, penalty)
    P = np.eye(X.shape[1])
    intercept = np.flatnonzero(np.all(X == 1, axis=0))[:1]
    P[intercept] = 0
    X_tall = np.vstack([X, np.sqrt(alpha) * P])
    y_tall = np.concatenate([y, np.zeros(len(P))])
    return fit(X_tall, y_tall, intercept=False).coef.copy()


def _ridge_problem(X: ArrayLike, y: ArrayLike, penalty: float) -> tuple[Matrix, Vector, float]:
    if not isinstance(penalty, Real) or not 0 <= float(penalty) < np.inf:
        raise ValueError(f"penalty must be a finite number, zero or more, not {penalty!r}.")
    return *inputs.as_problem(X, y), float(penalty)
