"""The `@checked` decorator, which lets a function's body be nothing but its mathematics."""

import functools
import inspect
from collections.abc import Callable
from itertools import combinations
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from olsbook.inputs.shapes import as_coefficients, as_matrix, as_vector, require_paired

Result = TypeVar("Result")
Rule = Callable[[Any, str], Any]

MAX_PATH_ENTRIES = 100_000_000


def as_positive(value: object, name: str) -> float:
    """A finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number above zero, not {value!r}.")
    return float(value)


def as_count(value: object, name: str, least: int = 0) -> int:
    """A whole number, `least` or more."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def as_momentum(value: object, name: str) -> float:
    """A momentum coefficient β with 0 ≤ β < 1."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be at least 0 and below 1, not {value!r}.")
    return float(value)


def as_flag(value: object, name: str) -> bool:
    """True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def require_path_fits(steps: int, n: int) -> None:
    """Refuse a run whose recorded path would take more than 800 MB."""
    if (steps + 1) * n > MAX_PATH_ENTRIES:
        raise ValueError(
            f"steps={steps:,} would record {(steps + 1) * n:,} numbers; the limit is "
            f"{MAX_PATH_ENTRIES:,}. Take fewer steps at a time."
        )


RULES: dict[str, Rule] = {
    "X": as_matrix,
    "y": as_vector,
    "weights": as_vector,
    "theta": as_vector,
    "start": as_vector,
    "learning_rate": as_positive,
    "tolerance": as_positive,
    "momentum": as_momentum,
    "steps": as_count,
    "intercept": as_flag,
}
PAIRED = [("X", "x", "y", "weights"), ("R", "b"), ("theta", "previous", "g")]


def _require_agreement(given: dict[str, Any], clean: dict[str, Any]) -> None:
    """The checks that take two arguments. Row labels are on what was given."""
    for group in PAIRED:
        arrays = [name for name in group if np.ndim(clean.get(name, 0))]
        for first, second in combinations(arrays, 2):
            require_paired(given[first], given[second], (first, second))
    if "X" in clean:
        if not clean["X"].size:
            raise ValueError(f"X has shape {clean['X'].shape}; it must have at least one column.")
        for name in clean.keys() & {"theta", "start"}:
            as_coefficients(clean[name], clean["X"], name)
    if "steps" in given and (like_theta := clean.get("X", clean.get("start"))) is not None:
        require_path_fits(int(given["steps"]), like_theta.shape[-1])


def checked(**rules: Rule) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Pass each argument through the rule for its name, from `rules` or else from `RULES`.

    A rule takes the value and its name, and returns what the function receives. Defaults, and
    arguments with no rule, go through as they are.
    """
    rules = RULES | rules

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def with_checks(*args: Any, **kwargs: Any) -> Result:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            given = call.arguments
            clean = {
                name: rules[name](value, name)
                for name, value in given.items()
                if name in rules and value is not signature.parameters[name].default
            }
            _require_agreement(given, clean)
            given.update(clean)
            return function(*call.args, **call.kwargs)

        return with_checks

    return decorate
