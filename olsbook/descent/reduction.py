"""Shrink a tall problem to a few rows that have the same loss at every θ."""

import numpy as np

from olsbook.inputs import Matrix, Vector


def compress(*parts: Matrix) -> Matrix:
    """R with ‖Rv‖ = ‖[parts]v‖ for every v and no more rows than columns, by blocked QR."""
    m, n = len(parts[0]), sum(part.shape[1] for part in parts)
    if m <= n:
        return np.hstack(parts)
    rows = max(8 * n, 8192 // n)  # a block that stays in the cache
    factors = []
    for i in range(0, m, rows):
        block = np.vstack([part[i : i + rows].T for part in parts])
        factors.append(np.asarray(np.linalg.qr(block.T, mode="r")))
    return factors[0] if len(factors) == 1 else compress(np.vstack(factors))


def _gram(X: Matrix) -> Matrix:
    """XᵀX. For a handful of columns, dot products beat the matrix product several times over."""
    with np.errstate(all="ignore"):
        return np.array([[a @ b for a in X.T] for b in X.T]) if X.shape[1] < 4 else X.T @ X


def _gram_factor(X: Matrix) -> Matrix | None:
    """R with RᵀR = XᵀX, or None if X is small or its columns are too nearly dependent."""
    if len(X) < max(2000, 2 * X.shape[1]):
        return None
    gram = _gram(X)
    lengths = np.sqrt(gram.diagonal())
    if not 1e-100 < lengths.min() <= lengths.max() < 1e100:
        return None
    least, most = np.linalg.eigvalsh(gram / np.outer(lengths, lengths))[[0, -1]]
    if least < 1e-9 * most:
        return None
    R = np.linalg.cholesky(gram).T
    if least < 1e-5 * most:  # XR⁻¹ is nearly orthonormal, so its own factor restores the digits
        R = np.linalg.cholesky(_gram((np.linalg.inv(R).T @ X.T).T)).T @ R
    return np.asarray(R, dtype=float)


def reduce_matrix(X: Matrix) -> Matrix:
    """A with AᵀA = XᵀX and no more rows than columns."""
    R = _gram_factor(X)
    return compress(X) if R is None else R


def reduce_problem(X: Matrix, y: Vector) -> tuple[Matrix, Vector]:
    """A and b with ‖Aθ − b‖ = ‖Xθ − y‖ for every θ, in at most n + 1 rows."""
    R = _gram_factor(X)
    if R is None:
        both = compress(X, y[:, None])
        return np.ascontiguousarray(both[:, :-1]), both[:, -1].copy()
    # The least loss comes from a real residual: yᵀy − ŷᵀŷ would cancel when the fit is good.
    fitted = np.linalg.solve(R.T, X.T @ y)
    theta = np.linalg.solve(R, fitted)
    e = X @ theta
    e -= y
    leftover = np.linalg.solve(R.T, X.T @ e)
    floor = np.sqrt(max(float(e @ e - leftover @ leftover), 0))
    return np.vstack([R, np.zeros(len(R))]), np.append(R @ theta - leftover, floor)


def solve_scaled(A: Matrix, b: Vector, m: int) -> tuple[Vector, int]:
    """A minimiser of ‖Av − b‖ and the rank of A, neither affected by the units of its columns."""
    scale = abs(A).max(axis=0)
    scale[scale == 0] = 1
    cutoff = max(m, A.shape[1]) * np.finfo(float).eps
    v, _, rank, _ = np.linalg.lstsq(A / scale, b, rcond=cutoff)
    return v / scale, int(rank)
