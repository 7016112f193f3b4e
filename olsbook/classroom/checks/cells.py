"""The two parts of a graded cell, and how they fail."""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable

HIDDEN_HINT = "Your answer passes the visible checks, but not the hidden ones."


class CheckFailed(AssertionError):
    """A wrong answer. The message is the hint."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the hint alone, and not the frames of this package."""
        return [f"CheckFailed: {self}"]


def require(condition: object, hint: str) -> None:
    """Fail with `hint` unless `condition` is true."""
    if not condition:
        raise CheckFailed(hint)


def visible(part: Callable[[], None]) -> None:
    """Decorator: run the checks in `part` at once, and say so if they pass.

    Their variables are local to `part`, so they cannot overwrite the student's.
    """
    _run(part)
    print("The visible checks pass.")


def hidden(part: Callable[[], None]) -> None:
    """Decorator: run the checks in `part` at once, and reveal neither their inputs nor a hint."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            _run(part)
    except CheckFailed as failure:
        raise CheckFailed(HIDDEN_HINT) from failure


def exercise(part: Callable[[], None]) -> None:
    """Decorator: check an exercise of the book. A hint is printed, so Run All carries on."""
    try:
        _run(part)
    except CheckFailed as failure:
        print(f"Not yet. {failure}")
    else:
        print("Correct.")


def _run(part: Callable[[], None]) -> None:
    # nbgrader gives 0 to a cell that writes to stderr, even if that is only a warning.
    with contextlib.redirect_stderr(sys.stdout), warnings.catch_warnings(action="ignore"):
        try:
            part()
        except NameError as error:
            raise CheckFailed(
                f"`{error.name}` is not defined. Keep the name that the question gives, "
                "and run the cell that defines it before this one."
            ) from error
