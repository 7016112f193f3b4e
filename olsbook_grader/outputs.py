"""Bring a folder's files up to date with its gradebook, and say what is left to do."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from olsbook_grader.feedback import feedback_page, marking_page, page_name
from olsbook_grader.gradebook import Gradebook, open_gradebook
from olsbook_grader.marks import take_sheet
from olsbook_grader.spreadsheet import CONFLICT, Rows, grades_csv, make_rows

GRADES = "grades.csv"


def marks(out: Path, sheets: Sequence[Path]) -> None:
    """Take in `out`'s grades.csv and `sheets`, and rewrite the outputs."""
    with open_gradebook(out) as gradebook:
        take_sheets(out, gradebook, sheets)
        summarise(out, gradebook, publish(out, gradebook))


def take_sheets(
    out: Path, gradebook: Gradebook, sheets: Sequence[Path] = (), *, quietly: bool = False
) -> None:
    """grades.csv is always read, since it is about to be rewritten."""
    paths = [*filter(Path.exists, [out / GRADES]), *sheets]
    for path, intake in [(path, take_sheet(path, gradebook)) for path in paths]:
        if intake.entries or path in sheets or (intake.notes and not quietly):
            print(f"New entries in {path}: {intake.entries}", *intake.notes, sep="\n  ")


def publish(out: Path, gradebook: Gradebook, extra: Mapping[str, bytes] | None = None) -> Rows:
    """Write the changed files aside, commit the gradebook, and then move them into place.

    If that is cut short, each file is whole and the next command finishes the job. A grades.csv
    left from before is harmless, because only edits are taken from it.
    """
    rows, aside, changed = make_rows(gradebook), out / ".writing", []
    shutil.rmtree(aside, ignore_errors=True)
    for folder in (aside, out):
        (folder / "feedback").mkdir(parents=True, exist_ok=True)
    for name, content in chain(_views(gradebook, rows), (extra or {}).items()):
        if not (out / name).exists() or (out / name).read_bytes() != content:
            (aside / name).write_bytes(content)
            changed.append(name)
    if GRADES in changed and (out / GRADES).exists():
        shutil.copyfile(out / GRADES, aside / "grades.previous.csv")
        changed.insert(0, "grades.previous.csv")
    gradebook.commit()
    for name in changed:
        (aside / name).replace(out / name)
    shutil.rmtree(aside)
    return rows


def _views(gradebook: Gradebook, rows: Rows) -> Iterator[tuple[str, bytes]]:
    yield GRADES, grades_csv(gradebook, rows)
    if gradebook.outline.written:
        yield "marking.html", marking_page(gradebook, rows)
    for student in gradebook:
        yield f"feedback/{page_name(student.name)}", feedback_page(student)


def summarise(out: Path, gradebook: Gradebook, rows: Rows) -> None:
    """The last line counts what is left to do."""
    statuses = Counter(student.status for student in gradebook)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"Wrote {out / GRADES} and {out / 'feedback'}: {counts}.")
    for name, row in rows.items():
        for column, cell in row.items():
            if cell.startswith(CONFLICT):
                print(f"{name}: {column} has a {cell}. Reopen {GRADES} and type the right value.")
    written = gradebook.outline.written
    unmarked = sum(s.points(q) is None for s in gradebook if s.record.was_read for q in written)
    left = {
        f"Written answers to mark: {{}}, in {out / 'marking.html'}.": unmarked,
        "Rows to review: {}.": sum(bool(row["review"]) for row in rows.values()),
        "Students without a total: {}.": sum(not row["total"] for row in rows.values()),
    }
    tasks = [words.replace("{}", str(count), 1) for words, count in left.items() if count]
    print(" ".join(tasks) or "Nothing is left to do: every student has a total.")
