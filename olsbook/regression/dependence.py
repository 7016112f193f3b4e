"""Which columns take part in a dependence, and the shortest of the solutions that it allows."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from olsbook.engine.table import Integers
from olsbook.engine.triangle import EPS, row_norms
from olsbook.inputs import Matrix, Vector
from olsbook.regression.basis import Basis


def relations(basis: Basis, K: Matrix) -> Matrix:
    """Clear the round-off from K, whose row i builds dependent column i out of the basis.

    A basis column takes no part in a relation if leaving it out adds no more than round-off.
    """
    columns, K = basis.triangle.unshifted[:, basis.columns], K.copy()
    lengths = row_norms(columns.T)
    for row, noise in zip(K, basis.relation_noise(K), strict=True):
        idle = np.abs(row) <= noise * basis.spread
        if not row[idle].any():
            continue
        cleared, others = columns[:, idle] @ row[idle], columns[:, ~idle] / lengths[~idle]
        made_up = np.linalg.lstsq(others, cleared, rcond=0)[0]
        # Two nearly equal columns can each stand in for the other, but both cannot go.
        if row_norms(cleared - others @ made_up) <= noise * idle.sum():
            row[idle] = 0.0
            row[~idle] += made_up / lengths[~idle]
    return K


def _exchange_pivots(M: Matrix, pivots: Integers, exponent: Integers) -> None:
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


def shortest_solution(basis: Basis, K: Matrix, basic: Vector) -> Vector:
    """X⁺y: of all the θ that fit as `basic` does, the shortest in the user's units.

    They satisfy M θ = b for M = [I Kᵀ], and the shortest is Mᵀ(M Mᵀ)⁻¹b. With well-chosen pivots,
    M Mᵀ is well conditioned however the units differ.
    """
    free, dependent, exponent = basis.columns, basis.targets[:-1], basis.units.exponent[:-1]
    theta, M, pivots = np.zeros(len(exponent)), np.zeros((len(free), len(exponent))), free.copy()
    if len(free) == 0:
        return theta
    M[:, free], M[:, dependent] = np.eye(len(free)), K.T
    _exchange_pivots(M, pivots, exponent)
    exponent = exponent - (exponent[pivots].min() + exponent[pivots].max()) // 2
    in_user_units = np.ldexp(M, exponent - exponent[pivots, None])
    cholesky = cho_factor(in_user_units @ in_user_units.T)
    for _ in range(3):  # Later rounds make up for cancellation in the row operations.
        b = M[:, free] @ (basic - theta[free] - theta[dependent] @ K)
        step = cho_solve(cholesky, np.ldexp(b, -exponent[pivots])) @ in_user_units
        theta += np.ldexp(step, exponent)
    return theta
