"""`gradient_descent`: the loop at no cost per row, with a status that can be trusted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from olsbook.descent.batches import batch_gradient, noise_gain
from olsbook.descent.loops import momentum_step
from olsbook.descent.rates import Spectrum
from olsbook.descent.reduction import reduce_problem
from olsbook.inputs import Matrix, Vector, as_coefficients, as_count, as_positive, as_problem
from olsbook.inputs.arguments import as_momentum, require_path_fits

Status = Literal["converged", "unfinished", "diverged"]
BLOW_UP = 1e12  # a diverging run stops when its loss has grown by this factor
STRIDE = 256  # steps taken between looks at the loss


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """What `gradient_descent` did."""

    path: Matrix
    """Every θ, one to a row. `path[0]` is the start."""
    losses: Vector
    """The loss on all of the data at each row of `path`."""
    status: Status
    """One of "converged", "unfinished" and "diverged"."""
    distance: float
    """The distance from the last θ to a minimiser, relative to that minimiser's length."""
    learning_rate: float
    """The rate that was used."""
    limit: float
    """2(1 + β)/λmax. Every rate past it diverges; mini-batches can diverge below it."""

    @property
    def theta(self) -> Vector:
        """The last θ."""
        return np.asarray(self.path[-1])

    def __repr__(self) -> str:
        if self.status == "converged":
            reason = "θ is within the tolerance of a minimiser"
        elif self.status == "unfinished":
            reason = f"θ is at a relative distance of {self.distance:.2g} from a minimiser"
        elif self.learning_rate > self.limit:
            reason = f"The rate {self.learning_rate:.4g} is past the limit {self.limit:.4g}"
        else:
            reason = (
                f"The rate {self.learning_rate:.4g} is below the full-batch limit "
                f"{self.limit:.4g}, but too large for batches this small"
            )
        theta = np.array2string(
            self.theta, threshold=8, separator=", ", formatter={"float": "{:.5g}".format}
        )
        return (
            f"Status after {len(self.path) - 1} steps: {self.status}\n{reason}\n"
            f"θ = {theta}, loss = {self.losses[-1]:.6g}"
        )


def _leap(A: Matrix, b: Vector, spectrum: Spectrum, rate: float, path: Matrix, k: int) -> None:
    """Fill path[k:] with plain steps, all at once.

    Each step multiplies the gradient's component along eigenvector i by 1 − μλᵢ.
    """
    V, theta = spectrum.vectors, path[k - 1]
    moves = np.empty((len(path) - k, len(V)))
    moves[0] = rate * (V @ (A.T @ (A @ theta - b)))
    moves[1:] = 1 - rate * spectrum.values
    path[k:] = theta - moves.cumprod(axis=0).cumsum(axis=0) @ V


def _walk(
    gradient: Callable[[Vector], Vector], momentum: float, rate: float, path: Matrix, k: int
) -> None:
    """Fill path[k:] one step at a time."""
    theta, previous = path[k - 1], path[max(k - 2, 0)]
    for i in range(k, len(path)):
        theta, previous = momentum_step(theta, previous, gradient(theta), rate, momentum), theta
        path[i] = theta


def _record(
    advance: Callable[[Matrix, int], None],
    A: Matrix,
    b: Vector,
    start: Vector,
    steps: int,
    growth: float,
) -> tuple[Matrix, Vector]:
    """The path and its losses, cut short where the loss has grown by the factor `growth`."""
    path, losses = np.empty((steps + 1, len(start))), np.empty(steps + 1)
    path[0], losses[0] = start, np.sum((A @ start - b) ** 2) / 2
    if not np.isfinite(losses[0]):
        raise ValueError("The loss at the start overflows float64. Rescale y.")
    ceiling = min(growth * max(losses[0], b @ b / 2), np.finfo(float).max)
    for k in range(1, steps + 1, STRIDE):
        stride = slice(k, k + STRIDE)
        advance(path[: stride.stop], k)
        e = path[stride] @ A.T - b
        losses[stride] = np.einsum("ij,ij->i", e, e) / 2
        if not (tame := losses[stride] <= ceiling).all():
            last = k + int(tame.argmin())
            end = last + 1 if np.isfinite(losses[last]) else last
            return path[:end].copy(), losses[:end].copy()
    return path, losses


