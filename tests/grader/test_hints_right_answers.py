"""Right answers get full marks: however they are written, for any ID, whatever else is wrong."""

import builtins

import numpy as np
import pytest
from hint_runner import BY_NAME, CODE, NUMERIC, QUESTIONS

IDS = ["your-id-here", "Stüdent One", 20270102, *(f"s{number:04}" for number in range(27))]

RIGHT = [
    ("loss", "return 0.5 * np.linalg.norm(y - X.dot(theta)) ** 2"),
    ("loss", "return sum((sum(row * theta) - t) ** 2 for row, t in zip(X, y)) / 2"),
    ("loss", "return (theta @ X.T @ X @ theta - 2 * y @ X @ theta + y @ y) / 2"),
    ("loss", "print(X.shape)\nnp.log(0)\nreturn float(np.square(X @ theta - y).sum() / 2)"),
    ("gradient", "return X.T @ X @ theta - X.T @ y"),
    ("gradient", "return np.einsum('ij,i->j', X, X @ theta - y).tolist()"),
    ("gradient", "return (X.T @ (X @ theta[:, None] - y[:, None])).ravel()"),
    ("quadratic_gradient", "return A @ theta + theta @ A + b"),
    (
        "central_gradient",
        "at = np.asarray(theta, dtype=float)\ng = np.zeros(len(at))\nfor j in range(len(at)):\n"
        "    at[j] += h\n    up = f(at)\n    at[j] -= 2 * h\n    g[j] = (up - f(at)) / 2 / h\n"
        "    at[j] += h\nreturn g",
    ),
    (
        "cooling_jacobian",
        "import math\na, b, c = theta\n"
        "return [[1, math.exp(-c * s), -b * s / math.exp(c * s)] for s in t]",
    ),
    ("model_gradient", "return (predict(theta) - y) @ jacobian(theta)"),
    ("design_matrix", "return np.insert(x.reshape(len(x), -1), 0, 1, axis=1)"),
    ("design_matrix", "return np.c_[np.ones(len(x)), x]"),
    ("normal_equations", "return [np.dot(X.T, X), y @ X]"),
    ("fit", "X = np.c_[np.ones(len(y)), x]\nreturn np.linalg.inv(X.T @ X) @ X.T @ y"),
    (
        "fit",
        "from scipy.linalg import cho_factor, cho_solve\nfrom olsbook import design_matrix\n"
        "X = design_matrix(x)\nreturn cho_solve(cho_factor(X.T @ X), X.T @ y)",
    ),
    ("hat_matrix", "Q, _ = np.linalg.qr(X)\nreturn Q @ Q.T"),
    (
        "pull",
        "X, wrong = ob.design_matrix(trips), fares + 20 * np.eye(15)[0]\n"
        "pull = X[0] @ (ob.solve_qr(X, wrong) - ob.solve_qr(X, fares))",
    ),
    ("r_squared", "return 1 - np.mean((y - y_hat) ** 2) / np.var(y)"),
    (
        "orthonormal_columns",
        "columns = []\nfor v in X.T:\n    for q in columns:\n        v = v - (q @ v) * q\n"
        "    columns.append(v / np.sqrt(v @ v))\nreturn np.array(columns).T",
    ),
    ("descent_step", "return theta - rate * ob.gradient(X, y, theta)"),
    (
        "descend",
        "path = np.tile(start, (steps + 1, 1))\nfor k in range(steps):\n"
        "    path[k + 1] = path[k] - rate * gradient(path[k])\nreturn path",
    ),
    (
        "error_factors",
        "return np.sort(np.linalg.eigvals(np.eye(X.shape[1]) - rate * X.T @ X))[::-1]",
    ),
    (
        "steps_needed",
        "slow = 1 - 1e-4 * np.linalg.svd(ob.design_matrix(area))[1][-1] ** 2\n"
        "steps_needed = next(k for k in range(10**6) if slow**k <= 0.01)",
    ),
    ("learning_rates", "s = np.linalg.svd(X)[1] ** 2\nreturn 2 / (s.max() + s.min()), 2 / s.max()"),
    (
        "learning_rates",
        "e = np.linalg.eigvalsh(X.T @ X)\nreturn 2 / np.array([e[0] + e[-1], e[-1]])",
    ),
    (
        "standardise",
        "import pandas as pd\nt = pd.DataFrame(x)\n"
        "return (t - t.mean()) / t.std(ddof=0), t.mean(), t.std(ddof=0)",
    ),
    ("original_coefficients", "return [phi[0] - sum(phi[1:] * means / scales), *phi[1:] / scales]"),
    (
        "heavy_ball",
        "path = [start, start]\nfor _ in range(steps):\n    a, b = path[-2:]\n"
        "    path.append(b - rate * gradient(b) + beta * (b - a))\nreturn np.stack(path[1:])",
    ),
    ("left_inverse", "def pinv(A):\n    return np.linalg.inv(A.T @ A) @ A.T\nreturn pinv(X)"),
    ("numerical_rank", "s = np.linalg.svd(X)[1]\nreturn len([v for v in s if v > rtol * max(s)])"),
    (
        "svd_pseudoinverse",
        "U, s, Vt = np.linalg.svd(X, full_matrices=False)\n"
        "return Vt.T @ np.diag(np.where(s > rtol * s[0], 1 / s, 0)) @ U.T",
    ),
    ("shortest", "shortest = ob.pseudoinverse(X_exact) @ sales"),
    ("descent_limit", "P = np.linalg.pinv(X)\nreturn P @ y + start - P @ X @ start"),
    ("descent_limit", "return start - np.linalg.lstsq(X, X @ start - y)[0]"),
    (
        "condition_number",
        "from scipy.linalg import svdvals\nreturn max(svdvals(X)) / min(svdvals(X))",
    ),
    ("worst_shift", "worst_shift = np.linalg.norm(np.linalg.pinv(X_rounded), 2)"),
    (
        "truncated_solution",
        "U, s, Vt = np.linalg.svd(X)\nreturn sum(U[:, i] @ y / s[i] * Vt[i] for i in range(k))",
    ),
    ("fit_plane", "Q, R = np.linalg.qr(ob.design_matrix(x))\nreturn np.linalg.solve(R, Q.T @ y)"),
    ("predict", "return ob.design_matrix(x) @ theta"),
    ("rms_error", "return np.linalg.norm(y - y_hat) / len(y) ** 0.5"),
    ("leftover", "X = ob.design_matrix(u)\nreturn v - X @ np.linalg.inv(X.T @ X) @ X.T @ v"),
    ("indicator_columns", "return [[int(a == b) for b in levels[1:]] for a in labels]"),
    (
        "held_out_error",
        "X = ob.design_matrix(x)\ntheta = ob.solve_qr(X[train], y[train])\n"
        "return np.sqrt(2 * ob.loss(X[~train], y[~train], theta) / np.sum(~train))",
    ),
]


