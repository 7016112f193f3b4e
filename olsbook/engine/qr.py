"""The careful route to the triangle: exact changes of units, then QR."""

import numpy as np

from olsbook.engine.table import Table
from olsbook.engine.triangle import EPS, Triangle, invert_triangle


@np.errstate(over="ignore", invalid="ignore")  # The inverse of a singular triangle may overflow.
def reduce_by_qr(table: Table) -> Triangle:
    """Bring each column into [−1, 1], then stack each block under the triangle so far and factor.

    The difference of two numbers within a factor of two of each other is exact, and
    only such columns need a shift. Dividing by a power of two is exact too.
    """
    low, high = table.extremes
    shift = table.usable(np.where((high / 2 <= low) | (high <= low / 2), low, 0.0))
    size = np.maximum(np.maximum(high - shift, shift - low), EPS * np.abs(shift))
    exponent = np.maximum(np.frexp(size)[1], -1022)
    exponent[: table.add_ones] = 0
    units, n = table.units(shift, exponent), table.n
    if table.rows < n:
        _, whole = next(table.working_blocks(units, least=n))
        return Triangle(whole, None, units, table.rows, n)
    both = np.empty((0, table.width))
    for _, Z in table.working_blocks(units, least=max(16 * table.width, 2**16 // table.width)):
        both = np.asarray(np.linalg.qr(np.concatenate([both.T, Z.T], axis=1).T, mode="r"))
    return Triangle(both, invert_triangle(both[:n, :n]), units, table.rows, n)
