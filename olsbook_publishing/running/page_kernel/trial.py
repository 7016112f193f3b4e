"""Run every cell of a page with NumPy as the only library, to learn which can run in the page.

The build runs this in a Python that can import nothing else. The page comes as JSON.
"""

import json
import sys
from typing import Any

from .kernel import Kernel
from .plan import Cell
from .requests import write_files


def trial(cells: list[Cell]) -> list[dict[str, Any]]:
    """For each cell: the cells that it needs, and the library or the error that stops it."""
    endings: dict[str, dict[str, Any]] = {}
    kernel = Kernel(lambda event: endings.update({event["cell"]: event}))

    def attempt(page: list[Cell], index: int) -> dict[str, Any]:
        cell, needs = page[index], kernel.run(page, index)[index]
        error, library = endings[cell.id]["error"], (endings[cell.id]["cause"] or {}).get("library")
        # A function's names are not looked up until it is called. And for want of an answer, a
        # cell may stop before it comes to the name that is absent.
        unreached = set[str]().union(*cell.names.deferred.values())
        unreached |= cell.names.reads if error or cell.check else set()
        ended = [endings[page[i].id] for i in [*needs, index]]
        absent = {name: why for ending in ended for name, why in ending["absent"].items()}
        library = library or min((absent[name] for name in unreached & absent.keys()), default=None)
        return {"needs": needs, "library": library, "error": error}

    found = [attempt(cells, index) for index in range(len(cells))]
    # An exercise answers back only if its check can run, on the solution that follows it too.
    for i, (check, solution) in enumerate(zip(cells, cells[1:], strict=False)):
        if check.check and check.exercise and solution.exercise == check.exercise:
            solved = attempt([*cells[:i], solution, check], i + 1)
            parts = (found[i - 1], found[i], found[i + 1], solved)
            found[i - 1]["library"] = next((p["library"] for p in parts if p["library"]), None)
    return found


def main() -> None:
    """From standard input to standard output."""
    request = json.load(sys.stdin)
    write_files(request["files"])
    json.dump(trial([Cell(**cell) for cell in request["cells"]]), sys.stdout)
