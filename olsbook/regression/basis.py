"""The independent columns of a fit, and the way from working units back to unshifted ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from olsbook.engine.table import Integers, Units
from olsbook.engine.triangle import EPS, Triangle, row_norms
from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import Doubled, product, split, split_rows

DOUBLED_PRECISION = 64 * EPS**2


@dataclass(frozen=True)
class Basis:
    """`columns` lists independent columns B of X, and (BᵀB)⁻¹ = FFᵀ.

    `targets` lists the columns that are regressed on them: the dependent ones, then y.
    """

    triangle: Triangle
    columns: Integers
    targets: Integers
    F: Matrix

    @property
    def units(self) -> Units:
        return self.triangle.units

    @cached_property
    def lengths(self) -> Vector:
        return self.triangle.lengths[self.columns]

    @cached_property
    def unshifted_inverse(self) -> Matrix:
        """F for the columns before they were shifted."""
        return self.units.unshift(self.F.T, self.columns).T

    @cached_property
    def spread(self) -> Vector:
        """How far each unshifted coefficient can move when y moves by a length of 1."""
        return row_norms(self.unshifted_inverse)

    @cached_property
    def condition(self) -> float:
        """Roughly the condition number κ of the columns, once scaled to equal lengths."""
        return float(row_norms(self.lengths * row_norms(self.F)))

    def unshift(self, theta: Doubled, precision: float) -> Matrix:
        """The unshifted coefficients of each target, and 0 for any that `precision` cannot resolve.

        The intercept can be a small difference of huge terms, so it is summed in doubled precision.
        """
        units, coef = self.units, theta[0] + theta[1]
        if units.shift.any():
            constant = self.columns == units.constant
            fraction, exponent = np.frexp(units.level * constant - units.offset[self.columns])
            weight = np.ldexp(fraction != 0, exponent, dtype=float)
            terms = split_rows(theta[0] * weight, theta[1] * weight)
            high, low = product(terms, split(fraction[:, None]))
            coef[:, constant] = (high + units.offset[self.targets, None] + low) / units.level
        resolution = np.outer(precision * np.abs(theta[0]) @ self.lengths, self.spread)
        return np.where(np.abs(coef) <= resolution, 0.0, coef)

    def relation_noise(self, K: Matrix) -> Vector:
        """The round-off in each dependent column minus its combination K of the basis."""
        noise = self.triangle.noise
        return np.hypot(noise[self.targets[:-1]], row_norms(K * noise[self.columns]))


def choose_basis(triangle: Triangle) -> tuple[Basis, Matrix]:
    """As many columns as the rank, and QR's own coefficients for each target, one to a row.

    With each column measured in its round-off, pivoted QR puts the most independent first.
    """
    n, rank, both = triangle.n, triangle.rank, triangle.both
    order, F = np.arange(n + 1), triangle.F
    if F is None or rank < n:
        measured = both[:, :n] / triangle.noise
        if triangle.units.shift.any():  # The constant column makes up for the shifts: keep it.
            measured[:, triangle.units.constant] *= 1e30
        pivots = lapack.dgeqp3(measured)[1] - 1
        order[:n] = np.append(np.sort(pivots[:rank]), np.sort(pivots[rank:]))
        both = np.asarray(np.linalg.qr(both[:, order], mode="r"))
        F = blas.dtrsm(1.0, both[:rank, :rank], np.eye(rank))
    start = blas.dtrsm(1.0, both[:rank, :rank], both[:rank, rank:]).T
    return Basis(triangle, order[:rank], order[rank:], F), start
