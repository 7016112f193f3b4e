"""The fast route, for large data with well-separated columns: Cholesky, then refinement."""

from dataclasses import replace

import numpy as np

from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import EPS, two_sum
from olsbook.regression.passes import choose_pass
from olsbook.regression.rank import clear_of_noise, column_noise
from olsbook.regression.solution import Factor, Solution, row_norms
from olsbook.regression.table import FEW_COLUMNS, Table, Units

MOST_CONDITION = 300  # The Gram matrix squares it, which leaves the standard errors 11 digits.
MODEST_OFFSET = 6  # In standard deviations.
SAFE_SQUARES = (1e-200, 1e200)


def gram_matrix(table: Table, shift: Vector) -> Matrix:
    """The upper triangle of ZᵀZ for the shifted table Z = [1, x, y]."""
    gram = np.zeros((table.width, table.width))
    for _, Z in table.blocks(shift, table.block_rows):
        if table.width > FEW_COLUMNS:
            gram += Z.T @ Z
        else:  # For so few columns, dot products are quicker than one matrix product.
            for j in range(table.width):
                gram[j, j:] += np.vecdot(Z.T[j:], Z.T[j])
    return gram


def invert_triangle(R: Matrix) -> Matrix:
    """The inverse of an upper triangle, by halves.

    SciPy has this, but with BLAS threads of its own, which would compete with NumPy's.
    """
    half = len(R) // 2
    if half < 24:
        return np.asarray(np.linalg.inv(R))
    F = np.zeros(R.shape)
    F[:half, :half] = invert_triangle(R[:half, :half])
    F[half:, half:] = invert_triangle(R[half:, half:])
    F[:half, half:] = -F[:half, :half] @ (R[:half, half:] @ F[half:, half:])
    return F


def factor_gram(table: Table, gram: Matrix, shift: Vector) -> Factor | None:
    """The Cholesky factor of XᵀX, or None if the Gram matrix cannot be trusted."""
    n, squares = table.width - 1, gram.diagonal()
    if not ((SAFE_SQUARES[0] < squares) & (squares < SAFE_SQUARES[1])).all():
        return None
    try:
        R = np.asarray(np.linalg.cholesky(gram[:n, :n], upper=True), dtype=float)
    except np.linalg.LinAlgError:
        return None
    F, units = invert_triangle(R), Units(shift, np.zeros(n + 1, dtype=int))
    noise = column_noise(R, units, table)
    factor = Factor(units, R, F, np.arange(n), np.array([n]), noise)
    trusted = factor.condition < MOST_CONDITION and clear_of_noise(F, noise)
    return factor if trusted else None


def drop_shifts(factor: Factor, theta: Vector, drop: Vector) -> tuple[Factor, Vector]:
    """Take `drop` off the shifts. That changes only the intercept and its rows of R and F."""
    R, F, theta = factor.R.copy(), factor.F.copy(), theta.copy()
    R[0] += R[0, 0] * drop[:-1]
    F[0] -= drop[:-1] @ F
    theta[0] += drop[-1] - drop[:-1] @ theta
    units = replace(factor.units, shift=factor.units.shift - drop)
    return replace(factor, units=units, R=R, F=F), theta


def solve_normal_equations(table: Table) -> tuple[Factor, Vector, float] | None:
    """The factor, θ, and how much round-off in Xᵀr would be magnified in refining θ.

    That grows with the correlation of the columns, and with the residual's share of y.
    """
    shift = table.typical_row() if table.intercept else np.zeros(table.width)
    gram = gram_matrix(table, shift)
    if (factor := factor_gram(table, gram, shift)) is None:
        return None
    projection = gram[:-1, -1] @ factor.F
    unexplained = np.sqrt(max(1 - projection @ projection / gram[-1, -1], 0))
    magnification = unexplained * factor.condition / np.sqrt(len(projection))
    # Subtracting a small shift rounds the data, and refinement has no need of it.
    modest = np.abs(shift) <= MODEST_OFFSET * np.sqrt(gram.diagonal() / table.rows)
    return *drop_shifts(factor, factor.F @ projection, shift * modest), magnification


@np.errstate(all="ignore")  # Overflow and NaN show on the Gram matrix's diagonal.
def solve_by_gram(table: Table) -> Solution | None:
    """Solve the normal equations, then correct θ by (XᵀX)⁻¹Xᵀr. None if that is not safe."""
    np.setbufsize(128)  # Until this call ends, NumPy does not copy short runs into its buffer.
    if (solved := solve_normal_equations(table)) is None:
        return None
    factor, theta, magnification = solved
    residual_pass = choose_pass(table, factor, magnification)
    residuals, fitted = np.empty((2, table.rows))
    for _ in range(2):
        step = residual_pass(table, factor, theta, residuals, fitted) @ factor.F
        theta, low = two_sum(theta, factor.F @ step)
        # A second pass is needed only if the correction would show in the residuals.
        if row_norms(step) <= 32 * EPS * (np.abs(theta) @ factor.lengths):
            break
    explained = (factor.R @ theta)[int(table.intercept) :]
    squares = float(explained @ explained), float(residuals @ residuals)
    return Solution(factor, (theta[None], low[None]), residuals, fitted, *squares)
