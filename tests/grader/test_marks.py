"""What people type into a sheet reaches the gradebook, and nothing that is there is lost."""

import shutil
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell
from small_course import Course, cell, instructor_cells, save, write_rows

from olsbook_grader.gradebook import Gradebook

ANSWERS = {"Stüdent.ipynb": "One.", "007.ipynb": "Two.", "-minus.ipynb": "Three."}


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    course.enrol(ANSWERS)
    return course


def copy_with(course, name, changes):
    return write_rows(course.root / name, course.rows, changes)


def column(rows, name):
    return [row[name] for row in rows.values()]


def test_two_markers_sheets_both_stand_in_any_order_and_however_often(course, capsys):
    first = copy_with(course, "a.csv", {"007": {"why": "2", "comment": "Well *argued*."}})
    second = copy_with(course, "b.csv", {"Stüdent": {"why": "3.5"}, "007": {"comment": "=Neat"}})
    shutil.copytree(course.out, course.root / "start")
    results = []
    for order in permutations([first, second]):
        shutil.copytree(course.root / "start", course.out, dirs_exist_ok=True)
        for sheet in order * 2:
            shutil.copyfile(sheet, course.out / "grades.csv")
            course.marks()
        results.append(course.marks(*order))
    assert results[0] == results[1]
    assert column(course.rows, "total") == ["", "7", "8.5"]
    assert course.rows["007"]["comment"] == "'=Neat / Well *argued*."
    assert "Well <em>argued</em>." in course.page("007")
    assert capsys.readouterr().out.endswith("Students without a total: 1.\n")


def test_a_conflict_keeps_both_values_until_someone_settles_it(course, capsys):
    sheets = [copy_with(course, f"{n}.csv", {"007": {"why": n}}) for n in "23"]
    row = course.marks(*sheets)["007"]
    assert (row["why"], row["total"]) == ("conflict (2 or 3)", "")
    assert row["review"] == "Conflict: why is 2 in 2.csv and 3 in 3.csv."
    assert "007: why has a conflict (2 or 3)" in capsys.readouterr().out
    course.type_in({"007": {"why": "2"}})
    course.marks()
    row = course.marks(*sheets)["007"]
    assert (row["total"], row["review"]) == ("7", "")


def test_a_correction_is_no_conflict_and_an_old_sheet_does_not_undo_it(course):
    sheets = []
    for n, points in enumerate("1213"):
        sheets.append(copy_with(course, f"{n}.csv", {"007": {"why": points}}))
        assert course.marks(*sheets)["007"]["why"] == points


def test_a_blank_erases_nothing_and_a_word_withdraws(course):
    course.type_in({"007": {"why": "2", "adjustment": "-1", "note": "ill"}})
    rows = course.marks()
    assert rows["007"]["total"] == "6"
    course.type_in({"007": {"why": "", "adjustment": "", "note": ""}})
    assert course.marks() == rows
    (course.out / "grades.csv").unlink()
    assert course.marks() == rows
    course.type_in({"007": {"adjustment": "(none)"}})
    assert course.marks()["007"]["total"] == "7"


def test_a_sheet_without_keys_never_marks_an_answer_that_it_may_not_have_seen(course):
    course.enrol({"007.ipynb": "Changed.", "Stüdent.ipynb": "Changed too."}, day=2)
    sheet = save(course.root / "a.csv", "Student,Why?,attempt\n-minus,1\n7,2\nStüdent,3,2".encode())
    assert column(course.marks(sheet, sheet), "why") == ["1", "recheck (was 2)", "3"]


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
    course.type_in(changes, encoding=encoding, delimiter=delimiter)
    assert column(course.marks(), "why") == ["2.5", "2.5", ""]
    assert list(course.rows) == ["'-minus", "007", "Stüdent"]


