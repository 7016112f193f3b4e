"""What grading allows, and the words for what goes wrong. docs/grading.md lists both."""

from dataclasses import dataclass
from enum import StrEnum

MB = 2**20

MOST_FILES = 50_000
MOST_NOTEBOOK_BYTES = 50 * MB
MOST_CLASS_BYTES = 8192 * MB
MOST_CELLS = 2000
MOST_CODE_CHARACTERS = 1_000_000
MOST_SHOWN_CHARACTERS = 20_000
MOST_MESSAGE_CHARACTERS = 2000
MOST_PICTURE_BYTES = 5 * MB
MOST_PAGE_BYTES = 100_000
MOST_SHEET_BYTES = 20 * MB
MOST_PROCESSES = 64
MOST_DISK_BYTES = 256 * MB


@dataclass(frozen=True)
class Limits:
    """The time for one cell, and the memory for one notebook."""

    seconds: int = 30
    megabytes: int = 2048

    @property
    def notebook_seconds(self) -> int:
        return 20 * self.seconds


class Status(StrEnum):
    """The `status` column of grades.csv."""

    OK = "ok"
    TIME_OUT = "time-out"
    KERNEL_DIED = "kernel died"
    OUT_OF_MEMORY = "out of memory"
    UNREADABLE = "unreadable file"
    TOO_LARGE = "file too large"
    WRONG_ASSIGNMENT = "wrong assignment"
    TWO_FILES = "two files for one student"
    OUTDATED = "needs regrading"
    GRADER_ERROR = "grader error"


class ClassroomError(Exception):
    """The command cannot go on. The message tells the instructor why, and what to do."""


class Ungradable(Exception):
    """One submission cannot be graded. The rest of the class is not affected."""

    def __init__(self, status: Status, note: str) -> None:
        super().__init__(note)
        self.status = status
