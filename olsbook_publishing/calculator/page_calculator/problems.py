"""Practice problems, drawn from patterns. Each size is fixed by its name, so any mix fits."""

import random
from typing import Any

# x, a and c have n entries, b and y have m; A and X are m × n; B and S are n × n.
PIECES = {
    "k": ["", "", "2 * ", "3 * ", "4 * "],
    "pm": ["+", "-"],
    "a": ["a", "c"],
    "Q": ["B", "S", "B.T"],
    "r": ["A @ x {pm} b", "b - A @ x", "x {pm} {a}", "{Q} @ x {pm} {a}"],
    "g": ["exp", "sin", "cos", "tanh", "sigmoid"],
    "linear": ["{a} @ x", "x @ {a}", "b @ A @ x", "x @ {Q} @ {a}", "sum(x)"],
    "quadratic": ["x @ x", "x @ {Q} @ x", "norm(x)**2", "norm(A @ x)**2"],
    "chained": [
        "norm({r})**2",
        "norm({r})",
        "(a @ x) * (c @ x)",
        "({a} @ x)**3",
        "{g}({a} @ x)",
        "sum({g}({r}))",
        "sum(({r})**4)",
        "log(1 + x @ S @ x)",
    ],
    "by_matrix": [
        "b @ X @ {a}",
        "trace(X.T @ A)",
        "trace(X @ {Q} @ X.T)",
        "norm(X @ {a} {pm} b)**2",
        "norm(X @ {Q} {pm} A)**2",
        "sum({g}(X @ {a}))",
        "log(det(X.T @ X))",
    ],
}
LEVELS = {
    1: [("{k}{linear}", "x"), ("{k}{quadratic}", "x"), ("{k}{quadratic} {pm} {k}{linear}", "x")],
    2: [
        ("{k}{chained}", "x"),
        ("{chained} {pm} {k}{linear}", "x"),
        ("{chained} + lam * x @ x", "x"),
    ],
    3: [
        ("{k}{by_matrix}", "X"),
        ("{by_matrix} + lam * norm(X)**2", "X"),
        ("{k}a @ inv(B) @ c {pm} log(det(B))", "B"),
        ("({quadratic}) / ({linear})", "x"),
        ("norm({g}(A @ x) {pm} y)**2", "x"),
        ("logsumexp({r}) {pm} {k}{linear}", "x"),
        ("{k}{g}({r})", "x"),
    ],
}


def draw_problem(level: int, seed: int) -> dict[str, Any]:
    """The arguments of `derive` for a problem of level 1, 2 or 3."""
    rng = random.Random(seed)

    class Filler(dict[str, str]):
        def __missing__(self, name: str) -> str:
            return rng.choice(PIECES[name]).format_map(self)

    pattern, variable = rng.choice(LEVELS[level])
    expression = pattern.format_map(Filler())
    return {"expression": expression, "variable": variable, "scalars": ["lam"], "symmetric": ["S"]}
