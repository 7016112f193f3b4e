"""The decorators by which a textbook solver refuses an answer with no digit to trust.

Well-conditioned data passes a quick test. Any other answer is compared with the engine's.
"""

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

from olsbook.engine import reduce
from olsbook.engine.triangle import EPS, Triangle, compare, row_norms
from olsbook.inputs import Matrix, Vector

Method = TypeVar("Method", bound=Callable[..., Any])

SAFE_CONDITION = 1e5
MOST_ERROR = 0.1
USE_FIT = "Call ob.fit(X, y, intercept=False), which shifts and scales the columns and refines."


def _plainly_safe(X: Matrix, *y: Vector) -> bool:
    """Whether κ(X) is modest, judging by some rows: more rows only raise a singular value."""
    tall = X if len(X) >= X.shape[1] else X.T
    sample = tall[:: max(min(len(tall) // (2 * tall.shape[1] + 200), 64), 1)]
    squares = [float(np.linalg.norm(array) ** 2) for array in (X, *y)]
    least = squares[0] / SAFE_CONDITION**2 * np.eye(tall.shape[1])
    try:
        np.linalg.cholesky(sample.T @ sample - least)
    except np.linalg.LinAlgError:
        return False
    return min(squares) > 1e-200 and max(squares) < 1e200


def refusing(judge: Callable[..., None], any_shape: bool = False) -> Callable[[Method], Method]:
    """Let `judge(triangle, answer)` raise."""

    def decorate(method: Method) -> Method:
        @functools.wraps(method)
        @np.errstate(all="ignore")
        def guarded(X: Matrix, *y: Vector) -> Any:
            if len(X) < X.shape[1] and not any_shape:
                raise ValueError(
                    f"X has shape {X.shape}, so its columns are dependent and the minimiser is "
                    "not unique. solve_svd and pseudoinverse accept any shape."
                )
            if _plainly_safe(X, *y):
                return method(X, *y)
            triangle = reduce(X, *y)
            if triangle.rank < triangle.n and not any_shape:
                raise ValueError(
                    f"X has dependent columns: {_columns_at_fault(triangle)}. Drop one of them, "
                    "or call ob.solve_svd or ob.fit for the shortest of the many solutions."
                )
            try:
                answer = method(X, *y)
            except ValueError:  # as LinAlgError is
                _refuse(triangle)
            judge(triangle, answer)
            return answer

        return cast(Method, guarded)

    return decorate


def _columns_at_fault(triangle: Triangle) -> str:
    """The columns that take part in the combinations nearest to zero."""
    A = triangle.unshifted[:, : triangle.n]
    _, s, Vt = np.linalg.svd(A / np.maximum(row_norms(A.T), 1e-300), full_matrices=False)
    weights = row_norms(Vt[min(triangle.rank, len(s) - 1) :].T)
    return ", ".join(map(str, np.flatnonzero(weights > 1e-6)[:12]))


def _refuse(triangle: Triangle) -> NoReturn:
    raise ValueError(
        "Round-off leaves no digit of this answer to trust: the data are too large, too small or "
        f"too unequal in size, or the columns {_columns_at_fault(triangle)} are too nearly "
        f"dependent. {USE_FIT}"
    )


def inaccurate_solution(triangle: Triangle, theta: Vector) -> None:
    """Refuse if a coefficient is off by a tenth, or if not even QR could be trusted to tell."""
    A, b = triangle.unshifted[:, :-1], triangle.unshifted[:, -1]
    lengths, P = row_norms(A.T), triangle.inverse
    kappa = row_norms(lengths * row_norms(P))
    terms, residual = np.abs(P @ b) @ lengths, np.abs(b[triangle.n :]).sum()
    tilt = EPS * kappa * residual  # Round-off tilts the column space, which catches some residual.
    error, _ = compare(triangle, theta, theta, slack=tilt / (row_norms(b) or 1))
    doubt = kappa * (EPS * terms + tilt)
    if not (error <= MOST_ERROR and doubt <= MOST_ERROR * max(terms, row_norms(b))):
        _refuse(triangle)


def wrong_rank(triangle: Triangle, svd: tuple[Matrix, Vector, Matrix]) -> None:
    """Refuse if the cut-off has dropped a direction that the data determine, or kept noise."""
    if len(svd[1]) != triangle.rank:
        raise ValueError(
            f"X has rank {triangle.rank}, but in these units its singular values give it rank "
            f"{len(svd[1])}. Centre and scale the columns. Or: {USE_FIT}"
        )


def skewed_basis(triangle: Triangle, QR: tuple[Matrix, Matrix]) -> None:
    """Refuse a Q whose columns are not near orthonormal."""
    if not np.abs(QR[0].T @ QR[0] - np.eye(triangle.n)).max() <= MOST_ERROR / 100:
        _refuse(triangle)
