"""Grade a class: score what is new or changed side by side, then write everything at once."""

from collections.abc import Iterator
from multiprocessing.pool import ThreadPool
from pathlib import Path

import joblib

from olsbook_grader.assignment import Assignment, load_assignment
from olsbook_grader.attempts import Attempt, Record
from olsbook_grader.enrolment import add_attempt, known_attempt
from olsbook_grader.gradebook import Gradebook, open_gradebook
from olsbook_grader.limits import ClassroomError, Limits, Status
from olsbook_grader.outputs import publish, summarise, take_sheets
from olsbook_grader.sandbox import Sandbox, open_sandbox
from olsbook_grader.scoring import Scorer
from olsbook_grader.stamp import digest
from olsbook_grader.submissions import Download, Submission, is_titled, open_download
from olsbook_grader.tables import number


def grade(
    name: str,
    submissions: Path,
    out: Path,
    *,
    source: Path,
    limits: Limits,
    jobs: int | None = None,
    isolate: bool = True,
    again: bool = False,
    list_passed_over: bool = False,
) -> None:
    """Grade `submissions` into `out`. Whatever was graded or entered there before is kept."""
    assignment = load_assignment(source, name)
    _check_request(assignment, submissions, out)
    titles = {title.lower() for title in (name, assignment.path.stem, assignment.path.parent.name)}
    with (
        open_download(submissions, titles) as download,
        open_sandbox(assignment, limits, [source, submissions, out, Path.home()], isolate) as box,
    ):
        if not isolate:
            print("No sandbox: students' code can reach your files and your network.")
        scorer = None if out.exists() else _scorer(assignment, box)
        out.mkdir(parents=True, exist_ok=True)
        with open_gradebook(out, assignment.outline) as gradebook:
            take_sheets(out, gradebook)  # To report a slip before the long wait.
            attempts = {id(s): known_attempt(gradebook, s.origin) for s in download.submissions}
            todo = [
                submission
                for submission in download.submissions
                if again or not _is_current(attempts[id(submission)], assignment, box)
            ]
            if unchanged := len(download.submissions) - len(todo):
                print(f"Unchanged since they were graded, and not run again: {unchanged}")
            if todo:
                scored = _score(
                    scorer or _scorer(assignment, box), todo, jobs or joblib.cpu_count()
                )
                for submission, record in sorted(scored, key=lambda pair: pair[0].origin.name):
                    origin, alone = submission.origin, len(download.submissions) == 1
                    titled = is_titled(origin.label, titles)
                    attempt = attempts[id(submission)] = attempts[id(submission)] or add_attempt(
                        gradebook, origin, record, titled=titled, alone=alone
                    )
                    attempt.take(record, _conditions(record, assignment, box))
                take_sheets(out, gradebook, quietly=True)  # Marks may have been entered meanwhile.
            rows = publish(out, gradebook)
            _report_attempts(gradebook, [attempt for attempt in attempts.values() if attempt])
            _report_passed_over(download, attempts, list_passed_over)
            summarise(out, gradebook, rows)


def _check_request(assignment: Assignment, submissions: Path, out: Path) -> None:
    for folder, what in [(submissions, "submissions"), (assignment.path.parent, "assignment")]:
        if out.resolve().is_relative_to(folder.resolve()):
            raise ClassroomError(f"--out must lie outside the {what} ({folder}).")
    if not assignment.questions:
        raise ClassroomError(f"{assignment.path} has no cell to which nbgrader gives points.")


def _scorer(assignment: Assignment, sandbox: Sandbox) -> Scorer:
    print(f"Running the instructor version of {assignment.name}")
    return Scorer(assignment, sandbox)


def _conditions(record: Record, assignment: Assignment, sandbox: Sandbox) -> str:
    """What a result rests on. More time or a new library matters only where there was trouble."""
    had_trouble = record.status != Status.OK or record.concerns
    return digest([assignment.fingerprint, sandbox.fingerprint if had_trouble else ""])


def _is_current(attempt: Attempt | None, assignment: Assignment, sandbox: Sandbox) -> bool:
    if attempt is None or attempt.record.status == Status.GRADER_ERROR:
        return False
    return attempt.conditions == _conditions(attempt.record, assignment, sandbox)


def _score(
    scorer: Scorer, todo: list[Submission], jobs: int
) -> Iterator[tuple[Submission, Record]]:
    pool = ThreadPool(min(jobs, len(todo)))
    try:
        results = pool.imap_unordered(lambda each: (each, scorer.score(each)), todo)
        for done, (submission, record) in enumerate(results, 1):
            outcome = (
                f"{number(record.score) or 'no score'}, {record.status}. {record.note}".strip()
            )
            print(f"[{done}/{len(todo)}] {submission.origin.name}: {outcome}")
            yield submission, record
    finally:
        scorer.stop.set()
        pool.terminate()
        pool.join()


def _report_attempts(gradebook: Gradebook, attempts: list[Attempt]) -> None:
    graded = {attempt.id for attempt in attempts}
    for student in (student for student in gradebook if len(student.attempts) > 1):
        for attempt in (attempt for attempt in student.ordered if attempt.id in graded):
            print(
                f"{student.name}: this is attempt {student.number(attempt)} of "
                f"{len(student.attempts)}, and attempt {student.number(student.attempt)} counts."
            )


def _report_passed_over(
    download: Download, attempts: dict[int, Attempt | None], in_full: bool
) -> None:
    paths = [file.path for file in download.clutter]
    for submission in download.submissions:
        graded = attempt.record.file if (attempt := attempts[id(submission)]) else ""
        files = [file for file in submission.files if not file.is_folder]
        # A notebook that could not be graded has its row, which says why.
        used = [f for f in submission.notebooks if f.parts[-1] == graded] or submission.notebooks
        paths += [file.path for file in files if file not in used]
    if paths and in_full:
        print(f"Files passed over: {len(paths)}", *sorted(paths), sep="\n  ")
    elif paths:
        print(f"Files passed over: {len(paths)}. To see which, add --list-passed-over.")
