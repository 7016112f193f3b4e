"""The fast route to the triangle, for well-separated columns: Cholesky, then a correction."""

import math
from dataclasses import replace

import numpy as np

from olsbook.engine.table import FEW_COLUMNS, Table
from olsbook.engine.triangle import Triangle, invert_triangle, row_norms
from olsbook.inputs import Matrix, Vector

SAFE_SQUARES = (1e-200, 1e200)
MODEST_OFFSET = 6  # In standard deviations.
RUN = 256


def _upper_gram(Z: Matrix) -> Matrix:
    """The upper triangle of ZᵀZ. For a few columns, dot products beat the matrix product."""
    if Z.shape[1] > (FEW_COLUMNS if Z.strides[0] == 8 else 3):
        return Z.T @ Z
    gram = np.zeros((Z.shape[1], Z.shape[1]))
    for j in range(len(gram)):
        gram[j, j:] = np.vecdot(Z.T[j:], Z.T[j])
    return gram


def _factor(table: Table, gram: Matrix, shift: Vector, most_condition: float) -> Triangle | None:
    """The triangle from the Gram matrix, or None if that cannot be trusted."""
    n, squares = table.n, gram.diagonal()
    if not ((SAFE_SQUARES[0] < squares) & (squares < SAFE_SQUARES[1])).all():
        return None
    both = np.zeros(gram.shape)
    try:
        both[:n, :n] = np.linalg.cholesky(gram[:n, :n], upper=True)
    except np.linalg.LinAlgError:
        return None
    F = invert_triangle(both[:n, :n])
    both[:n, n:] = F.T @ gram[:n, n:]
    both[n:, n:] = np.sqrt(np.abs(gram[n:, n:] - both[:n, n:].T @ both[:n, n:]))
    triangle = Triangle(both, F, table.units(shift, np.zeros(len(gram), int)), table.rows, n)
    condition = row_norms(triangle.lengths * row_norms(F))
    return triangle if condition < most_condition and triangle.clear_of_noise else None


@np.errstate(all="ignore")  # Overflow and NaN show on the Gram matrix's diagonal.
def reduce_by_gram(table: Table, most_condition: float) -> Triangle | None:
    """The triangle, whose last column `correct` makes accurate. None if this route is unsafe.

    One array that holds all of X is first tried as it lies. Else its columns are shifted.
    """
    if table.rows <= table.width:
        return None
    np.setbufsize(128)  # Until this call ends, NumPy does not copy short runs into its buffer.
    n, X, gram = table.n, table.x[0], np.zeros((table.width, table.width))
    if X.shape[1] == n and table.plain:
        gram[:n, :n] = _upper_gram(X)
        if table.width > n:
            y = table.y.astype(float, copy=False)
            gram[:, n] = np.append(y @ X, y @ y)
        triangle = _factor(table, gram, np.zeros(table.width), most_condition)
        if triangle or not table.constant:
            return triangle
    sample = np.sort(table.take(slice(None, None, table.rows // 32 + 1)), axis=0)
    shift, gram[:] = table.usable(sample[len(sample) // 2]), 0.0
    for _, Z in table.blocks(shift):
        gram += _upper_gram(Z)
    return _factor(table, gram, shift, most_condition)


def _correlate(r: Vector, X: Matrix) -> Vector:
    """Xᵀr, summed in short runs and then pairwise, because a long running sum loses digits."""
    runs, n = len(r) // RUN, X.shape[1]
    end = runs * RUN
    sums = r[:end].reshape(runs, 1, RUN) @ X[:end].reshape(runs, RUN, n)
    return np.asarray(sums[:, 0].T.copy().sum(axis=1) + r[end:] @ X[end:])


def _correlate_closely(r: Vector, X: Matrix, lengths: Vector) -> list[Vector]:
    """Three terms of Xᵀr. The first multiplies only the leading 25 bits, and so is exact."""
    huge, huge_r = (np.ldexp(1.5, np.frexp(size)[1] + 27) for size in (lengths, row_norms(r)))
    X_high, r_high = X + huge, (r + huge_r) - huge_r
    X_high -= huge
    return [r_high @ X_high, (r - r_high) @ X_high, r @ np.subtract(X, X_high, out=X_high)]


def _direct_pass(table: Table, theta: Vector, r: Vector, fitted: Vector) -> Vector:
    """Fill in the residuals and fitted values, and return Xᵀr, reading x where it lies."""
    slopes = theta[int(table.add_ones) :]
    if len(slopes) != len(table.x):
        np.matmul(table.x[0], slopes, out=fitted)
    else:  # Each part is one column.
        np.multiply(table.x[0][:, 0], slopes[0], out=fitted)
        for x, slope in zip(table.x[1:], slopes[1:], strict=True):
            fitted += np.multiply(x[:, 0], slope, out=r)
    if table.add_ones:
        fitted += theta[0]
    np.subtract(table.y, fitted, out=r)
    sums = np.concatenate([_correlate(r, x) for x in table.x])
    return np.append(r.sum(), sums) if table.add_ones else sums


@np.errstate(all="ignore")
def correct(
    table: Table, triangle: Triangle, r: Vector, fitted: Vector, closely: bool = False
) -> tuple[Triangle, Vector, float]:
    """One step of θ ← θ + (XᵀX)⁻¹Xᵀr, which fills in r and the fitted values for the old θ.

    Returns the completed triangle, the new θ, and how far Xθ moved.
    """
    np.setbufsize(128)
    n, F, units, both = table.n, triangle.F, triangle.units, triangle.both.copy()
    assert F is not None
    theta, spread = F @ both[:n, n], row_norms(both.T) / np.sqrt(table.rows)
    if table.plain and not closely and (np.abs(units.shift) <= MODEST_OFFSET * spread).all():
        sums = _direct_pass(table, units.unshift(theta, np.arange(n), units.shift[n]), r, fitted)
        sums -= units.shift[:n] * (sums[units.constant] / units.level)
    else:
        terms, weights = [], np.append(-theta, 1.0)
        for rows, Z in table.blocks(units.shift):
            X, e = Z[:, :n], Z @ weights
            np.subtract(table.y[rows], e, out=fitted[rows])
            r[rows] = e
            terms += _correlate_closely(e, X, triangle.lengths) if closely else [_correlate(e, X)]
        sums = np.array([math.fsum(column) for column in np.transpose(terms).tolist()])
    step = sums @ F
    theta += F @ step
    both[:, n] = np.append(both[:n, :n] @ theta, np.sqrt(np.abs(r @ r - step @ step)))
    return replace(triangle, both=both), theta, float(row_norms(step))
