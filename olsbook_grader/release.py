"""Write student versions, and never over anybody's work."""

import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat

from olsbook_grader.assignment import Assignment, find_assignments, load_assignment
from olsbook_grader.limits import ClassroomError
from olsbook_grader.stamp import make_stamp, untouched_files


def release(source: Path, out: Path, names: Sequence[str] = ()) -> bool:
    """Release the named assignments, or all. False if any was held back."""
    complete = True
    for name in names or find_assignments(source):
        try:
            _write(load_assignment(source, name), out)
        except ClassroomError as error:
            complete = False
            print(f"olsbook: {name} was not released. {error}", file=sys.stderr)
    return complete


def student_files(assignment: Assignment) -> dict[Path, bytes]:
    """Everything that students get, by its path within the release folder."""
    files = {path: (assignment.path.parent / path).read_bytes() for path in assignment.data_files}
    stamp = make_stamp(assignment.name, assignment.released.cells, files)
    notebook = {
        **assignment.released,
        "metadata": {**assignment.released.metadata, "olsbook": stamp},
    }
    text = nbformat.writes(nbformat.from_dict(notebook))
    return files | {Path(f"{assignment.name}.ipynb"): f"{text}\n".encode()}


def _write(assignment: Assignment, out: Path) -> None:
    files = {out / path: content for path, content in student_files(assignment).items()}
    untouched = untouched_files(out / f"{assignment.name}.ipynb")
    changed = [p for p in files if not p.exists() or p.read_bytes() != files[p]]
    if precious := [p for p in changed if p.exists() and p not in untouched]:
        raise ClassroomError(
            f"Someone has worked in {precious[0]}, or it belongs to something else. "
            "Move it away, or choose another --out."
        )
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path])
        print(f"Wrote {path}")
    if not changed:
        print(f"{assignment.name} is up to date")
