"""List and read the files of a folder or a zip. Nothing is unpacked and nothing is written."""

import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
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


@dataclass(frozen=True)
class File:
    """A file or folder among the submissions. `parts` is its path, from the top."""

    parts: tuple[str, ...]
    size: int
    time: float
    is_folder: bool
    place: Path | tuple[zipfile.ZipFile, zipfile.ZipInfo]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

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


@contextmanager
def open_files(path: Path) -> Iterator[list[File]]:
    """Everything in a folder or a zip, or one notebook."""
    with ExitStack() as stack:
        if path.is_dir():
            found = _walk(path, ())
        elif not path.exists():
            raise ClassroomError(f"{path} does not exist.")
        elif path.suffix.lower() == ".ipynb":
            found = iter([_on_disk(path.resolve(), (_clean(path.name),))])
        else:
            found = _members(stack.enter_context(_open_zip(path)))
        files = list(islice(found, MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise ClassroomError(f"{path} holds more than the limit of {MOST_FILES:,} files.")
        if sum(min(f.size, MOST_NOTEBOOK_BYTES) for f in files if f.is_notebook) > MOST_CLASS_BYTES:
            raise ClassroomError(
                f"The notebooks in {path} are over the limit of {MOST_CLASS_BYTES // MB:,} MB."
            )
        yield files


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


def _on_disk(path: Path, parts: tuple[str, ...]) -> File:
    facts = path.lstat()
    return File(parts, facts.st_size, facts.st_mtime, path.is_dir() and not path.is_symlink(), path)


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        yield (file := _on_disk(path, (*above, _clean(path.name))))
        if file.is_folder and os.access(path, os.R_OK | os.X_OK):
            yield from _walk(path, file.parts)


def _members(archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        parts = tuple(_clean(p) for p in re.split(r"[/\\]", member.filename) if p.strip(". "))
        if parts:
            is_folder = member.filename.endswith(("/", "\\"))
            date = time.mktime((*member.date_time, 0, 0, -1))
            yield File(parts, member.file_size, date, is_folder, (archive, member))
