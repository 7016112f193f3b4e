"""Publish the student version of an assignment as a page, and never any other version."""

import json
from base64 import b64encode
from html import escape
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from olsbook_publishing.running.notebooks import is_notebook, read_cells

KEY = "olsbook_assignment"
WRITTEN = (
    '<div class="ols-field ols-written"><label>Your answer, in Markdown. Formulas go between '
    'dollar signs.<textarea rows="12" autocomplete="off" readonly>{text}</textarea></label>'
    '<div class="ols-bar" data-cell="{id}"><span role="status"></span></div></div>'
)


def is_assignment(app: Sphinx, docname: str) -> bool:
    """Whether the page is an assignment."""
    return KEY in app.env.metadata[docname]


def data_files(app: Sphinx, docname: str) -> dict[str, str]:
    """The files that were released with an assignment, in base64."""
    folder = Path(app.env.doc2path(docname)).parent
    names = json.loads(app.env.metadata[docname].get(KEY, "[]"))
    return {name: b64encode((folder / name).read_bytes()).decode() for name in names}


def _require_released(path: Path) -> None:
    from olsbook_grader.stamp import is_untouched

    if not is_untouched(path):
        raise ExtensionError(
            f"{path} is not as `olsbook release` wrote it, so it may hold answers, and the site "
            "was not built. List only student versions in _toc.yml. To get a fresh one, move "
            "this file away and release it again."
        )


def _prepare(app: Sphinx, docname: str, source: list[str]) -> None:
    """Leave its cells unrun, and put a box in place of each written answer."""
    if not is_notebook(app, docname):
        return
    notebook = json.loads(source[0])
    if not any("nbgrader" in cell["metadata"] for cell in notebook["cells"]):
        return
    _require_released(path := Path(app.env.doc2path(docname)))
    names = list(notebook["metadata"].pop("olsbook")["files"])
    app.env.metadata[docname][KEY] = json.dumps(names)
    for name in names:
        app.env.note_dependency(path.parent / name)
    notebook["metadata"]["mystnb"] = {"execution_mode": "off"}
    for cell in read_cells(notebook):
        if cell.role == "written":
            box = WRITTEN.format(id=escape(cell.id), text=escape(cell.text).replace("\n", "&#10;"))
            notebook["cells"][cell.position]["source"] = f"```{{raw}} html\n{box}\n```"
    source[0] = json.dumps(notebook)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("source-read", _prepare, priority=900)
