"""The linear model Xθ, its loss and the gradient of the loss."""

import numpy as np

from olsbook.inputs import Matrix, Vector, as_matrix, checked


@checked(x=as_matrix)
def design_matrix(x: Matrix) -> Matrix:
    """Put a column of ones before x, of shape (m,) or (m, k), to give X of shape (m, k + 1)."""
    return np.column_stack([np.ones(len(x)), x])


@checked()
def loss(X: Matrix, y: Vector, theta: Vector) -> float:
    """J(θ) = ½‖Xθ − y‖² for X of shape (m, n), y of shape (m,) and θ of shape (n,)."""
    e = y - X @ theta
    return float(e @ e) / 2


@checked()
def gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """∇J(θ) = Xᵀ(Xθ − y), of shape (n,), for X of shape (m, n)."""
    return X.T @ (X @ theta - y)
