"""Choose the code to run, so that honest work outside the answer cells still counts."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from nbformat import from_dict
from nbgrader import utils

from olsbook_grader.assignment import Assignment
from olsbook_grader.matching import Cell
from olsbook_grader.syntax import additions, names_set, names_used, statements


@dataclass
class Plan:
    """The dictionaries go by the index of a check, and matter only if that check loses points.

    `too_late` has the names that the student defines or imports below it.
    """

    cells: list[Cell] = field(default_factory=list)
    doubts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    too_late: dict[int, set[str]] = field(default_factory=dict)


def make_plan(submitted: list[Cell], assignment: Assignment) -> Plan:
    """The code cells up to the last check: what follows it can earn nothing."""
    plan, released = Plan(), assignment.released.cells
    code = [cell for cell in submitted if cell.kind == "code"]
    for cell in code:
        if cell.index is None or not utils.is_locked(original := released[cell.index]):
            plan.cells += [] if _only_draws(cell, code, released) else [cell]
            continue
        added, overruled = additions(cell.source, original.source)
        extra = [Cell("code", added)] if added else []
        if cell.index in assignment.checks:
            plan.cells += [*extra, *_stray_answer(cell.index, code, assignment, plan), cell]
            continue
        plan.cells += [cell, *extra]
        if overruled and not _is_as_released(cell, original):
            first_line = original.source.strip().partition("\n")[0]
            for index in assignment.checks:
                plan.doubts[index].append(
                    f"The read-only cell that starts `{first_line[:40]}` was edited, and the "
                    "grader ran the instructor's copy of it."
                )
    below: set[str] = set()
    for cell in reversed(code):
        given = "" if cell.index is None else released[cell.index].source
        if cell.source != given:
            below = below | names_set(*statements(cell.source)) - names_set(*statements(given))
        if cell.index in assignment.checks:
            plan.too_late[cell.index] = below
    ends = [n for n, cell in enumerate(plan.cells, 1) if cell.index in assignment.checks]
    del plan.cells[max(ends, default=len(plan.cells)) :]
    return plan


def _only_draws(cell: Cell, code: list[Cell], released: Any) -> bool:
    """Whether it is tagged as a drawing, is untouched, and defines nothing that others use."""
    if cell.index is None or not _is_drawing(released[cell.index], cell.source):
        return False
    others = (c for c in code if c.index is None or not _is_drawing(released[c.index], c.source))
    names = names_set(*statements(cell.source))
    return not any(names & names_used(other.source) for other in others)


def _is_drawing(original: Any, source: str) -> bool:
    return "drawing" in original.metadata.get("tags", []) and source == original.source


def _is_as_released(cell: Cell, original: Any) -> bool:
    """It may come untouched from an earlier release."""
    copy = from_dict({**original, "source": cell.source})
    return bool(utils.compute_checksum(copy) == cell.checksum)


def _stray_answer(check: int, code: list[Cell], assignment: Assignment, plan: Plan) -> list[Cell]:
    """A new cell that answers this question, but would be run too late or be overwritten.

    It is run before the check if the answer cell was left untouched. Either way it is a doubt.
    """
    source, released = assignment.source.cells, assignment.released.cells
    answers = [index for index in range(check) if utils.is_solution(source[index])]
    if not answers or all(cell.index is not None for cell in code):
        return []
    given = [s for cell in source if utils.is_locked(cell) for s in statements(cell.source)]
    wanted = names_set(*statements(source[answers[-1]].source)) - names_set(*given)
    wanted &= names_used(source[check].source)
    places = {cell.index: n for n, cell in enumerate(code)}
    start, stop = places.get(answers[-1], -1), places[check]
    found = [
        n
        for n, cell in enumerate(code)
        if cell.index is None and wanted & names_set(*statements(cell.source))
    ]
    if not found or start < found[-1] < stop:
        return []
    is_blank = start < 0 or code[start].source.split() == released[answers[-1]].source.split()
    title = assignment.checks[check].title
    if is_blank and not any(start < n < stop for n in found):
        plan.doubts[check].append(
            f"“{title}” is answered in another cell, which was run out of its place."
        )
        return [code[found[-1]]]
    plan.doubts[check].append(
        f"“{title}” has a second answer in another cell, which was not the one checked."
    )
    return []
