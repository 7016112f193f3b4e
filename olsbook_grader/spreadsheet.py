"""grades.csv: a view of the gradebook, in which each row's key says what it showed."""

from olsbook_grader.gradebook import Gradebook
from olsbook_grader.outline import ADDED_COLUMNS, FIRST_COLUMNS, KEY_COLUMN
from olsbook_grader.review import doubts, obstacles, shared_ids
from olsbook_grader.stamp import digest
from olsbook_grader.student import Student, View
from olsbook_grader.tables import Table, as_text, number, parse_number

RECHECK, CONFLICT = "recheck (was ", "conflict ("
Rows = dict[str, dict[str, str]]


def make_rows(gradebook: Gradebook) -> Rows:
    """Each student's row, by name. The gradebook notes what it shows, under its key."""
    others = shared_ids(gradebook)
    rows = {}
    for student in gradebook:
        view = _view(student, others[student.name])
        # A letter first, or a spreadsheet could take the key for a number.
        key = "k" + digest([student.name, vars(view)])[:10]
        student.views[key] = view
        rows[student.name] = view.row | {KEY_COLUMN: key}
    return rows


def grades_csv(gradebook: Gradebook, rows: Rows) -> bytes:
    questions = [question.column for question in gradebook.outline.questions]
    others = [column for row in rows.values() for column in row if column != KEY_COLUMN]
    header = [*dict.fromkeys([*FIRST_COLUMNS, *ADDED_COLUMNS, *questions, *others]), KEY_COLUMN]
    lines = [header, *([row.get(column, "") for column in header] for row in rows.values())]
    return bytes(Table([[_safe(cell) for cell in line] for line in lines]))


def _safe(cell: str) -> str:
    return cell if parse_number(cell) is not None else as_text(cell)


def _view(student: Student, same_id: list[str]) -> View:
    attempt, outline = student.attempt, student.outline
    subjects = {"adjustment": attempt.subject()}
    for question in outline.written:
        subjects[question.column] = subjects[question.comment_column] = attempt.subject(question.id)
    in_doubt = list(doubts(student, same_id))
    subjects["review"] = digest([attempt.id, in_doubt])
    if student.values("review", subjects["review"]):
        in_doubt = []
    row = {
        "student": student.name,
        "score": number(student.score),
        "max_score": number(outline.max_score),
        "status": student.status,
        "written_score": number(student.written_score),
        "student_id": " / ".join(attempt.record.student_ids),
        "duplicate_id": "yes" if same_id else "",
        "total": number(student.total),
        "adjustment": _entered(student, "adjustment", attempt.subject()),
        "attempt": str(student.number(attempt)),
        "late": "yes" if attempt.origin.late else "",
        "review": " ".join([*obstacles(student), *in_doubt]),
    }
    if len(student.values("attempt")) > 1:
        row["attempt"] = f"{CONFLICT}see review)"
    for question in outline.questions:
        entered = question.written and _entered(student, question.column, subjects[question.column])
        row[question.column] = entered or number(student.points(question))
        if comments := student.comments(question):
            row[question.comment_column] = " / ".join(comments)
    for column in student.own_columns:
        is_comment = column.lower() == "comment"
        row[column] = (
            " / ".join(student.values(column)) if is_comment else _entered(student, column)
        )
    entries = {
        column: sorted(entry.id for entry in student.standing(column, subjects.get(column, "")))
        for column in sorted({entry.column for entry in student.entries})
    }
    return View(row, subjects, entries, [each.id for each in student.ordered])


def _entered(student: Student, column: str, subject: str = "") -> str:
    if (was := student.stale(column, subject)) is not None:
        return f"{RECHECK}{was})"
    values = student.values(column, subject)
    return f"{CONFLICT}{' or '.join(values)})" if len(values) > 1 else "".join(values)
