"""Input checks, written once and kept out of the lines that teach.

A public function wears `@checked`, and the `as_` functions are the rules that it applies. What
passes may share memory with the caller's array, so nothing writes to it.
"""

from olsbook.inputs.arguments import RULES, checked, count, must_be
from olsbook.inputs.entries import Array, as_finite, as_floats, as_numbers
from olsbook.inputs.frames import column_names
from olsbook.inputs.shapes import Matrix, Vector, as_matrix, as_vector, require_paired

__all__ = [
    "Array", "Matrix", "Vector", "RULES", "checked", "count", "must_be", "require_paired",
    "column_names", "as_finite", "as_floats", "as_matrix", "as_numbers", "as_vector",
]  # fmt: skip
