"""What the exercises say to likely answers that are not the book's own solutions.

A check sees the page's imports and functions but none of its variables, since a reader who works
at an answer may well reuse a name such as `X`.
"""

import ast
import re
from functools import cache
from pathlib import Path

import nbformat
import pytest

BOOK = Path(__file__).parents[2] / "book"
RIGHT = "Correct."
LINE = "x, y = ob.datasets.line(); X = ob.design_matrix(x)\n"
TWICE = LINE + "lam = np.linalg.eigvalsh(2 * X.T @ X)\n"
BIRDS = """birds = ob.datasets.penguin_columns()
sizes = np.column_stack([birds["flipper_length_mm"], birds["bill_length_mm"] / 10])
in_cm = least_squares(sizes, birds["body_mass_g"])[1:]
"""
WANDER = """x, y = ob.datasets.line()
wander = ob.gradient_descent(ob.design_matrix(x - x.mean()), y, 0.001, 6000, batch_size=5).path
"""
JUNK = LINE + "junk = np.random.default_rng(1).normal(size=(100, 98))\n"
POWER = """def power_method(M, v, steps):
    for _ in range(steps):
        v = {}
    return v @ M @ v / (v @ v)"""
DESCEND = """def descend(X, y, rate):
    theta = np.zeros(2)
    while np.linalg.norm(g := ob.gradient(X, y, theta)) > {}:
        theta = theta - rate * g
    return theta"""
GRAM_SCHMIDT = """X = np.vstack([np.ones(3), 1e-9 * np.eye(3)])
def classical(X):
    found = []
    for a in X.T:
        v = a
        for q in found:
            v = v - (q @ {}) * q
        found.append(v / np.sqrt(v @ v))
    return np.column_stack(found)"""
ONE_ROW = """def one_row_descent(X, y):
    rng, phi = np.random.default_rng(5), np.zeros(2)
    for i in rng.integers(len(X), size=5000):
        phi = phi - {} * len(X) * (X[i] @ phi - y[i]) * X[i]
    {}"""
SEARCH = """def search_both(X, y, steps):
    path = 2 * [np.zeros(X.shape[1])]
    for _ in range(steps):
        P = np.column_stack([-ob.gradient(X, y, path[-1]), {}])
        path.append(path[-1] + P @ ob.pseudoinverse(X @ P) @ (y - X @ path[-1]))
    return path[-1]"""
STREAM = """def fit_stream(batches):
    X, y = map(np.concatenate, zip(*batches))
    theta, squares = np.linalg.lstsq(X, y)[:2]
    return theta, squares[0] / 2"""
DETERMINANT = """def independent(X):
    Z = X / np.linalg.norm(X, axis=0)
    return np.linalg.det(Z.T @ Z) > 0"""
SHAPES = "gradient_shape, DJ_shape, residual_shape, predictions_shape = "

