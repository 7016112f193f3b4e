"""Least squares in rational arithmetic, and a count of correct digits."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np


class Exact(NamedTuple):
    coef: np.ndarray
    stderr: np.ndarray
    r2: float


def digits(value, truth):
    """Correct digits of the worst entry, at most 15. Against a true 0 the error is absolute."""
    truth = np.asarray(truth, dtype=float)
    error = np.abs(value - truth) / np.where(truth == 0, 1, np.abs(truth))
    return float(-np.log10(np.maximum(error.max(), 1e-15)))


def exact_gram(Z):
    """ZᵀZ in fractions. Each column becomes integers times one power of two."""
    fraction, exponent = np.frexp(np.asarray(Z, dtype=float))
    least = exponent.min(axis=0)
    whole = np.ldexp(fraction, 53).astype(np.int64).astype(object)
    whole <<= (exponent - least).astype(object)
    unit = np.array([Fraction(2) ** int(power - 53) for power in least])
    return whole.T @ whole * np.outer(unit, unit)


def echelon(A):
    """The nonzero rows of the reduced row echelon form of a matrix of fractions."""
    A, rank = A.copy(), 0
    for j in range(A.shape[1]):
        if candidates := [i for i in range(rank, len(A)) if A[i, j] != 0]:
            A[[rank, candidates[0]]] = A[[candidates[0], rank]]
            row = A[rank] / A[rank, j]
            A -= np.outer(A[:, j], row)
            A[rank] = row
            rank += 1
    return A[:rank]


def square_root(value):
    """The root of a fraction that may itself be too large or small for float64."""
    half = (value.numerator.bit_length() - value.denominator.bit_length()) // 2
    return np.ldexp(np.sqrt(float(value / Fraction(4) ** half)), half)


def design(x, intercept=True):
    return np.column_stack([np.ones(len(x))] * intercept + [x])


def exact_fit(x, y, intercept=True):
    """The fit of the stored doubles, for independent columns and more rows than columns."""
    gram = exact_gram(np.column_stack([design(x, intercept), y]))
    n = len(gram) - 1
    solved = echelon(np.hstack([gram[:n], np.eye(n, dtype=int).astype(object)]))
    coef, inverse = solved[:, n], solved[:, n + 1 :]
    squares = gram[n, n] - coef @ gram[:n, n]
    total = gram[n, n] - intercept * gram[0, n] ** 2 / len(y)
    stderr = [square_root(squares / (len(y) - n) * entry) for entry in inverse.diagonal()]
    return Exact(coef.astype(float), np.array(stderr), float(1 - squares / total))


def exact_shortest(x, y, intercept=True):
    """X⁺y and the rank of X, for any shape."""
    gram = exact_gram(np.column_stack([design(x, intercept), y]))
    system = echelon(gram[:-1])
    M, b = system[:, :-1], system[:, -1]
    return (echelon(np.column_stack([M @ M.T, b]))[:, -1] @ M).astype(float), len(M)
