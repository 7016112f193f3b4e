"""Data that differ from student to student, and can be drawn again from the ID alone."""

import hashlib
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from olsbook.classroom.checks.cells import require

Recipe = Callable[[np.random.RandomState], Any]

# Kept here, not among a notebook's variables, where a student could overwrite one by accident.
_recipes: dict[str, Recipe] = {}


def normalise_id(student_id: str | int) -> str:
    """The ID without spaces, capitals or differences of Unicode spelling."""
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def generator(student_id: str | int, topic: str = "") -> np.random.RandomState:
    """Random numbers that depend only on the ID and the topic.

    NumPy promises that `RandomState`, unlike `Generator`, gives the same stream in every version,
    so a student and a grader with different installations see the same data.
    """
    normalised = normalise_id(student_id)
    require(normalised, "STUDENT_ID is empty. Type your ID between the quotes in the first cell.")
    digest = hashlib.sha256(f"{normalised} {topic}".encode()).digest()
    return np.random.RandomState(np.frombuffer(digest, dtype="<u4"))


def dataset(name: str) -> Callable[[Recipe], None]:
    """Decorator: keep a function from a random generator to data, for `draw` to call."""
    return lambda recipe: _recipes.update({name: recipe})


def draw(name: str, student_id: str | int) -> Any:
    """A fresh copy of one student's version of the data set `name`."""
    require(name in _recipes, f"Run the cell that sets up the {name!r} data first.")
    return _recipes[name](generator(student_id, name))
