"""The `@checked` decorator, which lets a function's body be nothing but its mathematics."""

import functools
import inspect
from collections.abc import Callable
from itertools import combinations
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from olsbook.inputs.shapes import Vector, as_matrix, as_triangle, as_vector, require_paired

Result = TypeVar("Result")
Rule = Callable[[Any, str], Any]

MAX_PATH_ENTRIES = 100_000_000  # 800 MB


def must_be(words: str, test: Callable[[Any], object], kind: Any = lambda value: value) -> Rule:
    """The rule that a value passes `test`, which `words` describe. It then becomes a `kind`."""

    def rule(value: object, name: str) -> Any:
        if not test(value):
            raise ValueError(f"{name} must be {words}, not {value!r:.60}.")
        return kind(value)

    return rule


def number(words: str, test: Callable[[float], bool]) -> Rule:
    return must_be(words, lambda value: isinstance(value, Real) and test(float(value)), float)


def count(least: int, most: float = np.inf) -> Rule:
    def fits(n: Any) -> bool:
        return isinstance(n, int | np.integer) and type(n) is not bool and least <= int(n) <= most

    limits = f"{least} or more" if most == np.inf else f"from {least} to {most:,}"
    return must_be(f"a whole number, {limits}", fits, int)


def _as_weights(value: Vector, name: str) -> Vector:
    w = as_vector(value, name)
    if w.min() < 0:
        raise ValueError(f"{name} at row {w.argmin()} is {w.min():g}; no weight may be negative.")
    if not w.any():
        raise ValueError("Every weight is zero, so there is nothing to fit.")
    return w


_POSITIVE = number("a finite number above zero", lambda v: 0 < v < np.inf)
RULES: dict[str, Rule] = {
    "X": as_matrix,
    "R": as_triangle,
    "weights": _as_weights,
    **dict.fromkeys(["y", "b", "theta", "start"], as_vector),
    **dict.fromkeys(["learning_rate", "tolerance", "h"], _POSITIVE),
    **dict.fromkeys(["f", "grad", "jacobian"], must_be("a function of θ", callable)),
    **dict.fromkeys(["batch_size", "m"], count(1)),
    "steps": count(0),
    "momentum": number("at least 0 and below 1", lambda v: 0 <= v < 1),
    "penalty": number("a finite number, zero or more", lambda v: 0 <= v < np.inf),
    "level": number("between 0 and 1, such as 0.95", lambda v: 0 < v < 1),
    "intercept": must_be("True or False", lambda v: isinstance(v, bool | np.bool_), bool),
}
PAIRED = [("X", "x", "y", "weights"), ("R", "b"), ("theta", "previous", "g")]


def _require_agreement(given: dict[str, Any], clean: dict[str, Any]) -> None:
    """The checks that take two arguments. Row labels are on what was given."""
    for group in PAIRED:
        for first, second in combinations([n for n in group if np.ndim(clean.get(n, 0))], 2):
            require_paired(given[first], given[second], (first, second))
    if (X := clean.get("X")) is not None and not X.size:
        raise ValueError(f"X has shape {X.shape}; it must have at least one column.")
    for name in clean.keys() & {"theta", "start"}:
        if X is not None and (k := len(clean[name])) != (n := X.shape[1]):
            lacks_ones = k == n + 1 and bool(np.ptp(X, axis=0).all())
            hint = ", or put a column of ones in X with design_matrix(x)" * lacks_ones
            raise ValueError(
                f"{name} has shape ({k},) and X has shape {X.shape}. Give {n} "
                f"coefficient{'s' * (n > 1)}, one for each column{hint}."
            )
    width = np.shape(clean.get("X", clean.get("start", [0])))[-1]
    if (entries := (int(given.get("steps", 0)) + 1) * width) > MAX_PATH_ENTRIES:
        raise ValueError(
            f"steps={given['steps']:,} would record {entries:,} numbers; the limit is "
            f"{MAX_PATH_ENTRIES:,}. Take fewer steps at a time."
        )


def checked(**rules: Rule) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Pass each argument through the rule for its name, from `rules` or else from `RULES`.

    A rule takes the value and its name, and returns what the function receives. Defaults, and
    arguments with no rule, go through as they are.
    """
    rules = RULES | rules

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        signature = inspect.signature(function)
        ruled = {name: p.default for name, p in signature.parameters.items() if name in rules}

        @functools.wraps(function)
        def with_checks(*args: Any, **kwargs: Any) -> Result:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            given = call.arguments
            clean = {n: rules[n](given[n], n) for n in ruled if given[n] is not ruled[n]}
            _require_agreement(given, clean)
            given.update(clean)
            return function(*call.args, **call.kwargs)

        return with_checks

    return decorate
