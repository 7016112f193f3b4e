"""Give each cell of a page its Run button, or a word on how else to run it.

They are in the page as it is built, so that nothing moves when the scripts arrive.
"""

import json
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from olsbook_publishing.cells import containers
from olsbook_publishing.running.assets import fingerprint, publish, runtime
from olsbook_publishing.running.assignments import data_files, is_assignment
from olsbook_publishing.running.notebooks import PageCell, page_cells
from olsbook_publishing.running.trials import Trial, for_kernel, try_cells

SPELLING = {"scipy": "SciPy", "sklearn": "scikit-learn", "sympy": "SymPy", "narwhals": "pandas"}
RUN = '<button type="button" class="ols-run">Run</button>'
UNFOLD = '<button type="button" class="ols-unfold" aria-expanded="false">Code</button>'
ELSEWHERE = '<span>Needs {}: <a href="#your-copy">download</a> to run it in JupyterLab.</span>'
PASTE = (
    '<div class="ols-field"><label>Your two columns'
    '<textarea rows="9" wrap="off" spellcheck="false" autocomplete="off" readonly>'
    "\n{}</textarea></label></div>"
)
NOT_BUILT = (
    '<p class="ols-notice">This copy of the site was built without npm, or with no network, so its '
    "cells have no Run button. To get one, install Node.js and build the site again. Or download "
    "this page as a notebook, and open it in JupyterLab.</p>"
)
YOUR_COPY = (
    '<div class="ols-copy" id="your-copy" data-cells="{cells}" data-version="{version}" '
    'data-notebook="_sources/{page}.ipynb"{assignment}><p>{words}</p>'
    '<button type="button" class="ols-download">Download with my changes</button> '
    '<button type="button" class="ols-clear">Clear this page</button> '
    '<span role="status"></span></div>'
)
KEPT = "What you type on this page is kept in this browser, and is sent nowhere. "
TO_KEEP = "The download is a notebook for JupyterLab, where every cell can run."
TO_HAND_IN = "To hand in your work, download it and give that file to your instructor."


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def _add_bar(node: nodes.container, cell: PageCell, library: str | None) -> None:
    if not containers(node, "cell_input") and not library:
        code = nodes.literal_block(cell.source, cell.source, language="python")
        node.insert(0, nodes.container("", code, classes=["cell_input"]))
        node["classes"].append("ols-folded")
    elif cell.role == "check":
        node["classes"].append("ols-folded")
    parts = ELSEWHERE.format(escape(SPELLING.get(library, library))) if library else RUN
    parts += UNFOLD if "ols-folded" in node["classes"] and not library else ""
    parts += "<span>The visible checks.</span>" if cell.role == "check" and not library else ""
    task = {"exercise": cell.exercise, "check": cell.id}.get(cell.role)
    marks = f' data-task="{escape(task)}"' if task and not library else ""
    marks += " data-locked" if cell.locked else ""
    bar = _html(
        f'<div class="ols-bar" data-cell="{escape(cell.id)}"{marks}>'
        f'{"" if cell.role == "paste" else parts}<span role="status"></span></div>'
    )
    if not (source := next(iter(containers(node, "cell_input")), None)):
        node.insert(0, bar)
        return
    source.parent.insert(source.parent.index(source) + 1, bar)
    if cell.role == "paste":
        source.parent.replace(source, _html(PASTE.format(escape(cell.text))))


def _obstacle(trial: Trial, ran_in_build: bool) -> str | None:
    """What a cell needs that the page lacks. An assignment's cells fail only for want of work."""
    return trial.library or ("Jupyter" if trial.error and ran_in_build else None)


def _add_controls(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    cells = page_cells(app, docname) if app.builder.format == "html" else []
    shown = {
        node["cell_index"]: node for node in containers(doctree, "cell") if "cell_index" in node
    }
    if not (cells and shown):
        return
    if not (written := runtime(app)):
        first = shown[min(shown)]
        first.parent.insert(first.parent.index(first), _html(NOT_BUILT))
        return

    code, assignment = [c for c in cells if c.role != "written"], is_assignment(app, docname)
    files, cache = data_files(app, docname), Path(app.doctreedir).with_name(".trials") / docname
    trials = dict(zip(code, try_cells(code, files, written.packages, cache), strict=True))
    for cell in code:
        node = shown.get(cell.position)
        if node and not {"tag_remove-input", "tag_remove_input"} & set(node["classes"]):
            _add_bar(node, cell, _obstacle(trials[cell], not assignment))

    entries = [
        for_kernel(cell)
        | {"role": cell.role, "text": cell.text, "stored": not assignment}
        | {"needs": trials[cell].needs if cell in trials else []}
        for cell in sorted(cells, key=lambda cell: cell.role == "written")
    ]
    version = fingerprint(json.dumps(entries).encode())
    content = json.dumps({"version": version, "cells": entries, "files": files}).encode()
    doctree += _html(
        YOUR_COPY.format(
            cells=escape(publish(Path(app.outdir), f"pages/{docname}.json", content)),
            version=version,
            page=escape(docname),
            assignment=" data-assignment" if assignment else "",
            words=KEPT + (TO_HAND_IN if assignment else TO_KEEP),
        )
    )


def _hide_verdicts(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """An exercise's check gives away the answer, and its stored verdict judges no attempt."""
    for cell in containers(doctree, "tag_exercise-check"):
        cell.parent.remove(cell)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("doctree-resolved", _hide_verdicts, priority=400)
    app.connect("doctree-resolved", _add_controls, priority=900)
