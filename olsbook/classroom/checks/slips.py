"""The slips that are common in matrix code, and how each one shows itself."""

import re
import traceback
from collections.abc import Callable

import numpy as np

from olsbook.inputs import Array

Shape = tuple[int, ...]
Test = Callable[[Array], object]
Repair = Callable[[Array], Array]

# If a repair turns a wrong answer into the right one, the words beside it name the slip.
REPAIRS: list[tuple[Repair, str]] = [
    (np.negative, "has the wrong sign. Check the order of each subtraction, and every minus."),
    (lambda a: a / 2, "is too large by a factor of 2. Look for a lost ½ or an extra 2."),
    (lambda a: a * 2, "is too small by a factor of 2. Look for a lost 2 or an extra ½."),
    (lambda a: a / -2, "has the wrong sign, and is too large by a factor of 2."),
    (np.transpose, "is the transpose of the right matrix. Check what its rows stand for."),
    (lambda a: np.flip(a, -1) if a.ndim else a, "has the right numbers in reverse order."),
    (np.sqrt, "is the square of the right value. Is a square root missing?"),
    (np.square, "is the square root of the right value. Is a square missing?"),
    (np.reciprocal, "is the reciprocal of the right value. Is a fraction upside down?"),
]

STAR_FOR_AT = "`*` multiplies entry by entry; the matrix product is `@`."
INTERCEPT = "Have you forgotten the intercept, which has a column of ones and a coefficient?"

# Words in one of Python's error messages, and the slip that usually lies behind them.
CAUSES = {
    "be broadcast": "The shapes do not fit. Print each one, and look for a misplaced transpose.",
    "Singular matrix": "That matrix has no inverse. Is the transpose on the wrong factor?",
    "must be square": "That call needs a square matrix. Is a product with the transpose missing?",
    "bitwise_xor": "In Python a power is `**`, not `^`.",
    "'function'": "A function is used as if it were an array. Call it first.",
    "inhomogeneous": "The pieces differ in shape. A constant column needs an entry for each row.",
    "same number of dimensions": "`np.column_stack` can join a vector to a matrix.",
    "truth value of an array": "`not`, `and` and `if` take one value. For arrays use `~` and `&`.",
}


def value_slip(answer: Array, is_right: Test, rows: int = 1) -> str | None:
    """Words for the slip whose repair makes `answer` right. The data have `rows` observations."""
    repairs = list(REPAIRS)
    if rows > 1:
        repairs += [
            (lambda a: a * rows, f"is {rows} times too small: a mean in place of a sum?"),
            (lambda a: a / rows, f"is {rows} times too large: a sum in place of a mean?"),
        ]
    with np.errstate(all="ignore"):
        for repair, words in repairs:
            mended = repair(answer)
            if mended.shape == answer.shape and np.isfinite(mended).all() and is_right(mended):
                return words
    return None


def shape_slip(got: Shape, wanted: Shape) -> str:
    """The likely reason for an answer of shape `got` in place of `wanted`."""
    if tuple(length for length in got if length != 1) == wanted:
        return (
            "Drop the axis of length 1. A column of shape (m, 1) is not a vector of shape (m,): "
            "subtract one from the other and they broadcast to (m, m)."
        )
    if got == wanted[::-1]:
        return "Its rows and columns are swapped: a transpose is missing, or one too many."
    if len(got) > len(wanted) == 0:
        return f"A sum is missing, or there is a `*` for an `@`. {STAR_FOR_AT}"
    if len(got) > len(wanted):
        return (
            f"Two slips add an axis. {STAR_FOR_AT} And a column of shape (m, 1) broadcasts "
            "against a vector of shape (m,) to make an (m, m) matrix."
        )
    if len(got) < len(wanted):
        return "An axis has gone. Look for a sum or a mean over too much, or an `@` for a `*`."
    if wanted == (got[0], 1):
        return f"One column has been broadcast into several. {STAR_FOR_AT}"
    if got == (*wanted[:-1], wanted[-1] - 1):
        return INTERCEPT
    if got == (*wanted[:-1], wanted[-1] + 1):
        return "That is one too many. Is the intercept counted twice, or where it is not wanted?"
    return "Write the shape of each factor on paper, and look for a misplaced transpose."


def error_slip(error: Exception, filename: str | None) -> str:
    """Words for an exception from a student's function, which is defined in `filename`."""
    if isinstance(error, NotImplementedError):
        return "is not written yet. Replace the line that raises NotImplementedError."
    frames = traceback.extract_tb(error.__traceback__)
    line = next((f.line for f in reversed(frames) if f.filename == filename), None) or ""
    report = f"raised {type(error).__name__}" + (f" at `{line}`" if line else "")
    cause = _cause(str(error), line)
    return f"{report}. {cause} (Python said: {error})" if cause else f"{report}: {error}"


def _cause(message: str, line: str) -> str | None:
    # NumPy's wording for mismatched sizes in `@` or `solve`, and in `dot`.
    sizes = re.search(r"(\d+)(?: is different from| \(dim \d\) !=) (\d+)", message)
    if sizes and abs(int(sizes[1]) - int(sizes[2])) == 1:
        return f"Two sizes in a product differ by one. {INTERCEPT} If not, check each transpose."
    if sizes:
        return "The shapes in a product do not fit. Is a transpose missing, or the order wrong?"
    if "could not be broadcast" in message and re.search(r"(?<!\*)\*(?!\*)", line):
        return f"The shapes do not fit. Is there a `*` for an `@`? {STAR_FOR_AT}"
    return next((cause for words, cause in CAUSES.items() if words in message), None)
