"""What both solvers hand back, and the way from their working units to the user's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import EPS, Doubled, product, split, split_rows
from olsbook.regression.table import Integers, Units


def row_norms(A: Matrix) -> Vector:
    """The length of each row of a matrix, or of a vector."""
    return np.asarray(np.sqrt(np.vecdot(A, A)))


@dataclass(frozen=True)
class Factor:
    """X = [1, x] in working units, reduced to a triangle R with the same Gram matrix.

    `basis` lists independent columns of X, with any intercept first. `targets` lists the columns
    that are regressed on them: the dependent ones, then y. With B for the basis columns,
    (BᵀB)⁻¹ = F Fᵀ. `noise` is the length of the round-off that each column of X may carry.
    """

    units: Units
    R: Matrix
    F: Matrix
    basis: Integers
    targets: Integers
    noise: Vector

    @property
    def unshifted_columns(self) -> Matrix:
        """R for the columns before they were shifted."""
        R = self.R.copy()
        R[0] += R[0, 0] * self.units.offset[:-1]
        return R

    @property
    def unshifted_inverse(self) -> Matrix:
        """F for the columns before they were shifted, which changes only the intercept's row."""
        F = self.F.copy()
        F[:1] -= self.units.offset[self.basis] @ F
        return F

    @cached_property
    def lengths(self) -> Vector:
        """The lengths of the basis columns."""
        return row_norms(self.R.T)[self.basis]

    @cached_property
    def spread(self) -> Vector:
        """How far each unshifted coefficient can move when y moves by a length of 1."""
        return row_norms(self.unshifted_inverse)

    @cached_property
    def condition(self) -> float:
        """Roughly the condition number κ of the basis columns, once scaled to equal lengths."""
        return float(row_norms(self.lengths * row_norms(self.F)))

    def unshift(self, theta: Doubled) -> Matrix:
        """The coefficients for the columns before they were shifted, one row for each target.

        The intercept can be a small difference of huge terms, so it is summed in doubled precision.
        """
        coefficients = theta[0] + theta[1]
        if self.units.shift.any():
            offset = self.units.offset
            at_origin = -offset[self.basis]
            at_origin[0] = 1.0
            fraction, exponent = np.frexp(at_origin)
            weight = np.ldexp(fraction != 0, exponent, dtype=float)
            terms = split_rows(theta[0] * weight, theta[1] * weight)
            high, low = product(terms, split(fraction[:, None]))
            coefficients[:, 0] = (high[:, 0] + offset[self.targets]) + low[:, 0]
        unresolved = np.abs(coefficients) <= self.resolution(theta[0])[:, None] * self.spread
        return np.where(unresolved, 0.0, coefficients)

    def relation_noise(self, K: Matrix) -> Vector:
        """The round-off in each dependent column minus its combination K of the basis."""
        return np.hypot(self.noise[self.targets[:-1]], row_norms(K * self.noise[self.basis]))

    def resolution(self, theta: Matrix) -> Vector:
        """For each target, the length of residual that doubled precision cannot tell from zero."""
        return np.asarray(64 * EPS**2 * (np.abs(theta) @ self.lengths))


@dataclass(frozen=True)
class Solution:
    """Row i of `theta` regresses target i on the basis. The last row is the fit of y.

    `residuals` and `fitted` are in the user's units, and all else is in working units.
    """

    factor: Factor
    theta: Doubled
    residuals: Vector
    fitted: Vector
    explained_squares: float
    residual_squares: float
