"""Keep the record between runs, in one SQLite file. A command is one transaction."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from olsbook_grader import format1
from olsbook_grader.attempts import Attempt, Origin, Record
from olsbook_grader.limits import ClassroomError
from olsbook_grader.outline import Outline, Question
from olsbook_grader.student import Entry, Student, View

FORMAT_VERSION = 2


@dataclass
class Gradebook:
    """The students of one assignment, by case-folded name. Only `commit` changes the file."""

    database: sqlite3.Connection
    outline: Outline
    students: dict[str, Student]

    def __iter__(self) -> Iterator[Student]:
        return (self.students[key] for key in sorted(self.students))

    def commit(self) -> None:
        outline = json.dumps(asdict(self.outline))
        self.database.execute("UPDATE assignment SET outline = ?1 WHERE outline != ?1", [outline])
        self.database.executemany(
            "INSERT INTO students VALUES (?1, ?2) "
            "ON CONFLICT (key) DO UPDATE SET student = ?2 WHERE student != ?2",
            ((key, _dump(student)) for key, student in self.students.items()),
        )
        self.database.commit()


@contextmanager
def open_gradebook(out: Path, outline: Outline | None = None) -> Iterator[Gradebook]:
    """Lock the gradebook in `out`. With an `outline`, start one if need be."""
    path = out / "gradebook.sqlite"
    if not outline and not path.is_file():
        raise _not_graded(out)
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
        try:
            # The lock outlasts the commit, and so covers the writing of the outputs.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE")
            gradebook = _read(database, path, outline)
        except sqlite3.DatabaseError as error:
            raise ClassroomError(
                f"Cannot use {path}: {error}. Is another olsbook command writing to {out}?"
            ) from error
        yield gradebook


def _not_graded(out: Path) -> ClassroomError:
    return ClassroomError(f"Nothing has been graded into {out}. Give the --out of olsbook grade.")


def _read(database: sqlite3.Connection, path: Path, outline: Outline | None) -> Gradebook:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version == 0:
        if not outline:
            raise _not_graded(path.parent)
        return _start(database, outline, {})
    if version not in (1, FORMAT_VERSION):
        raise ClassroomError(
            f"{path} has format {version}, and this olsbook reads formats up to {FORMAT_VERSION}. "
            "Upgrade olsbook, or choose another --out."
        )
    (name,) = database.execute("SELECT name FROM assignment").fetchone()
    if outline and name != outline.name:
        raise ClassroomError(f"{path.parent} holds the grades for {name}. Choose another --out.")
    if version == 1:
        outline, students = format1.read(database, path, name, outline)
        database.execute("DROP TABLE students")
        database.execute("DROP TABLE assignment")
        return _start(database, outline, students)
    if not outline:
        stored = json.loads(database.execute("SELECT outline FROM assignment").fetchone()[0])
        outline = Outline(name, stored["version"], [Question(**q) for q in stored["questions"]])
    rows = database.execute("SELECT key, student FROM students")
    return Gradebook(database, outline, {key: _load(outline, json.loads(s)) for key, s in rows})


def _start(
    database: sqlite3.Connection, outline: Outline, students: dict[str, Student]
) -> Gradebook:
    database.execute("CREATE TABLE students (key TEXT PRIMARY KEY, student TEXT)")
    database.execute("CREATE TABLE assignment AS SELECT ? AS name, '' AS outline", [outline.name])
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    return Gradebook(database, outline, students)


def _dump(student: Student) -> str:
    def plain(part: Any) -> dict[str, Any]:
        return {name: getattr(part, name) for name in part.__dataclass_fields__}

    return json.dumps({k: v for k, v in plain(student).items() if k != "outline"}, default=plain)


def _load(outline: Outline, stored: Any) -> Student:
    attempts = [
        Attempt(**a | {"origin": Origin(**a["origin"]), "record": Record(**a["record"])})
        for a in stored["attempts"]
    ]
    entries = [Entry(**entry) for entry in stored["entries"]]
    views = {key: View(**view) for key, view in stored["views"].items()}
    return Student(outline, stored["name"], attempts, entries, views)
