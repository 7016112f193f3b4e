"""An exercise's check refuses its starting cell, and accepts the book's own solution."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

BOOK = Path(__file__).parents[2] / "book"
PAGES = [path for path in sorted(BOOK.glob("*.ipynb")) if "{exercise}" in path.read_text("utf-8")]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


def exercises(cells):
    """The cells of each exercise, from its question to the next one."""
    starts = [i for i, cell in enumerate(cells) if ":::{exercise}" in cell.source]
    return [cells[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


@each_page
def test_a_keyboard_exercise_has_a_starting_cell_that_does_not_pass(path):
    for question, *rest in exercises(nbformat.read(path, as_version=4).cells):
        if "· keyboard" in question.source or any(tagged(cell, "exercise") for cell in rest):
            start, check, solution = rest[:3]
            assert tagged(start, "exercise") and start.source.startswith("# Your turn\n")
            assert tagged(check, "exercise-check") and printed(check).startswith("Not yet. ")
            assert solution.source.startswith(":::{solution}")


@pytest.mark.notebook
@each_page
def test_each_solution_passes_its_check(path):
    notebook = nbformat.read(path, as_version=4)
    groups, repeats = exercises(notebook.cells), []
    notebook.cells = notebook.cells[: notebook.cells.index(groups[0][0])]
    for cells in groups:
        again = [new_code_cell(cell.source) for cell in cells if tagged(cell, "exercise-check")]
        notebook.cells += [*cells, *again]
        repeats += again
    NotebookClient(notebook, resources={"metadata": {"path": BOOK}}).execute()
    assert repeats
    assert [printed(cell) for cell in repeats] == ["Correct.\n"] * len(repeats)
