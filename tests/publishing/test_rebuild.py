"""A rebuild runs the notebooks whose results could have changed, and no others."""

import re
import shutil

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from olsbook_publishing.refresh import tidy

LOSS = "import olsbook as ob  # {}\nprint('loss', end=' ', flush=True)\n"
LOSS += "print(ob.loss([1], [2], [{}]))"


def test_edits_reach_the_next_build(installed, tmp_path):
    package, python = installed
    shutil.copy(package / "olsbook/_book/_config.yml", tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: a\nchapters:\n- file: b\n")

    def write(name, theta):
        cells = [new_markdown_cell(f"# {name}"), new_code_cell(LOSS.format(name, theta))]
        nbformat.write(tidy(new_notebook(cells=cells)), tmp_path / f"{name}.ipynb")

    def build():
        log = python(
            "-c", "from jupyter_book.cli.main import main; main()", "build", tmp_path, "-W"
        )
        pages = [(tmp_path / f"_build/html/{name}.html").read_text("utf-8") for name in "ab"]
        executed = re.findall(r"(\w+)\.ipynb: Executing notebook", log.stdout)
        return executed, [float(re.search(r"loss ([\d.]+)", page)[1]) for page in pages]

    write("a", 0)
    write("b", 0)
    assert build() == (["a", "b"], [2, 2])
    write("b", 1)
    assert build() == (["b"], [2, 0.5])
    model = package / "olsbook/model.py"
    model.write_text(model.read_text("utf-8").replace("e @ e) / 2", "e @ e) * 5.0"), "utf-8")
    assert build() == (["a", "b"], [20, 5])
