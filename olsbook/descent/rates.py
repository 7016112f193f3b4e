"""Which learning rates are stable, and which is best: it all follows from the singular values."""

from collections.abc import Callable

import numpy as np

from olsbook.engine import reduce
from olsbook.engine.triangle import EPS, WELL_CONDITIONED, Triangle, thin_svd
from olsbook.inputs import Matrix, checked


class Spectrum:
    """A few rows A with AᵀA = XᵀX; its nonzero eigenvalues, largest first; their eigenvectors."""

    @np.errstate(over="ignore")
    def __init__(self, triangle: Triangle) -> None:
        n = triangle.n
        A = triangle.unshifted[:, :n] * np.ldexp(1.0, triangle.units.exponent[:n])
        if not 1e-150 < (size := max(A.max(), -A.min())) < 1e150:
            raise ValueError(
                f"X has a size of about {size:.0e}, and a learning rate scales as one over its "
                "square. Rescale the columns of X to lie between 1e-150 and 1e150."
            )
        _, s, Vt = thin_svd(A)
        rank = len(s) if s[0] < WELL_CONDITIONED * s[-1] else triangle.rank
        self.A, self.values, self.vectors = A, s[:rank] ** 2, Vt[:rank]

    def limit(self, momentum: float) -> float:
        return 2 * (1 + momentum) / float(self.values[0])

    def best(self, momentum: float) -> float:
        return 2 * (1 + momentum) / float(self.values[0] + self.values[-1])


@checked()
def max_learning_rate(X: Matrix, momentum: float = 0.0) -> float:
    """2(1 + β)/λmax of XᵀX: the rate below which descent converges, and above which it diverges."""
    return Spectrum(reduce(X)).limit(momentum)


@checked()
def best_learning_rate(X: Matrix, momentum: float = 0.0) -> float:
    """The fastest fixed rate, 2(1 + β)/(λmax + λmin). λmin is the least nonzero eigenvalue."""
    return Spectrum(reduce(X)).best(momentum)


@checked()
def best_momentum(X: Matrix) -> float:
    """β = ((√κ − 1)/(√κ + 1))² for κ = λmax/λmin: the fastest momentum, at its best rate."""
    top, bottom = np.sqrt(Spectrum(reduce(X)).values[[0, -1]])
    return float(min(((top - bottom) / (top + bottom)) ** 2, np.nextafter(1, 0)))


def noise_gain(X: Matrix, spectrum: Spectrum, batch: int, beta: float) -> Callable[[float], float]:
    """A function of the rate that is above 1 exactly when the mean squared error blows up.

    An error with covariance P makes the batch gradients noisy, and descent accumulates that
    noise into a new covariance. The gain is the largest eigenvalue of this linear map of P, or
    an upper bound once that is small. It is infinite past the full-batch limit.
    """
    m, keep = len(X), spectrum.values > EPS**2 * spectrum.values[0]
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
