"""The Sphinx extension that the site and the PDF need. `_config.yml` names it."""

from importlib import import_module
from typing import Any

from olsbook.optional import needs

with needs("site"):
    from sphinx.application import Sphinx

PARTS = [
    "api_page",
    "calculator",
    "cells",
    "downloads",
    "execution",
    "explorer_pages",
    "folds",
    "identity_sheet",
    "mathematics",
    "numbering",
    "pages",
    "pdf",
    "running",
    "search",
    "section_links",
    "stand_ins",
    "wheel",
]


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect each part to the build."""
    with needs("site"):
        parts = [import_module(f"{__name__}.{name}") for name in PARTS]
    for part in parts:
        part.connect(app)
    # Formulas go through one typesetting process, so pages are written one at a time.
    return {"parallel_read_safe": True, "parallel_write_safe": False}
