"""Grade a class: score the submissions side by side, then write everything at once."""

import shutil
import tempfile
from collections import Counter
from multiprocessing.pool import ThreadPool
from pathlib import Path

import joblib

from olsbook_grader.assignment import Assignment, load_assignment
from olsbook_grader.feedback import page_name, write_feedback, write_marking
from olsbook_grader.gradebook import Entries, Gradebook, Student, open_gradebook
from olsbook_grader.limits import ClassroomError, Limits
from olsbook_grader.sandbox import open_sandbox
from olsbook_grader.scoring import Scorer
from olsbook_grader.spreadsheet import COLUMNS, number, read_entries, write_grades
from olsbook_grader.submissions import Submission, open_submissions


def grade(
    name: str,
    submissions: Path,
    out: Path,
    *,
    source: Path,
    limits: Limits,
    jobs: int | None = None,
    isolate: bool = True,
) -> None:
    """Grade `submissions` into `out`. Students graded there before keep their rows."""
    assignment = load_assignment(source, name)
    _check_request(assignment, submissions, out)
    titles = {name, assignment.path.stem, assignment.path.parent.name}
    private = [source, submissions, out, Path.home()]
    with (
        open_submissions(submissions, titles) as students,
        open_sandbox(assignment, limits, private, isolate) as sandbox,
    ):
        if not isolate:
            print("No sandbox: students' code can reach your files and your network.")
        print(f"Running the instructor version of {name}")
        scorer = Scorer(assignment, sandbox)
        out.mkdir(parents=True, exist_ok=True)
        with open_gradebook(out, assignment) as gradebook:
            read_entries(out / "grades.csv", gradebook)  # To report a slip before the long wait.
            _score_class(scorer, students, gradebook, jobs or joblib.cpu_count())
            _publish(out, gradebook)
            _summarise(out, gradebook)


def _check_request(assignment: Assignment, submissions: Path, out: Path) -> None:
    for folder, what in [(submissions, "submissions"), (assignment.path.parent, "assignment")]:
        if out.resolve().is_relative_to(folder.resolve()):
            raise ClassroomError(f"--out must lie outside the {what} ({folder}).")
    if not assignment.questions:
        raise ClassroomError(f"{assignment.path} has no cell to which nbgrader gives points.")
    for question in assignment.questions:
        if question.id in COLUMNS:
            raise ClassroomError(
                f"{assignment.path}: rename the cell {question.id}; grades.csv uses that name."
            )


def _score_class(
    scorer: Scorer, submissions: list[Submission], gradebook: Gradebook, jobs: int
) -> None:
    pool = ThreadPool(min(jobs, len(submissions)))
    try:
        for done, record in enumerate(pool.imap_unordered(scorer.score, submissions), 1):
            gradebook.save_record(record)
            score = number(Student(scorer.assignment, record, Entries()).score) or "no score"
            outcome = f"{score}, {record.status}. {record.note}".strip()
            print(f"[{done}/{len(submissions)}] {record.student}: {outcome}")
    finally:
        scorer.stop.set()
        pool.terminate()
        pool.join()


def _publish(out: Path, gradebook: Gradebook) -> None:
    """Write every file aside, then move each into place, so that none is ever half written."""
    grades = out / "grades.csv"
    with tempfile.TemporaryDirectory(dir=out, prefix=".writing-") as folder:
        aside = Path(folder)
        dropped = read_entries(grades, gradebook)  # Points may have been entered meanwhile.
        write_grades(aside / grades.name, gradebook)
        for top in (aside, out):
            (top / "feedback").mkdir(exist_ok=True)
        for student in gradebook:
            write_feedback(aside / "feedback" / page_name(student.record.student), student)
        if gradebook.assignment.written:
            write_marking(aside / "marking.html", gradebook)
        if grades.exists():
            shutil.copyfile(grades, out / "grades.previous.csv")
        (aside / grades.name).replace(grades)
        gradebook.commit()
        for page in list(aside.rglob("*.html")):
            page.replace(out / page.relative_to(aside))
    if dropped:
        print(
            "Automatic points are always rewritten; put adjustments in a column of your own. "
            "These edits are now only in grades.previous.csv:",
            *dropped,
            sep="\n  ",
        )


def _summarise(out: Path, gradebook: Gradebook) -> None:
    statuses = Counter(student.status for student in gradebook)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"Wrote {out / 'grades.csv'} and {out / 'feedback'}: {counts}.")
    if shared := sum(bool(student.entries.row["duplicate_id"]) for student in gradebook):
        print(f"{shared} students share a student ID: see the column duplicate_id.")
    if unmarked := sum(s.record.was_read and s.written_score is None for s in gradebook):
        print(f"Written answers to mark: {unmarked}. They are in {out / 'marking.html'}.")
