"""Write grades.csv, and read back what the instructor has typed into it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from olsbook.classroom.checks import normalise_id
from olsbook_grader.assignment import Question
from olsbook_grader.gradebook import Gradebook, Student
from olsbook_grader.limits import ClassroomError

COLUMNS = ["student", "score", "max_score", "status", "written_score", "student_id", "duplicate_id"]
RECHECK = "recheck"


def number(value: float | None) -> str:
    """Points as people write them."""
    return "" if value is None else f"{round(value, 4):.10g}"


def _parse(text: str) -> float | None:
    return (
        float(text.replace(",", "."))
        if re.fullmatch(r"[-+]?\d*[.,]?\d+(E[-+]\d\d)?", text)
        else None
    )


def _text(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula, even if it splits at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", text)


def write_grades(path: Path, gradebook: Gradebook) -> None:
    """Write a row for each student, and note it in the gradebook so that edits can be told."""
    assignment = gradebook.assignment
    uses = Counter(key for student in gradebook for key in _ids(student))
    own = {name: "" for student in gradebook for name in student.entries.own_columns}
    header = dict.fromkeys([*COLUMNS, *(question.id for question in assignment.questions), *own])
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(header))
        writer.writeheader()
        for student in gradebook:
            row = {
                "student": _text(student.record.student),
                "score": number(student.score),
                "max_score": number(sum(question.points for question in assignment.automatic)),
                "status": student.status,
                "written_score": number(student.written_score),
                "student_id": _text(" / ".join(student.record.student_ids)),
                "duplicate_id": "yes" if any(uses[key] > 1 for key in _ids(student)) else "",
                **{question.id: _cell(student, question) for question in assignment.questions},
            }
            writer.writerow(student.entries.own_columns | row)
            student.entries.row, student.entries.shown = row, student.record.digests
            gradebook.save_entries(student)


def _ids(student: Student) -> set[str]:
    return {normalise_id(student_id) for student_id in student.record.student_ids}


def _cell(student: Student, question: Question) -> str:
    points = student.points(question)
    if points is None and question.id in student.entries.marks:
        return f"{RECHECK} (was {number(student.entries.marks[question.id][0])})"
    return number(points)


def read_entries(path: Path, gradebook: Gradebook) -> list[str]:
    """Take written points and added columns into the gradebook. Returns any other edits."""
    if not path.exists():
        return []
    if not gradebook.names:
        raise ClassroomError(
            f"{path} has no gradebook.sqlite to go with it. Put that back, or choose another --out."
        )
    keys = {_plain(key): key for key in gradebook.names} | {key: key for key in gradebook.names}
    seen, dropped = set(), []
    for line, row in _rows(path):
        name = unicodedata.normalize("NFC", row["student"]).casefold()
        key, place = keys.get(name, keys.get(_plain(name))), f"{path}, line {line}"
        if key is None or key in seen:
            problem = "has two rows" if key else "was not graded into this folder"
            raise ClassroomError(
                f"{place}: {row['student']!r} {problem}. Correct the name or remove the row."
            )
        seen.add(key)
        student = gradebook.student(key)
        _take_marks(student, row, place)
        last = student.entries.row
        student.entries.own_columns = {k: v for k, v in row.items() if k not in last}
        gradebook.save_entries(student)
        dropped += [
            f"{place}: {column} was {row[column]!r}"
            for column in ["score", *(question.id for question in gradebook.assignment.automatic)]
            if column in last and _is_edited(column, row, last)
        ]
    return dropped


def _plain(name: str) -> str:
    """A name without what a spreadsheet may strip from it: apostrophes and leading zeros."""
    return name.replace("'", "").lstrip("0")


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = max(",;\t", key=file.readline().count)
            file.seek(0)
            reader = csv.reader(file, delimiter=delimiter, strict=True)
            header = [name.strip() for name in next(reader, [])]
            if "student" not in header:
                raise ClassroomError(
                    f"{path} must start with its own headings: student, score, ..."
                )
            for cells in reader:
                row: dict[str, str] = {}
                for column, cell in enumerate(map(str.strip, cells)):
                    name = header[column] if column < len(header) else ""
                    if name and name not in row:
                        row[name] = cell
                    elif cell:
                        raise ClassroomError(
                            f"{path}, line {reader.line_num}: {cell!r} is in column {column + 1}, "
                            "which needs a heading of its own."
                        )
                if any(row.values()):
                    yield reader.line_num, {name: row.get(name, "") for name in header if name}
    except (UnicodeDecodeError, csv.Error) as error:
        raise ClassroomError(f"Cannot read {path}: {error}. Save it as 'CSV UTF-8'.") from error


def _is_edited(column: str, row: dict[str, str], last: dict[str, str]) -> bool:
    old = last.get(column, "")
    new = row.get(column, old)
    return new != old and (_parse(new) is None or _parse(new) != _parse(old))


def _take_marks(student: Student, row: dict[str, str], place: str) -> None:
    written, entries = student.assignment.written, student.entries
    for question in written:
        if question.id in entries.row and question.id not in row:
            raise ClassroomError(f"{place}: the column {question.id} is missing. Put it back.")
    typed = {q: row[q.id] for q in written if _is_edited(q.id, row, entries.row)}
    if _is_edited("written_score", row, entries.row) and (total := row["written_score"]):
        parts = [_parse(row.get(question.id, "")) or 0.0 for question in written]
        if len(written) == 1 and not typed:
            typed = {written[0]: total}
        elif number(_parse(total)) != number(sum(parts)):
            raise ClassroomError(
                f"{place}: written_score is {total!r}, but it is the sum of the written questions "
                f"({', '.join(q.id for q in written)}). Enter points there, and clear it."
            )
    for question, text in typed.items():
        if text.startswith(RECHECK):
            continue
        if not text:
            entries.marks.pop(question.id, None)
            continue
        points = _parse(text)
        if points is None or not 0 <= points <= question.points:
            raise ClassroomError(
                f"{place}: {question.id} is {text!r}. It must be a number from 0 to "
                f"{number(question.points)}, or empty."
            )
        entries.marks[question.id] = points, entries.shown.get(question.id)
