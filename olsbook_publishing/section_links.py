"""Links to a section are written as JupyterLab needs them: `chapter.ipynb#Two-layouts`.

JupyterLab's anchor is the heading with hyphens for spaces. The site's is that in lower case, with
no punctuation.
"""

from urllib.parse import unquote

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx import addnodes
from sphinx.application import Sphinx


def _use_site_anchors(app: Sphinx, doctree: nodes.document) -> None:
    for link in doctree.findall(addnodes.pending_xref):
        if anchor := link.get("reftargetid"):
            link["reftargetid"] = default_slugify(unquote(anchor))


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("doctree-read", _use_site_anchors)
