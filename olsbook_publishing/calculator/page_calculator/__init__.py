"""What the calculator page asks of Python, with plain data in and out."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

import olsbook as ob
from olsbook.symbolic.language import parse

from .problems import draw_problem

Json = dict[str, Any]
USUALLY_NUMBERS = {"alpha", "delta", "eps", "eta", "gamma", "lam", "m", "n", "sigma", "tau"}
_derive = lru_cache(maxsize=8)(ob.derive)


def _derivative(problem: Json) -> ob.Derivative:
    kinds = {kind: tuple(problem[kind]) for kind in ("scalars", "symmetric")}
    return _derive(problem["expression"], problem["variable"], **kinds)


def _reading(problem: Json) -> Json:
    seen = {part: problem[part] for part in ("variable", "scalars")}
    try:
        d = _derivative(problem)
    except ValueError as error:
        return seen | {"error": str(error)}
    steps = [asdict(step) for step in d.steps]
    return seen | {"shapes": d.shapes, "code": d.code, "latex": d.latex, "steps": steps}


def work(problem: Json, guess: bool = False) -> Json:
    """The derivative and its steps, or the reason why there is none, and the names that it saw.

    With `guess`, a name such as `lam` is a number if it can be one, unless the problem lists it
    among the names whose kind the reader has `chosen`.
    """
    try:
        names = sorted(parse(problem["expression"]).names, key=str.lower)
    except ValueError as error:
        return {"error": str(error)}
    if not names:
        return {"error": "There is no name to differentiate by. Try x @ A @ x."}
    if problem["variable"] not in names:
        likely = [name for name in ("theta", "w", "beta", "x", "W", "X") if name in names]
        problem = problem | {"variable": (likely or names)[0]}
    if guess:
        numbers = USUALLY_NUMBERS.intersection(names) - set(problem["chosen"])
        guessed = _reading(problem | {"scalars": sorted(numbers.union(problem["scalars"]))})
        if "error" not in guessed:
            return {"names": names} | guessed
    return {"names": names} | _reading(problem)


def practise(level: int, seed: int) -> Json:
    """A new problem, and its working."""
    problem = draw_problem(level, seed)
    return problem | work(problem) | {"question": _derivative(problem).expression}


def mark(problem: Json, answer: str) -> Json:
    """Whether the answer is right, and a hint if not."""
    return asdict(_derivative(problem).check(answer))
