"""Read a folder of format 1, which kept one attempt for each student and no outline."""

import json
import re
import sqlite3
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any

from olsbook_grader.attempts import Attempt, Origin, Record
from olsbook_grader.limits import ClassroomError, Status
from olsbook_grader.markup import formula
from olsbook_grader.outline import (
    ADDED_COLUMNS,
    FIRST_COLUMNS,
    Outline,
    Question,
    without_points,
)
from olsbook_grader.stamp import digest
from olsbook_grader.student import Entry, Student, View
from olsbook_grader.tables import number

VIEW = "format 1"
_HEADING = r'<h\d>(.*) <small class="soft">'
_SCORED = re.compile(_HEADING + r'(.*)</small></h3>\n<span class="points \w+">\S+ / (\S+)</span>')
_WRITTEN = re.compile(
    _HEADING + r"column (.*), out of (\S+)</small></h2>\n(?s:(.*?)(?=<section>|</main>))"
)


def read(
    database: sqlite3.Connection, path: Path, name: str, outline: Outline | None
) -> tuple[Outline, dict[str, Student]]:
    """The outline, if none is given, comes from the pages that format 1 wrote beside `path`."""
    rows = database.execute("SELECT key, record, entries FROM students")
    stored = {key: (json.loads(record), json.loads(entries)) for key, record, entries in rows}
    outline = outline or _outline(path.parent, name, list(stored.values()))
    last_run = path.stat().st_mtime
    return outline, {key: _student(outline, *parts, last_run) for key, parts in stored.items()}


def is_sheet(header: list[str]) -> bool:
    """Whether these are the headings of a grades.csv that format 1 wrote."""
    return "max_score" in header and not {*ADDED_COLUMNS} <= {*header}


def column_name(heading: str, outline: Outline) -> str:
    """A heading from then, moved aside if grades.csv now uses it."""
    for question in outline.questions:
        if question.id == heading:
            return question.column
    return f"{heading} (yours)" if heading.lower() in ADDED_COLUMNS else heading


def _student(outline: Outline, record: Any, entries: Any, last_run: float) -> Student:
    name = record.pop("student")
    numbered = re.fullmatch(r"(.+) \((\d+)\)", name)
    origin = Origin(numbered[1], number=numbered[2]) if numbered else Origin(name)
    origin.first = origin.last = last_run
    answers = {key: record["digests"][key] for key, text in record["answers"].items() if text}
    attempt = Attempt(digest([VIEW, name]), origin, Record(**record), subjects=answers)
    student = Student(outline, name, [attempt])

    for question, (points, answer) in entries["marks"].items():
        is_current = answer == record["digests"].get(question)
        subject = attempt.subject(question) if is_current else answer or VIEW
        student.enter(Entry(column_name(question, outline), subject, number(points), [], VIEW))
    for heading, text in entries["own_columns"].items():
        if text:
            student.enter(Entry(column_name(heading, outline), "", text, [], VIEW))

    row = {column_name(k, outline): v for k, v in (entries["row"] | entries["own_columns"]).items()}
    subjects = {question.column: attempt.subject(question.id) for question in outline.written}
    shown = {c: [e.id for e in student.standing(c, subjects.get(c, ""))] for c in row}
    student.views[VIEW] = View(row, subjects, shown, [attempt.id])
    return student


def _outline(out: Path, name: str, stored: list[tuple[Any, Any]]) -> Outline:
    record, entries = max(stored, key=lambda pair: pair[1]["row"]["status"] != Status.OUTDATED)
    wanted = [column for column in entries["row"] if column not in FIRST_COLUMNS]
    found: dict[str, Question] = {}
    for question in _questions(out):
        found.setdefault(question.id, question)
        if found.keys() >= {*wanted}:
            current = (
                r for r, e in stored if r["scores"] and e["row"]["status"] != Status.OUTDATED
            )
            return Outline(name, next(current, record)["version"], [found[q] for q in wanted])
    raise ClassroomError(
        f"{out} has format 1, and its pages no longer give every question's points. "
        f"Run olsbook grade {name} into it once, which brings it to format 2."
    )


def _questions(out: Path) -> Iterator[Question]:
    """What marking.html showed beside a question may all be private, so it is all scheme."""
    for page in out.glob("marking.html"):
        for heading, name, points, shown in _WRITTEN.findall(page.read_text("utf-8")):
            is_task = shown.count('<div class="answer">') == 1 and "<pre>" not in shown
            scheme = _typeset(shown.replace('<div class="answer">', "<div>"))
            yield Question(name, _title(heading, name), float(points), True, is_task, "", scheme)
    for page in sorted(out.glob("feedback/*.html")):
        automatic = page.read_text("utf-8").partition("<h2>Written answers</h2>")[0]
        for heading, name, points in _SCORED.findall(automatic):
            yield Question(name, _title(heading, name), float(points))


def _title(heading: str, name: str) -> str:
    text = re.sub(r"\\[()]", "$", unescape(re.sub("<.*?>", "", heading)))
    return without_points(text) or name


def _typeset(html: str) -> str:
    return re.sub(
        r'(class="math[^>]*>\s*)\\([(\[])(.*?)\\[)\]](?=\s*</)',
        lambda match: match[1] + formula(unescape(match[3]), match[2] == "["),
        html,
        flags=re.S,
    )
