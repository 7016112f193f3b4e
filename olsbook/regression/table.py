"""The data as the solvers see it: the columns [1, x, y], read a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsbook.inputs import Matrix, Vector
from olsbook.regression.doubled import MOST_TERMS

Integers = NDArray[np.integer[Any]]

LARGE_CELLS = 250_000
BLOCK_CELLS = 2**16  # Half a megabyte, which stays in the processor's cache.
LEAST_BLOCK_ROWS = 512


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

    def blocks(
        self, shift: Vector, exponent: Integers | None = None
    ) -> Iterator[tuple[slice, Matrix]]:
        """Runs of rows in working units, as float64. Each block overwrites the one before."""
        length = min(max(BLOCK_CELLS // self.width, LEAST_BLOCK_ROWS), MOST_TERMS)
        buffer = np.ones((min(length, self.rows), self.width), order="F")
        for start in range(0, self.rows, length):
            rows = slice(start, start + length)
            block, first = buffer[: self.rows - start], int(self.intercept)
            for part in self.parts:
                columns = slice(first, first := first + part.shape[1])
                np.subtract(part[rows].T, shift[columns, None], out=block.T[columns])
            if exponent is not None:
                block *= np.ldexp(1.0, -exponent)
            yield rows, block

    def typical_row(self) -> Vector:
        """The medians of about 32 evenly spaced rows, and 0 for the column of ones."""
        sample = np.hstack([part[:: self.rows // 32 + 1] for part in self.parts], dtype=float)
        return np.append(np.zeros(int(self.intercept)), np.sort(sample, axis=0)[len(sample) // 2])

    def extremes(self) -> tuple[Vector, Vector]:
        """The least and the greatest entry of each column. A NaN shows in both."""
        low, high = np.inf, -np.inf
        for _, block in self.blocks(np.zeros(self.width)):
            low, high = np.minimum(low, block.min(axis=0)), np.maximum(high, block.max(axis=0))
        return np.asarray(low), np.asarray(high)
