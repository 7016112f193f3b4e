"""`fit` itself: check the input, choose a route, and report in the user's units."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from olsbook import inputs
from olsbook.inputs import Vector
from olsbook.regression.gram import solve_by_gram
from olsbook.regression.qr import solve_by_qr
from olsbook.regression.rank import relations, shortest_solution
from olsbook.regression.reading import read_table
from olsbook.regression.result import Fit, RankWarning
from olsbook.regression.solution import Solution
from olsbook.regression.summary import rank_note
from olsbook.regression.table import Integers


def fit(x: ArrayLike, y: ArrayLike, intercept: bool = True) -> Fit:
    """Fit y to the columns of x by least squares.

    ``x`` has shape (m,) or (m, k), and ``y`` has shape (m,) or (m, 1). Each may be an array, a
    list, a Series or a DataFrame. With ``intercept``, a column of ones is put first, so do not
    add one yourself. Missing values, text and rows that do not pair up raise ``ValueError``.

    If columns depend on each other, as they must with more columns than rows, the coefficients
    are X⁺y and a ``RankWarning`` names the columns.

    >>> model = ob.fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
    >>> model.coef
    array([2.2, 0.6])
    >>> model.stderr.round(4)
    array([0.9381, 0.2828])
    >>> round(model.r2, 4)
    0.6
    """
    table, names = read_table(x, y, intercept)
    solution = solve_by_gram(table) if table.large and table.rows > table.width else None
    if solution is None:
        low, high = table.extremes()
        if not np.isfinite([low, high]).all():
            inputs.as_finite(x, "x")
            inputs.as_finite(y, "y")
        solution = solve_by_qr(table, low, high)
    model = _report(solution, names, table.intercept, inputs.column_names(x) is not None)
    if model.rank < len(names):
        warnings.warn(rank_note(model), RankWarning, stacklevel=2)
    return model


def _report(solution: Solution, names: tuple[str, ...], intercept: bool, named: bool) -> Fit:
    """Work out the statistics in working units, where no square overflows, then convert them."""
    factor, exponent = solution.factor, solution.factor.units.exponent
    rank, coefficients = len(factor.basis), factor.unshift(solution.theta)
    coef, identified = coefficients[-1], np.ones(len(names), dtype=bool)
    if rank < len(names):
        K = relations(factor, coefficients[:-1])
        coef = shortest_solution(factor, K, coef)
        identified[factor.targets[:-1]], identified[factor.basis] = False, ~K.any(axis=0)

    df_model, df_residual = rank - intercept, len(solution.residuals) - rank
    explained = np.float64(solution.explained_squares if df_model else 0.0)
    total, stderr = explained + solution.residual_squares, np.full(len(names), np.nan)
    with np.errstate(all="ignore"):  # 0/0 is NaN, which is right for a statistic with no value.
        variance = solution.residual_squares / np.float64(df_residual)
        stderr[factor.basis] = np.sqrt(variance) * factor.spread
        stderr[~identified] = np.nan
        to_user = exponent[-1] - exponent[:-1]
        return Fit(
            names=names,
            intercept=intercept,
            coef=_convert(coef, to_user, names),
            stderr=np.ldexp(stderr, to_user),
            tvalues=coef / stderr,
            identified=identified,
            residuals=solution.residuals,
            fitted=solution.fitted,
            rank=rank,
            df_residual=df_residual,
            sigma=float(np.ldexp(np.sqrt(variance), exponent[-1])),
            r2=float(explained / total),
            r2_adjusted=float(1 - variance * (df_model + df_residual) / total),
            f_statistic=float(explained / df_model / variance),
            _solution=solution,
            _named=named,
        )


def _convert(coef: Vector, exponent: Integers, names: tuple[str, ...]) -> Vector:
    """The coefficients in the user's units, provided that float64 can hold them."""
    converted = np.ldexp(coef, exponent)
    lost = np.abs(np.ldexp(converted, -exponent) - coef) > 1e-9 * (1 + np.abs(coef))
    if lost.any():
        j = lost.argmax()
        power = np.log10(abs(coef[j])) + exponent[j] * np.log10(2)
        raise ValueError(
            f"The coefficient of {names[j]!r} is about 1e{power:+.0f}, which float64 cannot hold. "
            "Change the units of that column or of y."
        )
    return converted
