"""Run the notebooks in site mode, and again whenever the code that they call changes."""

import hashlib
import os
import shutil
from pathlib import Path

from jupyter_client.manager import AsyncKernelManager
from sphinx.application import Sphinx
from sphinx.config import Config

import olsbook
from olsbook.figures.style import SITE_FLAG

PACKAGE = Path(olsbook.__file__).parent


def source_digest(book: Path) -> str:
    """A fingerprint of the Python that the notebooks call: the package and the book's drawings."""
    digest = hashlib.sha256()
    for path in sorted([*PACKAGE.rglob("*.py"), *book.glob("book/**/*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _key_the_cache(app: Sphinx, config: Config) -> None:
    """A new cache path also makes Sphinx read every page again."""
    os.environ[SITE_FLAG] = "1"
    cache = Path(app.doctreedir).parent / ".notebook_cache" / source_digest(Path(app.srcdir))
    for stale in cache.parent.glob("*"):
        if stale != cache:
            shutil.rmtree(stale)
    config.nb_execution_cache_path = str(cache)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    # MyST-NB has no setting for this, and a kernel warns when its traffic is not encrypted.
    AsyncKernelManager.transport_encryption = "auto"  # type: ignore[assignment]
    app.connect("config-inited", _key_the_cache)
