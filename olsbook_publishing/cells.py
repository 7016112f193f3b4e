"""Turn a notebook's cells, captions and checks into what the site and the PDF show."""

import re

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


def _fold_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """Move the solution cells and checks that follow a solution into its drop-down."""
    for cell in containers(doctree, "cell"):
        solution = cell.previous_sibling()
        if isinstance(solution, solution_node) and FOLDED & set(cell["classes"]):
            cell.parent.remove(cell)
            solution[-1].append(cell)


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
    app.connect("doctree-read", _fold_solutions)
    app.connect("doctree-resolved", _dress_cells)
