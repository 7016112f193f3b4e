"""Score one submission.

A notebook runs twice. The first run has the hidden checks, and only numbers and statuses are taken
from it. If points were lost, a second run, in a fresh sandbox that is never sent a hidden check,
supplies the hints. So no message in the feedback can come from a hidden check.
"""

import threading
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from olsbook_grader.assignment import ID_CELL, Assignment, Question, digest, grade_id
from olsbook_grader.kernel import Result, Step, run_steps
from olsbook_grader.limits import MOST_SHOWN_CHARACTERS, ClassroomError, Status, Ungradable
from olsbook_grader.matching import Cell, submitted_cells, written_answer
from olsbook_grader.sandbox import Sandbox
from olsbook_grader.submissions import Submission

_FAULTS = {
    Status.TIME_OUT: "ran out of time",
    Status.KERNEL_DIED: "crashed Python",
    Status.OUT_OF_MEMORY: "ran out of memory",
}


@dataclass
class Record:
    """One student's results. Dictionaries go by question; a check that never finished scores None.

    `answers` holds written answers as shown, and `digests` their fingerprints. `code` holds the
    answer cells before each check that lost points.
    """

    student: str
    version: str
    status: str = Status.OK
    note: str = ""
    student_ids: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)

    @property
    def was_read(self) -> bool:
        """False if there was no notebook to grade, and so no answer to mark."""
        return self.status == Status.OK or bool(self.scores)


