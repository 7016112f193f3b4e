"""The language of expressions: parse text with `ast`, and compute its value with NumPy."""

import ast
import copy
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

MOST_CHARACTERS, MOST_DEPTH = 2000, 50
PREFIX = re.compile(r"^(np|numpy)\.(linalg\.)?")
OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.Gt: lambda a, b: 1.0 * (a > b),
    ast.Lt: lambda a, b: 1.0 * (a < b),
    ast.GtE: lambda a, b: 1.0 * (a >= b),
    ast.LtE: lambda a, b: 1.0 * (a <= b),
}


def _logsumexp(u: Any, axis: Any = None, keepdims: Any = False) -> Any:
    top = np.max(u, axis=axis, keepdims=True)
    value = top + np.log(np.sum(np.exp(u - top), axis=axis, keepdims=True))
    return value if keepdims else np.squeeze(value, axis)


_FROM_NUMPY = (
    "trace outer diag sum mean exp log sqrt sin cos tanh abs sign dot transpose square log1p "
    "logaddexp maximum minimum where heaviside eye ones zeros ones_like zeros_like"
)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np.linalg, name) for name in ("norm", "det", "inv", "solve")},
    **{name: getattr(np, name) for name in _FROM_NUMPY.split()},
    "sigmoid": lambda u: np.exp(-np.logaddexp(0, -u)),
    "relu": lambda u: np.maximum(u, 0),
    "softmax": lambda u, axis=None: np.exp(u - _logsumexp(u, axis, keepdims=True)),
    "logsumexp": _logsumexp,
    "len": len,
}
MISTYPED = {
    r"\^": "Type a power as **, as in x**2, a transpose as X.T, and an inverse as inv(X).",
    r"[\w)]\s*['’′ᵀ](?!\w*')": "Type a transpose as X.T.",
    r"\blambda\b": "Python keeps the word lambda for itself. Type lam.",
    r"\|": "Type a length as norm(x), and an absolute value as abs(x).",
    r"(?<![\w.])\d[\d.]*(?!e[-+]?\d)\s*([^\W\d]|\()|\)\s*[\w(]|\w\s+\w": (
        "An operator is missing. Type 2 * x for a multiple, and A @ x for a matrix product."
    ),
}


def refuse(node: ast.AST, why: str) -> NoReturn:
    """Raise an error that points to a part of the expression."""
    where = f" at character {node.col_offset + 1}" if hasattr(node, "col_offset") else ""
    raise ValueError(f"In `{ast.unparse(node)}`{where}: {why}")


def called(node: ast.Call) -> tuple[str, list[ast.expr]]:
    """The function's name and its arguments. x.sum() is sum(x)."""
    name = PREFIX.sub("", ast.unparse(node.func))
    if isinstance(node.func, ast.Attribute) and "." in name:
        return node.func.attr, [node.func.value, *node.args]
    return name, node.args


def names_in(tree: ast.expr) -> set[str]:
    """The names that need values."""
    functions = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in names if id(node) not in functions} - {"np", "numpy"}


def spelt_out(tree: ast.expr, codes: Mapping[Any, str]) -> ast.expr:
    """The tree with other code in place of some of its nodes."""
    return copy.deepcopy(tree, {id(node): parse(code) for node, code in codes.items()})


def is_size(node: ast.AST) -> bool:
    """Whether this is len(u) or u.shape[k]."""
    if isinstance(node, ast.Call):
        return called(node)[0] == "len"
    return isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "shape"


