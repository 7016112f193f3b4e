"""The fast route's second pass over the data, in three forms that trade time for digits.

Each fills in the residuals r and the fitted values for θ, and returns Xᵀr.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from olsbook.inputs import Array, Matrix, Vector
from olsbook.regression.solution import Factor, row_norms
from olsbook.regression.table import MANY_PARTS, Table

Pass = Callable[[Table, Factor, Vector, Vector, Vector], Vector]

RUN = 256
MOST_MAGNIFICATION = 3


def _correlate(r: Vector, X: Matrix) -> Vector:
    """Xᵀr, summed in short runs and then pairwise, because a long running sum loses digits."""
    runs, n = len(r) // RUN, X.shape[1]
    end = runs * RUN
    sums = r[:end].reshape(runs, 1, RUN) @ X[:end].reshape(runs, RUN, n)
    return np.asarray(sums[:, 0].T.copy().sum(axis=1) + r[end:] @ X[end:])


def direct_pass(table: Table, _: Factor, theta: Vector, r: Vector, fitted: Vector) -> Vector:
    """The quickest form, which reads x where it lies and so cannot shift or convert it."""
    *parts, y = table.parts
    slopes = theta[int(table.intercept) :]
    if len(slopes) != len(parts):
        np.matmul(parts[0], slopes, out=fitted)
    else:  # Each part is one column.
        np.multiply(parts[0][:, 0], slopes[0], out=fitted)
        for x, slope in zip(parts[1:], slopes[1:], strict=True):
            fitted += np.multiply(x[:, 0], slope, out=r)
    if table.intercept:
        fitted += theta[0]
    np.subtract(y[:, 0], fitted, out=r)
    sums = np.concatenate([_correlate(r, x) for x in parts])
    return np.append(r.sum(), sums) if table.intercept else sums


def _residual_blocks(
    table: Table, factor: Factor, theta: Vector, r: Vector, fitted: Vector
) -> Iterator[tuple[Matrix, Vector]]:
    weights = np.append(-theta, 1.0)
    for rows, Z in table.blocks(factor.units.shift, table.block_rows):
        np.matmul(Z, weights, out=r[rows])
        np.subtract(table.parts[-1][rows, 0], r[rows], out=fitted[rows])
        yield Z[:, :-1], r[rows]


def shifted_pass(table: Table, factor: Factor, theta: Vector, r: Vector, fitted: Vector) -> Vector:
    """The form for data of any type, layout and offset."""
    blocks = _residual_blocks(table, factor, theta, r, fitted)
    return np.asarray(np.sum([_correlate(r_block, X) for X, r_block in blocks], axis=0))


def _leading_bits(A: Array, length: Array) -> Array:
    """A, rounded to 2⁻²⁵ of its columns' lengths, so that sums of products of two are exact."""
    huge = np.ldexp(1.5, np.frexp(length)[1] + 27)
    rounded: Array = A + huge
    rounded -= huge
    return rounded


def split_pass(table: Table, factor: Factor, theta: Vector, r: Vector, fitted: Vector) -> Vector:
    """The form that sums the leading bits of Xᵀr exactly, and rounds only the rest."""
    sums = []
    for X, r_block in _residual_blocks(table, factor, theta, r, fitted):
        X_high, r_high = (
            _leading_bits(X, factor.lengths),
            _leading_bits(r_block, row_norms(r_block)),
        )
        sums += [r_high @ X_high, (r_block - r_high) @ X_high]
        sums.append(r_block @ np.subtract(X, X_high, out=X_high))
    return np.array([math.fsum(column) for column in np.transpose(sums).tolist()])


def choose_pass(table: Table, factor: Factor, magnification: float) -> Pass:
    """The quickest form that is as accurate as QR, given how much an error in Xᵀr matters."""
    if magnification > MOST_MAGNIFICATION:
        return split_pass
    parts = table.parts[:-1]
    plain = len(parts) < MANY_PARTS and all(x.dtype == float and 8 in x.strides for x in parts)
    return direct_pass if plain and not factor.units.shift.any() else shifted_pass
