"""Input checks, written once and kept out of the lines that teach.

What passes may share memory with the caller's array, so nothing writes to it.
"""

from collections.abc import Iterable, Sequence
from numbers import Complex, Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Matrix = Array
Vector = Array


def is_pandas(value: object) -> bool:
    """Whether `value` is a Series or a DataFrame, decided without importing pandas."""
    return hasattr(value, "iloc")


def column_names(value: Any) -> list[str] | None:
    """The labels of a DataFrame's columns, or a Series' name."""
    if not is_pandas(value):
        return None
    if value.ndim == 2:
        return [str(name) for name in value.columns]
    return None if value.name is None else [str(value.name)]


def _place(name: str, source: Any, index: Sequence[int]) -> str:
    """Say where an entry is, with pandas' labels if there are any."""
    if not index:
        return name
    row = str(index[0])
    if is_pandas(source) and (label := str(source.index[index[0]])) != row:
        row += f" (index label {label})"
    names, column = column_names(source), index[1] if len(index) > 1 else 0
    return f"{name} at row {row}, column {repr(names[column]) if names else column}"


def _refuse_missing(place: str, what: object) -> NoReturn:
    raise ValueError(
        f"{place} is {what}. Every entry must be a finite number: drop that row from all "
        "of the data (df.dropna() drops missing values), or fill the entry in."
    )


def _refuse_category(place: str, sample: object) -> NoReturn:
    raise ValueError(
        f"{place} is {str(sample)!r}, which is a category. "
        "Encode the column with pd.get_dummies(df, drop_first=True)."
    )


def _entry_as_float(entry: Any) -> float | str:
    """The value of one entry of an object array, or else the remedy for it."""
    if isinstance(entry, str | bytes):
        return (
            "text. Mark missing values and decimal commas when you read the file (na_values='?' "
            "or decimal=',' in pd.read_csv), convert digits with pd.to_numeric, or encode "
            "categories with pd.get_dummies(df, drop_first=True)"
        )
    if any(word in type(entry).__name__.lower() for word in ("date", "time", "period")):
        return "a date or time. Convert it to a number, such as (t - t.min()).dt.days"
    if isinstance(entry, Complex) and not isinstance(entry, Real):
        return "complex. Use the real and imaginary parts as separate real columns"
    if entry is None or type(entry).__name__ in ("NAType", "NaTType"):
        return np.nan
    try:
        return float(entry)
    except (TypeError, ValueError, OverflowError):
        return "not a real number that float64 can hold. Give one number in each entry"


def _convert_entries(entries: NDArray[Any], name: str, source: Any) -> Array:
    """Convert entry by entry, and stop at the most telling one that is not a number."""
    result = np.empty(entries.shape)
    first_problem = None
    for index, entry in np.ndenumerate(entries):
        value = _entry_as_float(entry)
        if not isinstance(value, str):
            result[index] = value
            continue
        shown = repr(str(entry)) if isinstance(entry, str) else str(entry)
        problem = ValueError(f"{_place(name, source, index)} is {shown[:80]}, which is {value}.")
        # One "?" turns a whole column of a file into text, and "3.5" is not the entry to blame.
        if not (isinstance(entry, str) and _spells_a_number(entry)):
            raise problem
        first_problem = first_problem or problem
    if first_problem:
        raise first_problem
    return result


def _spells_a_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _from_pandas(value: Any, name: str) -> NDArray[Any]:
    dtypes = value.dtypes.tolist() if value.ndim == 2 else [value.dtype]
    if all(dtype.kind in "biuf" for dtype in dtypes):
        if len(set(dtypes)) == 1 and isinstance(dtypes[0], np.dtype):
            return np.asarray(value.to_numpy())
        if value.ndim == 1 and not value.hasnans:
            return np.asarray(value.array, dtype=getattr(dtypes[0], "numpy_dtype", np.float64))
        return np.asarray(value.to_numpy(dtype=np.float64, na_value=np.nan))
    for column, dtype in enumerate(dtypes):
        if dtype.name == "category" and len(value):
            sample = value.iloc[0, column] if value.ndim == 2 else value.iloc[0]
            _refuse_category(_place(name, value, (0, column)), sample)
    return _convert_entries(value.to_numpy(dtype=object), name, value)


