"""Which learning rates are stable, and which is best: it all follows from the singular values."""

from dataclasses import dataclass

import numpy as np

from olsbook.engine import Triangle, reduce
from olsbook.engine.triangle import WELL_CONDITIONED, thin_svd
from olsbook.inputs import Matrix, Vector, checked


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A few rows A with AᵀA = XᵀX; its nonzero eigenvalues, largest first; their eigenvectors."""

    A: Matrix
    values: Vector
    vectors: Matrix

    @classmethod
    @np.errstate(over="ignore")
    def of(cls, triangle: Triangle) -> "Spectrum":
        """The spectrum of the X that was reduced to `triangle`."""
        n = triangle.n
        A = triangle.unshifted[:, :n] * np.ldexp(1.0, triangle.units.exponent[:n])
        if not 1e-150 < (size := max(A.max(), -A.min())) < 1e150:
            raise ValueError(
                f"X has a size of about {size:.0e}, and a learning rate scales as one over its "
                "square. Rescale the columns of X to lie between 1e-150 and 1e150."
            )
        _, s, Vt = thin_svd(A)
        rank = len(s) if s[0] < WELL_CONDITIONED * s[-1] else triangle.rank
        return cls(A, s[:rank] ** 2, Vt[:rank])

    def limit(self, momentum: float) -> float:
        """2(1 + β)/λmax."""
        return 2 * (1 + momentum) / float(self.values[0])

    def best(self, momentum: float) -> float:
        """2(1 + β)/(λmax + λmin)."""
        return 2 * (1 + momentum) / float(self.values[0] + self.values[-1])


@checked()
def max_learning_rate(X: Matrix, momentum: float = 0.0) -> float:
    """The rate below which descent converges, and above which it diverges.

    Parameters
    ----------
    X : array_like of shape (m, n)
    momentum : float
        The heavy-ball β, at least 0 and below 1.

    Returns
    -------
    float
        2(1 + β)/λmax, where λmax is the largest eigenvalue of XᵀX.

    Examples
    --------
    >>> ob.max_learning_rate([[2, 0], [0, 1]])
    0.5
    """
    return Spectrum.of(reduce(X)).limit(momentum)


@checked()
def best_learning_rate(X: Matrix, momentum: float = 0.0) -> float:
    """The fixed rate at which descent converges fastest.

    Parameters
    ----------
    X, momentum : as for `max_learning_rate`

    Returns
    -------
    float
        2(1 + β)/(λmax + λmin), where λmin is the smallest nonzero eigenvalue of XᵀX.

    Examples
    --------
    >>> ob.best_learning_rate([[2, 0], [0, 1]])
    0.4
    """
    return Spectrum.of(reduce(X)).best(momentum)


@checked()
def best_momentum(X: Matrix) -> float:
    """The fastest momentum, when it is used at its best rate.

    Parameters
    ----------
    X : array_like of shape (m, n)

    Returns
    -------
    float
        β = ((√κ − 1)/(√κ + 1))², with κ = λmax/λmin.

    Examples
    --------
    >>> ob.best_momentum([[3, 0], [0, 1]])
    0.25
    """
    top, bottom = np.sqrt(Spectrum.of(reduce(X)).values[[0, -1]])
    return float(min(((top - bottom) / (top + bottom)) ** 2, np.nextafter(1, 0)))
