"""Matrices and vectors whose shapes agree."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsbook.inputs.entries import Array, as_finite
from olsbook.inputs.frames import row_labels

Matrix = Array
Vector = Array
WRONG_SHAPE = "{} has shape {}; it must be (m,) or {} with at least one row."


def shape_matrix(array: Array, name: str) -> Matrix:
    """Shape (m, n) with at least one row. Shape (m,) counts as one column."""
    if array.ndim not in (1, 2) or len(array) == 0:
        raise ValueError(WRONG_SHAPE.format(name, array.shape, "(m, n)"))
    return array[:, None] if array.ndim == 1 else array


def shape_vector(array: Array, name: str) -> Vector:
    """Shape (m,) with at least one entry. Shape (m, 1) is flattened, so it cannot broadcast."""
    if array.shape[1:] not in ((), (1,)) or array.ndim == 0 or len(array) == 0:
        raise ValueError(WRONG_SHAPE.format(name, array.shape, "(m, 1)"))
    return array.reshape(-1)


def as_matrix(value: ArrayLike, name: str = "X") -> Matrix:
    """A finite float64 matrix."""
    return shape_matrix(as_finite(value, name), name)


def as_vector(value: ArrayLike, name: str = "y") -> Vector:
    """A finite float64 vector."""
    return shape_vector(as_finite(value, name), name)


def as_point(value: ArrayLike, name: str) -> Vector:
    """A finite float64 vector, or one number."""
    array = as_finite(value, name)
    return shape_vector(array, name) if array.ndim else array


def as_triangle(value: ArrayLike, name: str) -> Matrix:
    """An upper triangle that has an inverse."""
    R = as_matrix(value, name)
    if len(R) != R.shape[1] or np.tril(R, -1).any() or not R.diagonal().all():
        raise ValueError(f"{name} must be square, with zeros below its diagonal and none on it.")
    return R


def as_moderate(shaped: Callable[[Any, str], Array]) -> Callable[[Any, str], Array]:
    """The rule `shaped`, for an array whose sixth power neither overflows nor underflows."""

    def rule(value: ArrayLike, name: str) -> Array:
        array = shaped(value, name)
        if (size := max(array.max(initial=0), -array.min(initial=0))) and not 1e-40 < size < 1e40:
            raise ValueError(f"{name} has a size of {size:.0e}. Rescale it to within 1e±40.")
        return array

    return rule


def require_paired(X: Any, y: Any, names: tuple[str, str]) -> None:
    """Row i of X must belong to row i of y: equal lengths and, in pandas, equal indexes."""
    first, second = names
    if len(X) != len(y):
        raise ValueError(
            f"{first} has shape {np.shape(X)} and {second} has shape {np.shape(y)}; "
            "they must have the same number of rows."
        )
    theirs = row_labels(y)
    if theirs is not None and (ours := row_labels(X)) is not None and not ours.equals(theirs):
        raise ValueError(
            f"The indexes of {first} and {second} differ, or are in another order, so their rows "
            f"may not belong together. Take both from one DataFrame, or use "
            f"{second}.loc[{first}.index]."
        )
