"""Judge a typed derivative by its values, and name the likely slip."""

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from olsbook.classroom.checks.slips import STAR_FOR_AT, shape_slip, value_slip
from olsbook.inputs import Array
from olsbook.symbolic.language import FUNCTIONS, ShapeError, names_in
from olsbook.symbolic.points import Point, value_at

MOST_REPAIRS = 200


@dataclass(frozen=True, repr=False)
class Answer:
    """The result of `Derivative.check`. It is true exactly when `ok` is."""

    ok: bool
    """Whether the answer equals the derivative."""
    hint: str = ""
    """The likely slip, or an empty string."""

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "Correct." if self.ok else f"Not yet. {self.hint}"


def close(a: Array, b: Array, rtol: float = 1e-7) -> bool:
    """Whether two arrays have one shape, and agree but for round-off."""
    return a.shape == b.shape and bool(np.all(abs(a - b) <= rtol * abs(b).max() + 1e-13))


def _changes(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """What a part of an answer might have been meant to be, and words for the slip."""
    match node:
        case ast.Attribute(a, "T"):
            yield a, "`{}` has a transpose too many."
        case ast.Name(name) if name not in FUNCTIONS:
            yield ast.Attribute(node, "T"), "A transpose is missing from `{}`."
        case ast.BinOp(a, ast.MatMult(), b):
            yield ast.BinOp(b, node.op, a), "The factors of `{}` are in the wrong order."
            yield ast.BinOp(a, ast.Mult(), b), "`{}` should multiply entry by entry, with `*`."
            columns = [u.value if isinstance(u, ast.Attribute) else u for u in (a, b)]  # with no .T
            words = "For vectors, `{}` is a dot product. A column times a row is `outer(a, b)`."
            yield ast.Call(ast.Name("outer"), columns, []), words
        case ast.Call(function, [a, b]):
            yield ast.Call(function, [b, a], []), "The arguments of `{}` are in the wrong order."
        case ast.BinOp(a, ast.Mult(), b):
            yield ast.BinOp(a, ast.MatMult(), b), f"Look at `{{}}`: {STAR_FOR_AT}"
        case ast.BinOp(a, ast.Add() | ast.Sub() as op, b):
            other = ast.Sub() if isinstance(op, ast.Add) else ast.Add()
            yield ast.BinOp(a, other, b), "A sign is wrong in `{}`."
            yield ast.BinOp(ast.UnaryOp(ast.USub(), a), op, b), "A sign is wrong in `{}`."
            yield a, "`{}` has a term too many."
            for factor in map(ast.Constant, (2, 0.5)):
                words = "One term of `{}` is out by a factor of 2."
                yield ast.BinOp(a, op, ast.BinOp(factor, ast.Mult(), b)), words
                yield ast.BinOp(ast.BinOp(factor, ast.Mult(), a), op, b), words


def _repairs(tree: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """The answer with one slip undone, for each slip that it could hold."""
    changes = [(node, *change) for node in ast.walk(tree) for change in _changes(node)]
    changes.sort(key=lambda change: "transpose" not in change[2])  # the likeliest slip
    for node, new, words in changes[:MOST_REPAIRS]:
        yield copy.deepcopy(tree, {id(node): new}), words.format(ast.unparse(node))


@dataclass(frozen=True)
class Marker:
    """Marks answers against `right` at the points. `terms` are the terms that it is a sum of."""

    right: ast.expr
    points: list[Point]
    terms: list[ast.expr]
    letters: Callable[[tuple[int, ...], Point], str]
    is_symmetric: bool
    """Whether the variable is, so that only the symmetric part of a gradient matters."""

    def value(self, answer: ast.expr, point: Point) -> Array:
        value: Array = value_at(answer, point)
        return (value + value.T) / 2 if self.is_symmetric and len({*value.shape}) == 1 else value

    def fails_at(self, answer: ast.expr, points: list[Point]) -> Point | None:
        for point in points:
            try:
                if not close(self.value(answer, point), value_at(self.right, point)):
                    return point
            except ValueError:
                return point
        return None

    def _of_parts(self, answer: ast.expr) -> Iterator[str]:
        for repaired, words in _repairs(answer):
            if self.fails_at(repaired, self.points) is None:
                yield words
        for name, value in self.points[0].items():
            if np.ndim(value) == 2 and len(value) == len(value.T):
                evened = [p | {name: (p[name] + p[name].T) / 2} for p in self.points]
                if self.fails_at(answer, evened) is None:
                    yield f"That is right only if {name} is symmetric, which is not given."
        for term in self.terms:
            if self.fails_at(ast.BinOp(answer, ast.Add(), term), self.points) is None:
                yield "A term is missing. Each place where the variable appears gives one."

    def mark(self, answer: ast.expr) -> Answer:
        if unknown := sorted(names_in(answer) - self.points[0].keys()):
            return Answer(
                False,
                f"`{unknown[0]}` is not in the expression, whose names are "
                f"{', '.join(self.points[0])}. Type a size as len(x).",
            )
        if (point := self.fails_at(answer, self.points)) is None:
            return Answer(True)
        right, parts = value_at(self.right, point), self._of_parts(answer)
        try:
            value = self.value(answer, point)
        except ShapeError as error:
            shapes = " and ".join(self.letters(shape, point) for shape in error.shapes)
            place = f"In `{ast.unparse(error.node)}`, the shapes {shapes} do not fit."
            return Answer(False, f"{place} {next(parts, '')}".strip())
        if value.shape != right.shape:
            got, wanted = (self.letters(array.shape, point) for array in (value, right))
            # Made-up sizes can differ by one, which says nothing about an intercept.
            cause = shape_slip(*(tuple(2 * n - 1 for n in a.shape) for a in (value, right)))
            shapes = f"Your answer has the shape {got}, and the derivative has {wanted}."
            return Answer(False, f"{shapes} {next(parts, cause)}")
        if slip := value_slip(value, lambda repaired: close(repaired, right)):
            return Answer(False, f"Your answer {slip}")
        if hint := next(parts, None):
            return Answer(False, hint)
        if right.size > 1 and right.any() and value.any():
            factor = np.sum(value * right) / np.sum(right * right)
            if close(value, factor * right):
                return Answer(False, "Your answer points the right way, but a factor is wrong.")
        return Answer(False, "The shape is right, but not the value. Take one rule at a time.")
