"""Weighted least squares."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from olsbook.engine.table import Table
from olsbook.inputs import Matrix, Vector, as_vector, checked
from olsbook.regression import fit


def _as_weights(value: Vector, name: str) -> Vector:
    w = as_vector(value, name)
    if w.min() < 0:
        raise ValueError(f"{name} at row {w.argmin()} is {w.min():g}; no weight may be negative.")
    if not w.any():
        raise ValueError("Every weight is zero, so there is nothing to fit.")
    return w


def _about_an_origin(solve: Callable[..., Vector]) -> Callable[..., Vector]:
    """Weighting rounds each entry, so first take any large offset, such as a timestamp's, away."""

    @wraps(solve)
    def shifted(X: Matrix, y: Vector, weights: Vector) -> Vector:
        table = Table([X], y)
        sample = table.take(slice(None, None, len(y) // 32 + 1))
        origin = table.usable(sample[0] * (abs(sample[0]) > 1e3 * np.ptp(sample, axis=0)))
        if origin.any():
            X, y = X - origin[:-1], y - origin[-1]
        try:
            theta = solve(X, y, weights)
        except ValueError:
            if weights.max() > 1e16 * weights[weights > 0].min():
                raise _too_far_apart(weights) from None
            raise
        units = table.units(origin, np.zeros(table.width, int))
        return units.unshift(theta, np.arange(table.n), origin[-1])

    return shifted


@checked(weights=_as_weights)
@_about_an_origin
def solve_weighted(X: Matrix, y: Vector, weights: Vector) -> Vector:
    """Minimise ½ Σ wᵢeᵢ², where e = y − Xθ.

    Parameters
    ----------
    X : array of shape (m, n)
        The design matrix, with its column of ones if it needs one.
    y, weights : arrays of shape (m,)
        A weight of zero drops its row.

    Returns
    -------
    array of shape (n,)

    Examples
    --------
    >>> ob.solve_weighted([[1, 0], [1, 1], [1, 2]], [1, 2, 6], weights=[2, 1, 2])
    array([0.7, 2.5])
    """
    root = np.sqrt(weights)
    model = fit(root[:, None] * X, root * y, intercept=False)
    _require_same_rank(model.rank, X, y, weights)
    return model.coef.copy()


def _require_same_rank(rank: int, X: Matrix, y: Vector, w: Vector) -> None:
    """Positive weights cannot lower the rank, unless the light rows are lost in round-off."""
    if rank < X.shape[1] and rank < fit(X[w > 0], y[w > 0], intercept=False).rank:
        raise _too_far_apart(w)


def _too_far_apart(w: Vector) -> ValueError:
    return ValueError(
        f"The weights run from {w[w > 0].min():g} to {w.max():g}, so the light rows are lost "
        "in the round-off of the heavy ones. Make the largest weights smaller."
    )
