"""The calculator page, its practice problems, and `derive` against the book."""

import re
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from page_cells import need_runtime
from playwright.sync_api import expect

import olsbook as ob
from olsbook.symbolic.rules import RULES
from olsbook_publishing.calculator import page_calculator
from olsbook_publishing.identities import GROUPS, Condition

BOOK = Path(__file__).parents[2] / "book"
PAGE = "book/calculator.html"
# The identity sheet's expressions. Those of unnamed functions u, v and f have no such form.
TYPED = {
    r"a^\top x": "a @ x",
    r"x^\top a": "x @ a",
    r"a^\top A x": "a @ A @ x",
    "Ax": "A @ x",
    "x": "x",
    r"x^\top x": "x @ x",
    r"x^\top A x": "x @ A @ x",
    r"(a^\top x)(b^\top x)": "(a @ x) * (b @ x)",
    r"\|Ax - b\|^2": "norm(A @ x - b)**2",
    r"(Ax - b)^\top W (Ax - b)": "(A @ x - b) @ W @ (A @ x - b)",
    r"\|Ax - b\|^2 + \alpha \|x\|^2": "norm(A @ x - b)**2 + alpha * norm(x)**2",
    r"\|x\|": "norm(x)",
    r"\frac{x^\top A x}{x^\top x}": "x @ A @ x / (x @ x)",
    r"a^\top X b": "a @ X @ b",
    r"a^\top X^\top b": "a @ X.T @ b",
    r"\operatorname{tr}(X)": "trace(X)",
    r"\operatorname{tr}(AX)": "trace(A @ X)",
    r"\operatorname{tr}(AXB)": "trace(A @ X @ B)",
    r"\operatorname{tr}(X^\top A X)": "trace(X.T @ A @ X)",
    r"\|X\|_F^2": "norm(X)**2",
    r"\|Xa - b\|^2": "norm(X @ a - b)**2",
    r"\|AX - B\|_F^2": "norm(A @ X - B)**2",
    r"a^\top X^{-1} b": "a @ inv(X) @ b",
    r"\ln \det X": "log(det(X))",
}
STATED = [i for group in GROUPS.values() for i in group if ">" not in "".join(i.shapes.values())]


@pytest.mark.parametrize("identity", STATED, ids=lambda identity: identity.expression)
def test_derive_gives_each_entry_of_the_identity_sheet(identity):
    rng, sizes = np.random.default_rng(0), {"m": 5, "n": 3, "p": 4}
    values = {n: rng.normal(size=[sizes[k] for k in s]) for n, s in identity.shapes.items()}
    symmetric = [name for name, need in identity.conditions.items() if need is Condition.SYMMETRIC]
    values |= {name: values[name] + values[name].T for name in symmetric}
    text = TYPED[identity.expression.replace("M", "X")]
    text = text.replace("X", identity.variable) if identity.variable.isupper() else text
    for _ in range(identity.order):
        d = ob.derive(text, identity.variable, scalars=["alpha"], symmetric=symmetric)
        text = d.code
    value = d(**{name: values[name] for name in d.shapes})
    is_jacobian = np.ndim(identity.function(**values)) == 1
    np.testing.assert_allclose(value.T if is_jacobian else value, identity.derivative(**values))


def test_each_rule_links_to_a_label_of_its_chapter():
    sources = [
        "x @ x",
        "softmax(x)",
        "logsumexp(x)",
        "sum(sigmoid(x))",
        "norm(x)",
        "det(inv(diag(x)))",
        "A @ x",
    ]
    links = {step.link for text in sources for step in ob.derive(text, "x").steps}
    links |= {step.link for step in ob.derive("trace(A)", "A").steps}
    assert {rule.link for rule in RULES.values()} <= {*links}
    for link in links:
        page, label = link.split(".html#")
        assert f":label: {label}\\n" in (BOOK / f"{page}.ipynb").read_text("utf-8"), link


def test_the_page_example_runs():
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (BOOK / "calculator.md").read_text("utf-8"), re.S)[1],
        names,
    )
    np.testing.assert_allclose(names["d"](S=[[2, 0], [0, 4]], lam=1), np.diag([1.5, 1.25]))


