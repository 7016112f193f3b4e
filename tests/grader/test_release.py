"""Student versions hold nothing private, stay current, and never replace anybody's work."""

import json
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_output
from small_course import SECRETS, Course, answer, cell, instructor_cells, position, save

from olsbook.cli import main
from olsbook_grader.stamp import is_untouched


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def release(course, *names):
    return main(["release", *names, "--source", str(course.source), "--out", str(course.out)])


def test_nothing_private_is_released(course):
    path = course.source / "small" / "small.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[4].outputs = [new_output("stream", text="solution_marker")]
    notebook.cells[-1].attachments = {"sketch.png": {"image/png": "model_answer_marker"}}
    notebook.metadata.widgets = {"state": "solution_marker"}
    nbformat.write(notebook, path)
    for name in ("small.py", "small.html", "old.ipynb", ".ipynb_checkpoints/small.ipynb"):
        save(path.parent / name, b"solution_marker")
    save(path.parent / "export.txt", b"### BEGIN SOLUTION\nsolution_marker")
    save(path.parent / "data" / "points.csv", b"1,2\n")

    assert release(course) == 0
    files = sorted(p for p in course.out.rglob("*") if p.is_file())
    assert files == [course.out / "data" / "points.csv", course.out / "small.ipynb"]
    assert not [secret for secret in SECRETS if secret in files[1].read_text()]
    released = nbformat.read(files[1], 4)
    nbformat.validate(released)
    assert released.cells[1].source == 'STUDENT_ID = "your-id-here"'
    assert "YOUR CODE HERE" in released.cells[4].source
    assert released.cells[5].source == "require(double(3) == 6, 'Look at double again.')"


def test_an_untouched_release_is_brought_up_to_date(course):
    data = save(course.source / "small" / "points.csv", b"1")
    release(course)
    course.write([*instructor_cells(), answer("triple", "3 * x")])
    data.write_bytes(b"2")
    assert release(course) == 0
    assert "def triple" in (course.out / "small.ipynb").read_text()
    assert (course.out / "points.csv").read_bytes() == b"2"


@pytest.mark.parametrize("work", ["answer", "output", "damage", "data"])
def test_work_is_never_overwritten(course, capsys, work):
    save(course.source / "small" / "points.csv", b"1")
    release(course)
    path = course.out / ("points.csv" if work == "data" else "small.ipynb")
    notebook = course.solved() if work == "answer" else course.blank()
    if work == "output":
        notebook["cells"][position(notebook, "double")]["outputs"] = [new_output("stream")]
    before = save(path, notebook if work in ("answer", "output") else b"{ mine").read_bytes()
    course.write(instructor_cells(), "second")

    assert release(course) == 1
    assert path.read_bytes() == before
    assert f"worked in {path}" in capsys.readouterr().err
    assert json.loads((course.out / "second.ipynb").read_bytes())["cells"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BEGIN HIDDEN", "BEGIN HIDEN", "cell 6 has a misspelt or unpaired delimiter"),
        ("HIDDEN TESTS", "HIDDEN TEST", "cell 6 has a misspelt or unpaired delimiter"),
        ("HIDDEN TESTS", "hidden tests", "cell 6 has a misspelt or unpaired delimiter"),
        ("### END SOLUTION", "", "no end solution statement"),
        ("require(double", "### AUTOTEST (double", "AUTOTEST"),
        ('"grade_id": "square"', '"grade_id": "double"', "Duplicate grade id: double"),
        ('"cells"', "cells", "small.ipynb"),
    ],
)
def test_a_faulty_source_is_refused(course, capsys, old, new, message):
    path = course.source / "small" / "small.ipynb"
    path.write_text(path.read_text().replace(old, new))
    assert release(course) == 1
    assert message in capsys.readouterr().err
    assert not course.out.exists()


def test_one_faulty_source_does_not_hold_back_the_others(course, capsys):
    course.write([*instructor_cells(), cell("auto", "### AUTOTEST x", grade=True, points=1)], "a")
    assert release(course) == 1
    assert "a was not released" in capsys.readouterr().err
    assert [path.name for path in course.out.iterdir()] == ["small.ipynb"]
    assert is_untouched(course.out / "small.ipynb")
    assert not is_untouched(course.source / "small" / "small.ipynb")