class Scorer:
    """Scores submissions, from any number of threads, once the instructor's version has passed."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        self.stop = threading.Event()
        self._usual: dict[int | None, float] = {}
        self._checks = {question.index: question for question in assignment.automatic}
        self._run_instructor_version()

    def _run_instructor_version(self) -> None:
        """A missing library or data file must not pass for a class that got everything wrong."""
        cells = [
            Cell("code", cell.source, index=index)
            for index, cell in enumerate(self.assignment.source.cells)
            if cell.cell_type == "code"
        ]
        results = self._run(cells, self.assignment.source)
        self._usual = {cell.index: r.seconds for cell, r in zip(cells, results, strict=True)}
        scores = self._scores(cells, results)
        if failed := [q.id for q in self.assignment.automatic if scores[q.id] != q.points]:
            problems = [_FAULTS.get(r.status) or r.error or r.stderr for r in results]
            first = next(filter(None, problems), "partial credit")
            raise ClassroomError(
                f"Nothing was graded, because {self.assignment.path} itself loses points on "
                f"{', '.join(failed)}. The first problem: {first}"
            )

    def score(self, submission: Submission) -> Record:
        record = Record(submission.student, self.assignment.version)
        try:
            self._score(record, submitted_cells(submission, self.assignment))
        except Ungradable as error:
            return Record(record.student, record.version, error.status, str(error))
        except Exception as error:  # Whatever goes wrong with one, the others are graded.
            return Record(record.student, record.version, Status.GRADER_ERROR, repr(error))
        return record

    def _score(self, record: Record, cells: list[Cell]) -> None:
        for question in self.assignment.written:
            if (answer := written_answer(cells, question, self.assignment)) is not None:
                record.answers[question.id] = _shorten(answer)
                record.digests[question.id] = digest(answer.split())
        cells = [cell for cell in cells if cell.kind == "code"]
        results = self._run(cells, self.assignment.source)
        record.scores = self._scores(cells, results)
        record.student_ids = self._student_ids(cells, results)
        for cell, result in zip(cells, results, strict=True):
            if result.status is not Status.OK:
                record.status = result.status
                record.note = f"{self._name(cell)} {_FAULTS[result.status]}."
                break
        lost = {q.index for q in self.assignment.automatic if record.scores[q.id] != q.points}
        if lost:
            last = max(number for number, cell in enumerate(cells) if cell.index in lost)
            self._explain(record, cells[: last + 1], hurried=record.status is Status.TIME_OUT)

    def _is_locked(self, cell: Cell) -> bool:
        return cell.index is not None and utils.is_locked(self.assignment.source.cells[cell.index])

    def _is_own_work(self, cell: Cell) -> bool:
        if cell.index is None:
            return True
        original = self.assignment.source.cells[cell.index]
        return utils.is_solution(original) and grade_id(original) != ID_CELL

    def _grade_id(self, cell: Cell) -> str | None:
        return None if cell.index is None else grade_id(self.assignment.source.cells[cell.index])

    def _name(self, cell: Cell) -> str:
        if name := self._grade_id(cell):
            return f"The cell {name}"
        first_line = cell.source.strip().partition("\n")[0]
        return f"The cell that starts {first_line[:40]!r}"

    def _run(self, cells: list[Cell], notebook: Any, hurried: bool = False) -> list[Result]:
        """Run the student's cells, with the locked ones taken from `notebook`."""
        steps = []
        for cell in cells:
            locked = self._is_locked(cell)
            source = notebook.cells[cell.index].source if locked else cell.source
            steps.append(Step(source, locked, self._usual.get(cell.index, 0.0)))
        return run_steps(self.sandbox, steps, self.stop, hurried)

    def _scores(self, cells: list[Cell], results: list[Result]) -> dict[str, float | None]:
        """A check that fails because its answer cell did not finish has measured nothing."""
        scores: dict[str, float | None] = {}
        cut_short = False
        for cell, result in zip(cells, results, strict=True):
            if cell.index is not None and (question := self._checks.get(cell.index)):
                points = self._points(question, result)
                scores[question.id] = None if cut_short and not points else points
                cut_short = False
            elif result.status is not Status.OK and self._grade_id(cell):
                cut_short = True
        return scores

    def _points(self, question: Question, result: Result) -> float | None:
        """nbgrader's rule, applied to the outputs that the cell would have had."""
        if result.status is not Status.OK:
            return None
        outputs: list[dict[str, Any]] = []
        if result.error or result.stderr:
            outputs = [{"output_type": "error"}]
        elif result.number:
            outputs = [{"output_type": "execute_result", "data": {"text/plain": result.number}}]
        original = self.assignment.source.cells[question.index]
        cell: NotebookNode = from_dict({**original, "outputs": outputs})  # type: ignore[no-untyped-call]
        try:
            return float(utils.determine_grade(cell)[0])
        except ValueError:  # Partial credit above the cell's points.
            return 0.0

    def _student_ids(self, cells: list[Cell], results: list[Result]) -> list[str]:
        """Every ID in force at one of the instructor's cells: it can be changed on the way."""
        seen = [
            "".join(filter(str.isprintable, result.student_id)).strip()[:100]
            for cell, result in zip(cells, results, strict=True)
            if self._is_locked(cell) or self._grade_id(cell) == ID_CELL
        ]
        return list(dict.fromkeys(filter(None, seen)))[:5]

    def _explain(self, record: Record, cells: list[Cell], hurried: bool) -> None:
        results = self._run(cells, self.assignment.released, hurried)
        errors: list[str] = []
        code: list[str] = []
        for cell, result in zip(cells, results, strict=True):
            if cell.index is None or cell.index not in self._checks:
                if result.status is not Status.OK:
                    errors.append(f"{self._name(cell)} {_FAULTS[result.status]}.")
                elif result.error:
                    errors.append(f"{self._name(cell)} stopped with {result.error}")
                if self._is_own_work(cell):
                    code.append(cell.source)
                continue
            question = self._checks[cell.index]
            if record.scores[question.id] != question.points:
                score = record.scores[question.id]
                record.hints[question.id] = errors[-3:]
                # After an answer that did not finish, the check's own complaint would mislead.
                if not (score is None and errors and result.error):
                    record.hints[question.id].append(self._hint(question, result, score))
                record.code[question.id] = _shorten("\n\n".join(code))
            errors, code = [], []

    def _hint(self, question: Question, visible: Result, score: float | None) -> str:
        if visible.status is not Status.OK:
            return f"Your code {_FAULTS[visible.status]} in this check."
        if visible.error:
            return visible.error
        if visible.stderr:
            return f"Your code wrote to stderr, which counts as an error: {visible.stderr}"
        if score is None:
            return "The visible checks pass, but your code did not finish a hidden one."
        if self._points(question, visible) != question.points:
            return "The visible checks give partial credit."
        return (
            "The visible checks pass, but a hidden one does not. Try a function on input of other "
            "sizes. For a number, check your formula, and keep more digits."
        )


def _shorten(text: str) -> str:
    if len(text) <= MOST_SHOWN_CHARACTERS:
        return text
    return text[:MOST_SHOWN_CHARACTERS] + "\n\n[The rest is in the notebook.]"
