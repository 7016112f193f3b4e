"""Fill in the path of a descent, and record the loss along it."""

from collections.abc import Callable
from inspect import unwrap

import numpy as np

from olsbook.descent.loops import momentum_step
from olsbook.descent.rates import Spectrum
from olsbook.inputs import Matrix, Vector

STRIDE = 256  # steps taken between looks at the loss


def leap(b: Vector, spectrum: Spectrum, rate: float, path: Matrix, k: int) -> None:
    """Fill path[k:] at once: a step multiplies the gradient along eigenvector i by 1 − μλᵢ."""
    A, V, theta = spectrum.A, spectrum.vectors, path[k - 1]
    moves = np.empty((len(path) - k, len(V)))
    moves[0] = rate * (V @ (A.T @ (A @ theta - b)))
    moves[1:] = 1 - rate * spectrum.values
    np.matmul(moves.cumprod(axis=0).cumsum(axis=0), V, out=path[k:])
    np.subtract(theta, path[k:], out=path[k:])


def walk(gradient: Callable[..., Vector], beta: float, rate: float, path: Matrix, k: int) -> None:
    """Fill path[k:] one step at a time."""
    step = unwrap(momentum_step)  # The checks would take longer than the step.
    theta, previous = path[k - 1], path[max(k - 2, 0)]
    for i in range(k, len(path)):
        theta, previous = step(theta, previous, gradient(theta), rate, beta), theta
        path[i] = theta


def record(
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