def gradient_descent(
    X: ArrayLike,
    y: ArrayLike,
    learning_rate: float | None = None,
    steps: int = 1000,
    *,
    start: ArrayLike | None = None,
    momentum: float = 0.0,
    batch_size: int | None = None,
    seed: int | np.random.Generator = 0,
    tolerance: float = 1e-6,
) -> Run:
    """Minimise ½‖Xθ − y‖² for X of shape (m, n), from `start` or else from zero.

    With no `learning_rate`, it takes the best fixed one. `momentum` is the heavy-ball β.
    With `batch_size`, each step draws that many rows afresh, from `seed`, and scales their
    gradient by m / batch_size; the default rate is then halved until the noise is well damped.

    The status is "converged" when the last θ is within the relative `tolerance` of a minimiser,
    "diverged" when the error grows without bound, however slowly (for mini-batches, its mean
    square), and otherwise "unfinished". Only a diverging run stops early.

    >>> X, y = ob.design_matrix([1, 2, 3, 4, 5]), [2, 4, 5, 4, 5]
    >>> ob.gradient_descent(X, y)
    Status after 1000 steps: converged
    θ is within the tolerance of a minimiser
    θ = [2.2, 0.6], loss = 1.2
    >>> ob.gradient_descent(X, y, learning_rate=0.04).status
    'diverged'
    """
    X, y = as_problem(X, y)
    m, n = X.shape
    steps, momentum = as_count(steps, "steps"), as_momentum(momentum, "momentum")
    require_path_fits(steps, n)
    tolerance = as_positive(tolerance, "tolerance")
    rate = None if learning_rate is None else as_positive(learning_rate, "learning_rate")
    theta = np.zeros(n) if start is None else as_coefficients(start, X, "start")
    batch = m if batch_size is None else as_count(batch_size, "batch_size", least=1)
    if batch > m:
        raise ValueError(f"batch_size is {batch}, but X has only {m} rows.")

    with np.errstate(over="ignore", invalid="ignore"):
        A, b = reduce_problem(X, y)
        spectrum = Spectrum.of(A, m)
        limit = spectrum.limit(momentum)

        if batch == m:
            rate = rate or spectrum.best(momentum)
            diverges = rate > limit
            advance = partial(_leap, A, b, spectrum, rate)
            if momentum:
                advance = partial(_walk, lambda t: (A.dot(t) - b).dot(A), momentum, rate)
        else:
            gain = noise_gain(X, spectrum, batch, momentum)
            if rate is None:
                rate = spectrum.best(momentum) / 2
                while gain(rate) > 0.1:
                    rate /= 2
            diverges = gain(rate) > 1
            rng = np.random.default_rng(seed)
            advance = partial(_walk, lambda t: batch_gradient(X, y, t, batch, rng), momentum, rate)
        # A stable run with momentum near 1 can climb past BLOW_UP before it falls.
        path, losses = _record(advance, A, b, theta, steps, BLOW_UP if diverges else 1e300)

        # With dependent columns there are many minimisers: measure to one beside the last θ.
        gap = spectrum.solve(b - A @ path[-1])
        length = np.hypot.reduce(path[-1] + gap if (b @ A).any() else theta, initial=0)
        distance = float(np.hypot.reduce(gap, initial=0) / (length or 1))

    status: Status = "converged" if distance <= tolerance else "unfinished"
    if len(path) <= steps or (diverges and (batch == m or status != "converged")):
        status = "diverged"
    return Run(path, losses, status, distance, rate, limit)