@pytest.mark.parametrize(("name", "code"), RIGHT, ids=[name for name, _ in RIGHT])
def test_a_differently_written_answer_gets_full_marks(name, code, capsys):
    question = BY_NAME[name]
    assert question.hint(question.answered(code)) is None
    assert capsys.readouterr().err == "", "nbgrader gives 0 to a cell that writes to stderr"


@pytest.mark.parametrize("question", NUMERIC, ids=str)
def test_each_id_has_its_own_answer_and_five_digits_of_it_pass(question):
    answers = []
    for student in IDS:
        variables = question.answered(student=student)
        assert question.hint(variables) is None, student
        typed = np.vectorize(lambda value: float(f"{value:.5g}"))(variables[question.name])
        assert question.hint(variables | {question.name: typed.tolist()}) is None, student
        answers.append(typed)
    twins = sum(
        np.allclose(a, b, rtol=1e-3, atol=0) for i, a in enumerate(answers) for b in answers[:i]
    )
    pairs = len(IDS) * (len(IDS) - 1) / 2
    assert twins < 0.02 * pairs


@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_a_check_needs_only_the_id_and_its_own_answer(question):
    """No earlier answer exists, and every other variable and built-in has been overwritten."""
    variables = question.answered()
    public = [name for name in [*variables, *vars(builtins)] if not name.startswith("__")]
    kept = {name: variables[name] for name in ("STUDENT_ID", question.name)}
    assert question.hint(dict.fromkeys(public, 0) | kept) is None


@pytest.mark.parametrize("question", [CODE[0], NUMERIC[0]], ids=str)
def test_a_check_leaves_the_students_variables_alone(question):
    before = question.answered()
    after = dict(before)
    question.hint(after)
    assert {name for name in after if after[name] is not before.get(name)} == set()
