"""The result of `gradient_descent`, and how it displays."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from olsbook.inputs import Matrix, Vector

Status = Literal["converged", "unfinished", "diverged"]


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """What `gradient_descent` did.

    Examples
    --------
    >>> run = ob.gradient_descent([[1]], [4], learning_rate=0.5, steps=2)
    >>> run.status, run.theta, run.losses
    ('unfinished', array([3.]), array([8. , 2. , 0.5]))
    """

    path: Matrix
    """Every θ, in shape (steps + 1, n). `path[0]` is the start."""
    losses: Vector
    """The loss on all of the data at each row of `path`, of shape (steps + 1,)."""
    status: Status
    """One of "converged", "unfinished" and "diverged"."""
    error: float
    """The relative error of the worst coefficient of the last θ, which decides the status."""
    distance: float
    """The distance from the last θ to a minimiser, relative to that minimiser's length."""
    learning_rate: float
    """The rate that was used."""
    limit: float
    """2(1 + β)/λmax. Every rate past it diverges; mini-batches can diverge below it."""

    @property
    def theta(self) -> Vector:
        """The last θ, of shape (n,)."""
        return np.asarray(self.path[-1])

    def __repr__(self) -> str:
        if self.status == "converged":
            reason = "Every coefficient is within the tolerance of a minimiser"
        elif self.status == "unfinished":
            reason = f"The worst coefficient has a relative error of {self.error:.2g}"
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
