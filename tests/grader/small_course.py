"""A small assignment, and ways to hand it in, for the grader's tests."""

import csv
import json
import shutil
import subprocess
import zipfile
from functools import cache

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from olsbook.cli import main
from olsbook_grader.assignment import load_assignment
from olsbook_grader.attempts import Record
from olsbook_grader.enrolment import add_attempt
from olsbook_grader.gradebook import open_gradebook
from olsbook_grader.outputs import publish, take_sheets
from olsbook_grader.release import student_files
from olsbook_grader.stamp import digest
from olsbook_grader.submissions import open_download

# Each stands in one private part of the assignment.
SECRETS = ("solution_marker", "hidden_marker", "7654321", "model_answer_marker", "scheme_marker")
RIGHT = {
    "double": "def double(x):\n    return x + x",
    "square": "def square(x):\n    return x**2",
    "why": r"Because $\nabla J = X^\top (X\theta - y)$ vanishes.",
}


def cell(name, source, new=new_code_cell, points=None, **flags):
    metadata = {"grade": False, "solution": False, "locked": False, "task": False, **flags}
    metadata |= {"grade_id": name, "schema_version": 3}
    if points is not None:
        metadata["points"] = points
    return new(source, id=f"cell-{name}", metadata={"nbgrader": metadata})


def answer(name, result):
    body = f"### BEGIN SOLUTION\n    return {result}  # solution_marker\n    ### END SOLUTION"
    return cell(name, f"def {name}(x):\n    {body}", solution=True)


def check(name, points, visible, hidden):
    source = (
        f"require({name}(3) == {visible}, 'Look at {name} again.')\n"
        "### BEGIN HIDDEN TESTS\n"
        f"assert {name}(7654321) == {hidden}, 'hidden_marker'\n"
        "### END HIDDEN TESTS"
    )
    return cell(f"{name}-check", source, points=points, grade=True, locked=True)


def instructor_cells():
    """5 automatic points and 4 written ones."""
    return [
        new_markdown_cell("# Small\n\nAnswer every question.", id="title"),
        cell("student-id", 'STUDENT_ID = "your-id-here"', solution=True),
        cell("setup", "from olsbook.classroom.checks import require", locked=True),
        new_markdown_cell("## Doubling\n\nReturn twice x.", id="ask-double"),
        answer("double", "2 * x"),
        check("double", 2, 6, 2 * 7654321),
        new_markdown_cell("## Squaring\n\nReturn the square of x.", id="ask-square"),
        answer("square", "x * x"),
        check("square", 3, 9, 7654321**2),
        new_markdown_cell("## Reasons\n\nSay why it is a minimum.", id="ask-why"),
        cell(
            "why",
            "BEGIN SOLUTION\nmodel_answer_marker\n"
            "BEGIN MARK SCHEME\nscheme_marker\nEND MARK SCHEME\nEND SOLUTION",
            new=new_markdown_cell,
            points=4,
            grade=True,
            solution=True,
        ),
    ]


def position(notebook, name):
    return [cell["id"] for cell in notebook["cells"]].index(f"cell-{name}")


def add_cell(notebook, place, source, new=new_code_cell):
    notebook["cells"].insert(place, new(source))
    return notebook


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def save_zip(path, files, day=1):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else json.dumps(content)
            member = zipfile.ZipInfo(name, (2026, 9, day, 12, 0, 0))
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def write_rows(path, rows, changes=None, encoding="utf-8-sig", delimiter=","):
    """Save `rows` with `changes`, both by student, as a spreadsheet would: sorted anew."""
    rows = [row | (changes or {}).get(name, {}) for name, row in reversed(rows.items())]
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, {n: "" for row in rows for n in row}, delimiter=delimiter)
        writer.writeheader()
        writer.writerows([*rows, {}])
    return path


@cache
def _sandbox_problem():
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    command = ["bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--dev-bind"]
    trial = subprocess.run([*command, "/", "/", "true"], capture_output=True, text=True)
    return f"bubblewrap cannot run here: {trial.stderr}" if trial.returncode else None


def need_sandbox():
    if problem := _sandbox_problem():
        pytest.skip(problem)


class Course:
    """An instructor's folders, with the assignment `small` in them."""

    def __init__(self, root, cells=None):
        self.root, self.source = root, root / "source"
        self.inbox, self.out = root / "inbox", root / "out"
        self.write(cells or instructor_cells())

    def write(self, cells, name="small"):
        (self.source / name).mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=cells), self.source / name / f"{name}.ipynb")

    def blank(self, name="small"):
        *_, notebook = student_files(load_assignment(self.source, name)).values()
        return json.loads(notebook)

    def solved(self, **changes):
        """The student version with right answers, but for `changes`, which go by grade_id."""
        notebook = self.blank()
        for name, source in (RIGHT | changes).items():
            notebook["cells"][position(notebook, name.replace("_", "-"))]["source"] = source
        return notebook

    def hand_in(self, notebooks):
        """Make `notebooks`, by student, the only ones in the inbox."""
        shutil.rmtree(self.inbox, ignore_errors=True)
        for student, notebook in notebooks.items():
            save(self.inbox / f"{student}.ipynb", notebook)

    def arguments(self, *options, submissions=None, name="small"):
        places = [submissions or self.inbox, "--out", self.out, "--source", self.source]
        return ["grade", name, *map(str, places), *options]

    def grade(self, *options, **keywords):
        need_sandbox()
        assert main(self.arguments(*options, **keywords)) == 0
        return self.rows

    def enrol(self, answers, day=1, ids=None):
        """Record a written answer and 5 automatic points for each file name, and run nothing."""
        outline = load_assignment(self.source, "small").outline
        files = {name: text.encode() for name, text in answers.items()}
        self.out.mkdir(exist_ok=True)
        with (
            open_download(save_zip(self.root / "enrol.zip", files, day), {"small"}) as download,
            open_gradebook(self.out, outline) as gradebook,
        ):
            take_sheets(self.out, gradebook)
            for submission in download.submissions:
                text = submission.notebooks[0].read().decode()
                record = Record(outline.version, scores={q.id: q.points for q in outline.automatic})
                record.student_ids = (ids or {}).get(submission.origin.name, [])
                for question in outline.written:
                    record.answers[question.id], record.digests[question.id] = text, digest(text)
                origin = submission.origin
                add_attempt(gradebook, origin, record, titled=False, alone=False).take(record, "")
            publish(self.out, gradebook)
        return self.rows

    def type_in(self, changes, **saving):
        write_rows(self.out / "grades.csv", self.rows, changes, **saving)

    def run(self, command, *arguments):
        return main([command, str(self.out), *map(str, arguments)])

    def marks(self, *sheets):
        assert self.run("marks", *sheets) == 0
        return self.rows

    def snapshot(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    @property
    def rows(self):
        return read_rows(self.out / "grades.csv")

    def page(self, student):
        return (self.out / "feedback" / f"{student}.html").read_text(encoding="utf-8")
