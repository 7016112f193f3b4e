"""Give each entry of the API page the address that it would have in any Sphinx site."""

import re

from docutils import nodes
from sphinx.application import Sphinx


def _dotted_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """The entry for `fit` is at `#olsbook.fit`. A method's heading belongs to its class's entry."""
    if app.env.docname.rpartition("/")[2] != "api":
        return
    for section in doctree.findall(nodes.section):
        title = section[0]
        if isinstance(title[0], nodes.literal) and not re.search(r"[A-Z]\w*\.", title.astext()):
            section["ids"].append(f"olsbook.{title.astext()}")
            section["classes"].append("ols-entry")


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("doctree-read", _dotted_anchors)
