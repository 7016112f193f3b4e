"""Decide whose attempt a submission is, and whether it has been seen before."""

from itertools import chain, count

from olsbook.classroom.checks import normalise_id
from olsbook_grader.attempts import Attempt, Origin, Record
from olsbook_grader.gradebook import Gradebook
from olsbook_grader.stamp import digest
from olsbook_grader.student import Student
from olsbook_grader.written import ELSEWHERE


def known_attempt(gradebook: Gradebook, origin: Origin) -> Attempt | None:
    """The attempt with these very files, which is told of their dates and of the LMS's flag."""
    for student in _namesakes(gradebook, origin):
        for attempt in student.attempts:
            if (known := attempt.origin).fingerprint == origin.fingerprint:
                if origin.lms == "canvas" and origin.last >= known.last:
                    known.late = origin.late  # An extension takes the flag away.
                known.first, known.last = (
                    min(known.first, origin.first),
                    max(known.last, origin.last),
                )
                return attempt
    return None


def add_attempt(
    gradebook: Gradebook, origin: Origin, record: Record, *, titled: bool, alone: bool
) -> Attempt:
    """File a new submission, whose results the caller then gives to the attempt.

    A name that is only the assignment's (`titled`) says nothing of whose it is, and that of a file
    graded `alone` says little. The student ID then decides.
    """
    namesakes = _namesakes(gradebook, origin)
    student = next((s for s in namesakes if _is_author(s, origin, record, titled, alone)), None)
    if not student:
        endings = chain(record.own_ids[:1], count(2))
        names = chain([origin.name], (f"{origin.name} ({ending})" for ending in endings))
        name = next(name for name in names if name.casefold() not in gradebook.students)
        student = gradebook.students[name.casefold()] = Student(gradebook.outline, name)
    for attempt in student.attempts:
        if not attempt.origin.fingerprint and _is_same_work(attempt.record, record):
            attempt.origin = origin
            return attempt
    attempt = Attempt(digest([student.name, origin.fingerprint]), origin, Record("", status=""))
    student.attempts.append(attempt)
    return attempt


def _namesakes(gradebook: Gradebook, origin: Origin) -> list[Student]:
    """An LMS's number outlasts a change of name."""
    name = origin.name.casefold()
    return [
        student
        for key, student in gradebook.students.items()
        if key == name
        or any(
            (origin.number and (known.lms, known.number) == (origin.lms, origin.number))
            or known.name.casefold() == name
            for known in (attempt.origin for attempt in student.attempts)
        )
    ]


def _is_author(student: Student, origin: Origin, record: Record, titled: bool, alone: bool) -> bool:
    known = [attempt.origin for attempt in student.attempts]
    if origin.serial:  # Canvas never gives two files one number.
        return all(
            each.serial != origin.serial or _upload(each) == _upload(origin) for each in known
        )
    if origin.lms or not (titled or alone) or origin.name.casefold() != known[0].name.casefold():
        return True
    theirs = {normalise_id(each) for a in student.attempts for each in a.record.own_ids}
    ours = {*map(normalise_id, record.own_ids)}
    is_named = not titled and (not (theirs and ours) or any(each.number for each in known))
    return is_named or bool(theirs & ours)


def _upload(origin: Origin) -> str:
    return origin.file.partition(f"_{origin.serial}_")[2]


def _is_same_work(old: Record, new: Record) -> bool:
    """Format 1 kept no fingerprint of the files, only what came of them."""
    return (
        (old.status, old.scores, old.student_ids) == (new.status, new.scores, new.student_ids)
    ) and all(
        new.answers.get(question, "").partition(ELSEWHERE)[0].split() == answer.split()
        for question, answer in old.answers.items()
    )
