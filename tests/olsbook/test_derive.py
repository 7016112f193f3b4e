"""`derive`: its results against autograd, its working, its marking and what it refuses."""

import ast
import random

import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from autograd.scipy.special import expit, logsumexp
from numpy.testing import assert_allclose

import olsbook as ob
from olsbook.symbolic import rules

LOSS = "norm(X @ theta - y)**2 / 2"
KINDS = {"scalars": ["s", "t", "lam"], "symmetric": ["S"]}
FUNCTIONS = {
    **vars(anp),
    **{name: getattr(anp.linalg, name) for name in ("norm", "det", "inv", "solve")},
    "sigmoid": expit,
    "relu": lambda u: anp.maximum(u, 0),
    "logsumexp": logsumexp,
    "softmax": lambda u, axis=None: anp.exp(u - logsumexp(u, axis=axis, keepdims=True)),
}


@pytest.mark.parametrize(
    ("expression", "variable", "code"),
    [
        (LOSS, "theta", "X.T @ (X @ theta - y)"),
        ("(y - X @ w) @ (y - X @ w)", "w", "2 * X.T @ (X @ w - y)"),
        ("np.sum((X @ w - y)**2) / 2 + lam * w @ w / 2", "w", "X.T @ (X @ w - y) + lam * w"),
        ("mean((X @ w + t - y)**2)", "t", "2 * mean(X @ w + t - y)"),
        ("sum(c * (X @ w - y)**2) / 2", "w", "X.T @ (c * (X @ w - y))"),
        ("x @ A @ x", "x", "(A + A.T) @ x"),
        ("x @ S @ x", "x", "2 * S @ x"),
        ("x @ A.T.T @ x - x @ A.T @ x", "x", "zeros(len(x))"),
        ("sum(log(1 + exp(X @ w))) - y @ X @ w", "w", "X.T @ (sigmoid(X @ w) - y)"),
        (
            "-y @ log(sigmoid(X @ w)) - (1 - y) @ log(1 - sigmoid(X @ w))",
            "w",
            "X.T @ (sigmoid(X @ w) - y)",
        ),
        (
            "-sum(y * log(1 / (1 + exp(-X @ w))) + (1 - y) * log(1 - 1 / (1 + exp(-X @ w))))",
            "w",
            "X.T @ (sigmoid(X @ w) - y)",
        ),
        (
            "X.T @ (sigmoid(X @ w) - y)",
            "w",
            "X.T @ diag(sigmoid(X @ w) * (1 - sigmoid(X @ w))) @ X",
        ),
        ("sum(exp(X @ w) - y * (X @ w))", "w", "X.T @ (exp(X @ w) - y)"),
        (
            "sum(logsumexp(X @ W, axis=1)) - sum(Y * (X @ W))",
            "W",
            "X.T @ (softmax(X @ W, axis=1) - Y)",
        ),
        ("softmax(z)", "z", "diag(softmax(z)) - outer(softmax(z), softmax(z))"),
        ("log(det(S)) + lam * trace(S)", "S", "inv(S) + lam * eye(len(S))"),
        ("np.log(np.linalg.det(A))", "A", "inv(A).T"),
        (
            "log(det(S)) + (x - m) @ inv(S) @ (x - m)",
            "S",
            "inv(S) - outer(inv(S) @ (x - m), inv(S) @ (x - m))",
        ),
        ("trace(A @ S)", "S", "(A.T + A) / 2"),
        ("trace(A @ X @ B)", "X", "A.T @ B.T"),
        ("a @ X @ b", "X", "outer(a, b)"),
        ("norm(U @ V.T - A)**2 / 2", "U", "(U @ V.T - A) @ V"),
        ("inv(A + t * B)", "t", "-inv(A + t * B) @ B @ inv(A + t * B)"),
        ("norm(x - mean(x))**2", "x", "2 * (x - mean(x))"),
        ("sum(relu(x)**2)", "x", "2 * relu(x)"),
        ("sum(abs(x)**2)", "x", "2 * x"),
        ("norm(x / norm(x) - y)**2", "x", "2 * ((y @ x) * x / norm(x)**2 - y) / norm(x)"),
        ("norm(X.T @ X - np.eye(n))**2", "X", "4 * X @ (X.T @ X - eye(X.shape[1]))"),
        ("sum(abs(x)**s)", "x", "s * (abs(x)**(s - 1)) * sign(x)"),
    ],
)
def test_the_result_is_what_a_person_would_write(expression, variable, code):
    assert ob.derive(expression, variable, **KINDS).code == code


