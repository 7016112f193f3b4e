"""Read a page's notebook into the cells that a reader can change, each with its part to play."""

import ast
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

EXERCISE = re.compile(r"\{exercise\}(?:.*\n:label: (\S+))?")
OF_AN_EXERCISE = {"exercise", "exercise-check", "solution"}
UNANSWERED = "YOUR ANSWER HERE"
KEY = "olsbook_cells"


@dataclass(frozen=True)
class PageCell:
    """A code cell, or a written answer."""

    id: str
    position: int
    """Among all the cells of the notebook."""
    source: str
    role: str
    """`code`, `exercise`, `verdict` (an exercise's check), `check` (an assignment's),
    `written` (an answer in words) or `paste` (text that is assigned to a name)."""
    exercise: str | None = None
    locked: bool = False

    @property
    def text(self) -> str:
        """What the reader edits."""
        if self.role == "paste":
            return str(ast.literal_eval(self.source.partition("=")[2].strip()))
        return "" if self.role == "written" and self.source == UNANSWERED else self.source


def _role(cell: dict[str, Any]) -> str | None:
    tags, graded = cell["metadata"].get("tags", []), cell["metadata"].get("nbgrader", {})
    if cell["cell_type"] != "code":
        return "written" if graded.get("solution") else None
    if graded.get("grade") and not graded.get("solution"):
        return "check"
    roles = {"exercise": "exercise", "exercise-check": "verdict", "paste": "paste"}
    return next((roles[tag] for tag in tags if tag in roles), "code")


def read_cells(notebook: dict[str, Any]) -> list[PageCell]:
    """The cells. Those of an exercise carry its label, and so do the checks of its solution."""
    cells, label, answering = [], None, False
    for position, cell in enumerate(notebook["cells"]):
        source, tags = "".join(cell["source"]), set(cell["metadata"].get("tags", []))
        name = cell.get("id", f"at-{position}")
        if cell["cell_type"] != "code":
            label = (found[-1] or name) if (found := EXERCISE.findall(source)) else label
            answering = source.rfind("{solution}") > source.rfind("{exercise}")
        else:
            answering = bool(tags & OF_AN_EXERCISE) or (answering and "hide-cell" in tags)
        if role := _role(cell):
            locked = not cell["metadata"].get("editable", True)
            read = PageCell(name, position, source, role, locked=locked)
            cells.append(replace(read, exercise=label or "exercise") if answering else read)
    return cells


def page_cells(app: Sphinx, docname: str) -> list[PageCell]:
    """The cells of a page as it was read. A page that is not a notebook has none."""
    return [PageCell(**cell) for cell in json.loads(app.env.metadata[docname].get(KEY, "[]"))]


def is_notebook(app: Sphinx, docname: str) -> bool:
    """Whether the page's source is a notebook."""
    return Path(app.env.doc2path(docname)).suffix == ".ipynb"


def _remember(app: Sphinx, docname: str, source: list[str]) -> None:
    if is_notebook(app, docname):
        cells = [vars(cell) for cell in read_cells(json.loads(source[0]))]
        app.env.metadata[docname][KEY] = json.dumps(cells)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("source-read", _remember, priority=800)  # after any part that adds a cell
