"""Iterative refinement in doubled precision, which wins back the digits that QR lost."""

from dataclasses import replace
from functools import reduce

import numpy as np
from scipy.linalg import blas, lapack

from olsbook.engine.table import Table
from olsbook.engine.triangle import EPS, row_norms
from olsbook.inputs import Matrix, Vector
from olsbook.regression.basis import DOUBLED_PRECISION, Basis
from olsbook.regression.doubled import Doubled, add, product, split, split_rows, two_sum

MOST_PASSES = 30


def polish_inverse(table: Table, basis: Basis) -> Basis:
    """Mend the round-off in F, and so in the standard errors: BF should be orthonormal."""
    F_transposed, gram = split_rows(basis.F.T), np.zeros_like(basis.F)
    for _, Z in table.working_blocks(basis.units):
        high, low = product(F_transposed, split(Z.T[basis.columns]))
        Q_transposed = high + low
        gram += Q_transposed @ Q_transposed.T
    return replace(basis, F=blas.dtrsm(1.0, lapack.dpotrf(gram)[0], basis.F, side=1))


def _doubled_residuals(table: Table, basis: Basis, theta: Doubled) -> tuple[Vector, Matrix]:
    """The residual r = y − Xθ, and rᵀX for each target, rounded only once they are complete."""
    minus_theta = -split_rows(*theta)
    residuals, sums = np.empty(table.rows), []
    for rows, Z in table.working_blocks(basis.units):
        X_transposed = split(Z.T[basis.columns])
        high, low = product(minus_theta, X_transposed)
        high, error = two_sum(high, Z.T[basis.targets])
        r = two_sum(high, error + low)
        residuals[rows] = r[0][-1]
        sums.append(product(split_rows(*r), X_transposed.transpose(0, 2, 1)))
    high, low = reduce(add, sums)
    return residuals, high + low


def _harmless_error(basis: Basis, theta: Matrix, r: Vector, every_digit: bool) -> Vector:
    """The length of error in Xθ that would change no digit of a coefficient, or else no t value."""
    units, length = basis.units, float(row_norms(r))
    coefficients = units.unshift(theta, basis.columns, units.offset[basis.targets])
    smallest = (np.abs(coefficients) / basis.spread).min(axis=1, initial=length)
    harmless = EPS * smallest if every_digit else 1e-3 * length / np.sqrt(len(r))
    return np.asarray(np.maximum(harmless, DOUBLED_PRECISION / 64 * np.abs(theta) @ basis.lengths))


def refine(table: Table, basis: Basis, start: Matrix, every_digit: bool) -> tuple[Doubled, Vector]:
    """Repeat θ ← θ + (XᵀX)⁻¹Xᵀr. A pass multiplies the error by about κ·epsilon.

    Without `every_digit`, only y is refined, and one pass is usually enough.
    """
    chosen = slice(None) if every_digit else slice(-1, None)
    basis, theta = replace(basis, targets=basis.targets[chosen]), (start, np.zeros(start.shape))
    high, low = theta[0][chosen], theta[1][chosen]
    previous = np.full(len(high), np.inf)
    for _ in range(MOST_PASSES):
        r, correlation = _doubled_residuals(table, basis, (high, low))
        step = correlation @ basis.F
        correction = step @ basis.F.T
        high[:], low[:] = two_sum(high, low + correction)
        for rows, Z in table.working_blocks(basis.units):
            r[rows] -= correction[-1] @ Z.T[basis.columns]
        size = row_norms(step)
        settled = 8 * EPS * basis.condition * size <= _harmless_error(basis, high, r, every_digit)
        if (settled | (size >= previous)).all():
            break
        previous = np.minimum(previous, size)
    if not settled[-1] and size[-1] > 1e-6 * row_norms(r) + EPS * np.abs(high[-1]) @ basis.lengths:
        raise ValueError("The columns of x are too nearly dependent to tell apart. Drop one.")
    return theta, r
