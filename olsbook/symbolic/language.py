"""The language of expressions: parse text with `ast`, and compute its value with NumPy."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

MOST_CHARACTERS, MOST_DEPTH = 2000, 50
PREFIX = re.compile(r"^(np|numpy)\.(linalg\.)?")
OPTION = re.compile(r"(axis|keepdims|ord)=(-?\d|True|False|'fro')")


def _logsumexp(u: Any, axis: Any = None, keepdims: Any = False) -> Any:
    top = np.max(u, axis=axis, keepdims=True)
    value = top + np.log(np.sum(np.exp(u - top), axis=axis, keepdims=True))
    return value if keepdims else np.squeeze(value, axis)


_FROM_NUMPY = (
    "trace outer diag sum mean exp log sqrt sin cos tanh abs sign dot transpose square log1p "
    "logaddexp maximum minimum where heaviside eye ones_like zeros_like"
)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np.linalg, name) for name in ("norm", "det", "inv", "solve")},
    **{name: getattr(np, name) for name in _FROM_NUMPY.split()},
    "sigmoid": lambda u: np.exp(-np.logaddexp(0, -u)),
    "relu": lambda u: np.maximum(u, 0),
    "softmax": lambda u, axis=None: np.exp(u - _logsumexp(u, axis, keepdims=True)),
    "logsumexp": _logsumexp,
    "ones": lambda *sizes: np.ones(sizes),
    "zeros": lambda *sizes: np.zeros(sizes),
    "len": lambda u, k=0: np.shape(u)[k],
}
ARITY = dict.fromkeys(["solve", "outer", "dot", "logaddexp", "maximum", "minimum", "heaviside"], 2)
ARITY["where"] = 3
REDUCTIONS, SIZED = ("sum", "mean", "norm", "softmax", "logsumexp"), ("eye", "ones", "zeros")
# An operator has the name of its class in `ast`.
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv,
    "Pow": operator.pow, "MatMult": operator.matmul, "USub": operator.neg, "UAdd": operator.pos,
    "Gt": lambda a, b: 1.0 * (a > b), "GtE": lambda a, b: 1.0 * (a >= b),
    "Lt": lambda a, b: 1.0 * (a < b), "LtE": lambda a, b: 1.0 * (a <= b),
}  # fmt: skip
OPERATIONS: dict[str, Any] = {"T": np.transpose, "newaxis": np.expand_dims, **FUNCTIONS}
OPERATIONS |= ARITHMETIC | {"number": lambda value: np.float64(value), "pi": lambda: np.pi}
MISTYPED = {
    r"\^": "Type a power as **, as in x**2, a transpose as X.T, and an inverse as inv(X).",
    r"[\w)]\s*['’′ᵀ](?!\w*')": "Type a transpose as X.T.",
    r"\blambda\b": "Python keeps the word lambda for itself. Type lam.",
    r"\|": "Type a length as norm(x), and an absolute value as abs(x).",
    r"(?<![\w.])\d[\d.]*(?!e[-+]?\d)\s*([^\W\d]|\()|\)\s*[\w(]|\w\s+\w": (
        "An operator is missing. Type 2 * x for a multiple, and A @ x for a matrix product."
    ),
}


@dataclass(frozen=True, eq=False)
class Node:
    """One of the OPERATIONS on other nodes, or a "name". It prints as it was typed."""

    op: str
    args: tuple["Node", ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    source: ast.expr = ast.Constant(..., col_offset=0)  # for a node that nobody typed

    def __str__(self) -> str:
        return ast.unparse(self.source)

    @cached_property
    def nodes(self) -> list["Node"]:
        """This node and all that it holds, the outermost first."""
        found = [self]
        for node in found:
            found += node.args
        return found

    @property
    def names(self) -> set[str]:
        return {node.name for node in self.nodes if node.name}

    def replaced(self, new: Mapping["Node", "Node"]) -> "Node":
        return new.get(self) or replace(self, args=tuple(arg.replaced(new) for arg in self.args))


def refuse(part: Node | ast.expr, why: str) -> NoReturn:
    """Raise an error that points to a part of the expression."""
    source = part.source if isinstance(part, Node) else part
    raise ValueError(f"In `{ast.unparse(source)}` at character {source.col_offset + 1}: {why}")


def _call(call: ast.Call) -> tuple[str, list[ast.expr], dict[str, Any]]:
    """The function's name, its arguments and its options. x.sum() is sum(x)."""
    name, given = PREFIX.sub("", ast.unparse(call.func)), call.args
    if isinstance(call.func, ast.Attribute) and "." in name:
        name, given = call.func.attr, [call.func.value, *given]
    if name not in FUNCTIONS:
        refuse(call, f"{name} is not a function here. They are {', '.join(FUNCTIONS)}.")
    options = {str(keyword.arg): keyword.value for keyword in call.keywords}
    if name in REDUCTIONS and len(given) == 2:
        options["ord" if name == "norm" else "axis"], given = given[1], given[:1]
    if not all(OPTION.fullmatch(f"{key}={ast.unparse(value)}") for key, value in options.items()):
        refuse(call, "the only options are axis, keepdims and ord, with plain values.")
    if name in SIZED:
        given = [size for a in given for size in getattr(a, "elts", [a])]
    elif len(given) != (count := ARITY.get(name, 1)):
        refuse(call, f"{name} takes {count} argument{'s' * (count > 1)} here.")
    return name, given, {key: ast.literal_eval(value) for key, value in options.items()}


