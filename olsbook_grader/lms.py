"""Canvas's gradebook and Moodle's grading worksheet, as their importers read them.

See lib/gradebook_importer.rb and lib/content_zipper.rb in Canvas, and mod/assign/gradingtable.php,
feedback/offline/importgradeslib.php and feedback/file/importziplib.php in Moodle.
"""

import re
from abc import ABC, abstractmethod
from pathlib import Path

from olsbook_grader.attempts import Origin
from olsbook_grader.feedback import feedback_notebook, feedback_page
from olsbook_grader.limits import ClassroomError
from olsbook_grader.student import Student
from olsbook_grader.tables import Table, fold, parse_number, read_table

Row = list[str]


class Sheet(ABC):
    """`people` are the rows of students, `column` is the one to fill, and `most` its maximum."""

    table: Table
    people: list[Row]
    column: int
    most: str

    def __init__(self, path: Path) -> None:
        self.path, self.header = path, [heading.strip() for heading in self.table.rows[0]]
        self.rows = [row for row in self.table.rows[1:] if any(map(str.strip, row))]
        for row in self.rows:
            row += [""] * (len(self.header) - len(row))

    def named_column(self, heading: str) -> int:
        found = [n for n, name in enumerate(self.header) if heading in (name, _title(name))]
        if len(found) != 1:
            raise ClassroomError(f"{self.path} has {len(found)} columns headed {heading!r}.")
        return found[0]

    @abstractmethod
    def number(self, row: Row) -> str:
        """The LMS's number for this person."""

    @abstractmethod
    def identities(self, row: Row) -> list[str]:
        """The person's name, and then any login, ID or address."""

    @abstractmethod
    def find(self, origin: Origin) -> list[Row]:
        """The rows of whoever this LMS's download gave that name."""

    @abstractmethod
    def feedback(self, student: Student, rows: list[Row]) -> tuple[str, bytes] | None:
        """A file for the zip, if the LMS could tell whose it is."""

    def is_late(self, row: Row) -> bool | None:
        """None if the sheet does not say."""
        return None


def _title(heading: str) -> str:
    return re.sub(r" \(\d+\)$", "", heading)


class Canvas(Sheet):
    def __init__(self, path: Path, assignment: str, heading: str | None) -> None:
        self.table = read_table(
            path,
            lambda cells: cells[:2] == ["Student", "ID"] or cells[1:3] == ["FirstName", "ID"],
            "an export of Canvas's gradebook, whose headings start Student, ID",
        )
        super().__init__(path)
        self._id = self.header.index("ID")
        self.people = [row for row in self.rows if row[self._id].strip()]
        most = next((row for row in self.rows if "Points Possible" in row[0]), None)
        self.column = self.named_column(heading) if heading else self._column(assignment)
        # As Canvas reads 1,000.00 or 1.000,00: only the last mark is the decimal one.
        self.most = re.sub(r"[.,\s](?=.*[.,])", "", most[self.column]) if most else ""
        if "read only" in self.most or self.header[self.column] in self.header[: self._id + 1]:
            raise ClassroomError(f"Canvas takes no grades in the column {heading!r}.")

    def _column(self, assignment: str) -> int:
        """The one named like the assignment, or the only one if it is still empty."""
        columns = [n for n, heading in enumerate(self.header) if _title(heading) != heading]
        # Whole words only, so that ps1 is not taken for ps10.
        words = r"[\W_]*".join(re.findall(r"[^\W\d_]+|\d+", assignment))
        named = [n for n in columns if re.search(rf"\b{words}\b", _title(self.header[n]), re.I)]
        if len(columns) == 1 and not any(row[columns[0]].strip() for row in self.people):
            named = columns
        if len(named) != 1:
            raise ClassroomError(
                f"Which column of {self.path} is {assignment}? Give its heading with --column: "
                f"{', '.join(repr(self.header[n]) for n in named or columns) or 'there is none'}."
            )
        return named[0]

    def number(self, row: Row) -> str:
        return row[self._id].strip()

    def identities(self, row: Row) -> list[str]:
        logins = [row[n] for n, heading in enumerate(self.header) if heading.startswith("SIS ")]
        return [", ".join(row[: self._id]), *logins]

    def find(self, origin: Origin) -> list[Row]:
        rows = [row for row in self.people if self.number(row) == origin.number]
        if origin.lms == "canvas":
            return rows
        return [row for row in rows if fold(self.identities(row)[0]) == fold(origin.label)]

    def feedback(self, student: Student, rows: list[Row]) -> tuple[str, bytes] | None:
        """Canvas knows a file by the numbers in its name, and only of the latest upload."""
        uploads = [attempt.origin for attempt in student.ordered if attempt.origin.serial]
        if not uploads or ".ipynb" not in uploads[-1].file.lower():
            return None
        return uploads[-1].file, feedback_notebook(student)


class Moodle(Sheet):
    """Its headings are in the instructor's language, so columns are known by their places."""

    def __init__(self, path: Path, assignment: str, heading: str | None) -> None:
        expected = "a grading worksheet from Moodle, whose first column reads Participant 71"
        self.table = read_table(path, lambda cells: sum(map(bool, cells)) > 2, expected)
        super().__init__(path)
        self.people = self.rows
        if not self.rows or not all(map(self.number, self.rows)):
            raise ClassroomError(f"{path} is not {expected}.")
        self.column = self.named_column(heading) if heading else self._column()
        self.most = "".join(self.rows[0][self.column + 1 : self.column + 2])

    def _column(self) -> int:
        """The grade stands just before the maximum, which is one number all the way down."""
        if "Grade" in self.header and "Scale" not in self.header:
            return self.header.index("Grade")
        for column in reversed(range(2, len(self.header))):
            values = {parse_number(row[column]) for row in self.rows}
            if len(values) == 1 and values.pop():
                return column - 1
        raise ClassroomError(
            f"{self.path} gives no maximum grade. In Moodle, grade the assignment by points and "
            "not on a scale, or name the column with --column."
        )

    def number(self, row: Row) -> str:
        return "".join(re.findall(r"\d+$", row[0].strip()))

    def identities(self, row: Row) -> list[str]:
        return [*row[1 : self.column], row[0]]

    def find(self, origin: Origin) -> list[Row]:
        """A group's number can be a participant's too, so the name must agree as well."""
        label = fold(origin.label)
        numbered = [row for row in self.people if self.number(row) == origin.number]
        own = [r for r in numbered if label == fold(r[1]) or label + origin.number == fold(r[0])]
        if own or not label or not (origin.lms or origin.number):
            return own
        return [row for row in self.people if label in map(fold, row[2 : self.column])]

    def feedback(self, student: Student, rows: list[Row]) -> tuple[str, bytes] | None:
        """A group's folder bears the group's number. The default group has none."""
        origin = next((a.origin for a in student.attempts if self.find(a.origin) == rows), None)
        number = origin.number if origin else self.number(rows[0])
        name = re.sub(r"[\W_]+", " ", origin.label if origin else student.name).strip()
        if not number:
            return None
        return f"{name}_{number}_assignsubmission_file/feedback.html", feedback_page(student)

    def is_late(self, row: Row) -> bool | None:
        if "Status" not in self.header:
            return None
        return bool(re.search(r"\blate\b", row[self.header.index("Status")]))
