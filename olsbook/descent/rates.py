"""Which learning rates are stable, and which is best: it all follows from the singular values."""

import numpy as np

from olsbook.engine import reduce
from olsbook.engine.triangle import WELL_CONDITIONED, Triangle, thin_svd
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
