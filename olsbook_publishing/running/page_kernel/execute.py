"""Run the source of one cell, and say what became of each name that it was to set."""

import ast
import builtins
import linecache
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any, NoReturn

from .integers import HELPERS, parse_widened
from .names import set_by
from .outputs import CELL_FILE, Outputs, describe
from .plan import Cell


@dataclass(frozen=True)
class Missing:
    """Why a name has no value: a library that the page lacks, or else a cell that failed."""

    library: str | None = None
    cell: str | None = None


@dataclass
class Outcome:
    """How a cell ended."""

    error: str | None = None
    cause: Missing | None = None
    """The reason, if the error is not the cell's own."""
    missing: dict[str, Missing] = field(default_factory=dict)


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("input() does not work in the page. Write the value in the cell.")


_BUILTINS = vars(builtins) | HELPERS | {"input": _no_input}


def _cause(error: BaseException, missing: dict[str, Missing]) -> Missing | None:
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        return None if package in sys.modules else Missing(library=package)
    return missing.get(error.name or "") if isinstance(error, NameError) else None


def execute(
    cell: Cell, namespace: dict[str, Any], missing: dict[str, Missing], outputs: Outputs
) -> Outcome:
    """Run a cell as a notebook does. `missing` explains the names that earlier cells left unset.

    The import of an absent library fails only where its name is used, because a notebook's first
    cell often imports matplotlib beside NumPy.
    """
    file, outcome = f"{CELL_FILE}{cell.id}>", Outcome()
    linecache.cache[file] = (len(cell.source), None, cell.source.splitlines(keepends=True), file)
    _BUILTINS["display"] = outputs.display
    namespace.update(__name__="__main__", __builtins__=_BUILTINS)
    waiting: list[ast.stmt] = []

    def step(statement: ast.stmt) -> None:
        if isinstance(statement, ast.Expr) and len(waiting) == 1:
            value = eval(compile(ast.Expression(statement.value), file, "eval"), namespace)
            if value is not None and not cell.source.rstrip().endswith(";"):
                outputs.display(value)
            return
        try:
            exec(compile(ast.Module([statement], []), file, "exec"), namespace)
        except ModuleNotFoundError as error:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                raise
            if not (cause := _cause(error, {})):
                raise
            outcome.missing |= dict.fromkeys(set_by([statement]), cause)

    with redirect_stdout(outputs), redirect_stderr(outputs), warnings.catch_warnings():
        warnings.showwarning = lambda text, kind, *_: print(f"{kind.__name__}: {text}")
        try:
            waiting += parse_widened(cell.source, file)
            while waiting:
                step(waiting[0])
                del waiting[0]
        except BaseException as error:  # `exit()` too must leave Python running
            outcome.error = describe(error, file)
            outcome.cause = _cause(error, missing | outcome.missing)
            unset = set_by(waiting) if waiting else cell.names.binds
            outcome.missing |= dict.fromkeys(unset, outcome.cause or Missing(cell=cell.id))
    return outcome
