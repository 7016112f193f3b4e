"""Formulas, and the functions that build them in a simplified form.

As in the book, everything is a matrix: a vector is a column, and a number is 1 × 1.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple


class Size(NamedTuple):
    """The length of an axis, as a letter and as code."""

    letter: str
    code: str


Shape = tuple[Size, Size]
Exponent = Fraction | int
ONE = Size("1", "1")
SCALAR = (ONE, ONE)
MOST_BITS = 1000  # in the numerator or denominator of a constant


@dataclass(frozen=True, eq=False)
class Formula:
    """An operation on other formulas. Two are equal if they differ only in the order of terms."""

    op: str
    args: tuple["Formula", ...] = ()
    shape: Shape = SCALAR
    name: str = ""
    coef: Exponent = 1
    powers: tuple[Exponent, ...] = ()

    @cached_property
    def _key(self) -> frozenset[object]:
        parts: Iterable[object] = [self.args]
        if self.op in ("add", "mul"):
            parts = self.args if self.op == "add" else self.factors
        elif self.op == "chain" and self.is_scalar:  # a number is its own transpose
            parts = [self.args, tuple(arg.T for arg in reversed(self.args))]
        return frozenset([(self.op, self.name, self.coef, self.shape), *parts])

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return self is other or isinstance(other, Formula) and self._key == other._key

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset([self.name]).union(*(arg.names for arg in self.args))

    @cached_property
    def weight(self) -> int:
        return 1 + sum(arg.weight for arg in self.args)

    @cached_property
    def cost(self) -> int:
        """How much there is to read, if the value of a function counts as one long name."""
        inside = sum(arg.cost for arg in self.args)
        if self.op == "add":
            return inside + 2 * all(term.coef < 0 for term in self.args)
        if self.op == "T":
            return inside + 4 * (self.args[0].op == "add")
        if self.op in ("mul", "chain"):
            repeats = self.is_matrix and any(arg.is_ones for arg in self.args)
            raised = sum(p > 1 for p in self.powers)
            return inside + (abs(self.coef) != 1) + 6 * repeats + 2 * raised
        return 4 if self.args else 1 if self.is_ones else 2

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def is_matrix(self) -> bool:
        return ONE not in self.shape

    @property
    def is_ones(self) -> bool:
        return self.op == "ones" or self.op in ("T", "chain") and all(a.is_ones for a in self.args)

    @property
    def factors(self) -> list[tuple["Formula", Exponent]]:
        """The bases and exponents of a product, without its coefficient."""
        return list(zip(self.args, self.powers, strict=True)) if self.op == "mul" else [(self, 1)]

    @property
    def terms(self) -> tuple["Formula", ...]:
        if self.op == "T" and self.args[0].op == "add":
            return tuple(term.T for term in self.args[0].args)
        return self.args if self.op == "add" else (self,)

    @cached_property
    def parts(self) -> tuple["Formula", "Formula"]:
        """A number and an array, whose product this is."""
        if self.is_scalar or self.op != "mul":
            return (self, number(1)) if self.is_scalar else (number(1), self)
        scalars = [(base, p) for base, p in self.factors if base.is_scalar]
        arrays = [(base, p) for base, p in self.factors if not base.is_scalar]
        array = _scaled(1, arrays or [(ones(self.shape), 1)], self.shape)
        return _scaled(self.coef, scalars, SCALAR), array

    @cached_property
    def T(self) -> "Formula":
        scale, array = self.parts
        if self.is_scalar or self.op in ("symmetric", "eye", "diag"):
            return self
        if self.op in ("T", "chain"):
            flipped = tuple(arg.T for arg in reversed(self.args))
            return self.args[0] if self.op == "T" else Formula("chain", flipped, self.shape[::-1])
        if array != self:
            return scale * array.T
        may_be_symmetric = len({*self.shape}) == 1 and self.op not in ("symbol", "softmax rows")
        if may_be_symmetric and replace(self, args=tuple(arg.T for arg in self.args)) == self:
            return self
        return Formula("T", (self,), self.shape[::-1])

    def __add__(self, other: "Formula | Exponent") -> "Formula":
        return add([self, other if isinstance(other, Formula) else ones(self.shape) * other])

    def __sub__(self, other: "Formula | Exponent") -> "Formula":
        return self + -other

    def __rsub__(self, other: Exponent) -> "Formula":
        return ones(self.shape) * other - self

    def __neg__(self) -> "Formula":
        return self * -1

    def __mul__(self, other: "Formula | Exponent") -> "Formula":
        return product([(self, 1), (other if isinstance(other, Formula) else number(other), 1)])

    def __truediv__(self, other: "Formula") -> "Formula":
        return product([(self, 1), (other, -1)])

    def __pow__(self, exponent: Exponent) -> "Formula":
        return product([(self, exponent)])

    def __matmul__(self, other: "Formula") -> "Formula":
        return chain([self, other])


UNIT = Formula("mul")


def number(value: Exponent, shape: Shape = SCALAR) -> Formula:
    """A constant. Only zero has another shape than 1 × 1."""
    return UNIT if value == 1 and shape == SCALAR else Formula("mul", shape=shape, coef=value)


def length(size: Size) -> Formula:
    return number(1) if size == ONE else Formula("size", (ones((size, ONE)),))


@cache
def ones(shape: Shape) -> Formula:
    column, row = (Formula("ones", shape=(size, ONE)) for size in shape)
    if ONE not in shape:
        return Formula("chain", (column, row.T), shape)
    return number(1) if shape == SCALAR else column if shape[1] == ONE else row.T


def eye(size: Size) -> Formula:
    return Formula("eye", shape=(size, size))


def apply(op: str, u: Formula, shape: Shape | None = None) -> Formula:
    """A function of u, in the shape of u unless another is given."""
    return Formula(op, (u,), shape or u.shape)


def total(u: Formula) -> Formula:
    """The sum of all entries, 1ᵀu1."""
    return chain([ones((ONE, u.shape[0])), u, ones((u.shape[1], ONE))])


def _scaled(coef: Exponent, factors: list[tuple[Formula, Exponent]], shape: Shape) -> Formula:
    if max(coef.numerator.bit_length(), coef.denominator.bit_length()) > MOST_BITS:
        raise ValueError("A constant is too large or too small to compute with.")
    if not (coef and factors):
        return number(coef, shape)
    if coef == 1 and len(factors) == 1 and factors[0][1] == 1:
        return factors[0][0]
    bases, powers = zip(*factors, strict=True)
    return Formula("mul", bases, shape, coef=coef, powers=powers)


def add(terms: Iterable[Formula]) -> Formula:
    """A sum, with like terms collected."""
    terms = list(terms)
    shape, found = terms[0].shape, dict[Formula, Exponent]()
    if shape[0] == ONE != shape[1]:
        return add(term.T for term in terms).T

    def collect(term: Formula, coef: Exponent) -> None:
        unit, coef = _scaled(1, term.factors, shape), coef * term.coef
        if len(unit.terms) == 1:
            found[unit] = found.get(unit, 0) + coef
        else:
            for inner in unit.terms:
                collect(inner, coef)

    for term in terms:
        collect(term, 1)
    kept = tuple(_scaled(coef, unit.factors, shape) for unit, coef in found.items() if coef)
    if shape != SCALAR and len(kept) > 1 and all(term.parts[1].is_ones for term in kept):
        return add(term.parts[0] for term in kept) * ones(shape)
    return Formula("add", kept, shape) if len(kept) > 1 else kept[0] if kept else number(0, shape)


def _flattened(pairs: Iterable[tuple[Formula, Exponent]]) -> Iterator[tuple[Formula, Exponent]]:
    """Open up inner products. (u²)^½ is not u, so only a whole exponent goes inside."""
    for base, p in pairs:
        if base.op == "mul" and base.args and p == int(p):
            yield from [(number(base.coef), p)] if base.coef != 1 else []
            yield from _flattened((inner, q * p) for inner, q in base.factors)
        elif p < 0 and base.op == "add" and (rest := base - 1).op == "exp":
            yield apply("sigmoid", -rest.args[0]), -p
        elif base.op == "abs" and p % 2 == 0:
            yield from _flattened([(base.args[0], p)])
        else:
            yield base, p


def _merger(f: Formula) -> tuple[Formula, Formula] | None:
    """A factor g with which this one merges, and fg."""
    match f.op, f.args:
        case "exp", [u]:
            return apply("sigmoid", -u), apply("sigmoid", u)
        case "sign", [u]:
            return apply("abs", u), u
        case "relu", [u]:
            return apply("step", u), f
        case "norm", [u] if not u.is_matrix:
            return u.T @ u, f**3
    return None


def product(pairs: list[tuple[Formula, Exponent]]) -> Formula:
    """A product of powers, entry by entry. Each base is a number or has the one common shape."""
    pairs = [pair for pair in pairs if pair[0] is not UNIT]
    if len(pairs) == 1 and pairs[0][1] == 1:
        return pairs[0][0]
    shape = next((base.shape for base, _ in pairs if not base.is_scalar), SCALAR)
    coef: Exponent = 1
    found: dict[Formula, Exponent] = {}
    for base, p in _flattened(pairs):
        if base.op == "mul" and not base.args and p == int(p):
            if base.coef == 0 > p:
                raise ValueError("It divides by zero.")
            factor = base.coef if p > 0 else 1 / Fraction(base.coef)
            coef *= factor ** min(abs(int(p)), MOST_BITS + int(p) % 2)
            continue
        if base.op == "add" and p == int(p) and found and (opposite := add([-base])) in found:
            base, coef = opposite, -coef if p % 2 else coef
        if not base.is_ones:
            found[base] = found.get(base, 0) + p
    factors = sorted(((b, p) for b, p in found.items() if p), key=lambda f: not f[0].is_scalar)
    for f, p in factors if len(factors) > 1 else []:
        if merger := _merger(f):
            g, fg = merger
            if (k := int(min(found.get(g, 0), math.inf if f.op == "norm" else p))) > 0:
                merged = [*factors, (f, -k), (g, -k), (fg, k)]
                return product([(number(coef), 1), (ones(shape), 1), *merged])
    if any(base.op == "mul" and p == int(p) for base, p in factors):
        return product([(number(coef), 1), (ones(shape), 1), *factors])
    if shape != SCALAR and all(base.is_scalar for base, _ in factors):
        factors.append((ones(shape), 1))
    return _scaled(coef, factors, shape)


def _joined(links: list[Formula]) -> Formula:
    """A matrix product that does not pass through a number, with its neighbours cancelled."""
    shape = (links[0].shape[0], links[-1].shape[1])
    if shape[0] == ONE != shape[1]:
        return _joined([link.T for link in reversed(links)]).T
    for i, (a, b) in enumerate(pairwise(links)):
        if a.op == "diag" and shape[1] == ONE:
            return chain([*links[:i], a.args[0] * chain(links[i + 1 :])])
        if "eye" in (a.op, b.op):
            both = b if a.op == "eye" else a
        elif a.op == b.op == "diag":
            both = diag(a.args[0] * b.args[0])
        elif a.is_ones and b.is_ones:
            both = length(a.shape[1])
        elif any(x == apply("inv", y) for x, y in [(a, b), (b, a), (a.T, b.T), (b.T, a.T)]):
            both = eye(a.shape[0])
        else:
            continue
        return chain([*links[:i], both, *links[i + 2 :]])
    return links[0] if len(links) == 1 else Formula("chain", tuple(links), shape)


def chain(factors: Iterable[Formula]) -> Formula:
    """A matrix product. Numbers, and runs of factors that multiply to one, move to the front."""
    scalars, runs = [], list[list[Formula]]([[]])
    for factor in factors:
        scale, array = factor.parts
        scalars.append(scale)
        for link in [] if factor.is_scalar else array.args if array.op == "chain" else [array]:
            runs[-1].append(link)
            if link.shape[1] == ONE:
                runs.append([])
    pieces = [_joined(run) for run in runs if run]
    scalars += [piece.parts[0] for piece in pieces]
    arrays = [piece.parts[1] for piece in pieces if not piece.is_scalar]
    if len(arrays) == 2:  # a column and a row
        links = tuple(link for a in arrays for link in (a.args if a.op == "chain" else [a]))
        arrays = [Formula("chain", links, (arrays[0].shape[0], arrays[1].shape[1]))]
    return product([(factor, 1) for factor in [*scalars, *arrays]])


def column_and_row(u: Formula) -> tuple[Formula, Formula] | None:
    """The vectors a and b, if u is abᵀ."""
    for i, link in enumerate(u.args if u.op == "chain" and u.is_matrix else (), start=1):
        if link.shape[1] == ONE:
            return chain(u.args[:i]), chain(u.args[i:]).T
    return None


def inv(u: Formula) -> Formula:
    return inv(u.T).T if u.op == "T" else u.args[0] if u.op == "inv" else apply("inv", u)


def diag(u: Formula) -> Formula:
    """The diagonal matrix of a vector, or the diagonal of a matrix, as in NumPy."""
    (scale, array), n = u.parts, u.shape[0]
    if not u.is_matrix:
        return scale * (eye(n) if array.is_ones else apply("diag", array, (n, n)))
    if pair := column_and_row(array):
        return scale * pair[0] * pair[1]
    known = ones((n, ONE)) if array.op == "eye" else array.args[0] if array.op == "diag" else None
    return scale * (known or apply("diagonal", array, (n, ONE)))


def trace(u: Formula) -> Formula:
    scale, array = u.parts
    if len(array.terms) > 1:
        return scale * add(map(trace, array.terms))
    if pair := column_and_row(array):
        return scale * (pair[1].T @ pair[0])
    return scale * (length(u.shape[0]) if array.op == "eye" else apply("trace", array, SCALAR))


def inner(a: Formula, b: Formula) -> Formula:
    """tr(aᵀb): the sum of the products of matching entries."""
    is_plain = any(u.parts[1].op == "eye" or column_and_row(u.parts[1]) for u in (a, b))
    return a.T @ b if not a.is_matrix else trace(a.T @ b) if is_plain else total(a * b)
