"""A folder that olsbook 0.1.0 wrote, format1/out.zip, opens whole.

It graded format1/class.zip and then late.zip, with marks typed between and after. Its pages have
since lost their copy of MathJax, and nothing else.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from small_course import Course, write_rows

from olsbook_grader.assignment import load_assignment
from olsbook_grader.gradebook import open_gradebook

FOLDER = Path(__file__).parent / "format1"
WRITTEN = "q9-convincing-checks"


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    course.source = Path(__file__).parents[2] / "assignments"
    shutil.unpack_archive(FOLDER / "out.zip", course.out)
    return course


def version(course):
    with closing(sqlite3.connect(course.out / "gradebook.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_every_cell_survives_without_the_assignment_at_hand(course):
    before = course.rows
    assert version(course) == 1
    after = course.marks()
    assert version(course) == 2
    before["three (103)"]["written_score"] = "3"  # It was typed, and not yet taken in.
    for name, row in before.items():
        row["late (yours)"] = row.pop("late")
        assert row.items() <= after[name].items()
    assert [row["total"] for row in after.values()] == ["", "24.5", "9", ""]
    assert "Well argued." in course.page("one (101)")
    assert "Put your own result in its place." in course.page("three (103)")
    assert "Model answer" not in course.page("one (101)")
    marking = (course.out / "marking.html").read_text(encoding="utf-8")
    assert "Mark scheme" in marking
    assert r"\(" not in marking
    with open_gradebook(course.out) as gradebook:
        found = gradebook.outline
    real = load_assignment(course.source, "derivatives").outline
    assert found.version == real.version
    for ours, theirs in zip(found.questions, real.questions, strict=True):
        assert (ours.id, ours.title, ours.points) == (theirs.id, theirs.title, theirs.points)


def test_a_sheet_copied_before_the_upgrade_is_still_taken(course):
    changes = {"two (102)": {WRITTEN: "5"}, "one (101)": {WRITTEN: "4"}}
    sheet = write_rows(course.root / "copy.csv", course.rows, changes)
    course.marks()
    assert [row["total"] for row in course.marks(sheet).values()] == ["", "24", "9", "25"]


def test_a_slip_leaves_format_1_as_it_was(course):
    course.type_in({"one (101)": {WRITTEN: "50"}})
    before = course.snapshot()
    assert course.run("marks") == 1
    assert course.snapshot() == before


@pytest.mark.sandbox
def test_the_old_downloads_find_their_places(course):
    shutil.rmtree(course.out / "feedback")
    assert course.run("marks") == 1
    rows = course.grade(submissions=FOLDER / "class.zip", name="derivatives")
    assert [(row["score"], row["attempt"], row["total"]) for row in rows.values()] == [
        *(("", "1", ""), ("20", "1", "24.5"), ("6", "1", "9"), ("20", "2", ""))
    ]
    two = course.grade(submissions=FOLDER / "late.zip", name="derivatives")["two (102)"]
    assert (two["attempt"], two["late"], two[WRITTEN]) == ("2", "yes", "recheck (was 2)")
    course.type_in({"two (102)": {"attempt": "1"}})
    assert course.marks()["two (102)"]["total"] == "4"
