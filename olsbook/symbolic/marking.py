"""Judge a typed derivative by its values, and name the likely slip."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olsbook.classroom.checks.slips import STAR_FOR_AT, shape_slip, value_slip
from olsbook.inputs import Array
from olsbook.symbolic.algebra import Formula
from olsbook.symbolic.language import ARITY, Node, ShapeError
from olsbook.symbolic.points import Point, value_at

MOST_REPAIRS = 200
OUT_BY_TWO = "One term of `{}` is out by a factor of 2."


@dataclass(frozen=True, repr=False)
class Answer:
    """The result of `Derivative.check`. It is true exactly when `ok` is."""

    ok: bool
    hint: str = ""  # the likely slip

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "Correct." if self.ok else f"Not yet. {self.hint}"


def close(a: Array, b: Array, rtol: float = 1e-7) -> bool:
    """Whether two arrays have one shape, and agree but for round-off."""
    return a.shape == b.shape and bool(np.all(abs(a - b) <= rtol * abs(b).max() + 1e-13))


def _changes(node: Node) -> Iterator[tuple[Node, str]]:
    """What a part of an answer might have been meant to be, and words for the slip."""
    match node.op, node.args:
        case "T", [a]:
            yield a, "`{}` has a transpose too many."
        case "name", _:
            yield Node("T", (node,)), "A transpose is missing from `{}`."
        case "MatMult", [a, b]:
            yield Node("MatMult", (b, a)), "The factors of `{}` are in the wrong order."
            yield Node("Mult", (a, b)), "`{}` should multiply entry by entry, with `*`."
            words = "For vectors, `{}` is a dot product. A column times a row is `outer(a, b)`."
            yield Node("outer", tuple(u.args[0] if u.op == "T" else u for u in (a, b))), words
        case op, [a, b] if op in ARITY:
            yield Node(op, (b, a)), "The arguments of `{}` are in the wrong order."
        case "Mult", [a, b]:
            yield Node("MatMult", (a, b)), f"Look at `{{}}`: {STAR_FOR_AT}"
        case "Add" | "Sub" as op, [a, b]:
            for factor in (-1, 2, 0.5):
                words = "A sign is wrong in `{}`." if factor < 0 else OUT_BY_TWO
                ca, cb = (Node("Mult", (Node("number", (), {"value": factor}), u)) for u in (a, b))
                yield from ((Node(op, terms), words) for terms in [(a, cb), (ca, b)])
            yield a, "`{}` has a term too many."


@dataclass(frozen=True)
class Marker:
    """Marks answers against `right` at the points. `terms` are the terms that it is a sum of."""

    right: Node
    points: list[Point]
    terms: list[Node]
    symbols: dict[str, Formula]
    is_symmetric: bool  # whether the variable is, so that only a gradient's symmetric part matters

    def value(self, answer: Node, point: Point) -> Array:
        value: Array = value_at(answer, point)
        return (value + value.T) / 2 if self.is_symmetric and len({*value.shape}) == 1 else value

    def letters(self, shape: tuple[int, ...], point: Point) -> str:
        axes = (zip(np.shape(point[n]), u.shape, strict=False) for n, u in self.symbols.items())
        letter = {length: size.letter for pairs in axes for length, size in pairs}
        return f"({', '.join(letter.get(n, str(n)) for n in shape)}{',' * (len(shape) == 1)})"

    def fails_at(self, answer: Node, points: list[Point]) -> Point | None:
        for point in points:
            try:
                if not close(self.value(answer, point), value_at(self.right, point)):
                    return point
            except ValueError:
                return point
        return None

    def _of_parts(self, answer: Node) -> Iterator[str]:
        changes = [(node, *change) for node in answer.nodes for change in _changes(node)]
        changes.sort(key=lambda change: "transpose" not in change[2])  # the likeliest slip
        for node, new, words in changes[:MOST_REPAIRS]:
            if self.fails_at(answer.replaced({node: new}), self.points) is None:
                yield words.format(node)
        for name, value in self.points[0].items():
            if np.ndim(value) == 2 and len(value) == len(value.T):
                evened = [p | {name: (p[name] + p[name].T) / 2} for p in self.points]
                if self.fails_at(answer, evened) is None:
                    yield f"That is right only if {name} is symmetric, which is not given."
        for term in self.terms:
            if self.fails_at(Node("Add", (answer, term)), self.points) is None:
                yield "A term is missing. Each place where the variable appears gives one."

    def slip(self, answer: Node) -> str:
        """What is wrong with the answer, or an empty string."""
        if unknown := sorted(answer.names - self.points[0].keys()):
            known = f"whose names are {', '.join(self.points[0])}"
            return f"`{unknown[0]}` is not in the expression, {known}. Type a size as len(x)."
        if (point := self.fails_at(answer, self.points)) is None:
            return ""
        right, parts = value_at(self.right, point), self._of_parts(answer)
        try:
            value = self.value(answer, point)
        except ShapeError as error:
            shapes = " and ".join(self.letters(shape, point) for shape in error.shapes)
            place = f"In `{error.node}`, the shapes {shapes} do not fit."
            return f"{place} {next(parts, '')}".strip()
        if value.shape != right.shape:
            got, wanted = (self.letters(array.shape, point) for array in (value, right))
            # Made-up sizes can differ by one, which says nothing about an intercept.
            cause = shape_slip(*(tuple(2 * n - 1 for n in a.shape) for a in (value, right)))
            shapes = f"Your answer has the shape {got}, and the derivative has {wanted}."
            return f"{shapes} {next(parts, cause)}"
        if slip := value_slip(value, lambda repaired: close(repaired, right)):
            return f"Your answer {slip}"
        has_direction = right.size > 1 and right.any() and value.any()
        if has_direction and close(value, np.vdot(value, right) / np.vdot(right, right) * right):
            return next(parts, "Your answer points the right way, but a factor is wrong.")
        return next(parts, "The shape is right, but not the value. Take one rule at a time.")
