"""Multiply out and factor a formula, and keep whichever form is shortest."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from olsbook.symbolic.algebra import Formula, add, apply, chain, number, product

MOST_TERMS = 16  # past this, a formula is not multiplied out
MOST_COST = 200  # nor factored
MOST_WEIGHT = 5000  # nor written at all


def _pieces(u: Formula) -> tuple[Formula, ...]:
    """The terms of a sum. σ(−u) counts as 1 − σ(u)."""
    is_falling = u.op == "sigmoid" and u.args[0].coef < 0
    return (1 - apply("sigmoid", -u.args[0]) if is_falling else u).terms


def _is_sum(u: Formula) -> bool:
    return u.op == "chain" and (u.args[-1].op == "ones" or u.is_scalar and u.args[0].is_ones)


def _holds_a_sum(u: Formula) -> bool:
    return _is_sum(u) or u.op in ("add", "mul", "T") and any(map(_holds_a_sum, u.args))


def _brackets(u: Formula) -> list[int]:
    """The places of the factors that may be opened.

    A sum over entries reads best whole, unless it holds another, as the sum of x − mean(x) does.
    """
    if u.op == "chain":
        is_whole = _is_sum(u) and not any(map(_holds_a_sum, u.args))
        return [] if is_whole else list(range(len(u.args)))
    return [i for i, p in enumerate(u.powers) if p == 1]


def _count(u: Formula) -> int:
    if len(pieces := _pieces(u)) > 1:
        return sum(map(_count, pieces))
    return math.prod(_count(u.args[i]) for i in _brackets(u))


def multiplied_out(u: Formula) -> list[Formula]:
    """The terms of u. The largest bracket opens first, so that the smaller ones can cancel."""
    if not 1 < _count(u) <= MOST_TERMS:
        return [u]
    if len(terms := _pieces(u)) == 1:
        i = max((i for i in _brackets(u) if _count(u.args[i]) > 1), key=lambda i: u.args[i].weight)
        opened = [(*u.args[:i], piece, *u.args[i + 1 :]) for piece in multiplied_out(u.args[i])]
        if u.op == "chain":
            terms = tuple(map(chain, opened))
        else:
            terms = tuple(product([*zip(args, u.powers, strict=True)]) * u.coef for args in opened)
    return [piece for term in terms for piece in multiplied_out(term)]


def _splits(term: Formula) -> Iterator[tuple[str, Formula, Formula]]:
    """Each way to take a factor out of a term: the side that it is on, the factor and the rest."""
    scale, array = term.parts
    if array.op == "chain":
        yield "left", array.args[0], scale * chain(array.args[1:])
        yield "right", array.args[-1], scale * chain(array.args[:-1])
    for base, p in term.factors:
        if not base.is_ones and base.op != "size" or p == -1:
            common = base ** (p if p != int(p) else 1 if p > 0 else -1)
            yield "any", common, term / common


def _length(u: Formula) -> int:
    return u.cost + (u.coef < 0)


def _factored(u: Formula) -> Formula:
    if len(u.terms) == 1 or u.cost > MOST_COST:
        return u
    groups = defaultdict[tuple[str, Formula], dict[Formula, Formula]](dict)
    for term in u.terms:
        for side, common, rest in _splits(term):
            groups[side, common][term] = rest
    if shared := [key for key, rests in groups.items() if len(rests) > 1]:
        side, common = max(shared, key=lambda key: (len(groups[key]) - 1) * key[1].cost)
        rests = groups[side, common]
        bracket = _factored(add(rests.values()))
        pair = [bracket, common] if side == "right" else [common, bracket]
        taken = common * bracket if side == "any" else chain(pair)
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
    if u.weight > MOST_WEIGHT:
        raise ValueError("The derivative is too long to write out. Differentiate it in parts.")
    forms = dict.fromkeys([add([u]), u, add(multiplied_out(u))])
    return min([*map(_factored, forms), u], key=_length)