def _check(node: ast.AST, depth: int) -> None:
    """Refuse whatever is not mathematics."""
    if depth > MOST_DEPTH:
        raise ValueError(f"The expression is nested more than {MOST_DEPTH} deep.")
    inside: list[ast.expr] = []
    match node:
        case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]) if type(op) in OPERATORS:
            inside = [a, b]
        case ast.UnaryOp(ast.USub() | ast.UAdd(), a) | ast.Attribute(a, "T"):
            inside = [a]
        case ast.Subscript(ast.Attribute(a, "shape"), ast.Constant(0 | 1)):
            inside = [a]
        case ast.Subscript(a, index) if ast.unparse(index) in ("(:, None)", "(None, :)"):
            inside = [a]
        case ast.Call(keywords=keywords):
            name, inside = called(node)
            if name not in FUNCTIONS:
                refuse(node, f"{name} is not a function here. They are {', '.join(FUNCTIONS)}.")
            if name in ("eye", "ones", "zeros"):
                inside = [size for a in inside for size in getattr(a, "elts", [a])]
                if not inside or not all(is_size(a) or isinstance(a, ast.Name) for a in inside):
                    refuse(node, f"give a size from the data, as in {name}(len(x)).")
            for keyword in keywords:
                if keyword.arg not in ("axis", "keepdims", "ord") or not re.fullmatch(
                    r"-?\d|True|False|'fro'", ast.unparse(keyword.value)
                ):
                    refuse(node, "the only options are axis, keepdims and ord, with plain values.")
        case ast.Constant(int() | float() as value) if abs(value) < 1e300:
            pass
        case _ if not isinstance(node, ast.Name) and ast.unparse(node) not in ("np.pi", "'fro'"):
            refuse(node, "this is not in the language. Use names, numbers, + - * / ** @ and .T.")
    for child in inside:
        _check(child, depth + 1)


def parse(text: object) -> ast.expr:
    """The tree of an expression, in which everything is known to be mathematics."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f'Give an expression as text, such as "x @ A @ x", not {text!r:.40}.')
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"The expression is longer than {MOST_CHARACTERS} characters.")
    text = re.sub(r"\s", " ", text.strip()).replace("−", "-")
    try:
        tree = ast.parse(text, mode="eval").body
        _check(tree, 0)
    except (RecursionError, MemoryError):
        raise ValueError(f"The expression is nested more than {MOST_DEPTH} deep.") from None
    except (SyntaxError, ValueError) as error:
        for pattern, advice in MISTYPED.items():
            if match := re.search(pattern, text):
                raise ValueError(
                    f"At `{match[0]}`, character {match.start() + 1}: {advice}"
                ) from None
        raise ValueError(getattr(error, "msg", error)) from None
    return tree


class ShapeError(ValueError):
    """NumPy refused these operands."""

    def __init__(self, node: ast.AST, operands: list[Any]) -> None:
        self.node, self.shapes = node, [np.shape(operand) for operand in operands]
        super().__init__(f"In `{ast.unparse(node)}`, NumPy cannot work with shapes {self.shapes}.")


def evaluate(node: ast.AST, values: Mapping[str, Any]) -> Any:
    """What NumPy computes for a parsed expression."""
    function: Callable[..., Any]
    options: dict[Any, Any] = {}
    match node:
        case ast.Name(name):
            return values[name]
        case ast.Constant(value):
            return np.float64(value) if isinstance(value, int | float) else value
        case ast.Attribute(a, attribute):
            return np.pi if attribute == "pi" else np.transpose(evaluate(a, values))
        case ast.UnaryOp(op, a):
            return evaluate(a, values) * (-1 if isinstance(op, ast.USub) else 1)
        case ast.Tuple(sizes):
            return tuple(evaluate(size, values) for size in sizes)
        case ast.Subscript(ast.Attribute(a, "shape"), ast.Constant(int(axis))):
            function, inside = lambda u: np.shape(u)[axis], [a]
        case ast.Subscript(a, index):
            function, inside = lambda u: np.expand_dims(u, int("(:" in ast.unparse(index))), [a]
        case ast.BinOp(a, ast.MatMult(), ast.Call(ast.Name("diag"), [b])):
            function, inside = _times_diag, [a, b]
        case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
            function, inside = OPERATORS[type(op)], [a, b]
        case ast.Call(keywords=keywords):
            name, inside = called(node)
            function, options = (
                FUNCTIONS[name],
                {k.arg: ast.literal_eval(k.value) for k in keywords},
            )
    operands = [evaluate(child, values) for child in inside]
    try:
        return function(*operands, **options)
    except (ValueError, TypeError, IndexError) as error:
        if "Singular" in str(error):
            refuse(node, "the matrix is singular.")
        raise ShapeError(node, operands) from error


def _times_diag(a: Any, b: Any) -> Any:
    """a @ diag(b), with no matrix as large as the number of observations squared."""
    return a * b if np.shape(a)[-1:] == np.shape(b) != () else a @ np.diag(b)
