"""From what the user passes to the solvers' table, with no copy of numeric data."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsbook import inputs
from olsbook.inputs import Matrix, shapes
from olsbook.regression.table import LARGE_CELLS, Table


def _parts(x: Any) -> list[NDArray[Any]]:
    """x as matrices that stand side by side: one, unless pandas holds the columns apart."""
    if hasattr(x, "iloc") and x.ndim == 2 and x.size >= LARGE_CELLS:
        one_array = np.may_share_memory(x.iloc[:2].to_numpy(), x.iloc[:, 0].to_numpy())
        if not one_array and all(dtype.kind in "biuf" for dtype in x.dtypes):
            return [inputs.as_numbers(column, "x")[:, None] for _, column in x.items()]
    return [shapes.shape_matrix(inputs.as_numbers(x, "x"), "x")]


def read_table(x: ArrayLike, y: ArrayLike, intercept: bool) -> tuple[Table, tuple[str, ...]]:
    """The table [1, x, y] and the coefficients' names. NaN and inf are left for the solvers."""
    if not isinstance(intercept, bool | np.bool_):
        raise ValueError(f"intercept must be True or False, not {intercept!r}.")
    parts, target = _parts(x), shapes.shape_vector(inputs.as_numbers(y, "y"), "y")
    inputs.require_paired(x, y, ("x", "y"))
    table = Table([*parts, target[:, None]], bool(intercept))
    if table.width == 1:
        raise ValueError(f"x has shape {np.shape(x)} and there is no intercept: nothing to fit.")
    count = table.width - 1 - table.intercept
    names = inputs.column_names(x) or (["x"] if count == 1 else [f"x{j + 1}" for j in range(count)])
    return table, ("intercept",) * table.intercept + tuple(names)


def _match_columns(x: Any, names: tuple[str, ...]) -> Any:
    """The columns of a DataFrame that the fit used, in the fit's order."""
    found = [str(label) for label in x.columns]
    if found == list(names):
        return x
    if missing := [name for name in names if name not in found]:
        raise ValueError(
            f"x lacks the columns {missing}, which the fit used; it has {found}. Columns are "
            "matched by name: rename them, or pass x.to_numpy() to match them by position."
        )
    if repeated := [name for name in names if max(found.count(name), names.count(name)) > 1]:
        raise ValueError(
            f"More than one column is named {repeated[0]!r}, so they cannot be matched by name. "
            "Pass exactly the columns of the fit, in the same order."
        )
    return x.iloc[:, [found.index(name) for name in names]]


def read_rows(x: Any, names: tuple[str, ...], named: bool) -> Matrix:
    """New rows for a fit whose predictors are `names`. One row may be given flat."""
    if named and hasattr(x, "iloc"):
        if x.ndim == 1 and (len(names) > 1 or x.index.astype(str).tolist() == list(names)):
            x = x.to_frame().T
        elif x.ndim == 1 and x.name is not None:
            x = x.to_frame()
        if x.ndim == 2:
            x = _match_columns(x, names)
    given = inputs.as_floats(x, "x")
    rows = given.reshape(-1, 1) if len(names) == 1 and given.ndim < 2 else np.atleast_2d(given)
    if rows.shape[1:] != (len(names),):
        raise ValueError(
            f"x has shape {given.shape}; the fit needs shape (rows, {len(names)}). "
            "Give the same columns as to fit, which adds any column of ones itself."
        )
    inputs.as_finite(x if rows.shape[:1] == given.shape[:1] else rows, "x")
    return rows
