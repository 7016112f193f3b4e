"""The things that a panel can hold, described as data so that any renderer can draw them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from olsbook.inputs import Matrix, as_floats

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLORS = {
    "data": "#0072B2",  # observations
    "fit": "#D55E00",  # the current model, or whatever the controls move
    "residual": "#CC79A7",  # residuals and errors
    "best": "#009E73",  # the optimum, the exact answer or the truth
    "path": "#E69F00",  # iterates of a descent, and gradients
    "other": "#56B4E9",  # one more thing to compare
    "guide": "#8A8F98",  # contours and reference lines
    "ink": "#222832",  # annotations
}


@dataclass(frozen=True, eq=False)
class Mark:
    """Coordinates and how to draw them. Its options are keywords of every mark function."""

    kind: Literal["points", "line", "arrows", "area", "text"]
    xy: Matrix  # one point to a row; a row with NaN separates two pieces
    color: str  # a key of COLORS
    label: str = ""  # the legend entry, or for text the words themselves
    size: float = 2  # the width of a line or the diameter of a point, in pixels
    opacity: float = 1
    dash: bool = False
    shape: Literal["dot", "ring", "cross"] = "dot"
    at: Literal["center", "above", "below", "left", "right"] = "center"  # where text stands
    upto: int | None = None  # draw only this many rows
    drag: str | tuple[str, ...] = ()  # the controls that dragging this mark moves

    @property
    def movers(self) -> tuple[str, ...]:
        return (self.drag,) if isinstance(self.drag, str) else tuple(self.drag)

    def __post_init__(self) -> None:
        if self.color not in COLORS:
            raise ValueError(f"color is {self.color!r}; choose from {', '.join(COLORS)}.")
        if self.xy.ndim != 2 or self.xy.shape[1] not in (2, 3):
            raise ValueError(f"A mark takes x, y or x, y, z, but it was given {self.xy.shape}.")


def _columns(coordinates: tuple[ArrayLike, ...]) -> Matrix:
    arrays = np.broadcast_arrays(*(as_floats(c, "a coordinate") for c in coordinates))
    return np.column_stack([array.ravel() for array in arrays])


def _pieces(corners: Any) -> Matrix:
    """Shape (pieces, points, d) to rows, with NaN between the pieces."""
    gaps = np.full_like(corners[:, :1], np.nan)
    return np.concatenate([corners, gaps], axis=1).reshape(-1, corners.shape[2])[:-1]


def _pairs(start: ArrayLike, end: ArrayLike) -> Matrix:
    ends = np.broadcast_arrays(*np.atleast_2d(as_floats(start, "start"), as_floats(end, "end")))
    return _pieces(np.stack(ends, axis=1))


def points(*xyz: ArrayLike, color: str = "data", size: float = 6, **options: Any) -> Mark:
    """Dots at x, y or x, y, z."""
    return Mark("points", _columns(xyz), color, size=size, **options)


def line(*xyz: ArrayLike, color: str = "fit", **options: Any) -> Mark:
    """A line through x, y or x, y, z. If they are 2D arrays, each row is a line of its own."""
    shape, xy = np.broadcast_shapes(*map(np.shape, xyz)), _columns(xyz)
    xy = _pieces(xy.reshape(*shape, -1)) if len(shape) == 2 else xy
    return Mark("line", xy, color, **options)


def segments(
    start: ArrayLike, end: ArrayLike, color: str = "residual", size: float = 1.2, **options: Any
) -> Mark:
    """Straight pieces between two points, or between arrays with one point to a row."""
    return Mark("line", _pairs(start, end), color, size=size, **options)


def arrows(start: ArrayLike, end: ArrayLike, color: str = "path", **options: Any) -> Mark:
    """Arrows, given as for `segments`. A dragged one follows the pointer with its tip."""
    return Mark("arrows", _pairs(start, end), color, **options)


def area(corners: ArrayLike, color: str = "fit", opacity: float = 0.2, **options: Any) -> Mark:
    """A filled polygon with corners of shape (k, d), or several, of shape (count, k, d)."""
    xy = as_floats(corners, "corners")
    return Mark("area", _pieces(xy) if xy.ndim == 3 else xy, color, opacity=opacity, **options)


def text(words: str, *xyz: float, color: str = "ink", **options: Any) -> Mark:
    """Plain words at a point."""
    return Mark("text", _columns(xyz), color, words, **options)
