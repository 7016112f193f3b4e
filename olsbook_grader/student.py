"""A student's attempts, everything that people have entered for them, and what it adds up to.

An entry is never changed or removed. A new one replaces only those that its author could see, so
sheets may be taken in at any time and in any order, and two that disagree both remain.
"""

from dataclasses import dataclass, field
from functools import cached_property

from olsbook_grader.attempts import Attempt, Record, in_order
from olsbook_grader.limits import Status
from olsbook_grader.outline import Outline, Question
from olsbook_grader.stamp import digest

WITHDRAWN = "(none)"


@dataclass(frozen=True)
class Entry:
    """A value typed in a column. `subject` is what it was given for, and `sheet` where."""

    column: str
    subject: str
    value: str
    replaces: list[str]
    sheet: str

    @cached_property
    def id(self) -> str:
        return digest([self.column, self.subject, self.value, sorted(self.replaces)])


@dataclass(frozen=True)
class View:
    """A row as it was written, by which an edit is told from what the sheet already said.

    For each column, `subjects` has what was on show and `entries` the IDs of those behind it.
    """

    row: dict[str, str]
    subjects: dict[str, str]
    entries: dict[str, list[str]]
    attempts: list[str]


@dataclass
class Student:
    """`attempts` and `entries` are in the order of their arrival. `views` go by row key."""

    outline: Outline
    name: str
    attempts: list[Attempt] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    views: dict[str, View] = field(default_factory=dict)

    def enter(self, entry: Entry) -> bool:
        """False if it was there already."""
        if is_new := all(entry.id != other.id for other in self.entries):
            self.entries.append(entry)
        return is_new

    def standing(self, column: str, subject: str | None = None) -> list[Entry]:
        """The entries that nothing has replaced, for one subject or for any."""
        entries = [entry for entry in self.entries if entry.column == column]
        replaced = {earlier for entry in entries for earlier in entry.replaces}
        return [e for e in entries if e.id not in replaced and subject in (None, e.subject)]

    def values(self, column: str, subject: str = "") -> list[str]:
        """More than one is a conflict."""
        return sorted({entry.value for entry in self.standing(column, subject)} - {WITHDRAWN})

    def stale(self, column: str, subject: str) -> str | None:
        """The last value given for something else, if none has been given for `subject`."""
        if self.standing(column, subject):
            return None
        return next((e.value for e in self.standing(column)[::-1] if e.value != WITHDRAWN), None)

    @property
    def ordered(self) -> list[Attempt]:
        return in_order(self.attempts, self.outline.version)

    @property
    def attempt(self) -> Attempt:
        """The one chosen, else the latest that could be graded."""
        if len(self.attempts) == 1:
            return self.attempts[0]
        ordered, chosen = self.ordered, self.values("attempt")
        preferred = [a for a in ordered if [a.id] == chosen]
        return (preferred or [a for a in ordered if a.record.was_read] or ordered)[-1]

    def number(self, attempt: Attempt) -> int:
        return [other.id for other in self.ordered].index(attempt.id) + 1

    @property
    def record(self) -> Record:
        return self.attempt.record

    @property
    def status(self) -> str:
        record = self.record
        outdated = record.scores and record.version != self.outline.version
        return Status.OUTDATED if outdated else record.status

    @property
    def score(self) -> float | None:
        return None if self.status == Status.OUTDATED else self.record.score

    def points(self, question: Question) -> float | None:
        if not question.written:
            return None if self.status == Status.OUTDATED else self.record.scores.get(question.id)
        # As in nbgrader, an untouched answer cell earns 0. A task can be done anywhere.
        is_blank = self.record.answers.get(question.id) == "" and not question.task
        subject = self.attempt.subject(question.id)
        return self._number(question.column, subject, 0.0 if is_blank else None)

    @property
    def written_score(self) -> float | None:
        """None until every written answer has its points."""
        points = [self.points(question) for question in self.outline.written]
        return None if None in points else sum(filter(None, points))

    @property
    def adjustment(self) -> float | None:
        """None while it is in doubt."""
        return self._number("adjustment", self.attempt.subject(), 0.0)

    @property
    def total(self) -> float | None:
        """None until everything is marked. An adjustment stands in for a score that is missing."""
        score, written, adjustment = self.score, self.written_score, self.adjustment
        if score is None and self.status != Status.OUTDATED:
            score = 0.0 if self.values("adjustment", self.attempt.subject()) else None
        if score is None or written is None or adjustment is None:
            return None
        return None if len(self.values("attempt")) > 1 else score + written + adjustment

    def comments(self, question: Question) -> list[str]:
        return self.values(question.comment_column, self.attempt.subject(question.id))

    @property
    def own_columns(self) -> list[str]:
        """Those that the instructor added."""
        return [e.column for e in self.entries if not e.subject and e.column != "attempt"]

    @property
    def general_comments(self) -> list[str]:
        columns = {column for column in self.own_columns if column.lower() == "comment"}
        return [text for column in sorted(columns) for text in self.values(column)]

    def _number(self, column: str, subject: str, default: float | None) -> float | None:
        values = self.values(column, subject)
        if len(values) > 1 or self.stale(column, subject):
            return None
        return float(values[0]) if values else default
