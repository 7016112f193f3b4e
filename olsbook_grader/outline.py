"""As much of an assignment as the gradebook keeps, so that marking needs no instructor version."""

import re
from dataclasses import dataclass
from functools import cached_property

FIRST_COLUMNS = [
    *("student", "score", "max_score", "status", "written_score", "student_id", "duplicate_id")
]
ADDED_COLUMNS = ["total", "adjustment", "attempt", "late", "review"]
KEY_COLUMN = "row_key"
EARLIER_COLUMN = "saved_earlier"
FIXED_COLUMNS = [*FIRST_COLUMNS, *ADDED_COLUMNS, KEY_COLUMN, EARLIER_COLUMN]


@dataclass(frozen=True)
class Question:
    """A cell that carries points. `title` is Markdown; `prompt` and the private `scheme`, HTML."""

    id: str
    title: str
    points: float
    written: bool = False
    task: bool = False
    prompt: str = ""
    scheme: str = ""

    @property
    def column(self) -> str:
        return f"{self.id} (question)" if self.id in FIXED_COLUMNS else self.id

    @property
    def comment_column(self) -> str:
        return f"{self.id} comment"


@dataclass(frozen=True)
class Outline:
    """`version` changes when scores from before can no longer be compared with new ones."""

    name: str
    version: str
    questions: list[Question]

    @cached_property
    def automatic(self) -> list[Question]:
        return [question for question in self.questions if not question.written]

    @cached_property
    def written(self) -> list[Question]:
        return [question for question in self.questions if question.written]

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.automatic)

    @property
    def max_total(self) -> float:
        return sum(question.points for question in self.questions)


def without_points(heading: str) -> str:
    """A heading less its "(code, 2 points)", since the pages show the points beside it."""
    return re.sub(r"\s*\([^()]*\d\s*(points?|pts?|marks?)\)\s*$", "", heading)
