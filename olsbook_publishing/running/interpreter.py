"""The Python that a page loads: Pyodide from npm, and NumPy's own wheel for it from PyPI."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from sphinx.util import logging

from olsbook_publishing.npm import node

LOG = logging.getLogger(__name__)
NUMPY = "2.6.0"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
PACKER = Path(__file__).with_name("packing")


def numpy_wheel(modules: Path) -> Path | None:
    """The wheel for this Pyodide, fetched once. None, and a word of why, if pip cannot get it."""
    info = json.loads((modules / "pyodide" / "pyodide-lock.json").read_bytes())["info"]
    platform, cache = f"pyemscripten_{info['abi_version']}_wasm32", modules / ".cache" / "olsbook"
    pattern = f"numpy-{NUMPY}-*-{platform}.whl"
    if not any(cache.glob(pattern)):
        command = [sys.executable, "-m", "pip", "download", f"numpy=={NUMPY}", "--no-deps"]
        command += ["--only-binary=:all:", "--python-version", info["python"], "--retries=1"]
        command += ["--platform", platform, "--dest", str(cache)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2]
            LOG.info(
                "Cells will not run in the page, because pip could not fetch NumPy for it "
                f"({reason}). Build again with pip and a network."
            )
    return next(cache.glob(pattern), None)


def interpreter(modules: Path) -> Path | None:
    """A folder of the files to serve, made once. Its name changes only when they do."""
    if not (wheel := numpy_wheel(modules)):
        return None
    recipe = [modules / "pyodide" / "package.json", Path(__file__), *sorted(PACKER.glob("*.*"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()[:12]
    folder = wheel.with_name(f"python-{digest}")
    if not folder.is_dir():
        LOG.info("Packing Python for the page...")
        with tempfile.TemporaryDirectory(dir=wheel.parent) as scratch:
            (made := Path(scratch, "python")).mkdir()
            for name in PYODIDE_FILES:
                shutil.copyfile(modules / "pyodide" / name, made / name)
            node(modules, PACKER / "pack.cjs", wheel, made)
            made.rename(folder)
    return folder
