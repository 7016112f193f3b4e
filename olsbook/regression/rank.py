"""Which columns are independent, and the shortest solution when some are not."""

import numpy as np
from scipy.linalg import blas, lapack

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
    return np.sort(order[:rank] - 1), np.append(np.sort(order[rank:] - 1), len(noise))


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


def shortest_solution(factor: Factor, K: Matrix, basic: Vector) -> Vector:
    """X⁺y: of all the θ that fit as `basic` does, the shortest in the user's units.

    They satisfy M θ = b for M = [I Kᵀ], and the shortest is Mᵀ(M Mᵀ)⁻¹b. Row operations first
    make each row's pivot its largest entry in the user's units, so M Mᵀ is well conditioned
    however those differ.
    """
    exponent, pivots = factor.units.exponent[:-1], factor.basis.copy()
    M, b = np.zeros((len(basic), len(exponent))), basic.copy()
    M[:, pivots], M[:, factor.targets[:-1]] = np.eye(len(basic)), K.T
    for _ in range(10 * len(b)):
        with np.errstate(divide="ignore"):
            bits = np.log2(np.abs(M)) + (exponent - exponent[pivots, None])
        i, j = np.unravel_index(bits.argmax(), M.shape)
        if bits[i, j] <= 2:
            break
        row, value, column = M[i] / M[i, j], b[i] / M[i, j], M[:, j].copy()
        update = np.outer(column, row)
        M = np.where(np.abs(M - update) <= 8 * EPS * np.abs(update), 0.0, M - update)
        b -= column * value
        M[i], b[i], pivots[i] = row, value, j
    weighted = np.ldexp(M, 2 * (exponent - exponent[pivots, None]))
    return np.asarray(np.linalg.solve(M @ weighted.T, b) @ weighted)
