"""Score one submission.

A notebook runs twice. The first run has the hidden checks, and only numbers and statuses are taken
from it. If points were lost, a second run, in a fresh sandbox that is never sent a hidden check,
supplies the hints. So no message in the feedback can come from a hidden check.
"""

import threading
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from olsbook_grader.assignment import ID_CELL, Assignment, grade_id
from olsbook_grader.attempts import Record
from olsbook_grader.kernel import Result, Step, run_steps
from olsbook_grader.limits import MOST_SHOWN_CHARACTERS, ClassroomError, Status, Ungradable
from olsbook_grader.matching import Cell, submitted_cells
from olsbook_grader.plan import Plan, make_plan
from olsbook_grader.sandbox import Sandbox
from olsbook_grader.stamp import digest
from olsbook_grader.submissions import Submission
from olsbook_grader.written import written_answer

_FAULTS = {
    Status.TIME_OUT: "ran out of time",
    Status.KERNEL_DIED: "crashed Python",
    Status.OUT_OF_MEMORY: "ran out of memory",
}


class Scorer:
    """Scores submissions, from any number of threads, once the instructor's version has passed."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        self.stop = threading.Event()
        self._usual: dict[int | None, float] = {}
        self._checks = assignment.checks
        self._has_id_cell = ID_CELL in map(grade_id, assignment.source.cells)
        self._run_instructor_version()

    def _run_instructor_version(self) -> None:
        """A missing library or data file must not pass for a class that got everything wrong."""
        cells = [
            Cell("code", cell.source, index=index)
            for index, cell in enumerate(self.assignment.source.cells)
            if cell.cell_type == "code" and index <= max(self._checks, default=index)
        ]
        results = self._run(cells, self.assignment.source)
        self._usual = {cell.index: r.seconds for cell, r in zip(cells, results, strict=True)}
        self._placeholders = self._student_ids(cells, results)
        scores = self._scores(cells, results)
        if failed := [q.id for q in self._checks.values() if scores[q.id] != q.points]:
            problems = [_FAULTS.get(r.status) or r.obstacle or r.error or r.stderr for r in results]
            first = next(filter(None, problems), "partial credit")
            raise ClassroomError(
                f"Nothing was graded, because {self.assignment.path} itself loses points on "
                f"{', '.join(failed)}. The first problem: {first}"
            )

    def score(self, submission: Submission) -> Record:
        record = Record(self.assignment.outline.version)
        try:
            file, cells = submitted_cells(submission, self.assignment)
            record.file = file.parts[-1]
            self._gather_written(record, cells)
            self._score(record, cells)
        except Ungradable as error:
            return Record(record.version, error.status, str(error))
        except Exception as error:  # Whatever goes wrong with one, the others are graded.
            return Record(record.version, Status.GRADER_ERROR, repr(error))
        return record

    def _gather_written(self, record: Record, cells: list[Cell]) -> None:
        for index, question in self.assignment.questions.items():
            if question.written and (found := written_answer(cells, index, self.assignment)):
                answer, record.pictures[question.id] = found
                record.answers[question.id] = _shorten(answer)
                record.digests[question.id] = digest([*answer.split(), *found[1].values()])

    def _score(self, record: Record, cells: list[Cell]) -> None:
        plan = make_plan(cells, self.assignment)
        cells = plan.cells
        record.code_digest = digest([cell.source for cell in cells if self._is_own_work(cell)])
        results = self._run(cells, self.assignment.source)
        record.scores = self._scores(cells, results)
        record.student_ids = self._student_ids(cells, results)
        if self._has_id_cell and record.student_ids in ([], self._placeholders):
            record.has_placeholder = True
            record.concerns.append("The notebook does not give its author's own student ID.")
        for cell, result in zip(cells, results, strict=True):
            if result.status is not Status.OK:
                record.status = result.status
                record.note = f"{self._name(cell)} {_FAULTS[result.status]}."
                break
        lost = [index for index, q in self._checks.items() if record.scores[q.id] != q.points]
        if lost:
            last = max(number for number, cell in enumerate(cells) if cell.index in lost)
            self._explain(record, cells[: last + 1], plan)
            doubts = (doubt for index in lost for doubt in plan.doubts.get(index, []))
            record.concerns += dict.fromkeys(doubts)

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
        """In words that the student knows, which a cell's ID is not."""
        if cell.index in self._checks:
            return f"The check of “{self._checks[cell.index].title}”"
        if cell.index is not None and self._is_own_work(cell):
            for index, question in self.assignment.questions.items():
                if index >= cell.index:
                    return f"The answer to “{question.title}”"
        first_line = cell.source.strip().partition("\n")[0]
        return f"The cell that starts `{first_line[:40]}`"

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
            if cell.index in self._checks:
                points = self._points(cell.index, result)
                scores[self._checks[cell.index].id] = None if cut_short and not points else points
                cut_short = False
            elif result.status is not Status.OK and self._grade_id(cell):
                cut_short = True
        return scores

    def _points(self, index: int, result: Result) -> float | None:
        """nbgrader's rule, applied to the outputs that the cell would have had."""
        if result.status is not Status.OK:
            return None
        outputs: list[dict[str, Any]] = []
        if result.error or result.stderr:
            outputs = [{"output_type": "error"}]
        elif result.number:
            outputs = [{"output_type": "execute_result", "data": {"text/plain": result.number}}]
        original = self.assignment.source.cells[index]
        cell: NotebookNode = from_dict({**original, "outputs": outputs})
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

    def _explain(self, record: Record, cells: list[Cell], plan: Plan) -> None:
        results = self._run(cells, self.assignment.released, record.status is Status.TIME_OUT)
        errors: list[str] = []
        code: list[str] = []
        since: list[Result] = []
        for cell, result in zip(cells, results, strict=True):
            since.append(result)
            if cell.index not in self._checks:
                if result.status is not Status.OK:
                    errors.append(f"{self._name(cell)} {_FAULTS[result.status]}.")
                elif result.error:
                    errors.append(f"{self._name(cell)} stopped with {result.error}")
                if self._is_own_work(cell):
                    code.append(cell.source)
                continue
            question = self._checks[cell.index]
            if (score := record.scores[question.id]) != question.points:
                record.hints[question.id] = errors[-3:]
                # After an answer that did not finish, the check's own complaint would mislead.
                if not (score is None and errors and result.error):
                    record.hints[question.id].append(self._hint(cell.index, result, score))
                record.code[question.id] = _shorten("\n\n".join(code))
                if excuse := _excuse(since, plan.too_late[cell.index]):
                    record.concerns.append(
                        f"“{question.title}” may have lost points because {excuse}."
                    )
            errors, code, since = [], [], []

    def _hint(self, index: int, visible: Result, score: float | None) -> str:
        if visible.status is not Status.OK:
            return f"Your code {_FAULTS[visible.status]} in this check."
        if visible.error:
            return visible.error
        if visible.stderr:
            return f"Your code wrote to stderr, which counts as an error: {visible.stderr}"
        if score is None:
            return "The visible checks pass, but your code did not finish a hidden one."
        if self._points(index, visible) != self._checks[index].points:
            return "The visible checks give partial credit."
        return (
            "The visible checks pass, but a hidden one does not. Try a function on input of other "
            "sizes. For a number, check your formula, and keep more digits."
        )


def _excuse(results: list[Result], too_late: set[str]) -> str:
    """Why a right answer might have failed. `results` are those of a question, its check last."""
    for result in reversed(results):
        if result.obstacle:
            lack = "a library, a file, the network or a keyboard"
            return f"the grader lacks {lack} ({result.obstacle[:200]})"
        if result.undefined in too_late:
            return f"it uses `{result.undefined}`, which is only defined further down"
    if results[-1].stderr and not results[-1].error:
        return "it writes to stderr, as a progress bar or a log does"
    return ""


def _shorten(text: str) -> str:
    if len(text) <= MOST_SHOWN_CHARACTERS:
        return text
    return text[:MOST_SHOWN_CHARACTERS] + "\n\n[The rest is in the notebook.]"
