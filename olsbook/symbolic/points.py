"""Seeded random values for an expression's names, at which results are checked."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from olsbook.symbolic.algebra import ONE, Formula
from olsbook.symbolic.language import Node, evaluate

Point = dict[str, Any]
TRIES, MOST_KAPPA = 200, 1e4


def value_at(tree: Node, point: Point) -> Any:
    """The value as an array, with NaN where it is not defined."""
    with np.errstate(all="ignore"):
        return np.asarray(evaluate(tree, point), dtype=float)


def _draw(rng: np.random.Generator, symbols: Mapping[str, Formula], plain: bool) -> Point:
    """Sizes differ wherever they can. Most points lean towards the domains of log, sqrt and det."""
    axes = list(dict.fromkeys(size for u in symbols.values() for size in u.shape if size != ONE))
    lengths = dict(zip(axes, 3 + rng.permutation(len(axes)), strict=True))
    point, positive = {}, rng.choice([0, 0.5, 1, 1])
    for name, u in symbols.items():
        value = rng.normal(size=[lengths[size] for size in u.shape if size != ONE])
        if not plain:
            value = abs(value) + 0.1 if rng.random() < positive else value
            if u.is_matrix and u.shape[0] == u.shape[1]:
                value += rng.choice([0, 3]) * len(value) * np.eye(len(value))
            value = value * rng.choice([0.03, 0.2, 1, 1, 4])
        point[name] = (value + value.T) / 2 if u.op == "symmetric" else value
    return point


def points(tree: Node, symbols: Mapping[str, Formula]) -> Iterator[Point]:
    """Points at which the expression is finite and inverts no matrix that is nearly singular."""
    inverted = [node.args[0] for node in tree.nodes if node.op in ("inv", "solve", "det")]
    rng = np.random.default_rng(0)
    for attempt in range(TRIES):
        point = _draw(rng, symbols, plain=attempt < 4)
        conditions = (np.linalg.cond(value_at(matrix, point)) for matrix in inverted)
        with suppress(ValueError):
            if np.isfinite(value_at(tree, point)).all() and max(conditions, default=1) < MOST_KAPPA:
                yield point