COUNT = 20
# Each kind of value: its names, and the ways to make one from others.
SIZES = {"x": (3,), "a": (3,), "y": (4,), "A": (4, 3), "B": (4, 3), "Q": (3, 3), "S": (3, 3)}
SIZES |= {"s": (), "t": ()}
ANY = (
    "({k} + {k}); ({k} - {k}); ({k} * {k}); ({k} * {n}); ({n} - {k}); (-{k}); ({k} / 3); "
    "({k} / (2 + {k}**2)); ({k}**2); ({k}**3); tanh({k}); sin({k}); cos({k}); sigmoid({k}); "
    "exp(-{k}**2); log(1 + exp({k})); sqrt(1 + {k}**2); abs({k}); relu({k}); (0.7 * {k}); "
    "((2 + sin({k}))**{n})"
)
GRAMMAR = {
    "n": "s; t | ({v} @ {v}); ({w} @ {w}); norm({v}); norm({m}); trace({q}); det({q}); sum({m}); "
    "mean({w}); logsumexp({v}); logsumexp({m}); ({w} @ {m} @ {v}); mean({m}); sum({v})",
    "v": "x; a | ({q} @ {v}); ({w} @ {m}); (({m}).T @ {w}); softmax({v}); diag({q}); "
    "sum({m}, axis=0); solve({q} + 9 * eye(len(x)), {v}); logsumexp({m}, axis=0)",
    "w": "y | ({m} @ {v}); ({m} @ x); mean({m}, axis=1); logsumexp({m}, axis=1)",
    "m": "A; B | ({m} @ {q}); outer({w}, {v}); ({m} + {v}); ({m} * {v}); softmax({m}, axis=1); "
    "({m} * {w}[:, None]); (diag({w}) @ {m}); softmax({m}, axis=0); softmax({m})",
    "q": "Q; S | (({m}).T @ {m}); ({q}).T; ({q} @ {q}); inv({q} + 9 * eye(len(a))); diag({v}); "
    "outer({v}, {v}); ({q} - {v}); softmax({q}, axis=1)",
}


def random_expression(rng, kind, depth):
    names, special = (part.split(";") for part in GRAMMAR[kind].split("|"))
    forms = names if depth == 0 else special if rng.random() < 0.6 else ANY.split(";")

    class Fill(dict):
        def __missing__(self, key):
            return random_expression(rng, kind if key == "k" else key, rng.randrange(depth))

    return rng.choice(forms).strip().format_map(Fill())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_agree_with_autograd(seed):
    rng, draws, refused = random.Random(seed), np.random.default_rng(seed), []
    for _ in range(COUNT):
        kind = rng.choice("nnnvwq")
        text = random_expression(rng, kind, 4)
        names = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
        values = {name: draws.normal(size=SIZES[name]) / 2 for name in sorted(names & {*SIZES})}
        values |= {"S": values["S"] + values["S"].T} if "S" in values else {}
        most = {"n": 2, "q": 0}.get(kind, 1)
        if not (variables := [name for name in values if len(SIZES[name]) <= most]):
            continue
        x = rng.choice(variables)
        try:
            d = ob.derive(text, x, **KINDS)
        except ValueError as error:
            assert "fails its numerical check" not in str(error), (text, x)
            refused.append((text, x, str(error)))
            continue
        expected = autograd.jacobian(lambda u: eval(text, FUNCTIONS, values | {x: u}))(values[x])  # noqa: B023
        if np.isnan(expected).any():  # autograd divides 0 by 0 in the norm of x - x
            continue
        expected = (expected + expected.T) / 2 if x == "S" else expected
        for value in (d(**values), eval(d.code, FUNCTIONS, values)):
            assert np.shape(value) == np.shape(expected), (text, x, d.code)
            assert_allclose(value, expected, rtol=1e-6, atol=1e-8, err_msg=f"{text} by {x}")
        assert d.steps[-1].formula.endswith(d.latex)
    assert len(refused) <= COUNT / 8, refused


