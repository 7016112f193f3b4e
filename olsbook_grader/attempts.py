"""What a student handed in each time, what came of it, and which time was the latest."""

from dataclasses import dataclass, field

from olsbook_grader.limits import Status
from olsbook_grader.markup import markdown


@dataclass
class Origin:
    """What a submission's files say of it. An attempt from format 1 has no `fingerprint`.

    `label` and `number` are how the LMS names the student or group. `serial` is Canvas's number
    for the upload, which rises with time. `first` and `last` are the earliest and latest dates
    that these files have borne.
    """

    label: str
    lms: str = ""
    number: str = ""
    serial: int = 0
    late: bool = False
    file: str = ""
    fingerprint: str = ""
    first: float = 0.0
    last: float = 0.0

    @property
    def name(self) -> str:
        return f"{self.label} ({self.number})" if self.number else self.label


@dataclass
class Record:
    """One attempt's results. Dictionaries go by question; a check that never finished scores None.

    `answers` holds written answers as shown, `pictures` what is pasted into them, and `digests`
    their fingerprints. `code` holds the answer cells before each check that lost points.
    `concerns` are reasons to doubt the score, in words for both student and instructor.
    """

    version: str
    status: str = Status.OK
    note: str = ""
    file: str = ""
    student_ids: list[str] = field(default_factory=list)
    has_placeholder: bool = False
    scores: dict[str, float | None] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    code_digest: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    concerns: list[str] = field(default_factory=list)
    typeset: dict[str, str] = field(default_factory=dict)

    def answer_html(self, question: str) -> str:
        """Kept in `typeset`, because setting formulas is most of the work of writing a page."""
        if question not in self.typeset:
            text = self.answers.get(question, "")
            self.typeset[question] = markdown(text, self.pictures.get(question))
        return self.typeset[question]

    @property
    def was_read(self) -> bool:
        """False if there was no notebook to grade, and so no answer to mark."""
        return self.status == Status.OK or bool(self.scores)

    @property
    def earned(self) -> float:
        return sum(points or 0.0 for points in self.scores.values())

    @property
    def score(self) -> float | None:
        """None where a number would pass for an earned one."""
        return self.earned if self.status == Status.OK or self.earned else None

    @property
    def own_ids(self) -> list[str]:
        return [] if self.has_placeholder else self.student_ids


@dataclass
class Attempt:
    """`conditions` is a fingerprint of what it was run with.

    `subjects` names what a mark is given for: each written answer, and under "" the code. It is
    settled when the files are first graded, so no later change to the assignment unseats a mark.
    """

    id: str
    origin: Origin
    record: Record
    conditions: str = ""
    subjects: dict[str, str] = field(default_factory=dict)

    def subject(self, question: str = "") -> str:
        """Where no answer was found, a mark is for the files as a whole."""
        return self.subjects.get(question, self.id)

    def take(self, record: Record, conditions: str) -> None:
        """Replace the results by those of a new run of the same files."""
        found = {name: record.digests[name] for name, answer in record.answers.items() if answer}
        found |= {"": record.code_digest} if record.code_digest else {}
        if self.record.was_read:
            found |= {name: self.subject(name) for name in ["", *self.record.answers]}
        self.record, self.conditions, self.subjects = record, conditions, found | self.subjects


def has_serials(attempts: list[Attempt]) -> bool:
    return all(a.origin.serial for a in attempts if a.origin.fingerprint and a.record.was_read)


def in_order(attempts: list[Attempt], version: str) -> list[Attempt]:
    """Earliest first: by Canvas's numbers, else by the files' dates, else as they were graded."""
    dated = [attempt for attempt in attempts if attempt.origin.fingerprint]
    dated.sort(key=lambda attempt: attempt.origin.first)
    if has_serials(dated):
        dated.sort(key=lambda attempt: attempt.origin.serial)
    for old in (attempt for attempt in attempts if not attempt.origin.fingerprint):
        later = (n for n, attempt in enumerate(dated) if _follows(attempt, old, version))
        dated.insert(next(later, len(dated)), old)
    return dated


def _follows(attempt: Attempt, old: Attempt, version: str) -> bool:
    """Format 1 kept only the day of its last run. Where that cannot tell, the score decides."""
    return (
        attempt.origin.first > old.origin.first
        or attempt.origin.late
        or old.record.version != version
        or attempt.record.earned > old.record.earned
    )
