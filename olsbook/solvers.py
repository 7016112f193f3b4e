"""The textbook ways to minimise ‖Xθ − y‖, short enough to print.

They lose digits exactly as the textbook algorithms do. For real data, use `olsbook.fit`.
"""

import numpy as np

from olsbook.inputs import Matrix, Vector, checked


def back_substitute(R: Matrix, b: Vector) -> Vector:
    """Solve Rθ = b for an upper triangle R, from the last row up."""
    theta = np.zeros(len(b))
    for i in reversed(range(len(b))):
        theta[i] = (b[i] - R[i, i + 1 :] @ theta[i + 1 :]) / R[i, i]
    return theta


def forward_substitute(L: Matrix, b: Vector) -> Vector:
    """Solve Lz = b for a lower triangle L, which is an upper triangle read backwards."""
    return back_substitute(L[::-1, ::-1], b[::-1])[::-1]


def require_tall(X: Matrix) -> None:
    """With fewer rows than columns, X cannot have rank n."""
    if X.shape[0] < X.shape[1]:
        raise ValueError(
            f"X has shape {X.shape}, so its columns are dependent and the minimiser is not "
            "unique. solve_svd and pseudoinverse accept any shape."
        )


@checked()
def solve_inverse(X: Matrix, y: Vector) -> Vector:
    """θ = (XᵀX)⁻¹Xᵀy, as written, for X of shape (m, n) and rank n.

    >>> ob.solve_inverse([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    array([0.5, 2.5])
    """
    require_tall(X)
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


@checked()
def solve_cholesky(X: Matrix, y: Vector) -> Vector:
    """Solve XᵀXθ = Xᵀy through XᵀX = LLᵀ, for X of shape (m, n) and rank n.

    >>> ob.solve_cholesky([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    array([0.5, 2.5])
    """
    require_tall(X)
    L = np.linalg.cholesky(X.T @ X)
    z = forward_substitute(L, X.T @ y)
    return back_substitute(L.T, z)


@checked()
def solve_qr(X: Matrix, y: Vector) -> Vector:
    """Minimise ‖Xθ − y‖ for X of shape (m, n) and rank n, without forming XᵀX.

    >>> ob.solve_qr([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    array([0.5, 2.5])
    """
    require_tall(X)
    Q, R = np.linalg.qr(X)
    return back_substitute(R, Q.T @ y)


@checked()
def compact_svd(X: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """X = U diag(s) Vᵀ, with U of shape (m, r) and V of shape (n, r) for rank r.

    Singular values that are no larger than the round-off in X count as zero.
    """
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > max(X.shape) * np.finfo(float).eps * s.max(initial=0)
    return U[:, keep], s[keep], Vt[keep].T


@checked()
def solve_svd(X: Matrix, y: Vector) -> Vector:
    """The shortest θ that minimises ‖Xθ − y‖, for X of any shape (m, n) and any rank.

    >>> ob.solve_svd([[1, 1]], [4])
    array([2., 2.])
    """
    U, s, V = compact_svd(X)
    return V @ ((U.T @ y) / s)


@checked()
def pseudoinverse(X: Matrix) -> Matrix:
    """X⁺, of shape (n, m), for X of any shape (m, n) and any rank.

    >>> ob.pseudoinverse([[1, 1], [1, 1]])
    array([[0.25, 0.25],
           [0.25, 0.25]])
    """
    U, s, V = compact_svd(X)
    return (V / s) @ U.T


@checked()
def gram_schmidt(X: Matrix) -> tuple[Matrix, Matrix]:
    """X = QR for X of shape (m, n) and rank n: QᵀQ = I, and R is upper triangular.

    >>> Q, R = ob.gram_schmidt([[3, 1], [4, 3]])
    >>> R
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
        round_off = 10 * m * np.finfo(float).eps * np.linalg.norm(X[:, j])
        if j >= m or R[j, j] <= round_off:
            raise ValueError(f"Column {j} of X is a combination of earlier columns.")
        Q[:, j] = v / R[j, j]
    return Q, R
