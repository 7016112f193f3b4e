"""Evaluate the LaTeX of the identity sheet, with shapes as strict as they are on paper.

Every value is a 2D array: a vector is a column, and a number is 1 × 1. Nothing broadcasts.
"""

import re

import numpy as np

SPACING = re.compile(r"\s|\\,|\\left|\\right")
TOKEN = re.compile(r"\\operatorname\{tr\}|\\nabla f|\\[a-z]+|\\\||D[a-z]|_F|\d+|\S")
LOOK_ONLY = {r"\left", r"\right"}
OPERATORS = {r"\operatorname{tr}": np.trace, r"\det": np.linalg.det, r"\ln": np.log}


def on_paper(value):
    """A number or a 1D array as a column. A matrix stays as it is."""
    value = np.asarray(value, dtype=float)
    return value if value.ndim == 2 else value.reshape(-1, 1)


def squeezed(latex):
    """The LaTeX without what only changes its spacing."""
    return SPACING.sub("", latex)


def evaluate(latex, symbols):
    """The value of a formula. `I` has the size of the variable, x or M."""
    reader = _Reader(latex, symbols)
    value = reader.sum()
    reader.expect("end")
    return value


class _Reader:
    def __init__(self, latex, symbols):
        tokens = TOKEN.findall(latex.replace(r"\,", " "))
        self.tokens = [token for token in tokens if token not in LOOK_ONLY] + ["end"]
        self.symbols, self.in_norm = symbols, False
        self.variable = symbols["x" if "x" in symbols else "M"]

    def take(self, *wanted):
        found = self.tokens[: len(wanted)] == list(wanted)
        if found:
            del self.tokens[: len(wanted)]
        return found

    def expect(self, token):
        if not self.take(token):
            raise SyntaxError(f"Expected {token} before {self.tokens}")

    def enclosed(self, opening, closing):
        self.expect(opening)
        value = self.sum()
        self.expect(closing)
        return value

    def sum(self):
        total = -self.product() if self.take("-") else self.product()
        while self.tokens[0] in ("+", "-"):
            sign, term = {"+": 1, "-": -1}[self.tokens.pop(0)], self.product()
            if term.shape != total.shape:
                raise ValueError(f"Cannot add shapes {total.shape} and {term.shape}")
            total = total + sign * term
        return total

    def product(self):
        value = self.factor()
        while self.tokens[0] not in ("+", "-", ")", "}", "end"):
            if self.in_norm and self.tokens[0] == r"\|":
                break
            other = on_paper(1 / self.factor().item()) if self.take("/") else self.factor()
            value = value * other if 1 in (value.size, other.size) else value @ other
        return value

    def factor(self):
        value = self.atom()
        if self.take("^", r"\top"):
            return value.T
        if self.take("^", "{", "-", "1", "}"):
            return np.linalg.inv(value)
        return value @ value if self.take("^", "2") else value

    def atom(self):
        if self.tokens[0] == "(":
            return self.enclosed("(", ")")
        if self.tokens[0] == r"\|":
            return self.norm()
        token = self.tokens.pop(0)
        if token == r"\frac":
            return self.enclosed("{", "}") / self.enclosed("{", "}").item()
        if token in OPERATORS:
            operand = self.factor()
            if operand.shape != operand.T.shape:
                raise ValueError(f"{token} of shape {operand.shape}")
            return on_paper(OPERATORS[token](operand))
        if token in ("f", "Df", r"\nabla f"):
            function = self.symbols["f" if token == "f" else "Df"]
            value = on_paper(function(self.enclosed("(", ")").squeeze(axis=1)))
            return value.T if token == "Df" else value
        if token == "I":
            return np.eye(len(self.variable))
        value = float(token) if token.isdigit() else self.symbols[token.lstrip("\\")]
        return on_paper(value(self.variable) if callable(value) else value)

    def norm(self):
        self.in_norm = True
        inside = self.enclosed(r"\|", r"\|")
        self.in_norm = False
        if not self.take("_F") and inside.shape[1] != 1:
            raise ValueError(f"A length needs a column, not shape {inside.shape}")
        return on_paper(np.linalg.norm(inside))
