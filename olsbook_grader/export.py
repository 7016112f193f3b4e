"""Fill in the sheet that the LMS gave the instructor, and pack the feedback for it."""

import io
import zipfile
from collections import Counter
from pathlib import Path

from olsbook_grader.gradebook import Gradebook, open_gradebook
from olsbook_grader.limits import ClassroomError
from olsbook_grader.lms import Canvas, Moodle, Row, Sheet
from olsbook_grader.outputs import publish, summarise, take_sheets
from olsbook_grader.review import shared_ids
from olsbook_grader.student import Student
from olsbook_grader.tables import fold, number, parse_number

LMS_ID = "lms_id"
Report = dict[str, list[str]]
_BY_ID = "Matched only by the student ID typed in the notebook, so check these"
_NO_ROW = f"Graded, but not matched in the sheet (give their numbers in a column {LMS_ID})"
_NO_WORK = "In the sheet, but not graded"
_NO_TOTAL = "Not filled in, for want of a total"
_KEPT = "Not filled in, because the LMS has excused them or not set them this work"
_CHANGED = "The sheet had another grade, which is replaced"
_TOO_MANY = "Outside the sheet's range, so the LMS may refuse them"
_NO_FILE = "Not in the zip, because the LMS could not take their feedback"


def export(
    out: Path, lms: str, path: Path, *, column: str | None = None, points: str | None = None
) -> None:
    """Write `out`/LMS.csv and `out`/LMS-feedback.zip, after taking in grades.csv."""
    with open_gradebook(out) as gradebook:
        sheet = {"canvas": Canvas, "moodle": Moodle}[lms](path, gradebook.outline.name, column)
        factor = _factor(sheet, gradebook.outline.max_total, points)
        take_sheets(out, gradebook)
        headings = (_BY_ID, _NO_ROW, _NO_WORK, _NO_TOTAL, _KEPT, _CHANGED, _TOO_MANY, _NO_FILE)
        report: Report = {heading: [] for heading in headings}
        matches = _match(gradebook, sheet, report)
        filled = sum(_fill(sheet, student, rows, factor, report) for student, rows in matches)
        names = [f"{lms}.csv", f"{lms}-feedback.zip"]
        files = [bytes(sheet.table), _feedback_zip(sheet, matches, report)]
        summarise(out, gradebook, publish(out, gradebook, dict(zip(names, files, strict=True))))
    print(
        f"Wrote {out / names[0]}, with {filled} of {len(sheet.people)} grades filled in under "
        f"{sheet.header[sheet.column]!r}, and {out / names[1]}."
    )
    for heading, lines in report.items():
        if lines:
            print(f"{heading}: {len(lines)}", *lines, sep="\n  ")


def _factor(sheet: Sheet, ours: float, points: str | None) -> float:
    theirs = parse_number(sheet.most)
    if not theirs or not ours or number(theirs) == number(ours) or points == "unscaled":
        return 1.0
    if points == "scaled":
        return theirs / ours
    raise ClassroomError(
        f"{sheet.header[sheet.column]!r} in {sheet.path} is out of {number(theirs)}, and the "
        f"assignment is out of {number(ours)}. Change the maximum in the LMS, or add "
        "--points scaled or --points unscaled."
    )


def _match(gradebook: Gradebook, sheet: Sheet, report: Report) -> list[tuple[Student, list[Row]]]:
    """Two who claim one row are both left out: either could be given the other's mark."""
    by_identity: dict[str, list[Row]] = {}
    for row in sheet.people:
        for identity in {*map(fold, sheet.identities(row))} - {""}:
            by_identity.setdefault(identity, []).append(row)
    same_id = shared_ids(gradebook)
    claims, by_id = [], set()
    for student in gradebook:
        rows = _rows(student, sheet, by_identity)
        typed = by_identity.get(fold("".join(student.record.own_ids)), [])
        # Whoever has a number in the LMS, and is not in the sheet, is in another section.
        has_number = student.values(LMS_ID) or student.attempt.origin.number.isdecimal()
        if len(typed) == 1 and not (rows or has_number or same_id[student.name]):
            rows = typed
            by_id.add(student.name)
        claims.append((student, rows))
    claimed = Counter(id(row) for _, rows in claims for row in rows)
    matches = []
    for student, rows in claims:
        if rows and all(claimed[id(row)] == 1 for row in rows):
            matches.append((student, rows))
            if student.name in by_id:
                report[_BY_ID].append(f"{student.name} is {_person(sheet, rows[0])}")
        else:
            rival = f": another also matches {_person(sheet, rows[0])}" if rows else ""
            report[_NO_ROW].append(student.name + rival)
    if not matches:
        raise ClassroomError(
            f"Nobody in {sheet.path} matches anyone who was graded. Is it this assignment's? If "
            f"so, give each student's number in the LMS in a column {LMS_ID} of grades.csv."
        )
    matched = {id(row) for _, rows in matches for row in rows}
    report[_NO_WORK] += [_person(sheet, row) for row in sheet.people if id(row) not in matched]
    return matches


def _rows(student: Student, sheet: Sheet, by_identity: dict[str, list[Row]]) -> list[Row]:
    """By the numbers that the instructor gave, else by the download, else by an unshared name."""
    if given := student.values(LMS_ID):
        return [row for row in sheet.people if sheet.number(row) in given[0].split()]
    found = next(filter(None, (sheet.find(a.origin) for a in reversed(student.ordered))), [])
    named = by_identity.get(fold(student.name), [])
    return found or (named if len(named) == 1 else [])


def _person(sheet: Sheet, row: Row) -> str:
    return f"{sheet.identities(row)[0]} ({sheet.number(row)})"


def _fill(sheet: Sheet, student: Student, rows: list[Row], factor: float, report: Report) -> int:
    """A cell for which there is nothing to write keeps what it had: a blank would clear a grade."""
    if (late := sheet.is_late(rows[0])) is not None:
        student.ordered[-1].origin.late = late
    if (total := student.total) is None:
        report[_NO_TOTAL].append(student.name)
        return 0
    value, filled = round(total * factor, 2), 0
    if not 0 <= value <= (parse_number(sheet.most) or value):
        report[_TOO_MANY].append(f"{student.name}: {number(value)}")
    for row in rows:
        old = row[sheet.column].strip()
        if old.upper() in ("EX", "N/A"):
            report[_KEPT].append(_person(sheet, row))
            continue
        if parse_number(old) != value:
            row[sheet.column] = number(value).replace(".", "," if "," in sheet.most else ".")
            if old:
                report[_CHANGED].append(f"{_person(sheet, row)}: {old} becomes {row[sheet.column]}")
        filled += 1
    return filled


def _feedback_zip(sheet: Sheet, matches: list[tuple[Student, list[Row]]], report: Report) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for student, rows in matches:
            if file := sheet.feedback(student, rows):
                member = zipfile.ZipInfo(file[0])  # Undated, so that the same zip comes out twice.
                member.external_attr = 0o644 << 16
                archive.writestr(member, file[1], zipfile.ZIP_DEFLATED)
            else:
                report[_NO_FILE].append(student.name)
    return buffer.getvalue()
