"""Tell from the files' names who handed in what."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from olsbook_grader.attempts import Origin
from olsbook_grader.files import File, open_files
from olsbook_grader.limits import ClassroomError, Ungradable
from olsbook_grader.stamp import digest

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
# The default group has no number.
_MOODLE = re.compile(r"(?P<label>.*?)(_(?P<number>\d+))?_assignsubmission_")
_UPLOAD = r"_((?P<serial>[1-9]\d{2,})_.|(text|link)\.html$)"
# An anonymous student, a student or a group with a number, and a group without one.
_CANVAS = [
    re.compile(r"(?P<late>late_)?(?P<label>anon)_(?P<number>[a-z\d]{5})" + _UPLOAD, re.I),
    re.compile(
        r"(?P<label>.*?((group|team)_\d\d?)?)_(?P<late>late_)?(?P<number>\d+)" + _UPLOAD, re.I
    ),
    re.compile(r"(?P<label>[^_]*(group|team)[^_]*)(?P<late>_late)?" + _UPLOAD, re.I),
]
# What starts assignment_1_20231234_final.ipynb is no student's name, and Canvas did not write it.
_COURSEWORK = re.compile(r"assignment|exercise|homework|hw|lab|problem_?set|ps|pset|week", re.I)
_SECOND_COPY = re.compile(r"( ?\(\d+\)|-checkpoint)$")


@dataclass
class Submission:
    """All that one student or group handed in at one time."""

    origin: Origin
    files: list[File] = field(default_factory=list)

    @property
    def notebooks(self) -> list[File]:
        """Jupyter's checkpoint of a notebook counts only if it came alone."""
        notebooks = [file for file in self.files if file.is_notebook]
        return [file for file in notebooks if "-checkpoint." not in file.parts[-1]] or notebooks


@dataclass
class Download:
    """The submissions in order of name, and the hidden files that belong to none."""

    submissions: list[Submission]
    clutter: list[File]


@contextmanager
def open_download(path: Path, titles: set[str]) -> Iterator[Download]:
    """`titles` are names of the assignment, in lower case, and so not of students."""
    with open_files(path) as found:
        files = [file for file in found if not _is_clutter(file)]
        if not any(file.is_notebook for file in files):
            raise ClassroomError(f"There is no notebook (.ipynb) in {path}.")
        submissions = _by_student(files, titles, {"submissions", "submitted", path.stem.lower()})
        for submission in submissions:
            _fingerprint(submission)
        yield Download(submissions, [f for f in found if _is_clutter(f) and not f.is_folder])


def is_titled(name: str, titles: set[str]) -> bool:
    """Whether this is the assignment's name, as it is or as a copy gets renamed."""
    copy = r"^copy.of.|( ?\(\d+\)|-\d+|-copy\d*|-checkpoint)?(\.ipynb.*)?$"
    return re.sub(copy, "", name.lower()) in titles


def _is_clutter(file: File) -> bool:
    """Moodle's folder for someone whose first name is given as a full stop is not hidden."""
    return any(
        part.lower() in _CLUTTER
        or part.startswith(("._", "~$"))
        or (part.startswith(".") and not _MOODLE.match(part))
        for part in file.parts
    )


def _wrapping(notebooks: list[File], titles: set[str], wrappers: set[str]) -> tuple[str, ...]:
    """The folders around the whole class, which zipping a folder adds. One student's is not."""
    top: tuple[str, ...] = ()
    while True:
        paths = [file.parts[len(top) :] for file in notebooks]
        first = paths[0][0]
        if any(len(path) == 1 or path[0] != first for path in paths) or _MOODLE.match(first):
            return top
        inside = {tuple(p for p in path[1:] if not is_titled(p, titles)) for path in paths} - {()}
        from_lms = any(_canvas(path[1], titles) for path in paths)
        if not (len(inside) > 1 or from_lms or (inside and first.lower() in wrappers | titles)):
            return top
        top = (*top, first)


def _canvas(name: str, titles: set[str]) -> Origin | None:
    match = next(filter(None, (pattern.match(name) for pattern in _CANVAS)), None)
    if not match or is_titled(match["label"], titles) or _COURSEWORK.fullmatch(match["label"]):
        return None
    number, serial = match.groupdict().get("number", ""), int(match["serial"] or 0)
    return Origin(match["label"] or "unnamed", "canvas", number, serial, bool(match["late"]), name)


def _plain(name: str, is_file: bool) -> Origin:
    label = re.sub(r"(\.ipynb)?\.\w+$", "", name, flags=re.I).strip() if is_file else name
    return Origin(label, file=name)


def _origins(files: list[File], top: tuple[str, ...], titles: set[str]) -> Iterator[Origin]:
    paths = [f.parts[len(top) :] if f.parts[: len(top)] == top else f.parts for f in files]
    canvas = [None if f.is_folder else _canvas(f.parts[-1], titles) for f in files]
    # Canvas never gives two uploads one number, so names that share one only look like its own.
    stems = {(o.serial, _SECOND_COPY.sub("", _plain(o.file, True).label)) for o in canvas if o}
    uses = Counter(serial for serial, _ in stems if serial)
    for file, parts, origin in zip(files, paths, canvas, strict=True):
        if match := next(filter(None, map(_MOODLE.match, parts)), None):
            yield Origin(match["label"], "moodle", match["number"] or "", file=match.string)
        elif origin and uses[origin.serial] < 2 and len(parts) == 1:
            yield origin
        else:
            yield _plain(parts[0], is_file=len(parts) == 1 and not file.is_folder)


def _by_student(files: list[File], titles: set[str], wrappers: set[str]) -> list[Submission]:
    top = _wrapping([file for file in files if file.is_notebook], titles, wrappers)
    files = [file for file in files if file.parts != top[: len(file.parts)]]
    named = list(zip(_origins(files, top, titles), files, strict=True))
    # A folder that only holds Moodle's folders is nobody's.
    sections = {file.parts[: len(top) + 1] for origin, file in named if origin.lms}
    named = [(o, file) for o, file in named if o.lms or file.parts not in sections]
    keys = {origin.name.casefold() for origin, _ in named}
    students: dict[str, Submission] = {}
    for origin, file in sorted(named, key=lambda pair: not pair[1].is_notebook):
        original = _SECOND_COPY.sub("", origin.label)
        is_copy = original.casefold() in keys and not is_titled(original, titles)
        if not origin.lms and (is_copy or origin.label.endswith("-checkpoint")):
            origin.label = original
        students.setdefault(origin.name.casefold(), Submission(origin)).files.append(file)
    return [students[key] for key in sorted(students)]


def _fingerprint(submission: Submission) -> None:
    """The same files give the same fingerprint from a zip, a folder or a copy of either."""
    origin, contents = submission.origin, []
    for file in submission.notebooks:
        try:
            contents.append(digest(file.read()))
        except Ungradable:
            contents.append(str(file.size))
    origin.fingerprint = digest([origin.serial, sorted(contents)])
    origin.first = origin.last = max(file.time for file in submission.notebooks or submission.files)