ANSWERS = {
    "line-bug": {
        "def my_loss(x, y, t): return sum((y - ob.design_matrix(x) @ t) ** 2) / 2": RIGHT,
        "def my_loss(x, y, t): return ob.loss(ob.design_matrix(x), y, t)": "calls",
    },
    "vector-shapes": {SHAPES + "(4,), (1, 4), (50, 4), (50,)": "with two numbers"},
    "checking-direction": {
        "def slope_along(f, t, v, h=1e-5): return (f(t + h * v) - f(t)) / h": "forward difference",
    },
    "checking-complex": {
        "complex_step = lambda f, t: [f(t + 1e-99j * row).imag * 1e99 for row in np.eye(2)]": RIGHT,
    },
    "normal-bug": {
        "independent = lambda X: np.linalg.matrix_rank(X / abs(X).max(0)) == X.shape[1]": RIGHT,
        DETERMINANT: "Celsius",
    },
    "normal-stream": {STREAM: "Keep totals"},
    "network-rule": {
        "def add_row(A, b): return A - Node(-np.ones((3, 1))) @ b": RIGHT,
        "def add_row(A, b): return Node(A.value + b.value, A, b)": "as a pair",
    },
    "linear-map": {
        "matrix, area = np.array([(0, -1.0), (2, 0)]), 2.0": RIGHT,
        "matrix, area = [[0, -2], [1, 0]], 2": "stretches first",
        "matrix, area = [[0, -1], [2, 0]], 4": "widths",
    },
    "linear-rank": {
        "rank, lost = 1, (-1, -1 / 3)": RIGHT,
        "rank, lost = 1, (0.95, 0.32)": RIGHT,
        "rank, lost = 1, [1, 2]": "combines the rows",
        "rank, lost = 1, [3e-9, -1e-9]": "How much of each column",
    },
    "linear-eigenvalues": {
        "eigenvalues, eigenvector = (-1, 4), [-0.89, -0.45]": RIGHT,
        "eigenvalues, eigenvector = [1, -4], [2, 1]": "signs",
        "eigenvalues, eigenvector = [4, -1], [1, -2]": "smaller eigenvalue",
        "eigenvalues, eigenvector = [4, -1], [1, 2]": "null space",
    },
    "linear-bug": {
        "top_eigenvector = lambda M: -np.linalg.eigh(M)[1].T[-1]": RIGHT,
        "top_eigenvector = lambda M: np.linalg.eigh(M)[1][:, 0]": "smallest eigenvalue first",
    },
    "linear-singular": {
        "singular_values = np.sqrt([16, 1])": RIGHT,
        "singular_values = [16, 1]": "One step remains",
    },
    "linear-power": {
        POWER.format("M @ (v / abs(v).max())"): RIGHT,
        POWER.format("M @ v"): "overflowed",
    },
    "descent-one": {
        "one_step_rate, three_steps = 1 / 5, (2, 0, 2)": RIGHT,
        "one_step_rate, three_steps = 0.4, [2, 0, 2]": "That is the limit",
        "one_step_rate, three_steps = 0.2, [0, 2, 0, 2]": "without the start",
    },
    "descent-more-data": {
        TWICE + "limit = 2 / lam.max(); new_limit = limit": RIGHT,
        "new_limit = 0.00157": RIGHT,
        TWICE + "new_limit = 2 / lam[0]": "largest eigenvalue",
    },
    "descent-bug": {
        DESCEND.format("1e-3"): RIGHT,
        DESCEND.format("1e-5 / rate"): "stops too soon",
    },
    "descent-gradient-bound": {
        "fraction_left = 31 / 1000": RIGHT,
        "fraction_left = 1 / 1000": "need not fall as fast",
    },
    "descent-two-steps": {
        LINE + "two_rates = tuple(1 / np.linalg.eigvalsh(X.T @ X))": RIGHT,
        LINE + "two_rates = 2 / np.linalg.eigvalsh(X.T @ X)": "−1, and not 0",
        "two_rates = [1 / 637.2, 1 / 20.4]": "rounded",
        "two_rates = [0.003, 0.003]": "one eigenvector",
    },
    "pinv-small": {
        "a_plus, D_plus = np.array([[3, 4]]) / 25, np.diag([-0.5, 0])": RIGHT,
        "a_plus, D_plus = [3 / 5, 4 / 5], np.diag([-0.5, 0])": "squared length",
    },
    "pinv-units": {
        "x3 = np.full(3, 20.0); prediction = 3 * 801 / 401": RIGHT,
        "prediction = 3 * 81 / 401": "called 40",
        "prediction = 3 * 1.08 / 1.04": "larger numbers",
    },
    "pinv-left-inverse": {
        "G, failing, extra_loss = np.array([[2, 0, 0], [-1, 0, 1]]) / 2, 3, 3 / 8": RIGHT,
        "G, failing, extra_loss = [[1, 0, 0], [-1, 0, 1]], 3, 3 / 8": "2 apart",
        "G, failing, extra_loss = [[1, 0, 0], [-0.5, 0, 0.5]], 4, 3 / 8": "GX = I",
        "G, failing, extra_loss = [[1, 0, 0], [-0.5, 0, 0.5]], 3, 9 / 8": "Subtract",
    },
    "pinv-wide": {
        "parabola = np.linalg.pinv([[1, 0, 0], [1, 1, 1]]) @ [1, 5]": RIGHT,
        "parabola = [1, 4, 0]": "shorter",
    },
    "pinv-bug": {
        "error = 0; needed = (12_000, 217)": RIGHT,
        "needed = [217, 11_946]": "reverse order",
    },
    "pinv-limit": {"largest_factor = 1 / 0.2": RIGHT, "largest_factor = 0.1": "where"},
    "pinv-clock": {"slope = 0.6 / 60": RIGHT, "slope = 0.6": "each minute"},
    "plane-designed": {
        "coefficients = (1 / 2, 5 / 2, 1)": RIGHT,
        "coefficients = [4, 2.5, 1]": "not at the origin",
    },
    "plane-units": {
        BIRDS + "typical = in_cm * sizes.std(axis=0, ddof=1)": RIGHT,
        "in_cm, typical = [48.9, 0.496], [684, 27]": "worth more",
    },
    "plane-bug": {
        "slopes_from = lambda x, y: np.linalg.solve(np.cov(x.T), np.cov(x.T, y)[2, :2])": RIGHT,
        "slopes_from = lambda x, y: least_squares(x, y)[1:]": RIGHT,
        "slopes_from = lambda x, y: np.linalg.solve(x.T @ x, x.T @ (y - y.mean()))": "not enough",
    },
    "plane-off-rod": {
        "deviations_there = [0.05, 0.14]": RIGHT,
        "deviations_there = [0, 0]": "different seed",
    },
    "plane-uncorrelated": {
        "parcel_slopes, residual_variance = (1, -1), 1 / 2": RIGHT,
        "parcel_slopes, residual_variance = [0.5, 0], 0.5": "separate lines",
    },
    "plane-hidden": {
        "A = np.random.default_rng(2).random((1000, 10)); many = np.c_[A, A.mean(1)]": RIGHT,
        "A = np.random.default_rng(2).random((1000, 10)); many = np.c_[A, A[:, 0]]": "of 1.00",
    },
    "projection-mean": {
        "hat_of_ones = 4 * [4 * [0.25]]": RIGHT,
        "hat_of_ones = np.ones((4, 4))": "inverse",
        "hat_of_ones = 1 / 4": "4 × 4",
    },
    "projection-by-hand": {
        "triangle = np.triu([[2, 4, 4], [2] * 3, [2] * 3])\n"
        "coefficients, squared_residual = (2, 3, -1), 168 - 164": RIGHT,
        "triangle = [[1, 2, 2], [0, 1, 1], [0, 0, 1]]": "by its length",
    },
    "projection-bug": {
        "two_scores = lambda x, y: 2 * [r_squared(np.c_[x, x**0], y)]": RIGHT,
        "two_scores = lambda x, y: 2 * [r_squared(np.c_[x - x.mean()], y)]": "constant prediction",
    },
    "projection-same-space": {
        "conversion = [(1, 32), (0, 9 / 5)]": RIGHT,
        "conversion = [[1, 0], [32, 1.8]]": "recipe",
    },
    "projection-junk": {
        JUNK + "scores = [r_squared(np.c_[X, junk[:, :k]], y) for k in range(99)]": RIGHT,
        JUNK + "scores = [r_squared(np.c_[X, junk[:, :k][:, -1:]], y) for k in range(99)]": "Keep",
    },
    "projection-oblique": {
        "slanting = [[3, -6], [1, -2]]": RIGHT,
        "slanting = [[0.5, 0.5], [0.5, 0.5]]": "must not be symmetric",
    },
    "projection-classical": {
        GRAM_SCHMIDT.format("a"): RIGHT,
        GRAM_SCHMIDT.format("v"): "more accurate version",
    },
    "faster-years": {
        "kappas, days = (5e11, 33, 1), 6.6": RIGHT,
        "kappas, days = [1.5e10, 33, 1], 6.5": "variance",
        "kappas, days = [4.9e11, 33, 1], 565_000": "seconds",
    },
    "faster-top-speed": {
        "steady, flipping = 1 / (1 - 0.9), 0.53": RIGHT,
        "steady, flipping = 1.9, 0.1": "all the earlier ones",
    },
    "faster-bug": {
        ONE_ROW.format(5e-5, "return phi"): RIGHT,
        ONE_ROW.format(0.1, "return phi"): "diverges",
        ONE_ROW.format(5e-5, "phi"): "`return` missing",
    },
    "faster-averaging": {
        WANDER + "estimate = np.median(wander[3000:], axis=0)": RIGHT,
        WANDER + "estimate = wander[-10:].mean(axis=0)": "Combine many",
    },
    "faster-perfect": {"new_kappa = 1.0": RIGHT, "new_kappa = 165": "Gram matrix of Q"},
    "faster-conjugate": {
        SEARCH.format("path[-1] - path[-2]"): RIGHT,
        SEARCH.format("0 * path[-1]"): "line search",
    },
}


