"""Totals and feedback go back in the forms that Canvas's and Moodle's importers read."""

import json
import zipfile

import nbformat
import pytest
from small_course import SECRETS, Course, save

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Smaller (7),1. Small (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,9.00,(read only)
"Doe, Jane",101,007,jd,A,1.50,,=1
"Doe, Jane",102,008,jd2,A,,4.00,
"Roe, Rö",103,009,rr,A,,3.00,
"Poe, Pat",104,010,pp,A,,EX,
"Moe, Max",105,011,mm,A,,2.00,
"""
MOODLE = """\
\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (grade),Feedback comments\r
Participant 71,Jane Doe,a@example.org,Submitted for grading - 2 days late,,9.00,Yes,-,Seen\r
Participant 72,Rö_Roe,b@example.org,Submitted for grading,,9.00,Yes,-,\r
Participant 73,Max Moe,c@example.org,No submission,,9.00,Yes,-,\r
"""
GERMAN_TEAMS = """\
ID;Vollständiger Name;Status;Gruppe;Bewertung;Bestwertung;Änderbar;Zuletzt geändert
Teilnehmer/in5;Jane Doe;Abgegeben;Team B;;9,00;Ja;-
Teilnehmer/in6;Rö Roe;Abgegeben;Team A;;9,00;Ja;-
Teilnehmer/in7;Max Moe;Abgegeben;Team A;;9,00;Ja;-
Teilnehmer/in8;Pat Poe;Abgegeben;Standardgruppe;;9,00;Ja;-
"""


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def marked(course, points, **ids):
    """Enrol each file, and type its points without running `olsbook marks`."""
    rows = course.enrol({name: f"Answer {n}." for n, name in enumerate(points)}, ids=ids)
    pages = {name: course.page(name) for name in rows}
    course.type_in(
        {
            next(name for name in rows if f"Answer {n}." in pages[name]): {"why": mark}
            for n, mark in enumerate(points.values())
        }
    )


def export(course, lms, text, *options):
    assert (
        course.run("export", f"--{lms}", save(course.root / "in.csv", text.encode()), *options) == 0
    )
    with zipfile.ZipFile(course.out / f"{lms}-feedback.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert not [secret for secret in SECRETS if secret in "".join(files.values())]
    return (course.out / f"{lms}.csv").read_bytes().decode(), files


def test_canvas_gets_its_own_sheet_back_with_only_the_totals_changed(course, capsys):
    uploads = {
        "doejane_101_9001_small.ipynb": "3.5",
        "doejane_LATE_102_9002_my_2_work.ipynb": "1",
        "roerö_103_9003_small.ipynb": "",
        "poepat_104_9004_small.ipynb": "4",
    }
    marked(course, uploads | {"gone_999_9005_small.ipynb": "2"})
    sheet, files = export(course, "canvas", CANVAS)
    assert sheet == CANVAS.replace("1.50,,", "1.50,8.5,").replace("4.00", "6")
    assert sorted(files) == sorted(uploads)
    notebook = json.loads(files["doejane_101_9001_small.ipynb"])
    nbformat.validate(notebook)
    assert "**Total: 8.5 / 9**" in notebook["cells"][0]["source"]
    said = capsys.readouterr().out
    for line in [
        "lms_id): 1\n  gone (999)\n",
        "not graded: 1\n  Moe, Max (105)\n",
        "want of a total: 1\n  roerö (103)\n",
        "this work: 1\n  Poe, Pat (104)\n",
        "Doe, Jane (102): 4.00 becomes 6\n",
    ]:
        assert line in said
    before = course.snapshot()
    export(course, "canvas", CANVAS)
    assert course.snapshot() == before


def test_without_a_number_only_a_sure_match_is_filled_in(course, capsys):
    names = ["jd.ipynb", "Doe Jane.ipynb", "mine.ipynb", "copied.ipynb", "mm (103).ipynb"]
    marked(course, dict.fromkeys(names, "1"), mine=["009"], copied=["007"])
    course.type_in({"mm (103)": {"lms_id": "105"}})
    sheet, files = export(course, "canvas", CANVAS)
    assert sheet == CANVAS.replace("3.00", "6").replace("2.00", "6")
    said = capsys.readouterr().out
    assert "mine is Roe, Rö (103)" in said
    assert "jd: another also matches Doe, Jane (101)" in said
    assert not files


def test_moodle_gets_its_worksheet_and_a_folder_for_each_student(course):
    folders = ["Jane Doe_71_assignsubmission_file", "Rö Roe_72_assignsubmission_file"]
    marked(course, {f"{folders[0]}/a.ipynb": "3.5", f"{folders[1]}_/a.ipynb": ""})
    sheet, files = export(course, "moodle", MOODLE)
    assert sheet == MOODLE.replace("late,,", "late,8.5,")
    assert list(files) == [f"{folder}/feedback.html" for folder in folders]
    assert files[f"{folders[0]}/feedback.html"] == course.page("Jane Doe (71)")
    assert [row["late"] for row in course.rows.values()] == ["yes", ""]


def test_a_moodle_groups_number_is_not_taken_for_a_participants(course, capsys):
    folders = {"Team A_5": "3.5", "Team B_6": "1", "Standardgruppe": "2"}
    marked(course, {f"{name}_assignsubmission_file/a.ipynb": n for name, n in folders.items()})
    sheet, files = export(course, "moodle", GERMAN_TEAMS)
    assert [line.split(";")[4] for line in sheet.splitlines()[1:]] == ["6", "8,5", "8,5", "7"]
    assert [name[:8] for name in files] == ["Team A_5", "Team B_6"]
    assert "their feedback: 1\n  Standardgruppe\n" in capsys.readouterr().out


@pytest.mark.parametrize(("points", "grade"), [("scaled", "94.44"), ("unscaled", "8.5")])
def test_another_maximum_needs_a_choice(course, points, grade):
    marked(course, {"Participant_71_assignsubmission_file/a.ipynb": "3.5"})
    sheet, _ = export(course, "moodle", MOODLE.replace("9.00", "100.00"), "--points", points)
    assert f"late,{grade},100.00" in sheet


@pytest.mark.parametrize(
    ("lms", "text", "message"),
    [
        ("canvas", CANVAS.replace("9.00", "100"), "is out of 100, and the assignment is out of 9"),
        ("canvas", CANVAS.replace("9.00", '"1,000.00"'), "is out of 1000, and"),
        ("canvas", CANVAS.replace("1. Small", "Week 1"), "--column: 'Smaller (7)', 'Week 1 (8)'"),
        ("canvas", CANVAS.replace(",101,", ",901,"), "Nobody in"),
        ("canvas", MOODLE, "is not an export of Canvas's gradebook"),
        ("moodle", CANVAS, "is not a grading worksheet"),
        ("moodle", GERMAN_TEAMS.replace("9,00", "gut"), "gives no maximum grade"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused(course, capsys, lms, text, message):
    marked(course, {"doejane_101_9001_small.ipynb": "3.5"})
    before = course.snapshot()
    assert course.run("export", f"--{lms}", save(course.root / "in.csv", text.encode())) == 1
    assert message in capsys.readouterr().err
    assert course.snapshot() == before


def test_a_column_can_be_named(course):
    marked(course, {"doejane_101_9001_small.ipynb": "3.5"})
    text = CANVAS.replace("1. Small", "Week 1")
    assert "1.50,8.5," in export(course, "canvas", text, "--column", "Week 1")[0]
