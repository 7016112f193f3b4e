"""What the instructor types into grades.csv survives, however the class is graded again."""

import csv
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest
from nbformat.v4 import new_markdown_cell
from small_course import Course, cell, instructor_cells

from olsbook.cli import main
from olsbook_grader.assignment import load_assignment
from olsbook_grader.gradebook import open_gradebook
from olsbook_grader.limits import ClassroomError
from olsbook_grader.spreadsheet import read_entries, write_grades


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("graded"))
    course.hand_in(dict.fromkeys(["Stüdent", "007", "-minus"], course.solved()))
    course.grade()
    return course


@pytest.fixture
def course(graded, tmp_path):
    shutil.copytree(graded.root, tmp_path, dirs_exist_ok=True)
    return Course(tmp_path)


def type_in(course, changes, encoding="utf-8-sig", delimiter=","):
    rows = [row | changes.get(name, {}) for name, row in reversed(course.rows.items())]
    with (course.out / "grades.csv").open("w", encoding=encoding, newline="") as file:
        header = {name: "" for row in rows for name in row}
        writer = csv.DictWriter(file, header, delimiter=delimiter)
        writer.writeheader()
        writer.writerows([*rows, {}])


def rewrite(course):
    """The part of a regrade that reads and writes grades.csv."""
    with open_gradebook(course.out, load_assignment(course.source, "small")) as gradebook:
        read_entries(course.out / "grades.csv", gradebook)
        write_grades(course.out / "grades.csv", gradebook)
        gradebook.commit()
    return course.rows


def snapshot(course):
    return {path: path.read_bytes() for path in course.out.rglob("*") if path.is_file()}


def test_points_survive_late_work_and_resubmission(course, capsys):
    marks = {"why": "3.5", "comment": "Well *argued*."}
    type_in(course, {"Stüdent": marks, "007": {"why": "2"}, "'-minus": {"why": "1", "score": "9"}})
    course.hand_in(
        {
            "late": course.solved(),
            "007": course.solved(why="A new answer."),
            "-MINUS": course.solved(double=""),
        }
    )
    rows = course.grade()
    assert {name: (r["score"], r["written_score"], r["why"]) for name, r in rows.items()} == {
        "Stüdent": ("5", "3.5", "3.5"),
        "007": ("5", "", "recheck (was 2)"),
        "'-minus": ("3", "1", "1"),
        "late": ("5", "", ""),
    }
    assert "score was '9'" in capsys.readouterr().out
    assert ",9," in (course.out / "grades.previous.csv").read_text(encoding="utf-8")
    assert "3.5 / 4" in course.page("Stüdent")
    assert "Well <em>argued</em>." in course.page("Stüdent")

    assert rewrite(course) == rows
    type_in(course, {"007": {"why": "2"}, "Stüdent": {"why": ""}})
    rows = rewrite(course)
    assert (rows["007"]["written_score"], rows["Stüdent"]["written_score"]) == ("2", "")
    (course.out / "grades.csv").unlink()
    assert rewrite(course) == rows


@pytest.mark.parametrize(
    ("delimiter", "encoding", "entry"),
    [
        (";", "utf-8-sig", {"why": "2,5"}),
        (",", "utf-8", {"why": "2.5E+00"}),
        ("\t", "utf-8", {"why": " 2.50 "}),
        (",", "utf-8", {"written_score": "2,5"}),
        (",", "utf-8", {"written_score": "2.5", "why": "2.5"}),
    ],
)
def test_the_file_as_a_spreadsheet_saves_it(course, delimiter, encoding, entry):
    changes = {"007": entry | {"student": "7"}, "'-minus": entry | {"student": "-minus"}}
    type_in(course, changes, encoding, delimiter)
    rows = rewrite(course)
    assert [row["why"] for row in rows.values()] == ["2.5", "2.5", ""]
    assert list(rows) == ["'-minus", "007", "Stüdent"]


@pytest.mark.parametrize(
    ("entry", "encoding", "message"),
    [
        ({"why": "5"}, "utf-8", "line 3: why is '5'. It must be a number from 0 to 4"),
        ({"why": "-1"}, "utf-8", "line 3: why is '-1'"),
        ({"why": "02-May"}, "utf-8", "line 3: why is '02-May'"),
        ({"why": "1", "written_score": "2"}, "utf-8", "line 3: written_score is '2'"),
        ({"student": "Stüdent"}, "utf-8", "line 3: 'Stüdent' has two rows"),
        ({"student": "nobody"}, "utf-8", "line 3: 'nobody' was not graded"),
        ({"": "a note"}, "utf-8", "line 3: 'a note' is in column 11"),
        ({"why": "1"}, "cp1252", "Save it as 'CSV UTF-8'"),
    ],
)
def test_a_slip_is_named_and_nothing_is_lost(course, entry, encoding, message):
    type_in(course, {"007": entry}, encoding)
    before = snapshot(course)
    with pytest.raises(ClassroomError, match=message):
        rewrite(course)
    assert snapshot(course) == before


def test_two_written_questions_add_up_once_both_are_marked(course):
    how = cell("how", "Thus.", new_markdown_cell, points=2, grade=True, solution=True)
    course.write([*instructor_cells(), how])
    rewrite(course)
    type_in(course, {"007": {"why": "3", "how": "0.5"}, "Stüdent": {"why": "3"}})
    assert [row["written_score"] for row in rewrite(course).values()] == ["", "3.5", ""]


def test_rows_from_before_a_change_of_checks_say_so(course):
    type_in(course, {"007": {"why": "3"}})
    cells = instructor_cells()
    cells[5].metadata.nbgrader.points = 7
    course.write(cells)
    course.hand_in({"Stüdent": course.solved()})
    rows = course.grade()
    assert (rows["Stüdent"]["score"], rows["Stüdent"]["status"]) == ("10", "ok")
    assert [rows["007"][name] for name in ("score", "status", "why")] == [
        "",
        "needs regrading",
        "3",
    ]


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_earlier_grades_whole(course, how):
    type_in(course, {"007": {"why": "3"}})
    rows, before = rewrite(course), snapshot(course)
    course.hand_in({"007": course.blank(), "slow": course.solved(double="while True: pass")})
    command = [sys.executable, "-m", "olsbook", *course.arguments("--timeout", "600")]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        assert next(line for line in process.stdout if "[1/2] 007: 0, ok" in line)
        process.send_signal(getattr(signal, how))
    assert process.returncode != 0
    assert before.items() <= snapshot(course).items()
    assert rewrite(course) == rows


def test_one_folder_serves_one_assignment(course, capsys):
    course.write(instructor_cells(), "second")
    before = snapshot(course)
    assert main(course.arguments(name="second")) == 1
    assert "holds the grades for small" in capsys.readouterr().err
    assert snapshot(course) == before


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 2", "has format 2"), ("BEGIN EXCLUSIVE", "another olsbook grade")],
)
def test_a_newer_or_busy_gradebook_is_left_alone(course, statement, message):
    with closing(sqlite3.connect(course.out / "gradebook.sqlite")) as database:
        database.execute(statement)
        with pytest.raises(ClassroomError, match=message):
            rewrite(course)
