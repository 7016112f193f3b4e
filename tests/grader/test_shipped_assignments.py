"""Every assignment in assignments/, from its release to its feedback."""

import html
import re
from pathlib import Path

import nbformat
import pytest
from small_course import Course, read_rows

from olsbook_grader.assignment import REGIONS, find_assignments, load_assignment
from olsbook_grader.release import student_files

ROOT = Path(__file__).resolve().parents[2]
SOURCE, RELEASED = ROOT / "assignments", ROOT / "book" / "assignments"


@pytest.fixture(scope="module", params=find_assignments(SOURCE))
def assignment(request):
    return load_assignment(SOURCE, request.param)


@pytest.fixture(scope="module")
def out(assignment, tmp_path_factory):
    course = Course(tmp_path_factory.mktemp(assignment.name))
    course.source = SOURCE
    course.hand_in({"blank": assignment.released, "instructor": assignment.path.read_bytes()})
    course.grade(name=assignment.name)
    return course.out


def private_lines(assignment):
    """The lines between delimiters, less short ones and those that also stand outside them."""
    region = re.compile(rf"BEGIN ({'|'.join(REGIONS)}).*?END \1", re.S)
    text = "\n".join(cell.source for cell in assignment.source.cells)
    public = region.sub("", text)
    lines = {line.strip() for match in region.finditer(text) for line in match[0].splitlines()}
    private = {line for line in lines if len(line) > 20 and line not in public}
    assert private
    return private


def test_the_release_is_not_stale(assignment):
    for path, content in student_files(assignment).items():
        found = (RELEASED / path).read_bytes()
        assert found.splitlines() == content.splitlines(), "Run: olsbook release"


def test_no_release_has_lost_its_source():
    assert {path.stem for path in RELEASED.glob("*.ipynb")} == set(find_assignments(SOURCE))


def test_the_release_holds_nothing_private(assignment):
    notebook = nbformat.read(RELEASED / f"{assignment.name}.ipynb", 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not [line for line in private_lines(assignment) if line in text]
    assert not any(cell.get("outputs") for cell in notebook.cells)


def test_blank_earns_nothing_and_the_instructor_everything(out):
    blank, instructor = read_rows(out / "grades.csv").values()
    assert (blank["status"], blank["score"], blank["written_score"]) == ("ok", "0", "0")
    assert (instructor["status"], instructor["score"]) == ("ok", instructor["max_score"])
    assert float(instructor["score"]) > 0


def test_feedback_holds_nothing_private(assignment, out):
    text = html.unescape((out / "feedback" / "blank.html").read_text(encoding="utf-8"))
    assert "NotImplementedError" in text
    assert not [line for line in private_lines(assignment) if line in text]


def test_the_points_are_those_that_the_book_quotes(assignment):
    page = (ROOT / "book" / "instructors.md").read_text(encoding="utf-8")
    automatic, written = (
        sum(question.points for question in kind)
        for kind in (assignment.automatic, assignment.written)
    )
    assert f"carries {automatic:g} automatic points" in page
    assert f"{written:g} points for a written question" in page
