"""The book's sources: nothing is left out, and every chapter keeps the same form."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
import yaml

import olsbook as ob
from olsbook_publishing.refresh import tidy

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "book").glob("*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if "01" <= path.name[:2] <= "99"]
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def cells(path):
    return nbformat.read(path, as_version=4).cells


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path) if cell.cell_type == "markdown")


def shows(cell, kind):
    texts = (output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", []))
    return any(re.match(rf"<({kind}): .{{20}}", text) for text in texts)


def run_pytest(*arguments, **options):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)


def test_every_page_is_in_the_table_of_contents():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text())
    listed = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    pages = [*NOTEBOOKS, *(ROOT / "book").glob("*.md")]
    assert sorted(listed) == sorted(f"book/{path.stem}" for path in pages)
    assert len(CHAPTERS) == 15


def test_nbval_collects_every_notebook():
    collected = set(re.findall(r"^(\S+\.ipynb)::", run_pytest("--collect-only").stdout, re.M))
    expected = [*NOTEBOOKS, *ROOT.glob("assignments/*/*.ipynb")]
    assert collected == {path.relative_to(ROOT).as_posix() for path in expected}


@pytest.mark.parametrize(
    ("function", "factor", "chapter"),
    [
        ("gradient", 2, "05"),
        ("loss", 2, "01"),
        ("pseudoinverse", 1.01, "07"),
        ("numerical_gradient", 1.01, "03"),
    ],
)
def test_a_wrong_function_fails_nbval(function, factor, chapter, tmp_path):
    startup = tmp_path / "profile_default" / "startup" / "mutate.py"
    startup.parent.mkdir(parents=True)
    startup.write_text(
        "import functools, olsbook\n"
        f"_right = olsbook.{function}\n"
        f"_wrong = lambda *args, **kwargs: {factor} * _right(*args, **kwargs)\n"
        f"olsbook.{function} = functools.wraps(_right)(_wrong)\n"
    )
    (notebook,) = (ROOT / "book").glob(f"{chapter}-*.ipynb")
    result = run_pytest("-x", notebook, env=os.environ | {"IPYTHONDIR": str(tmp_path)})
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert re.search("AssertionError|Cell outputs differ", result.stdout)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_stored_run_and_tidy(path):
    notebook = nbformat.read(path, as_version=4)
    assert notebook == tidy(nbformat.read(path, as_version=4)), (
        "Refresh it: docs/contributing.md says how."
    )
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        assert cell.execution_count
        assert not {"nbval-skip", "skip-execution"} & set(cell.metadata.get("tags", []))
        assert "stderr" not in [output.get("name") for output in cell.outputs]


@each_chapter
def test_every_figure_has_alt_text_and_a_caption_and_is_used(path):
    all_cells, count = cells(path), 0
    for cell, following in zip(all_cells, all_cells[1:], strict=False):
        if shows(cell, "Figure|Explorer") and "solution" not in cell.metadata.get("tags", []):
            count += 1
            assert following.source.startswith(f"**Figure {int(path.name[:2])}.{count}.**")
    captions = re.findall(r"\*\*Figure (\d+\.\d+)\.\*\*", prose(path))
    body = re.sub(r"\*\*Figure \d+\.\d+\.\*\*", "", prose(path))
    assert len(captions) == count > 0
    assert [name for name in captions if not re.search(rf"\b{re.escape(name)}\b", body)] == []


@each_chapter
def test_every_exercise_is_marked_and_solved(path):
    text = prose(path)
    marked = r"\{exercise\} .+ · (?:paper|keyboard), (?:routine|moderate|hard)\n:label: (\S+)"
    labels = re.findall(marked, text)
    assert len(labels) == text.count("{exercise}") >= 5
    assert re.findall(r"\{solution\} (\S+)\n:class: dropdown", text) == labels
    assert "\n## Summary\n" in f"\n{text}"


def test_the_book_has_enough_exercises_and_explorers():
    assert sum(prose(path).count("{exercise}") for path in CHAPTERS) >= 70
    assert sum(shows(cell, "Explorer") for path in CHAPTERS for cell in cells(path)) >= 20


def test_the_table_of_scaled_losses():
    """Read each row of the notation page's last table, and descend on that loss."""
    X, y = ob.design_matrix([1, 2, 4, 7, 8]), np.array([2.0, 4, 5, 4, 9])
    theta, mu = np.array([0.3, -1.0]), 0.004
    names = {"m": 5, "mu": mu, "lam": np.linalg.norm(X, 2) ** 2}

    def value(latex, t=theta):
        code = latex.replace(r"\tfrac12", "(1/2)").replace(r"\lambda_{\max}", "lam")
        code = re.sub(r"\\tfrac\{(.*?)\}\{(.*?)\}", r"((\1)/(\2))", code).replace(r"\mu", " mu")
        code = code.replace(r"e^\top e", "ee").replace(r"X^\top e", "Xe")
        code = re.sub(r"(?<=[\d)m]) ?(?=mu|m\b|Xe|ee)", "*", code.strip())
        e = y - X @ t
        return eval(code, names | {"ee": e @ e, "Xe": X.T @ e})

    table = (ROOT / "book/notation.md").read_text("utf-8").split("### Scaling the loss")[1]
    rows = [re.findall(r"\$(.*?)\$", row) for row in table.splitlines() if row.startswith("| $")]
    assert len(rows) == 4
    for loss, gradient, rate, limit in rows:
        assert ob.check_gradient(
            lambda t, loss=loss: value(loss, t), lambda t, g=gradient: value(g, t), theta
        )
        assert np.allclose(value(rate) * value(gradient), mu * ob.gradient(X, y, theta))
        assert np.isclose(value(limit) / value(rate), ob.max_learning_rate(X) / mu)
