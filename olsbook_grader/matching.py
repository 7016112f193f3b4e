"""Lay a student's notebook against the assignment: which cell is which, and what is to run.

Only the text of a submission is used. Its outputs, points and copies of the checks never are.
"""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nbgrader import utils
from rapidfuzz import fuzz

from olsbook_grader.assignment import Assignment, Question
from olsbook_grader.limits import MOST_CELLS, MOST_CODE_CHARACTERS, Status, Ungradable
from olsbook_grader.submissions import File, Submission


@dataclass
class Cell:
    """A submitted cell. `index` is the cell of the assignment that it stands for, if any."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    index: int | None = None


def submitted_cells(submission: Submission, assignment: Assignment) -> list[Cell]:
    """The student's cells in their order, with deleted checks and set-up cells put back."""
    cells = _choose(submission, assignment)
    released = assignment.released.cells
    _match_exactly(cells, released)
    _match_by_position(cells, released)
    _restore_locked(cells, released)
    for cell in cells:
        if cell.index is not None:
            cell.kind = released[cell.index].cell_type
    return cells


def written_answer(cells: list[Cell], question: Question, assignment: Assignment) -> str | None:
    """The answer cell and cells added after it, as Markdown. None if they cannot be found."""
    released = assignment.released.cells
    blank = released[question.index]
    start = next((n for n, cell in enumerate(cells) if cell.index == question.index), None)
    if start is None:
        return None
    stop = next((n for n in range(start + 1, len(cells)) if cells[n].index is not None), None)
    parts = [c for c in cells[start:stop] if c.source.strip() not in ("", blank.source.strip())]
    if not parts and start and (above := cells[start - 1]).kind == "markdown":
        moved = above.index is None or above.source.split() != released[above.index].source.split()
        if moved:  # The answer may be in the cell above, so it must not earn 0 unseen.
            return None
    return "\n\n".join(f"````\n{c.source}\n````" if c.kind == "code" else c.source for c in parts)


def _choose(submission: Submission, assignment: Assignment) -> list[Cell]:
    """Read the one notebook that is, or could be, this assignment."""
    candidates: list[str] = []
    cells: list[Cell] = []
    problem = Ungradable(Status.UNREADABLE, "No notebook (.ipynb) was handed in.")
    for file in (file for file in submission.files if file.is_notebook):
        try:
            cells = _read(file, assignment)
        except Ungradable as error:
            if error.status is Status.WRONG_ASSIGNMENT:
                problem = problem if candidates else error
                continue
            problem = error
        candidates.append("/".join(file.parts))
        if len(candidates) > 1:
            raise Ungradable(
                Status.TWO_FILES, f"Either could be the one to grade: {' and '.join(candidates)}."
            )
    if not cells:
        raise problem
    return cells


def _read(file: File, assignment: Assignment) -> list[Cell]:
    name = file.parts[-1]
    try:
        notebook = json.loads(file.read())
        if len(notebook["cells"]) > MOST_CELLS:
            raise Ungradable(Status.TOO_LARGE, f"{name} has more than {MOST_CELLS:,} cells.")
        cells = [_cell(cell) for cell in notebook["cells"]]
        stamp = notebook.get("metadata", {}).get("olsbook", {}).get("assignment")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Ungradable(
            Status.UNREADABLE, f"{name} is damaged, or is not a Jupyter notebook."
        ) from error
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MOST_CODE_CHARACTERS:
        raise Ungradable(
            Status.TOO_LARGE, f"{name} has more than {MOST_CODE_CHARACTERS:,} characters of code."
        )
    if not cells or not (stamp == assignment.name if stamp else _resembles(cells, assignment)):
        raise Ungradable(Status.WRONG_ASSIGNMENT, f"{name} is not the {assignment.name} notebook.")
    return cells


def _cell(cell: Any) -> Cell:
    text = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    metadata = cell.get("metadata") or {}
    # Colab keeps a cell's id in its metadata.
    cell_id = cell.get("id") or metadata.get("id") or ""
    grade_id = (metadata.get("nbgrader") or {}).get("grade_id") or ""
    return Cell(str(cell["cell_type"]), text, str(cell_id), str(grade_id))


def _resembles(cells: list[Cell], assignment: Assignment) -> bool:
    """Names such as q1 recur from one assignment to the next, so only the text can tell."""
    submitted = {cell.source.strip() for cell in cells}
    found = [
        blank.source.strip() in submitted or full.source.strip() in submitted
        for blank, full in zip(assignment.released.cells, assignment.source.cells, strict=True)
        if blank.source.strip() and not utils.is_solution(blank)
    ]
    return 3 * sum(found) >= len(found)


def _match_exactly(cells: list[Cell], released: Any) -> None:
    """Match by nbgrader's name, else by id, else by text. Of two copies, the later one counts."""
    originals = [_cell(cell) for cell in released]
    ways: list[Callable[[Cell], object]] = [
        lambda cell: cell.grade_id and cell.id and (cell.grade_id, cell.id),
        lambda cell: cell.grade_id,
        lambda cell: cell.id and (cell.kind, cell.id),
        lambda cell: cell.source.strip(),
    ]
    for key in ways:
        taken = {cell.index for cell in cells}
        keys = [key(cell) for cell in originals]
        counts = Counter(keys)
        free = {k: i for i, k in enumerate(keys) if k and counts[k] == 1 and i not in taken}
        for cell in reversed(cells):
            if cell.index is None:
                cell.index = free.pop(key(cell), None)


def _gap(cells: list[Cell], index: int) -> range:
    """Where the unmatched cells lie that follow the nearest earlier cell of the assignment."""
    earlier = [(c.index, n) for n, c in enumerate(cells) if c.index is not None and c.index < index]
    start = max(earlier)[1] + 1 if earlier else 0
    stop = next((n for n in range(start, len(cells)) if cells[n].index is not None), len(cells))
    return range(start, stop)


def _match_by_position(cells: list[Cell], released: Any) -> None:
    """Match edited cells that have lost both names: first those that still look alike."""
    for answers in (False, True):
        for index, original in enumerate(released):
            if utils.is_solution(original) != answers or any(c.index == index for c in cells):
                continue
            near = [cells[n] for n in _gap(cells, index) if cells[n].kind == original.cell_type]
            if not answers:
                near = [c for c in near if fuzz.ratio(c.source, original.source, score_cutoff=85)]
            if near:
                near[0].index = index


def _restore_locked(cells: list[Cell], released: Any) -> None:
    """A check goes after any cells that the student added there, and set-up before them."""
    for index, original in enumerate(released):
        if utils.is_locked(original) and not any(cell.index == index for cell in cells):
            gap = _gap(cells, index)
            place = gap.stop if utils.is_grade(original) else gap.start
            cells.insert(place, Cell(original.cell_type, original.source, index=index))
