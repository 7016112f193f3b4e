"""Turn a parsed expression into a formula, and infer which sizes must be equal."""

import ast
import itertools
from collections.abc import Collection
from fractions import Fraction

from olsbook.symbolic import algebra
from olsbook.symbolic.algebra import ONE, SCALAR, Formula, Shape, Size, apply, number, ones
from olsbook.symbolic.language import called, is_size, parse, refuse, spelt_out

ENTRYWISE = ("exp", "log", "sin", "cos", "tanh", "abs", "sign", "sigmoid", "relu")
# Functions that are short for others, in terms of their arguments a, b and c.
SHORT_FOR = {
    "sqrt": "a**0.5",
    "square": "a**2",
    "transpose": "a.T",
    "dot": "a @ b",
    "solve": "inv(a) @ b",
    "log1p": "log(1 + a)",
    "logaddexp": "b + log(1 + exp(a - b))",
    "maximum": "b + relu(a - b)",
    "minimum": "b - relu(b - a)",
    "where": "a * b + (1 - a) * c",
    "heaviside": "(a > 0) + b * (a <= 0) * (a >= 0)",
    "ones_like": "a**0",
    "zeros_like": "0 * a",
}


def shape_text(shape: Shape) -> str:
    """A shape as NumPy writes it."""
    letters = [size.letter for size in shape if size != ONE]
    return f"({', '.join(letters)}{',' * (len(letters) == 1)})"