@pytest.mark.parametrize(
    ("entry", "encoding", "message"),
    [
        ({"why": "5"}, "utf-8", "line 3: why is '5'. It must be a number from 0 to 4"),
        ({"why": "-1"}, "utf-8", "line 3: why is '-1'"),
        ({"why": "02-May"}, "utf-8", "line 3: why is '02-May'"),
        ({"adjustment": "10%"}, "utf-8", "line 3: adjustment is '10%'"),
        ({"attempt": "2"}, "utf-8", "line 3: attempt is '2'"),
        ({"why": "1", "written_score": "2"}, "utf-8", "line 3: written_score is '2'"),
        ({"student": "Stüdent"}, "utf-8", "line 3: 'Stüdent' has two rows"),
        ({"student": "nobody"}, "utf-8", "line 3: 'nobody' was not graded"),
        ({"student": "-minus"}, "utf-8", "line 3: the row_key is not one"),
        ({"": "a note"}, "utf-8", "line 3: 'a note' is in column 17"),
        ({"why": "1"}, "cp1252", "Save it as 'CSV UTF-8'"),
    ],
)
def test_a_slip_is_named_and_nothing_is_lost(course, capsys, entry, encoding, message):
    course.type_in({"007": entry, "Stüdent": {"why": "1"}}, encoding=encoding)
    before = course.snapshot()
    assert course.run("marks") == 1
    assert message in capsys.readouterr().err
    assert course.snapshot() == before


def test_an_edit_to_a_computed_column_is_reported(course, capsys):
    course.type_in({"007": {"score": "9"}})
    assert course.marks()["007"]["score"] == "5"
    assert "007: score is computed, so '9' was not taken" in capsys.readouterr().out
    assert ",9," in (course.out / "grades.previous.csv").read_text(encoding="utf-8")


def test_a_mark_typed_with_a_change_of_attempt_is_pointed_out(course, capsys):
    course.enrol({"007.ipynb": "Changed."}, day=2)
    course.type_in({"007": {"attempt": "1", "why": "3"}})
    assert course.marks()["007"]["why"] == "recheck (was 3)"
    assert "007: why went to the attempt that the row showed" in capsys.readouterr().out


def test_two_written_questions_add_up_once_both_are_marked(tmp_path):
    how = cell("how", "Thus.", new_markdown_cell, points=2, grade=True, solution=True)
    course = Course(tmp_path, [*instructor_cells(), how])
    course.enrol(ANSWERS)
    first = copy_with(course, "a.csv", {"007": {"why": "3"}, "Stüdent": {"why": "3"}})
    second = copy_with(course, "b.csv", {"007": {"how": "0.5"}})
    assert column(course.marks(first, second), "total") == ["", "8.5", ""]
    assert "Reasons, part 2" in course.page("007")


def test_the_last_line_says_when_nothing_is_left(course, capsys):
    course.type_in(dict.fromkeys(course.rows, {"why": "4"}))
    course.marks()
    assert capsys.readouterr().out.splitlines()[-1].startswith("Nothing is left to do")


@pytest.mark.parametrize("moment", range(5))
def test_a_command_cut_short_leaves_the_old_record_or_the_new(course, monkeypatch, moment):
    """Moment 0 is just before the commit, and the others are before each file is moved."""
    sheet = copy_with(course, "a.csv", {"007": {"why": "2"}, "Stüdent": {"why": "3"}})
    calls = iter(range(99))

    def until_the_moment(step):
        def take(*arguments):
            if next(calls) == moment:
                raise KeyboardInterrupt
            return step(*arguments)

        return take

    with monkeypatch.context() as patch:
        patch.setattr(Gradebook, "commit", until_the_moment(Gradebook.commit))
        patch.setattr(Path, "replace", until_the_moment(Path.replace))
        assert course.run("marks", sheet) == 130
    assert column(course.marks(), "why") == (["", "2", "3"] if moment else ["", "", ""])
    assert ("3 / 4" in course.page("Stüdent")) == bool(moment)
    assert not (course.out / ".writing").exists()


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 3", "has format 3"), ("BEGIN EXCLUSIVE", "another olsbook command")],
)
def test_a_newer_or_busy_gradebook_is_left_alone(course, capsys, statement, message):
    with closing(sqlite3.connect(course.out / "gradebook.sqlite")) as database:
        database.execute(statement)
        assert course.run("marks") == 1
    assert message in capsys.readouterr().err


def test_a_folder_without_grades_is_named(tmp_path, capsys):
    assert Course(tmp_path).run("marks") == 1
    assert "Nothing has been graded into" in capsys.readouterr().err


def test_a_page_stays_small_however_much_was_written(course):
    course.enrol({"long.ipynb": r"$\frac{a_1^2}{b}$ " * 1100})
    assert len(course.page("long").encode()) < 100_000
    assert r"\frac{a_1^2}{b}" in course.page("long")
