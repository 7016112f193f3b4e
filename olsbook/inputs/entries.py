"""From whatever holds the data to real numbers, or to the place and remedy of a bad entry."""

import re
from collections.abc import Iterable, Sequence
from numbers import Complex, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsbook.inputs.frames import as_frame, column_names, disguised_column, frame_arrays, row_labels

Array = NDArray[np.float64]

DROP = (
    "Every entry must be a finite number: drop that row from all of the data "
    "(df.dropna() drops missing values), or fill the entry in"
)
CATEGORY = "Encode a column of categories with pd.get_dummies(df, drop_first=True)"
DATE = "a date or time. Convert it to a number, such as (t - t.min()).dt.days"


def _refusal(name: str, source: Any, index: Sequence[int], what: str) -> ValueError:
    """Say where an entry is, with the labels of `source` if it has any, and what is wrong."""
    if len(index):
        row, column = str(index[0]), index[1] if len(index) > 1 else 0
        labels, names = row_labels(source), column_names(source)
        if labels is not None and str(labels[index[0]]) != row:
            row += f" (index label {labels[index[0]]})"
        name += f" at row {row}, column {repr(names[column]) if names else column}"
    return ValueError(f"{name} is {what}.")


def _spells_a_number(entry: Any) -> bool:
    try:
        float(entry)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _fault(entry: Any) -> str | None:
    """What is wrong with one entry, and the remedy. None if it is a real number."""
    if entry is None or type(entry).__name__ in ("NAType", "NaTType"):
        return f"missing. {DROP}"
    if isinstance(entry, str | bytes):
        text = f"{str(entry)[:80]!r}, which is text."
        if _spells_a_number(entry):
            return f"{text} Convert digits with pd.to_numeric(column) or np.array(values, float)"
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", str(entry)):
            whole = str(entry).replace(",", "")
            return f"{text} If it means {whole}, pass thousands=',' to pd.read_csv"
        if re.fullmatch(r"-?\d*,\d+", str(entry)):
            return f"{text} For a decimal comma, pass decimal=',' to pd.read_csv"
        return (
            f"{text} If it marks a missing value, pass na_values={str(entry)[:80]!r} to "
            f"pd.read_csv and drop those rows. Take any units off a number. {CATEGORY}"
        )
    if any(word in type(entry).__name__.lower() for word in ("date", "time", "period")):
        return f"{entry}, which is {DATE}"
    if isinstance(entry, Complex) and not isinstance(entry, Real):
        return f"{entry}, which is complex. Use its real and imaginary parts as separate columns"
    if not _spells_a_number(entry):
        return f"{str(entry)[:80]}, which is not one real number that float64 can hold"
    return None


def resolved(array: NDArray[Any], name: str) -> NDArray[Any]:
    """The array, unless it has whole numbers that float64 would blur, such as close nanoseconds."""
    if array.dtype.kind in "iu" and array.ndim and (abs(array[:1]) > 2**53).any():
        size, spread = abs(array[0]), np.ptp(array, axis=0)
        if np.any((size > 2**53) & (spread > 0) & (spread < 1e-9 * size)):
            raise ValueError(
                f"{name} holds whole numbers near {size.max():.1e} that differ only in their last "
                "digits, which float64 would round. Subtract the smallest from that column."
            )
    return array


def _unwrap(value: Any, name: str) -> NDArray[Any]:
    """`value` as an array, unless that would pass off something else as plain numbers."""
    for method, kind in (("toarray", "a sparse matrix"), ("collect", "a lazy frame")):
        if hasattr(type(value), method):
            raise ValueError(f"{name} is {kind}. Pass {name}.{method}().")
    if hasattr(value, "categories") and len(value):
        raise _refusal(name, None, (0,), f"a category. {CATEGORY}")
    if (frame := as_frame(value)) is not None:
        if found := disguised_column(frame):
            what = DATE if found[1].is_temporal() else f"a category. {CATEGORY}"
            raise _refusal(name, value, (0, found[0]), what)
        parts = [resolved(part, name) for part in frame_arrays(frame)]
        return np.column_stack(parts) if parts[1:] else parts[0]
    if isinstance(value, list | tuple) and value and isinstance(value[0], np.ma.MaskedArray):
        value = np.ma.stack(value)
    if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        raise _refusal(name, None, np.argwhere(value.mask)[0].tolist(), f"masked. {DROP}")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length. {error}") from None
    return resolved(array, name)


def as_numbers(value: ArrayLike, name: str) -> NDArray[Any]:
    """`value` as real numbers, left in their own type so that large data is not copied."""
    array = _unwrap(value, name)
    if array.dtype.kind in "biuf":
        return array
    if array.ndim == 0 and array.dtype == object and isinstance(array.item(), Iterable):
        kind = type(value).__name__
        raise ValueError(f"{name} is a {kind}. Pass a list, an array, a Series or a DataFrame.")
    first = None
    for index, entry in np.ndenumerate(array):
        if fault := _fault(entry):
            # One "?" turns a whole column of a file into text, and "3.5" is not the entry to blame.
            if not (isinstance(entry, str) and _spells_a_number(entry)):
                raise _refusal(name, value, index, fault)
            first = first or _refusal(name, value, index, fault)
    if first:
        raise first
    return array.astype(float)


def as_floats(value: ArrayLike, name: str) -> Array:
    """`value` as float64, of any shape. NaN and inf pass."""
    return as_numbers(value, name).astype(np.float64, copy=False)


def as_finite(value: ArrayLike, name: str) -> Array:
    """`value` as finite float64, of any shape."""
    array = as_floats(value, name)
    if array.flags.forc and np.isfinite(np.vdot(flat := array.ravel("K"), flat)):
        return array  # The quickest test, but a sum of squares can overflow.
    if not (finite := np.isfinite(array)).all():
        index = tuple(np.argwhere(~finite)[0].tolist())
        what = "missing (NaN)" if np.isnan(array[index]) else array[index]
        raise _refusal(name, value, index, f"{what}. {DROP}")
    return array
