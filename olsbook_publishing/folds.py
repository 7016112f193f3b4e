"""Drop-downs as HTML's own `<details>`, which needs no script and is not laid out while closed."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from olsbook_publishing.cells import take_cells_of


class fold(nodes.General, nodes.Element):  # type: ignore[misc]
    """A drop-down. Its first child is its `fold_title`."""


class fold_title(nodes.General, nodes.TextElement):  # type: ignore[misc]
    """The line that opens a drop-down."""


def _open(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(writer.starttag(node, "details" if isinstance(node, fold) else "summary"))


def _close(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append("</details>\n" if isinstance(node, fold) else "</summary>\n")


def _title(box: nodes.Element) -> fold_title:
    """Take the title out of a box. A proof has none, and starts with the word instead."""
    if isinstance(box[0], nodes.title):
        return fold_title("", "", *box.pop(0).children)
    words = box.next_node(nodes.Text)
    words.parent.replace(words, nodes.Text(words.removeprefix("Proof.").lstrip()))
    return fold_title("", "Proof")


def _fold(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "html":
        return
    for box in list(doctree.findall(nodes.Element)):
        if isinstance(box, nodes.Admonition) and "dropdown" in box["classes"]:
            if isinstance(box, solution_node):
                box.extend(take_cells_of(box))
            title, classes = _title(box), [name for name in box["classes"] if name != "dropdown"]
            body = nodes.container("", *box.children, classes=["ols-fold-body"], is_div=True)
            folded = fold("", title, body, ids=box["ids"], classes=["ols-fold", *classes])
            box.parent.replace(box, folded)


def _unname_proofs(app: Sphinx, doctree: nodes.document) -> None:
    """sphinx-proof gives every proof the same id."""
    for box in doctree.findall(nodes.admonition):
        if box["ids"] == ["proof"]:
            box["ids"] = []
            box["classes"].append("ols-proof")


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.add_node(fold, html=(_open, _close))
    app.add_node(fold_title, html=(_open, _close))
    app.connect("doctree-read", _unname_proofs)
    app.connect("doctree-resolved", _fold, priority=950)
