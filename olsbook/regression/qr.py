"""The careful route: exact changes of units, QR, then refinement in doubled precision."""

from dataclasses import replace
from functools import reduce

import numpy as np
from scipy.linalg import blas, lapack

from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import EPS, Doubled, add, product, split, split_rows, two_sum
from olsbook.regression.rank import choose_basis, clear_of_noise, column_noise
from olsbook.regression.solution import Factor, Solution, row_norms
from olsbook.regression.table import Table, Units

POLISH_ABOVE = 1e3  # QR's standard errors have a relative error of about κ times epsilon.
MOST_PASSES = 30
MANY_COLUMNS = 200


def exact_units(low: Vector, high: Vector, intercept: bool) -> Units:
    """Units that bring each column from [low, high] into [−1, 1] and round nothing.

    The difference of two numbers within a factor of two of each other is exact, and
    only such columns need a shift. Dividing by a power of two is exact too.
    """
    far_from_zero = (high / 2 <= low) | (high <= low / 2)
    shift = np.where(far_from_zero & intercept, low, 0.0)
    shift[0] = 0.0
    size = np.maximum(np.maximum(high - shift, shift - low), EPS * np.abs(shift))
    exponent = np.maximum(np.frexp(size)[1], -1022)
    if intercept:
        exponent[0] = 0
    return Units(shift, exponent)