def test_the_working_follows_the_book():
    steps = ob.derive(LOSS, "theta").steps
    assert [(step.rule, step.formula.replace(r"\mathrm{d}", "d")) for step in steps[1:]] == [
        ("Constant factor", r"df = \frac{1}{2} \, d(\|X \theta - y\|^{2})"),
        ("Squared norm", r"df = (X \theta - y)^\top \, d(X \theta - y)"),
        ("Sum rule", r"df = (X \theta - y)^\top \, d(X \theta)"),
        ("Constant matrix", r"df = (X \theta - y)^\top X \, d\theta"),
        ("Read off the gradient", r"\nabla f = X^\top (X \theta - y)"),
    ]
    assert steps[2].link == "03-identities.html#thm-identity-chain"


def test_a_wrong_rule_is_caught_before_anything_is_returned(monkeypatch):
    monkeypatch.setitem(rules.RULES, "det", rules.RULES["det"]._replace(move=lambda G, f, u: G * u))
    with pytest.raises(ValueError, match="fails its numerical check"):
        ob.derive("det(A)", "A")


@pytest.mark.parametrize(
    ("expression", "variable", "answer"),
    [
        (LOSS, "theta", "np.dot(X.T, X.dot(theta)) - y @ X"),
        (LOSS, "theta", "-sum(X * (y - X @ theta)[:, None], axis=0)"),
        ("x @ S @ x", "x", "(S + S.T) @ x"),
        ("mean((X @ w - y)**2)", "w", "2 / m * X.T @ (X @ w - y)"),
        ("X.T @ X @ w + lam * w", "w", "X.T @ X + lam * I"),
        ("X.T @ X @ w + lam * w", "w", "X.T @ X + lam * np.eye(n)"),
        ("trace(A @ S)", "S", "A.T"),
        ("sum(relu(x))", "x", "x > 0"),
        ("sum(log(x))", "x", "x**-1"),
        ("log(det(A))", "A", "solve(A.T, eye(A.shape[0]))"),
        ("logsumexp(z)", "z", "exp(z) / exp(z).sum()"),
    ],
)
def test_any_right_answer_is_accepted(expression, variable, answer):
    marked = ob.derive(expression, variable, **KINDS).check(answer)
    assert (marked.ok, marked.hint) == (True, "")