@pytest.mark.parametrize("level", [1, 2, 3])
def test_practice_problems_vary_and_mark_their_own_answers(level):
    problems = [page_calculator.practise(level, seed) for seed in range(20)]
    assert len({problem["expression"] for problem in problems}) >= 15
    for problem in problems:
        assert page_calculator.mark(problem, problem["code"])["ok"]
        assert not page_calculator.mark(problem, f"1 + {problem['code']}")["ok"]


@pytest.mark.parametrize(
    ("expression", "chosen", "scalars"),
    [
        ("norm(X @ w - y)**2 / n + lam * norm(w)**2", [], ["lam", "n"]),
        ("norm(X @ w - y)**2 + sum(lam * w**2)", ["lam"], []),
        ("alpha @ K @ alpha", [], []),
    ],
)
def test_the_page_takes_lam_for_a_number_where_it_can(expression, chosen, scalars):
    problem = {"expression": expression, "variable": "", "scalars": [], "symmetric": []}
    reply = page_calculator.work(problem | {"chosen": chosen}, guess=True)
    assert reply["scalars"] == scalars and "error" not in reply


def enter(box, text):
    """Key by key, since `fill` gets past a box that swallows keys."""
    box.press("ControlOrMeta+a")
    box.press_sequentially(f"{text}\n")


def test_the_calculator_works_an_expression_and_keeps_it_in_the_address(site, served, visit):
    need_runtime(site)
    page = visit(served, PAGE, viewport={"width": 390, "height": 844})
    tool = page.locator(".ols-calculator")
    result, steps = tool.locator(".ols-result code"), tool.locator(".ols-steps li")
    tool.get_by_role("button", name="Differentiate").click()
    expect(result).to_have_text("X.T @ (X @ theta - y)")
    expect(steps).to_have_count(1)
    tool.get_by_role("button", name="Next step").click()
    expect(steps).to_have_count(2)

    examples = tool.get_by_label("Example")
    for index in range(2, examples.locator("option").count()):
        before = result.inner_text()
        examples.select_option(index=index)
        expect(result).not_to_have_text(before)
        tool.get_by_role("button", name="All steps").click()
        expect(steps.last.locator("math")).to_have_count(2)
        assert tool.locator(".temml-error, merror").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert Axe().run(page, ".ols-calculator").response["violations"] == []

    enter(tool.get_by_label("Expression"), "<b>x</b>^2")
    expect(tool.get_by_role("status")).to_contain_text("Type a power as **")
    enter(tool.get_by_label("Expression"), "x @ A @ x")
    expect(result).to_have_text("(A + A.T) @ x")
    tool.get_by_label("A is").select_option("symmetric")
    expect(result).to_have_text("2 * A @ x")
    page.reload()
    expect(result).to_have_text("2 * A @ x")

    enter(tool.get_by_label("Expression"), "lam * sum(x)")
    expect(tool.get_by_label("lam is")).to_have_value("number")
    tool.get_by_label("lam is").select_option("vector")
    expect(result).to_contain_text("outer(lam")
    page.reload()
    expect(result).to_contain_text("outer(lam")


def test_practice_checks_an_answer_and_hints_with_the_next_step(site, served, visit):
    need_runtime(site)
    tool = visit(served, PAGE).locator(".ols-practice")
    tool.get_by_label("Level").select_option(index=1)
    expect(tool.locator(".ols-question")).to_be_visible()
    problem = [tool.locator(f".ols-{part}").inner_text() for part in ("question", "variable")]
    right = ob.derive(*problem, scalars=["lam"], symmetric=["S"]).code
    for answer, verdict in [(f"-({right})", "wrong sign"), (right, "Correct.")]:
        enter(tool.get_by_label("Your answer"), answer)
        expect(tool.get_by_role("status")).to_contain_text(verdict)
    tool.get_by_role("button", name="Hint").click()
    expect(tool.locator(".ols-steps li")).to_have_count(1)
