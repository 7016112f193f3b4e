"""An instructor's notebook, its questions, and the student version that nbgrader makes of it."""

import copy
import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError

from olsbook_grader.limits import ClassroomError
from olsbook_grader.markup import markdown
from olsbook_grader.outline import Outline, Question, without_points
from olsbook_grader.settings import Settings, load_settings
from olsbook_grader.stamp import digest

ID_CELL = "student-id"
REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_STRAY_DELIMITER = re.compile(r"^\W*(begin|end)[\s_-]*(solution|hidden|mark)[\w ]{0,8}\W*$", re.I)
_AUTOTEST = re.compile(r"^\s*#+ *(HASHED )?AUTOTEST", re.M)


@dataclass(frozen=True)
class Assignment:
    """`source` and `released` are notebooks whose cells correspond one to one.

    `questions` go by the index of their cell.
    """

    name: str
    path: Path
    source: Any
    released: Any
    questions: dict[int, Question]
    data_files: list[Path]

    @cached_property
    def checks(self) -> dict[int, Question]:
        return {index: q for index, q in self.questions.items() if not q.written}

    @cached_property
    def outline(self) -> Outline:
        code = [c.source for c in self.source.cells if c.cell_type == "code" and utils.is_locked(c)]
        version = digest([code, [(check.id, check.points) for check in self.checks.values()]])
        # A revision can declare, as {its version: an earlier one}, that earlier scores stand.
        declared = (cell.metadata.get("olsbook", {}) for cell in self.source.cells)
        continues = {new: old for d in declared for new, old in d.get("continues", {}).items()}
        return Outline(self.name, continues.get(version, version), list(self.questions.values()))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the assignment that could change a student's record."""
        cells = [(c.source, c.metadata.get("nbgrader")) for c in self.source.cells]
        data = {str(p): digest((self.path.parent / p).read_bytes()) for p in self.data_files}
        return digest([cells, [cell.source for cell in self.released.cells], data])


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
    path, settings = found[name], load_settings(source)
    try:
        if settings.ignore(path.parent, [path.name]):
            raise ValueError("the course's nbgrader settings leave this notebook out.")
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4)
        MetadataValidator().validate_nb(notebook)
        released = _student_version(notebook, settings)
    except (ValueError, RuntimeError, ValidationError, SchemaMismatchError) as error:
        raise ClassroomError(f"{path}: {getattr(error, 'message', error)}") from error
    questions = _questions(notebook, released, settings)
    return Assignment(name, path, notebook, released, questions, _data_files(path, settings))


def _student_version(notebook: Any, settings: Settings) -> Any:
    if notebook.metadata.get("kernelspec", {}).get("language", "python") != "python":
        raise ValueError("only Python notebooks are supported.")
    released = copy.deepcopy(notebook)
    for step in settings.steps:
        step.preprocess(released, {})
    openings = [begin for begin, _ in settings.delimiters.values()]
    for number, (before, after) in enumerate(zip(notebook.cells, released.cells, strict=True), 1):
        if grade_id(before) == ID_CELL and not any(begin in before.source for begin in openings):
            after.source = before.source
        _check_stripping(number, before.source, after.source, settings)
        for key in ("execution", "olsbook"):
            after.metadata.pop(key, None)
        for name in list(after.get("attachments", {})):
            if after.source != before.source and name not in after.source:
                del after.attachments[name]
    preprocessors.ComputeChecksums().preprocess(released, {})
    # Other metadata, such as widget state, can hold results of the instructor's run.
    for key in set(released.metadata) - {"kernelspec", "language_info"}:
        del released.metadata[key]
    return released


def _check_stripping(number: int, before: str, after: str, settings: Settings) -> None:
    """nbgrader passes over a misspelt delimiter, and so releases what it was meant to hide."""
    pairs = settings.delimiters.values()
    unpaired = any(before.count(begin) != before.count(end) for begin, end in pairs)
    marks = {" ".join(mark.casefold().strip("# ").split()) for pair in pairs for mark in pair}
    stray = any(
        _STRAY_DELIMITER.match(line) or " ".join(line.casefold().strip("# ").split()) in marks
        for line in after.splitlines()
    )
    if unpaired or stray:
        raise ValueError(
            f"cell {number} has a misspelt or unpaired delimiter. This course's are "
            f"{', '.join(f'{begin} … {end}' for begin, end in pairs)}."
        )
    if _AUTOTEST.search(before):
        raise ValueError(
            f"cell {number} uses AUTOTEST. Expand it with `nbgrader generate_assignment "
            "--source_with_tests` and give that folder as --source."
        )


def _questions(source: Any, released: Any, settings: Settings) -> dict[int, Question]:
    questions: dict[int, Question] = {}
    heading = ""
    for index, cell in enumerate(released.cells):
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ +(.+)", cell.source, re.M)][-1]
        if utils.is_grade(cell) or utils.is_task(cell):
            title = without_points(heading) or f"Question {len(questions) + 1}"
            question = Question(str(grade_id(cell)), title, cell.metadata.nbgrader.get("points", 0))
            if utils.is_solution(cell) or cell.cell_type != "code":
                task = bool(utils.is_task(cell))
                prompt = _prompt(released.cells[max(0, index - (not task))])
                is_public = source.cells[index].source == cell.source
                scheme = "" if is_public else _scheme(source.cells[index], settings)
                question = replace(question, written=True, task=task, prompt=prompt, scheme=scheme)
            questions[index] = replace(question, points=float(question.points))
    uses, parts = Counter(question.title for question in questions.values()), Counter[str]()
    for index, question in questions.items():
        if uses[question.title] > 1:
            parts[question.title] += 1
            title = f"{question.title}, part {parts[question.title]}"
            questions[index] = replace(question, title=title)
    return questions


def _prompt(cell: Any) -> str:
    text = re.sub(r"^#+ .*", "", cell.source, flags=re.M)
    return str(markdown(text)) if cell.cell_type == "markdown" else ""


def _scheme(cell: Any, settings: Settings) -> str:
    """A model answer with headings in place of nbgrader's delimiters."""
    text = cell.source
    if cell.cell_type == "code":
        return f"<pre>{escape(text)}</pre>"
    for heading, (begin, end) in settings.delimiters.items():
        text = re.sub(f".*{re.escape(begin)}.*", f"### {heading}", text)
        text = re.sub(f".*{re.escape(end)}.*", "", text)
    return str(markdown(text))


def _data_files(notebook: Path, settings: Settings) -> list[Path]:
    """What lies beside the notebook, less anything that looks like an export of its solutions."""
    openings = [f"BEGIN {region}" for region in REGIONS]
    openings += [begin for begin, _ in settings.delimiters.values()]
    exports = [notebook.with_suffix(s).name for s in (".py", ".md", ".html", ".pdf", ".tex")]
    files = []
    for folder, folders, names in os.walk(notebook.parent):
        ignored = {*settings.ignore(folder, folders + names), "__pycache__", *exports}
        ignored |= {name for name in folders + names if name.startswith(".") or ".ipynb" in name}
        folders[:] = set(folders) - ignored
        for path in (Path(folder, name) for name in set(names) - ignored):
            content = path.read_bytes()
            if not any(opening.encode() in content for opening in openings):
                files.append(path.relative_to(notebook.parent))
    return sorted(files)
