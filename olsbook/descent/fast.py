"""`gradient_descent`: the loop at no cost per row, with a status that can be trusted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import unwrap
from typing import Literal

import numpy as np

from olsbook.descent.batches import batch_gradient, noise_gain
from olsbook.descent.loops import momentum_step
from olsbook.descent.rates import Spectrum
from olsbook.engine import reduce
from olsbook.engine.triangle import compare
from olsbook.inputs import Matrix, Vector, checked

Status = Literal["converged", "unfinished", "diverged"]
BLOW_UP = 1e12  # an unstable run stops when its loss has grown by this factor
STRIDE = 256  # steps taken between looks at the loss


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """What `gradient_descent` did: every θ in `path`, the loss at each, and how it ended."""

    path: Matrix
    losses: Vector
    status: Status
    error: float  # the relative error of the worst coefficient, which decides the status
    distance: float  # from the last θ to a minimiser, relative to that minimiser's length
    learning_rate: float
    limit: float  # 2(1 + β)/λmax; mini-batches can diverge below it

    @property
    def theta(self) -> Vector:
        return np.asarray(self.path[-1])

    def __repr__(self) -> str:
        rate, limit = f"The rate {self.learning_rate:.4g} is", f"limit {self.limit:.4g}"
        noisy = f"{rate} below the full-batch {limit}, but too large for batches this small"
        reason = {
            "converged": "Every coefficient is within the tolerance of a minimiser",
            "unfinished": f"The worst coefficient has a relative error of {self.error:.2g}",
            "diverged": f"{rate} past the {limit}" if self.learning_rate > self.limit else noisy,
        }[self.status]
        with np.printoptions(threshold=8, formatter={"float": "{:.5g}".format}):
            end = f"θ = {np.array2string(self.theta, separator=', ')}, loss = {self.losses[-1]:.6g}"
        return f"Status after {len(self.path) - 1} steps: {self.status}\n{reason}\n{end}"


@checked()
@np.errstate(over="ignore", invalid="ignore")
def gradient_descent(
    X: Matrix,
    y: Vector,
    learning_rate: float | None = None,
    steps: int = 1000,
    *,
    start: Vector | None = None,
    momentum: float = 0.0,
    batch_size: int | None = None,
    seed: int | np.random.Generator = 0,
    tolerance: float = 1e-6,
) -> Run:
    """Minimise ½‖Xθ − y‖² by gradient descent, from `start` or else zero.

    The default rate is the best fixed one. With `batch_size`, each step draws that many rows.
    The status is "converged" if every coefficient is within the relative `tolerance` of a
    minimiser's, or else "diverged" if the rate is unstable, or else "unfinished".
    """
    (m, n), batch = X.shape, batch_size or len(X)
    if batch > m:
        raise ValueError(f"batch_size is {batch}, but X has only {m} rows.")
    start = np.zeros(n) if start is None else start
    spectrum = Spectrum(triangle := reduce(X, y))
    A, b = spectrum.A, np.ldexp(triangle.unshifted[:, n], triangle.units.exponent[n])
    limit = spectrum.limit(momentum)

    if batch == m:
        rate = learning_rate or spectrum.best(momentum)
        unstable = rate > limit
        advance = partial(_leap, b, spectrum, rate)
        if momentum:
            advance = partial(_walk, lambda t: (A.dot(t) - b).dot(A), momentum, rate)
    else:
        gain = noise_gain(X, spectrum, batch, momentum)
        rate = learning_rate or spectrum.best(momentum) / 2
        while learning_rate is None and gain(rate) > 0.1:
            rate /= 2
        unstable = gain(rate) > 1
        rng, estimate = np.random.default_rng(seed), unwrap(batch_gradient)  # X is checked already.
        advance = partial(_walk, lambda t: estimate(X, y, t, batch, rng), momentum, rate)
    # A stable run with momentum near 1 can climb past BLOW_UP before it falls.
    path, losses = _record(advance, A, b, start, steps, BLOW_UP if unstable else 1e300)

    error, distance = compare(triangle, path[-1], start).tolist()
    status: Status = "converged" if error <= tolerance else "diverged" if unstable else "unfinished"
    return Run(path, losses, status, error, distance, rate, limit)


def _leap(b: Vector, spectrum: Spectrum, rate: float, path: Matrix, k: int) -> None:
    """Fill path[k:] at once: a step multiplies the gradient along eigenvector i by 1 − μλᵢ."""
    A, V, theta = spectrum.A, spectrum.vectors, path[k - 1]
    moves = np.empty((len(path) - k, len(V)))
    moves[0] = rate * (V @ (A.T @ (A @ theta - b)))
    moves[1:] = 1 - rate * spectrum.values
    np.matmul(moves.cumprod(axis=0).cumsum(axis=0), V, out=path[k:])
    np.subtract(theta, path[k:], out=path[k:])


def _walk(gradient: Callable[..., Vector], beta: float, rate: float, path: Matrix, k: int) -> None:
    """Fill path[k:] one step at a time."""
    step = unwrap(momentum_step)  # The checks would take longer than the step.
    theta, previous = path[k - 1], path[max(k - 2, 0)]
    for i in range(k, len(path)):
        theta, previous = step(theta, previous, gradient(theta), rate, beta), theta
        path[i] = theta


def _record(
    advance: Callable[..., None], A: Matrix, b: Vector, start: Vector, steps: int, growth: float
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
