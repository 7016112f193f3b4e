"""Mini-batches: the noisy gradient, and whether its noise dies away or feeds on itself."""

from collections.abc import Callable

import numpy as np

from olsbook.descent.rates import Spectrum
from olsbook.inputs import Matrix, Vector, checked


@checked()
def batch_gradient(
    X: Matrix, y: Vector, theta: Vector, batch_size: int, rng: np.random.Generator
) -> Vector:
    """An unbiased estimate of Xᵀ(Xθ − y) from `batch_size` different random rows."""
    rows = rng.choice(len(X), size=batch_size, replace=False)
    X_batch, y_batch = X[rows], y[rows]
    return len(X) / batch_size * (X_batch.T @ (X_batch @ theta - y_batch))


def noise_gain(X: Matrix, spectrum: Spectrum, batch: int, beta: float) -> Callable[[float], float]:
    """A function of the rate that is above 1 exactly when the mean squared error blows up.

    An error with covariance P makes the batch gradients noisy, and descent accumulates that
    noise into a new covariance. The gain is the largest eigenvalue of this linear map of P, or
    an upper bound once that is small. It is infinite past the full-batch limit.
    """
    m, keep = len(X), spectrum.values > np.finfo(float).eps ** 2 * spectrum.values[0]
    eigenvalues = spectrum.values[keep]
    U = X @ (spectrum.vectors[keep].T / np.sqrt(eigenvalues))
    sampling = (m - batch) / (batch * (m - 1))

    def gain(learning_rate: float) -> float:
        if learning_rate >= (1 - 1e-12) * spectrum.limit(beta):
            return np.inf
        a = np.maximum(learning_rate * eigenvalues, 1e-100)[:, None]
        b = a.T
        # The sum over all steps of (response of direction i) × (response of direction j).
        damping = (1 - beta) ** 2 * ((1 + beta) * (a + b) - a * b) + beta * (a - b) ** 2
        response = sampling * (1 - beta**2) * a * b / damping
        P, estimate = np.eye(len(a)), 0.0
        for iteration in range(100):  # power iteration
            spread = np.einsum("ij,ij->i", U @ P, U)
            shift = estimate / 2  # or noise that swaps two directions would make P alternate
            P = response * (m * (U.T * spread) @ U - P) + shift * P
            top = float(np.linalg.eigvalsh(P)[-1])
            previous, estimate = estimate, top - shift
            if (iteration == 0 and estimate < 0.1) or abs(estimate - previous) < 1e-6 * estimate:
                break
            P /= top
        return estimate

    return gain
