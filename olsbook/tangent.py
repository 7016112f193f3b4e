"""A user's nonlinear model, and the linear model that stands in for it near one θ."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import norm

from olsbook.inputs import Matrix, Vector, as_matrix, as_vector, require_paired
from olsbook.regression import RankWarning, fit

Function = Callable[[Vector], ArrayLike]

FIRST_DAMPING, LEAST_DAMPING = 1e-3, 1e-20
GRAM_IS_SAFE = 1e-8  # from this damping on, the normal equations keep half of the digits


class Curve:
    """The user's two functions, with their results checked."""

    def __init__(self, f: Function, jacobian: Function, y: ArrayLike, start: Vector) -> None:
        with np.errstate(all="ignore"):
            values = f(start.copy())
        self.f, self.jacobian, self.y = f, jacobian, as_vector(y)
        predictions = as_vector(values, "f(start)")
        require_paired(values, y, ("f(start)", "y"))
        self.eps = float(np.finfo(np.result_type(np.asarray(values), 1.0)).eps)
        self.scale = np.zeros(len(start))  # the greatest length that each column has had
        self.latest = start, self.y - predictions

    def residual(self, theta: Vector) -> Vector:
        """y − f(θ), or infinities where f has no value."""
        if not np.array_equal(theta, self.latest[0]):
            try:
                with np.errstate(all="ignore"):
                    self.latest = theta, self.y - as_vector(self.f(theta.copy()))
            except Exception:
                self.latest = theta, np.full(len(self.y), np.inf)
        return self.latest[1]

    def slopes(self, theta: Vector) -> Matrix:
        with np.errstate(all="ignore"):
            Df = as_matrix(self.jacobian(theta.copy()), "jacobian(theta)")
        if Df.shape != (shape := (len(self.y), len(theta))):
            raise ValueError(
                f"jacobian(theta) has shape {Df.shape}; it must be {shape}, with a row for "
                "each observation and a column for each coefficient."
            )
        return Df


def _length(v: Vector) -> float:
    """‖v‖, with no overflow in the squares."""
    return float(norm(v, check_finite=False))


def _column_lengths(A: Matrix) -> Vector:
    squares = np.einsum("ij,ij->j", A, A)
    in_range = np.all((squares > 1e-280) & (squares < np.inf))
    return np.sqrt(squares) if in_range else np.array([_length(column) for column in A.T])


class Tangent:
    """Near θ, a move δ changes the residual from e to about e − Df δ."""

    def __init__(self, curve: Curve, theta: Vector) -> None:
        self.curve, self.theta, self.rank = curve, theta, len(theta)
        self.e, self.Df = curve.residual(theta), curve.slopes(theta)
        self.size, self.columns = _length(self.e), _column_lengths(self.Df)
        self.round_off = curve.eps * (_length(curve.y) + self.size + np.abs(theta) @ self.columns)
        curve.scale = np.maximum(curve.scale, self.columns)
        self.scale = np.where(curve.scale > 0, curve.scale, 1)
        self.scaled = self.Df / self.scale
        self.eigenvalues, self.V = np.linalg.eigh(self.scaled.T @ self.scaled)

    def solve(self, target: Vector, alpha: float) -> Vector:
        """Minimise ‖Df δ − target‖² + α‖scale ∘ δ‖²: ridge, on scaled columns."""
        A, n = self.Df, len(self.theta)
        if alpha >= GRAM_IS_SAFE or self.eigenvalues[0] >= FIRST_DAMPING:
            along = self.V.T @ (self.scaled.T @ target)
            return np.asarray(self.V @ (along / (self.eigenvalues + alpha)) / self.scale)
        if alpha:
            A = np.vstack([A, np.sqrt(alpha) * np.diag(self.scale)])
            target = np.append(target, np.zeros(n))
        try:
            with warnings.catch_warnings(action="ignore", category=RankWarning):
                model = fit(A, target, intercept=False)
        except ValueError:  # fit refuses where one row swamps the rest, but a rough step will do
            lengths = np.maximum(_column_lengths(A), np.finfo(float).tiny)
            return np.asarray(np.linalg.lstsq(A / lengths, target)[0] / lengths)
        self.rank = min(self.rank, model.rank)
        return model.coef

    def steps_from(self, damping: float) -> Iterator[tuple[float, Vector]]:
        """Steps with ever more damping, until they are lost in round-off; then again from none."""
        damping *= damping >= LEAST_DAMPING
        for alpha, second in [(damping, FIRST_DAMPING), (0.0, LEAST_DAMPING)]:
            while True:
                delta = self.solve(self.e, alpha)
                change = self.Df @ delta
                if alpha == 0 and _length(change) <= self.round_off:
                    return
                self.promise = self.size - _length(self.e - change)
                if alpha > 0 and not self.promise > self.round_off:
                    break
                yield alpha, delta
                # In a curved valley, one more solve brings a failed step back to the floor.
                bend = self.curve.residual(self.theta + delta) - (self.e - change)
                if np.isfinite(bend).all():
                    back = self.solve(bend, alpha)
                    if _length(back * self.scale) < _length(delta * self.scale) / 2:
                        yield alpha, delta + back
                alpha = 2 * alpha or second

    def keeps_its_promise(self, alpha: float, delta: Vector) -> bool:
        """Whether ‖e‖ falls by a quarter of what was predicted for the latest step."""
        fall = self.size - _length(self.curve.residual(self.theta + delta))
        # Undamped steps go on gaining digits after the loss can no longer show it.
        return bool(fall > self.promise / 4 - (alpha == 0) * self.round_off)

    def require_stationary(self, path: list[Vector]) -> None:
        """Each column of Df must be orthogonal to e, or its slope must change sign close by."""
        allowed = 1e-6 * self.size + 30 * self.round_off**0.5 * (self.size + self.round_off) ** 0.5
        along = np.abs(self.e @ (self.Df / np.where(self.columns > 0, self.columns, 1)))
        along[(self.columns == 0) & (self.curve.scale > 0)] = self.size  # it has underflowed
        nudges = np.diag(1e-6 * np.abs(path).max(axis=0))
        for j in np.flatnonzero(along > allowed):
            if not self._slope(-nudges[j])[j] < 0 < self._slope(nudges[j])[j]:
                raise ValueError(
                    f"No step lowers the loss at θ = {self.theta}, but entry {j} of θ is not at a "
                    "minimum. Test the Jacobian with check_gradient. If it is right, f is flat, "
                    "rough or at the edge of its domain here: try another start."
                )
        if self.rank < len(self.theta):
            message = f"The Jacobian at θ = {self.theta} has rank {self.rank}, so the data may not"
            warnings.warn(f"{message} determine every coefficient.", RankWarning, stacklevel=4)

    def _slope(self, nudge: Vector) -> Vector:
        """The gradient of the loss at θ + nudge, or zeros outside the domain of f."""
        e = self.curve.residual(self.theta + nudge)
        return -e @ self.curve.slopes(self.theta + nudge) if np.isfinite(e).all() else 0 * nudge
