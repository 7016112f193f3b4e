"""From the table to its solution: by the fast route where that is safe, else by the careful one."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from olsbook.engine.gram import correct, reduce_by_gram
from olsbook.engine.qr import reduce_by_qr
from olsbook.engine.table import Table
from olsbook.engine.triangle import EPS, row_norms
from olsbook.inputs import Matrix, Vector
from olsbook.regression.basis import DOUBLED_PRECISION, Basis, choose_basis
from olsbook.regression.refinement import polish_inverse, refine

LARGE_CELLS = 250_000
MOST_CONDITION = 300  # The Gram matrix squares it, which leaves the standard errors 11 digits.
POLISH_ABOVE = 1e3  # QR's standard errors have a relative error of about κ times epsilon.
FAST_PRECISION = 16 * EPS
ROW_TOLERANCE = 1e-8
FILL_SIZE, FILL_GAP = 1e12, 1e9


@dataclass(frozen=True)
class Solution:
    """Row i of `theta` regresses target i on the basis, and `coef` is the same, unshifted.

    The last row is the fit of y, whose residuals have this `length`. `fitted` is in the user's
    units, and all else in working units.
    `doubtful` marks the coefficients of an exact fit that only the rounding of y has made.
    """

    basis: Basis
    theta: Matrix
    coef: Matrix
    residuals: Vector
    length: float
    fitted: Vector
    fast: bool
    doubtful: NDArray[np.bool_] | bool = False


def solve(table: Table) -> Solution | None:
    """The least squares solution, or None if the table holds NaN or inf."""
    large = table.rows * table.width >= LARGE_CELLS
    if large and (solution := _fast(table)):
        return solution
    if not np.isfinite(table.extremes).all():
        return None
    return _careful(table, large)


def _fast(table: Table) -> Solution | None:
    if (triangle := reduce_by_gram(table, MOST_CONDITION)) is None:
        return None
    basis, (r, fitted) = choose_basis(triangle)[0], np.empty((2, table.rows))
    # Round-off in Xᵀr is magnified by correlated columns, and by the residual's share of y.
    z = triangle.both[:, -1]
    closely = abs(z[-1]) * basis.condition > 3 * np.sqrt(table.n * z @ z)
    for _ in range(2):  # A second pass is needed only if the correction would show in r.
        triangle, theta, moved = correct(table, triangle, r, fitted, closely)
        if moved <= 2 * FAST_PRECISION * np.abs(theta) @ triangle.lengths:
            break
    basis, thetas = replace(basis, triangle=triangle), theta[None]
    coef = basis.unshift((thetas, 0 * thetas), FAST_PRECISION)
    solution = Solution(basis, thetas, coef, r, triangle.both[-1, -1], fitted, fast=True)
    return _settle(table, solution, 3 * FAST_PRECISION, margin=30 * np.sqrt(table.rows))


def _careful(table: Table, large: bool) -> Solution:
    basis, start = choose_basis(reduce_by_qr(table))
    if len(basis.targets) > 1 or basis.condition > FILL_GAP:
        _refuse_fill_values(table)
    if not large and basis.condition > POLISH_ABOVE:
        basis = polish_inverse(table, basis)
    theta, r = refine(table, basis, start, every_digit=not large)
    fitted = table.y - np.ldexp(r, basis.units.exponent[-1])
    coef = basis.unshift(theta, DOUBLED_PRECISION)
    solution = Solution(basis, theta[0], coef, r, float(row_norms(r)), fitted, fast=False)
    if settled := _settle(table, solution, DOUBLED_PRECISION, margin=1e9):
        return settled
    raise _swamped(table, table.n)


def _settle(table: Table, solution: Solution, precision: float, margin: float) -> Solution | None:
    """Tell an exact fit from a noisy one. None if the arithmetic cannot resolve the residual."""
    basis, coef, length = solution.basis, solution.coef[-1], solution.length
    resolution = precision * np.abs(solution.theta[-1]) @ basis.lengths
    rounding = 2 * EPS * np.abs(coef) @ row_norms(basis.triangle.unshifted.T[basis.columns])
    vanishes = length <= resolution or len(coef) == table.rows
    if vanishes or length <= rounding:
        doubtful = np.abs(coef) <= (0 if vanishes else rounding) * basis.spread
        suspect = max(length, resolution) * (1 + basis.condition * len(coef)) / ROW_TOLERANCE
        if _fits_each_row(table, basis, np.where(doubtful, 0.0, coef), suspect):
            if vanishes:
                solution.residuals[:], solution.fitted[:], length = 0.0, table.y, 0.0
            return replace(solution, length=length, doubtful=doubtful)
    return solution if length >= margin * resolution else None


@np.errstate(over="ignore")
def _fits_each_row(table: Table, basis: Basis, coef: Vector, suspect: float) -> bool:
    """Whether the small rows too are fitted, for a residual can be tiny beside one huge row."""
    exponent = basis.units.exponent
    small = np.flatnonzero(np.abs(table.y) <= np.ldexp(suspect, exponent[-1]))
    for rows in np.array_split(small, len(small) // 4096 + 1):
        Z = table.take(rows) * np.ldexp(1.0, -exponent)
        B, y = Z[:, basis.columns], Z[:, -1]
        if (np.abs(y - B @ coef) > ROW_TOLERANCE * (np.abs(B) @ np.abs(coef))).any():
            return False
    return True


def _refuse_fill_values(table: Table) -> None:
    """Columns that share a huge entry look dependent, whatever their other entries are."""
    tops = np.abs(table.extremes).max(axis=0)[: table.n]
    if tops.max() > FILL_SIZE:
        rest = np.zeros(table.n)
        for _, Z in table.blocks(np.zeros(table.width)):
            sizes = np.abs(Z[:, : table.n])
            rest = np.maximum(rest, sizes.max(axis=0, where=sizes < tops / 1000, initial=0))
        if (filled := (tops > FILL_SIZE) & (rest > 0) & (rest < tops / FILL_GAP)).any():
            raise _swamped(table, int(filled.argmax()))


def _swamped(table: Table, j: int) -> ValueError:
    column = np.concatenate([Z[:, j].copy() for _, Z in table.blocks(np.zeros(table.width))])
    row = np.abs(column).argmax()
    return ValueError(
        f"Row {row} of {'y' if j == table.n else 'x'} holds {column[row]:.3g}, beside which other "
        "rows are lost in round-off. If that stands for a missing value, drop the rows that hold "
        "it. If it is real, fit logarithms."
    )
