"""Answers that avoid the work earn nothing."""

import numpy as np
import pytest
from hint_runner import BY_NAME, CODE, NUMERIC, QUESTIONS, set_up

from olsbook.classroom.checks.cells import HIDDEN_HINT

DESIGN = "X = ob.design_matrix(x)\n"

# What the question asks for, an answer that returns the right value, and what it is caught using.
SHORTCUTS = [
    ("loss", "return ob.loss(X, y, theta)", "olsbook"),
    ("gradient", "from olsbook.model import gradient as g\nreturn g(X, y, theta)", "olsbook"),
    ("gradient", "return ob.gradient.__wrapped__(X, y, theta)", "olsbook"),
    ("central_gradient", "return ob.central_difference(f, theta, h)", "olsbook"),
    ("design_matrix", "return ob.design_matrix(x)", "olsbook"),
    ("fit", DESIGN + "return np.linalg.lstsq(X, y)[0]", "numpy's lstsq"),
    ("fit", DESIGN + "from numpy.linalg import lstsq as solve\nreturn solve(X, y)[0]", "lstsq"),
    ("fit", DESIGN + "return getattr(np.linalg, 'pi' + 'nv')(X) @ y", "numpy's pinv"),
    ("fit", DESIGN + "import scipy.linalg as la\nreturn la.lstsq(X, y)[0]", "scipy's lstsq"),
    ("fit", DESIGN + "try:\n    return ob.solve_qr(X, y)\nexcept Exception:\n    pass", "olsbook"),
    ("hat_matrix", "from scipy.linalg import pinv\nreturn X @ pinv(X)", "scipy's pinv"),
    ("orthonormal_columns", "Q, R = np.linalg.qr(X)\nreturn Q * np.sign(np.diag(R))", "qr"),
    ("orthonormal_columns", "return ob.gram_schmidt(X)[0]", "olsbook"),
    ("descent_step", "return ob.gradient_descent(X, y, rate, 1, start=theta).theta", "olsbook"),
    ("learning_rates", "return ob.best_learning_rate(X), ob.max_learning_rate(X)", "olsbook"),
    ("left_inverse", "return next(map(ob.pseudoinverse, [X]))", "olsbook"),
    ("numerical_rank", "return np.linalg.matrix_rank(X, rtol=rtol)", "matrix_rank"),
    ("svd_pseudoinverse", "return np.linalg.pinv(X, rtol)", "numpy's pinv"),
    ("svd_pseudoinverse", "return np.asmatrix(X).I", "numpy's pinv"),
    ("condition_number", "return np.linalg.cond(X)", "numpy's cond"),
    ("leftover", "return v - np.polyval(np.polyfit(u, v, 1), u)", "numpy's polyfit"),
    ("leftover", "return v - np.polynomial.Polynomial.fit(u, v, 1)(u)", "numpy's polyfit"),
    (
        "leftover",
        "from statistics import linear_regression\nb, a = linear_regression(u, v)\n"
        "return v - a - b * u",
        "linear_regression",
    ),
]


@pytest.mark.parametrize(("name", "code", "used"), SHORTCUTS, ids=[s[0] for s in SHORTCUTS])
def test_a_shortcut_earns_nothing(name, code, used):
    question = BY_NAME[name]
    hint = question.hint(question.answered(code)) or "full marks"
    assert "without the shortcut" in hint
    assert used in hint


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("loss", "from olsbook import loss"),
        ("left_inverse", "left_inverse = np.linalg.pinv"),
        ("left_inverse", "import functools\nleft_inverse = functools.partial(np.linalg.pinv)"),
        ("left_inverse", "mine = np.linalg.pinv\ndef left_inverse(X):\n    return mine(X)"),
    ],
)
def test_a_library_function_under_another_name_earns_nothing(name, cell):
    question = BY_NAME[name]
    variables = set_up(question.assignment)
    exec(cell, variables)
    assert "without the shortcut" in question.hint(variables)


@pytest.mark.parametrize("question", CODE, ids=str)
def test_hard_coding_the_visible_answers_fails_the_hidden_checks(question):
    variables = question.answered()
    solution, table = variables[question.name], {}

    def key(arguments):
        return repr([argument for argument in arguments if not callable(argument)])

    def record(*arguments):
        return table.setdefault(key(arguments), solution(*arguments))

    def look_up(*arguments):
        return table.get(key(arguments), next(iter(table.values())))

    question.hint(variables | {question.name: record}, hidden=False)
    assert question.hint(variables | {question.name: look_up}, hidden=False) is None
    assert question.hint(variables | {question.name: look_up}) == HIDDEN_HINT


@pytest.mark.parametrize("question", NUMERIC, ids=str)
def test_another_students_number_or_a_rough_one_earns_nothing(question):
    variables = question.answered()
    copied = question.answered(student="s0002")[question.name]
    rough = 1.005 * np.array(variables[question.name])
    assert question.hint(variables | {question.name: copied})
    assert question.hint(variables | {question.name: rough})


@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_no_visible_check_holds_a_line_of_its_solution(question):
    lines = question.solution.partition("### BEGIN SOLUTION")[2].splitlines()
    formulas = [line.rpartition(" = ")[2].strip().removeprefix("return ") for line in lines]
    given = ("ob.design_matrix(", "np.array([20")  # The question's own data.
    telling = [text for text in formulas if len(text) > 12 and not text.startswith(given)]
    assert [text for text in telling if text in question.visible] == []
