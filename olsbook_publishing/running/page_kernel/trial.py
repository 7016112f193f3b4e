"""Run every cell of a page with NumPy as the only library, to learn which can run in the page.

The build runs this in a Python that has no site-packages. Its argument is the folder that holds
NumPy. It reads a page as JSON, and writes what it learned as JSON.
"""

import importlib
import json
import sys
from typing import Any


def trial(page: dict[str, Any]) -> list[dict[str, Any]]:
    """For each cell: the cells that it needs, and the library or the error that stops it."""
    from .kernel import Kernel
    from .plan import Cell
    from .requests import write_files

    endings: dict[str, dict[str, Any]] = {}
    kernel = Kernel(lambda event: endings.update({event["cell"]: event}))
    cells = [Cell(**cell) for cell in page["cells"]]
    write_files(page["files"])
    found = []
    for index, cell in enumerate(cells):
        needs, ending = kernel.run(cells, index)[index], endings[cell.id]
        library = (ending["cause"] or {}).get("library")
        if ending["error"] and not library:
            # A blank assignment's cell may fail for want of an answer before it comes to its plot.
            absent = {n: lib for i in needs for n, lib in endings[cells[i].id]["absent"].items()}
            used = cell.names.reads & (absent := absent | ending["absent"]).keys()
            library = min((absent[name] for name in used), default=None)
        found.append({"needs": needs, "library": library, "error": ending["error"]})
    return found


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    importlib.import_module("numpy")
    sys.path.remove(sys.argv[1])
    json.dump(trial(json.load(sys.stdin)), sys.stdout)
