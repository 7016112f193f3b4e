"""The data as the solvers see it: the columns [1, x, y], read a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsbook.inputs import Matrix, Vector

Integers = NDArray[np.integer[Any]]

LARGE_CELLS = 250_000
FEW_COLUMNS = 7
LONG_ROW = 100
MANY_PARTS = 16


@dataclass(frozen=True)
class Units:
    """The solvers work on (column − shift) / 2**exponent, with one entry for each column."""

    shift: Vector
    exponent: Integers

    @cached_property
    def offset(self) -> Vector:
        """The shifts, in working units."""
        return np.ldexp(self.shift, -self.exponent)


class Table:
    """Views of the caller's arrays, side by side, in whatever layout and type they came."""

    def __init__(self, parts: list[NDArray[Any]], intercept: bool) -> None:
        self.parts, self.intercept = parts, intercept
        self.rows = len(parts[-1])
        self.width = intercept + sum(part.shape[1] for part in parts)
        self.large = self.rows * self.width >= LARGE_CELLS

    @property
    def block_rows(self) -> int:
        """Enough rows to keep BLAS busy, but few enough to stay in the cache and save memory."""
        cells = 2**18 if self.width <= FEW_COLUMNS else 2**16
        rows = min(max(cells // self.width, 2000), max(self.rows // 6, 256))
        return rows // 16 * 16 + 8  # Columns a power of two apart would collide in the cache.

    def blocks(self, shift: Vector, length: int) -> Iterator[tuple[slice, Matrix]]:
        """Runs of `length` shifted rows, as float64. Each block overwrites the one before."""
        # Contiguous columns are quickest to work on, unless long rows would have to be transposed.
        long_rows = self.parts[0].flags.c_contiguous and self.parts[0].shape[1] >= LONG_ROW
        buffer = np.empty((min(length, self.rows), self.width), order="C" if long_rows else "F")
        buffer[:, 0] = 1.0
        first = int(self.intercept)
        edges = accumulate((part.shape[1] for part in self.parts), initial=first)
        jobs = [
            (part.T, slice(*ends)) for part, ends in zip(self.parts, pairwise(edges), strict=True)
        ]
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
        """Blocks in working units, small enough that their slices too stay in the cache."""
        scale = np.ldexp(1.0, -units.exponent)
        for rows, block in self.blocks(units.shift, max(2**15 // (self.width + 4), least)):
            block *= scale
            yield rows, block

    def typical_row(self) -> Vector:
        """The medians of about 32 evenly spaced rows, and 0 for the column of ones."""
        sample = np.hstack([part[:: self.rows // 32 + 1] for part in self.parts], dtype=float)
        return np.append(np.zeros(int(self.intercept)), np.sort(sample, axis=0)[len(sample) // 2])

    def extremes(self) -> tuple[Vector, Vector]:
        """The least and the greatest entry of each column. A NaN shows in both."""
        low, high = np.inf, -np.inf
        for _, block in self.blocks(np.zeros(self.width), self.block_rows):
            low, high = np.minimum(low, block.min(axis=0)), np.maximum(high, block.max(axis=0))
        return np.asarray(low), np.asarray(high)
