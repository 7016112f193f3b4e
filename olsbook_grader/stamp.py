"""Fingerprints, and the stamp by which a released notebook shows that nobody has worked in it."""

import hashlib
import json
from pathlib import Path
from typing import Any


def digest(value: object) -> str:
    """A short fingerprint of bytes, or of anything that JSON can hold."""
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def make_stamp(name: str, cells: Any, files: dict[Path, bytes]) -> dict[str, object]:
    """The `olsbook` metadata of a student version."""
    return {
        "assignment": name,
        "cells": _cells_digest(cells),
        "files": {path.as_posix(): digest(content) for path, content in files.items()},
    }


def untouched_files(notebook: Path) -> set[Path]:
    """The files of a release that are still as it left them."""
    try:
        earlier = json.loads(notebook.read_bytes())
        stamp = earlier["metadata"]["olsbook"]
        data = {notebook.parent / name: mark for name, mark in stamp["files"].items()}
        same = {p for p in data if p.is_file() and digest(p.read_bytes()) == data[p]}
        return same | {notebook} if _cells_digest(earlier["cells"]) == stamp["cells"] else same
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()


def is_untouched(notebook: Path) -> bool:
    """Whether this is a student version, exactly as `olsbook release` wrote its cells."""
    return notebook in untouched_files(notebook)


def _cells_digest(cells: Any) -> str:
    return digest([(c["cell_type"], "".join(c["source"]), c.get("outputs", [])) for c in cells])
