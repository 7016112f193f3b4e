"""Which columns are independent, and the shortest solution when some are not."""

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack

from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import EPS
from olsbook.regression.solution import Factor, row_norms
from olsbook.regression.table import Integers, Table, Units

NO_NOISE = 1e-130  # Stands for zero, and can be divided by.


def column_noise(R: Matrix, units: Units, table: Table) -> Vector:
    """The length of the round-off in each column: from storing it, and from factoring it.

    A shift removes none of the error of storing, which is relative to the unshifted entries.
    """
    root_m = np.sqrt(table.rows)
    stored = 2 * root_m * np.abs(units.offset[:-1])
    noise = EPS * (stored + (32 + 4 * root_m) * row_norms(R.T)) + NO_NOISE
    if table.intercept:
        noise[0] = NO_NOISE  # The ones are exact, and so they are chosen first.
    return np.asarray(noise)


@np.errstate(all="ignore")  # The inverse of a singular triangle holds inf and NaN.
def clear_of_noise(F: Matrix, noise: Vector) -> bool:
    """Whether no change within the columns' round-off could make them dependent."""
    return bool(row_norms(noise * row_norms(F)) < 1)


def choose_basis(R: Matrix, noise: Vector) -> tuple[Integers, Integers]:
    """The columns of X that stand clear of their round-off; and the others, followed by y.

    With each column measured in units of its noise, pivoted QR puts the most independent first.
    The basis ends where the triangle's inverse shows a singular value of about 1.
    """
    T, order, *_ = lapack.dgeqp3(R / noise)
    size = int(np.append(np.abs(T.diagonal()) > 1, False).argmin())
    inverse = blas.dtrsm(1.0, T[:size, :size], np.eye(size))
    rank = np.append(row_norms(inverse.T) < 1, False).argmin()
    columns = order.astype(np.intp) - 1
    return np.sort(columns[:rank]), np.append(np.sort(columns[rank:]), len(noise))


def relations(factor: Factor, K: Matrix) -> Matrix:
    """Clear the round-off from K, whose row i builds dependent column i out of the basis.

    A basis column takes no part in a relation if leaving it out adds no more than round-off.
    """
    columns, K = factor.unshifted_columns[:, factor.basis], K.copy()
    lengths = row_norms(columns.T)
    for row, noise in zip(K, factor.relation_noise(K), strict=True):
        idle = np.abs(row) <= noise * factor.spread
        if not row[idle].any():
            continue
        cleared, others = columns[:, idle] @ row[idle], columns[:, ~idle] / lengths[~idle]
        made_up = np.linalg.lstsq(others, cleared, rcond=0)[0]
        # Two nearly equal columns can each stand in for the other, but both cannot go.
        if row_norms(cleared - others @ made_up) <= noise * idle.sum():
            row[idle] = 0.0
            row[~idle] += made_up / lengths[~idle]
    return K


def exchange_pivots(M: Matrix, pivots: Integers, exponent: Integers) -> None:
    """Row operations on M, in place, until no entry far exceeds its row's pivot of 1.

    Entries are compared in the user's units, as logarithms so that nothing overflows.
    """
    for _ in range(10 * len(M)):
        with np.errstate(divide="ignore"):
            bits = np.log2(np.abs(M)) + (exponent - exponent[pivots, None])
        i, j = np.unravel_index(bits.argmax(), M.shape)
        if bits[i, j] <= 3:
            return
        row = M[i] / M[i, j]
        update = np.outer(M[:, j], row)
        M -= update
        M[np.abs(M) <= 8 * EPS * np.abs(update)] = 0.0
        M[i], pivots[i] = row, j


def shortest_solution(factor: Factor, K: Matrix, basic: Vector) -> Vector:
    """X⁺y: of all the θ that fit as `basic` does, the shortest in the user's units.

    They satisfy M θ = b for M = [I Kᵀ], and the shortest is Mᵀ(M Mᵀ)⁻¹b. With well-chosen pivots,
    M Mᵀ is well conditioned however the units differ.
    """
    basis, dependent, exponent = factor.basis, factor.targets[:-1], factor.units.exponent[:-1]
    theta, M, pivots = np.zeros(len(exponent)), np.zeros((len(basis), len(exponent))), basis.copy()
    if len(basis) == 0:
        return theta
    M[:, basis], M[:, dependent] = np.eye(len(basis)), K.T
    exchange_pivots(M, pivots, exponent)
    exponent = exponent - (exponent[pivots].min() + exponent[pivots].max()) // 2
    in_user_units = np.ldexp(M, exponent - exponent[pivots, None])
    cholesky = cho_factor(in_user_units @ in_user_units.T)
    for _ in range(3):  # Later rounds make up for cancellation in the row operations.
        b = M[:, basis] @ (basic - theta[basis] - theta[dependent] @ K)
        step = cho_solve(cholesky, np.ldexp(b, -exponent[pivots])) @ in_user_units
        theta += np.ldexp(step, exponent)
    return theta
