"""The `@checked` decorator, which lets a function's body be nothing but its mathematics."""

import functools
import inspect
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeVar

from olsbook import inputs

Result = TypeVar("Result")


def as_momentum(value: object, name: str = "momentum") -> float:
    """A momentum coefficient β with 0 ≤ β < 1."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be at least 0 and below 1, not {value!r}.")
    return float(value)


_SCALARS: dict[str, Callable[[Any, str], object]] = {
    "learning_rate": inputs.as_positive,
    "momentum": as_momentum,
    "steps": inputs.as_count,
}
MAX_PATH_ENTRIES = 100_000_000


def require_path_fits(steps: int, n: int) -> None:
    """Refuse a run whose recorded path would take more than 800 MB."""
    if (steps + 1) * n > MAX_PATH_ENTRIES:
        raise ValueError(
            f"steps={steps:,} would record {(steps + 1) * n:,} numbers; the limit is "
            f"{MAX_PATH_ENTRIES:,}. Take fewer steps at a time."
        )


def checked(function: Callable[..., Result]) -> Callable[..., Result]:
    """Check the arguments named X, y, theta, learning_rate, momentum and steps.

    The function receives finite float64 arrays whose shapes agree.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def with_checks(*args: Any, **kwargs: Any) -> Result:
        given = signature.bind(*args, **kwargs).arguments
        for name in _SCALARS.keys() & given.keys():
            given[name] = _SCALARS[name](given[name], name)
        if "y" in given:
            given["X"], given["y"] = inputs.as_problem(given["X"], given["y"])
        else:
            given["X"] = inputs.as_matrix(given["X"])
        if "theta" in given:
            given["theta"] = inputs.as_coefficients(given["theta"], given["X"])
        if "steps" in given:
            require_path_fits(given["steps"], given["X"].shape[1])
        return function(**given)

    return with_checks
