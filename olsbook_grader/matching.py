"""Lay a student's notebook against the assignment: which cell is which, and what is to run.

Only the text of a submission is used. Its outputs, points and copies of the checks never are.
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nbgrader import utils
from rapidfuzz import fuzz

from olsbook_grader.assignment import Assignment
from olsbook_grader.files import File
from olsbook_grader.limits import MOST_CELLS, MOST_CODE_CHARACTERS, Status, Ungradable
from olsbook_grader.submissions import Submission


@dataclass
class Cell:
    """A submitted cell. `index` is the cell of the assignment that it stands for, if any."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    index: int | None = None
    pictures: dict[str, str] = field(default_factory=dict)
    checksum: str = ""


def submitted_cells(submission: Submission, assignment: Assignment) -> tuple[File, list[Cell]]:
    """The notebook and its cells in order, with deleted checks and set-up cells put back."""
    file, cells = _choose(submission, assignment)
    released = assignment.released.cells
    _match_exactly(cells, released)
    _match_by_position(cells, released)
    _restore_locked(cells, released)
    for cell in cells:
        if cell.index is not None:
            cell.kind = released[cell.index].cell_type
    return file, cells


def _choose(submission: Submission, assignment: Assignment) -> tuple[File, list[Cell]]:
    """Read the one notebook that is, or could be, this assignment."""
    candidates: list[str] = []
    chosen = None
    problem = Ungradable(Status.UNREADABLE, "No notebook (.ipynb) was handed in.")
    for file in submission.notebooks:
        try:
            chosen = file, _read(file, assignment)
        except Ungradable as error:
            if error.status is Status.WRONG_ASSIGNMENT:
                problem = problem if candidates else error
                continue
            problem = error
        candidates.append(file.path)
        if len(candidates) > 1:
            raise Ungradable(
                Status.TWO_FILES, f"Either could be the one to grade: {' and '.join(candidates)}."
            )
    if not chosen:
        raise problem
    return chosen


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
    marks = metadata.get("nbgrader") or {}
    names = str(cell_id), str(marks.get("grade_id") or "")
    checksum = str(marks.get("checksum"))
    return Cell(str(cell["cell_type"]), text, *names, pictures=_pictures(cell), checksum=checksum)


def _pictures(cell: Any) -> dict[str, str]:
    """Pasted pictures as data URLs, in the kinds that can hold no script."""
    pictures = {}
    for name, bundle in (cell.get("attachments") or {}).items():
        for kind in {"image/png", "image/jpeg", "image/gif", "image/webp"} & set(bundle):
            data = re.sub(r"[^A-Za-z0-9+/=]", "", "".join(bundle[kind]))
            pictures[name] = f"data:{kind};base64,{data}"
    return pictures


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