def triangle(table: Table, units: Units) -> Matrix:
    """The R of [1, x, y] = QR. Each block of rows is stacked under the R so far and factored."""
    if table.large and table.width < min(table.rows, MANY_COLUMNS):
        # Short blocks and narrow panels stay in the cache, and are too small to start threads.
        R = np.zeros((table.width, table.width), order="F")
        for _, Z in table.working_blocks(units):
            R = lapack.dtpqrt(0, min(4, table.width), R, Z, overwrite_a=True)[0]
        return R
    R = np.empty((0, table.width))
    for _, Z in table.working_blocks(units, least=min(8 * table.width, 4096)):
        stacked = np.concatenate([R.T, Z.T], axis=1).T
        panel = min(4 + table.width // 16, *stacked.shape)
        packed, _, _ = lapack.dgeqrt(panel, stacked, overwrite_a=True)
        R = np.triu(packed[: table.width])
    return R


def back_substitute(R: Matrix, rank: int) -> tuple[Matrix, Matrix]:
    """For R = [T C] with T a triangle of the given size: T⁻¹, and (T⁻¹C)ᵀ."""
    right_sides = np.concatenate([np.eye(rank), R[:rank, rank:]], axis=1)
    solved = blas.dtrsm(1.0, R[:rank, :rank], right_sides)
    return solved[:, :rank], solved[:, rank:].T


def factor_qr(table: Table, units: Units) -> tuple[Factor, Matrix]:
    """The factor, and QR's own solution for each target, which refinement starts from."""
    n, R = table.width - 1, triangle(table, units)
    noise = column_noise(R[:, :n], units, table)
    if table.rows >= n:
        F, start = back_substitute(R, n)
        if clear_of_noise(F, noise):
            return Factor(units, R[:, :n], F, np.arange(n), np.array([n]), noise), start
    basis, targets = choose_basis(R[:, :n], noise)
    reordered = np.asarray(np.linalg.qr(R[:, np.append(basis, targets)], mode="r"))
    F, start = back_substitute(reordered, len(basis))
    return Factor(units, R[:, :n], F, basis, targets, noise), start


def polish_inverse(table: Table, factor: Factor) -> Factor:
    """Mend the round-off in F, and so in the standard errors: X F should be orthonormal."""
    F_transposed, gram = split_rows(factor.F.T), np.zeros_like(factor.F)
    for _, Z in table.working_blocks(factor.units):
        high, low = product(F_transposed, split(Z.T[factor.basis]))
        Q_transposed = high + low
        gram += Q_transposed @ Q_transposed.T
    return replace(factor, F=blas.dtrsm(1.0, lapack.dpotrf(gram)[0], factor.F, side=1))


def doubled_residuals(table: Table, factor: Factor, theta: Doubled) -> tuple[Vector, Matrix]:
    """The residual r = y − Xθ, and rᵀX for each target, rounded only once they are complete."""
    minus_theta = -split_rows(*theta)
    residuals, sums = np.empty(table.rows), []
    for rows, Z in table.working_blocks(factor.units):
        X_transposed = split(Z.T[factor.basis])
        high, low = product(minus_theta, X_transposed)
        high, error = two_sum(high, Z.T[factor.targets])
        r = two_sum(high, error + low)
        residuals[rows] = r[0][-1]
        sums.append(product(split_rows(*r), X_transposed.transpose(0, 2, 1)))
    high, low = reduce(add, sums)
    return residuals, high + low


def harmless_error(factor: Factor, theta: Matrix, residuals: Vector) -> Vector:
    """The length of error in Xθ that would change no digit of a coefficient or of ‖r‖."""
    offset, coefficients = factor.units.offset, theta.copy()
    coefficients[:, :1] += (offset[factor.targets] - theta @ offset[factor.basis])[:, None]
    length = float(row_norms(residuals))
    smallest = (np.abs(coefficients) / factor.spread).min(axis=1, initial=length)
    return np.asarray(np.maximum(EPS * smallest, factor.resolution(theta) / 64))


def refine(
    table: Table,
    factor: Factor,
    start: Matrix,
    passes: int,
) -> tuple[Doubled, Vector]:
    """Repeat θ ← θ + (XᵀX)⁻¹Xᵀr. A pass multiplies the error by about κ·epsilon."""
    theta, previous = (start, np.zeros(start.shape)), np.full(len(start), np.inf)
    for _ in range(passes):
        residuals, correlation = doubled_residuals(table, factor, theta)
        step = correlation @ factor.F
        correction = step @ factor.F.T
        theta = two_sum(theta[0], theta[1] + correction)
        size = row_norms(step)
        error_left = 8 * EPS * factor.condition * size
        settled = error_left <= harmless_error(factor, theta[0], residuals)
        if (settled | (size >= previous)).all():
            break
        previous = np.minimum(previous, size)
    for rows, Z in table.working_blocks(factor.units):
        residuals[rows] -= correction[-1] @ Z.T[factor.basis]
    return theta, residuals


def refine_once(table: Table, factor: Factor, start: Matrix) -> tuple[Doubled, Vector]:
    """One pass, for y alone: what large data can afford, and enough to overtake QR."""
    high, low = start.copy(), np.zeros(start.shape)
    only_y = replace(factor, targets=factor.targets[-1:])
    (high[-1:], low[-1:]), residuals = refine(table, only_y, start[-1:], passes=1)
    return (high, low), residuals


def solve_by_qr(table: Table, low: Vector, high: Vector) -> Solution:
    """Solve any finite problem, given the least and the greatest entry of each column."""
    units = exact_units(low, high, table.intercept)
    factor, start = factor_qr(table, units)
    if table.large:
        theta, r = refine_once(table, factor, start)
    else:
        factor = polish_inverse(table, factor) if factor.condition > POLISH_ABOVE else factor
        theta, r = refine(table, factor, start, MOST_PASSES)
    if len(factor.basis) == table.rows or row_norms(r) <= factor.resolution(theta[0][-1]):
        r[:] = 0.0
    y, scale = table.parts[-1][:, 0].astype(float), int(units.exponent[-1])
    explained = np.ldexp(y - units.shift[-1], -scale) - r
    if table.intercept:
        explained -= explained.sum() / table.rows
    residuals = np.ldexp(r, scale)
    squares = float(explained @ explained), float(r @ r)
    return Solution(factor, theta, residuals, y - residuals, *squares)
