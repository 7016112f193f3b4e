"""Find who handed in what, in a folder or a zip. Nothing is unpacked and nothing is written."""

import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from olsbook_grader.limits import (
    MB,
    MOST_CLASS_BYTES,
    MOST_FILES,
    MOST_NOTEBOOK_BYTES,
    ClassroomError,
    Status,
    Ungradable,
)

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_")
_CANVAS = re.compile(r"(.+?)_(?:late_)?(\d+)_\d{3,}_.", re.I)
_SECOND_COPY = re.compile(r" ?\(\d+\)$")


@dataclass(frozen=True)
class File:
    """A file or folder among the submissions. `parts` is its path, from the top."""

    parts: tuple[str, ...]
    size: int
    is_folder: bool
    place: Path | tuple[zipfile.ZipFile, zipfile.ZipInfo]

    @property
    def is_notebook(self) -> bool:
        """Browsers sometimes add .txt or .json to a downloaded notebook."""
        endings = (".ipynb", ".ipynb.txt", ".ipynb.json")
        return not self.is_folder and self.parts[-1].lower().endswith(endings)

    def read(self) -> bytes:
        if self.size > MOST_NOTEBOOK_BYTES:
            raise Ungradable(
                Status.TOO_LARGE,
                f"{self.parts[-1]} is over the limit of {MOST_NOTEBOOK_BYTES // MB} MB. "
                "Clear its outputs and save it again.",
            )
        try:
            return self._read()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise Ungradable(Status.UNREADABLE, f"{self.parts[-1]}: {reason}") from error

    def _read(self) -> bytes:
        if isinstance(self.place, Path):
            # A link could point at the solutions, or at another student's work.
            if self.place.is_symlink() or not self.place.is_file():
                raise OSError("it is a link or a device, not a file.")
            return self.place.read_bytes()
        archive, member = self.place
        # Only for these methods does zipfile bound its memory when a size is a lie.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OSError("its compression method is not supported. Unpack the zip first.")
        with archive.open(member) as stream:
            return stream.read(self.size + 1)


@dataclass
class Submission:
    """All that one student handed in."""

    student: str
    files: list[File] = field(default_factory=list)


@contextmanager
def open_submissions(path: Path, titles: set[str]) -> Iterator[list[Submission]]:
    """The class, in order of name. `titles` are names of the assignment, so not of students."""
    with ExitStack() as stack:
        if path.is_dir():
            found = _walk(path, ())
        elif not path.exists():
            raise ClassroomError(f"{path} does not exist.")
        elif path.suffix.lower() == ".ipynb":
            found = iter([File((_clean(path.name),), path.stat().st_size, False, path.resolve())])
        else:
            found = _members(stack.enter_context(_open_zip(path)))
        files = list(islice(found, MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise ClassroomError(f"{path} holds more than the limit of {MOST_FILES:,} files.")
        if sum(min(f.size, MOST_NOTEBOOK_BYTES) for f in files if f.is_notebook) > MOST_CLASS_BYTES:
            raise ClassroomError(
                f"The notebooks in {path} are over the limit of {MOST_CLASS_BYTES // MB:,} MB."
            )
        if not any(file.is_notebook for file in files):
            raise ClassroomError(f"There is no notebook (.ipynb) in {path}.")
        yield _by_student(files, titles, wrappers={"submissions", "submitted", path.stem.lower()})


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ClassroomError(f"{path} is not a folder, a notebook or a whole zip.") from error
    except UnicodeDecodeError as error:
        raise ClassroomError(
            f"The file names in {path} are not UTF-8. Unpack it and give the folder."
        ) from error


def _clean(name: str) -> str:
    """One spelling for each accent, and nothing that a terminal or a file cannot hold."""
    name = unicodedata.normalize("NFC", name)
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") else c for c in name).strip()


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER or "-checkpoint." in name


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        if not _is_clutter(path.name):
            is_folder = path.is_dir() and not path.is_symlink()
            parts = (*above, _clean(path.name))
            yield File(parts, path.lstat().st_size, is_folder, path)
            if is_folder and os.access(path, os.R_OK | os.X_OK):
                yield from _walk(path, parts)


def _members(archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        parts = tuple(_clean(p) for p in re.split(r"[/\\]", member.filename) if p.strip(". "))
        if parts and not any(map(_is_clutter, parts)):
            is_folder = member.filename.endswith(("/", "\\"))
            yield File(parts, member.file_size, is_folder, (archive, member))


def _wrapping(notebooks: list[File], titles: set[str], wrappers: set[str]) -> tuple[str, ...]:
    """The folders around the whole class, which zipping a folder adds. One student's is not."""
    top: tuple[str, ...] = ()
    while True:
        paths = [file.parts[len(top) :] for file in notebooks]
        first = paths[0][0]
        if any(len(path) == 1 or path[0] != first for path in paths):
            return top
        inside = {tuple(p for p in path[1:] if not _is_titled(p, titles)) for path in paths} - {()}
        several = len(inside) > 1 or (inside and first.lower() in wrappers | titles)
        if not several or _MOODLE.match(first):
            return top
        top = (*top, first)


def _is_titled(name: str, titles: set[str]) -> bool:
    """Whether this is the assignment's name, as it is or as a copy gets renamed."""
    stem = re.sub(r"^copy.of.|( ?\(\d+\)|-\d+|-copy\d*)?(\.ipynb.*)?$", "", name.lower())
    return stem in titles


def _student(parts: tuple[str, ...], is_folder: bool) -> str:
    """Canvas and Moodle add a number that tells namesakes apart."""
    is_file = len(parts) == 1 and not is_folder
    for match in [*map(_MOODLE.match, parts), _CANVAS.match(parts[0]) if is_file else None]:
        if match:
            return f"{match[1]} ({match[2]})"
    return re.sub(r"(\.ipynb)?\.\w+$", "", parts[0], flags=re.I).strip() if is_file else parts[0]


def _by_student(files: list[File], titles: set[str], wrappers: set[str]) -> list[Submission]:
    titles = {title.lower() for title in titles}
    top = _wrapping([file for file in files if file.is_notebook], titles, wrappers)
    named = []
    for file in files:
        parts = file.parts[len(top) :] if file.parts[: len(top)] == top else file.parts
        if file.parts != top[: len(file.parts)]:
            named.append((_student(parts, file.is_folder), file))
    keys = {name.casefold() for name, _ in named}
    students: dict[str, Submission] = {}
    for name, file in named:
        if (original := _SECOND_COPY.sub("", name)).casefold() in keys:
            name = original
        students.setdefault(name.casefold(), Submission(name)).files.append(file)
    return [students[key] for key in sorted(students)]
