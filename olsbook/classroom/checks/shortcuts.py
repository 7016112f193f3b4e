"""Notice a call to a library function that does a question's work, under whatever name."""

import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from types import FrameType, FunctionType

# A function is known as "package.function", whichever submodule defines it.
SHORTCUTS = (
    "olsbook.*", "sklearn.*", "statsmodels.*", "statistics.linear_regression",
    "numpy.lstsq", "numpy.pinv", "numpy.polyfit",
    "scipy.curve_fit", "scipy.least_squares", "scipy.leastsq", "scipy.linregress", "scipy.minimize",
    "scipy.lsmr", "scipy.lsqr", "scipy.lstsq", "scipy.pinv*",
    "scipy.approx_derivative", "scipy.approx_fprime", "scipy.derivative", "scipy.jacobian",
)  # fmt: skip


class Watch:
    """Runs a function, and gathers in `used` the forbidden functions and packages that it reaches.

    Python's profiling hook sees the function that really runs, so an alias changes nothing.
    What an allowed function or an import does inside is not held against the student.
    """

    def __init__(self, forbid: tuple[str, ...], allow: tuple[str, ...]) -> None:
        self.forbid, self.allow = forbid, allow
        self.used: list[str] = []

    def run(self, function: Callable[..., object], arguments: list[object]) -> object:
        """The result of `function(*arguments)`."""
        previous = sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            return function(*arguments)
        finally:
            sys.setprofile(previous)

    def _on_event(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call" or frame.f_code.co_name.startswith(("_", "<")):
            return
        if (pattern := _match(_name(frame), self.forbid)) and not self._excused(frame):
            self.used.append(pattern.rstrip(".*"))

    def _excused(self, frame: FrameType | None) -> bool:
        while frame is not None and frame.f_code is not Watch.run.__code__:
            if frame.f_code.co_name == "_find_and_load" or _match(_name(frame), self.allow):
                return True  # an import, or an allowed function
            frame = frame.f_back
        return False


def _name(frame: FrameType) -> str:
    """The "package.function" that a frame runs. A decorator's wrapper counts as what it wraps."""
    module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
    for variable in frame.f_code.co_freevars:
        inner = frame.f_locals.get(variable)
        if isinstance(inner, FunctionType) and _is_decorated(inner):
            module, function = inner.__module__, inner.__name__
    return f"{str(module).partition('.')[0]}.{function}"


def _is_decorated(function: FunctionType) -> bool:
    return getattr(function.__globals__.get(function.__name__), "__wrapped__", None) is function


@cache
def _match(name: str, patterns: tuple[str, ...]) -> str | None:
    return next((pattern for pattern in patterns if fnmatchcase(name, pattern)), None)
