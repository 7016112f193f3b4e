"""Multiply out and factor a formula, and keep whichever form is shortest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from olsbook.symbolic.algebra import Formula, add, apply, chain, number, product

MOST_TERMS = 16


def multiplied_out(u: Formula) -> Iterator[Formula]:
    """The terms of u. The largest bracket opens first, so that the smaller ones can cancel."""
    if len(u.terms) > 1:
        for term in u.terms:
            yield from multiplied_out(term)
        return
    if (
        u.op == "chain"
        and u.args[-1].op == "ones"
        or u.is_scalar
        and u.op == "chain"
        and u.args[0].is_ones
    ):
        yield u  # a sum over entries reads best whole
        return
    pairs = [(link, 1) for link in u.args] if u.op == "chain" else u.factors
    for i in sorted(range(len(pairs)), key=lambda i: -pairs[i][0].weight):
        base, p = pairs[i]
        if base.op == "sigmoid" and base.args[0].coef < 0:
            pieces = list((1 - apply("sigmoid", -base.args[0])).terms)
        else:
            pieces = [u] if base is u else list(islice(multiplied_out(base), MOST_TERMS))
        if p == 1 and 1 < len(pieces) < MOST_TERMS:
            for piece in pieces:
                new = [*pairs[:i], (piece, 1), *pairs[i + 1 :]]
                term = chain(link for link, _ in new) if u.op == "chain" else product(new) * u.coef
                yield from multiplied_out(term)
            return
    yield u


def _splits(term: Formula) -> Iterator[tuple[str, Formula, Formula]]:
    """Each way to take a factor out of a term: the side that it is on, the factor and the rest."""
    scale, array = term.parts
    if array.op == "chain":
        yield "left", array.args[0], scale * chain(array.args[1:])
        yield "right", array.args[-1], scale * chain(array.args[:-1])
    for base, p in term.factors:
        if p == int(p) and not base.is_ones and base.op != "size" or p == -1:
            common = base ** (1 if p > 0 else -1)
            yield "any", common, term / common


def _length(u: Formula) -> int:
    return u.cost + (u.coef < 0)


def _factored(u: Formula) -> Formula:
    groups = defaultdict[tuple[str, Formula], dict[Formula, Formula]](dict)
    for term in u.terms if len(u.terms) > 1 else ():
        for side, common, rest in _splits(term):
            groups[side, common][term] = rest
    shared = [key for key, rests in groups.items() if len(rests) > 1]
    if shared:
        side, common = max(shared, key=lambda key: (len(groups[key]) - 1) * key[1].cost)
        rests = groups[side, common]
        bracket = _factored(add(rests.values()))
        joined = {"left": lambda: common @ bracket, "right": lambda: bracket @ common}
        taken = joined[side]() if side in joined else common * bracket
        first = next(iter(rests))
        new = add(taken if t is first else t for t in u.terms if t is first or t not in rests)
        if len(new.terms) < len(u.terms):
            u = min(_factored(new), u, key=_length)
    if u.op == "add":
        u = replace(u, args=tuple(sorted(u.args, key=lambda term: -term.cost)))
    if len(u.terms) > 1 and len({abs(term.coef) for term in u.terms}) == 1:
        coef = max(term.coef for term in u.terms)
        return add([u / number(coef)]) * coef
    return u


def tidy(u: Formula) -> Formula:
    """An equal formula that is as short as these two moves can make it."""
    terms = list(islice(multiplied_out(u), MOST_TERMS))
    forms = [u, add(terms)] if len(terms) < MOST_TERMS else [u]
    return min([*map(_factored, dict.fromkeys(forms)), u], key=_length)
