"""A least squares problem reduced to a few rows: its rank, and how well a θ solves it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from olsbook.engine.table import Units
from olsbook.inputs import Matrix, Vector

EPS = 2.0**-52
NO_NOISE = 1e-130  # Stands for zero, and can be divided by.
WELL_CONDITIONED = 100


def row_norms(A: Matrix) -> Vector:
    """The length of each row of a matrix, or of a vector."""
    return np.asarray(np.sqrt(np.vecdot(A, A)))


def thin_svd(A: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """U, s and Vᵀ, from the smaller Gram matrix where squaring loses few digits."""
    if len(A) < A.shape[1]:
        V, s, Ut = thin_svd(A.T)
        return Ut.T, s, V.T
    values, V = np.linalg.eigh(A.T @ A)
    if values[0] * WELL_CONDITIONED**2 <= values[-1]:
        return np.linalg.svd(A, full_matrices=False)
    s, Vt = np.sqrt(values[::-1]), V.T[::-1].copy()
    return ((Vt / s[:, None]) @ A.T).T, s, Vt


def invert_triangle(R: Matrix) -> Matrix:
    """The inverse of an upper triangle, by halves. NaN if there is none."""
    half, F = len(R) // 2, np.zeros(R.shape)
    if half < 24:
        return np.asarray(np.linalg.inv(R)) if (abs(R.diagonal()) > NO_NOISE).all() else F * np.nan
    F[:half, :half] = invert_triangle(R[:half, :half])
    F[half:, half:] = invert_triangle(R[half:, half:])
    F[:half, half:] = -F[:half, :half] @ (R[:half, half:] @ F[half:, half:])
    return F


@dataclass(frozen=True)
class Triangle:
    """`both` = [R z] has the Gram matrix of the table [X y] in working units, in n + 1 rows.

    So ‖Rθ − z‖ = ‖Xθ − y‖. A table with no more rows than that stands for itself.
    F = R⁻¹, so that (XᵀX)⁻¹ = FFᵀ, or None if R is no triangle.
    """

    both: Matrix
    F: Matrix | None
    units: Units
    rows: int
    n: int

    @cached_property
    def lengths(self) -> Vector:
        """The lengths of the working columns of X."""
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", self.both, self.both)[: self.n]))

    @cached_property
    def noise(self) -> Vector:
        """The length of the round-off in each column: from storing it, and from factoring it.

        A shift removes none of the error of storing, which is relative to the unshifted entries.
        """
        stored = 2 * np.sqrt(self.rows) * np.abs(self.units.offset[: self.n])
        factored = (32 + 4 * np.sqrt(max(self.rows, self.n))) * self.lengths
        return np.asarray(EPS * (stored + factored) + NO_NOISE)

    @cached_property
    def clear_of_noise(self) -> bool:
        """A quick proof that the rank is n."""
        with np.errstate(all="ignore"):
            return self.F is not None and bool(row_norms(self.noise * row_norms(self.F)) < 1)

    @cached_property
    def _svd(self) -> tuple[Matrix, Vector, Matrix]:
        return thin_svd(self.both[:, : self.n] / self.noise)

    @cached_property
    def rank(self) -> int:
        """How many singular values exceed 1 when each column is measured in its own round-off."""
        return self.n if self.clear_of_noise else int((self._svd[1] > 1).sum())

    @cached_property
    def unshifted(self) -> Matrix:
        """[R z] for the columns before they were shifted."""
        if not self.units.shift.any():
            return self.both
        ones = self.both[:, self.units.constant] / self.units.level
        return self.both + np.outer(ones, self.units.offset)

    @cached_property
    def inverse(self) -> Matrix:
        """P such that Pv minimises ‖Aθ − v‖, where A is the unshifted R."""
        if self.F is not None and self.clear_of_noise:
            P = np.hstack([self.F, np.zeros((self.n, len(self.both) - self.n))])
        else:
            (U, s, Vt), r = self._svd, self.rank
            P = ((U[:, :r] / s[:r]) @ Vt[:r] / self.noise).T
        return self.units.unshift(P.T, np.arange(self.n)).T if self.units.shift.any() else P


@np.errstate(all="ignore")
def compare(triangle: Triangle, theta: Vector, start: Vector, slack: float = 0.0) -> Vector:
    """How far θ is from a minimiser: the relative errors of its worst coefficient, and of all of θ.

    Errors within round-off are 0, and `slack` adds to that round-off, as a share of ‖y‖. A
    coefficient that should be zero has no size of its own, so its term in Xθ is measured against
    the smallest of the other terms, or against y, or if y is zero against `start`.
    """
    A, b, P = triangle.unshifted[:, :-1], triangle.unshifted[:, -1], triangle.inverse
    to_working = triangle.units.exponent[:-1] - triangle.units.exponent[-1]
    theta, lengths = np.ldexp(theta, to_working), np.sqrt(np.einsum("ij,ij->j", A, A))
    gap = P @ (b - A @ theta)
    round_off = (4 * EPS + slack) * row_norms(b) + 4 * EPS * np.abs(theta) @ lengths
    blur = round_off * np.sqrt(np.einsum("ij,ij->i", P, P))
    best = np.where(np.abs(theta + gap) > blur, theta + gap, 0.0)
    terms = np.abs(best) * lengths
    largest = float(row_norms(b)) or np.abs(np.ldexp(start, to_working)) @ lengths
    sizes = np.where(terms > 0, terms, terms[terms > 0].min(initial=largest))
    errors = np.where(np.abs(gap) <= blur, 0.0, np.abs(gap) * lengths / sizes)
    length = np.hypot.reduce(np.ldexp(best, -to_working) if best.any() else start, initial=0)
    distance = np.hypot.reduce(np.ldexp(gap, -to_working), initial=0) / (length or 1)
    return np.array([errors.max(), distance])
