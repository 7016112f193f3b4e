"""Turn a parsed expression into a formula, and infer which sizes must be equal."""

import itertools
from collections.abc import Collection
from fractions import Fraction
from typing import Any, cast

from olsbook.symbolic import algebra
from olsbook.symbolic.algebra import ONE, SCALAR, Formula, Shape, Size, apply, number, ones
from olsbook.symbolic.language import ARITHMETIC, REDUCTIONS, Node, parse, refuse

ENTRYWISE = ("exp", "log", "sin", "cos", "tanh", "abs", "sign", "sigmoid", "relu")
ONLY_BROADCASTS = "a column of shape (n, 1) is only for broadcasting over a matrix."
# Functions that are short for others, in terms of their arguments a, b and c.
SHORT_FOR = {
    "sqrt": "a**0.5", "square": "a**2", "ones_like": "a**0", "zeros_like": "0 * a",
    "transpose": "a.T", "dot": "a @ b", "solve": "inv(a) @ b",
    "log1p": "log(1 + a)", "logaddexp": "b + log(1 + exp(a - b))",
    "maximum": "b + relu(a - b)", "minimum": "b - relu(b - a)",
    "where": "a * b + (1 - a) * c", "heaviside": "(a > 0) + b * (a <= 0) * (a >= 0)",
}  # fmt: skip


def shape_text(shape: Shape) -> str:
    """A shape as NumPy writes it."""
    letters = [size.letter for size in shape if size != ONE]
    return f"({', '.join(letters)}{',' * (len(letters) == 1)})"


def _entrywise(op: str, a: Formula, b: Formula) -> Formula:
    if op == "Pow":
        p = b.parts[0] if b.parts[1].is_ones else b
        return a**p.coef if p == number(p.coef) else Formula("power", (a, p), a.shape)
    if op in ("Gt", "Lt", "GtE", "LtE"):  # a ≥ b is not a < b
        step = apply("step", a - b if op in ("Gt", "LtE") else b - a)
        return step if op in ("Gt", "Lt") else 1 - step
    return cast(Formula, ARITHMETIC[op](a, b))


