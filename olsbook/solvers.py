"""The textbook ways to minimise ‖Xθ − y‖, short enough to print.

They lose digits exactly as the textbook algorithms do, and raise `ValueError` where none would be
left. For real data, use `olsbook.fit`.
"""

import numpy as np

from olsbook.inputs import Matrix, Vector, as_matrix, as_vector, checked
from olsbook.inputs.shapes import as_triangle
from olsbook.refusals import inaccurate_solution, refusing, skewed_basis, wrong_rank


@checked()
@refusing(inaccurate_solution)
def solve_inverse(X: Matrix, y: Vector) -> Vector:
    """θ = (XᵀX)⁻¹Xᵀy, as written, for X of shape (m, n) and rank n.

    Parameters
    ----------
    X, y : array_like of shapes (m, n) and (m,)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> ob.solve_inverse([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    array([0.5, 2.5])
    """
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


@checked()
@refusing(inaccurate_solution)
def solve_cholesky(X: Matrix, y: Vector) -> Vector:
    """Solve XᵀXθ = Xᵀy through XᵀX = LLᵀ, for X of shape (m, n) and rank n.

    Parameters
    ----------
    X, y : array_like of shapes (m, n) and (m,)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> ob.solve_cholesky([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    array([0.5, 2.5])
    """
    L = np.linalg.cholesky(X.T @ X)
    z = forward_substitute(L, X.T @ y)
    return back_substitute(L.T, z)


@checked()
@refusing(inaccurate_solution)
def solve_qr(X: Matrix, y: Vector) -> Vector:
    """Minimise ‖Xθ − y‖ for X of shape (m, n) and rank n, without forming XᵀX.

    Parameters
    ----------
    X, y : array_like of shapes (m, n) and (m,)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> ob.solve_qr([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    array([0.5, 2.5])
    """
    Q, R = np.linalg.qr(X)
    return back_substitute(R, Q.T @ y)


@checked(R=as_triangle, b=as_vector)
def back_substitute(R: Matrix, b: Vector) -> Vector:
    """Solve Rθ = b for an upper triangle R of shape (n, n), from the last row up.

    Parameters
    ----------
    R, b : array_like of shapes (n, n) and (n,)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> ob.back_substitute([[2, 1], [0, 4]], [8, 8])
    array([3., 2.])
    """
    theta = np.zeros(len(b))
    for i in reversed(range(len(b))):
        theta[i] = (b[i] - R[i, i + 1 :] @ theta[i + 1 :]) / R[i, i]
    return theta


@checked(L=as_matrix)
def forward_substitute(L: Matrix, b: Vector) -> Vector:
    """Solve Lz = b for a lower triangle L, which is an upper triangle read backwards."""
    return back_substitute(L[::-1, ::-1], b[::-1])[::-1]


@checked()
@refusing(wrong_rank, any_shape=True)
def compact_svd(X: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """X = U diag(s) Vᵀ. Singular values no larger than the round-off in X count as zero.

    Parameters
    ----------
    X : array_like of shape (m, n)

    Returns
    -------
    U, s, V : of shapes (m, r), (r,) and (n, r), for X of shape (m, n) and rank r

    Examples
    --------
    >>> ob.compact_svd([[3, 0], [4, 0]])[1]
    array([5.])
    """
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > max(X.shape) * np.finfo(float).eps * s.max(initial=0)
    return U[:, keep], s[keep], Vt[keep].T


@checked()
@refusing(inaccurate_solution, any_shape=True)
def solve_svd(X: Matrix, y: Vector) -> Vector:
    """The shortest θ that minimises ‖Xθ − y‖, for X of any shape (m, n) and any rank.

    Parameters
    ----------
    X, y : array_like of shapes (m, n) and (m,)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> ob.solve_svd([[1, 1]], [4])
    array([2., 2.])
    """
    U, s, V = compact_svd(X)
    return V @ ((U.T @ y) / s)


@checked()
def pseudoinverse(X: Matrix) -> Matrix:
    """The Moore–Penrose inverse X⁺, for X of any shape (m, n) and any rank.

    Parameters
    ----------
    X : array_like of shape (m, n)

    Returns
    -------
    ndarray of shape (n, m)

    Examples
    --------
    >>> ob.pseudoinverse([[1, 1], [1, 1]])
    array([[0.25, 0.25],
           [0.25, 0.25]])
    """
    U, s, V = compact_svd(X)
    return (V / s) @ U.T


@checked()
@refusing(skewed_basis)
def gram_schmidt(X: Matrix) -> tuple[Matrix, Matrix]:
    """X = QR for X of shape (m, n) and rank n: QᵀQ = I, and R is upper triangular.

    Parameters
    ----------
    X : array_like of shape (m, n)

    Returns
    -------
    Q, R : of shapes (m, n) and (n, n)

    Examples
    --------
    >>> ob.gram_schmidt([[3, 1], [4, 3]])[1]
    array([[5., 3.],
           [0., 1.]])
    """
    m, n = X.shape
    Q, R = np.zeros((m, n)), np.zeros((n, n))
    for j in range(n):
        v = X[:, j]
        for i in range(j):
            R[i, j] = Q[:, i] @ v
            v = v - R[i, j] * Q[:, i]
        R[j, j] = np.linalg.norm(v)
        Q[:, j] = v / R[j, j]
    return Q, R
