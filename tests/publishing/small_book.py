"""A book of a few pages, whose cells the tests of running can count on."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from olsbook_publishing.refresh import tidy
from olsbook_publishing.serve import server

ROOT = Path(__file__).parents[2]
PREDICTION = """::::{admonition} Predict: which way?
:class: predict

:::{dropdown} Up
**Yes.**
:::
::::"""
EXPLORER = """from olsbook.figures import Axis, Frame, Panel, Slider, explore, line

explore(
    lambda t: Frame(f"Height {scale * t}", [line([0, 1], [0, scale * t])]),
    {"t": Slider("Time", [1, 2, 3], 1)},
    [Panel(Axis("x", 0, 1), Axis("y", 0, 30))],
    "A line that rises.",
)"""
CHECK = """# Check your answer
@checks.exercise
def _():
    checks.require(slope == 4, "Double the `scale`.")"""
LESSON = {
    "title": "# A lesson",
    "imports": ["import numpy as np\n\nfrom olsbook.classroom import checks"],
    "scale": ["scale = 2"],
    "sum": ["print(scale * np.arange(4).sum())"],
    "apart": ["print('on my own')"],
    "predict": PREDICTION,
    "explorer": [EXPLORER],
    "scipy": ["from scipy.special import gamma\n\nprint(gamma(scale + 2))"],
    "question": ":::{exercise} Slope · keyboard, routine\n:label: ex-slope\nFind it.\n:::",
    "answer": ["# Your turn\nslope = ...", "exercise"],
    "check": [CHECK, "exercise-check"],
    "reason": ":::{solution} ex-slope\n:class: dropdown\nIt is 4.\n:::",
    "solution": ["# Solution\nslope = 4", "solution"],
}


def notebook(cells):
    """From IDs to cells: a string is Markdown, and a list is code and its tags."""
    return tidy(
        new_notebook(
            cells=[
                new_markdown_cell(cell, id=name)
                if isinstance(cell, str)
                else new_code_cell(cell[0], id=name, metadata={"tags": cell[1:]})
                for name, cell in cells.items()
            ]
        )
    )


class SmallBook:
    """It borrows the libraries that npm installed for the whole site, if it is given that site."""

    def __init__(self, folder, site=None):
        self.folder, self.html = folder, folder / "_build" / "html"
        (folder / "book").mkdir(parents=True)
        shutil.copy(ROOT / "_config.yml", folder)
        if site:
            shutil.copy(site.parents[1] / "package-lock.json", folder)
            (folder / "node_modules").symlink_to(site.parents[1] / "node_modules")
        self.write("lesson", LESSON)

    def write(self, name, cells):
        nbformat.write(notebook(cells), self.folder / "book" / f"{name}.ipynb")

    def build(self, *others, check=True, **environment):
        toc = {"format": "jb-book", "root": "book/lesson"}
        toc |= {"chapters": [{"file": name} for name in others]} if others else {}
        (self.folder / "_toc.yml").write_text(repr(toc))
        done = subprocess.run(
            [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."],
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert not (check and done.returncode), done.stdout[-3000:]
        return done

    @contextlib.contextmanager
    def served(self):
        """The address on loopback, under a sub-path."""
        with server(self.html.parent) as running:
            threading.Thread(target=running.serve_forever, daemon=True).start()
            yield f"http://127.0.0.1:{running.server_port}/html"
            running.shutdown()
