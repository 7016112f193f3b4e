"""Say in words why a person should look at a row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from olsbook.classroom.checks import normalise_id
from olsbook_grader.attempts import has_serials
from olsbook_grader.limits import Status
from olsbook_grader.student import WITHDRAWN, Student
from olsbook_grader.tables import number


def shared_ids(students: Iterable[Student]) -> dict[str, list[str]]:
    """For each student's name, the others who used the same student ID."""
    users: dict[str, list[str]] = defaultdict(list)
    others: dict[str, list[str]] = defaultdict(list)
    for student in students:
        for student_id in {*map(normalise_id, student.record.student_ids)}:
            users[student_id].append(student.name)
    for names in users.values():
        for name in names:
            others[name] += [other for other in names[:4] if other != name][:3]
    return others


def obstacles(student: Student) -> Iterator[str]:
    """What stays in `review` until it is put right."""
    attempt = student.attempt
    if student.status == Status.OUTDATED:
        yield f"The checks have changed: grade {attempt.origin.file or 'this submission'} again."
    subjects = {q.column: attempt.subject(q.id) for q in student.outline.written}
    subjects["adjustment"] = attempt.subject()
    for column, subject in subjects.items():
        if (was := student.stale(column, subject)) is not None:
            yield f"{column} was given {was} for other work than attempt {student.number(attempt)}."
    own = {column: "" for column in student.own_columns if column.lower() != "comment"}
    for column, subject in (subjects | own).items():
        if len(student.values(column, subject)) > 1:
            entries = (e for e in student.standing(column, subject) if e.value != WITHDRAWN)
            values = " and ".join(sorted(f"{entry.value} in {entry.sheet}" for entry in entries))
            yield f"Conflict: {column} is {values}."
    if len(chosen := student.values("attempt")) > 1:
        numbers = (str(n) for n, each in enumerate(student.ordered, 1) if each.id in chosen)
        yield f"Conflict: attempts {' and '.join(numbers)} were both chosen."
    if student.score is None and student.status != Status.OUTDATED and student.total is None:
        yield (
            f"No score: {student.record.note} Grade a sound copy, or enter points under "
            "adjustment and any written question."
        )


def doubts(student: Student, same_id: list[str]) -> Iterator[str]:
    """What a person can look at and dismiss."""
    record = student.record
    if student.status != Status.OK and student.score is not None:
        yield f"{record.note} The score is that of the checks that finished."
    yield from record.concerns
    if same_id and not record.has_placeholder:
        yield f"The student ID is also that of {', '.join(same_id)}."
    if len(record.student_ids) > 1:
        yield "The student ID changes within the notebook."
    if not -1e-9 < (student.total or 0) < student.outline.max_total + 1e-9:
        yield f"The total is not between 0 and {number(student.outline.max_total)}."
    elif (student.adjustment or 0) > student.outline.max_score - record.earned + 1e-9:
        yield "The adjustment is more than the points that the checks took off."
    for question in student.outline.written:
        if (student.points(question) or 0) > question.points:
            yield f"{question.column} now carries only {number(question.points)} points."
    if len(student.attempts) > 1:
        yield from _doubts_about_attempts(student)


def _doubts_about_attempts(student: Student) -> Iterator[str]:
    counted, ordered = student.attempt, student.ordered
    place = student.number(counted)
    if chosen := student.values("attempt"):
        # A choice is entered with the attempts that were known, as those that it replaces.
        known = {each for entry in student.standing("attempt") for each in entry.replaces}
        for later in ordered[place:]:
            if len(chosen) == 1 and later.id not in known:
                yield f"Attempt {student.number(later)} came in after attempt {place} was chosen."
        return
    ids = {*map(normalise_id, counted.record.own_ids)}
    for n, other in enumerate(ordered, 1):
        other_ids = {*map(normalise_id, other.record.own_ids)}
        if n > place:
            yield f"Attempt {n} is later, but could not be graded: {other.record.note}"
        elif other.record.earned > counted.record.earned:
            yield f"Attempt {n} scored more: {number(other.record.earned)}."
        if ids and other_ids and not ids & other_ids:
            yield f"Attempt {n} has another student ID: {other.record.student_ids[0]}."
    graded = [attempt for attempt in ordered if attempt.record.was_read]
    for earlier, later in list(pairwise(graded))[-1:]:
        if not (earlier.origin.fingerprint and later.origin.fingerprint):
            is_plain = later.origin.late or later.origin.first > earlier.origin.first
            is_plain = is_plain and bool(later.origin.fingerprint)
        else:
            is_plain = has_serials(graded) or later.origin.first > earlier.origin.last
        if not is_plain:
            yield f"The dates do not show that attempt {place} is the latest."
