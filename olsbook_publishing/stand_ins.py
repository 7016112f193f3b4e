"""Show a figure of the book's in place of a widget, which would need a running kernel."""

import nbformat
from sphinx.application import Sphinx


def with_stand_ins(text: str) -> str:
    """The notebook with each cell's `stand_in` metadata as an unseen code cell after it."""
    notebook = nbformat.reads(text, as_version=4)
    cells, notebook.cells = notebook.cells, []
    for cell in cells:
        notebook.cells.append(cell)
        if source := cell.metadata.get("stand_in"):
            extra = nbformat.v4.new_code_cell(source)
            extra.id, extra.metadata.tags = f"{cell.id}-stand-in", ["remove-input"]
            notebook.cells.append(extra)
    return str(nbformat.writes(notebook))


def _insert(app: Sphinx, docname: str, source: list[str]) -> None:
    """Only the build sees the extra cell, so the notebook that readers download stays as it is."""
    if str(app.env.doc2path(docname)).endswith(".ipynb") and '"stand_in"' in source[0]:
        source[0] = with_stand_ins(source[0])


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("source-read", _insert)
