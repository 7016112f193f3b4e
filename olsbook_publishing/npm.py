"""The JavaScript libraries that the site is built with, from `package.json` and its lock."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util import logging

LOG = logging.getLogger(__name__)
LOST = "formulas are typeset by the browser, search is plainer, and cells cannot run in the page"


@functools.cache
def _install(folder: Path) -> Path | None:
    npm, lock, modules = shutil.which("npm"), folder / "package-lock.json", folder / "node_modules"
    if not lock.is_file():
        LOG.info(f"There is no {lock}, so {LOST}. `olsbook copy` writes one.")
        return None
    if not (npm and shutil.which("node")):
        LOG.info(f"There is no npm, so {LOST}. Install Node.js, from https://nodejs.org.")
        return None
    installed = modules / ".installed-lock.json"
    if not installed.is_file() or installed.read_bytes() != lock.read_bytes():
        LOG.info("Installing the site's JavaScript libraries with npm...")
        command = [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        if done.returncode:
            LOG.warning(f"`npm ci` failed, so {LOST}:\n{done.stderr[-1000:]}")
            return None
        shutil.copyfile(lock, installed)
    return modules


def node_modules(app: Sphinx) -> Path | None:
    """The folder of libraries, installed if the lock has changed. None where there is no npm."""
    return _install(Path(app.srcdir))


def node(modules: Path, *arguments: str | Path, given: str = "") -> str:
    """Run Node.js where `require` finds the libraries, and return what it prints."""
    done = subprocess.run(
        ["node", *arguments],
        input=given,
        env=os.environ | {"NODE_PATH": str(modules)},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise ExtensionError(f"Node.js failed:\n{done.stderr[-2000:]}")
    return done.stdout
