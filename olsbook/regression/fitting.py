"""`fit` itself: read the data, solve, and report in the user's units."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from olsbook.engine.table import Integers, Table
from olsbook.inputs import Vector, as_finite, column_names
from olsbook.inputs.frames import wrapped
from olsbook.regression.dependence import relations, shortest_solution
from olsbook.regression.reading import read_table
from olsbook.regression.result import Fit, RankWarning
from olsbook.regression.solving import Solution, solve


def fit(x: ArrayLike, y: ArrayLike, intercept: bool = True) -> Fit:
    """Fit y to the columns of x by least squares, with a column of ones first if `intercept`.

    x and y are arrays, lists, series or data frames, of shapes (m,) or (m, k), and (m,). If columns
    depend on each other, the coefficients are X⁺y and a `RankWarning` names the columns.
    """
    x, y = wrapped(x), wrapped(y)
    table = read_table(x, y, intercept)
    if (solution := solve(table)) is None:  # Only now is it worth looking for the bad entry.
        as_finite(x, "x")
        as_finite(y, "y")
        raise ValueError("The data overflow float64. Rescale them.")
    model = _report(table, solution, column_names(x))
    if model.rank < table.n:
        warnings.warn(model._rank_note(), RankWarning, stacklevel=2)
    return model


@np.errstate(all="ignore")  # 0/0 is NaN, which is right for a statistic with no value.
def _report(table: Table, solution: Solution, labels: list[str] | None) -> Fit:
    """Work out the statistics in working units, where no square overflows, then convert them."""
    basis, r, exponent = solution.basis, solution.residuals, solution.basis.units.exponent
    count = table.n - table.add_ones
    numbered = ["x"] if count == 1 else [f"x{j + 1}" for j in range(count)]
    names = ("intercept",) * table.add_ones + tuple(labels or numbered)
    rank, coef, identified = len(basis.columns), solution.coef[-1], np.ones(table.n, dtype=bool)
    if rank < table.n:
        K = relations(basis, solution.coef[:-1])
        coef = shortest_solution(basis, K, coef)
        identified[basis.targets[:-1]], identified[basis.columns] = False, ~K.any(axis=0)

    centred = table.constant is not None or _builds_a_constant(table, solution)
    df_model, df_residual = rank - centred, table.rows - rank
    explained = np.float64(_explained_squares(table, solution, centred) if df_model else 0.0)
    total, variance = explained + solution.length**2, solution.length**2 / np.float64(df_residual)
    stderr, tvalues = np.full((2, table.n), np.nan)
    stderr[basis.columns] = np.sqrt(variance) * basis.spread
    stderr[~identified] = np.nan
    tvalues[basis.columns] = np.where(solution.doubtful, np.nan, (coef / stderr)[basis.columns])
    return Fit(
        names=names,
        intercept=table.add_ones,
        centred=centred,
        coef=_convert(coef, exponent[-1] - exponent[:-1], names),
        stderr=np.ldexp(stderr, exponent[-1] - exponent[:-1]),
        tvalues=tvalues,
        identified=identified,
        residuals=np.ldexp(r, exponent[-1]) if exponent[-1] else r,
        fitted=solution.fitted,
        rank=rank,
        df_residual=df_residual,
        sigma=float(np.ldexp(np.sqrt(variance), exponent[-1])),
        r2=float(explained / total),
        r2_adjusted=float(1 - variance * (df_model + df_residual) / total),
        f_statistic=float(explained / df_model / variance),
        _basis=basis,
        _theta=solution.theta,
        _named=labels is not None,
    )


def _builds_a_constant(table: Table, solution: Solution) -> bool:
    """Whether the columns add up to the ones, as a full set of indicators does."""
    basis, r, units = solution.basis, solution.residuals, solution.basis.units
    if abs(r.sum()) >= 1e-6 * solution.length * np.sqrt(len(r)):  # If they do, r sums to zero.
        return False
    weights = np.zeros(table.width)
    for _ in range(5):  # Fit the ones, and refine that fit.
        sums, squares = np.zeros(table.width), 0.0
        for _, Z in table.working_blocks(units):
            miss = 1 - Z @ weights
            sums, squares = sums + miss @ Z, squares + float(miss @ miss)
        step = sums[basis.columns] @ basis.F
        weights[basis.columns] += basis.F @ step
        if not 1e-28 < squares / len(r) < step @ step / len(r) + 1e-3:
            break
    return bool(squares <= 1e-28 * len(r))


def _explained_squares(table: Table, solution: Solution, centred: bool) -> float:
    """The sum of squares of the fitted values, about their mean if `centred`."""
    triangle = solution.basis.triangle
    if solution.fast and table.add_ones:  # The first row of the triangle holds the mean.
        explained = triangle.both[1:-1, -1]
    else:
        y = table.y - triangle.units.shift[-1]
        explained = y * np.ldexp(1.0, -triangle.units.exponent[-1]) - solution.residuals
        explained -= explained.sum() / table.rows * centred
    return float(explained @ explained)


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
