"""The fast route, for large data with well-separated columns: Cholesky, then refinement."""

import numpy as np
from scipy.linalg import lapack

from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import EPS, two_sum
from olsbook.regression.rank import column_noise
from olsbook.regression.solution import Factor, Solution, row_norms
from olsbook.regression.table import Table, Units

# The Gram matrix multiplies round-off by up to the sum of the columns' variance inflation factors.
MOST_INFLATION = 1e5
SAFE_SQUARES = (1e-200, 1e200)


def gram_matrix(table: Table, shift: Vector) -> Matrix:
    """ZᵀZ for the shifted table Z = [1, x, y], from one pass over the data."""
    gram = np.zeros((table.width, table.width))
    with np.errstate(all="ignore"):  # Overflow and NaN show on the diagonal.
        for _, Z in table.blocks(shift):
            gram += Z.T @ Z
    return gram


def factor_gram(table: Table) -> tuple[Factor, Vector] | None:
    """The Cholesky factor and Xᵀy, or None if the Gram matrix cannot be trusted."""
    n = table.width - 1
    shift = table.typical_row() if table.intercept else np.zeros(n + 1)
    gram = gram_matrix(table, shift)
    squares = gram.diagonal()
    if not np.all((SAFE_SQUARES[0] < squares) & (squares < SAFE_SQUARES[1])):
        return None
    R, failed = lapack.dpotrf(gram[:n, :n])
    if failed:
        return None
    F, _ = lapack.dtrtri(R)
    units = Units(shift, np.zeros(n + 1, dtype=int))
    noise, spread = column_noise(R, units, table), row_norms(F)
    if not (squares[:n] @ spread**2 < MOST_INFLATION and np.linalg.norm(noise * spread) < 1):
        return None
    return Factor(units, R, F, np.arange(n), np.array([n]), noise), gram[:n, n]


def residual_pass(
    table: Table, shift: Vector, theta: Vector, residuals: Vector, fitted: Vector
) -> tuple[Vector, float]:
    """Fill in the residuals r and the fitted values for θ, and return Xᵀr and rᵀr."""
    weights = np.append(-theta, 1.0)
    correlation, squares = np.zeros(len(theta)), 0.0
    for rows, Z in table.blocks(shift):
        r = np.matmul(Z, weights, out=residuals[rows])
        np.subtract(table.parts[-1][rows, 0], r, out=fitted[rows])
        correlation += r @ Z[:, :-1]
        squares += float(r @ r)
    return correlation, squares


def solve_by_gram(table: Table) -> Solution | None:
    """Solve the normal equations, then correct θ by (XᵀX)⁻¹Xᵀr. None if that is not safe."""
    if (factored := factor_gram(table)) is None:
        return None
    factor, correlation = factored
    R, F, shift = factor.R, factor.F, factor.units.shift
    residuals, fitted = np.empty(table.rows), np.empty(table.rows)
    theta = F @ (correlation @ F)
    for _ in range(2):
        correlation, squares = residual_pass(table, shift, theta, residuals, fitted)
        step = correlation @ F
        theta, low = two_sum(theta, F @ step)
        # A second pass is needed only if the correction would show in the residuals.
        if np.linalg.norm(step) <= 32 * EPS * np.sqrt(np.sum((R @ theta) ** 2) + squares):
            break
    explained = (R @ theta)[int(table.intercept) :]
    refined = theta[None], low[None]
    return Solution(factor, refined, residuals, fitted, float(explained @ explained), squares)
