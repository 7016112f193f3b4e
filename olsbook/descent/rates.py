"""Which learning rates are stable, and which is best: it all follows from the singular values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olsbook.descent.reduction import reduce_matrix, solve_scaled
from olsbook.inputs import Matrix, Vector, checked


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The nonzero eigenvalues of XᵀX, largest first, and their eigenvectors as rows."""

    values: Vector
    vectors: Matrix
    solve: Callable[[Vector], Vector]
    """Gives a minimiser of ‖Av − b‖ for any b."""

    @classmethod
    def of(cls, A: Matrix, m: int) -> "Spectrum":
        """From any A with AᵀA = XᵀX, where X has m rows."""
        if not 1e-150 < (size := abs(A).max()) < 1e150:
            raise ValueError(
                f"X has a size of about {size:.0e}, and a learning rate scales as one over its "
                "square. Rescale the columns of X to lie between 1e-150 and 1e150."
            )
        wide = len(A) < A.shape[1]
        values, W = np.linalg.eigh(A @ A.T if wide else A.T @ A)
        if values[0] > 1e-4 * values[-1]:  # squaring lost few digits, and it is the quicker way
            V = (W / np.sqrt(values)).T @ A if wide else W.T
            return cls(values[::-1], V[::-1].copy(), lambda b: (V @ (b @ A) / values) @ V)
        _, s, Vt = np.linalg.svd(A, full_matrices=False)
        rank = solve_scaled(A, np.zeros(len(A)), m)[1]
        return cls(s[:rank] ** 2, Vt[:rank], lambda b: solve_scaled(A, b, m)[0])

    def limit(self, momentum: float) -> float:
        """2(1 + β)/λmax."""
        return 2 * (1 + momentum) / float(self.values[0])

    def best(self, momentum: float) -> float:
        """2(1 + β)/(λmax + λmin)."""
        return 2 * (1 + momentum) / float(self.values[0] + self.values[-1])


def _spectrum(X: Matrix) -> Spectrum:
    return Spectrum.of(reduce_matrix(X), len(X))


@checked()
def max_learning_rate(X: Matrix, momentum: float = 0.0) -> float:
    """2(1 + β)/λmax for X of shape (m, n). Descent converges below it and diverges above it.

    >>> ob.max_learning_rate([[2, 0], [0, 1]])
    0.5
    """
    return _spectrum(X).limit(momentum)


@checked()
def best_learning_rate(X: Matrix, momentum: float = 0.0) -> float:
    """2(1 + β)/(λmax + λmin), the fastest fixed rate. λmin is the smallest nonzero eigenvalue.

    >>> ob.best_learning_rate([[2, 0], [0, 1]])
    0.4
    """
    return _spectrum(X).best(momentum)


@checked()
def best_momentum(X: Matrix) -> float:
    """β = ((√κ − 1)/(√κ + 1))² with κ = λmax/λmin: the fastest momentum, at its best rate.

    >>> ob.best_momentum([[3, 0], [0, 1]])
    0.25
    """
    top, bottom = np.sqrt(_spectrum(X).values[[0, -1]])
    return float(min(((top - bottom) / (top + bottom)) ** 2, np.nextafter(1, 0)))
