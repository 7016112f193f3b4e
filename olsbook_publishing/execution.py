"""Run the notebooks for the site, and again whenever the code that they call changes."""

import hashlib
import os
import shutil
from pathlib import Path

from jupyter_client.manager import AsyncKernelManager
from sphinx.application import Sphinx
from sphinx.config import Config

import olsbook

PACKAGE = Path(olsbook.__file__).parent
SITE_KERNEL = Path(__file__).with_name("site_kernel.py")


def source_digest(book: Path) -> str:
    """A fingerprint of the Python that the notebooks call: the package and the book's drawings."""
    digest = hashlib.sha256()
    for path in sorted([SITE_KERNEL, *PACKAGE.rglob("*.py"), *book.glob("book/**/*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _key_the_cache(app: Sphinx, config: Config) -> None:
    """A new cache path also makes Sphinx read every page again."""
    cache = Path(app.doctreedir).parent / ".notebook_cache" / source_digest(Path(app.srcdir))
    for stale in cache.parent.glob("*"):
        if stale != cache:
            shutil.rmtree(stale)
    config.nb_execution_cache_path = str(cache)


def _prepare_kernels(app: Sphinx, config: Config) -> None:
    """IPython runs PYTHONSTARTUP among the notebook's own names, so that file defines none."""
    startup = Path(app.doctreedir, "kernel_startup.py")
    startup.parent.mkdir(parents=True, exist_ok=True)
    call = f"__import__('runpy').run_path({str(SITE_KERNEL)!r}, run_name='site_kernel')"
    startup.write_text(call, "utf-8")
    os.environ["PYTHONSTARTUP"] = str(startup)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    # MyST-NB has no setting for this, and a kernel warns when its traffic is not encrypted.
    AsyncKernelManager.transport_encryption = "auto"  # type: ignore[assignment]
    app.connect("config-inited", _key_the_cache)
    app.connect("config-inited", _prepare_kernels)