def _node(source: ast.expr, room: float) -> Node:
    """Translate Python's tree, and refuse whatever is not mathematics."""
    if room < 0:
        raise RecursionError
    op, inside, options = "", list[ast.expr](), dict[str, Any]()
    match source:
        case ast.Name(name):
            return Node("name", name=name, source=source)
        case ast.Constant(int() | float() as value) if abs(value) < 1e300:
            op, options = "number", {"value": value}
        case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]):
            op, inside = type(sign).__name__, [a, b]
        case ast.UnaryOp(unary, a):
            op, inside = type(unary).__name__, [a]
        case ast.Attribute(a, attribute) if attribute == "T" or ast.unparse(source) == "np.pi":
            op, inside = attribute, [a] * (attribute == "T")
        case ast.Subscript(ast.Attribute(a, "shape"), ast.Constant(0 | 1 as k)):
            op, inside, options = "len", [a], {"k": k}
        case ast.Subscript(a, index) if ast.unparse(index) in ("(None, :)", "(:, None)"):
            op, inside, options = "newaxis", [a], {"axis": int("(:" in ast.unparse(index))}
        case ast.Call():
            op, inside, options = _call(source)
    if op not in OPERATIONS:
        refuse(source, "this is not in the language. Use names, numbers, + - * / ** @ and .T.")
    args = tuple(_node(a, room - 1) for a in inside)
    if op in SIZED and not (0 < len(args) < 3 and {a.op for a in args} <= {"len", "name"}):
        refuse(source, f"give a size from the data, as in {op}(len(x)).")
    return Node(op, args, options, source=source)


def tree_of(code: str) -> Node:
    """The tree of our own code, which may be longer and deeper than anything typed."""
    return _node(ast.parse(code, mode="eval").body, np.inf)


def parse(text: object) -> Node:
    """The tree of an expression, in which everything is known to be mathematics."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f'Give an expression as text, such as "x @ A @ x", not {text!r:.40}.')
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"The expression is longer than {MOST_CHARACTERS} characters.")
    text = re.sub(r"\s", " ", text.strip()).replace("−", "-")
    try:
        return _node(ast.parse(text, mode="eval").body, MOST_DEPTH)
    except (RecursionError, MemoryError):
        words = f"The expression is nested more than {MOST_DEPTH} deep."
    except (SyntaxError, ValueError) as error:
        found = ((re.search(pattern, text), advice) for pattern, advice in MISTYPED.items())
        typos = (f"At `{m[0]}`, character {m.start() + 1}: {advice}" for m, advice in found if m)
        words = next(typos, getattr(error, "msg", str(error)))
    raise ValueError(words)


class ShapeError(ValueError):
    """NumPy refused these operands."""

    def __init__(self, node: Node, operands: list[Any]) -> None:
        self.node, self.shapes = node, [np.shape(operand) for operand in operands]
        super().__init__(f"In `{node}`, NumPy cannot work with shapes {self.shapes}.")


def evaluate(node: Node, values: Mapping[str, Any]) -> Any:
    """What NumPy computes for a parsed expression."""
    if node.name:
        return values[node.name]
    function, inside = OPERATIONS[node.op], node.args
    if node.op == "MatMult" and inside[1].op == "diag":
        function, inside = _times_diag, (inside[0], *inside[1].args)
    operands = [evaluate(arg, values) for arg in inside]
    try:
        return function(*operands, **node.options)
    except (ValueError, TypeError, IndexError) as error:
        if "Singular" in str(error):
            refuse(node, "the matrix is singular.")
        raise ShapeError(node, operands) from error


def _times_diag(a: Any, b: Any) -> Any:
    """a @ diag(b), with no matrix as large as the number of observations squared."""
    return a * b if np.shape(a)[-1:] == np.shape(b) != () else a @ np.diag(b)