@pytest.mark.parametrize(
    ("expression", "variable", "answer", "words"),
    [
        (LOSS, "theta", "2 * X.T @ (X @ theta - y)", "factor of 2"),
        (LOSS, "theta", "X.T @ (X @ theta - y) / len(y)", "factor"),
        (LOSS, "theta", "X.T @ (y - X @ theta)", "sign"),
        (LOSS, "theta", "X.T @ (X @ theta + y)", "sign"),
        (LOSS, "theta", "X @ (X @ theta - y)", "(m, n) and (m,) do not fit. A transpose"),
        (LOSS, "theta", "X.T @ X @ theta", "term is missing"),
        (LOSS, "theta", "X @ theta - y", "shape (m,), and the derivative has (n,)"),
        (LOSS, "theta", "X.T @ (X @ w - y)", "`w` is not in the expression"),
        (LOSS, "theta", "X'(X @ theta - y)", "X.T"),
        ("x @ A @ x", "x", "2 * A @ x", "symmetric"),
        ("log(det(A))", "A", "inv(A)", "transpose"),
        ("trace(A @ X @ B) + trace(A @ B)", "X", "B.T @ A.T", "order"),
        ("a @ X @ b", "X", "outer(b, a)", "order"),
        ("a @ X @ b", "X", "a @ b.T", "outer(a, b)"),
        ("trace(A @ B) + det(B)", "A", "solve(B, ones_like(B))", "not the value"),
        ("sum(abs(x))", "x", "x / x", "not the value"),
        ("sum(relu(x)**2)", "x", "2 * x", "not the value"),
    ],
)
def test_a_wrong_answer_is_told_its_slip(expression, variable, answer, words):
    marked = ob.derive(expression, variable).check(answer)
    assert not marked and words in marked.hint


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("x^2", "**"),
        ("x' @ x", "X.T"),
        ("2x", "2 * x"),
        ("sum(lambda * x)", "Type lam"),
        ("sum(x) @ x", "shapes are () and (n,)"),
        ("1 + trace(x)", "`trace(x)` at character 5: the shape is (n,), where (n, n)"),
        ("sum(erf(x))", "erf is not a function"),
        ("norm(outer(x, x), 2)", "norms here"),
        ("outer(x, x)", "more than two axes"),
        ("sum(y)", "x is not in the expression"),
        ("sum(x / 0)", "divides by zero"),
        ("log(-1 - x @ x)", "No point"),
        ("sum(x) * 9**9**9", "too large"),
        ("__import__(x).getcwd()", "not a function"),
        ("x.__class__", "not in the language"),
        ("sum(x[0])", "not in the language"),
        ("sum(x) + sum(eye(10**9))", "give a size"),
        ("sum(x) + trace(eye(n))", "nothing fixes this size"),
        ("x + " * 600 + "x", "longer than"),
        ("-" * 1500 + "x", "nested"),
        ("(" * 900 + "x" + ")" * 900, "nested"),
        ("sum(" + "softmax(" * 30 + "x" + ")" * 31, "too long"),
        ("x @ " + "heaviside(" * 20 + "y" + ", 0.5)" * 20, "too long"),
        ("", "as text"),
    ],
    ids=lambda value: value[:20],
)
def test_what_it_cannot_do_it_refuses_by_name(expression, words):
    with pytest.raises(ValueError) as refusal:
        ob.derive(expression, "x")
    assert words in str(refusal.value)


def test_a_second_argument_is_an_axis_or_is_refused_and_is_never_written_to():
    assert ob.derive("x @ sum(A, 0)", "x").code == "sum(A, axis=0)"
    d = ob.derive("y @ exp(x)", "x")
    assert "takes 1 argument" in d.check("log(x, y)").hint  # NumPy would put the result in y
    assert d.check("y * exp(x)")


def test_deeply_nested_functions_can_be_written_out():
    d = ob.derive("sum(" + "sin(" * 30 + "x" + ")" * 31, "x")
    assert d.expression.count("sin") == 30 and d.steps[-1].formula.endswith(d.latex)


def test_values_are_checked_and_a_tall_hessian_needs_no_square_of_the_rows():
    d = ob.derive("X.T @ (c * (X @ w))", "w")
    X = np.random.default_rng(0).normal(size=(300_000, 2))
    assert_allclose(d(X=X, c=np.full(len(X), 3)), 3 * X.T @ X)
    with pytest.raises(ValueError, match=r"X \(m, n\): \(3, 2\), c \(m,\): \(2,\)"):
        d(X=X[:3], c=[1, 2])
    with pytest.raises(ValueError, match="`c`"):
        d(X=X)
    with pytest.raises(ValueError, match="symmetric"):
        ob.derive("x @ S @ x", "x", symmetric=["S"])(S=[[1, 2], [3, 4]], x=[1, 1])