def _refuse_disguises(value: Any, name: str) -> None:
    """Stop what `np.asarray` would pass off as plain numbers: masked entries and categories."""
    if hasattr(value, "categories") and len(value):
        _refuse_category(_place(name, value, (0,)), value[0])
    if isinstance(value, list | tuple) and value and isinstance(value[0], np.ma.MaskedArray):
        value = np.ma.stack(value)
    if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        _refuse_missing(_place(name, value, tuple(np.argwhere(value.mask)[0])), "masked")


def as_numbers(value: ArrayLike, name: str) -> NDArray[Any]:
    """`value` as real numbers, left in their own type so that large data is not copied."""
    if is_pandas(value):
        return _from_pandas(value, name)
    _refuse_disguises(value, name)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length. {error}") from None
    if array.ndim == 0 and isinstance(array.item(), Iterable) and array.dtype == object:
        raise ValueError(
            f"{name} is a {type(value).__name__}. Pass a list, an array, a Series or a DataFrame."
        )
    if array.dtype.kind in "biuf":
        return array
    return _convert_entries(array, name, value)


def as_floats(value: ArrayLike, name: str) -> Array:
    """`value` as float64, of any shape. NaN and inf pass; `require_finite` stops them."""
    return as_numbers(value, name).astype(np.float64, copy=False)


def require_finite(array: Array, name: str, source: object = None) -> None:
    """Name the first NaN or inf, with the labels of `source`, from which `array` was made."""
    finite = np.isfinite(array)
    if not finite.all():
        index = tuple(np.argwhere(~finite)[0])
        what = "missing (NaN)" if np.isnan(array[index]) else array[index]
        _refuse_missing(_place(name, source, index), what)


def as_finite(value: ArrayLike, name: str) -> Array:
    """`value` as finite float64, of any shape."""
    array = as_floats(value, name)
    require_finite(array, name, value)
    return array


def shape_matrix(array: Array, name: str) -> Matrix:
    """Shape (m, n) with at least one row. Shape (m,) counts as one column."""
    if array.ndim not in (1, 2) or len(array) == 0:
        raise ValueError(
            f"{name} has shape {array.shape}; it must be (m,) or (m, n) with at least one row."
        )
    return array[:, None] if array.ndim == 1 else array


def shape_vector(array: Array, name: str) -> Vector:
    """Shape (m,) with at least one entry. Shape (m, 1) is flattened, so it cannot broadcast."""
    if array.shape[1:] not in ((), (1,)) or array.ndim == 0 or len(array) == 0:
        raise ValueError(
            f"{name} has shape {array.shape}; it must be (m,) or (m, 1) with at least one row."
        )
    return array.reshape(-1)


def as_matrix(value: ArrayLike, name: str = "X") -> Matrix:
    """A finite float64 matrix."""
    return shape_matrix(as_finite(value, name), name)


def as_vector(value: ArrayLike, name: str = "y") -> Vector:
    """A finite float64 vector."""
    return shape_vector(as_finite(value, name), name)


def require_paired(X: Any, y: Any, names: tuple[str, str] = ("X", "y")) -> None:
    """Row i of X must belong to row i of y: equal lengths and, in pandas, equal indexes."""
    first, second = names
    if len(X) != len(y):
        raise ValueError(
            f"{first} has shape {np.shape(X)} and {second} has shape {np.shape(y)}; "
            "they must have the same number of rows."
        )
    if is_pandas(X) and is_pandas(y) and not X.index.equals(y.index):
        raise ValueError(
            f"The indexes of {first} and {second} differ, or are in another order, so their rows "
            f"may not belong together. Take both from one DataFrame, or use "
            f"{second}.loc[{first}.index]."
        )


def as_problem(X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector]:
    """The matrix and the observations of a least squares problem."""
    matrix, vector = as_matrix(X), as_vector(y)
    require_paired(X, y)
    if matrix.shape[1] == 0:
        raise ValueError(f"X has shape {matrix.shape}; it must have at least one column.")
    return matrix, vector


def as_coefficients(theta: ArrayLike, X: Matrix, name: str = "theta") -> Vector:
    """One coefficient for each column of X."""
    vector = as_vector(theta, name)
    if len(vector) != X.shape[1]:
        hint = " Did you leave out design_matrix(x)?" if len(vector) == X.shape[1] + 1 else ""
        raise ValueError(
            f"{name} has shape {np.shape(theta)} and X has shape {X.shape}; "
            f"there must be one coefficient for each column.{hint}"
        )
    return vector


def as_positive(value: object, name: str) -> float:
    """A finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number above zero, not {value!r}.")
    return float(value)


def as_count(value: object, name: str, least: int = 0) -> int:
    """A whole number, `least` or more."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)
