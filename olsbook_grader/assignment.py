"""An instructor's notebook, its questions, and the student version that nbgrader makes of it."""

import copy
import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError

from olsbook_grader.limits import ClassroomError

ID_CELL = "student-id"
REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_STRAY_DELIMITER = re.compile(r"^\W*(begin|end)[\s_-]*(solution|hidden|mark)[\w ]{0,8}\W*$", re.I)
_AUTOTEST = re.compile(r"^\s*#+ *(HASHED )?AUTOTEST", re.M)


@dataclass(frozen=True)
class Question:
    """A cell that carries points."""

    id: str
    index: int
    points: float
    written: bool
    heading: str


@dataclass(frozen=True)
class Assignment:
    """`source` and `released` are notebooks whose cells correspond one to one."""

    name: str
    path: Path
    source: Any
    released: Any
    questions: list[Question]
    data_files: list[Path]

    @property
    def automatic(self) -> list[Question]:
        return [question for question in self.questions if not question.written]

    @property
    def written(self) -> list[Question]:
        return [question for question in self.questions if question.written]

    @cached_property
    def version(self) -> str:
        """Changes when the checks, their points or the set-up cells do."""
        code = [c.source for c in self.source.cells if c.cell_type == "code" and utils.is_locked(c)]
        return digest([code, [(question.id, question.points) for question in self.automatic]])


def digest(value: object) -> str:
    """A short fingerprint of bytes, or of anything that JSON can hold."""
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def grade_id(cell: Any) -> str | None:
    """The name that nbgrader's metadata gives a cell."""
    return cell.metadata.get("nbgrader", {}).get("grade_id") or None


def find_assignments(source: Path) -> dict[str, Path]:
    """Each folder's notebook, by name. Several in one folder are named FOLDER-NOTEBOOK."""
    found = {}
    for folder in sorted(source.glob("[!.]*/")):
        notebooks = sorted(folder.glob("[!.]*.ipynb"))
        if (namesake := folder / f"{folder.name}.ipynb") in notebooks:
            notebooks = [namesake]
        for path in notebooks:
            found[folder.name if len(notebooks) == 1 else f"{folder.name}-{path.stem}"] = path
    if not found:
        raise ClassroomError(
            f"There is no assignment in {source}. Run this in a clone of olsbook, or give "
            "--source DIR, where DIR holds NAME/NAME.ipynb."
        )
    return found


def load_assignment(source: Path, name: str) -> Assignment:
    """Read and check the instructor version of `name`."""
    found = find_assignments(source)
    if name not in found:
        raise ClassroomError(f"There is no assignment {name!r} in {source}: {', '.join(found)}.")
    path = found[name]
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4)  # type: ignore[no-untyped-call]
        MetadataValidator().validate_nb(notebook)
        released = _student_version(notebook)
    except (ValueError, RuntimeError, ValidationError, SchemaMismatchError) as error:
        raise ClassroomError(f"{path}: {getattr(error, 'message', error)}") from error
    return Assignment(name, path, notebook, released, _questions(released), _data_files(path))


def _student_version(notebook: Any) -> Any:
    if notebook.metadata.get("kernelspec", {}).get("language", "python") != "python":
        raise ValueError("only Python notebooks are supported.")
    released = copy.deepcopy(notebook)
    for step in (
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
    ):
        step().preprocess(released, {})
    for number, (before, after) in enumerate(zip(notebook.cells, released.cells, strict=True), 1):
        if grade_id(before) == ID_CELL and "BEGIN SOLUTION" not in before.source:
            after.source = before.source
        _check_stripping(number, before.source, after.source)
        after.metadata.pop("execution", None)
        for name in list(after.get("attachments", {})):
            if after.source != before.source and name not in after.source:
                del after.attachments[name]
    preprocessors.ComputeChecksums().preprocess(released, {})
    # Other metadata, such as widget state, can hold results of the instructor's run.
    for key in set(released.metadata) - {"kernelspec", "language_info"}:
        del released.metadata[key]
    return released


def _check_stripping(number: int, before: str, after: str) -> None:
    """nbgrader passes over a misspelt delimiter, and so releases what it was meant to hide."""
    unpaired = any(before.count(f"BEGIN {r}") != before.count(f"END {r}") for r in REGIONS)
    if unpaired or any(_STRAY_DELIMITER.match(line) for line in after.splitlines()):
        raise ValueError(
            f"cell {number} has a misspelt or unpaired delimiter. Write BEGIN and END, then "
            f"one of {', '.join(REGIONS)}, in capitals."
        )
    if _AUTOTEST.search(before):
        raise ValueError(
            f"cell {number} uses AUTOTEST. Expand it with `nbgrader generate_assignment "
            "--source_with_tests` and give that folder as --source."
        )


def _questions(released: Any) -> list[Question]:
    questions, heading = [], ""
    for index, cell in enumerate(released.cells):
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ +(.+)", cell.source, re.M)][-1]
        if utils.is_grade(cell) or utils.is_task(cell):
            points = float(cell.metadata.nbgrader.get("points", 0))
            written = utils.is_solution(cell) or cell.cell_type != "code"
            questions.append(Question(str(grade_id(cell)), index, points, written, heading))
    return questions


def _data_files(notebook: Path) -> list[Path]:
    """What lies beside the notebook, less anything that looks like an export of its solutions."""
    files = []
    for path in sorted(notebook.parent.rglob("*")):
        relative = path.relative_to(notebook.parent)
        hidden = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if hidden or not path.is_file() or ".ipynb" in path.name:
            continue
        if path.stem == notebook.stem and path.suffix in (".py", ".md", ".html", ".pdf", ".tex"):
            continue
        content = path.read_bytes()
        if not any(f"BEGIN {region}".encode() in content for region in REGIONS):
            files.append(relative)
    return files
