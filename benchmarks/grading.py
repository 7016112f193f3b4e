"""Grade the same 30 notebooks with `olsbook grade` and with plain nbgrader, and mark 300."""

import copy
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import joblib
import nbformat
from nbgrader import utils
from nbgrader.api import Gradebook

from benchmarks.timing import print_table
from olsbook_grader.assignment import ID_CELL, grade_id, load_assignment
from olsbook_grader.attempts import Origin
from olsbook_grader.enrolment import add_attempt
from olsbook_grader.gradebook import open_gradebook
from olsbook_grader.outputs import publish

SOURCE = Path(__file__).resolve().parents[1] / "assignments"
NAME = "derivatives"
STUDENTS = 30
LARGE_CLASS = 300


def write_class(course):
    """One student in five is right throughout. The others each leave one answer blank."""
    assignment = load_assignment(SOURCE, NAME)
    cells = assignment.source.cells
    answers = [i for i, c in enumerate(cells) if utils.is_solution(c) and c.cell_type == "code"]
    (id_cell,) = (i for i in answers if grade_id(cells[i]) == ID_CELL)
    answers.remove(id_cell)
    for number in range(STUDENTS):
        notebook = copy.deepcopy(assignment.released)
        notebook.cells[id_cell].source = f'STUDENT_ID = "s{number}"'
        for index in answers:
            if number % 5 == 0 or index != answers[number % len(answers)]:
                notebook.cells[index].source = cells[index].source
        folder = course / "submitted" / f"s{number}" / NAME
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{NAME}.ipynb")


def seconds(course, *command, says=""):
    """`says` must be in what it prints, so that the time is that of the work that was meant."""
    start = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-m", *command], cwd=course, capture_output=True, text=True
    )
    if run.returncode or says not in run.stdout:
        sys.exit(run.stdout + run.stderr)
    return time.perf_counter() - start


def require_equal_scores(course):
    with (course / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        ours = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        theirs = {s.student.id: s.code_score for s in gradebook.assignment_submissions(NAME)}
    if ours != theirs:
        sys.exit(f"The scores differ.\nolsbook: {ours}\nnbgrader: {theirs}")


def write_large_class(course):
    """Copy the graded attempts, each with a written answer of its own the size of the model one."""
    (course / "large").mkdir()
    with open_gradebook(course / "out") as small:
        outline, records = small.outline, [student.record for student in small]
    assignment, (question,) = load_assignment(SOURCE, NAME), outline.written
    model = assignment.source.cells[max(assignment.questions)].source.partition("### BEGIN MARK")[0]
    with open_gradebook(course / "large", outline) as gradebook:
        for n in range(1, LARGE_CLASS + 1):
            # The subscripts keep one student's formulas from serving another's out of a cache.
            answer = re.sub(r"\$([^$]+)\$", rf"${{\1}}_{{{n}}}$", model)
            record = replace(records[n % STUDENTS], student_ids=[f"s{n}"], typeset={})
            record.answers, record.digests = {question.id: answer}, {question.id: str(n)}
            origin = Origin(
                f"s{n}", "canvas", str(n), 9000 + n, file=f"s{n}_{n}_{9000 + n}_a.ipynb"
            )
            origin.fingerprint = str(n)
            add_attempt(gradebook, origin, record, titled=False, alone=False).take(record, "")
        publish(course / "large", gradebook)
    sheets = {
        "marks.csv": (f"student,{question.id}", "s{0} ({0}),4"),
        "canvas.csv": (f"Student,ID,Section,{NAME} (1)", "s{0},{0},A,"),
        "moodle.csv": ("Identifier,Full name,Grade,Maximum Grade", "Participant {0},s{0},,25.00"),
    }
    for name, (header, row) in sheets.items():
        (course / name).write_text("\n".join([header, *map(row.format, range(1, LARGE_CLASS + 1))]))


def main():
    # nbgrader looks for alembic on the path.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        shutil.copytree(SOURCE / NAME, course / "source" / NAME)
        write_class(course)
        seconds(course, "nbgrader", "generate_assignment", NAME)
        plain = sum(
            seconds(course, "nbgrader", s, NAME) for s in ("autograde", "generate_feedback")
        )
        grade = ["olsbook", "grade", NAME, "submitted", "--out", "out", "--source", "source"]
        grading = {
            "`nbgrader autograde`, then `generate_feedback`": plain,
            "`olsbook grade`": seconds(course, *grade),
            "The same again, with nothing changed": seconds(
                course, *grade, says=f"not run again: {STUDENTS}"
            ),
        }
        require_equal_scores(course)
        write_large_class(course)
        commands = {"marks large marks.csv": f"marks.csv: {LARGE_CLASS}"}
        for lms in ("canvas", "moodle"):
            commands[f"export large --{lms} {lms}.csv"] = f"{LARGE_CLASS} of {LARGE_CLASS} grades"
        marking = {c: seconds(course, "olsbook", *c.split(), says=s) for c, s in commands.items()}
    print_table(
        f"Grading {STUDENTS} submissions of `{NAME}` on {joblib.cpu_count()} cores",
        ["Command", "Seconds", "Times as fast as nbgrader"],
        [[command, f"{taken:.1f}", f"{plain / taken:.1f}"] for command, taken in grading.items()],
    )
    print_table(
        f"Marks and export for {LARGE_CLASS} students",
        ["Command", "Seconds"],
        [[f"`olsbook {command}`", f"{taken:.1f}"] for command, taken in marking.items()],
    )


if __name__ == "__main__":
    main()
