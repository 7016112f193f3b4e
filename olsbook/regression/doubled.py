"""Sums and matrix products with about 32 digits, from float64 operations that do not round.

A doubled number is a pair (high, low) whose exact sum is the value.
"""

import numpy as np

from olsbook.inputs import Array, Matrix

Doubled = tuple[Array, Array]

# A product of two slices has 36 bits, so float64 adds up 65,536 of them without rounding.
SLICE_BITS = 18
# Row k picks the products of slices i and j with i + j = k. The last row takes all smaller ones.
_LEVELS = np.array([[min(i + j, 3) == k for i, j in np.ndindex(4, 4)] for k in range(4)], float)


def two_sum(a: Array, b: Array) -> Doubled:
    """The rounded sum a + b and, exactly, the error of that rounding."""
    total = a + b
    b_kept = total - a
    return total, (a - (total - b_kept)) + (b - b_kept)


def add(a: Doubled, b: Doubled) -> Doubled:
    """The sum of two doubled arrays."""
    high, error = two_sum(a[0], b[0])
    return high, error + (a[1] + b[1])


def split(A: Array, top: Array | float = 1.0) -> Array:
    """Four slices that add up to A: three of 18 bits each, and what is left.

    `top` is a power of two that no entry exceeds. Adding a huge number and taking it away again
    rounds off the bits below a chosen place.
    """
    slices = np.empty((4, *A.shape))
    for k in range(3):
        huge = top * (1.5 * 2.0 ** (52 - SLICE_BITS * (k + 1)))
        piece = np.add(A, huge, out=slices[k])
        piece -= huge
        A = np.subtract(A, piece, out=slices[3])
    return slices


def split_rows(high: Matrix, low: Matrix | float = 0.0) -> Array:
    """The slices of a doubled matrix whose rows have any size."""
    _, exponent = np.frexp(np.abs(high).max(axis=1, keepdims=True, initial=0.0))
    slices = split(high, np.ldexp(1.0, exponent))
    slices[3] += low
    return slices


def product(A: Array, B: Array) -> Doubled:
    """The doubled matrix product of two split matrices.

    Only the products below 2⁻⁵⁴ of the largest are rounded.
    """
    pairs = A.reshape(4 * A.shape[1], A.shape[2]) @ B
    levels = (_LEVELS @ pairs.reshape(16, -1)).reshape(4, A.shape[1], B.shape[2])
    high, first_error = two_sum(levels[0], levels[1])
    high, second_error = two_sum(high, levels[2])
    return high, first_error + second_error + levels[3]
