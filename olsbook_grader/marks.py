"""Take what people have typed into a sheet, and nothing else that it says, into the gradebook."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from olsbook_grader import format1
from olsbook_grader.gradebook import Gradebook
from olsbook_grader.limits import ClassroomError
from olsbook_grader.outline import EARLIER_COLUMN, FIXED_COLUMNS, KEY_COLUMN
from olsbook_grader.spreadsheet import CONFLICT, RECHECK
from olsbook_grader.student import WITHDRAWN, Entry, Student, View
from olsbook_grader.tables import fold, from_text, number, parse_number, read_table


@dataclass
class Intake:
    """What a sheet gave: the number of new entries, and whatever its author should be told."""

    entries: int = 0
    notes: list[str] = field(default_factory=list)


def take_sheet(path: Path, gradebook: Gradebook) -> Intake:
    """A slip raises an error, and the caller then commits nothing."""
    if not gradebook.students:
        raise ClassroomError(
            f"{path} has no gradebook.sqlite to go with it. Put that back, or choose another --out."
        )
    intake, seen = Intake(), set()
    by_name = {_plain(key): student for key, student in gradebook.students.items()}
    by_key = {key: student for student in gradebook for key in student.views}
    own = {column for student in gradebook for column in student.own_columns}
    for line, row in _rows(path, gradebook, own):
        place, name, key = f"{path}, line {line}", row.pop("student"), row.pop(KEY_COLUMN, "")
        student = gradebook.students.get(name.casefold()) or by_name.get(_plain(name.casefold()))
        if key != format1.VIEW and key in by_key and parse_number(name) is not None:
            student = by_key[key]  # A spreadsheet may have rounded a long number.
        if student is None or (student.name in seen and EARLIER_COLUMN not in row):
            problem = "has two rows" if student else "was not graded into this folder"
            raise ClassroomError(
                f"{place}: {name!r} {problem}. Correct the name or remove the row."
            )
        if key not in (*student.views, "", format1.VIEW):
            raise ClassroomError(
                f"{place}: the {KEY_COLUMN} is not one that this folder gave {name!r}. Is the "
                "sheet from another folder, or were only some of its columns sorted?"
            )
        seen.add(student.name)
        try:
            _take_row(student, row, student.views.get(key), path.name, intake)
        except ValueError as error:
            raise ClassroomError(f"{place}: {error}") from error
    added = {column for student in gradebook for column in student.own_columns} - own
    intake.notes += [f"Kept the new column {c!r}, which earns no points." for c in sorted(added)]
    return intake


def _plain(name: str) -> str:
    """A name without what a spreadsheet may strip from it: apostrophes and leading zeros."""
    return name.replace("'", "").lstrip("0")


def _rows(path: Path, gradebook: Gradebook, own: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    table = read_table(
        path,
        lambda cells: "student" in map(str.lower, cells),
        "a sheet of marks: it needs the headings of grades.csv, among them student",
    )
    header = [from_text(heading) for heading in table.rows[0]]
    implied = {}
    if format1.is_sheet(header) and any(format1.VIEW in student.views for student in gradebook):
        header = [format1.column_name(heading, gradebook.outline) for heading in header]
        implied = {KEY_COLUMN: format1.VIEW}
    known = [c for q in gradebook.outline.questions for c in (q.column, q.comment_column)]
    known += [*sorted(own), *FIXED_COLUMNS]
    spelling = {fold(c): c for c in known if fold(c)} | {column: column for column in known}
    header = [spelling.get(name) or spelling.get(fold(name), name) for name in header]
    for line, cells in zip(table.lines[1:], table.rows[1:], strict=True):
        row: dict[str, str] = {}
        for column, cell in enumerate(map(from_text, cells)):
            name = header[column] if column < len(header) else ""
            if cell and (not name or row.get(name)):
                raise ClassroomError(
                    f"{path}, line {line}: {cell!r} is in column {column + 1}, "
                    "which needs a heading of its own."
                )
            if name:
                row[name] = cell or row.get(name, "")
        if any(row.values()):
            yield line, {"student": ""} | implied | row


def _take_row(
    student: Student, row: dict[str, str], view: View | None, sheet: str, intake: Intake
) -> None:
    outline, has_key = student.outline, view is not None
    earlier = _earlier(row.pop(EARLIER_COLUMN, ""))
    view = view or _assumed_view(student, row)
    edits = {
        column: text
        for column, text in row.items()
        if text
        and not text.startswith((RECHECK, CONFLICT))
        and _differs(text, view.row.get(column))
    }
    _spread_written_score(student, row, edits)
    if "attempt" in edits and (marked := edits.keys() & view.subjects.keys() - {"review"}):
        intake.notes.append(
            f"{student.name}: {' and '.join(sorted(marked))} went to the attempt that the row "
            "showed. To mark the one that you chose, type it again now."
        )
    computed = {*FIXED_COLUMNS, *(q.column for q in outline.automatic)} - {"adjustment", "attempt"}
    for column, text in edits.items():
        subject, replaces = view.subjects.get(column, ""), view.entries.get(column, [])
        if column == "review" and subject:
            if fold(text) == "done":
                intake.entries += student.enter(Entry(column, subject, "done", [], sheet))
            else:
                intake.notes.append(f"{student.name}: review takes only done, not {text!r}.")
        elif column in computed:
            if has_key and column != "student_id":  # Spreadsheets respell long numbers.
                intake.notes.append(
                    f"{student.name}: {column} is computed, so {text!r} was not taken. "
                    "To change a score, use the column adjustment."
                )
        else:
            if column == "attempt":
                replaces = [*replaces, *view.attempts]
            for typed in [*earlier.get(column, []), text]:
                entry = Entry(
                    column, subject, _value(student, view, column, typed), replaces, sheet
                )
                intake.entries += student.enter(entry)
                replaces = [entry.id]


def _earlier(cell: str) -> dict[str, list[str]]:
    """What marking.html saved before, so that its user's second thoughts are no conflict."""
    try:
        return {column: [*map(from_text, v)] for column, v in json.loads(cell or "{}").items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{EARLIER_COLUMN} has been altered. Clear that cell.") from error


def _assumed_view(student: Student, row: dict[str, str]) -> View:
    """A row with no key is about the attempt that it names, else the first: never an unseen one."""
    ordered, written = student.ordered, student.outline.written
    view = View({}, {}, {}, [attempt.id for attempt in ordered])
    attempt = next((attempt for attempt in ordered if attempt.record.was_read), student.attempt)
    gives_marks = any(row.get(c) for c in ["adjustment", *(q.column for q in written)])
    if parse_number(row.get("attempt", "")) and (gives_marks or "status" in row):
        view.row["attempt"] = row["attempt"]
        attempt = ordered[view.attempts.index(_value(student, view, "attempt", row["attempt"]))]
    view.subjects["adjustment"] = attempt.subject()
    for question in written:
        for column in (question.column, question.comment_column):
            view.subjects[column] = attempt.subject(question.id)
    for entry in student.entries:
        is_same = entry.subject == view.subjects.get(entry.column, "")
        if is_same and not _differs(row.get(entry.column, ""), entry.value):
            view.row[entry.column] = entry.value
    return view


def _differs(new: str, old: str | None) -> bool:
    as_number = parse_number(new)
    return new.split() != (old or "").split() and (
        as_number is None or as_number != parse_number(old or "")
    )


def _spread_written_score(student: Student, row: dict[str, str], edits: dict[str, str]) -> None:
    """With one written question, its points may be typed under written_score."""
    columns = [question.column for question in student.outline.written]
    if not (total := edits.pop("written_score", "")):
        return
    parts = [parse_number(row.get(column, "")) or 0.0 for column in columns]
    if len(columns) == 1 and columns[0] not in edits:
        edits[columns[0]] = total
    elif number(parse_number(total)) != number(sum(parts)):
        raise ValueError(
            f"written_score is {total!r}, but it is the sum of the written questions "
            f"({', '.join(columns)}). Enter points there, and clear it."
        )


def _value(student: Student, view: View, column: str, text: str) -> str:
    """What is kept of `text`: a number in one spelling, the ID of an attempt, or the text."""
    if text == WITHDRAWN:
        return text
    value, most = parse_number(text), student.outline.max_total
    ranges = {"adjustment": (-most, most), "attempt": (1, len(view.attempts))}
    ranges |= {question.column: (0, question.points) for question in student.outline.written}
    if column not in ranges:
        return text
    low, high = ranges[column]
    if value is None or not low <= value <= high or (column == "attempt" and value % 1):
        raise ValueError(
            f"{column} is {text!r}. It must be a number from {number(low)} to {number(high)}, "
            f"or {WITHDRAWN} to withdraw one."
        )
    return view.attempts[int(value) - 1] if column == "attempt" else number(value)
