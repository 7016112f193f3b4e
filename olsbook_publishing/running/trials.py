"""Learn which of a page's cells can run in it, by running them with NumPy as the only library."""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sphinx.errors import ExtensionError

from olsbook_publishing.running.assets import fingerprint
from olsbook_publishing.running.notebooks import PageCell

MOST_SECONDS = 600
# With -S and -E, Python starts with no site-packages. It sees them only while it imports NumPy.
NUMPY_ALONE = """import sys
sys.path.append(sys.argv[1])
import numpy
sys.path.remove(sys.argv[1])
import page_kernel.trial
page_kernel.trial.main()"""


@dataclass(frozen=True)
class Trial:
    """What became of one cell."""

    needs: list[int]
    library: str | None
    error: str | None


def for_kernel(cell: PageCell) -> dict[str, Any]:
    """The cell as the kernel takes it."""
    check = cell.role in ("verdict", "check")
    return {"id": cell.id, "source": cell.source, "exercise": cell.exercise, "check": check}


def _run(request: bytes, packages: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(packages)).extractall(folder)
        command = [sys.executable, "-S", "-E", "-c", NUMPY_ALONE, str(Path(np.__path__[0]).parent)]
        done = subprocess.run(
            command, input=request, cwd=folder, capture_output=True, timeout=MOST_SECONDS
        )
    if done.returncode:
        raise ExtensionError(f"A page's cells stopped Python:\n{done.stderr.decode()[-2000:]}")
    return done.stdout


def try_cells(
    cells: list[PageCell], files: dict[str, str], packages: bytes, cache: Path
) -> list[Trial]:
    """The trial of each code cell. `cache` keeps it until the cells or the packages change."""
    request = json.dumps({"cells": list(map(for_kernel, cells)), "files": files}).encode()
    kept = cache / f"{fingerprint(request + packages)}.json"
    if not kept.exists():
        found = _run(request, packages)
        cache.mkdir(parents=True, exist_ok=True)
        for earlier in cache.glob("*.json"):
            earlier.unlink()
        kept.write_bytes(found)
    return [Trial(**trial) for trial in json.loads(kept.read_bytes())]
