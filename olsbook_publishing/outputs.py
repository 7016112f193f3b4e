"""Turn cells' figures, captions and checks into what the site and the PDF show."""

import base64
import hashlib
import json
import re
import struct
from dataclasses import replace

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

from olsbook.figures.style import DPI, SITE_MIME

FOLDED = {"tag_solution", "tag_hide-cell"}
CAPTION = re.compile(r"Figure [\dA-Z]+\.\d+\.")
ONLY_DRAWS = re.compile(r"ch\d\d\.\w+\(.*(\n[ )].*)*")  # one call, such as ch06.snapshots(x, y)


class FigureRenderer:
    """A MyST-NB plugin: a picture for every builder, and for HTML a link to its frames."""

    mime_priority_overrides = (("*", SITE_MIME, 1),)

    @staticmethod
    def handle_mime(
        renderer: NbElementRenderer, data: MimeData, inline: bool
    ) -> list[nodes.Element] | None:
        """The nodes for one of the book's figures, or None for any other output."""
        if data.mime_type != SITE_MIME or not isinstance(data.content, dict):
            return None
        png, scene = data.content["png"], data.content["scene"]
        (image,) = renderer.render_image(replace(data, mime_type="image/png", content=png))
        pixels = struct.unpack(">I", base64.b64decode(png)[16:20])[0]
        image["width"] = f"{round(100 * pixels / DPI)}px"
        image["alt"], image["loading"] = data.content["alt"], "lazy"
        image["classes"].append("ols-picture")
        box = nodes.container("", image, classes=["ols-figure"])
        if scene:
            box["classes"] += ["ols-scene", *(["ols-explore"] if scene["controls"] else [])]
            script = f"olsbookScene({json.dumps(scene, separators=(',', ':'))})".encode()
            name = f"{hashlib.sha256(script).hexdigest()[:16]}.js"
            target = renderer.write_file([name], script, exists_ok=True)
            link = addnodes.download_reference("", "", reftarget=target, refexplicit=True)
            box += nodes.paragraph("", "", link)
        return [box]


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
