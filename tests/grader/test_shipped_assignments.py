"""Every assignment in assignments/, from its release to its feedback."""

import copy
import html
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader import utils
from small_course import Course, read_rows

from olsbook.classroom import checks
from olsbook_grader.assignment import REGIONS, find_assignments, load_assignment
from olsbook_grader.release import student_files

ROOT = Path(__file__).resolve().parents[2]
SOURCE, RELEASED = ROOT / "assignments", ROOT / "book" / "assignments"


@pytest.fixture(scope="module", params=find_assignments(SOURCE))
def assignment(request):
    return load_assignment(SOURCE, request.param)


def first_release(assignment):
    """The student version of olsbook 0.1.0."""
    with zipfile.ZipFile(Path(__file__).parent / "format1" / "student-versions.zip") as archive:
        return json.loads(archive.read(f"{assignment.name}.ipynb"))


@pytest.fixture(scope="module")
def out(assignment, tmp_path_factory):
    course = Course(tmp_path_factory.mktemp(assignment.name))
    course.source = SOURCE
    earlier = first_release(assignment)
    answers = {c.id: c.source for c in assignment.source.cells if utils.is_solution(c)}
    for cell in earlier["cells"]:
        # That version imported pyplot, so an answer may lean on it.
        if cell["id"] in answers and cell["cell_type"] == "code":
            cell["source"] = ("" if cell["id"] == "student-id" else "plt\n") + answers[cell["id"]]
    blank = copy.deepcopy(assignment.released)
    blank.cells[:0] = [new_markdown_cell("Get olsbook:"), new_code_cell("%pip install olsbook.whl")]
    course.hand_in({"blank": blank, "earlier": earlier, "instructor": assignment.path.read_bytes()})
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


def test_an_id_draws_the_data_that_it_drew_in_the_first_release(assignment):
    """Students may have typed their numeric answers."""
    drawn = []
    for notebook in (first_release(assignment), assignment.released):
        (cell,) = (cell for cell in notebook["cells"] if cell["id"].endswith("-data"))
        exec("".join(cell["source"]), {"checks": checks, "np": np, "STUDENT_ID": "s1"})
        drawn.append(checks.draw(cell["id"].removesuffix("-data"), "s1"))
    np.testing.assert_equal(*drawn)


def test_no_release_has_lost_its_source():
    assert {path.stem for path in RELEASED.glob("*.ipynb")} == set(find_assignments(SOURCE))


def test_the_release_holds_nothing_private(assignment):
    notebook = nbformat.read(RELEASED / f"{assignment.name}.ipynb", 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not [line for line in private_lines(assignment) if line in text]
    assert not any(cell.get("outputs") for cell in notebook.cells)


@pytest.mark.sandbox
def test_blank_earns_nothing_and_the_instructor_everything(out):
    blank, earlier, instructor = read_rows(out / "grades.csv").values()
    assert (blank["status"], blank["score"], blank["written_score"]) == ("ok", "0", "0")
    assert (instructor["status"], instructor["score"]) == ("ok", instructor["max_score"])
    assert (earlier["status"], earlier["total"]) == ("ok", instructor["max_score"])
    assert float(instructor["score"]) > 0


@pytest.mark.sandbox
def test_feedback_holds_nothing_private(assignment, out):
    text = html.unescape((out / "feedback" / "blank.html").read_text(encoding="utf-8"))
    assert "NotImplementedError" in text
    assert len(text.encode()) < 100_000
    assert not [q.id for q in assignment.outline.questions if q.id in text]
    assert not [line for line in private_lines(assignment) if line in text]


def test_every_assignment_runs_with_numpy_alone():
    """As on the site, where a cell has no other library."""
    program = """
import json, sys
sys.modules.update(dict.fromkeys(["scipy", "pandas", "matplotlib", "sklearn", "statsmodels"]))
for path in sys.argv[1:]:
    variables = {"__name__": "__main__"}
    for cell in json.load(open(path, encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
"""
    command = [sys.executable, "-X", "utf8", "-c", program, *find_assignments(SOURCE).values()]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr


def test_the_points_are_those_that_the_book_quotes(assignment):
    page = (ROOT / "book" / "instructors.md").read_text(encoding="utf-8")
    automatic, written = (
        sum(question.points for question in kind)
        for kind in (assignment.outline.automatic, assignment.outline.written)
    )
    assert f"carries {automatic:g} automatic points" in page
    assert f"{written:g} points for a written question" in page
