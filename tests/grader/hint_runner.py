"""Run an assignment's cells in this process, with any answer in place of the instructor's."""

import linecache
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat

from olsbook.classroom import checks

SOURCE = Path(__file__).parents[2] / "assignments"
NAMES = ["derivatives", "normal-equations", "gradient-descent", "pseudoinverse", "plane"]
STUDENT = "s0001"


@cache
def cells(name):
    return nbformat.read(SOURCE / name / f"{name}.ipynb", 4).cells


def marks(cell):
    return cell.metadata.get("nbgrader", {})


@cache
def compiled(source):
    """As in a notebook, a traceback can show the lines of the cell."""
    filename = f"<cell {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    return compile(source, filename, "exec")


def set_up(name, student=STUDENT):
    """The variables after the cells that import, and that provide data and functions."""
    variables = {"__name__": "__main__", "STUDENT_ID": student}
    for cell in cells(name):
        if marks(cell).get("locked") and not marks(cell)["grade"]:
            exec(compiled(cell.source), variables)
    return variables


@dataclass(frozen=True)
class Question:
    assignment: str
    id: str
    solution: str
    check: str

    def __str__(self):
        return f"{self.assignment}/{self.id}"

    @property
    def is_code(self):
        return self.solution.startswith("def ")

    @property
    def name(self):
        """The function or variable that the student must define."""
        if self.is_code:
            return self.solution.removeprefix("def ").partition("(")[0]
        return self.solution.partition(" = ...")[0].splitlines()[-1]

    @property
    def visible(self):
        return self.check.partition("### BEGIN HIDDEN TESTS")[0]

    def answered(self, code=None, student=STUDENT):
        """The variables after the answer cell, with `code` in place of the solution."""
        source = self.solution
        if code is not None:
            indent = "    " if self.is_code else ""
            given = source.partition(f"{indent}### BEGIN SOLUTION")[0]
            source = given + "\n".join(indent + line for line in code.splitlines())
        variables = set_up(self.assignment, student)
        exec(compiled(source), variables)
        return variables

    def hint(self, variables, hidden=True):
        """Why the question loses its points, or None if it earns them."""
        try:
            exec(compiled(self.check if hidden else self.visible), variables)
        except checks.CheckFailed as failure:
            return str(failure)
        return None


def _questions(name):
    by_id = {marks(cell).get("grade_id"): cell for cell in cells(name)}
    for key, cell in by_id.items():
        if cell.cell_type == "code" and marks(cell).get("grade"):
            yield Question(name, key, by_id[f"{key}-answer"].source, cell.source)


QUESTIONS = [question for name in NAMES for question in _questions(name)]
CODE = [question for question in QUESTIONS if question.is_code]
NUMERIC = [question for question in QUESTIONS if not question.is_code]
BY_NAME = {question.name: question for question in QUESTIONS}
