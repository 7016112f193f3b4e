"""A written answer reaches the marker from whichever cell it was put in."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from small_course import Course, add_cell, cell, instructor_cells, position

from olsbook_grader.assignment import load_assignment
from olsbook_grader.matching import submitted_cells
from olsbook_grader.submissions import open_download
from olsbook_grader.written import written_answer

TEXT = "It is convex."


@pytest.fixture
def course(tmp_path):
    how = cell("how", "Thus.", new_markdown_cell, points=2, grade=True, solution=True)
    asking, closing = new_markdown_cell("Say how."), new_markdown_cell("## Before you hand in")
    return Course(tmp_path, [*instructor_cells(), asking, how, closing])


def answers(course, notebook):
    course.hand_in({"one": notebook})
    assignment = load_assignment(course.source, "small")
    with open_download(course.inbox, set()) as download:
        _, cells = submitted_cells(download.submissions[0], assignment)
    return [written_answer(cells, position(course.blank(), q), assignment) for q in ("why", "how")]


@pytest.mark.parametrize(
    ("place", "kind"),
    [(n, new_markdown_cell) for n in (0, 3, 12, 13, 14)] + [(14, new_code_cell)],
)
def test_a_new_cell_is_shown_if_the_answer_cell_is_blank(course, place, kind):
    (why, _), (how, _) = answers(course, add_cell(course.solved(why="Mine."), place, TEXT, kind))
    assert why == "Mine."
    assert TEXT in how


@pytest.mark.parametrize("place", [11, 13])
def test_so_is_a_cell_of_the_assignment_that_was_typed_in(course, place):
    notebook = course.blank()
    notebook["cells"][place]["source"] += TEXT
    assert TEXT in answers(course, notebook)[1][0]


def test_an_answer_may_go_on_at_the_end(course):
    notebook = add_cell(course.solved(how="See below."), 99, TEXT, new_markdown_cell)
    text, _ = answers(course, notebook)[1]
    assert text.startswith("See below.")
    assert text.endswith(TEXT)


def test_advice_on_installing_and_scratch_code_are_no_answer(course):
    notebook = add_cell(course.blank(), 5, "1 + 1")
    add_cell(add_cell(notebook, 0, "%pip install x.whl"), 0, "Get olsbook.", new_markdown_cell)
    assert answers(course, notebook) == [("", {}), ("", {})]


def test_pictures_of_one_name_are_kept_apart(course):
    source = "![](attachment:image.png)"
    notebook = add_cell(course.solved(why=source), 11, source, new_markdown_cell)
    for place, data in [(10, "AAAA"), (11, "BBBB")]:
        bundle = {"image/png": data, "image/svg+xml": "<svg/>"}
        notebook["cells"][place]["attachments"] = {"image.png": bundle}
    text, pictures = answers(course, notebook)[0]
    assert [data[-4:] for data in pictures.values()] == ["AAAA", "BBBB"]
    assert all(f"(attachment:{name})" in text for name in pictures)
