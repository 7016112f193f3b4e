"""Least squares in NumPy alone, behind `fit`, descent and the textbook solvers' refusals.

A `Table` reads the data. `gram` or `qr` reduces it to a `Triangle`, which knows its rank.
"""

import numpy as np

from olsbook.engine.gram import correct, reduce_by_gram
from olsbook.engine.qr import reduce_by_qr
from olsbook.engine.table import Table
from olsbook.engine.triangle import Triangle
from olsbook.inputs import Matrix, Vector

MANY_ROWS = 2000
MOST_CONDITION = 1e4  # The Gram matrix squares it, which leaves eight digits.


def reduce(X: Matrix, y: Vector | None = None) -> Triangle:
    """The triangle of X, and of y if there is one, by the quickest route that is safe."""
    table = Table([X], y)
    triangle = reduce_by_gram(table, MOST_CONDITION) if len(X) >= MANY_ROWS else None
    if triangle is None or y is None:
        return triangle or reduce_by_qr(table)
    scratch = np.empty(len(y))  # Nothing reads the fitted values, so r may overwrite them.
    return correct(table, triangle, scratch, scratch)[0]
