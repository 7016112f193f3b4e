"""Write student versions, and never over anybody's work.

A released notebook carries a stamp in its metadata, with fingerprints of its cells and its data
files. What still matches the stamp has not been worked in, and may be replaced.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat

from olsbook_grader.assignment import Assignment, digest, find_assignments, load_assignment


def release(source: Path, out: Path, names: Sequence[str] = ()) -> bool:
    """Release the named assignments, or all. False if one was held back to protect a file."""
    assignments = [load_assignment(source, name) for name in names or find_assignments(source)]
    complete = True
    for assignment in assignments:
        files = {out / path: content for path, content in student_files(assignment).items()}
        untouched = _untouched(out / f"{assignment.name}.ipynb")
        changed = [p for p in files if not p.exists() or p.read_bytes() != files[p]]
        if precious := [p for p in changed if p.exists() and p not in untouched]:
            complete = False
            print(
                f"{assignment.name} was not released: someone has worked in {precious[0]}, or it "
                "belongs to something else. Move it away, or choose another --out."
            )
            continue
        for path in changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[path])
            print(f"Wrote {path}")
        if not changed:
            print(f"{assignment.name} is up to date")
    return complete


def student_files(assignment: Assignment) -> dict[Path, bytes]:
    """Everything that students get, by its path within the release folder."""
    files = {path: (assignment.path.parent / path).read_bytes() for path in assignment.data_files}
    stamp = {
        "assignment": assignment.name,
        "cells": _cells_digest(assignment.released.cells),
        "files": {path.as_posix(): digest(content) for path, content in files.items()},
    }
    notebook = {
        **assignment.released,
        "metadata": {**assignment.released.metadata, "olsbook": stamp},
    }
    text = nbformat.writes(nbformat.from_dict(notebook))  # type: ignore[no-untyped-call]
    return files | {Path(f"{assignment.name}.ipynb"): f"{text}\n".encode()}


def _cells_digest(cells: Any) -> str:
    return digest([(c["cell_type"], "".join(c["source"]), c.get("outputs", [])) for c in cells])


def _untouched(notebook: Path) -> set[Path]:
    """The files of an earlier release that are still as it left them."""
    try:
        earlier = json.loads(notebook.read_bytes())
        stamp = earlier["metadata"]["olsbook"]
        data = {notebook.parent / name: mark for name, mark in stamp["files"].items()}
        same = {p for p in data if p.is_file() and digest(p.read_bytes()) == data[p]}
        return same | {notebook} if _cells_digest(earlier["cells"]) == stamp["cells"] else same
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()