@cache
def programs(*patterns):
    """For each exercise that has a check: its page's imports and definitions, and the check."""
    found = {}
    for path in (path for pattern in patterns for path in BOOK.glob(f"{pattern}.ipynb")):
        kept, label = [], None
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type == "markdown":
                label = [label, *re.findall(r":label: ex-(\S+)", cell.source)][-1]
            elif "exercise-check" in cell.metadata.get("tags", []):
                found[label] = "\n".join(map(ast.unparse, kept)), cell.source
            elif label is None:
                kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
                kept += [s for s in ast.parse(cell.source).body if isinstance(s, kinds)]
    return found


def test_every_check_of_linear_algebra_and_chapters_6_to_10_is_tried():
    checks = programs("linear-algebra", "0[6-9]-*", "10-*").keys()
    assert checks and checks <= ANSWERS.keys()


@pytest.mark.parametrize(
    ("label", "answer", "words"),
    [
        pytest.param(label, answer, words, id=f"{label}: {words}")
        for label, answers in ANSWERS.items()
        for answer, words in answers.items()
    ],
)
def test_the_reply(label, answer, words, capsys):
    page, check = programs("*")[label]
    exec("\n".join([page, answer, check]), {})
    reply = capsys.readouterr().out
    assert reply.startswith(RIGHT if words == RIGHT else "Not yet. ") and words in reply, reply
