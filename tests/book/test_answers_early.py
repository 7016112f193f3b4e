"""The checks of chapters 1 to 5 and 15, on answers that are not the book's own solutions."""

import contextlib
import io
from functools import cache
from pathlib import Path

import nbformat
import pytest

BOOK = Path(__file__).parents[2] / "book"
SHAPES = "gradient_shape, DJ_shape, residual_shape, predictions_shape = "

# The chapter, a name in the exercise's check, an answer, and words from the reply.
ANSWERS = [
    (
        "01",
        "my_loss",
        "def my_loss(x, y, t): return sum((y - ob.design_matrix(x) @ t) ** 2) / 2",
        "Correct.",
    ),
    ("01", "my_loss", "def my_loss(x, y, t): return ob.loss(ob.design_matrix(x), y, t)", "calls"),
    ("02", "DJ_shape", SHAPES + "(4,), (1, 4), (50, 4), (50,)", "with two numbers"),
    (
        "04",
        "slope_along",
        "def slope_along(f, t, v, h=1e-5): return (f(t + h * v) - f(t)) / h",
        "forward difference",
    ),
    (
        "04",
        "complex_step",
        "theta = g = np.ones(1000)  # left over from the exercise before\n"
        "def complex_step(f, t): return [f(t + 1e-99j * row).imag * 1e99 for row in np.eye(2)]",
        "Correct.",
    ),
    (
        "05",
        "independent",
        "X = T = np.ones((200, 100))  # the reader's own trial\n"
        "def independent(X): return np.linalg.matrix_rank(X / abs(X).max(0)) == X.shape[1]",
        "Correct.",
    ),
    (
        "05",
        "independent",
        "def independent(X):\n"
        "    Z = X / np.linalg.norm(X, axis=0)\n"
        "    return np.linalg.det(Z.T @ Z) > 0",
        "Celsius",
    ),
    (
        "05",
        "fit_stream",
        "def fit_stream(batches):\n"
        "    X, y = map(np.concatenate, zip(*batches))\n"
        "    theta, squares = np.linalg.lstsq(X, y)[:2]\n"
        "    return theta, squares[0] / 2",
        "Keep totals",
    ),
    ("15", "add_row", "def add_row(A, b): return A - Node(-np.ones((3, 1))) @ b", "Correct."),
    ("15", "add_row", "def add_row(A, b): return Node(A.value + b.value, A, b)", "as a pair"),
]


@cache
def chapter(number):
    """The names that the chapter's text defines, and the source of each exercise's check."""
    (path,) = BOOK.glob(f"{number}-*.ipynb")
    code = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    names = {}
    for cell in code:
        if not cell.metadata.get("tags"):
            exec(cell.source, names)
    return names, [c.source for c in code if "exercise-check" in c.metadata.get("tags", [])]


@pytest.mark.notebook
@pytest.mark.parametrize(("number", "name", "answer", "reply"), ANSWERS)
def test_the_reply(number, name, answer, reply):
    names, sources = chapter(number)
    (check,) = (source for source in sources if name in source)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(f"{answer}\n{check}", dict(names))
    assert reply in printed.getvalue()