class Reader:
    """Reads an expression twice: to learn which sizes are equal, and then with that knowledge."""

    def __init__(self, scalars: Collection[str], symmetric: Collection[str]) -> None:
        self.scalars, self.symmetric = scalars, symmetric
        self.symbols: dict[str, Formula] = {}
        self.equal: dict[Size, Size] = {}
        self.lettered: dict[ast.AST, Size] = {}  # the n of each eye(n)

    def size(self, size: Size) -> Size:
        return self.size(self.equal[size]) if size in self.equal else size

    def join(self, a: Size, b: Size) -> None:
        if self.size(a) != self.size(b):
            self.equal[self.size(b)] = self.size(a)

    def formula(self, tree: ast.expr) -> tuple[ast.expr, Formula]:
        """The tree with its sizes spelt out, and the formula.

        Each size is called by a letter that is not a name, and by its best code.
        """
        self.read(tree)
        letters = itertools.chain("mnpqrs", (f"k_{{{i}}}" for i in itertools.count(1)))
        free = (letter for letter in letters if letter not in self.symbols)
        codes: dict[Size, list[str]] = {}
        for u in sorted(self.symbols.values(), key=lambda u: not u.is_matrix):
            for size in u.shape:
                codes.setdefault(self.size(size), []).insert(0, size.code)
        if len(codes.keys() - {ONE}) == 1 and "n" not in self.symbols:
            free = (letter for letter in "n")
        for size, ways in codes.items():
            if size != ONE:
                self.equal[size] = Size(next(free), min(ways, key=lambda way: "." in way) + " ")
        final = {s: Size(s.letter, s.code.strip()) for s in map(self.size, codes)}
        for name, u in self.symbols.items():
            rows, columns = (final[self.size(size)] for size in u.shape)
            self.symbols[name] = Formula(u.op, shape=(rows, columns), name=name)
        for node, size in self.lettered.items():
            if self.size(size) not in final:
                refuse(node, "nothing fixes this size. Give one from the data, such as len(x).")
        tree = spelt_out(tree, {n: final[self.size(s)].code for n, s in self.lettered.items()})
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

    def axis(self, node: ast.expr) -> Size:
        """The size that len(u), u.shape[k] or a letter stands for."""
        match node:
            case ast.Subscript(ast.Attribute(a), ast.Constant(int(k))):
                size = self.read(a).shape[k]
            case ast.Name(name):
                size = self.lettered[node] = Size(name, name)
            case ast.Call(args=[a]):
                size = self.read(a).shape[0]
            case _:
                size = ONE
        return size if size != ONE else refuse(node, "there is no such axis.")

    def broadcast(self, *nodes: ast.expr) -> list[Formula]:
        """Operands in one shape. As in NumPy, a vector beside a matrix repeats in every row."""
        operands = [self.read(node, upright=True) for node in nodes]
        is_upright = any(u.op == "upright" for u in operands)
        if is_upright or any(u.is_matrix for u in operands):
            operands = [
                u.args[0] if u.op == "upright" else u if u.is_matrix else u.T for u in operands
            ]
        sizes = [[u.shape[k] for u in operands if u.shape[k] != ONE] or [ONE] for k in (0, 1)]
        for first, *others in sizes:
            for other in others:
                self.join(first, other)
        rows, columns = sizes[0][0], sizes[1][0]
        if columns == ONE and is_upright:
            refuse(nodes[0], "a column of shape (n, 1) is only for broadcasting over a matrix.")
        operands = [ones((rows, ONE)) @ u if u.shape[0] == ONE != rows else u for u in operands]
        return [u @ ones((ONE, columns)) if u.shape[1] == ONE != columns else u for u in operands]

    def read(self, node: ast.expr, upright: bool = False) -> Formula:
        u = self._read(node)
        if u.op == "upright" and not upright:
            refuse(node, "a column of shape (n, 1) is only for broadcasting over a matrix.")
        return u

    def _read(self, node: ast.expr) -> Formula:
        if is_size(node):
            return algebra.length(self.axis(node))
        match node:
            case ast.Name(name):
                return self.symbol(name)
            case ast.Constant(int() | float() as value):
                return number(Fraction(str(value)) if value % 1 else int(value))
            case ast.Attribute(a, attribute):
                u = Formula("symbol", name="np.pi") if attribute == "pi" else self.read(a)
                return u.T if u.is_matrix else u
            case ast.UnaryOp(op, a):
                return -self.read(a) if isinstance(op, ast.USub) else self.read(a)
            case ast.Subscript(a, index) if "(:" in ast.unparse(index):
                return apply("upright", self.only(node, self.read(a), "vector"))
            case ast.BinOp(a, ast.MatMult(), b):
                return self.matmul(node, self.read(a), self.read(b))
            case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
                return self.entrywise(op, *self.broadcast(a, b))
            case ast.Call():
                return self.call(node)
        return refuse(node, "this cannot be differentiated. A vector broadcasts as a row as it is.")

    def matmul(self, node: ast.expr, a: Formula, b: Formula) -> Formula:
        if a.is_scalar or b.is_scalar:
            shapes = f"{shape_text(a.shape)} and {shape_text(b.shape)}"
            refuse(node, f"the shapes are {shapes}, and @ takes no number. Multiply with *.")
        self.join(a.shape[1 if a.is_matrix else 0], b.shape[0])
        return a @ b if a.is_matrix else b.T @ a if b.is_matrix else a.T @ b

    def entrywise(self, op: ast.AST, a: Formula, b: Formula) -> Formula:
        match op:
            case ast.Pow():
                p = b.parts[0] if b.parts[1].is_ones else b
                return a**p.coef if p == number(p.coef) else Formula("power", (a, p), a.shape)
            case ast.Gt() | ast.Lt():
                return apply("step", a - b if isinstance(op, ast.Gt) else b - a)
            case ast.GtE() | ast.LtE():
                return 1 - apply("step", b - a if isinstance(op, ast.GtE) else a - b)
            case ast.Add() | ast.Sub():
                return a + b if isinstance(op, ast.Add) else a - b
        return a * b if isinstance(op, ast.Mult) else a / b

    def only(self, node: ast.expr, u: Formula, kind: str) -> Formula:
        """u, if it is a "vector", a "square matrix" or either, an "array"."""
        if u.is_scalar or kind != "array" and u.is_matrix != (kind != "vector"):
            wanted = {"vector": "(n,)", "square matrix": "(n, n)", "array": "(n,) or (m, n)"}[kind]
            refuse(node, f"the shape is {shape_text(u.shape)}, where {wanted} is needed.")
        if kind == "square matrix":
            self.join(*u.shape)
        return u

    def call(self, node: ast.Call) -> Formula:
        name, given = called(node)
        if name in ("eye", "ones", "zeros"):
            sizes = [self.axis(size) for a in given for size in getattr(a, "elts", [a])]
            whole = algebra.eye(sizes[0]) if name == "eye" else ones((sizes[0], [*sizes, ONE][1]))
            return whole * (name != "zeros")
        options = {str(k.arg): ast.literal_eval(k.value) for k in node.keywords}
        if name == "norm" and len(given) == 2 and isinstance(given[1], ast.Constant):
            options["ord"], given = given[1].value, given[:1]
        tree = parse(SHORT_FOR.get(name, "a @ b" if name == "outer" else "a"))
        count = len({part.id for part in ast.walk(tree) if isinstance(part, ast.Name)} & {*"abc"})
        if len(given) != count:
            refuse(node, f"{name} takes {count} argument{'s' * (count > 1)} here.")
        u, *others = args = [self.read(a) for a in given]
        if name in ("sum", "mean", "norm", "softmax", "logsumexp"):
            return self.reduction(node, name, u, **options)
        if options:
            refuse(node, f"{name} takes no options.")
        if name in ("maximum", "minimum", "logaddexp"):
            args.sort(key=lambda a: -len(a.names))
        if name in SHORT_FOR:
            macro = Reader((), ())
            macro.symbols, macro.equal = dict(zip("abc", args, strict=False)), self.equal
            try:
                return macro.read(tree)
            except ValueError:
                refuse(
                    node, f"{name} cannot take {' and '.join(shape_text(a.shape) for a in args)}."
                )
        if name == "outer":
            return self.only(node, u, "vector") @ self.only(node, others[0], "vector").T
        if name in ENTRYWISE:
            return apply(name, u)
        u = self.only(node, u, "vector" if name == "diag" and not u.is_matrix else "square matrix")
        return apply("det", u, SCALAR) if name == "det" else getattr(algebra, name)(u)

    def reduction(
        self,
        node: ast.Call,
        name: str,
        u: Formula,
        axis: int | None = None,
        keepdims: bool = False,
        ord: object = None,
    ) -> Formula:
        """A function of all entries, of each row (axis 1) or of each column (axis 0)."""
        if axis not in ((None, 0, 1, -1) if u.is_matrix else (None, 0, -1)):
            refuse(node, f"the shape is {shape_text(u.shape)}, which has no axis {axis}.")
        is_whole = axis is None or not u.is_matrix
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
