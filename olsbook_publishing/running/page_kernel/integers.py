"""Give a cell's arrays the 64-bit integers that they have in a notebook.

Pyodide is a 32-bit platform, where NumPy makes `int32` of whole numbers and has no setting to
change that. For three house prices in `y`, `y @ y` would wrap round in silence.
"""

import ast
from typing import Any

import numpy as np

# Given plain lists, these would wrap round before there was an array to widen.
_NAMES = "cross cumprod cumsum dot einsum inner kron outer polyval prod sum tensordot vander vdot"
_ARITHMETIC = {id(getattr(np, name)) for name in _NAMES.split()} | {id(np.linalg.matrix_power)}


def _is_narrow(value: Any) -> bool:
    return isinstance(value, (np.ndarray, np.generic)) and value.dtype == np.int32


def _widen(value: Any) -> Any:
    return value.astype(np.int64) if _is_narrow(value) else value


def _widen_arguments(function: Any) -> Any:
    if not (isinstance(function, np.ufunc) or id(function) in _ARITHMETIC):
        return function

    def call(*arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        if not _is_narrow(result) or "out" in options:
            return result
        wide = (a if isinstance(a, str) else _widen(np.asarray(a)[()]) for a in arguments)
        return function(*wide, **options)

    return call


HELPERS = {"__widen__": _widen, "__widen_arguments__": _widen_arguments}


def _through(helper: str, node: ast.expr) -> ast.Call:
    name = ast.copy_location(ast.Name(helper, ast.Load()), node)
    return ast.copy_location(ast.Call(name, [node], []), node)


class _Widening(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = _through("__widen_arguments__", node.func)
        return _through("__widen__", node)


def parse_widened(source: str, file: str) -> list[ast.stmt]:
    """A cell's statements, with the result of each call widened, unless it names `int32`."""
    tree = ast.parse(source, file)
    return (tree if "int32" in source else _Widening().visit(tree)).body


def print_as_in_a_notebook() -> None:
    """Leave `dtype=int64` out of an array's repr."""
    np._core.arrayprint._typelessdata.append(np.int64)  # type: ignore[attr-defined]
