"""`derive`: differentiate an expression, check the result, and show the working."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from olsbook.inputs import as_finite
from olsbook.symbolic.algebra import ONE, Formula, add, apply, number, trace
from olsbook.symbolic.language import Node, parse, tree_of
from olsbook.symbolic.marking import Answer, Marker
from olsbook.symbolic.points import points, value_at
from olsbook.symbolic.printing import code, latex, symbol
from olsbook.symbolic.reading import Reader, shape_text
from olsbook.symbolic.rules import DIFFERENTIAL, Rule, Terms, differentials, matrix_of
from olsbook.symbolic.tidying import MOST_WEIGHT, multiplied_out, tidy

CHECKS, MARKING_POINTS = 3, 12
STEP, EPS = 1e-5, np.finfo(float).eps
UPRIGHT_D = re.compile(r"d(?=[uUvVp(\\])")
JACOBIAN = "02-vector-derivatives.html#def-vector-jacobian"


@dataclass(frozen=True)
class Step:
    """One line of the working."""

    formula: str  # as LaTeX
    rule: str  # the name of the rule that gave it
    identity: str  # that rule, as LaTeX
    link: str  # where the book proves it


class Derivative:
    """What `derive` returns. Call it with a value for each name, to get its own value."""

    def __init__(self, tree: Node, f: Formula, x: Formula, symbols: dict[str, Formula]) -> None:
        self._tree, self._f, self._x, self._symbols = tree, f, x, symbols
        # An array is differentiated through tr(Vᵀf), for a V that drops out at the end.
        self._V = number(1) if f.is_scalar else Formula("symbol", shape=f.shape, name="·")
        self._working = list(differentials(f, self._V, x.name))
        last = self._working[-1][1] if self._working else {f: self._V}
        self._result = tidy(self._read_off(last.get(x, number(0, x.shape))))
        self.code, self.latex, self.expression = code(self._result), latex(self._result), latex(f)
        self.shapes = {name: shape_text(u.shape) for name, u in symbols.items()}
        self._value = tree_of(self.code)

    def _read_off(self, G: Formula) -> Formula:
        """The derivative, from the G of df = tr(Gᵀ dx)."""
        if self._f.is_scalar:
            return (G + G.T) / number(2) if self._x.op == "symmetric" else G
        if not self._x.is_scalar:
            return matrix_of(G, self._V).T
        found = [{G: number(1)}, *(terms for _, terms in differentials(G, number(1), self._V.name))]
        return found[-1].get(self._V, number(0, self._f.shape))

    def _differential(self, terms: Terms) -> str | None:
        """The right side of df = …, unless writing it would take indices."""
        shown = [number(0, self._f.shape)]
        for u, G in terms.items():
            du = apply("d", u)
            if self._f.is_scalar:
                shown.append(trace(G.T @ du) if u.is_matrix else G.T @ du)
            elif not (self._f.is_matrix or u.is_matrix):
                with suppress(ValueError):
                    shown.append(tidy(matrix_of(G, self._V).T) @ du)
        return latex(add(shown)) if len(shown) > len(terms) else None

    @cached_property
    def steps(self) -> list[Step]:
        """The working: the differential, one rule at a time, and then the derivative."""
        x, f = symbol(self._x.name), "F" if "f" in self._symbols else "f"
        df, dx = rf"\mathrm{{d}}{f}", rf"\mathrm{{d}}{x}"
        meaning = rf"{f}({x} + {dx}) \approx {f}({x}) + {df}"
        start = f"{df} = {latex(apply('d', self._f))}"
        steps, unshown = [Step(start, "Take the differential", meaning, DIFFERENTIAL)], list[Rule]()
        for rule, terms in self._working:
            unshown += [rule] * (rule not in unshown)
            line = self._differential(terms)
            if line is None and terms is self._working[-1][1]:
                line = latex(self._result * apply("d", self._x))
            if line is not None:
                names = ", then ".join(used.name for used in unshown)
                laws = UPRIGHT_D.sub(r"\\mathrm{d}", r", \quad ".join(r.identity for r in unshown))
                steps, unshown = [*steps, Step(f"{df} = {line}", names, laws, rule.link)], []
        left, kind, link = rf"\nabla {f}", "gradient", DIFFERENTIAL
        change = rf"({left})^\top {dx}"
        if self._x.is_scalar:
            left, kind = rf"\frac{{{df}}}{{{dx}}}", "derivative"
            change = rf"{left} \, {dx}"
        elif not self._f.is_scalar:
            left, kind, link, change = f"D{f}", "Jacobian", JACOBIAN, rf"D{f} \, {dx}"
        elif self._x.is_matrix:
            kind = "symmetric part of the gradient" if self._x.op == "symmetric" else kind
            change = rf"\operatorname{{tr}}({change})"
        last = Step(f"{left} = {self.latex}", f"Read off the {kind}", f"{df} = {change}", link)
        return [*steps, last]

    def __call__(self, **values: Any) -> Any:
        if wrong := values.keys() - self.shapes.keys() or self._value.names - values.keys():
            names = ", ".join(self.shapes)
            raise ValueError(f"Give a value for each of {names}: see `{min(wrong)}`.")
        point = {name: as_finite(value, name) for name, value in values.items()}
        lengths: dict[object, int] = {}
        for name, value in point.items():
            u = self._symbols[name]
            sizes = [size for size in u.shape if size != ONE]
            fits = [lengths.setdefault(*pair) for pair in zip(sizes, value.shape, strict=False)]
            if value.ndim != len(sizes) or tuple(fits) != value.shape:
                given = ", ".join(f"{n} {self.shapes[n]}: {v.shape}" for n, v in point.items())
                raise ValueError(f"The shape of {name} does not fit. Wanted and given: {given}.")
            if u.op == "symmetric" and abs(value - value.T).max() > 1e-8 * abs(value).max():
                raise ValueError(f"{name} was declared symmetric, but this value is not.")
        if not np.isfinite(result := value_at(self._value, point)).all():
            raise ValueError(f"{self.code} is not finite at these values.")
        return result[()]

    @cached_property
    def _marker(self) -> Marker:
        tried = points(self._tree, self._symbols)
        usable = (point for point in tried if np.isfinite(value_at(self._value, point)).all())
        terms = [tree_of(code(u)) for u in [*self._result.terms, *multiplied_out(self._result)]]
        chosen = list(islice(usable, MARKING_POINTS))
        return Marker(self._value, chosen, terms, self._symbols, self._x.op == "symmetric")

    def check(self, answer: str) -> Answer:
        """Mark an answer, typed in the same language. Any right one passes, however written.

        It may use the letters in `shapes` for sizes, and I for the identity matrix.
        """
        known = {size.letter: size.code for u in self._symbols.values() for size in u.shape}
        known["I"] = f"eye({self._x.shape[0].code})"
        try:
            tree = parse(answer)
            letters = [node for node in tree.nodes if node.name in known.keys() - self._symbols]
            hint = self._marker.slip(tree.replaced({n: parse(known[n.name]) for n in letters}))
        except ValueError as error:
            hint = str(error)
        return Answer(not hint, hint)

    def _verify(self) -> None:
        """Compare the code with the slope of the expression, along random directions."""
        rng, name, passed = np.random.default_rng(1), self._x.name, 0
        for point in points(self._tree, self._symbols):
            dx = rng.normal(size=np.shape(point[name]))
            dx = dx + dx.T if self._x.op == "symmetric" else dx
            moves = (point | {name: point[name] + t * STEP * dx} for t in (-3, -1, 1, 3))
            f = np.array([value_at(self._tree, moved).ravel() for moved in moves])
            with np.errstate(all="ignore"):
                slope = (f[2] - f[1]) / (2 * STEP)
                doubt = abs((f[3] - f[0]) / (6 * STEP) - slope) + EPS * abs(f[1]) / STEP
            claimed = np.tensordot(value_at(self._value, point), dx, dx.ndim).ravel()
            size = max(abs(slope).max(), abs(claimed).max())
            if not np.isfinite(size) or not doubt.max() <= 1e-6 * size + 1e-9:
                continue
            if claimed.shape != slope.shape or abs(claimed - slope).max() > 1e-5 * size + 1e-8:
                raise ValueError(f"{self.code} fails its numerical check, so it is withheld.")
            if (passed := passed + 1) == CHECKS:
                return
        raise ValueError(
            f"No point was found at which `{self._tree}` is finite and smooth, so no "
            "result could be checked. Look at what it inverts, and takes logarithms or roots of."
        )

    def __repr__(self) -> str:
        return f"<Derivative: {self.code}>"

    def _repr_markdown_(self) -> str:
        numbered = enumerate(self.steps, 1)
        lines = (f"{i}. {step.rule}:\n\n   $$\n   {step.formula}\n   $$" for i, step in numbered)
        return "\n\n".join([*lines, f"```python\n{self.code}\n```"])


def derive(
    expression: str, variable: str, *, scalars: Iterable[str] = (), symmetric: Iterable[str] = ()
) -> Derivative:
    """Differentiate NumPy code, given as text, step by step, and check the result numerically.

    A name with a capital is a matrix and any other is a vector, unless it is among the `scalars`.
    """
    kinds = (re.findall(r"\w+", k) if isinstance(k, str) else [*k] for k in (scalars, symmetric))
    tree, reader = parse(expression), Reader(*kinds)
    if both := {*reader.scalars} & {*reader.symmetric}:
        raise ValueError(f"{min(both)} cannot be both a number and a symmetric matrix.")
    tree, f = reader.formula(tree)
    if f.weight > MOST_WEIGHT:
        raise ValueError("The expression is too long once its functions are written out.")
    if not isinstance(variable, str) or not variable.isidentifier():
        raise ValueError(f'Give the variable as a name, such as "x", not {variable!r:.40}.')
    if (x := reader.symbols.get(variable)) is None:
        names = ", ".join(reader.symbols)
        raise ValueError(f"{variable} is not in the expression, whose names are {names}.")
    if not (f.is_scalar or x.is_scalar) and (f.is_matrix or x.is_matrix):
        raise ValueError(
            f"The expression has the shape {shape_text(f.shape)} and {variable} has "
            f"{shape_text(x.shape)}, so the derivative would have more than two axes. Make the "
            "expression a number, with sum, trace or norm, and list any numbers in scalars."
        )
    derivative = Derivative(tree, f, x, reader.symbols)
    derivative._verify()
    return derivative
