"""Data frames and series of any library, read through narwhals, which loads only for them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE_FRAME = 250_000


def as_frame(value: Any) -> Any:
    """`value` as a narwhals DataFrame or Series, or None if it is neither."""
    if not any(hasattr(value, method) for method in ("to_numpy", "to_pandas")):
        return None
    import narwhals

    frame = narwhals.from_native(value, eager_only=True, allow_series=True, pass_through=True)
    return frame if isinstance(frame, narwhals.DataFrame | narwhals.Series) else None


def wrapped(value: Any) -> Any:
    """`value`, as narwhals' own if it is a frame or series, which is then quick to ask about."""
    return value if (frame := as_frame(value)) is None else frame


def column_names(value: Any) -> list[str] | None:
    """The labels of a data frame's columns, or a series' name."""
    if (frame := as_frame(value)) is None:
        return None
    if len(frame.shape) == 2:
        return [str(name) for name in frame.columns]
    return None if frame.name in (None, "") else [str(frame.name)]


def row_labels(value: Any) -> Any:
    """The index of a pandas object, or None."""
    if (frame := as_frame(value)) is None:
        return None
    import narwhals

    return narwhals.maybe_get_index(frame)


def disguised_column(frame: Any) -> tuple[int, Any] | None:
    """The place and first entry of a column of categories or times, which can pass for numbers."""
    natives = set(getattr(frame.to_native(), "dtypes", [None])) if frame.shape[1:] else [None]
    if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in natives):
        return None  # Translating the types of hundreds of columns takes longer than fitting them.
    for j, kind in enumerate(frame.schema.dtypes() if frame.shape[1:] else [frame.dtype]):
        if len(frame) and (kind.is_temporal() or type(kind).__name__ in ("Categorical", "Enum")):
            return j, kind
    return None


def frame_arrays(frame: Any) -> list[NDArray[Any]]:
    """The entries: whole, or by columns if their types differ, as pandas would box each entry."""
    if len(frame.shape) == 2 and len(set(getattr(frame.to_native(), "dtypes", []))) > 1:
        return [column.to_numpy() for column in frame.iter_columns()]
    return [np.asarray(frame.to_numpy())]


def frame_parts(value: Any) -> list[NDArray[Any]] | None:
    """A large numeric frame as the arrays that hold it, one or one a column, with no copy."""
    frame = as_frame(value)
    if frame is None or len(frame.shape) == 1 or math.prod(frame.shape) < LARGE_FRAME:
        return None
    native, names = frame.to_native(), frame.columns
    if np.may_share_memory(native[:2], native[names[0]]):
        parts = [np.asarray(native)]
    else:
        parts = [np.asarray(native[name])[:, None] for name in names]
    numeric = all(part.dtype.kind in "biuf" for part in parts)
    return parts if numeric and not disguised_column(frame) else None