OTHER_SETTINGS = """\
c = get_config()
c.{scope}ClearSolutions.begin_solution_delimeter = "DEBUT REPONSE"
c.{scope}ClearSolutions.end_solution_delimeter = "FIN REPONSE"
c.{scope}ClearHiddenTests.begin_test_delimeter = "DEBUT SECRET"
c.{scope}ClearHiddenTests.end_test_delimeter = "FIN SECRET"
c.{ignorer}.ignore = ["key*", "private"]
c.CourseDirectory.include = ["*.ipynb", "*.csv", "*.txt"]
"""


def translate(course):
    path = course.source / "small" / "small.ipynb"
    text = path.read_text().replace("BEGIN SOL", "DEBUT SOL").replace("END SOL", "FIN SOL")
    text = text.replace("BEGIN HID", "DEBUT HID").replace("END HID", "FIN HID")
    path.write_text(text.replace("SOLUTION", "REPONSE").replace("HIDDEN TESTS", "SECRET"))
    return path


@pytest.mark.parametrize(
    ("place", "scope", "ignorer"),
    [
        ("nbgrader_config.py", "", "CourseDirectory"),
        ("jupyter/nbgrader_config.py", "GenerateAssignment.", "NbGrader"),
        ("jupyter/jupyter_config.py", "", "CourseDirectory"),
    ],
)
def test_a_courses_own_settings_are_honoured(course, monkeypatch, place, scope, ignorer):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(course.root / "jupyter"))
    settings = OTHER_SETTINGS.format(scope=scope, ignorer=ignorer)
    save(course.root / place, settings.encode())
    folder = translate(course).parent
    for name in ("key.csv", "private/a.csv", "data/key2.csv", "answers.npy", "data/points.csv"):
        save(folder / name, b"1")
    save(folder / "export.txt", b"# DEBUT REPONSE")

    assert release(course) == 0
    files = sorted(p for p in course.out.rglob("*") if p.is_file())
    assert files == [course.out / "data" / "points.csv", course.out / "small.ipynb"]
    assert not [secret for secret in SECRETS if secret in files[1].read_text()]


def test_settings_are_found_above_a_source_that_lies_deeper(tmp_path):
    course = Course(tmp_path / "spring")
    settings = OTHER_SETTINGS.format(scope="", ignorer="CourseDirectory")
    save(tmp_path / "nbgrader_config.py", settings.encode())
    translate(course)
    assert release(course) == 0
    assert "hidden_marker" not in (course.out / "small.ipynb").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("import a_library_of_the_course", "a_library_of_the_course"),
        ("c.GenerateAssignment.preprocessors = ['course.Strip']", "course.Strip"),
        ("c.Exporter.preprocessors = ['nbconvert.preprocessors.TagRemovePreprocessor']", "TagRem"),
        ("c.GenerateAssignment.post_convert_hook = print", "post_convert_hook"),
        ("c.BaseConverter.exporter_class = 'nbconvert.PythonExporter'", "PythonExporter"),
        ("c.CourseDirectory.ignore = ['small.*']", "leave this notebook out"),
        (OTHER_SETTINGS.format(scope="", ignorer="CourseDirectory"), "unpaired delimiter"),
    ],
)
def test_settings_that_cannot_be_followed_release_nothing(course, capsys, settings, message):
    save(course.root / "nbgrader_config.py", settings.encode())
    assert release(course) == 1
    assert message in capsys.readouterr().err
    assert not course.out.exists()


def test_an_unknown_name_lists_the_known_ones(course, capsys):
    assert release(course, "smal") == 1
    assert "small." in capsys.readouterr().err


def test_a_missing_extra_is_named_without_a_traceback():
    program = "import sys; sys.modules['nbformat'] = None; import olsbook.cli as c; exit(c.main())"
    run = subprocess.run([sys.executable, "-c", program, "release"], capture_output=True, text=True)
    assert run.returncode == 1
    assert '".[classroom]"' in run.stderr
    assert "Traceback" not in run.stderr
