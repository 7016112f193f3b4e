"""Weighted least squares."""

import warnings
from collections.abc import Callable
from functools import wraps

import numpy as np

from olsbook.engine import reduce
from olsbook.engine.table import Table
from olsbook.inputs import Matrix, Vector, checked
from olsbook.regression import RankWarning, fit


def _guarded(solve: Callable[..., Vector]) -> Callable[..., Vector]:
    """Weighting rounds each entry. So take large offsets away first, and refuse to lose rows."""

    @wraps(solve)
    def guarded(X: Matrix, y: Vector, w: Vector) -> Vector:
        table = Table([X], y)
        sample = table.take(slice(None, None, len(y) // 32 + 1))
        origin = table.usable(sample[0] * (abs(sample[0]) > 1e3 * np.ptp(sample, axis=0)))
        A, b = (X - origin[:-1], y - origin[-1]) if origin.any() else (X, y)
        try:
            with warnings.catch_warnings(action="error", category=RankWarning):
                theta = solve(A, b, w)
        except (RankWarning, ValueError):
            # Positive weights cannot lower the rank, except through round-off.
            if reduce(np.sqrt(w)[:, None] * X).rank < reduce(X[w > 0]).rank:
                raise ValueError(
                    f"The weights run from {w[w > 0].min():g} to {w.max():g}, so the light rows "
                    "are lost in the round-off of the heavy ones. Make the largest weights smaller."
                ) from None
            return solve(X, y, w)
        units = table.units(origin, np.zeros(table.width, int))
        return units.unshift(theta, np.arange(table.n), origin[-1])

    return guarded


@checked()
@_guarded
def solve_weighted(X: Matrix, y: Vector, weights: Vector) -> Vector:
    """Minimise ½ Σ wᵢeᵢ², where e = y − Xθ."""
    root = np.sqrt(weights)
    return fit(root[:, None] * X, root * y, intercept=False).coef.copy()