class Reader:
    """Reads an expression twice: to learn which sizes are equal, and then with that knowledge."""

    def __init__(self, scalars: Collection[str], symmetric: Collection[str]) -> None:
        self.scalars, self.symmetric = scalars, symmetric
        self.symbols: dict[str, Formula] = {}
        self.equal: dict[Size, Size] = {}
        self.lettered: dict[Node, Size] = {}  # the n of each eye(n)

    def size(self, size: Size) -> Size:
        return self.size(self.equal[size]) if size in self.equal else size

    def join(self, *sizes: Size) -> None:
        first, *others = dict.fromkeys(map(self.size, sizes))
        self.equal |= dict.fromkeys(others, first)

    def formula(self, tree: Node) -> tuple[Node, Formula]:
        """The tree with its sizes spelt out, and the formula. Each size gets a letter and code."""
        self.read(tree)
        codes: dict[Size, list[str]] = {}
        for u in sorted(self.symbols.values(), key=lambda u: not u.is_matrix):
            for size in u.shape:
                codes.setdefault(self.size(size), []).insert(0, size.code)
        usual = "nmpqrs" if len(codes.keys() - {ONE}) == 1 else "mnpqrs"
        letters = itertools.chain(usual, (f"k_{{{i}}}" for i in itertools.count(1)))
        free = (letter for letter in letters if letter not in self.symbols)
        best = {s: min(ways, key=lambda way: "." in way) for s, ways in codes.items() if s != ONE}
        final = {ONE: ONE} | {size: Size(next(free), code) for size, code in best.items()}
        for name, u in self.symbols.items():
            rows, columns = (final[self.size(size)] for size in u.shape)
            self.symbols[name] = Formula(u.op, shape=(rows, columns), name=name)
        for node, size in self.lettered.items():
            if self.size(size) not in final:
                refuse(node, "nothing fixes this size. Give one from the data, such as len(x).")
        tree = tree.replaced({n: parse(final[self.size(s)].code) for n, s in self.lettered.items()})
        self.equal = {}
        return tree, self.read(tree)

    def symbol(self, name: str) -> Formula:
        if name not in self.symbols:
            rows, columns = Size("n", f"len({name})"), ONE
            if name in self.scalars:
                rows = ONE
            elif name in self.symmetric:
                columns = rows
            elif name[0].isupper():
                rows, columns = Size("m", rows.code), Size("n", f"{name}.shape[1]")
            op = "symmetric" if name in self.symmetric else "symbol"
            self.symbols[name] = Formula(op, shape=(rows, columns), name=name)
        return self.symbols[name]

    def axis(self, node: Node) -> Size:
        """The size that len(u), u.shape[k] or a letter stands for."""
        if node.name:
            return self.lettered.setdefault(node, Size(node.name, node.name))
        size: Size = self.read(node.args[0]).shape[node.options.get("k", 0)]
        return size if size != ONE else refuse(node, "there is no such axis.")

    def broadcast(self, *nodes: Node) -> list[Formula]:
        """Operands in one shape. As in NumPy, a vector beside a matrix repeats in every row."""
        operands = [self._read(node) for node in nodes]
        is_upright = any(u.op == "upright" for u in operands)
        if is_upright or any(u.is_matrix for u in operands):
            operands = [u if u.is_matrix or u.op == "upright" else u.T for u in operands]
            operands = [u.args[0] if u.op == "upright" else u for u in operands]
        sizes = [[u.shape[k] for u in operands if u.shape[k] != ONE] or [ONE] for k in (0, 1)]
        for along in sizes:
            self.join(*along)
        rows, columns = sizes[0][0], sizes[1][0]
        if columns == ONE and is_upright:
            refuse(nodes[0], ONLY_BROADCASTS)
        operands = [ones((rows, ONE)) @ u if u.shape[0] == ONE != rows else u for u in operands]
        return [u @ ones((ONE, columns)) if u.shape[1] == ONE != columns else u for u in operands]

    def read(self, node: Node) -> Formula:
        return u if (u := self._read(node)).op != "upright" else refuse(node, ONLY_BROADCASTS)

    def _read(self, node: Node) -> Formula:
        match node.op, node.args, node.options:
            case "name" | "pi", _, _:
                return self.symbol(node.name) if node.name else Formula("symbol", name="np.pi")
            case "number", _, {"value": value}:
                return number(Fraction(str(value)) if value % 1 else int(value))
            case "len", _, _:
                return algebra.length(self.axis(node))
            case "eye" | "ones" | "zeros" as op, given, _:
                rows, columns, *_ = [*map(self.axis, given), ONE]
                return algebra.eye(rows) if op == "eye" else ones((rows, columns)) * (op == "ones")
            case "newaxis", _, {"axis": 0}:
                refuse(
                    node, "this cannot be differentiated. A vector broadcasts as a row as it is."
                )
            case "newaxis", [a], _:
                return apply("upright", self.only(node, self.read(a), "vector"))
            case op, [a], options if op in REDUCTIONS:
                return self.reduction(node, self.read(a), **options)
            case op, _, options if options:
                refuse(node, f"{op} takes no options.")
            case op, [a, b], _ if op in ARITHMETIC and op != "MatMult":
                return _entrywise(op, *self.broadcast(a, b))
        return self.call(node, node.op, [*map(self.read, node.args)])

    def only(self, node: Node, u: Formula, kind: str) -> Formula:
        """u, if it is a "vector", a "square matrix" or either, an "array"."""
        if u.is_scalar or kind != "array" and u.is_matrix != (kind != "vector"):
            wanted = {"vector": "(n,)", "square matrix": "(n, n)", "array": "(n,) or (m, n)"}[kind]
            refuse(node, f"the shape is {shape_text(u.shape)}, where {wanted} is needed.")
        if kind == "square matrix":
            self.join(*u.shape)
        return u

    def call(self, node: Node, op: str, args: list[Formula]) -> Formula:
        u, v, shapes = args[0], args[-1], " and ".join(shape_text(a.shape) for a in args)
        if op in ("maximum", "minimum", "logaddexp"):
            args.sort(key=lambda a: -len(a.names))
        if op in SHORT_FOR:
            macro = Reader((), ())
            macro.symbols, macro.equal = dict(zip("abc", args, strict=False)), self.equal
            try:
                return macro.read(parse(SHORT_FOR[op]))
            except ValueError:
                refuse(node, f"{op} cannot take {shapes}.")
        if op in ("USub", "UAdd", "T"):
            return -u if op == "USub" else u.T if op == "T" and u.is_matrix else u
        if op == "MatMult":
            if u.is_scalar or v.is_scalar:
                refuse(node, f"the shapes are {shapes}, and @ takes no number. Multiply with *.")
            self.join(u.shape[1 if u.is_matrix else 0], v.shape[0])
            return u @ v if u.is_matrix else v.T @ u if v.is_matrix else u.T @ v
        if op == "outer":
            return self.only(node, u, "vector") @ self.only(node, v, "vector").T
        if op in ENTRYWISE:
            return apply(op, u)
        u = self.only(node, u, "vector" if op == "diag" and not u.is_matrix else "square matrix")
        return apply("det", u, SCALAR) if op == "det" else getattr(algebra, op)(u)

    def reduction(
        self, node: Node, u: Formula, axis: Any = None, keepdims: Any = False, ord: Any = None
    ) -> Formula:
        """A function of all entries, of each row (axis 1) or of each column (axis 0)."""
        if axis not in ((None, 0, 1, -1) if u.is_matrix else (None, 0, -1)):
            refuse(node, f"the shape is {shape_text(u.shape)}, which has no axis {axis}.")
        name, is_whole = node.op, axis is None or not u.is_matrix
        if ord not in ((None, "fro") if is_whole and u.is_matrix else (None, 1, 2)):
            refuse(node, "the norms here are 1 and 2 for a vector, and 'fro' for a matrix.")
        rows = u.T if axis == 0 and not is_whole else u
        spread = rows.shape if is_whole else (ONE, rows.shape[1])

        def summed(v: Formula) -> Formula:
            return algebra.total(v) if is_whole else v @ ones(spread).T

        if name == "softmax":
            p = apply("softmax" if is_whole else "softmax rows", self.only(node, rows, "array"))
            return p if rows is u else p.T
        if name == "logsumexp":
            shape = SCALAR if is_whole else (rows.shape[0], ONE)
            result = apply(name + " rows" * (not is_whole), self.only(node, rows, "array"), shape)
        elif name != "norm":
            count = algebra.length(spread[0]) * algebra.length(spread[1])
            result = summed(rows) / count if name == "mean" else summed(rows)
        elif ord == 1 or u.is_scalar:
            result = summed(apply("abs", rows))
        else:
            result = apply("norm", u, SCALAR) if is_whole else summed(rows**2) ** Fraction(1, 2)
        return apply("upright", result) if keepdims and not is_whole and axis != 0 else result
