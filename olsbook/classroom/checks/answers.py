"""Judge a number or an array. No hint from here states the right value."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsbook.classroom.checks.cells import CheckFailed, require
from olsbook.classroom.checks.slips import Shape, Test, shape_slip, value_slip
from olsbook.inputs import Array

YOURS = "Your answer"


def numbers(answer: object, shape: Shape, *, name: str = YOURS) -> Array:
    """`answer` as a new array of finite floats, which must have the given shape."""
    array = _as_floats(answer, name)
    if array.shape != shape:
        shapes = array.shape, shape
        got, right = (f"an array of shape {s}" if s else "a single number" for s in shapes)
        raise CheckFailed(f"{name} should be {right}, but is {got}. {shape_slip(*shapes)}")
    hint = f"{name} holds NaN or infinity. Look for a division by zero or an overflow."
    require(np.isfinite(array).all(), hint)
    return array


def compare(
    answer: object,
    expected: ArrayLike,
    *,
    slips: Mapping[str, ArrayLike] | None = None,
    advice: str = "Work through a small case on paper.",
    rtol: float = 1e-6,
    name: str = YOURS,
    rows: int = 1,
) -> None:
    """Fail, naming the likely slip, unless each entry of `answer` is within `rtol` of `expected`.

    `slips` maps a hint to the value that the mistake produces; these come before the general slips.
    `advice` is for a wrong value that no slip explains. `rows`, the number of observations, lets a
    mean be told from a sum.
    """
    right, array = np.asarray(expected, dtype=float), _as_floats(answer, name)
    if _close(array, right, rtol):
        return
    for hint, value in (slips or {}).items():
        require(not _close(array, np.asarray(value, dtype=float), rtol), f"{name} is wrong. {hint}")
    numbers(array, right.shape, name=name)
    slip = value_slip(array, lambda repaired: _close(repaired, right, rtol), rows)
    raise CheckFailed(f"{name} {slip or _near_miss(array, right, rtol, advice)}")


def satisfies(answer: object, shape: Shape, test: Test, hint: str, *, name: str = YOURS) -> None:
    """Fail unless `test(answer)` is true: a check that need not know the right value.

    If undoing a general slip would pass the test, the failure names that slip after `hint`.
    """
    array = numbers(answer, shape, name=name)
    if not test(array):
        slip = value_slip(array, test)
        raise CheckFailed(f"{hint} It looks as if {name.lower()} {slip}" if slip else hint)


def derivative(
    answer: object, expression: str, variable: str, *, name: str = YOURS, **kinds: Any
) -> None:
    """Fail unless the text `answer` is the derivative. The other arguments are `derive`'s."""
    from olsbook.symbolic import derive  # which takes its hints from this package

    if str(answer) in ("Ellipsis", "..."):
        raise CheckFailed(f"{name} is still `...`. Type a formula in quotes.")
    marked = derive(expression, variable, **kinds).check(answer)  # type: ignore[arg-type]
    require(marked.ok, marked.hint if name == YOURS else f"{name}: {marked.hint}")


def is_lowest(f: Callable[[Array], float], point: Array, nudges: ArrayLike) -> bool:
    """Whether `f` rises when any one entry of `point` moves up or down by its nudge."""
    moves = np.diag(np.broadcast_to(nudges, point.shape))
    return all(f(point) < min(f(point + move), f(point - move)) for move in moves)


def _as_floats(answer: object, name: str) -> Array:
    require(answer is not ..., f"{name} is still `...`. Put your own result in its place.")
    if answer is None:
        raise CheckFailed(f"{name} is None. Is a `return` missing, or a `print` in its place?")
    with suppress(TypeError, ValueError):
        if (array := np.real_if_close(np.asarray(answer))).dtype.kind in "biufO":
            return array.astype(float)
    raise CheckFailed(f"{name} should be a real number or an array of them: {answer!r:.80}")


def _matches(array: Array, right: Array, rtol: float) -> NDArray[np.bool_]:
    # An entry that should be zero holds round-off from the larger ones.
    floor = 1e-3 * rtol * (np.abs(right).max(initial=0) or 1)
    return np.isclose(array, right, rtol=rtol, atol=floor)


def _close(array: Array, right: Array, rtol: float) -> bool:
    return array.shape == right.shape and bool(_matches(array, right, rtol).all())


def _near_miss(array: Array, right: Array, rtol: float, advice: str) -> str:
    """Words for an answer of the right shape that no single repair mends."""
    if array.any() and np.array_equal(array, np.trunc(right)):
        return "has lost its fractions. An array of integers stays one when you assign to it."
    if np.allclose(array, right, rtol=1e-3, atol=0):
        return "is close, but not close enough. Do not round, or approximate what can be exact."
    wrong = np.flatnonzero(~np.atleast_2d(_matches(array, right, rtol)).all(axis=0))
    if len(wrong) == 1 and array.ndim and array.shape[-1] > 1:
        j, part = wrong[0], "entry" if array.ndim == 1 else "column"
        slip = value_slip(array[..., j], lambda mended: _close(mended, right[..., j], rtol))
        return f"is right except for {part} {j}" + (f", which {slip}" if slip else f". {advice}")
    verdict = "has the right shape but not the right value" if array.ndim else "is not right"
    return f"{verdict}. {advice}"
