"""From the site to a notebook: the install line, the notebooks that carry it, and Colab.

The line names the site's own wheel. The build knows the site's address only if `html.baseurl` is
set, so `web/downloads.js` puts in the address at which the reader found it.
"""

import re
from pathlib import Path, PurePosixPath
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from olsbook_publishing.wheel import wheel_path

# Pages give the line that works in a clone. The site shows its own in that place.
IN_A_CLONE = re.compile(r'(%?)pip install "\.\[([\w,]+)\]"')
IMPORTS = re.compile(r"^(from|import) olsbook", re.MULTILINE)
UNSET_REPOSITORY = "https://github.com/executablebooks/jupyter-book"  # Jupyter Book's default


def install_line(app: Sphinx, extras: str = "notebooks") -> str:
    """The command that installs the site's wheel: by its address if known, or else as a file."""
    if site := app.config.html_baseurl.rstrip("/"):
        return f'pip install "olsbook[{extras}] @ {site}/{wheel_path()}"'
    return f'pip install "./{PurePosixPath(wheel_path()).name}[{extras}]"'


def needs_the_package(notebook: Any) -> bool:
    """Whether a notebook's code imports olsbook."""
    return any(IMPORTS.search(cell.source) for cell in notebook.cells if cell.cell_type == "code")


def install_cell(app: Sphinx) -> Any:
    """The first cell of a downloaded notebook."""
    text = (
        "This notebook needs the book's `olsbook` package, which comes from the book's site and "
        "not from PyPI. If you do not have it yet, run this once in a new cell:\n\n"
        f"```\n%{install_line(app)}\n```"
    )
    if not app.config.html_baseurl:
        text += "\n\nThe download button at the top of each chapter also links to that file."
    return nbformat.NotebookNode(
        cell_type="markdown", id="install-olsbook", metadata={}, source=text
    )


def _read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def _colab(app: Sphinx, page: str) -> str | None:
    """Colab opens notebooks from GitHub only."""
    options = app.config.html_theme_options
    repository = options.get("repository_url", "").rstrip("/").removesuffix(".git")
    if repository == UNSET_REPOSITORY or not repository.startswith("https://github.com/"):
        return None
    branch, folder = options.get("repository_branch") or "main", options.get("path_to_docs", "")
    path = PurePosixPath(repository.removeprefix("https://github.com/"), "blob", branch)
    return f"https://colab.research.google.com/github/{path / folder.strip('/') / page}.ipynb"


def _offer(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    context["wheel"] = wheel_path()
    if context.get("page_source_suffix") == ".ipynb":
        notebook = _read(Path(app.env.doc2path(page)))
        context["take_away"] = {
            "notebook": f"_sources/{page}.ipynb",
            "colab": _colab(app, page),
            "install": needs_the_package(notebook) and install_line(app),
        }


def _show_the_line(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "html":
        return
    for block in doctree.findall(nodes.literal_block):
        if match := IN_A_CLONE.fullmatch(block.astext().strip()):
            block.rawsource = match[1] + install_line(app, match[2])
            block[:], block["language"] = [nodes.Text(block.rawsource)], "text"
            block["classes"].append("ols-install")


def _tell_notebooks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    first, site = install_cell(app), Path(app.outdir)
    for path in [*site.glob("_sources/**/*.ipynb"), *site.glob("_downloads/*/*.ipynb")]:
        notebook = _read(path)
        if needs_the_package(notebook):
            notebook.cells = [first, *(c for c in notebook.cells if c.get("id") != first.id)]
            notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # cells have ids since 4.5
            nbformat.write(notebook, path)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("doctree-resolved", _show_the_line)
    app.connect("html-page-context", _offer)
    app.connect("build-finished", _tell_notebooks)
