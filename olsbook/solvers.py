"""The textbook ways to minimise ‖Xθ − y‖, short enough to print.

They lose digits exactly as the textbook algorithms do, and raise `ValueError` where none would be
left. For real data, use `olsbook.fit`.
"""

import numpy as np

from olsbook.inputs import Matrix, Vector, as_matrix, checked
from olsbook.refusals import inaccurate_solution, refusing, skewed_basis, wrong_rank


@checked()
@refusing(inaccurate_solution)
def solve_inverse(X: Matrix, y: Vector) -> Vector:
    """θ = (XᵀX)⁻¹Xᵀy, as written, for X of shape (m, n) and rank n."""
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


@checked()
@refusing(inaccurate_solution)
def solve_cholesky(X: Matrix, y: Vector) -> Vector:
    """Solve XᵀXθ = Xᵀy through XᵀX = LLᵀ, for X of shape (m, n) and rank n."""
    L = np.linalg.cholesky(X.T @ X)
    z = forward_substitute(L, X.T @ y)
    return back_substitute(L.T, z)


@checked()
@refusing(inaccurate_solution)
def solve_qr(X: Matrix, y: Vector) -> Vector:
    """Minimise ‖Xθ − y‖ for X of shape (m, n) and rank n, without forming XᵀX."""
    Q, R = np.linalg.qr(X)
    return back_substitute(R, Q.T @ y)


@checked()
def back_substitute(R: Matrix, b: Vector) -> Vector:
    """Solve Rθ = b for an upper triangle R of shape (n, n), from the last row up."""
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
    """X = U diag(s) Vᵀ. Singular values no larger than the round-off in X count as zero."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > max(X.shape) * np.finfo(float).eps * s.max(initial=0)
    return U[:, keep], s[keep], Vt[keep].T


@checked()
@refusing(inaccurate_solution, any_shape=True)
def solve_svd(X: Matrix, y: Vector) -> Vector:
    """The shortest θ that minimises ‖Xθ − y‖, for X of any shape (m, n) and any rank."""
    U, s, V = compact_svd(X)
    return V @ ((U.T @ y) / s)


@checked()
def pseudoinverse(X: Matrix) -> Matrix:
    """The Moore–Penrose inverse X⁺, for X of any shape (m, n) and any rank."""
    U, s, V = compact_svd(X)
    return (V / s) @ U.T


@checked()
@refusing(skewed_basis)
def gram_schmidt(X: Matrix) -> tuple[Matrix, Matrix]:
    """X = QR for X of shape (m, n) and rank n: QᵀQ = I, and R is upper triangular."""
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
