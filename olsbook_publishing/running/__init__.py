"""Cells that run in the page, on Pyodide and NumPy. `docs/running.md` describes the parts."""

from sphinx.application import Sphinx

from olsbook_publishing.running import assets, assignments, controls, notebooks


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    for part in (assets, assignments, controls, notebooks):
        part.connect(app)
