"""Run notebooks and store them as the project commits them: text outputs, and nothing else.

Usage: python -m olsbook_publishing.refresh book/06-gradient-descent.ipynb ...
"""

import re
import sys
from pathlib import Path
from typing import Any

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbclient import NotebookClient

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
SECTION_LINK = re.compile(r"\]\(([\w-]+\.ipynb)#([^)\s]+)\)")


def tidy(notebook: Any) -> Any:
    """Drop pictures, widget state and timings, and fold in JupyterLab what the site folds."""
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        cell.metadata.pop("jupyter", None)
        if {"hide-cell", "solution", "exercise-check"} & set(cell.metadata.get("tags", [])):
            cell.metadata["jupyter"] = {"source_hidden": True}
            if cell.outputs:
                cell.metadata["jupyter"]["outputs_hidden"] = True
        for output in cell.outputs:
            if "data" in output:
                output.data = {k: v for k, v in output.data.items() if k.startswith("text/")}
                output.metadata = {}
    return notebook


def anchors(path: Path) -> list[str]:
    """JupyterLab's name for each section of a notebook: the heading, with hyphens for spaces."""
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return [heading.replace(" ", "-") for heading in re.findall(r"^#+ (.+)", prose, re.M)]


def with_lab_anchors(prose: str, folder: Path) -> str:
    """Spell each link to a chapter's section as JupyterLab needs it. The site takes both ways."""

    def respell(link: re.Match[str]) -> str:
        known = anchors(folder / link[1]) if (folder / link[1]).exists() else []
        same = (name for name in known if default_slugify(name) == default_slugify(link[2]))
        return f"]({link[1]}#{next(same, link[2])})"

    return SECTION_LINK.sub(respell, prose)


def refresh(path: Path) -> None:
    """Run one notebook in its own folder, and rewrite it only if every cell succeeds."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = with_lab_anchors(cell.source, path.parent)
    nbformat.write(tidy(notebook), path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
