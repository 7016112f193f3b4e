"""The data as the engine sees it: the columns [1, x, y], read a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsbook.inputs import Matrix, Vector

Integers = NDArray[np.integer[Any]]

FEW_COLUMNS, LONG_ROW, MANY_PARTS = 7, 100, 16  # where other ways of copying become quicker


@dataclass(frozen=True)
class Units:
    """The engine works on (column − shift) / 2**exponent, with one entry for each column.

    The column `constant`, whose working entries are all `level`, makes up for the shifts.
    """

    shift: Vector
    exponent: Integers
    constant: int
    level: float

    @cached_property
    def offset(self) -> Vector:
        """The shifts, in working units."""
        return np.ldexp(self.shift, -self.exponent)

    def unshift(self, thetas: Matrix, columns: Integers, targets: Vector | float = 0.0) -> Matrix:
        """Rows of coefficients for the unshifted `columns`, given the offsets of their targets."""
        change = (targets - thetas @ self.offset[columns]) / self.level
        return np.asarray(thetas + change[..., None] * (columns == self.constant))


class Table:
    """Views of the caller's arrays, side by side, in whatever layout and type they came."""

    def __init__(self, x: list[NDArray[Any]], y: Vector | None, add_ones: bool = False) -> None:
        self.x, self.add_ones = x, add_ones
        self.parts = x if y is None else [*x, y[:, None]]
        self.rows, self.n = len(x[0]), add_ones + sum(part.shape[1] for part in x)
        self.width = self.n + (y is not None)

    @property
    def y(self) -> Vector:
        return self.parts[-1][:, -1]

    @property
    def plain(self) -> bool:
        """Whether BLAS can read x where it lies."""
        ready = (part.dtype == float and 8 in part.strides for part in self.x)
        return len(self.x) < MANY_PARTS and all(ready)

    def take(self, rows: Any) -> Matrix:
        """A copy of some of the rows."""
        parts = [part[rows] for part in self.parts]
        return np.hstack([np.ones((len(parts[0]), int(self.add_ones))), *parts], dtype=float)

    @cached_property
    def constant(self) -> tuple[int, float] | None:
        """The place and value of the first column of X that is constant but not zero."""
        if self.add_ones:
            return 0, 1.0
        start = 0
        for part in self.x:
            for j in np.flatnonzero((part[0] == part[-1]) & (part[0] != 0)).tolist():
                if (part[:64, j] == part[0, j]).all() and (part[:, j] == part[0, j]).all():
                    return start + j, float(part[0, j])
            start += part.shape[1]
        return None

    def usable(self, shift: Vector) -> Vector:
        """The shifts that a constant column can make up for, which are not its own."""
        if self.constant is None:
            return np.zeros(self.width)
        return np.where(np.arange(self.width) == self.constant[0], 0.0, shift)

    def units(self, shift: Vector, exponent: Integers) -> Units:
        """The working units with these usable shifts."""
        j, value = (shift.any() and self.constant) or (0, 1.0)
        return Units(shift, exponent, j, float(np.ldexp(value, -exponent[j] * shift.any())))

    def blocks(self, shift: Vector, length: int | None = None) -> Iterator[tuple[slice, Matrix]]:
        """Runs of shifted rows, as float64. Each block overwrites the one before."""
        if length is None:  # Enough to keep BLAS busy, but few enough to stay in the cache.
            cells = 2**18 if self.width <= FEW_COLUMNS else 2**16
            length = min(max(cells // self.width, 2000), max(self.rows // 6, 256))
            length = length // 16 * 16 + 8  # Columns a power of two apart would collide there.
        # Contiguous columns are quickest to work on, unless long rows would have to be transposed.
        long_rows = self.x[0].flags.c_contiguous and self.x[0].shape[1] >= LONG_ROW
        buffer = np.empty((min(length, self.rows), self.width), order="C" if long_rows else "F")
        buffer[:, 0] = 1.0
        first = int(self.add_ones)
        edges = pairwise(accumulate((part.shape[1] for part in self.parts), initial=first))
        jobs = [(part.T, slice(*ends)) for part, ends in zip(self.parts, edges, strict=True)]
        for start in range(0, self.rows, length):
            rows, block = slice(start, start + length), buffer[: self.rows - start]
            if len(jobs) > MANY_PARTS:  # One call for them all is quicker than one for each.
                np.concatenate([part[:, rows] for part, _ in jobs], out=block.T[first:])
                if shift.any():
                    block -= shift
            else:
                for part, place in jobs:
                    np.subtract(part[:, rows], shift[place, None], out=block.T[place])
            yield rows, block

    def working_blocks(self, units: Units, least: int = 256) -> Iterator[tuple[slice, Matrix]]:
        """Blocks in working units, small enough that a few copies too stay in the cache."""
        scale = np.ldexp(1.0, -units.exponent[: self.width])
        length = max(2**15 // (self.width + 4), least)
        for rows, block in self.blocks(units.shift[: self.width], length):
            block *= scale
            yield rows, block

    @cached_property
    def extremes(self) -> tuple[Vector, Vector]:
        """The least and the greatest entry of each column. A NaN shows in both."""
        low, high = np.inf, -np.inf
        for _, block in self.blocks(np.zeros(self.width)):
            low, high = np.minimum(low, block.min(axis=0)), np.maximum(high, block.max(axis=0))
        return np.asarray(low), np.asarray(high)
