"""From what the user passes to the engine's table, with no copy of numeric data."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsbook.engine.table import Table
from olsbook.inputs import RULES, Matrix, as_finite, as_floats, as_numbers, column_names
from olsbook.inputs.entries import resolved
from olsbook.inputs.frames import as_frame, frame_parts, row_labels
from olsbook.inputs.shapes import require_paired, shape_matrix, shape_vector


def read_table(x: ArrayLike, y: ArrayLike, intercept: bool) -> Table:
    """The table [1, x, y]. NaN and inf stay, because the engine meets them at no extra cost."""
    held = [resolved(part, "x") for part in frame_parts(x) or []]
    parts = held or [shape_matrix(as_numbers(x, "x"), "x")]
    target = shape_vector(as_numbers(y, "y"), "y")
    require_paired(x, y, ("x", "y"))
    table = Table(parts, target, RULES["intercept"](intercept, "intercept"))
    if table.n == 0:
        raise ValueError(f"x has shape {np.shape(x)} and there is no intercept: nothing to fit.")
    return table


def _by_name(x: Any, names: list[str]) -> Any:
    """The columns of a frame that the fit used, in its order. A Series is a column or a row."""
    if (frame := as_frame(x)) is None:
        return x
    if len(frame.shape) == 1:
        labels, name = row_labels(x), column_names(x)
        if labels is not None and name != names and (names[1:] or names[0] in map(str, labels)):
            frame = as_frame(x.to_frame().T)
        elif name:
            frame = frame.to_frame()
        else:
            return x
    found = [str(label) for label in frame.columns]
    if missing := [name for name in names if name not in found]:
        raise ValueError(
            f"x lacks the columns {missing}, which the fit used; it has {found}. Columns are "
            "matched by name: rename them, or pass x.to_numpy() to match them by position."
        )
    return (frame if found == names else frame[:, [found.index(n) for n in names]]).to_native()


def read_rows(x: Any, names: tuple[str, ...], named: bool) -> Matrix:
    """New rows for a fit whose predictors are `names`. One row may be given flat."""
    x = _by_name(x, list(names)) if named else x
    given = as_floats(x, "x")
    rows = given.reshape(-1, 1) if len(names) == 1 and given.ndim < 2 else np.atleast_2d(given)
    if rows.shape[1:] != (len(names),):
        raise ValueError(
            f"x has shape {given.shape}; the fit needs shape (rows, {len(names)}). "
            "Give the same columns as to fit, which adds any column of ones itself."
        )
    if not np.isfinite(rows).all():
        as_finite(x if rows.shape[:1] == given.shape[:1] else rows, "x")
    return rows
