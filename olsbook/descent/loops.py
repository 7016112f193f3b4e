"""The updates exactly as the chapters derive them."""

import numpy as np

from olsbook.inputs import Matrix, Vector, checked
from olsbook.inputs.shapes import as_matrix, as_moderate, as_point, as_vector


@checked()
def plain_descent(X: Matrix, y: Vector, learning_rate: float, steps: int) -> tuple[Matrix, Vector]:
    """Descend from θ = 0. Return every θ, of shape (steps + 1, n), and the loss at each."""
    theta = np.zeros(X.shape[1])
    path, losses = [], []
    for _ in range(steps + 1):
        e = y - X @ theta
        path.append(theta)
        losses.append(e @ e / 2)
        g = -(X.T @ e)
        theta = theta - learning_rate * g
    return np.array(path), np.array(losses)


@checked(X=as_moderate(as_matrix), y=as_moderate(as_vector))
def line_search_descent(X: Matrix, y: Vector, steps: int) -> Matrix:
    """Descend from θ = 0 by line search. Return every θ, of shape (steps + 1, n)."""
    path = [np.zeros(X.shape[1])]
    for _ in range(steps):
        g = X.T @ (X @ path[-1] - y)
        Xg = X @ g
        rate = (g @ g) / (Xg @ Xg) if Xg @ Xg > 0 else 0.0
        path.append(path[-1] - rate * g)
    return np.array(path)


@checked(theta=as_point, previous=as_point, g=as_point)
def momentum_step(
    theta: Vector, previous: Vector, g: Vector, learning_rate: float, momentum: float
) -> Vector:
    """The next θ from this one, the last and the gradient g, each of shape (n,)."""
    downhill = theta - learning_rate * g
    return downhill + momentum * (theta - previous) if momentum else downhill
