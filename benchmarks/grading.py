"""Grade the same 30 notebooks with `olsbook grade` and with plain nbgrader."""

import copy
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import nbformat
from nbgrader import utils
from nbgrader.api import Gradebook

from benchmarks.timing import print_table
from olsbook_grader.assignment import ID_CELL, grade_id, load_assignment

SOURCE = Path(__file__).resolve().parents[1] / "assignments"
NAME = "derivatives"
STUDENTS = 30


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


def seconds(course, *command):
    start = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-m", *command], cwd=course, capture_output=True, text=True
    )
    if run.returncode:
        sys.exit(run.stderr)
    return time.perf_counter() - start


def require_equal_scores(course):
    with (course / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        ours = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        theirs = {s.student.id: s.code_score for s in gradebook.assignment_submissions(NAME)}
    if ours != theirs:
        sys.exit(f"The scores differ.\nolsbook: {ours}\nnbgrader: {theirs}")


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
        ours = seconds(
            course, "olsbook", "grade", NAME, "submitted", "--out", "out", "--source", "source"
        )
        require_equal_scores(course)
    print_table(
        f"Grading {STUDENTS} submissions of `{NAME}` on {joblib.cpu_count()} cores",
        ["Command", "Seconds", "Share of nbgrader's time"],
        [
            ["`nbgrader autograde`, then `generate_feedback`", f"{plain:.1f}", "1.00"],
            ["`olsbook grade`", f"{ours:.1f}", f"{ours / plain:.2f}"],
        ],
    )


if __name__ == "__main__":
    main()
