"""The linear model Xθ, its loss and the gradient of the loss."""

import numpy as np

from olsbook.inputs import Matrix, Vector, as_matrix, checked


@checked(x=as_matrix)
def design_matrix(x: Matrix) -> Matrix:
    """Put a column of ones before x, of shape (m,) or (m, k), to give X of shape (m, k + 1).

    Parameters
    ----------
    x : array_like of shape (m,) or (m, k)

    Returns
    -------
    ndarray of shape (m, k + 1)

    Examples
    --------
    >>> ob.design_matrix([3, 5])
    array([[1., 3.],
           [1., 5.]])
    """
    return np.column_stack([np.ones(len(x)), x])


@checked()
def loss(X: Matrix, y: Vector, theta: Vector) -> float:
    """J(θ) = ½‖Xθ − y‖² for X of shape (m, n), y of shape (m,) and θ of shape (n,).

    Parameters
    ----------
    X, y, theta : array_like of shapes (m, n), (m,) and (n,)

    Returns
    -------
    float

    Examples
    --------
    >>> ob.loss([[1, 0], [1, 1]], [1, 3], theta=[0, 0])
    5.0
    """
    e = y - X @ theta
    return float(e @ e) / 2


@checked()
def gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """∇J(θ) = Xᵀ(Xθ − y), of shape (n,), for X of shape (m, n).

    Parameters
    ----------
    X, y, theta : array_like of shapes (m, n), (m,) and (n,)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> ob.gradient([[1, 0], [1, 1]], [1, 3], theta=[0, 0])
    array([-4., -3.])
    """
    return X.T @ (X @ theta - y)
