"""The rules of differentiation, and the book's method of applying them.

At every step the differential is a sum of terms tr(Gᵀ du). A rule rewrites one du in terms of the
differentials of u's arguments, and moves those to the right, which gives each its own G.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from olsbook.symbolic import algebra
from olsbook.symbolic.algebra import ONE, Formula, add, apply, chain, diag, number, ones, product
from olsbook.symbolic.tidying import tidy

Terms = dict[Formula, Formula]  # the G of each du
NEEDS_INDICES = (
    "No matrix formula was found for this Jacobian: the variable passes through a matrix whose "
    "diagonal, trace or sum is then taken. Differentiate `v @ (expression)` instead."
)


class Rule(NamedTuple):
    name: str
    identity: str
    link: str  # to the place in the book that proves it
    move: Callable[..., Formula]  # from the G of f, the G of its argument u, or of its i-th one


def _matrix_product(G: Formula, f: Formula, i: int) -> Formula:
    return chain([chain(f.args[:i]).T, G, chain(f.args[i + 1 :]).T])


def _product(G: Formula, f: Formula, i: int) -> Formula:
    u, p = f.factors[i]
    rest = product([*f.factors[:i], (u, p - 1), *f.factors[i + 1 :]]) * (p * f.coef)
    return G * rest if u.shape == f.shape else algebra.inner(G, rest)


def _power(G: Formula, f: Formula, i: int) -> Formula:
    u, p = f.args
    if i == 0:
        return G * p * Formula("power", (u, p - 1), f.shape)
    return G * f * apply("log", u) if p.shape == f.shape else algebra.inner(G, f * apply("log", u))


def _entrywise(name: str, slope: str, of: Callable[[Formula, Formula], Formula]) -> Rule:
    identity = rf"d\operatorname{{{name}}}(u) = {slope} \odot du"
    return Rule(f"Chain rule for {name}", identity, CHAIN, lambda G, f, u: G * of(f, u))


_THEOREM = "03-identities.html#thm-identity-{}".format
CHAIN, PRODUCT, LINEAR, MATRIX = map(_THEOREM, ["chain", "product", "linear", "matrix"])
DIFFERENTIAL = "03-identities.html#def-differential"
INVERSE = "03-identities.html#ex-identity-inverse"
SIGMOID, SOFTMAX = (f"15-beyond-least-squares.html#thm-{name}" for name in ["sigmoid", "softmax"])
# fmt: off
RULES = {
    "add": Rule("Sum rule", r"d(au + bv) = a \, du + b \, dv", DIFFERENTIAL,
                lambda G, f, i: G * f.args[i].coef),
    "scaled": Rule("Constant factor", r"d(cu) = c \, du", DIFFERENTIAL, _product),
    "linear": Rule("Constant matrix", r"d(AuB) = A \, du \, B", LINEAR, _matrix_product),
    "chain": Rule("Product rule", r"d(UV) = dU \, V + U \, dV", PRODUCT, _matrix_product),
    "mul": Rule("Product rule", r"d(u \odot v) = v \odot du + u \odot dv", PRODUCT, _product),
    "raised": Rule("Power rule", r"d(u^p) = p \, u^{p-1} du", CHAIN, _product),
    "power": Rule("Power rule", r"d(u^p) = p \, u^{p-1} du + u^p \ln u \, dp", CHAIN, _power),
    "squared": Rule("Squared norm", r"d\|u\|^2 = 2u^\top du", CHAIN, lambda G, f, u: G * u * 2),
    "norm": Rule("Norm", r"d\|u\| = u^\top du / \|u\|", CHAIN, lambda G, f, u: G * u / f),
    "T": Rule("Transpose", r"d(U^\top) = (dU)^\top", MATRIX, lambda G, f, u: G.T),
    "trace": Rule("Trace", r"d\operatorname{tr}(U) = \operatorname{tr}(dU)", MATRIX,
                  lambda G, f, u: G * algebra.eye(u.shape[0])),
    "inv": Rule("Inverse", r"d(U^{-1}) = -U^{-1} dU \, U^{-1}", INVERSE,
                lambda G, f, u: -chain([f.T, G, f.T])),
    "det": Rule("Determinant", r"d\det U = \det U \operatorname{tr}(U^{-1} dU)", INVERSE,
                lambda G, f, u: G * f * algebra.inv(u).T),
    "diag": Rule("Diagonal", r"d\operatorname{diag}(u) = \operatorname{diag}(du)", LINEAR,
                 lambda G, f, u: add(map(diag, G.terms))),
    "exp": _entrywise("exp", r"\exp(u)", lambda f, u: f),
    "log": _entrywise("ln", r"u^{-1}", lambda f, u: u**-1),
    "softplus": Rule("Chain rule for ln(1 + exp)",
                     r"d\ln(1 + \exp(u)) = \operatorname{sigmoid}(u) \odot du", SIGMOID,
                     lambda G, f, u: G * apply("sigmoid", u)),
    "sin": _entrywise("sin", r"\cos(u)", lambda f, u: apply("cos", u)),
    "cos": _entrywise("cos", r"-\sin(u)", lambda f, u: -apply("sin", u)),
    "tanh": _entrywise("tanh", r"(1 - \tanh(u)^2)", lambda f, u: 1 - f**2),
    "sigmoid": _entrywise("sigmoid",
                          r"\operatorname{sigmoid}(u) \odot (1 - \operatorname{sigmoid}(u))",
                          lambda f, u: f * (1 - f))._replace(link=SIGMOID),
    "abs": _entrywise("abs", r"\operatorname{sign}(u)", lambda f, u: apply("sign", u)),
    "relu": _entrywise("relu", "[u > 0]", lambda f, u: apply("step", u)),
    "sign": _entrywise("sign", "0", lambda f, u: number(0)),
    "step": _entrywise("step", "0", lambda f, u: number(0)),
    "logsumexp": Rule("Log-sum-exp",
                      r"d\operatorname{logsumexp}(u) = \operatorname{softmax}(u)^\top du", SOFTMAX,
                      lambda G, f, u: G * apply("softmax", u)),
    "softmax": Rule("Softmax p", r"dp = (\operatorname{diag}(p) - pp^\top) \, du", SOFTMAX,
                    lambda G, f, u: G * f - algebra.total(G * f) * f),
}
RULES["diagonal"] = RULES["diag"]
RULES["logsumexp rows"] = RULES["logsumexp"]._replace(
    move=lambda G, f, u: (G @ ones((ONE, u.shape[1]))) * apply("softmax rows", u))
RULES["softmax rows"] = RULES["softmax"]._replace(
    move=lambda G, f, u: G * f - ((G * f) @ ones((u.shape[1], ONE)) @ ones((ONE, u.shape[1]))) * f)
# fmt: on


def _apply_rule(G: Formula, f: Formula, x: str) -> tuple[Rule, list[tuple[Formula, Formula]]]:
    """The rule for df, and each argument that depends on x with its G."""
    moving = [i for i, arg in enumerate(f.args) if x in arg.names]
    if f.op == "mul" and any(f.powers[i] != 1 for i in moving) and len(f.args) > 1 or f.coef != 1:
        # A power is a step of its own, so here it counts as one factor.
        powers = tuple(base**p for base, p in f.factors)
        f = Formula("mul", powers, f.shape, coef=f.coef, powers=(1,) * len(powers))
    key, (u, *_) = f.op, f.args
    # Two pairs of functions are so common that each has a rule of its own.
    if f.powers == (2,) and u.op == "norm" or f.op == "log" and (u := u - 1).op == "exp":
        rule = RULES["squared" if f.powers else "softplus"]
        return rule, [(u.args[0], rule.move(G, f, u.args[0]))]
    if f.op in ("mul", "chain") and len(moving) == 1:
        key = "linear" if f.op == "chain" else "scaled" if f.powers[moving[0]] == 1 else "raised"
    rule, is_plural = RULES[key], f.op in ("add", "mul", "chain", "power")
    moved = [(f.args[i], rule.move(G, f, i if is_plural else f.args[0])) for i in moving]
    moved = [(u / number(u.coef), G) for u, G in moved] if f.op == "add" else moved
    return rule, [(u.T, G.T) if u.op == "T" else (u, G) for u, G in moved]


def differentials(f: Formula, G: Formula, x: str) -> Iterator[tuple[Rule, Terms]]:
    """Rewrite tr(Gᵀ df) one rule at a time, outermost first, until only dx is left."""
    terms = {f: G} if x in f.names else {}
    while pending := [u for u in terms if u.args]:
        # A formula comes after all that hold it, so that its terms are collected first.
        outermost = max(pending, key=lambda u: u.weight)
        rule, moved = _apply_rule(terms[outermost], outermost, x)
        pairs = [pair for u, G in terms.items() for pair in (moved if u is outermost else [(u, G)])]
        changed, terms = dict(moved), {}
        for u, G in pairs:
            terms[u] = terms[u] + G if u in terms else G
        terms |= {u: tidy(terms[u]) for u in changed}
        terms = {u: G for u, G in terms.items() if G.coef}
        yield rule, terms


def _times_column(F: Formula, b: Formula, v: str) -> Formula:
    """Fb, for a matrix F that is linear in v, with v out of the matrix."""
    if len(F.terms) > 1:
        return add(term @ b for term in F.terms)
    if F.op == "T" and F.args[0].op == "mul":
        F = product([(base.T, p) for base, p in F.args[0].factors])
    moving = next(base for base, _ in F.factors if v in base.names)
    rest = product([(ones(F.shape), 1), *(f for f in F.factors if f[0] is not moving)])
    if len(moving.terms) > 1:
        return add((term * rest) @ b for term in moving.terms)
    if pair := algebra.column_and_row(moving):
        return pair[0] * (rest @ (pair[1] * b))
    raise ValueError(NEEDS_INDICES)


def matrix_of(u: Formula, v: Formula) -> Formula:
    """The matrix M with u = Mv, for a column or number u that is linear in the vector v."""
    if u == v or not u.coef:
        return algebra.eye(v.shape[0]) if u == v else number(0, (u.shape[0], v.shape[0]))
    if u.op == "add":
        return add(matrix_of(term, v) for term in u.args)
    i = next(i for i, arg in enumerate(u.args) if v.name in arg.names)
    if u.op == "mul":
        rest = product([(ones(u.shape), 1), *u.factors[:i], *u.factors[i + 1 :]]) * u.coef
        return (rest if u.args[i].is_scalar else diag(rest)) @ matrix_of(u.args[i], v)
    if u.op != "chain":
        raise ValueError(NEEDS_INDICES)
    before, link, after = chain(u.args[:i]), u.args[i], chain(u.args[i + 1 :])
    if link.shape[0] == ONE:
        return after.T @ matrix_of(link.T, v)
    return before @ matrix_of(_times_column(link, after, v.name) if link.is_matrix else link, v)
