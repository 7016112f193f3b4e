"""Turn a notebook's cells, captions and checks into what the site and the PDF show."""

import re
from itertools import takewhile

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

FOLDED = {"tag_solution", "tag_hide-cell"}
CAPTION = re.compile(r"Figure [\dA-Z]+\.\d+\.")
# One call to a module of drawings, such as ch06.snapshots(x, y).
ONLY_DRAWS = re.compile(r"(ch\d\d|linear_algebra)\.\w+\(.*(\n[ )].*)*")


def containers(root: nodes.Node, name: str) -> list[nodes.container]:
    """The containers of this class."""
    return [node for node in root.findall(nodes.container) if name in node["classes"]]


def _dress_cells(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Chapters write a caption as a paragraph that starts "Figure 6.1.", which any viewer shows."""
    for cell in containers(doctree, "cell"):
        if containers(cell, "ols-figure"):
            cell["classes"].append("ols-figure-cell")
            for source in containers(cell, "cell_input"):
                if ONLY_DRAWS.fullmatch(source.astext()):
                    source.parent.remove(source)
    for paragraph in list(doctree.findall(nodes.paragraph)):
        if CAPTION.match(paragraph.astext()) and isinstance(
            paragraph[0], nodes.strong | nodes.Text
        ):
            paragraph["classes"].append("ols-caption")


def take_cells_of(solution: solution_node) -> list[nodes.Node]:
    """Take out of the text the cells and checks that follow a solution and belong to it."""
    siblings, after = solution.parent, solution.parent.index(solution) + 1
    cells = list(takewhile(_is_folded, siblings[after:]))
    del siblings[after : after + len(cells)]
    return cells


def _is_folded(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and bool(FOLDED & set(node["classes"]))


def _join_prints(app: Sphinx, doctree: nodes.document) -> None:
    """A kernel flushes when it likes. MyST-NB's own merging would break the line there."""
    for block in list(doctree.findall(nodes.literal_block)):
        before = block.previous_sibling()
        if isinstance(before, nodes.literal_block) and all(
            "stream" in part["classes"] for part in (before, block)
        ):
            before.rawsource = before.astext() + block.astext()
            before[:] = [nodes.Text(before.rawsource)]
            block.parent.remove(block)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("doctree-read", _join_prints)
    app.connect("doctree-resolved", _dress_cells)
