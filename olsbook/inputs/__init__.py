"""Input checks, written once and kept out of the lines that teach.

A public function wears `@checked`, and the `as_` functions are the rules that it applies. What
passes may share memory with the caller's array, so nothing writes to it.
"""

from olsbook.inputs.arguments import as_count, as_flag, as_positive, checked, require_path_fits
from olsbook.inputs.entries import Array, as_finite, as_floats, as_numbers
from olsbook.inputs.frames import column_names
from olsbook.inputs.shapes import (
    Matrix,
    Vector,
    as_coefficients,
    as_matrix,
    as_problem,
    as_vector,
    require_paired,
)

__all__ = [
    "Array",
    "Matrix",
    "Vector",
    "as_coefficients",
    "as_count",
    "as_finite",
    "as_flag",
    "as_floats",
    "as_matrix",
    "as_numbers",
    "as_positive",
    "as_problem",
    "as_vector",
    "checked",
    "column_names",
    "require_paired",
    "require_path_fits",
]
