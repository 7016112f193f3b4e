"""Checks for assignments, which name the likely mistake when an answer is wrong.

Students install this package, so it holds no solution and no hidden check, and it needs only NumPy.
"""

from olsbook.classroom.checks.answers import compare, derivative, is_lowest, numbers, satisfies
from olsbook.classroom.checks.cells import CheckFailed, exercise, hidden, require, visible
from olsbook.classroom.checks.functions import Function
from olsbook.classroom.checks.students import dataset, draw, generator, normalise_id

__all__ = [
    "visible", "hidden", "exercise", "CheckFailed", "require",
    "Function", "compare", "derivative", "is_lowest", "numbers", "satisfies",
    "dataset", "draw", "generator", "normalise_id",
]  # fmt: skip
