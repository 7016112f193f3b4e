"""The things that a panel can hold, described as data so that any renderer can draw them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from olsbook.figures.style import COLORS
from olsbook.inputs import Matrix, as_floats

Kind = Literal["points", "line", "arrows", "area", "text"]


@dataclass(frozen=True, eq=False)
class Mark:
    """Coordinates and how to draw them. Its options are keywords of every mark function.

    Examples
    --------
    >>> line([0, 1], [0, 2], color="best", dash=True, label="optimum").dash
    True
    """

    kind: Kind
    xy: Matrix
    """One point to a row, in 2D or 3D. A row with NaN separates two pieces."""
    color: str
    """The name of a quantity: data, fit, residual, best, path, other, guide or ink."""
    label: str = ""
    """The legend entry, or for text the words themselves."""
    size: float = 2
    """The width of a line or the diameter of a point, in pixels."""
    opacity: float = 1
    dash: bool = False
    shape: Literal["dot", "ring", "cross"] = "dot"
    at: Literal["center", "above", "below", "left", "right"] = "center"
    """Where text stands, relative to its point."""
    upto: int | None = None
    """Draw only this many rows. The site then stores a path once for all of a scrubber's steps."""
    drag: str | tuple[str, ...] = ()
    """The control or controls that move this mark. The reader can then drag the mark itself."""

    @property
    def movers(self) -> tuple[str, ...]:
        """The names in `drag`."""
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
    """Dots.

    Parameters
    ----------
    *xyz
        x, y or x, y, z, each a number or an array.
    color, size, **options
        See `Mark`.

    Returns
    -------
    Mark

    Examples
    --------
    >>> points([1, 2], 5).xy.tolist()
    [[1.0, 5.0], [2.0, 5.0]]
    """
    return Mark("points", _columns(xyz), color, size=size, **options)


def line(*xyz: ArrayLike, color: str = "fit", **options: Any) -> Mark:
    """A line through points.

    Parameters
    ----------
    *xyz
        x, y or x, y, z. If they are 2D arrays, each row is a line of its own.
    color, **options
        See `Mark`.

    Returns
    -------
    Mark

    Examples
    --------
    >>> line([0, 1], [0, 2], dash=True).xy.shape
    (2, 2)
    """
    shape = np.broadcast_shapes(*map(np.shape, xyz))
    xy = _columns(xyz)
    return Mark(
        "line", _pieces(xy.reshape(*shape, -1)) if len(shape) == 2 else xy, color, **options
    )


def segments(
    start: ArrayLike, end: ArrayLike, color: str = "residual", size: float = 1.2, **options: Any
) -> Mark:
    """Straight pieces.

    Parameters
    ----------
    start, end
        Each a point, or an array with one point to a row.
    color, size, **options
        See `Mark`.

    Returns
    -------
    Mark

    Examples
    --------
    >>> segments([0, 0], [1, 2]).color
    'residual'
    """
    return Mark("line", _pairs(start, end), color, size=size, **options)


def arrows(start: ArrayLike, end: ArrayLike, color: str = "path", **options: Any) -> Mark:
    """Arrows. A dragged one follows the pointer with its tip.

    Parameters
    ----------
    start, end
        Each a point, or an array with one point to a row.
    color, **options
        See `Mark`.

    Returns
    -------
    Mark

    Examples
    --------
    >>> arrows([0, 0], [1, 2], drag="angle").kind
    'arrows'
    """
    return Mark("arrows", _pairs(start, end), color, **options)


def area(corners: ArrayLike, color: str = "fit", opacity: float = 0.2, **options: Any) -> Mark:
    """A filled polygon.

    Parameters
    ----------
    corners
        Of shape (k, d), or (count, k, d) for several polygons.
    color, opacity, **options
        See `Mark`.

    Returns
    -------
    Mark

    Examples
    --------
    >>> area([[0, 0], [1, 0], [0, 1]]).xy.shape
    (3, 2)
    """
    array = as_floats(corners, "corners")
    xy = _pieces(array) if array.ndim == 3 else array
    return Mark("area", xy, color, opacity=opacity, **options)


def text(words: str, *xyz: float, color: str = "ink", **options: Any) -> Mark:
    """Plain words at a point.

    Parameters
    ----------
    words
        Write mathematics in Unicode, as in θ₀ or XᵀX.
    *xyz
        The point.
    color, **options
        See `Mark`.

    Returns
    -------
    Mark

    Examples
    --------
    >>> text("θ₀", 1, 2, at="above").label
    'θ₀'
    """
    return Mark("text", _columns(xyz), color, words, **options)
