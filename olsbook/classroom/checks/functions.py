"""Call a student's function under guard, and judge what it returns."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsbook.classroom.checks.answers import compare
from olsbook.classroom.checks.cells import CheckFailed, require
from olsbook.classroom.checks.shortcuts import SHORTCUTS, Watch
from olsbook.classroom.checks.slips import error_slip


class Function:
    """A student's function, which may not take a shortcut, change its inputs or raise an error.

    `forbid` adds to the usual shortcuts and `allow` makes exceptions. Both hold patterns of the
    form "package.function", such as "numpy.qr" or "olsbook.*".
    """

    def __init__(
        self, function: Callable[..., Any], *, allow: Sequence[str] = (), forbid: Sequence[str] = ()
    ) -> None:
        require(
            callable(function),
            f"The answer should be a function, but its name now holds {function!r:.40}. "
            "Have you reused the name for a variable?",
        )
        self._function, self._name = function, getattr(function, "__name__", "function")
        self._allow, self._forbid = tuple(allow), (*SHORTCUTS, *forbid)

    def __call__(self, *arguments: object) -> Any:
        """The result for copies of `arguments`. A list of numbers arrives as an array of floats."""
        given = [_fresh(argument) for argument in arguments]
        watch = Watch(self._forbid, self._allow)
        try:
            result = watch.run(self._function, given)
        except Exception as error:
            code = getattr(self._function, "__code__", None)
            words = error_slip(error, code.co_filename if code else None)
            raise CheckFailed(f"`{self._name}` {words}") from error
        finally:  # A shortcut matters more than any error after it.
            if watch.used:
                shortcut = watch.used[0].replace(".", "'s ")
                raise CheckFailed(
                    f"Your answer calls {shortcut}. This question asks you to write that work "
                    "yourself, without the shortcut."
                )
        self._refuse_changes(arguments, given)
        return result

    def check(self, *arguments: object, gives: Any, **options: Any) -> None:
        """`compare` the result for `arguments` with `gives`, which is a tuple for several."""
        result = self(*arguments)
        arrays = [a for a in map(_fresh, arguments) if isinstance(a, np.ndarray) and a.ndim]
        rows = len(arrays[0]) if arrays else 1
        parts = [(f"The result of `{self._name}`", result, gives)]
        if isinstance(gives, tuple):
            is_vector = getattr(result, "ndim", 0) == 1 and not any(map(np.ndim, gives))
            hint = f"`{self._name}` should return {len(gives)} results, separated by commas."
            require(isinstance(result, tuple | list) or is_vector, hint)
            require(len(result) == len(gives), hint)
            names = (f"Result {i + 1} of `{self._name}`" for i in range(len(gives)))
            parts = list(zip(names, result, gives, strict=True))
        for name, answer, right in parts:
            compare(answer, right, name=name, rows=rows, **options)

    def _refuse_changes(self, arguments: Sequence[object], given: Sequence[object]) -> None:
        for i, (before, after) in enumerate(zip(map(_fresh, arguments), given, strict=True)):
            if isinstance(before, np.ndarray) and not _same(before, np.asarray(after)):
                names = list(inspect.signature(self._function).parameters)
                raise CheckFailed(
                    f"`{self._name}` changed its input `{names[min(i, len(names) - 1)]}` in place. "
                    "`a -= b` and `a[i] = b` alter the caller's array, and `c = a` makes no copy. "
                    "Write `a = a - b`, or start from `a.copy()`."
                )


def _fresh(argument: object) -> object:
    if isinstance(argument, list):
        array = np.array(argument)
        return array.astype(float) if array.dtype.kind == "i" else array
    return argument.copy() if isinstance(argument, np.ndarray) else argument


def _same(before: NDArray[Any], after: NDArray[Any]) -> bool:
    if before.dtype.kind != "f":
        return np.array_equal(before, after)
    # Adding a step to an entry and taking it off again leaves round-off, which is forgiven.
    return before.shape == after.shape and np.allclose(after, before, 1e-12, 1e-15, equal_nan=True)
