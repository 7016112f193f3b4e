"""Keep results and written points between runs, in one SQLite file.

A run is one transaction, so an interrupted run changes nothing, and rows are read one at a time,
so memory does not grow with the class.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from olsbook_grader.assignment import Assignment, Question
from olsbook_grader.limits import ClassroomError, Status
from olsbook_grader.scoring import Record

FORMAT_VERSION = 1


@dataclass
class Entries:
    """What the instructor has entered for a student, and the row of grades.csv as last written.

    `marks` maps a question to its points and the digest of the answer that earned them.
    `shown` has the digests of the answers that the instructor has last been shown.
    """

    marks: dict[str, tuple[float, str | None]] = field(default_factory=dict)
    own_columns: dict[str, str] = field(default_factory=dict)
    row: dict[str, str] = field(default_factory=dict)
    shown: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Student:
    """A student's results with the instructor's entries: all that a row or a page needs."""

    assignment: Assignment
    record: Record
    entries: Entries

    @property
    def status(self) -> str:
        outdated = self.record.scores and self.record.version != self.assignment.version
        return Status.OUTDATED if outdated else self.record.status

    @property
    def score(self) -> float | None:
        """None where a number would pass for an earned one."""
        total = sum(points or 0.0 for points in self.record.scores.values())
        if self.status == Status.OUTDATED or (self.status != Status.OK and not total):
            return None
        return total

    @property
    def written_score(self) -> float | None:
        """None until every written answer has its points."""
        points = [self.points(question) for question in self.assignment.written]
        return None if None in points else sum(filter(None, points))

    def points(self, question: Question) -> float | None:
        if not question.written:
            return None if self.status == Status.OUTDATED else self.record.scores.get(question.id)
        if question.id in self.entries.marks:
            points, answer = self.entries.marks[question.id]
            return points if answer == self.record.digests.get(question.id) else None
        # As in nbgrader, an untouched answer cell earns 0. A task can be done anywhere.
        is_task = self.assignment.released.cells[question.index].metadata.nbgrader.get("task")
        return 0.0 if self.record.answers.get(question.id) == "" and not is_task else None


class Gradebook:
    """The students of one assignment. Names that differ only in case are one student."""

    def __init__(self, database: sqlite3.Connection, assignment: Assignment) -> None:
        self._database, self.assignment = database, assignment

    def __iter__(self) -> Iterator[Student]:
        return map(self.student, self.names)

    @property
    def names(self) -> list[str]:
        """In lower case, as `student` takes them."""
        return [key for (key,) in self._database.execute("SELECT key FROM students ORDER BY key")]

    def student(self, key: str) -> Student:
        query = "SELECT record, entries FROM students WHERE key = ?"
        record, entries = map(json.loads, self._database.execute(query, [key]).fetchone())
        return Student(self.assignment, Record(**record), Entries(**entries))

    def save_record(self, record: Record) -> None:
        """Replace a student's results, but keep the spelling of the name, and so their page."""
        self._database.execute(
            "INSERT INTO students VALUES (?, ?, '{}') "
            "ON CONFLICT (key) DO UPDATE SET "
            "record = json_set(excluded.record, '$.student', json_extract(record, '$.student'))",
            [record.student.casefold(), json.dumps(asdict(record))],
        )

    def save_entries(self, student: Student) -> None:
        self._database.execute(
            "UPDATE students SET entries = ? WHERE key = ?",
            [json.dumps(asdict(student.entries)), student.record.student.casefold()],
        )

    def commit(self) -> None:
        self._database.commit()


@contextmanager
def open_gradebook(out: Path, assignment: Assignment) -> Iterator[Gradebook]:
    """Lock the gradebook in `out`. Changes are dropped unless they are committed."""
    path = out / "gradebook.sqlite"
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
        try:
            database.execute("BEGIN EXCLUSIVE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise ClassroomError(
                f"Cannot use {path}: {error}. Is another olsbook grade writing to {out}?"
            ) from error
        if version == 0:
            database.execute("CREATE TABLE students (key TEXT PRIMARY KEY, record, entries)")
            database.execute("CREATE TABLE assignment AS SELECT ? AS name", [assignment.name])
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        elif version != FORMAT_VERSION:
            raise ClassroomError(
                f"{path} has format {version}, and this olsbook reads format {FORMAT_VERSION}. "
                "Upgrade olsbook, or choose another --out."
            )
        (name,) = database.execute("SELECT name FROM assignment").fetchone()
        if name != assignment.name:
            raise ClassroomError(f"{out} holds the grades for {name}. Choose another --out.")
        yield Gradebook(database, assignment)
