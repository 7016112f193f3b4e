"""The Sphinx extension that the site and the PDF need. `_config.yml` names it."""

from typing import Any

from olsbook.optional import needs

with needs("site"):
    from sphinx.application import Sphinx

    from olsbook_publishing import (
        cells,
        execution,
        identity_sheet,
        pages,
        pdf,
        running,
        stand_ins,
        wheel,
    )


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect each part to the build."""
    for part in (cells, execution, identity_sheet, pages, pdf, running, stand_ins, wheel):
        part.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
