"""Ridge regression."""

import numpy as np
from scipy.linalg import qr

from olsbook.inputs import Matrix, Vector, checked
from olsbook.regression import fit


@checked()
def solve_ridge(X: Matrix, y: Vector, penalty: float) -> Vector:
    """Minimise ½‖Xθ − y‖² + ½α‖Pθ‖²: α is the penalty, and P spares the intercept."""
    m, n = X.shape
    intercept = np.flatnonzero(np.all(X == 1, axis=0))[:1].tolist()
    if n > m + 1:
        return _solve_in_row_space(X, y, penalty, intercept)
    P = np.eye(n)
    P[intercept] = 0
    X_tall = np.vstack([X, np.sqrt(penalty) * P])
    y_tall = np.concatenate([y, np.zeros(n)])
    return fit(X_tall, y_tall, intercept=False).coef.copy()


def _solve_in_row_space(X: Matrix, y: Vector, penalty: float, intercept: list[int]) -> Vector:
    """The slopes are a combination of the rows, so m numbers describe them: θ = Qφ."""
    origin = X[0] * bool(intercept and penalty)  # a free intercept absorbs any offset
    slopes = np.delete(np.arange(X.shape[1]), intercept)
    # Largest first, with pivoting, keeps small features out of the large ones' round-off.
    slopes = slopes[np.argsort(-np.abs(X - origin).max(axis=0)[slopes])]
    Q, R, rows = qr((X - origin)[:, slopes].T, mode="economic", pivoting=True)
    sign = -np.copysign(1, R[0, 0])  # so that no column of Rᵀ passes for the ones
    phi = solve_ridge(np.hstack([sign * R.T, X[:, intercept]]), y[rows], penalty)
    theta = np.zeros(X.shape[1])
    theta[slopes] = sign * Q @ phi[: len(y)]
    theta[intercept] = phi[len(y) :] - origin @ theta
    return theta
